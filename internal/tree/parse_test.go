package tree

import (
	"net/http"
	"testing"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/page"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"rows": [{"a": 1, "b": [[], {}]}, null], "": "<b>x</b>"}`,
		`callback([{a: NaN, /* loose */ "b": 'c',}])`,
		`<?xml version="1.0" encoding="latin1"?><r xmlns:a="b"><a:i k="v">&amp; &x;<![CDATA[<p>]]></a:i></r>`,
		`<base href="/a"><table><tr><th colspan=2>A<tr><td rowspan=0>1<td><table><td>2</table></table>`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		doc, err := Parse(&page.Page{FinalURL: "https://example.org/", Header: http.Header{}, Body: body})
		if err != nil {
			return
		}
		for n := range doc.Root.Descendants() {
			if n.Parent == nil || n.Type == html.ErrorNode {
				t.Fatalf("a broken node in %q", body)
			}
		}
		Text(doc.Root)
	})
}
