package learn

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
)

// neighbourLabels returns the words that stand beside the values, the same in every row.
func (t *trial) neighbourLabels(src *source) (labels []label) {
	probes := []struct {
		find func(replay.Scope) string
		as   label
	}{
		{func(m replay.Scope) string { return t.beside(m.First, previous) }, label{weight: 0.7}},
		{func(m replay.Scope) string { return t.wordsAfter(m.Last) }, label{weight: 0.8, unit: true}},
		{func(m replay.Scope) string { return iconWords(m.First, "aria-label", "alt", "title", "class") }, label{weight: 0.6}},
		{func(m replay.Scope) string { return iconWords(m.First, "aria-label") }, label{weight: 0.85, unit: true}},
		{func(m replay.Scope) string { return t.headerAbove(m.First) }, label{weight: 0.85, own: true}},
	}
	matches := spread(slices.DeleteFunc(slices.Clone(src.matches), replay.Scope.IsZero), 7)
	if tree.IsData(src.node) || len(matches) == 1 && len(t.region.sample) > 1 {
		return nil
	}
	for _, probe := range probes {
		counts, commonest := map[string]int{}, ""
		for _, match := range matches {
			text := probe.find(match)
			key := stem(tree.Fold(text))
			if counts[key]++; key != "" && counts[key] == len(matches)/2+1 {
				probe.as.text, commonest = text, key
			}
		}
		// Words that take turns with others are values themselves, as "Open" and "Closed" are.
		if others := len(matches) - counts[commonest] - counts[""]; commonest != "" && others < 2 {
			labels = append(labels, probe.as)
		}
	}
	return labels
}

func previous(n *html.Node) *html.Node { return n.PrevSibling }
func next(n *html.Node) *html.Node     { return n.NextSibling }

// wordsAfter returns the words that may be a value's unit. A table's next row is about something else.
func (t *trial) wordsAfter(n *html.Node) string {
	if n.DataAtom == atom.Tr || n.DataAtom == atom.Td && beside(n, true) == nil {
		return ""
	}
	return t.beside(n, next)
}

// beside returns the few words that stand next to a node, in the direction that step goes.
func (t *trial) beside(n *html.Node, step func(*html.Node) *html.Node) string {
	for range 3 {
		for other := step(n); other != nil; other = step(other) {
			if other.Type == html.ElementNode && (tree.IsCode(other) || t.of(other).text > 60 || other.DataAtom == atom.Br || other.DataAtom == atom.A && n.DataAtom == atom.A) {
				return ""
			}
			if other.Type != html.ElementNode && other.Type != html.TextNode {
				continue
			}
			if text := tree.Text(other); tree.Fold(text) != "" {
				if len(text) > 40 || strings.Count(text, " ") > 4 || other.DataAtom == atom.Td && !t.region.single {
					return ""
				}
				return text
			}
		}
		if n = n.Parent; n == nil || tree.IsData(n) || !t.region.single && t.isRecord(n) {
			break
		}
	}
	return ""
}

// iconWords returns the names of a picture that stands just before an element's text.
func iconWords(n *html.Node, attributes ...string) string {
	before := n.PrevSibling
	for before != nil && before.Type != html.ElementNode && tree.IsBlank(before) {
		before = before.PrevSibling
	}
	first := n.FirstChild
	for first != nil && first.Type != html.ElementNode && tree.IsBlank(first) {
		first = first.NextSibling
	}
	for _, icon := range []*html.Node{first, before} {
		if icon != nil && icon.Type == html.ElementNode && !tree.IsData(icon) && tree.IsBlank(icon) {
			for _, name := range attributes {
				if words := tree.Attr(icon, name); words != "" && len(words) < 60 {
					return words
				}
			}
		}
	}
	return ""
}

// headerAbove reads the header of a table that is built of other elements than table cells:
// the text at the same position in what stands before the first row.
func (t *trial) headerAbove(n *html.Node) string {
	if t.region.single || t.region.sample[0].Grid != nil && t.region.sample[0].Grid.Labels != nil || tree.IsData(n) {
		return ""
	}
	if len(t.region.header) > 0 {
		return tree.Text(t.region.headerOf(n))
	}
	header := t.region.rows[0].First
	if header.Type != html.ElementNode {
		return ""
	}
	if strings.ContainsAny(t.text(header), "0123456789") || t.of(header).linkText > 0 || !t.standsApart(header) {
		for climbed := 0; header.PrevSibling == nil || tree.IsBlank(header.PrevSibling); {
			if header.PrevSibling != nil {
				header = header.PrevSibling
			} else if header, climbed = header.Parent, climbed+1; header == nil || climbed > 2 {
				return ""
			}
		}
		header = header.PrevSibling
	}
	cells := t.cellsOf(header)
	if len(cells) < 2 || slices.ContainsFunc(cells, func(cell *html.Node) bool { return tree.HeadingLevel(cell) > 0 && tree.HeadingLevel(cell) < 4 }) || t.of(header).text > 25*len(cells) || strings.ContainsAny(t.text(header), "0123456789") {
		return ""
	}
	for ; n.Parent != nil && !t.isRecord(n); n = n.Parent {
		if own := t.cellsOf(n.Parent); len(own) == len(cells) && slices.Contains(own, n) && !tree.Contains(header, n) {
			return t.text(cells[slices.Index(own, n)])
		}
	}
	return ""
}

// standsApart reports a first row that is unlike the second: it has another class, or lacks the second's figures.
func (t *trial) standsApart(first *html.Node) bool {
	second := t.region.rows[min(1, len(t.region.rows)-1)].First
	return tree.Attr(first, "class") != tree.Attr(second, "class") || strings.ContainsAny(t.text(second), "0123456789")
}

// cellsOf returns the child elements of n, or of the one wrapper within it.
func (t *trial) cellsOf(n *html.Node) (cells []*html.Node) {
	for c := range n.ChildNodes() {
		if t.facts[c] != nil {
			if cells = append(cells, c); len(cells) > 30 {
				return nil
			}
		}
	}
	if len(cells) == 1 {
		return t.cellsOf(cells[0])
	}
	return cells
}

// headingOver returns the heading that a list stands under.
func (s *survey) headingOver(item *html.Node) string {
	texts := 0
	for n, steps := tree.Before(item), 0; n != nil && steps < 120 && texts < 10; n, steps = tree.Before(n), steps+1 {
		if tree.HeadingLevel(n) > 1 && !tree.Contains(n, item) {
			return s.text(n)
		}
		if n.Type == html.TextNode && !tree.IsBlank(n) {
			texts++
		}
	}
	return ""
}
