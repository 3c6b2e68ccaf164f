package source

import (
	"cmp"
	"iter"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// link is an address on an index page, with the words that describe it.
type link struct {
	address string
	label   string
	node    *html.Node
}

// linksOf lists a page's links: its anchors and frames, and the addresses in its JSON.
func linksOf(doc *tree.Doc) []link {
	var links []link
	add := func(n *html.Node, address, label string) {
		if strings.HasPrefix(address, "#") {
			return
		}
		if address, ok := doc.Resolve(address); ok && !strings.HasPrefix(address, "mailto:") && !strings.HasPrefix(address, "tel:") {
			links = append(links, link{address, tree.Collapse(label), n})
		}
	}
	collect := func(n *html.Node) bool {
		switch {
		case n.DataAtom == atom.A || n.DataAtom == atom.Area:
			add(n, tree.Attr(n, "href"), labelOf(n))
		case n.DataAtom == atom.Iframe || n.DataAtom == atom.Embed || n.DataAtom == atom.Object:
			add(n, cmp.Or(tree.Attr(n, "src"), tree.Attr(n, "data")), tree.Attr(n, "title"))
		case n.DataAtom == atom.Option && looksLikeAddress(tree.Attr(n, "value")):
			add(n, tree.Attr(n, "value"), tree.Text(n))
		case tree.IsData(n):
			if address := cmp.Or(tree.Attr(n, "href"), scalarOf(n)); looksLikeAddress(address) && !isPicture(address) {
				add(n, address, dataLabel(n))
			}
		}
		return true
	}
	tree.Walk(doc.Root, collect)
	if doc.Kind == tree.HTML {
		tree.Walk(doc.Data(""), collect)
	}
	return links
}

// labelOf returns a control's text, or the words that stand for its icon.
func labelOf(n *html.Node) string {
	label := cmp.Or(tree.Text(n), tree.Attr(n, "aria-label"), tree.Attr(n, "title"), tree.Attr(n, "alt"))
	if image := tree.Find(n, atom.Img); label == "" && image != nil {
		return cmp.Or(tree.Attr(image, "alt"), tree.Attr(image, "title"))
	}
	return label
}

// scalarOf returns the text of a data element that holds nothing else.
func scalarOf(n *html.Node) string {
	if only := n.FirstChild; only != nil && only == n.LastChild && only.Type == html.TextNode {
		return strings.TrimSpace(only.Data)
	}
	return ""
}

func looksLikeAddress(text string) bool {
	return len(text) < 2048 && (strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") ||
		strings.HasPrefix(text, "/") && len(text) > 1 || fileRank(text) > 0 && strings.Contains(text, "/"))
}

func isPicture(address string) bool {
	address, _, _ = strings.Cut(address, "?")
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".css", ".js"}, strings.ToLower(path.Ext(address)))
}

// dataLabel returns the name of the object that holds an address, or of the one around it.
func dataLabel(n *html.Node) string {
	for object, steps := n.Parent, 0; object != nil && steps < 2; object, steps = object.Parent, steps+1 {
		for _, key := range [...]string{"title", "name", "label", "text", "Title", "Name", "linkText", "displayName", "fileName", "description"} {
			if member := tree.Child(object, key); member != nil && member != n {
				return tree.Text(member)
			}
		}
	}
	return ""
}

// fileName returns the words of the address: its last segment and its query.
func (l link) fileName() string {
	parsed, err := url.Parse(l.address)
	if err != nil {
		return ""
	}
	query, _ := url.QueryUnescape(parsed.RawQuery) // a query that is badly escaped has no words
	return path.Base(parsed.Path) + " " + query
}

// context returns the text around a link such as "Download": its row, item or paragraph.
func (l link) context() string {
	const longest = 300
	text := ""
	for n := l.node.Parent; n != nil && n.DataAtom != atom.Body && n.Type == html.ElementNode; n = n.Parent {
		if !isShort(n, longest) {
			break
		}
		text = tree.Text(n)
		if n.DataAtom == atom.Tr || n.DataAtom == atom.Li || tree.IsBlock(n) && n.DataAtom != atom.Td && text != l.label {
			break
		}
	}
	return text
}

// isShort reports whether n holds at most so many bytes of text, and looks no further than that.
func isShort(n *html.Node, budget int) bool {
	for inner := range n.Descendants() {
		if budget--; inner.Type == html.TextNode {
			budget -= len(strings.TrimSpace(inner.Data))
		}
		if budget < 0 {
			return false
		}
	}
	return true
}

// inFrame reports whether a link is part of the site's menus.
func (l link) inFrame() bool {
	return tree.Enclosing(l.node, atom.Nav) != nil || tree.Enclosing(l.node, atom.Footer) != nil
}

// wordsOf splits text into words in lower case, also between letters and digits and at a capital within a word.
func wordsOf(text string) []string {
	var spaced strings.Builder
	var before rune
	runes := []rune(text)
	for i, r := range runes {
		startsWord := unicode.IsUpper(r) && (unicode.IsLower(before) || i+2 < len(runes) && unicode.IsLower(runes[i+1]) && unicode.IsLower(runes[i+2]))
		if startsWord || unicode.IsDigit(r) != unicode.IsDigit(before) || unicode.Is(unicode.Han, r) || unicode.Is(unicode.Han, before) {
			spaced.WriteByte(' ')
		}
		if before = r; !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(spaced.String())
}

// hasWords reports whether text has every one of the words, in any order, singular or plural.
func hasWords(text string, words []string) bool {
	have := append(wordsOf(text), wordsOf(strings.ToLower(text))...)
	for _, word := range words {
		if !slices.ContainsFunc(have, func(own string) bool { return own == word || own == word+"s" || own+"s" == word }) {
			return false
		}
	}
	return len(words) > 0
}

// Links lists the addresses that a page leads to, but for those marked nofollow. Each comes with what gives its
// words: its label, and the text around one that says too little.
func Links(doc *tree.Doc) iter.Seq2[string, func() string] {
	return func(yield func(string, func() string) bool) {
		for _, l := range linksOf(doc) {
			words := func() string {
				if len(wordsOf(l.label)) > 2 || l.inFrame() || !hasOneLink(l.node) {
					return l.label
				}
				return l.label + " " + l.context()
			}
			if !strings.Contains(tree.Attr(l.node, "rel"), "nofollow") && !yield(l.address, words) {
				return
			}
		}
	}
}

// hasOneLink reports whether a link is the only one of its parent, whose text then speaks of it alone.
func hasOneLink(a *html.Node) bool {
	for sibling := range a.Parent.ChildNodes() {
		if sibling != a && tree.Find(sibling, atom.A) != nil {
			return false
		}
	}
	return true
}

// fileRank orders the kinds of file by how surely they are read, and is 0 for a page.
func fileRank(address string) int {
	address, _, _ = strings.Cut(address, "?")
	switch strings.ToLower(path.Ext(address)) {
	case ".csv", ".tsv", ".json":
		return 4
	case ".xlsx", ".xls":
		return 3
	case ".docx", ".xml", ".txt":
		return 2
	case ".pdf":
		return 1
	}
	return 0
}
