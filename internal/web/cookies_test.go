package web

import (
	"net/url"
	"strings"
	"testing"

	"github.com/reweave/reweave/page"
)

func cookiesFor(c *Client, address string) string {
	u, _ := url.Parse(address)
	return c.wireHeader(&errand{url: u, header: c.Header(page.Request{URL: address, Trusted: "shop.test"})}, c.session.Jar()).Get("Cookie")
}

func TestCookieFiles(t *testing.T) {
	const both = `id=7; pref={"a":1,"b":2}`
	tests := []struct{ name, file, subdomainGets string }{
		{"cookies.txt", "# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_.shop.test\tTRUE\t/\tTRUE\t0\tid\t7\r\nshop.test\tFALSE\t/\tFALSE\t99999999999\tpref\t{\"a\":1,\"b\":2}\r\nshop.test\tFALSE\t/\tFALSE\t1\told\tx\r\n", "id=7"},
		{"pasted with spaces", "shop.test  true  /  true  0  id  7\nshop.test FALSE / FALSE 0 pref {\"a\":1,\"b\":2}", "id=7"},
		{"an extension's", `[{"name":"id","value":"7","domain":"shop.test","hostOnly":false,"expirationDate":9e9},{"name":"pref","value":"{\"a\":1,\"b\":2}","domain":"shop.test","hostOnly":true}]`, "id=7"},
		{"Playwright's", "\ufeff" + `{"cookies":[{"name":"id","value":"7","domain":".shop.test","expires":-1},{"name":"pref","value":"{\"a\":1,\"b\":2}","url":"https://shop.test"}],"origins":[]}`, "id=7"},
		{"names and values", `{"id":"7","pref":"{\"a\":1,\"b\":2}"}`, ""},
		{"a header", "cookie: " + both + ";\n", ""},
		{"a header's value", both, ""},
	}
	for _, test := range tests {
		c := newClient(t, Options{CookieFile: tempFile(t, test.file)})
		own, sub, other := cookiesFor(c, "https://shop.test/a"), cookiesFor(c, "https://www.shop.test/"), cookiesFor(c, "https://other.test/")
		if own != both || sub != test.subdomainGets || other != "" {
			t.Errorf("%s: the site gets %q, a subdomain %q, another site %q", test.name, own, sub, other)
		}
	}
}

func TestBadCookieFiles(t *testing.T) {
	for file, want := range map[string]string{
		"":                                   "no cookie",
		"id=7\nshop.test\tTRUE\t/":           "line 2",
		`[{"name":"id"`:                      "not valid JSON",
		`[{"title":"a"}]`:                    "cookie 1 has no name",
		`{"id":"7\r\nX-Evil: 1"}`:            "control character",
		"shop.test\tTRUE\t/\tTRUE\t1\tid\t7": "expired",
	} {
		if _, err := New(Options{CookieFile: tempFile(t, file)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func FuzzParseCookies(f *testing.F) {
	f.Add([]byte("#HttpOnly_.a.test\tTRUE\t/\tTRUE\t0\tid\t7\nCookie: a=1; b="))
	f.Add([]byte(`{"cookies":[{"name":"a","value":"1","expires":"2030-01-01T00:00:00Z"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if cookies, _ := parseCookies(data); strings.ContainsAny(cookieLine(nil, cookies), "\r\n") {
			t.Error("a cookie breaks out of its header")
		}
	})
}
