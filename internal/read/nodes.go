package read

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// nodeSet is a set of a page's nodes.
type nodeSet map[*html.Node]bool

func element(tag atom.Atom, children ...*html.Node) *html.Node {
	n := &html.Node{Type: html.ElementNode, DataAtom: tag, Data: tag.String()}
	for _, child := range children {
		n.AppendChild(child)
	}
	return n
}

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

func linkNode(address, label string) *html.Node {
	link := element(atom.A, textNode(label))
	link.Attr = []html.Attribute{{Key: "href", Val: address}}
	return link
}

func rename(n *html.Node, tag atom.Atom) { n.DataAtom, n.Data = tag, tag.String() }

// remove takes out each element below root that unwanted picks, and does not look inside those.
func remove(root *html.Node, unwanted func(*html.Node) bool) {
	for n := root.FirstChild; n != nil; {
		next := n.NextSibling
		if n.Type == html.ElementNode {
			if unwanted(n) {
				root.RemoveChild(n)
			} else {
				remove(n, unwanted)
			}
		}
		n = next
	}
}

func clone(n *html.Node) *html.Node {
	twin := &html.Node{Type: n.Type, DataAtom: n.DataAtom, Data: n.Data, Namespace: n.Namespace, Attr: slices.Clone(n.Attr)}
	for child := range n.ChildNodes() {
		twin.AppendChild(clone(child))
	}
	return twin
}
