package check

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseEntry(t *testing.T) {
	for entry, want := range map[string]string{
		"example.test": "https://example.test", " HTTP://Example.test/A ": "http://Example.test/A",
		"localhost:3000/a": "https://localhost:3000/a", "[::1]:8080": "https://[::1]:8080",
		"example.test/go?to=https://other.test": "https://example.test/go?to=https://other.test",
		"see <https://example.test/a,b> today":  "https://example.test/a,b",
		"mailto:x@y.test":                       "", "x@y.test": "", "ftp://example.test": "", "javascript:alert(1)": "", "file:///a": "",
		"/a/path": "", "no url here": "", "": "", "https://": "",
	} {
		if u, err := ParseEntry(entry); (err != nil) != (want == "") || err == nil && u.String() != want {
			t.Errorf("%q: got %v, %v", entry, u, err)
		}
	}
}

func TestReadEntries(t *testing.T) {
	const first, second = "https://a.test/x,y", "b.test"
	for name, file := range map[string]string{
		"lines":                 "\ufeff# mine\r\n" + first + "\r\n\r\n" + second,
		"bare CR":               first + "\r" + second + "\r",
		"JSON":                  ` ["` + first + `", {"name": "B", "url": "b.test"}]`,
		"fenced JSON":           "```json\n// mine\n[\"" + first + "\", \"b.test\"]\n```\n",
		"CSV":                   "name,URL,note\nA,\"" + first + "\",\"two\nlines\"\n,,\nB,b.test,",
		"semicolons, a title":   "Our sources;\n\nName; Url\nA;" + first + "\nB;b.test\n",
		"tabs":                  "url\tname\n" + first + "\tA\nb.test\tB",
		"one column, unquoted":  "url\n" + first + "\nb.test",
		"last column, unquoted": "name,url\nA," + first + "\nB,b.test",
		"no header":             `"` + first + "\",A\nb.test,B",
		"no header, semicolons": first + ";A\nb.test;B",
	} {
		if entries, err := ReadEntries([]byte(file)); err != nil || fmt.Sprint(entries) != fmt.Sprint([]string{first, second}) {
			t.Errorf("%s: got %q, %v", name, entries, err)
		}
	}
	for file, want := range map[string]string{
		"": "no URL", "[]": "no URL", "url\n": "no URL", `["a.test"`: "no JSON array", `["a.test", 7]`: "index 1", `[{"link": "a"}]`: "index 0", `[null]`: "index 0",
		`{"urls": ["a.test"]}`:      "give an array",
		"url,name\n" + first + ",A": "row 1",
	} {
		if _, err := ReadEntries([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func FuzzReadEntries(f *testing.F) {
	f.Add([]byte("title\nname;url\n\"a;https://a.test"))
	f.Add([]byte(`[{"url":"see (http://a.test)"}, "a.test:1"]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, _ := ReadEntries(data)
		for _, entry := range entries {
			if u, err := ParseEntry(entry); err == nil && u.Scheme != "http" && u.Scheme != "https" {
				t.Errorf("%q gives %s", entry, u)
			}
		}
	})
}
