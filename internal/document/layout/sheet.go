package layout

import (
	"cmp"
	"slices"

	"github.com/reweave/reweave/internal/document/outline"
)

// Sheet is a page whose glyphs have been made into words and framed tables. It is far smaller than the Page.
type Sheet struct {
	marks
	number  int
	height  float64
	doubt   string
	scanned bool
	framed  []*table
	lines   []line // the upright text outside the frames
	// asides are turned text and running feet, which follow the page's other text.
	asides []line
}

// Read does the part of the work that needs no other page, so that pages can be read side by side.
func Read(p *Page) *Sheet {
	s := &Sheet{number: p.Number, height: p.Height, doubt: p.Doubt, scanned: p.Scanned}
	s.across, s.down = splitRules(p.Rules)
	s.edges = shadeEdges(p.Shades)
	runs := runsOf(wordsOf(p.Glyphs, s.down))
	for _, f := range framesOf(s.across, s.down) {
		runs = s.takeFrame(f, runs)
	}
	for _, t := range s.framed {
		if t.framed {
			runs = s.takeHeaderAbove(t, runs)
		}
	}
	runs = slices.DeleteFunc(runs, func(run phrase) bool {
		if run.words[0].Turned {
			s.asides = append(s.asides, linesOf([]phrase{run})...)
		}
		return run.words[0].Turned
	})
	s.lines = linesOf(runs)
	slices.SortStableFunc(s.framed, func(a, b *table) int { return cmp.Compare(a.box.Top, b.box.Top) })
	return s
}

// takeFrame makes a table of the text in a frame, if it is one, and returns the other text.
func (s *Sheet) takeFrame(f *frame, runs []phrase) []phrase {
	var inside, outside []phrase
	for _, run := range runs {
		if f.holds(run) {
			inside = append(inside, run)
		} else {
			outside = append(outside, run)
		}
	}
	if len(inside) == 0 {
		return runs
	}
	t, partlyRuled := f.table(inside)
	if partlyRuled {
		var parts []phrase
		for _, run := range inside {
			parts = append(parts, f.cutAtRules(run)...)
		}
		lines := linesOf(parts)
		var from int
		if t, from, _ = s.openTable(lines, max(0, slices.IndexFunc(lines, line.split)), len(lines), f.xs); t != nil {
			for _, title := range lines[:from] {
				outside = append(outside, title.phrases...)
			}
		}
	}
	if t == nil {
		return runs
	}
	s.framed = append(s.framed, t)
	return outside
}

// takeHeaderAbove gives a frame that starts with a record the labels that stand over its columns, and returns the other text.
func (s *Sheet) takeHeaderAbove(t *table, runs []phrase) []phrase {
	if start, end := outline.FindHeader(t.rows); start < end {
		return runs
	}
	g := &grid{marks: &s.marks, walls: t.cuts, shapes: outline.ProfileOf(t.rows)}
	for c := range t.width() {
		g.columns = append(g.columns, span{t.cuts[c] + snap, t.cuts[c+1] - snap})
	}
	lines := linesOf(slices.DeleteFunc(slices.Clone(runs), func(p phrase) bool { return p.base() > t.box.Top+snap }))
	if len(lines) == 0 || t.box.Top-lines[len(lines)-1].base > 1.5*lines[len(lines)-1].size {
		return runs
	}
	start := len(lines) - 1
	for start > 0 && len(lines)-start < maxHeaderLines && g.beginsHeader(lines[start-1], lines[start:]) {
		start--
	}
	header := g.headerRows(lines[start:])
	if labels, values := g.shapes.Against(&header[len(header)-1]); values > labels || 3*header[len(header)-1].Filled() < 2*t.width() {
		return runs
	}
	t.rows = append(header, t.rows...)
	top := lines[start].base - 0.5*lines[start].size
	return slices.DeleteFunc(runs, func(p phrase) bool { return top < p.base() && p.base() <= t.box.Top+snap })
}

// pieces returns the page's tables and prose from top to bottom.
func (s *Sheet) pieces() []piece {
	var pieces []piece
	lines := s.lines
	for _, t := range s.framed {
		above := count(lines, func(l line) bool { return l.base < t.box.Top+snap })
		// Text that flows beside a table comes before it, so that its paragraph stays whole.
		for above < len(lines) && lines[above].base < t.box.Bottom {
			above++
		}
		pieces, lines = append(append(pieces, s.piecesOf(lines[:above])...), piece{table: t}), lines[above:]
	}
	return append(pieces, s.piecesOf(lines)...)
}
