package learn

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// isOneOfParagraphs reports a column that is the whole of a text in some rows, the example's among them, and one of its
// paragraphs in others.
func (t *trial) isOneOfParagraphs(w *want, c *column) bool {
	isProse := w.Type == schema.String && (w.kind == proseKind || w.kind == stepsKind || w.kind == anyKind || w.mentions("reply"))
	if !isProse || t.region.single || c.base != nil || len(c.steps) > 0 || !isParagraph(c.node) {
		return false
	}
	hasMore := func(match replay.Scope) bool {
		return !match.IsZero() && (t.goesOn(match.First, beside(match.First, true)) || t.goesOn(beside(match.First, false), match.First))
	}
	isWhole := func(match replay.Scope) bool { return !match.IsZero() && !hasMore(match) }
	return slices.ContainsFunc(c.matches, hasMore) && slices.ContainsFunc(c.matches, isWhole) &&
		!slices.ContainsFunc(t.exampleRows, func(row int) bool { return row >= 0 && hasMore(c.matches[row]) })
}

func isParagraph(n *html.Node) bool {
	return n != nil && (n.DataAtom == atom.P || n.DataAtom == atom.Dd) && len(n.Attr) == 0
}

// goesOn reports two paragraphs of running text, one after the other.
func (t *trial) goesOn(first, second *html.Node) bool {
	isProse := func(n *html.Node) bool {
		last, _ := utf8.DecodeLastRuneInString(t.text(n))
		return strings.ContainsRune(`.!?:"”)。`, last) && 2*t.of(n).linkText < t.of(n).text
	}
	return isParagraph(first) && isParagraph(second) && first.Data == second.Data && isProse(first) && isProse(second)
}

// beside returns the nearest sibling that shows text, after or before a node.
func beside(n *html.Node, after bool) *html.Node {
	for {
		if after {
			n = n.NextSibling
		} else {
			n = n.PrevSibling
		}
		if n == nil || !tree.IsBlank(n) {
			return n
		}
	}
}

// joinedParagraphs returns the column of all the paragraphs of which a column has the first, or nil.
func (t *trial) joinedParagraphs(w *want, first *column) *column {
	if !t.isOneOfParagraphs(w, first) {
		return nil
	}
	at := slices.IndexFunc(first.ways, func(w way) bool { return w.path == "" && strings.HasSuffix(" "+w.css, " "+first.node.Data) })
	if at < 0 {
		return nil
	}
	all := first.ways[at]
	all.css, all.strength = all.css+":not([class])", first.ways[0].strength
	c := t.follow(all.locator([]recipe.Step{{Join: " "}}), all, false)
	for _, row := range t.exampleRows {
		if c == nil || row >= 0 && c.values[row] != first.values[row] {
			return nil
		}
	}
	return c
}
