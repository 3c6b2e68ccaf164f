package learn

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
)

const (
	maxDiscovered = 60
	// A card has many links and pictures, and its first few are the ones that say something.
	maxLinks, maxPictures = 3, 1
)

// distinctColumns picks columns that do not overlap and together say what the rows say, in page order.
func (t *trial) distinctColumns() (picked []*column) {
	columns := slices.DeleteFunc(slices.Clone(t.region.columns), func(c *column) bool { return !t.isWorthAField(c) })
	merits := make(map[*column]float64, len(columns))
	for _, c := range columns {
		// A list before its items, a labelled value before the line that has the label too, and a whole before its parts.
		labelled := slices.ContainsFunc(c.ways, func(w way) bool {
			return w.css == "" && w.path == "" && (w.label != "" && w.strength >= byLabel || w.basis() == "header")
		})
		merits[c] = 3*is(c.list) + 2*is(labelled) + 3*float64(c.filled)/float64(len(c.values)) + 0.3*c.ways[0].strength - 0.3*float64(len(c.steps))
		if c.attribute() == "" {
			merits[c] += c.looks().Length / 4
		} else if !t.region.single {
			merits[c] += t.standsOut(c) / 4
		}
	}
	slices.SortStableFunc(columns, func(a, b *column) int { return descending(merits[a], merits[b]) })
	counts := map[string]int{}
	for _, c := range columns {
		sort := c.attribute() + c.ways[0].column
		limit := map[string]int{"href": maxLinks, "src": maxPictures}[sort]
		if c.attribute() != "" && c.ways[0].column != "" {
			limit = 1
		}
		if (len(picked) < maxDiscovered || t.region.grids != nil) && (limit == 0 || counts[sort] < limit) && !slices.ContainsFunc(picked, func(p *column) bool { return t.overlap(p, c) }) {
			picked = append(picked, c)
			counts[sort]++
		}
	}
	positions := make(map[*column]int, len(picked))
	for _, c := range picked {
		positions[c] = t.positionInRow(c)
	}
	slices.SortStableFunc(picked, func(a, b *column) int { return positions[a] - positions[b] })
	return picked
}

func (t *trial) positionInRow(c *column) int {
	if tree.IsData(c.node) {
		return len(t.elements)*2 + slices.Index(t.region.columns, c)
	}
	if grid := t.region.sample[0].Grid; grid != nil && c.ways[0].column != "" {
		return 2*grid.Column(c.ways[0].column) + len(c.steps)
	}
	row := slices.IndexFunc(c.values, func(v string) bool { return v != "" })
	return 2*(t.of(c.matches[row].First).order-t.of(t.region.sample[row].First).order) + int(is(c.attribute() != ""))
}

// overlap reports two columns that show the same thing, or of which one is part of the other.
func (t *trial) overlap(a, b *column) bool {
	rows, equal, nested := 0, 0, 0
	for row := range a.values {
		x, y := a.values[row], b.values[row]
		if x == "" || y == "" {
			continue
		}
		rows++
		equal += int(is(x == y))
		if a.attribute()+b.attribute() == "" && (a.meets(b, row) || b.meets(a, row)) {
			x, y = tree.Fold(x), tree.Fold(y)
			nested += int(is(len(a.steps)+len(b.steps) == 0 || strings.Contains(x, y) || strings.Contains(y, x)))
		}
	}
	ownCells := a.attribute()+b.attribute() == "" && (t.region.grids != nil || tree.IsData(a.node) && t.doc.Kind != tree.HTML)
	return 3*nested > rows || !ownCells && 3*equal > rows
}

// meets reports whether, in one row, what the other column reads stands within what this one does.
func (c *column) meets(other *column, row int) bool {
	outers := c.matches[row : row+1]
	if c.items != nil {
		outers = c.items[row]
	}
	return slices.ContainsFunc(outers, func(outer replay.Scope) bool {
		for n := outer.First; n != nil; n = outer.Next(n) {
			if tree.Contains(n, other.matches[row].First) {
				return true
			}
		}
		return false
	})
}

func (t *trial) isWorthAField(c *column) bool {
	w, attribute := c.ways[0], c.attribute()
	varies := c.filled < 3 || c.looks().Variety*float64(len(c.texts())) > 1.5
	switch {
	case !c.isOwn() && !w.section, c.node.DataAtom == atom.Dt && c.looks().Variety < 0.5:
		return false
	case tree.IsData(c.node):
		return t.isWorthyData(c)
	case t.region.single:
		return t.isWorthyFact(c)
	case c.list:
		return len(c.steps) == 0 && varies && 2*c.filled >= len(c.values) && t.isPlainList(c)
	case attribute == "href" || attribute == "src":
		link := c.firstValue()
		return varies && 10*c.filled >= 7*len(c.values) && link[0] != '#' && !strings.HasPrefix(link, "javascript:") && !strings.HasPrefix(link, "data:") &&
			(t.region.grids == nil || w.column != "")
	case t.region.grids != nil && (t.region.locator.Headers != nil || t.doc.Kind == tree.Document):
		return w.css == "" && w.path == "" && (len(c.steps) == 0 || c.steps[0].Regex != "") && (w.column != "" || w.section && varies)
	}
	if struck := shareOf(c.matches, replay.IsStruck); struck > 0 && struck < 1 {
		return false // the former price of some rows, and the present one of the others
	}
	if len(c.steps) > 0 && (!c.steps[0].Own && c.steps[0].Line < 1 || t.hasEmphasisOnly(c)) {
		return false
	}
	return varies && 2*c.filled >= len(c.values) && t.isOneValue(c) && !(c.matches[0].Loose && w.strength < byHeading && w.label != "")
}

// isOneValue reports a column that shows one thing, and the same sort of thing in each row.
func (t *trial) isOneValue(c *column) bool {
	return t.of(c.node).zone&inHidden == 0 && t.jumble(&want{}, c) < 0.3 && !t.isRun(c) && !t.isMixed(c.source) && !mixesTimes(c)
}

// mixesTimes reports a column that is confused by two times side by side, such as when a post was published and when
// it was changed: it joins them, or is the second in some rows and the first in others.
func mixesTimes(c *column) bool {
	isSecond := func(n *html.Node) bool {
		before := beside(n, false)
		return n.DataAtom == atom.Time && before != nil && before.DataAtom == atom.Time
	}
	joins := func(n *html.Node) bool {
		first := tree.Find(n, atom.Time)
		if first == nil || first == n {
			return false
		}
		second := beside(first, true)
		return second != nil && isSecond(second)
	}
	seconds := shareOf(c.matches, isSecond)
	return seconds > 0 && seconds < 1 || len(c.steps) == 0 && shareOf(c.matches, joins) > 0
}

// isWorthyData takes a data row's own values and its lists of values. What stands in its lists of objects belongs to other records.
func (t *trial) isWorthyData(c *column) bool {
	w := c.ways[0]
	if len(c.steps) > 0 && !c.steps[0].Key && t.doc.Kind != tree.XML || len(c.steps) > 0 && c.steps[0].Attribute == "" && !c.steps[0].Key {
		return false
	}
	record := t.region.sample[slices.IndexFunc(c.values, func(v string) bool { return v != "" })].First
	if t.region.single && t.doc.Kind == tree.HTML {
		if record = t.subject(); record == nil || !tree.Contains(record, c.node) || strings.Contains(w.data, "@") || foreignData(c) > 0 || depthOf(c.node)-depthOf(record) > 2 {
			return false
		}
	}
	if tree.InList(c.node) && c.node.Data == tree.ItemTag && c.node.Parent == record {
		return !c.list && !strings.Contains(w.path, "[-") // a row that is an array
	}
	for n := c.node.Parent; n != nil && n != record && c.node != record; n = n.Parent {
		if tree.InList(n) && (n.NextSibling != nil && n.NextSibling.Data == n.Data || n.PrevSibling != nil && n.PrevSibling.Data == n.Data) {
			return false
		}
	}
	return c.list == (tree.InList(c.node) && c.node != record) && (!c.list || strings.HasSuffix(w.path+w.data, "[*]"))
}

// isWorthyFact takes a page's headline, and the values that have a label of their own in its main part.
func (t *trial) isWorthyFact(c *column) bool {
	if len(c.steps) > 0 || c.list {
		return false
	}
	w := c.ways[0]
	return c.node == t.headline || w.label != "" && w.css == "" && w.path == "" && w.strength >= byLabel && t.of(c.node).zone&^inMain == 0 &&
		t.isShortFact(c) && t.subject() == nil
}

func (t *trial) isShortFact(c *column) bool {
	return len(c.values[0]) < 200 && t.jumble(&want{}, c) < 1.3
}

// subject returns the one thing that a page's JSON-LD says it is about, or nil.
func (s *survey) subject() (found *html.Node) {
	things := tree.Child(s.doc.Data(tree.LinkedData), tree.LinkedData)
	if s.doc.Kind != tree.HTML || things == nil {
		return nil
	}
	for thing := range things.ChildNodes() {
		if !isSubjectType(thing.Data) {
			continue
		}
		if found != nil && found.Data == thing.Data {
			return nil // several of a sort are a listing
		}
		// Sites also describe their own analytics as a Dataset.
		if found == nil || found.Data == "Dataset" || strings.HasSuffix(found.Data, "Article") && thing.Data != "Dataset" {
			found = thing
		}
	}
	return found
}

// isPlainList reports short items of one make side by side, such as tags.
func (t *trial) isPlainList(c *column) bool {
	items, counts := len(c.texts()), map[int]bool{}
	if 10*items < 13*c.filled || c.looks().Length > 3.4 || t.sum(tree.Whole(c.node)).size > 2 || isEmphasis(c.node) || c.node.DataAtom == atom.Dt || c.node.DataAtom == atom.Time {
		return false
	}
	for _, row := range c.items {
		counts[len(row)] = true
		for _, item := range row {
			if n := item.First; n.Parent != row[0].First.Parent || n.Data != c.node.Data || t.pairs[n].Label != t.pairs[row[0].First].Label && t.pairs[n].Firm || tree.Attr(n, "class") != tree.Attr(row[0].First, "class") || tree.Hidden(n) {
				return false
			}
		}
	}
	delete(counts, 0)
	return len(counts) > 1 // the same number in each row are as many fields
}

// hasEmphasisOnly reports text with some words in bold or italics, which is one value.
func (t *trial) hasEmphasisOnly(c *column) bool {
	for child := range c.node.ChildNodes() {
		if child.Type == html.ElementNode && !isEmphasis(child) {
			return false
		}
	}
	return true
}

func isEmphasis(n *html.Node) bool {
	switch n.DataAtom {
	case atom.B, atom.Strong, atom.Em, atom.I, atom.Mark, atom.Sup, atom.Sub:
		return tree.Attr(n, "class") == ""
	}
	return false
}

// isRun reports a line that is several elements side by side, with next to no text of its own.
func (t *trial) isRun(c *column) bool {
	if len(c.steps) > 0 || c.node.Type != html.ElementNode || c.looks().Sorts[verify.Number] > 0.9 && shareOf(c.matches, replay.HasFormer) > 0 {
		return false
	}
	n, parts := c.node, 0
	for soleChild(n, t.survey) != nil {
		n = soleChild(n, t.survey)
	}
	own := t.of(n).text
	for child := range n.ChildNodes() {
		if f := t.facts[child]; f != nil && f.text > 0 && (!isEmphasis(child) || !strings.ContainsFunc(t.text(child), unicode.IsLetter)) {
			parts, own = parts+1, own-f.text
		}
	}
	heading, _, _ := t.emphasis(n)
	return !heading && (parts > 1 && own < 12*parts || parts == 1 && own < 25 || parts > 0 && n == t.region.sample[0].First)
}
