package yamlfile

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

type settings struct {
	Name    string            `json:"name"`
	MaxRows int               `yaml:"max_rows" json:"other"`
	On      *bool             `json:"on"`
	Wait    time.Duration     `json:"wait"`
	Tags    []string          `json:"tags"`
	Headers map[string]string `json:"headers"`
}

func read(text string) (s settings, err error) {
	documents, err := Parse([]byte(text))
	if err == nil {
		err = Decode(documents[0], &s)
	}
	return s, err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := "\xff\xfe"
	for _, r := range "name: café\r\nmax_rows: 3\r\ntags: [007]" {
		utf16 += string([]byte{byte(r), 0})
	}
	for _, text := range []string{
		"name: café\nmax_rows: 3\ntags: 007",
		"\ufeff{\n\t\"Name\": \"caf\\u00e9\", \"maxRows\": \"3\", \"tags\": [\"007\"], \"headers\": {\"a\": \"\\ud83d\\ude00\"}}",
		"{'name': 'café', 'max-rows': 3, 'tags': ['007',],}",
		"name: caf\xe9\nmax_rows: 3\ntags: [007]",
		"<<: {name: other, max_rows: &n 3}\nname: café\ntags: [007]\nheaders: {a: *n}\nwait: 5s",
		"```json\n// mine\n{\"name\": \"café\", \"max_rows\": 3, \"tags\": \"007\"}\n```\n",
		utf16,
	} {
		if s, err := read(text); err != nil || s.Name != "café" || s.MaxRows != 3 || fmt.Sprint(s.Tags) != "[007]" {
			t.Errorf("%q: %+v, %v", text, s, err)
		}
	}
}

func TestErrors(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for text, want := range map[string]string{
		"# nothing":                 "empty",
		"{\n\"namr\": 1}":           `line 2: unknown key "namr"; did you mean "name"?`,
		"tags:\n\t- a":              "line 2 is indented with a tab",
		"name:\u00a0a\non: true":    "line 1 has a no-break space",
		"colour: red":               "use one of name, max_rows, on",
		"name: a\nName: b":          `line 2: key "Name" is given twice`,
		"headers: {a: 1, a: 2}":     `key "a" is given twice`,
		"max_rows: 1.5":             `max_rows must be a whole number, not "1.5"`,
		"on: maybe":                 "on must be true or false",
		"wait: soon":                "wait must be a valid duration",
		"name: {year}":              "put it in quotes",
		"{\"name\": \"a\"\n\"on\"}": "not valid JSON or YAML",
		"tags: &t [*t]":             "nest too deep",
		bomb:                        "aliases repeat too often",
	} {
		if _, err := read(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40q: %v; want %s", text, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("<<: &a {name: x}\ntags: [a]\nheaders: *a")
	f.Add(`{"on": true, "tags": [null]} []`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := read(text); err != nil && strings.Contains(err.Error(), "line 0:") {
			t.Errorf("no line in %v", err)
		}
	})
}
