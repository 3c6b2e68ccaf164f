package mirror_test

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/mirror"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

func copyOf(source string) ([]byte, error) {
	doc, err := tree.Parse(&page.Page{Header: http.Header{}, Body: []byte(source)})
	if err != nil {
		return nil, err
	}
	return mirror.Of(doc).HTML(), nil
}

func TestTheCopyKeepsTextAndLooks(t *testing.T) {
	for source, want := range map[string]string{
		`<p class="a" onclick="x()">1 &lt; 2</p>`:  `<p data-n="4" class="a">1 &lt; 2</p>`,
		`<a href="/next">Next</a>`:                 `<a data-n="4">Next</a>`,
		`<form action="/x"><my-tag>Hi</my-tag>`:    `<div data-n="4"><span data-n="5">Hi</span></div>`,
		`<style>p > b { color: red }</style>`:      `p > b { color: red }`,
		`{"<b>": {"script": "<i>"}}`:               `<b>script</b><div data-n="2">&lt;i&gt;</div>`,
		"<ul>" + strings.Repeat("<li>row", 31_000): "This copy ends after",
	} {
		if copied, err := copyOf(source); err != nil || !bytes.Contains(copied, []byte(want)) {
			t.Errorf("the copy of %.60q lacks %q (%v)", source, want, err)
		}
	}
}

// FuzzHTML reads a copy as a browser would, and finds nothing in it that runs or loads.
func FuzzHTML(f *testing.F) {
	for _, seed := range []string{
		`<script>x()</script><img src=a.png onerror=x()><iframe srcdoc="<p>"></iframe><base href=/><link rel=prefetch href=a>`,
		`<svg><style><img src=a onerror=x()></style></svg><math><mi><style></style><a href=a>`,
		`<noscript><p title="</noscript><img src=a>"><xmp><img src=a></xmp><plaintext><script>`,
		`<style media='"><script>'>/*</STYLE x><img src=a>*/</style><p class='"><script>' data-n=9>`,
		`<table background=a><template><img src=a></template><meta http-equiv=refresh content=0>`,
		`<?xml version="1.0"?><script src="a"><style>&lt;img src=a></style></script>`,
	} {
		f.Add(seed)
	}
	active := []string{"script", "iframe", "frame", "object", "embed", "link", "base", "form", "input", "button", "svg", "math", "video", "audio"}
	f.Fuzz(func(t *testing.T, source string) {
		copied, err := copyOf(source)
		if err != nil {
			return
		}
		root, err := html.Parse(bytes.NewReader(copied))
		if err != nil {
			return
		}
		for n := range root.Descendants() {
			if n.Type == html.ElementNode && slices.Contains(active, n.Data) {
				t.Errorf("the copy has a %s", n.Data)
			}
			for _, a := range n.Attr {
				loads := slices.Contains([]string{"href", "src", "srcset", "background", "ping", "http-equiv", "name"}, a.Key)
				if loads && !strings.HasPrefix(a.Val, "data:image/") || strings.HasPrefix(a.Key, "on") {
					t.Errorf("the copy has %s=%q", a.Key, a.Val)
				}
			}
		}
	})
}
