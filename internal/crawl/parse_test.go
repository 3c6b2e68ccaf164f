package crawl

import (
	"bytes"
	"compress/gzip"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/reweave/reweave/internal/read"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

var spellings = map[string]string{
	"HTTP://Example.ORG:80":                        "http://example.org/",
	"https://example.org:443/a/./b/../c#top":       "https://example.org/a/c",
	"https://me:secret@example.org/%7euser/%c3%a9": "https://example.org/~user/%C3%A9",
	"https://example.org/é?q=é":                    "https://example.org/%C3%A9?q=%C3%A9",
	"https://example.org/a%2Fb/":                   "https://example.org/a%2Fb/",
	"https://example.org/p?utm_source=x&id=2&":     "https://example.org/p?id=2",
	"https://example.org/p;jsessionid=1A?fbclid=1": "https://example.org/p",
	"https://bücher.example./?y={year}":            "https://xn--bcher-kva.example/?y=%7Byear%7D",
	"http://[::1]:8080/x":                          "http://[::1]:8080/x",
}

func TestNormalise(t *testing.T) {
	for raw, want := range spellings {
		if got, err := normalise(raw); err != nil || got.url != want {
			t.Errorf("%s: got %s, %v; want %s", raw, got.url, err, want)
		}
	}
	a, _ := normalise("http://example.org/p?b=1&a=2")
	if b, _ := normalise("https://example.org/p?a=2&b=1"); a.key != b.key {
		t.Errorf("%s and %s are two pages", a.key, b.key)
	}
}

func FuzzNormalise(f *testing.F) {
	for raw := range spellings {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		a, err := normalise(raw)
		if err != nil {
			return
		}
		if again, err := normalise(a.url); err != nil || again != a {
			t.Fatalf("%+v became %+v, %v", a, again, err)
		}
		_, _ = a.group(), a.isAsset()
	})
}

func TestPatterns(t *testing.T) {
	tests := []struct {
		pattern, address string
		onSite, want     bool
	}{
		{"/p/*", "https://a.example/p/1/x?y=1", true, true},
		{"/p/*", "https://a.example/shop/p/1", true, false},
		{"/p/*", "https://b.example/p/1", false, false},
		{"/docs", "https://a.example/docs/intro", true, true},
		{"*.pdf", "https://a.example/x/y.pdf?v=2", true, true},
		{"*.pdf", "https://a.example/y.pdf.html", true, false},
		{"products", "https://a.example/en/products/1", true, true},
		{"/caf%C3%A9/*", "https://a.example/caf%C3%A9/1", true, true},
		{"/café/*", "https://a.example/caf%C3%A9/1", true, true},
		{"https://*.Example/p/*", "http://b.example/p/1", false, true},
		{"https://a.example", "https://a.example.other.example/", false, false},
		{`re:/p/\d+$`, "https://a.example/p/12", true, true},
	}
	for _, test := range tests {
		if all, err := compileAll([]string{test.pattern}); err != nil || all.match(test.address, test.onSite) != test.want {
			t.Errorf("%s on %s: want %v, %v", test.pattern, test.address, test.want, err)
		}
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func sitemaps() map[string]string {
	const plain = `<?xml version="1.0" encoding="UTF-8"?><urlset xmlns:image="i"><url><image:image><image:loc>http://a.example/1.png</image:loc></image:image>
		<loc> http://a.example/é?x=1&amp;y=2 </loc></url><url><loc><![CDATA[http://a.example/2]]></loc></url></urlset>`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(plain, "UTF-8", "UTF-16", 1))
	return map[string]string{
		"plain": plain, "gzip": gzipped(plain), "UTF-16": utf16, "a mark and a blank line": "\ufeff\n" + plain,
		"a bare ampersand": strings.Replace(plain, "&amp;", "&", 1),
		"Latin-1":          strings.NewReplacer("UTF-8", "ISO-8859-1", "é", "\xe9").Replace(plain),
		"lines":            "url\r\nhttp://a.example/é?x=1&y=2\r\n\r\n\"http://a.example/2\"\r\n",
		"RSS":              `<rss><channel><link>http://a.example/</link><item><link>http://a.example/é?x=1&amp;y=2</link></item><item><link>http://a.example/2</link></item></channel></rss>`,
		"Atom":             `<feed><link href="/"/><entry><link rel="edit" href="/e"/><link href="http://a.example/é?x=1&amp;y=2"/></entry><entry><link href="http://a.example/2"/></entry></feed>`,
	}
}

func urlsOf(body string) (urls []string, err error) {
	err = parseSitemap([]byte(body), 1<<20, func(e entry) error {
		urls = append(urls, e.url)
		return nil
	})
	return urls, err
}

func TestSitemaps(t *testing.T) {
	for name, body := range sitemaps() {
		if got, err := urlsOf(body); err != nil || !slices.Equal(got, []string{"http://a.example/é?x=1&y=2", "http://a.example/2"}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for body, want := range map[string]string{
		"<html><p>Not here":                 "neither",
		"":                                  "neither",
		"<urlset><url><loc>x</loc></url>":   "cut short",
		gzipped(strings.Repeat(" ", 2<<20)): "--max-body",
	} {
		if _, err := urlsOf(body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzSitemap(f *testing.F) {
	for _, body := range sitemaps() {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if urls, _ := urlsOf(body); len(urls) > len(body) && !strings.HasPrefix(body, "\x1f") {
			t.Fatalf("%d URLs from %d bytes", len(urls), len(body))
		}
	})
}

func TestBearsOn(t *testing.T) {
	for text, want := range map[string]bool{
		"New battery plant opens": true, "/2026/solar-subsidies": true, "Solaranlagen": true, "关于电池的新闻": true,
		"About the bat": false, "The news and more": false,
	} {
		if bearsOn(termsOf("news about solar power and batteries, 电池"), text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestAModelOperatesOnlyWhatShowsThings(t *testing.T) {
	doc, err := tree.ParseHTML([]byte(`<main><form id="search"><input name="q"><button id="go">Search</button></form>
		<form id="mail" method="post"><input name="to"><button>Show</button></form>
		<button id="more">Load more</button><button id="buy">Buy now</button></main>`), nil)
	if err != nil {
		t.Fatal(err)
	}
	reading, err := read.Page(doc, "", read.Options{Format: read.Model})
	if err != nil {
		t.Fatal(err)
	}
	controls := controlsOf(reading.Actions)
	if _, more := controls["more.button"]; !more || len(controls) != 2 {
		t.Fatalf("got controls %v", controls)
	}
	want := []page.Step{{Action: page.Fill, Selector: controls["search.q"].Selector, Value: "solar power"}, {Action: page.Click, Selector: "#go"}}
	if got := controls["search.q"].steps("a page's own words", "solar power"); !slices.Equal(got, want) {
		t.Errorf("got steps %v, want %v", got, want)
	}
}
