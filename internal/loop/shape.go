package loop

import (
	"hash/crc32"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

const (
	shapeSize = 64
	// bareShape is so little markup that the page is told by the data that it embeds.
	bareShape = 5
)

// shape sketches a page's markup without the frame that all of a site's templates share: the smallest hashes of
// its elements, each with its parent's tag and its own first class.
type shape []uint32

func shapeOf(doc *tree.Doc) shape {
	var hashes []uint32
	var name []byte
	add := func(n *html.Node) bool {
		if n.Type != html.ElementNode {
			return n.Type == html.DocumentNode
		}
		class := tree.Attr(n, "class")
		if doc.Kind == tree.HTML && !tree.IsData(n) && isFrame(n, class) {
			return false
		}
		if name = append(name[:0], n.Data...); n.Parent != nil {
			name = append(append(name, '<'), n.Parent.Data...)
		}
		if class, _, _ = strings.Cut(strings.TrimSpace(class), " "); !strings.ContainsAny(n.Data, "0123456789") || !tree.IsData(n) {
			// Numbers in a class are most often a record's id.
			name = slices.DeleteFunc(append(append(name, '.'), class...), func(c byte) bool { return c >= '0' && c <= '9' })
			hashes = append(hashes, crc32.ChecksumIEEE(name))
		}
		return true
	}
	tree.Walk(doc.Root, add)
	if slices.Sort(hashes); len(slices.Compact(slices.Clone(hashes))) <= bareShape && doc.Kind == tree.HTML {
		tree.Walk(doc.Data(""), add)
		slices.Sort(hashes)
	}
	hashes = slices.Compact(hashes)
	return slices.Clone(hashes[:min(len(hashes), shapeSize)])
}

// isFrame reports whether an element is no part of what makes its page one of a kind.
func isFrame(n *html.Node, class string) bool {
	switch n.DataAtom {
	case atom.Head, atom.Nav, atom.Footer, atom.Aside, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg:
		return true
	case atom.Header:
		return tree.Enclosing(n, atom.Main) == nil && tree.Enclosing(n, atom.Article) == nil
	case atom.Div, atom.Ul, atom.Section:
		named := func(name string) bool {
			name, _, _ = strings.Cut(strings.ToLower(name), " ")
			switch strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(name, "site"), "page"), "-_") {
			case "header", "footer", "nav", "navbar", "navigation", "menu", "sidebar", "masthead", "banner", "contentinfo":
				return true
			}
			return false
		}
		return named(class) || named(tree.Attr(n, "id")) || named(tree.Attr(n, "role"))
	}
	return false
}

// likeness estimates, from 0 to 1, the share of their markup that two pages have in common.
func (s shape) likeness(other shape) float64 {
	shared, seen := 0, 0
	for i, j := 0, 0; seen < shapeSize && (i < len(s) || j < len(other)); seen++ {
		switch {
		case j == len(other) || i < len(s) && s[i] < other[j]:
			i++
		case i == len(s) || other[j] < s[i]:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	return float64(shared+1) / float64(seen+1)
}
