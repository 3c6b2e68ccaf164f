package read

import (
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// toHTML writes content that is safe to show: the copy has no scripts, and what would load a page goes here.
func toHTML(body *html.Node) (string, error) {
	tree.Walk(body, func(n *html.Node) bool {
		if n.DataAtom == atom.Iframe || n.DataAtom == atom.Embed || n.DataAtom == atom.Object || n.DataAtom == atom.Frame {
			address := tree.Attr(n, "src") + tree.Attr(n, "data")
			rename(n, atom.Div)
			if n.Attr = nil; address != "" {
				n.AppendChild(linkNode(address, address))
			}
		}
		return true
	})
	rename(body, atom.Div)
	return serialize(body)
}

// wholeHTML writes the page as it is, but that it says it is UTF-8 and where its links lead.
func wholeHTML(doc *tree.Doc) (string, error) {
	root := clone(doc.Root)
	remove(root, func(n *html.Node) bool {
		return n.DataAtom == atom.Base || n.DataAtom == atom.Meta &&
			(tree.Attr(n, "charset") != "" || strings.EqualFold(tree.Attr(n, "http-equiv"), "content-type"))
	})
	if head := tree.Find(root, atom.Head); head != nil {
		prepend := func(tag atom.Atom, key, value string) {
			n := element(tag)
			n.Attr = []html.Attribute{{Key: key, Val: value}}
			head.InsertBefore(n, head.FirstChild)
		}
		if doc.Base != nil && doc.Base.Host != "" {
			prepend(atom.Base, "href", doc.Base.String())
		}
		prepend(atom.Meta, "charset", "utf-8")
	}
	text, err := serialize(root)
	return printable(text), err
}

func serialize(n *html.Node) (string, error) {
	var out strings.Builder
	if err := html.Render(&out, n); err != nil {
		return "", fmt.Errorf("write HTML: %w", err)
	}
	return out.String(), nil
}
