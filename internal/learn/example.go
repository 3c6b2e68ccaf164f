package learn

import (
	"math"
	"math/bits"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/unicode/norm"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// target is an example's value for one field, ready to be compared with what stands on a page.
type target struct {
	kind schema.Type
	text string
	// plain and folded are the text in two degrees of blur. items are a list's, plain.
	plain, folded string
	items         []string
	number        float64
	date, link    string
}

func newTarget(doc *tree.Doc, w *want, sample schema.Sample, order schema.DateOrder) *target {
	t := &target{kind: w.Type, text: tree.Collapse(sample.Text)}
	list := sample.List
	if w.isList() && len(list) == 0 && t.text != "" {
		list = []string{t.text}
	}
	for _, item := range list {
		t.items = append(t.items, plain(item))
	}
	if len(list) > 0 {
		t.text = tree.Collapse(list[0])
	}
	if t.text == "" {
		return nil
	}
	t.plain, t.folded = plain(t.text), tree.Fold(t.text)
	switch w.Type {
	case schema.Int:
		number, _ := schema.ParseInt(t.text, "")
		t.number = float64(number)
	case schema.Float:
		t.number, _ = schema.ParseFloat(t.text, "")
	case schema.Date:
		t.date, _ = schema.ParseDate(t.text, order)
	case schema.URL:
		t.link = linkKey(doc, sample.Text)
	}
	return t
}

const edgePunctuation = ".,:;|-–—*•>"

// plain is text without the differences that no user minds: spacing, case, Unicode form and punctuation at its edges.
func plain(text string) string {
	if strings.Contains(text, "&") {
		text = html.UnescapeString(text)
	}
	text = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text))
	if trimmed := strings.Trim(text, edgePunctuation); trimmed != "" {
		return trimmed
	}
	return text
}

// linkKey is an address in the form in which two spellings of it are equal.
func linkKey(doc *tree.Doc, link string) string {
	absolute, _ := doc.Resolve(link)
	if unescaped, err := url.PathUnescape(absolute); err == nil {
		return unescaped
	}
	return absolute
}

// fit says, from 0 to 1, how well a column's value matches the target.
func (t *target) fit(doc *tree.Doc, value string) float64 {
	if value == "" {
		return 0
	}
	switch t.kind {
	case schema.Int, schema.Float:
		return is(t.markFor(value) != "")
	case schema.Date:
		return is(t.orderFor(value) != "")
	case schema.Bool:
		wanted, _ := schema.ParseBool(t.text)
		got, ok := schema.ParseBool(value)
		return is(ok && got == wanted)
	case schema.URL:
		link := linkKey(doc, value)
		return is(link != "" && (link == t.link || !strings.Contains(t.text, "//") && len(t.text) > 3 && strings.HasSuffix(value, strings.TrimLeft(t.text, "./")) && !strings.Contains(value, "=/")))
	case schema.Strings:
		return t.fitList(strings.Split(value, "\n"))
	}
	switch {
	case len(value) > 3*len(t.text)+12 || 3*len(value)+12 < len(t.text):
		return 0
	case plain(value) == t.plain:
		return 1
	case t.folded != "" && tree.FoldsTo(value, t.folded):
		return 0.85
	case len(t.folded) > 30 && replay.SameText(value, t.text):
		return 0.6
	}
	return 0
}

func (t *target) fitList(items []string) float64 {
	if len(items) > 3*len(t.items)+2 {
		return 0
	}
	found := 0.0
	for i := range items {
		items[i] = plain(items[i])
	}
	for _, wanted := range t.items {
		switch {
		case slices.Contains(items, wanted):
			found++
		case slices.ContainsFunc(items, func(item string) bool { return sameInSubstance(item, wanted) }):
			found += 0.85
		}
	}
	if fit := 2 * found / float64(len(items)+len(t.items)); fit >= 0.5 {
		return min(fit, 0.9+0.1*is(fit == 1))
	}
	return 0
}

// sameInSubstance reports two blurred texts of which one is the other with a label or a suffix.
func sameInSubstance(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return a == b || 5*len(a) >= 3*len(b) && strings.Contains(b, a)
}

// markFor returns the decimal mark with which the value is the target, if there is one.
func (t *target) markFor(value string) schema.Decimal {
	for _, mark := range []schema.Decimal{schema.Point, schema.Comma} {
		if number, ok := schema.ParseFloat(value, mark); ok && math.Abs(number-t.number) < 1e-9 {
			return mark
		}
	}
	return ""
}

// orderFor returns the order of day and month in which the value is the target, if there is one.
func (t *target) orderFor(value string) schema.DateOrder {
	for _, order := range []schema.DateOrder{schema.MonthFirst, schema.DayFirst} {
		if date, ok := schema.ParseDate(value, order); ok && date == t.date {
			return order
		}
	}
	return ""
}

// standsIn reports whether the target is somewhere in a text.
func (t *target) standsIn(doc *tree.Doc, text string) bool {
	anyPart := func(parts []schema.Match) bool {
		return slices.ContainsFunc(parts, func(m schema.Match) bool { return t.fit(doc, text[m.Start:m.End]) > 0 })
	}
	switch t.kind {
	case schema.Int, schema.Float:
		return anyPart(schema.FindNumbers(text))
	case schema.Date:
		return anyPart(schema.FindDates(text)) || len(text) < 30 && t.fit(doc, text) > 0
	case schema.URL:
		return strings.ContainsAny(text, "/.?") && t.fit(doc, text) > 0
	case schema.Bool:
		return false
	}
	return t.folded != "" && 2*len(text) >= len(t.folded) && strings.Contains(tree.Fold(text), t.folded)
}

// sightings has, for each node, a bit for each field whose example value stands in it.
type sightings map[*html.Node]uint64

// sight looks for one example's values all over a page.
func (s *survey) sight(targets []*target) sightings {
	seen := sightings{}
	mark := func(n *html.Node, bit uint64) {
		for ; n != nil && seen[n]&bit == 0; n = n.Parent {
			seen[n] |= bit
		}
	}
	look := func(n *html.Node) bool {
		for i, t := range targets[:min(len(targets), 64)] {
			if t != nil && s.shows(n, t) {
				mark(n, 1<<i)
			}
		}
		return !tree.IsCode(n)
	}
	tree.Walk(s.doc.Root, look)
	if s.doc.Kind == tree.HTML {
		tree.Walk(s.doc.Data(""), look)
	}
	return seen
}

func (s *survey) shows(n *html.Node, t *target) bool {
	if n.Type == html.TextNode {
		return t.standsIn(s.doc, n.Data)
	}
	for _, a := range n.Attr {
		if holdsValue(n, a) && t.standsIn(s.doc, a.Val) {
			return true
		}
	}
	// A value may run over several text nodes, as "<b>Acme</b> Ltd" does.
	f := s.facts[n]
	return f != nil && f.size > 1 && f.text < 3*len(t.text)+60 && t.kind != schema.URL && t.standsIn(s.doc, s.text(n))
}

// in counts the fields whose values stand in a row.
func (seen sightings) in(row replay.Row) int {
	var fields uint64
	if row.Grid != nil && row.First.DataAtom != atom.Tr { // a turned table's row is a column of cells
		for _, cell := range row.Cells.Cells {
			fields |= seen[cell]
		}
	}
	for n := row.First; n != nil; n = row.Next(n) {
		fields |= seen[n]
		if n.PrevSibling == nil && n.NextSibling == nil && n.Type == html.TextNode {
			fields |= seen[n.Parent] // a line that was cut from preformatted text
		}
	}
	return bits.OnesCount64(fields)
}
