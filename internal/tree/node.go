package tree

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Attr returns an attribute's value, or "".
func Attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// Walk visits the span's nodes and their descendants in page order. It goes into a node only when visit returns true.
func (s Span) Walk(visit func(*html.Node) bool) {
	for n := s.First; n != nil; n = s.Next(n) {
		Walk(n, visit)
	}
}

// Walk visits n and its descendants in page order. It goes into a node only when visit returns true.
func Walk(n *html.Node, visit func(*html.Node) bool) {
	if visit(Opened(n)) {
		for c := n.FirstChild; c != nil; c = c.NextSibling {
			Walk(c, visit)
		}
	}
}

// Find returns the first element with the tag at or below n, or nil.
func Find(n *html.Node, tag atom.Atom) *html.Node {
	if n.DataAtom == tag {
		return n
	}
	for c := Opened(n).FirstChild; c != nil; c = c.NextSibling {
		if found := Find(c, tag); found != nil {
			return found
		}
	}
	return nil
}

// Enclosing returns the nearest ancestor of n with the tag, or nil.
func Enclosing(n *html.Node, tag atom.Atom) *html.Node {
	for n = n.Parent; n != nil && n.DataAtom != tag; n = n.Parent {
	}
	return n
}

// Contains reports whether inner is outer or stands within it.
func Contains(outer, inner *html.Node) bool {
	for ; inner != nil && inner != outer; inner = inner.Parent {
	}
	return inner != nil
}

// Before returns the node that starts before n in page order, or nil.
func Before(n *html.Node) *html.Node {
	if n.PrevSibling == nil {
		return n.Parent
	}
	for n = n.PrevSibling; Opened(n).LastChild != nil; n = n.LastChild {
	}
	return n
}

// Title returns the page's title.
func (d *Doc) Title() string {
	if title := Find(d.Root, atom.Title); title != nil && title.Namespace == "" {
		return Text(title)
	}
	return ""
}

// NextElement returns the next sibling that is an element, or nil.
func NextElement(n *html.Node) *html.Node {
	for n = n.NextSibling; n != nil && n.Type != html.ElementNode; n = n.NextSibling {
	}
	return n
}
