package layout

import (
	"math"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/document/outline"
)

// piece is a table, or else lines of prose.
type piece struct {
	table *table
	// lines are a table's too, so that a slight one can fall back to prose.
	lines []line
}

// marks are the lines drawn on a page.
type marks struct {
	across, down []rule
	edges        []rule // where the background changes
	// earlier are the columns of an open table on the page before, which may go on here.
	earlier []span
}

// piecesOf finds the open tables among some lines.
func (m *marks) piecesOf(lines []line) []piece {
	if len(lines) == 0 {
		return nil
	}
	if parts := proseColumns(lines); parts != nil {
		var pieces []piece
		for _, part := range parts {
			pieces = append(pieces, m.piecesOf(part)...)
		}
		return pieces
	}
	seed := bestSeed(lines)
	if seed < 0 {
		return []piece{{lines: lines}}
	}
	start, end := grow(lines, seed)
	t, from, to := m.openTable(lines, start, end, nil)
	if t == nil {
		from, to = start, end
	}
	return slices.Concat(m.piecesOf(lines[:from]), []piece{{t, lines[from:to]}}, m.piecesOf(lines[to:]))
}

// bestSeed returns the line whose phrases line up best with those of the lines near it, or -1.
func bestSeed(lines []line) int {
	best, most := -1, 0
	for i, l := range lines {
		if !l.split() {
			continue
		}
		score := 1
		for j := max(0, i-4); j < min(len(lines), i+5); j++ {
			if j != i && lines[j].split() && !bridges(lines[j], spansOf(l)) {
				score += aligned(l, lines[j])
			}
		}
		if score > most {
			best, most = i, score
		}
	}
	return best
}

// aligned counts the phrases of a that share an edge or the centre with one of b.
func aligned(a, b line) int {
	near := func(x, y float64) bool { return math.Abs(x-y) < 0.3*a.size }
	return count(a.phrases, func(p phrase) bool {
		return slices.ContainsFunc(b.phrases, func(q phrase) bool {
			return near(p.left, q.left) || near(p.right, q.right) || near(p.centre(), q.centre())
		})
	})
}

// span is the stretch of the page's width that a column's text takes.
type span struct{ left, right float64 }

func (s span) centre() float64 { return (s.left + s.right) / 2 }

func (s span) touches(p phrase) bool { return p.left < s.right && p.right > s.left }

func spansOf(l line) []span {
	spans := make([]span, len(l.phrases))
	for i, p := range l.phrases {
		spans[i] = span{p.left, p.right}
	}
	return spans
}

// bridges reports whether a line has a phrase that reaches into two columns.
func bridges(l line, columns []span) bool {
	return slices.ContainsFunc(l.phrases, func(p phrase) bool {
		return count(columns, func(s span) bool { return s.touches(p) }) > 1
	})
}

// grow returns the run of lines around a seed that keep to its columns. Its first and last lines have text in several.
func grow(lines []line, seed int) (start, end int) {
	const (
		farGap     = 4.5 // ems between baselines
		mostStrays = 2   // lines in a row that cross the columns, as a section's heading does
		mostLone   = 12  // lines in a row with one phrase, as in a long wrapped cell
	)
	columns := spansOf(lines[seed])
	reach := func(step int) int {
		last, strays, lone := seed, 0, 0
		for i := seed + step; i >= 0 && i < len(lines) && strays <= mostStrays && lone <= mostLone; i += step {
			l := lines[i]
			gap := math.Abs(l.base - lines[i-step].base)
			if gap > farGap*max(l.size, lines[seed].size) && (!l.split() || aligned(l, lines[seed]) < len(lines[seed].phrases)) || len(l.phrases) < 3 && outline.IsCaption(l.text()) {
				break
			}
			fitting := count(l.phrases, func(p phrase) bool { return count(columns, func(s span) bool { return s.touches(p) }) == 1 })
			switch crossing := bridges(l, columns); {
			case !l.split() && !crossing && gap < overlapping*l.size && aligned(l, lines[seed]) > 0: // beside the line before it
				last, lone = i, 0
			case !l.split() && !crossing:
				lone++
			case crossing && (fitting < 2 || 2*fitting < len(columns)), (strays > 0 || gap > 1.9*l.size) && l.split() && 3*max(aligned(l, lines[last]), aligned(l, lines[seed])) < 2*len(l.phrases) && (strays > 0 || crossing || fitting < len(l.phrases)):
				strays++
			default:
				last, strays, lone = i, 0, 0
				for _, p := range l.phrases {
					if c := slices.IndexFunc(columns, func(s span) bool { return s.touches(p) }); c >= 0 && !crossing {
						columns[c] = span{min(columns[c].left, p.left), max(columns[c].right, p.right)}
					} else if c < 0 && aligned(l, lines[seed]) > 1 {
						columns = append(columns, span{p.left, p.right})
					}
				}
			}
		}
		return last
	}
	end = reach(1) + 1
	return reach(-1), end
}

// openTable reads lines[start:end] as a table, and returns the lines that it takes, which may reach further.
// Walls are the columns' borders where a frame gives them. The table is nil if the lines are none.
func (m *marks) openTable(lines []line, start, end int, walls []float64) (t *table, from, to int) {
	g := m.gridOf(lines[start:end], walls)
	if g == nil {
		return nil, 0, 0
	}
	body := start + g.bodyStart()
	if next := body + g.nextHeader(body-start); next < end && walls == nil {
		end = next
		for end > body+1 && !lines[end-1].split() {
			end--
		}
	}
	// The header is left out now, since its labels may span columns.
	if g = m.gridOf(lines[body:end], walls); g == nil {
		return nil, 0, 0
	}
	from, body = g.headerRange(lines, body)
	to = g.tailEnd(lines, end)
	if walls != nil {
		to = len(lines)
	}
	g.adopt(lines[from:body], lines[body:to])
	if g.isProse() {
		return nil, 0, 0
	}
	t = &table{cuts: g.cuts(), box: Box{g.left(), lines[from].base - lines[from].size, g.right(), lines[to-1].base}}
	t.columns = g.columns
	t.rows = append(g.headerRows(lines[from:body]), g.records(t)...)
	split := count(lines[from:to], line.split)
	t.slight = split < 2 || split == 2 && (from == body || len(g.columns) < 3) && walls == nil
	for _, l := range lines[from:to] {
		t.doubtUnsure(l.phrases)
	}
	if to < len(lines) && lines[to].base-lines[to-1].base < 3*lines[to].size {
		if l := g.place(lines[to]); g.readsAsRecord(l) && 3*l.filled() > 2*len(g.columns) ||
			!l.has(0) && l.size == lines[to-1].size && !bridges(l.line, g.columns) && slices.ContainsFunc(lines[max(from, to-4):to], func(above line) bool { return aligned(l.line, above) > 0 }) && !outline.IsNote(l.text()) {
			t.doubtf("%.40q may be one more row", l.text())
		}
	}
	return t, from, to
}

// tailEnd takes in the wrapped lines of the last record.
func (g *grid) tailEnd(lines []line, end int) int {
	for ; end < len(lines); end++ {
		l, above := lines[end], lines[end-1]
		pitch, placed := l.base-above.base, g.place(l)
		follows := pitch < overlapping*l.size || !placed.has(0) || slices.ContainsFunc(lines[max(0, end-2):end], func(upper line) bool { return g.wraps(g.place(upper), placed) })
		if pitch > 1.45*l.size || math.Abs(l.size-above.size) > 0.08*l.size || bridges(l, g.columns) || outline.IsNote(l.text()) || g.separated(above, l) || !follows {
			break
		}
	}
	return end
}

// isProse reports a list, a form's "label: value" lines, running text beside something else, or text such as
// formulas and code, whose gaps line up only here and there.
func (g *grid) isProse() bool {
	var split, labelled, listed, running, ragged int
	for i, l := range g.lines {
		if !l.split() {
			continue
		}
		first := l.phrases[0].text()
		if split++; strings.HasSuffix(first, ":") {
			labelled++
		}
		if len(l.phrases) == 2 && len(l.phrases[1].words) > 3 && len(first) <= 5 {
			listed++
		}
		if len(l.phrases[0].words) > 3 && 2*count(l.phrases, func(p phrase) bool { return len(p.words) > 4 && startsLower(p) }) >= len(l.phrases) {
			running++
		}
		if g.isRagged(i) {
			ragged++
		}
	}
	return len(g.columns) < 2 || 2*labelled > split || (!g.headed || outline.ShapeOf(g.lines[0].phrases[0].text()) == outline.Blank) && 2*listed > split || !g.hasValues() && 3*running > split || 5*ragged > 2*split
}

// isRagged reports a line that keeps poorly to the columns: many of its texts line up with nothing near them.
// Figures need not, since they may be aligned on their decimal marks.
func (g *grid) isRagged(index int) bool {
	l := g.lines[index]
	near := slices.Concat(g.lines[max(0, index-8):index], g.lines[index+1:min(len(g.lines), index+9)])
	if l.straddles != nil || len(l.phrases) > l.filled()+1 {
		return true
	}
	if count(near, gridLine.split) < 3 {
		return false
	}
	loose := count(l.phrases, func(p phrase) bool {
		own := line{phrases: []phrase{p}, size: l.size}
		return outline.ShapeOf(p.text()) != outline.Figure && !slices.ContainsFunc(near, func(other gridLine) bool { return aligned(own, other.line) > 0 })
	})
	return 3*loose > len(l.phrases)
}
