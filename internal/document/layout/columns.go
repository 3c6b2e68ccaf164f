package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/document/outline"
)

// grid is the body of an open table: its lines, with their phrases sorted into columns.
type grid struct {
	*marks
	columns []span
	walls   []float64
	lines   []gridLine
	shapes  outline.Profile
	headed  bool
}

type gridLine struct {
	line
	cells []phrase // by column; one without words is empty
	// straddles is a phrase that runs on into a column where the line has nothing else.
	straddles *phrase
}

func (l gridLine) has(column int) bool { return len(l.cells[column].words) > 0 }

func (l gridLine) filled() int {
	return count(l.cells, func(p phrase) bool { return len(p.words) > 0 })
}

func (l gridLine) row() outline.Row {
	row := outline.Row{Cells: make([]outline.Cell, len(l.cells))}
	for c, p := range l.cells {
		if l.has(c) {
			row.Cells[c] = outline.Cell{Text: p.text(), Bold: p.bold()}
		}
	}
	return row
}

func (g *grid) left() float64  { return g.columns[0].left }
func (g *grid) right() float64 { return g.columns[len(g.columns)-1].right }

func (m *marks) gridOf(lines []line, walls []float64) *grid {
	var phrases []phrase
	for _, l := range lines {
		if l.split() {
			phrases = append(phrases, l.phrases...)
		}
	}
	g := &grid{marks: m, walls: walls, columns: columnsOf(phrases)}
	if len(g.columns) < 2 {
		return nil
	}
	g.fill(lines)
	return g
}

func (g *grid) fill(lines []line) {
	g.lines = make([]gridLine, len(lines))
	rows := make([]outline.Row, len(lines))
	for i, l := range lines {
		g.lines[i] = g.place(l)
		rows[i] = g.lines[i].row()
	}
	g.shapes = outline.ProfileOf(rows)
}

// columnsOf parts phrases at the gutter that the fewest of them cross, again and again, while few enough do.
func columnsOf(phrases []phrase) []span {
	if len(phrases) == 0 {
		return nil
	}
	lefts, rights := make([]float64, len(phrases)), make([]float64, len(phrases))
	for i, p := range phrases {
		lefts[i], rights[i] = p.left, p.right
	}
	slices.Sort(lefts)
	slices.Sort(rights)
	gutter, least, before := 0.0, math.Inf(1), 0
	for i, x := range lefts {
		for before < len(rights) && rights[before] <= x {
			before++
		}
		if before == 0 || i > 0 && lefts[i-1] == x {
			continue
		}
		crossing, sides := i-before, min(before, len(lefts)-i)
		if share := float64(crossing) / float64(sides); share < least && (crossing == 0 || sides >= 3 && share <= 0.34) {
			gutter, least = x, share
		}
	}
	if math.IsInf(least, 1) {
		return []span{{lefts[0], rights[len(rights)-1]}}
	}
	var left, right []phrase
	for _, p := range phrases {
		if p.left >= gutter {
			right = append(right, p)
		} else if p.right <= gutter {
			left = append(left, p)
		}
	}
	return append(columnsOf(left), columnsOf(right)...)
}

// cuts returns the borders of the columns.
func (g *grid) cuts() []float64 {
	cuts := []float64{g.left()}
	for c := 1; c < len(g.columns); c++ {
		cuts = append(cuts, g.cut(c))
	}
	return append(cuts, g.right())
}

// cut returns the border before a column.
func (g *grid) cut(column int) float64 {
	from, to := g.columns[column-1].right, g.columns[column].left
	if i := slices.IndexFunc(g.walls, func(x float64) bool { return from-1 <= x && x <= to+1 }); i >= 0 {
		return g.walls[i]
	}
	return (from + to) / 2
}

// reach returns the first and last column that a phrase stands over, or twice the nearest.
func (g *grid) reach(p phrase) (first, last int) {
	first = slices.IndexFunc(g.columns, func(s span) bool { return s.touches(p) })
	if first < 0 {
		first = slot(g.cuts(), p.centre())
	}
	for last = first; last+1 < len(g.columns) && g.columns[last+1].touches(p); {
		last++
	}
	return first, last
}

// place sorts a line's phrases into the columns.
func (g *grid) place(l line) gridLine {
	placed := gridLine{line: l, cells: make([]phrase, len(g.columns))}
	put := func(column int, p phrase) {
		if placed.has(column) {
			p = phraseOf(slices.Concat(placed.cells[column].words, p.words))
		}
		placed.cells[column] = p
	}
	for i, p := range l.phrases {
		first, last := g.reach(p)
		if i+1 < len(l.phrases) { // text that overflows under the next cell's
			next, _ := g.reach(l.phrases[i+1])
			last = max(first, min(last, next-1))
		}
		for ; first < last && l.split(); first++ {
			at := g.wordAtBorder(p, first+1)
			if at <= 0 {
				placed.straddles = &l.phrases[i]
				break
			}
			put(first, phraseOf(p.words[:at]))
			p = phraseOf(p.words[at:])
		}
		put(first, p)
	}
	return placed
}

// wordAtBorder returns the word with which a column's text starts, where two cells are only a space apart, or -1.
func (g *grid) wordAtBorder(p phrase, column int) int {
	s := g.columns[column]
	for i := 1; i < len(p.words); i++ {
		w := p.words[i]
		if math.Abs(w.Left-s.left) < 0.15*w.Size ||
			p.words[i-1].Right <= s.left+0.15*w.Size && w.Right > s.left && (math.Abs(w.Right-s.right) < 0.15*w.Size || math.Abs(p.right-s.right) < 0.15*w.Size) {
			return i
		}
	}
	return -1
}

// adopt settles the columns in the light of the header, and sorts the body into them.
func (g *grid) adopt(header, body []line) {
	g.headed = len(header) > 0
	if count(body, line.split) <= 3 && g.fitsEarlier(body) { // too few lines to tell the columns by
		g.columns = slices.Clone(g.earlier)
		g.fill(body)
		return
	}
	g.fill(body)
	if g.headed {
		labels := slices.MaxFunc(header, func(a, b line) int { return cmp.Compare(len(a.phrases), len(b.phrases)) })
		g.partUnder(spansOf(labels), body)
		g.addEmptyColumns(header, labels)
		g.fill(body)
	} else if len(g.earlier) > len(g.columns) {
		g.partUnder(g.earlier, body)
		g.fill(body)
	}
	// Values that are aligned in different ways make two columns of one.
	for c := len(g.columns) - 1; c > 0; c-- {
		both := slices.ContainsFunc(g.lines, func(l gridLine) bool { return l.has(c-1) && l.has(c) })
		if !both && !slices.Contains(g.walls, g.cut(c)) && (!g.labelled(header, c-1) || !g.labelled(header, c)) && (g.headed || c == 1) {
			g.columns[c-1].right = g.columns[c].right
			g.columns = slices.Delete(g.columns, c, c+1)
			g.fill(body)
		}
	}
	// The widest text of a column may be a wrapped line that stands alone.
	for _, l := range g.lines {
		p := l.phrases[0]
		if c, last := g.reach(p); !l.split() && c == last && !l.bold() && !strings.HasSuffix(p.text(), ":") && g.columns[c].touches(p) {
			g.columns[c] = span{min(g.columns[c].left, p.left), max(g.columns[c].right, p.right)}
		}
	}
}

func (g *grid) fitsEarlier(body []line) bool {
	return len(g.earlier) >= len(g.columns) && 3*len(g.columns) >= 2*len(g.earlier) && !slices.ContainsFunc(body, func(l line) bool {
		crowded := slices.ContainsFunc(g.earlier, func(s span) bool { return count(l.phrases, s.touches) > 1 })
		return crowded || slices.ContainsFunc(l.phrases, func(p phrase) bool { return count(g.earlier, func(s span) bool { return s.touches(p) }) != 1 })
	})
}

func (g *grid) labelled(header []line, column int) bool {
	return slices.ContainsFunc(header, func(l line) bool {
		return slices.ContainsFunc(l.phrases, func(p phrase) bool {
			first, last := g.reach(p)
			return first == column && last == column
		})
	})
}

// partUnder parts a column that stands under two labels, or two earlier columns, where no word crosses between them.
func (g *grid) partUnder(labels []span, body []line) {
	for i := 1; i < len(labels); i++ {
		a, b := phrase{left: labels[i-1].left, right: labels[i-1].right}, phrase{left: labels[i].left, right: labels[i].right}
		c := slices.IndexFunc(g.columns, func(s span) bool { return s.touches(a) && s.touches(b) })
		if c < 0 {
			continue
		}
		var words []phrase
		for _, l := range body {
			for _, p := range l.phrases {
				for w := range p.words {
					if l.split() && g.columns[c].touches(p) {
						words = append(words, phraseOf(p.words[w:w+1]))
					}
				}
			}
		}
		parts := columnsOf(words)
		if at := slices.IndexFunc(parts, func(s span) bool { return s.right > b.left && s.left > a.right-body[0].size }); at > 0 {
			g.columns = slices.Replace(g.columns, c, c+1, span{g.columns[c].left, parts[at-1].right}, span{parts[at].left, g.columns[c].right})
		}
	}
}

// addEmptyColumns gives a label that stands over no text a column of its own, unless a neighbour lacks a label.
func (g *grid) addEmptyColumns(header []line, labels line) {
	for _, p := range labels.phrases {
		if slices.ContainsFunc(g.columns, func(s span) bool { return s.touches(p) }) {
			continue
		}
		c := count(g.columns, func(s span) bool { return s.right <= p.left })
		claimed := func(column int) bool {
			return column < 0 || column >= len(g.columns) || slices.ContainsFunc(header, func(l line) bool {
				return slices.ContainsFunc(l.phrases, func(q phrase) bool {
					first, last := g.reach(q)
					return first == column && last == column && (q.right < p.left || q.left > p.right)
				})
			})
		}
		switch {
		case !claimed(c-1) || c > 0 && g.walls != nil && slot(g.walls, p.centre()) == slot(g.walls, g.columns[c-1].centre()):
			g.columns[c-1].right = p.right
		case !claimed(c):
			g.columns[c].left = p.left
		default:
			g.columns = slices.Insert(g.columns, c, span{p.left, p.right})
		}
	}
}

// separated reports whether a rule or a change of shade runs between two lines, across most of the table.
func (g *grid) separated(above, below line) bool {
	for _, rules := range [][]rule{g.across, g.edges} {
		covered := 0.0
		for _, r := range between(rules, above.middle(), below.middle()) {
			covered += max(0, r.overlap(g.left(), g.right()))
		}
		if covered > 0.7*(g.right()-g.left()) {
			return true
		}
	}
	return false
}
