package read

import (
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// mainContent returns a visible copy of what the page is there for: its article, or else all but its frame.
func mainContent(doc *tree.Doc, title string, repeated *Boilerplate) *html.Node {
	body := visibleCopy(doc, []*html.Node{doc.Root}, nil)
	repeated.strip(body)
	protectOwnParts(body)
	chrome := chromeOf(body)
	remove(body, func(n *html.Node) bool { return chrome[n] })
	article := articleIn(clone(body), title)
	dropSides(body)
	if article == nil || outweighedByListing(article, body, claimsArticle(doc)) {
		return body
	}
	return article
}

// articleIn finds the prose in a visible copy, and uses the copy up. It returns nil if there is none.
func articleIn(body *html.Node, title string) *html.Node {
	removeClutter(body)
	root := &html.Node{Type: html.DocumentNode}
	root.AppendChild(element(atom.Html, element(atom.Head), body))
	parser := readability.NewParser()
	parser.KeepClasses, parser.DisableJSONLD = true, true
	found, err := parser.ParseAndMutate(root, nil)
	if err != nil || found.Node == nil {
		return nil
	}
	found.Node.Parent.RemoveChild(found.Node)
	article := element(atom.Body, found.Node)
	// The library makes and renames elements by name alone.
	for n := range article.Descendants() {
		if n.Type == html.ElementNode {
			n.DataAtom = atom.Lookup([]byte(n.Data))
		}
	}
	trimArticle(article, title)
	return article
}

// claimsArticle reports whether the page says that it is an article.
func claimsArticle(doc *tree.Doc) bool {
	claims := linkedArticle(doc) != nil
	tree.Walk(doc.Root, func(n *html.Node) bool {
		claims = claims || tree.Attr(n, "property") == "og:type" && tree.Attr(n, "content") == "article"
		return n.DataAtom != atom.Body
	})
	return claims
}

// outweighedByListing reports that the prose is a few words beside a table or a list, or one item of many.
func outweighedByListing(article, body *html.Node, claimed bool) bool {
	all := measure(body)
	found, page := measure(article)[article], all[body]
	for n := range body.Descendants() {
		if n.DataAtom == atom.Table && all[n].text > found.text && 2*all[n].prose < all[n].text && dataGrid(&tree.Doc{Root: body}, n) != nil {
			return true
		}
	}
	if claimed {
		return page.text > 3*found.text && (found.prose < 2*proseRun || found.prose < 8*proseRun && 2*largestSeries(body, all, found.text) > page.text)
	}
	if found.prose < 4*proseRun && page.text > 3*found.text || 3*found.prose < found.text {
		return page.text > found.text
	}
	return 2*largestSeries(body, all, found.text) > page.text && 10*found.text < 9*page.text
}

// largestSeries returns the text in the largest run of four or more like items, such as rows, posts or cards.
// Comments do not count, and neither do runs in which one item is about as large as the article.
func largestSeries(root *html.Node, all sizes, article int) int {
	type series struct{ items, text, largest int }
	most := 0
	tree.Walk(root, func(n *html.Node) bool {
		if all[n].text <= most || isComments(n) {
			return false
		}
		alike := map[string]series{}
		for item := range n.ChildNodes() {
			if own := all[item]; own.text > 0 && item.DataAtom != atom.P && (own.links > 0 || item.DataAtom == atom.Tr) {
				class, _, _ := strings.Cut(tree.Attr(item, "class"), " ")
				key := item.Data + "." + strings.TrimRight(class, "0123456789")
				s := alike[key]
				alike[key] = series{s.items + 1, s.text + own.text, max(s.largest, own.text)}
			}
		}
		for _, s := range alike {
			if s.items >= 4 && (2*s.largest < s.text || s.largest < article/2) {
				most = max(most, s.text)
			}
		}
		return true
	})
	return most
}

// dropSides keeps the page's main element if it has one, and drops what stands beside the content.
func dropSides(body *html.Node) {
	all := measure(body)
	for n := range body.Descendants() {
		if (n.DataAtom == atom.Main || tree.Attr(n, "role") == "main") && 4*all[n].text > all[body].text {
			n.Parent.RemoveChild(n)
			all[body] = all[n]
			body.FirstChild, body.LastChild = nil, nil
			body.AppendChild(n)
			break
		}
	}
	remove(body, func(n *html.Node) bool {
		isSide := n.DataAtom == atom.Aside || tree.Attr(n, "role") == "complementary" || hasNameWord(n, func(word string) bool {
			return word == "sidebar" || word == "cookie" || word == "consent" || word == "newsletter" || word == "menu" && all[n].mostlyLinks()
		})
		return isSide && 3*all[n].text < all[body].text
	})
}
