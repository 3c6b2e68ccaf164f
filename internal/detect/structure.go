package detect

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

type frameKind int

const (
	noFrame frameKind = iota
	siteFrame
	consentDialog
)

// framePart tells the parts that a site repeats around every page. names is the element's id and classes.
func framePart(n *html.Node, names string, inMain bool) frameKind {
	kind := noFrame
	switch n.DataAtom {
	case atom.Html, atom.Body, atom.Main, atom.Article, atom.H1, atom.H2, atom.Tr, atom.Th:
		return noFrame
	case atom.Nav, atom.Footer, atom.Aside, atom.Dialog:
		kind = siteFrame
	case atom.Header:
		if !inMain {
			kind = siteFrame
		}
	}
	switch tree.Attr(n, "role") {
	case "navigation", "banner", "contentinfo", "complementary", "dialog", "search":
		kind = siteFrame
	}
	tagged, holdsContent := kind != noFrame, false
	for name := range strings.FieldsSeq(names) {
		switch {
		case strings.HasPrefix(name, "has-") || strings.HasPrefix(name, "no-") || strings.Contains(name, "with"):
			// Such a class says what stands beside the element.
		case containsAny(name, "cookie", "consent", "gdpr", "onetrust", "didomi"):
			kind = consentDialog
		case containsAny(name, "footer", "sidebar", "navbar", "navigation", "breadcrumb", "masthead", "topbar", "modal", "popup", "dropdown", "newsletter", "menu"),
			name == "nav" || strings.HasSuffix(name, "-nav") || !inMain && (name == "header" || name == "site-header"):
			kind = max(kind, siteFrame)
		case containsAny(name, "content", "article"):
			holdsContent = true
		}
	}
	// In class="content sidebar" the second word only chooses a layout.
	if kind == noFrame || kind == siteFrame && holdsContent && !tagged || holdsMainPart(n) {
		return noFrame
	}
	return kind
}

// InFrame reports whether a node stands in the navigation, footer or overlays around a page's own content.
func InFrame(n *html.Node) bool {
	for ancestor := range n.Ancestors() {
		if framePart(ancestor, namesOf(ancestor), false) != noFrame {
			return true
		}
	}
	return false
}

func namesOf(n *html.Node) string {
	return strings.ToLower(tree.Attr(n, "id") + " " + tree.Attr(n, "class"))
}

// holdsMainPart keeps a wrapper whose class mentions the frame from hiding the whole page.
func holdsMainPart(n *html.Node) bool {
	const labelsOfData, mostNodes = 4, 20_000
	labels, nodes := 0, 0
	for d := range n.Descendants() {
		if nodes++; nodes > mostNodes {
			break
		}
		if d.DataAtom == atom.Th && n.DataAtom == atom.Div && len(tree.Text(d)) > 3 { // longer than a calendar's weekday
			if labels++; labels == labelsOfData {
				return true
			}
		}
		// A site's name in its header is a link, and a page's own heading is not.
		if d.DataAtom == atom.Main || d.DataAtom == atom.H1 && n.DataAtom != atom.Nav && tree.Find(d, atom.A) == nil && tree.Enclosing(d, atom.A) == nil {
			return true
		}
	}
	return false
}

func containsAny(text string, pieces ...string) bool {
	return slices.ContainsFunc(pieces, func(piece string) bool { return strings.Contains(text, piece) })
}

// isMount reports whether an element is of the kind that a script fills with the page.
func isMount(n *html.Node) bool {
	switch strings.ToLower(tree.Attr(n, "id")) {
	case "root", "app", "__next", "__nuxt", "___gatsby", "react-root", "app-root", "app-mount", "application", "svelte", "q-app", "main", "content":
		return true
	}
	return n.DataAtom == atom.Main || strings.HasSuffix(n.Data, "-root") || strings.HasSuffix(n.Data, "-app") || n.Data == "router-outlet" ||
		slices.ContainsFunc(n.Attr, func(a html.Attribute) bool {
			return a.Key == "ng-view" || a.Key == "ui-view" || a.Key == "data-reactroot"
		})
}

// listsRecords reports whether an element's children look like rows of data, rather than advice or a form.
func listsRecords(n *html.Node) bool {
	const enough = 6 // two table rows, three cards or six long links
	if n.FirstChild == nil || n.FirstChild.NextSibling == nil {
		return false
	}
	var weights map[[2]string]int
	for c := range n.ChildNodes() {
		if c.Type != html.ElementNode || tree.Unseen(c) || !hasTwin(c) {
			continue
		}
		if weight := recordWeight(c); weight > 0 {
			if weights == nil {
				weights = map[[2]string]int{}
			}
			class, _, _ := strings.Cut(tree.Attr(c, "class"), " ")
			if c.DataAtom == atom.Tr {
				class = ""
			}
			key := [2]string{c.Data, class}
			if weights[key] += weight; weights[key] >= enough {
				return true
			}
		}
	}
	return false
}

// hasTwin reports whether a near sibling has the same tag.
func hasTwin(n *html.Node) bool {
	const near = 6
	before, after := n.PrevSibling, n.NextSibling
	for range near {
		if before != nil && before.Data == n.Data || after != nil && after.Data == n.Data {
			return true
		}
		if before != nil {
			before = before.PrevSibling
		}
		if after != nil {
			after = after.NextSibling
		}
	}
	return false
}

func recordWeight(n *html.Node) int {
	const longLink, mostNodes = 25, 400
	var texts, size, nodes int
	var digits, link, image, control bool
	tree.Walk(n, func(d *html.Node) bool {
		switch nodes++; {
		case d.Type == html.TextNode && !tree.IsBlank(d):
			texts++
			size += len(strings.TrimSpace(d.Data))
			digits = digits || strings.ContainsFunc(d.Data, unicode.IsDigit)
		case d.DataAtom == atom.A:
			link = true
		case d.DataAtom == atom.Img:
			image = true
		case d.DataAtom == atom.Input:
			control = control || slices.Contains([]string{"", "text", "email", "password"}, tree.Attr(d, "type"))
		}
		return nodes < mostNodes && !tree.Unseen(d)
	})
	switch {
	case control || texts == 0:
		return 0
	case n.DataAtom == atom.Tr && texts >= 2:
		return 3
	case n.DataAtom == atom.P:
		return 0
	case texts >= 2 && (digits || link && image):
		return 2
	case link && size >= longLink:
		return 1
	}
	return 0
}
