package replay

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// IsStruck reports whether an element's text is shown struck through, or is marked as a former value.
func IsStruck(n *html.Node) bool {
	if inside := tree.Whole(n).Inside(); inside.First != nil && inside.First == inside.Last && inside.First.Type == html.ElementNode {
		n = inside.First
	}
	for depth := 0; n != nil && depth < 3; n, depth = n.Parent, depth+1 {
		if strikes(n) {
			return true
		}
	}
	return false
}

func strikes(n *html.Node) bool {
	if n.DataAtom == atom.Del || n.DataAtom == atom.S || n.DataAtom == atom.Strike {
		return true
	}
	for _, a := range n.Attr {
		if a.Key == "style" && strings.Contains(a.Val, "line-through") || a.Key == "class" && marksFormer(a.Val) {
			return true
		}
	}
	return false
}

func marksFormer(class string) bool {
	for word := range strings.FieldsFuncSeq(class, func(r rune) bool { return r == ' ' || r == '-' || r == '_' }) {
		switch word {
		case "old", "was", "strike", "struck", "strikethrough", "through", "crossed", "oldprice", "oldPrice", "wasPrice":
			return true
		}
	}
	return strings.Contains(class, "price--compare") || strings.Contains(class, "compare-at") || strings.Contains(class, "compare_at")
}

// HasFormer reports whether one of an element's children is a former value.
func HasFormer(n *html.Node) bool {
	inside := tree.Whole(n).Inside()
	for c := inside.First; c != nil && inside.First != inside.Last; c = inside.Next(c) {
		if strikes(c) {
			return true
		}
	}
	return false
}

// withoutFormer takes struck-through figures out of a short text that has others: "$12 $9" is $9 when the $12 is struck.
func (s Scope) withoutFormer(text string) string {
	const digits = "0123456789"
	members := s.Members()
	if members.First == members.Last && (members.First == nil || members.First.Type == html.TextNode) || len(text) > 160 || !strings.ContainsAny(text, digits) {
		return text
	}
	members.Walk(func(n *html.Node) bool {
		if n.Type != html.ElementNode || !strikes(n) {
			return true
		}
		if former := tree.Text(n); strings.ContainsAny(former, digits) {
			if rest := strings.Replace(text, former, " ", 1); strings.ContainsAny(rest, digits) {
				text = tree.Collapse(rest)
			}
		}
		return false
	})
	return text
}
