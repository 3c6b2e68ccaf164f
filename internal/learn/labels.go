package learn

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
)

// label is some words that say what a column holds. Its weight, from 0 to 1, is how surely they are about that column.
type label struct {
	text   string
	weight float64
	// own marks the label that a person would call the column by: its header, its key, or the words before it.
	own bool
	// unit marks words that follow the value, as in "12 replies". They speak for numbers alone.
	unit bool
	// markup marks a class or an id, whose first words are often only the name of its component.
	markup bool
}

func (t *trial) labelsOf(c *column) []label {
	if src := c.source; !src.labelled {
		src.labelled = true
		src.labels = t.sourceLabels(src, src.node)
		// What names the first item of a list names the list only if it names the last one too.
		if items := src.firstList(); len(items) > 1 && !tree.IsData(src.node) {
			last := t.sourceLabels(src, items[len(items)-1].First)
			for i, l := range src.labels {
				if !slices.ContainsFunc(last, func(x label) bool { return x.text == l.text }) {
					src.labels[i].weight *= 0.7
				}
			}
		}
	}
	if len(c.steps) == 0 {
		return c.labels
	}
	labels := slices.Concat(c.words, c.labels)
	if c.base != nil && !c.list {
		// What names a whole text says less of a part of it.
		for i := len(c.words); i < len(labels); i++ {
			labels[i].weight *= 0.88
		}
	}
	if name := c.attribute(); strings.HasPrefix(name, "data-") || tree.IsData(c.node) && name != "" {
		// The attribute's name says what it holds. The element's words are about the element's text.
		for i := range labels {
			labels[i].weight, labels[i].own = 0.55*labels[i].weight, false
		}
		labels = append(labels, label{text: strings.TrimPrefix(name, "data-"), weight: 0.8, own: tree.IsData(c.node)})
	}
	return labels
}

func (t *trial) sourceLabels(src *source, n *html.Node) []label {
	var labels []label
	add := func(text string, weight float64) {
		if text != "" && len(text) <= 160 {
			labels = append(labels, label{text: text, weight: weight})
		}
	}

	if header := tree.ColumnOf(n); header != "" {
		return []label{{text: header, weight: 1, own: true}}
	}
	for _, w := range src.ways {
		if slices.ContainsFunc(labels, func(x label) bool { return x.text == w.column+w.label }) {
			continue
		}
		switch whole := w.css == "" && w.path == ""; {
		case w.column != "" && !isPositional(w.column):
			labels = append(labels, label{text: w.column, weight: 1, own: true})
		case w.label != "" && whole && t.isSteady(w.label):
			labels = append(labels, label{text: w.label, weight: min(1, w.strength+0.15), own: w.strength > byClass || !t.region.single})
		}
	}
	if w := src.ways[0]; w.above != "" || w.section {
		return append(appendMarkup(labels, n, 0.8), label{text: "heading", weight: 0.8}, label{text: "section", weight: 0.5})
	}
	if pair, ok := t.pairs[n]; ok && t.isSteady(pair.Label) && !slices.ContainsFunc(labels, func(x label) bool { return x.text == pair.Label }) {
		// A label speaks for a part of its value by that part's share, or when it is the first of several alike.
		share := float64(t.textIn(src)+6) / float64(t.sum(pair.Value.Span).text+6)
		share = min(share, 1/share) // a list may reach far beyond the value that it starts in
		leads := t.sum(pair.Value.Span).text < 250 && strings.HasPrefix(pair.Value.Text(), tree.Text(n))
		switch {
		case pair.Marked && (share > 0.5 || leads):
			labels = append(labels, label{text: pair.Label, weight: 0.93, own: true})
		case pair.Marked || share > 0.5:
			add(pair.Label, 0.35+0.35*share)
		}
	}
	if n.Type == html.TextNode {
		n = n.Parent
	} else if src.items == nil {
		labels = append(labels, t.neighbourLabels(src)...)
	}
	if src.items != nil {
		add(t.headingOver(n), 0.75)
	}
	return append(labels, t.markupLabels(n, src.items != nil)...)
}

// isSteady reports whether a label is the template's, and not the words of one record.
func (t *trial) isSteady(text string) bool {
	if t.labelCounts == nil {
		t.labelCounts = map[string]int{}
		for _, c := range t.region.columns {
			for _, w := range c.ways {
				t.labelCounts[w.label] = max(t.labelCounts[w.label], c.filled)
			}
		}
	}
	count, rows := t.labelCounts[text], len(t.region.sample)
	return rows == 1 || count > 1 && 6*count >= rows
}

func (src *source) firstList() []replay.Scope {
	if at := slices.IndexFunc(src.items, func(items []replay.Scope) bool { return len(items) > 0 }); at >= 0 {
		return src.items[at]
	}
	return nil
}

// textIn returns how much text a source shows in the first row that has it.
func (t *trial) textIn(src *source) (length int) {
	if src.items == nil {
		return t.sum(tree.Whole(src.node)).text
	}
	for _, item := range src.firstList() {
		length += t.sum(item.Span).text
	}
	return length
}

func isPositional(column string) bool {
	return len(column) > 1 && column[0] == '#' && unicode.IsDigit(rune(column[1]))
}

// markupLabels reads the names that an element and those around it have in the markup.
func (t *trial) markupLabels(n *html.Node, list bool) (labels []label) {
	text := t.of(n).text
	for inner := n; !tree.IsData(inner); {
		only := soleChild(inner, t.survey)
		if only == nil {
			break
		}
		inner, labels = only, appendMarkup(labels, only, 0.9)
	}
	weight := 1.0
	for steps := 0; n != nil && n.Type == html.ElementNode && n.DataAtom != atom.Body && steps < 4; n = n.Parent {
		if tree.IsData(n) {
			labels = append(labels, label{text: n.Data, weight: weight, own: weight == 1 && n.Data != tree.ItemTag})
			// In {"author": {"name": …}} the key above says what the value is.
			if key := n.Data; key != "name" && key != "text" && key != "value" && key != "@value" && key != "rendered" && key != "itemListElement" && key != tree.ItemTag {
				weight *= 0.55
				steps++
			} else if n.Parent != nil && !t.isRecord(n.Parent) {
				labels[len(labels)-1].weight, labels[len(labels)-1].own = 0.35, false
			} else {
				weight *= 0.55
			}
		} else {
			if t.of(n).text > text+text/4+12 || text == 0 && t.of(n).text > 0 {
				if steps++; list {
					weight *= 0.85
				} else {
					weight *= 0.62
				}
				text = t.of(n).text
			}
			labels = appendMarkup(labels, n, weight)
		}
		if !t.region.single && (t.isRecord(n) || t.isRecord(n.Parent) || t.region.sample[0].Loose && n.Parent == t.region.sample[0].First.Parent) {
			break
		}
	}
	return labels
}

// isRecord reports whether an element holds a whole record.
func (t *trial) isRecord(n *html.Node) bool {
	if t.region.single {
		return n.Parent == nil || n.Parent.Data == tree.LinkedData || n.Parent.Parent == nil
	}
	return slices.ContainsFunc(t.region.sample, func(row replay.Row) bool { return row.First == n && !row.Loose })
}

func soleChild(n *html.Node, s *survey) *html.Node {
	for c := range n.ChildNodes() {
		if f := s.facts[c]; f != nil && f.text > 0 && f.text == s.of(n).text {
			return c
		}
	}
	return nil
}

func appendMarkup(labels []label, n *html.Node, weight float64) []label {
	for _, a := range n.Attr {
		switch a.Key {
		case "itemprop", "property", "name", "data-label", "data-th", "data-stat", "data-field":
			labels = append(labels, label{text: a.Val, weight: weight, own: weight > 0.85})
		case "class", "id", "data-testid", "data-test", "data-test-id", "data-qa", "data-cy", "data-component", "rel", "headers":
			if a.Key == "id" && isAnchorOfText(n, a.Val) {
				continue
			}
			for name := range strings.FieldsSeq(a.Val) {
				if !isStyle(name) && !isState(name) {
					labels = append(labels, label{text: name, weight: 0.85 * weight, markup: true})
				}
			}
		case "title", "aria-label", "data-title", "data-original-title":
			if len(a.Val) < 50 && !strings.Contains(a.Val, tree.Shorten(tree.Text(n), 200)) {
				labels = append(labels, label{text: a.Val, weight: 0.7 * weight})
			}
		case "href":
			if _, fragment, _ := strings.Cut(a.Val, "#"); fragment != "" && len(fragment) < 24 {
				labels = append(labels, label{text: fragment, weight: 0.7 * weight, unit: true, markup: true})
			}
			if form := linkForm(a.Val); form != "" && n.DataAtom == atom.A {
				labels = append(labels, label{text: form, weight: 0.6 * weight})
			} else if last := a.Val[strings.LastIndex(a.Val, "/")+1:]; len(last) < 16 {
				labels = append(labels, label{text: last, weight: 0.5 * weight, unit: true})
			}
		}
	}
	switch n.DataAtom {
	case atom.Time, atom.Address, atom.Cite:
		labels = append(labels, label{text: n.Data, weight: 0.5 * weight})
	case atom.Del, atom.S, atom.Strike:
		labels = append(labels, label{text: "old", weight: weight})
	}
	return labels
}

// isAnchorOfText reports an id that is made of its element's own words, as a heading's is. It says nothing of them.
func isAnchorOfText(n *html.Node, id string) bool {
	text := n.FirstChild
	return text != nil && text == n.LastChild && text.Type == html.TextNode && len(text.Data) < 2*len(id) && tree.FoldsTo(text.Data, tree.Fold(id))
}
