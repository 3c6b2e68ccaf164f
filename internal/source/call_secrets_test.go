package source

import (
	"net/http"
	"strings"
	"testing"

	"github.com/reweave/reweave/page"
)

func TestStorable(t *testing.T) {
	const api = "https://example.org/api"
	source := page.Request{URL: "https://example.org/notices?day=2026-03-04"}
	tests := []struct{ name, url, contentType, body, want string }{
		{"plain", "?state=OH&year=2026&author=Le+Guin", "", "", "?state=OH&year=2026&author=Le+Guin"},
		{"a token by its name", "?state=OH&_wpnonce=abc&apiKey=abc&key=1", "", "", "?state=OH"},
		{"a token by its look", "?v=9f3a71c2d8&state=OH", "", "", "?state=OH"},
		{"a cache buster", "?state=OH&_=1767225600000", "", "", "?state=OH"},
		{"a token in JSON in the query", `?vars={"token":"abc"}`, "", "", ""},
		{"the user's date", "?day=2026-03-04", "", "", "?day=2026-03-04"},
		{"the clock's date", "?until=2027-01-02", "", "", "refused"},
		{"the clock's time", "?since=1767225600", "", "", "refused"},
		{"a token in the path", "/4f9c2b7e1a8d4c6f9b3e7a2d/rows", "", "", "refused"},
		{"a session in the path", "/rows;jsessionid=ABC", "", "", "refused"},
		{"a form", "", formEncoded, "action=list&nonce=abc", "action=list"},
		{"JSON", "", "application/json", `{"sort":"key","page":1}`, `{"sort":"key","page":1}`},
		{"JSON with a token", "", "application/json", `{"context":{"csrf":"abc"}}`, "refused"},
		{"a body of another kind", "", "text/plain", "rows please", "refused"},
	}
	for _, test := range tests {
		header := http.Header{"Content-Type": {test.contentType}, "Authorization": {"Bearer abc"}, "X-Api-Key": {"abc"}}
		call, ok := storable(&page.Call{URL: api + test.url, Method: http.MethodPost, RequestHeader: header, RequestBody: []byte(test.body)}, source)
		got := "refused"
		if ok {
			got = strings.TrimPrefix(call.URL, api) + call.Body + call.Header["Authorization"] + call.Header["X-Api-Key"]
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func FuzzStorable(f *testing.F) {
	f.Add("state=OH&_=1767225600000", `{"page":1}`)
	f.Add("q=%zz", "a=b&nonce=c")
	f.Fuzz(func(t *testing.T, query, body string) {
		made := &page.Call{
			URL: "https://example.org/api?token=hush&" + query, Method: http.MethodPost,
			RequestHeader: http.Header{"Content-Type": {formEncoded}}, RequestBody: []byte(body),
		}
		if call, ok := storable(made, page.Request{URL: "https://example.org/"}); ok && strings.HasPrefix(call.URL, "https://example.org/api?token=") {
			t.Errorf("stored %s", call.URL)
		}
	})
}
