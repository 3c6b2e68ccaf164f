package read

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// chromeOf finds the site's own frame around a page: its menus, masthead and footer. An article's header, a
// pager and whatever holds most of the page are not among them.
func chromeOf(root *html.Node) nodeSet {
	chrome, all := nodeSet{}, measure(root)
	page := all[root]
	frames := map[string][]*html.Node{} // by tag and class
	tree.Walk(root, func(n *html.Node) bool {
		if n.Type != html.ElementNode || !framesPage(n, all[n]) {
			return !tree.IsCode(n)
		}
		holdsPage := 2*(all[n].text-all[n].linked) > page.text-page.linked && all[n].prose > 4*proseRun ||
			10*all[n].text > 9*page.text || tree.Find(n, atom.Main) != nil
		if look := n.Data + "." + tree.Attr(n, "class"); !holdsPage {
			frames[look] = append(frames[look], n)
		}
		return holdsPage
	})
	for _, alike := range frames {
		// A site has one header. Several that look the same belong to the cards of a listing.
		if len(alike) >= 3 && alike[0].DataAtom != atom.Nav {
			continue
		}
		for _, n := range alike {
			markAround(n, chrome, func(inner *html.Node) bool {
				return isPager(inner) || inner.DataAtom == atom.H1 && !all[inner].mostlyLinks()
			})
		}
	}
	return chrome
}

// markAround marks the largest parts of n that hold nothing to keep. It reports whether it kept anything.
func markAround(n *html.Node, marked nodeSet, keep func(*html.Node) bool) bool {
	if n.Type != html.ElementNode || keep(n) {
		return n.Type == html.ElementNode
	}
	kept := false
	for child := range n.ChildNodes() {
		kept = markAround(child, marked, keep) || kept
	}
	marked[n] = !kept
	return kept
}

func framesPage(n *html.Node, own size) bool {
	switch tree.Attr(n, "role") {
	case "navigation", "banner", "contentinfo", "menubar":
		return true
	}
	switch n.DataAtom {
	case atom.Nav:
		return true
	case atom.Header, atom.Footer:
		return !belongsToContent(n)
	case atom.Div, atom.Ul, atom.Section, atom.Aside:
		for name := range strings.FieldsSeq(tree.Attr(n, "id") + " " + tree.Attr(n, "class")) {
			switch strings.TrimPrefix(strings.TrimPrefix(tree.Fold(name), "site"), "main") {
			case "header", "footer", "masthead":
				return !belongsToContent(n)
			case "nav", "navbar", "navigation", "breadcrumb", "breadcrumbs":
				return own.mostlyLinks()
			}
		}
	}
	return false
}

// belongsToContent tells the header or footer of an article, a section or a card from the site's.
func belongsToContent(n *html.Node) bool {
	for outer := n.Parent; outer != nil; outer = outer.Parent {
		switch outer.DataAtom {
		case atom.Article, atom.Main, atom.Section, atom.Li, atom.Blockquote, atom.Figure, atom.A:
			return true
		}
		if tree.Attr(outer, "role") == "main" {
			return true
		}
	}
	return false
}

func isPager(n *html.Node) bool {
	if rel := tree.Attr(n, "rel"); rel == "next" || rel == "prev" {
		return true
	}
	isPagerWord := func(word string) bool {
		return word == "pager" || word == "paging" || strings.HasPrefix(word, "paginat")
	}
	return hasNameWord(n, isPagerWord) || hasWord(tree.Attr(n, "aria-label"), isPagerWord) || holdsPageNumbers(n)
}

// holdsPageNumbers reports whether an element's children include small numbers, as in "1 2 3".
func holdsPageNumbers(n *html.Node) bool {
	numbers := 0
	for child := range n.ChildNodes() {
		if child.DataAtom != atom.A && child.DataAtom != atom.Li && child.DataAtom != atom.Span {
			continue
		}
		if text := tree.Text(child); text != "" && len(text) < 4 && strings.Trim(text, "0123456789") == "" {
			numbers++
		}
	}
	return numbers >= 2
}
