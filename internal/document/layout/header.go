package layout

import (
	"math"
	"slices"

	"github.com/reweave/reweave/internal/document/outline"
)

const maxHeaderLines = 8

// readsAsRecord reports whether a line has values where the table does.
func (g *grid) readsAsRecord(l gridLine) bool {
	row := l.row()
	labels, values := g.shapes.Against(&row)
	return values > labels && l.split()
}

func (g *grid) hasValues() bool { return slices.ContainsFunc(g.shapes, outline.Shape.IsValue) }

// bodyStart returns the first line that is surely a record's.
func (g *grid) bodyStart() int {
	// A header may hold figures too, as ages or sizes. Its type, or the one rule under it, gives it away.
	marked := 0
	for marked < len(g.lines) && (g.lines[marked].bold() || marked > 0 && !g.lines[marked].split() && marked+1 < len(g.lines) && g.lines[marked+1].bold()) {
		marked++
	}
	if marked >= len(g.lines)-1 || marked > maxHeaderLines || marked > 1 && g.readsAsRecord(g.lines[marked-1]) && !g.separated(g.lines[marked-1].line, g.lines[marked].line) {
		marked = 0
	}
	var ruled []int
	for i := 1; i < len(g.lines); i++ {
		if g.separated(g.lines[i-1].line, g.lines[i].line) {
			ruled = append(ruled, i)
		}
	}
	if first := g.firstRecord(); first >= 0 {
		if len(ruled) > 0 && len(ruled) <= 2 && len(g.lines) > ruled[0]+2 && ruled[0] == first+1 && (len(ruled) == 1 || ruled[1] > first+3) {
			marked = ruled[0]
		}
		return max(first, marked)
	}
	switch {
	case marked > 0:
		return marked
	case len(ruled) > 0 && ruled[0] <= 3 && (len(ruled) <= 2 || len(g.earlier) != len(g.columns)):
		return ruled[0]
	case len(g.earlier) == len(g.columns):
		return 0
	}
	return min(1, len(g.lines)-1)
}

// firstRecord returns the first line with values, or -1. A sparse one above the labels, such as a date of printing, does not count.
func (g *grid) firstRecord() int {
	first := slices.IndexFunc(g.lines, g.readsAsRecord)
	for i := first; i >= 0 && i < min(len(g.lines)-1, maxHeaderLines); i++ {
		row := g.lines[i].row()
		labels, values := g.shapes.Against(&row)
		if values > 0 && 2*row.Filled() > len(g.columns) {
			break
		}
		if next := slices.IndexFunc(g.lines[i+1:], g.readsAsRecord); labels > 1 && values == 0 && next >= 0 {
			return i + 1 + next
		}
	}
	return first
}

// nextHeader counts the lines from the body's start to the header of another table, or to the end.
func (g *grid) nextHeader(body int) int {
	for i := body + 1; i < len(g.lines)-1 && g.hasValues(); i++ {
		l, above := g.lines[i], g.lines[i-1]
		row := l.row()
		labels, values := g.shapes.Against(&row)
		apart := l.base-above.base > 1.9*l.size && l.base-above.base > 1.2*(g.lines[body+1].base-g.lines[body].base) || !above.split() && l.bold()
		if values == 0 && labels > 0 && l.split() && apart && (labels > 1 || l.bold()) && !outline.MentionsTotal(l.text()) || values == 0 && labels > 0 && body > 0 && l.text() == g.lines[body-1].text() {
			return i - body
		}
	}
	return len(g.lines) - body
}

// headerRange returns the header's lines, given the first sure line of the body. Lines between the two, such as
// a section's heading or the top of a wrapped cell, go to the body.
func (g *grid) headerRange(lines []line, body int) (start, end int) {
	main := g.mainHeaderLine(lines, body)
	if main < 0 {
		// A page may open with the top of its first record, or the rest of the last page's last.
		for body > 0 && len(g.earlier)+len(g.walls) > 0 && lines[body].base-lines[body-1].base < 2.4*lines[body].size && !bridges(lines[body-1], g.columns) &&
			!lines[body-1].bold() && lines[body-1].size == lines[body].size {
			body--
		}
		return body, body
	}
	for end = main + 1; end < body && g.endsHeader(lines, end, body); {
		end++
	}
	for start = main; start > 0 && end-start < maxHeaderLines && g.beginsHeader(lines[start-1], lines[start:end]); {
		start--
	}
	return start, end
}

// mainHeaderLine returns the nearest line above the body that is surely the header's, else the nearest that may be, else -1.
// A first record that lacks its values may be the header, but is not surely so.
func (g *grid) mainHeaderLine(lines []line, body int) int {
	possible := -1
	for i := body - 1; i >= max(0, body-maxHeaderLines); i-- {
		l := g.place(lines[i])
		if lines[i+1].base-l.base > 5*l.size || outline.IsCaption(l.text()) && len(l.phrases) < 3 || possible >= 0 && bridges(l.line, g.columns) {
			break
		}
		row := l.row()
		labels, _ := g.shapes.Against(&row)
		edge := g.separated(l.line, lines[i+1])
		switch wide := 3*l.filled() > 2*len(g.columns); {
		case l.split() && (labels > 0 || l.bold()) && (possible < 0 || wide), possible < 0 && labels > 0 && edge && !l.has(0) && !bridges(l.line, g.columns):
			return i
		case l.split() && (edge || wide) && possible < 0:
			possible = i
		}
	}
	return possible
}

// endsHeader reports whether a line under the header's main one is the rest of a label.
func (g *grid) endsHeader(lines []line, i, body int) bool {
	l, above, below := lines[i], lines[i-1], lines[i+1]
	if g.separated(above, l) || bridges(l, g.columns) {
		return false
	}
	pitch := l.base - above.base
	return pitch < 1.45*l.size && (pitch < 0.85*(below.base-l.base) || g.separated(l, below) || l.bold() && !lines[body].bold() && !g.place(l).has(0))
}

// beginsHeader reports whether a line above a header's known lines is part of it, and not a title.
func (g *grid) beginsHeader(l line, header []line) bool {
	top := header[0]
	pitch := top.base - l.base
	if pitch > 2.6*l.size || l.size > 1.2*top.size || outline.IsCaption(l.text()) || l.left() < g.left()-3*l.size && !g.place(l).has(0) {
		return false
	}
	if pitch < overlapping*l.size { // labels of different heights, centred
		return true
	}
	first, last := g.reach(l.phrases[0])
	boxed := slices.ContainsFunc(between(g.across, l.base-2*l.size, l.middle()), func(r rule) bool { return r.overlap(g.left(), g.right()) > 0.7*(g.right()-g.left()) })
	underlined := slices.ContainsFunc(between(g.across, l.middle(), top.middle()), func(r rule) bool {
		return r.covers(l.phrases[len(l.phrases)-1].centre()) && r.from > g.columns[0].right
	})
	switch {
	case first == 0 && last > 0 && (!l.split() || !boxed):
		return false
	case underlined:
		return true
	case g.separated(l, top):
		return boxed && (first > 0 || l.split())
	case bridges(l, g.columns):
		return boxed && (first > 0 || l.split()) || l.split() && pitch < 2*l.size && first > 0 || first > 0 && g.groups(l, top)
	}
	stacked := count(l.phrases, func(p phrase) bool {
		return slices.ContainsFunc(header, func(h line) bool { return aligned(line{phrases: []phrase{p}, size: 2 * l.size}, h) > 0 })
	})
	if first == 0 && !l.split() && (l.bold() != top.bold() || pitch > 1.3*l.size && !boxed) {
		return false
	}
	leading := 1.6 * l.size
	if len(header) > 1 && header[1].base-top.base > 0.9*l.size {
		leading = min(leading, 1.15*(header[1].base-top.base))
	}
	return boxed || pitch < leading && (stacked > 0 || l.split()) || l.split() && first > 0 && pitch < 2.2*l.size
}

// groups reports whether a lone phrase is centred on the columns after the first, and not on the table as a title is.
func (g *grid) groups(l, top line) bool {
	centre := l.phrases[0].centre()
	return top.base-l.base < 2*l.size && math.Abs(centre-(g.columns[1].left+g.right())/2) < 1.5*l.size && math.Abs(centre-(g.left()+g.right())/2) > 2*l.size
}

// headerRows turns a header's lines into rows. Lines whose labels have the same columns make one row.
func (g *grid) headerRows(header []line) []outline.Row {
	var rows []outline.Row
	for i, l := range header {
		row := outline.Row{Cells: make([]outline.Cell, len(g.columns)), Header: true}
		for p, label := range l.phrases {
			parts := []phrase{label}
			first, last := g.labelReach(l, p, header[i+1:])
			if last > first && !g.hasLabelsUnder(header[i+1:], first, last) {
				parts = g.partLabel(label, first, last)
			}
			for _, part := range parts {
				if len(parts) > 1 {
					first = slot(g.cuts(), part.centre())
					last = first
				}
				cell := &row.Cells[first]
				if cell.Text != "" {
					cell.Text += " "
				}
				cell.Text, cell.Across, cell.Bold = cell.Text+part.text(), uint16(last-first), true
			}
		}
		if n := len(rows) - 1; n < 0 || !stackOn(&rows[n], row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// stackOn adds a line's labels to the row above, unless they span other columns than that row's do.
func stackOn(above *outline.Row, row outline.Row) bool {
	for c, cell := range row.Cells {
		for a, upper := range above.Cells {
			meets := cell.Text != "" && upper.Text != "" && a <= c+int(cell.Across) && c <= a+int(upper.Across)
			if meets && (a != c || upper.Across != cell.Across) {
				return false
			}
		}
	}
	for c, cell := range row.Cells {
		if upper := &above.Cells[c]; upper.Text == "" {
			*upper = cell
		} else if cell.Text != "" {
			upper.Text = cellText([]string{upper.Text, cell.Text})
		}
	}
	return true
}

func (g *grid) hasLabelsUnder(lower []line, first, last int) bool {
	return g.labelled(lower, first) && g.labelled(lower, last)
}

// partLabel parts labels that stand only a space apart, giving each word to the nearest column.
func (g *grid) partLabel(label phrase, first, last int) []phrase {
	var parts []phrase
	start := 0
	for c := first + 1; c <= last; c++ {
		best, least := -1, math.Inf(1)
		for i := start + 1; i < len(label.words); i++ {
			gap := span{label.words[i-1].Right, label.words[i].Left}
			off := min(math.Abs(gap.right-g.columns[c].left), math.Abs(gap.left-g.columns[c-1].right), math.Abs(gap.centre()-g.cut(c))+1)
			if off < least && off < 1.5*label.size() {
				best, least = i, off
			}
		}
		if best > 0 {
			parts, start = append(parts, phraseOf(label.words[start:best])), best
		}
	}
	return append(parts, phraseOf(label.words[start:]))
}

// labelReach returns the columns that a label heads. A group's label is often narrower than its columns:
// the rule under it tells which they are, or else that it is centred on them.
func (g *grid) labelReach(l line, index int, lower []line) (first, last int) {
	p := l.phrases[index]
	first, last = g.reach(p)
	if len(lower) == 0 || first == 0 && last == 0 {
		if last > first && len(p.words) == 1 {
			first = slot(g.cuts(), p.centre())
			last = first
		}
		return first, last
	}
	for _, r := range between(g.across, l.middle(), lower[0].middle()) {
		if alone := count(l.phrases, func(q phrase) bool { return r.covers(q.centre()) }) == 1; alone && r.covers(p.centre()) && r.from > g.columns[0].centre() {
			if from := slices.IndexFunc(g.columns, func(s span) bool { return r.covers(s.centre()) }); from >= 0 {
				return from, from + count(g.columns, func(s span) bool { return r.covers(s.centre()) }) - 1
			}
		}
	}
	own := line{phrases: []phrase{p}, size: l.size}
	stacked := slices.ContainsFunc(lower, func(under line) bool { return aligned(own, under) > 0 })
	if first == last && (stacked && !g.repeatsUnder(lower, first) || lower[0].base-l.base < overlapping*l.size) {
		return first, last
	}
	from, to := 1, len(g.columns)-1
	if index > 0 {
		from = max(from, count(g.columns, func(s span) bool { return s.centre() < (l.phrases[index-1].centre()+p.centre())/2 }))
	}
	if index+1 < len(l.phrases) {
		to = count(g.columns, func(s span) bool { return s.centre() < (l.phrases[index+1].centre()+p.centre())/2 }) - 1
	}
	if index == 1 && l.phrases[0].right < g.cut(1) {
		from = 1
	}
	widest := [2]int{first, last}
	for a := min(from, first); a <= first; a++ {
		for b := last; b <= max(to, last); b++ {
			left, right := g.extent(a, lower).left, g.extent(b, lower).right
			if b-a > widest[1]-widest[0] && math.Abs((left+right)/2-p.centre()) < max(l.size, 0.12*(right-left)) && g.hasLabelsUnder(lower, a, b) {
				widest = [2]int{a, b}
			}
		}
	}
	return widest[0], widest[1]
}

// repeatsUnder reports whether a column's lowest label is also another's, so that a group's label must tell them apart.
func (g *grid) repeatsUnder(lower []line, column int) bool {
	row := g.place(lower[len(lower)-1]).row()
	same := count(row.Cells, func(c outline.Cell) bool { return c.Text == row.Cells[column].Text })
	return same > 1 && row.Cells[column].Text != "" && row.Cell(column+1).Text != row.Cells[column].Text && row.Cells[column-1].Text != row.Cells[column].Text
}

// extent is a column's span together with its labels.
func (g *grid) extent(column int, lower []line) span {
	s := g.columns[column]
	for _, l := range lower {
		for _, p := range l.phrases {
			if first, last := g.reach(p); first == column && last == column {
				s = span{min(s.left, p.left), max(s.right, p.right)}
			}
		}
	}
	return s
}
