package layout

import (
	"math"
	"slices"

	"github.com/reweave/reweave/internal/document/outline"
)

// seam says whether a line belongs to the same record as the line above it.
type seam uint8

const (
	undecided seam = iota
	joined
	parted
)

// overlapping is the pitch, in ems, below which two lines stand side by side and not one above the other.
const overlapping = 0.8

// rowFinder decides the seams of an open table, by the strongest evidence that the table has:
// rules and shading, the order of drawing, the spacing of lines, and last how the text wraps.
type rowFinder struct {
	*grid
	// keyed marks the lines that hold a record's values. A record has one, however many lines its text wraps to.
	keyed []bool
	seams []seam // seams[i] is above line i
}

func (g *grid) records(t *table) []outline.Row {
	f := &rowFinder{grid: g, keyed: g.keyLines(), seams: make([]seam, len(g.lines))}
	f.seams[0] = parted
	f.byRules()
	f.byDrawingOrder()
	f.byColons()
	f.bySpacing()
	f.byWrapping(t)
	var rows []outline.Row
	for start, i := 0, 1; start < len(g.lines); i++ {
		if i == len(g.lines) || f.seams[i] == parted {
			rows, start = append(rows, g.record(g.lines[start:i], t)), i
		}
	}
	return rows
}

func (g *grid) record(lines []gridLine, t *table) outline.Row {
	row := outline.Row{Cells: make([]outline.Cell, len(g.columns))}
	for c := range row.Cells {
		var parts []line
		for _, l := range lines {
			if l.has(c) {
				parts = append(parts, line{phrases: l.cells[c : c+1]})
			}
		}
		row.Cells[c] = cellOf(parts)
		if len(parts) > 0 && len(parts[0].phrases[0].words) > 0 && !lines[0].split() && bridges(lines[0].line, g.columns) && len(parts) == len(lines) {
			row.Cells[c].Across = uint16(len(g.columns) - 1 - c)
		}
	}
	for _, l := range lines {
		if l.straddles != nil && !outline.MentionsTotal(l.straddles.text()) {
			if _, last := g.reach(*l.straddles); row.Cells[last].Text == "" {
				t.doubtf("%.40q runs across two columns", l.straddles.text())
			}
		}
	}
	return row
}

func (g *grid) keyLines() []bool {
	fills := make([]int, len(g.columns))
	for _, l := range g.lines {
		for c := range fills {
			if l.has(c) && (!g.hasValues() || g.shapes.At(c).IsValue() && outline.ShapeOf(l.cells[c].text()) != outline.Words) {
				fills[c]++
			}
		}
	}
	most := slices.Max(fills)
	isKey := func(c int) bool { return 3*fills[c] > most || !g.hasValues() && fills[c] > 1 }
	keyed := make([]bool, len(g.lines))
	// Cells that are centred in their row stand half a line apart, so lines that overlap count as one.
	for start, end := 0, 1; start < len(g.lines); end++ {
		if end < len(g.lines) && g.pitch(end) < overlapping {
			continue
		}
		group := g.lines[start:end]
		has := func(c int) bool { return slices.ContainsFunc(group, func(l gridLine) bool { return l.has(c) }) }
		keys, held := 0, 0
		for c := range fills {
			if isKey(c) {
				if keys++; has(c) {
					held++
				}
			}
		}
		if g.hasValues() {
			figured := slices.ContainsFunc(group, func(l gridLine) bool { return g.readsAsRecord(l) && g.figuresIn(l) > 0 })
			keyed[start] = 2*held > keys || held > 0 && has(0) && (2*held == keys || figured)
		} else {
			keyed[start] = 4*held > 3*keys
		}
		start = end
	}
	return keyed
}

func (g *grid) figuresIn(l gridLine) int {
	n := 0
	for c, p := range l.cells {
		if l.has(c) && g.shapes.At(c) == outline.Figure && outline.ShapeOf(p.text()) == outline.Figure {
			n++
		}
	}
	return n
}

// crowding returns the share of keyed lines that would share a record with an earlier one, if records started where starts says.
func (f *rowFinder) crowding(starts func(i int) bool) float64 {
	keys, shared, seen := 0, 0, false
	for i, keyed := range f.keyed {
		seen = seen && !starts(i)
		if keyed {
			if keys++; seen {
				shared++
			}
			seen = true
		}
	}
	return float64(shared) / float64(max(keys, 1))
}

// tolerance is how much crowding sound evidence may show. In a table of words alone, wrapped lines look like keyed ones.
func (f *rowFinder) tolerance() float64 {
	if f.hasValues() {
		return 0.25
	}
	return 0.6
}

func (f *rowFinder) decide(i int, s seam) {
	if f.seams[i] == undecided {
		f.seams[i] = s
	}
}

// pitch is how far a line stands below the one above it, in ems.
func (g *grid) pitch(i int) float64 {
	return (g.lines[i].base - g.lines[i-1].base) / g.lines[i].size
}

func (f *rowFinder) byRules() {
	ruled := 0
	for i := 1; i < len(f.lines); i++ {
		if f.separated(f.lines[i-1].line, f.lines[i].line) {
			f.seams[i] = parted
			ruled++
		}
	}
	if ruled < 2 || f.crowding(func(i int) bool { return f.seams[i] == parted }) > f.tolerance() {
		return
	}
	for i := 1; i < len(f.lines); i++ {
		// Two whole lines of figures are two records whose rule is missing.
		if a, b := f.lines[i-1], f.lines[i]; f.figuresIn(a) > 0 && f.figuresIn(a) == f.figuresIn(b) && a.filled() == b.filled() && f.keyed[i] && b.has(0) {
			f.decide(i, parted)
		}
		if f.pitch(i) < 2.2 {
			f.decide(i, joined)
		}
	}
}

// byDrawingOrder uses that most writers draw a table cell by cell, so that the lines of one record are drawn in turns.
func (f *rowFinder) byDrawingOrder() {
	n := len(f.lines)
	earliest := make([]int, n+1) // of the words on this line and below
	earliest[n] = math.MaxInt
	for i := n - 1; i >= 0; i-- {
		earliest[i] = earliest[i+1]
		for _, p := range f.lines[i].phrases {
			earliest[i] = min(earliest[i], p.words[0].order)
		}
	}
	woven := make([]bool, n)
	latest, run, longest := -1, 0, 0
	for i, l := range f.lines {
		if woven[i], run = latest > earliest[i], run+1; !woven[i] {
			run = 1
		}
		longest = max(longest, run)
		for _, p := range l.phrases {
			latest = max(latest, p.words[0].order)
		}
	}
	sound := f.crowding(func(i int) bool { return !woven[i] }) <= f.tolerance() && (longest < n || count(f.keyed, func(k bool) bool { return k }) == 1)
	byCell := sound && count(woven, func(w bool) bool { return w }) > 1
	for i := 1; i < n; i++ {
		switch pitch, above := f.pitch(i), f.lines[i-1]; {
		case sound && woven[i] && pitch < 2.2 || pitch < overlapping:
			f.decide(i, joined)
		case byCell && slices.ContainsFunc(above.cells[f.firstColumn(i)+1:], func(p phrase) bool { return len(p.words) > 0 }):
			f.decide(i, parted) // in one record, this line would have been drawn before the later cells above it
		}
	}
}

// bySpacing uses that rows are padded, so that a cell's lines stand closer than two records do.
func (f *rowFinder) bySpacing() {
	const widestLeading, margin = 1.45, 1.1
	var loose, within []float64
	tight := widestLeading
	for i := 1; i < len(f.lines); i++ {
		pitch := f.pitch(i)
		if f.keyed[i] && f.keyed[i-1] && f.seams[i] != joined {
			loose = append(loose, pitch)
		}
		if pitch >= 0.9 {
			tight = min(tight, pitch)
			if f.seams[i] == joined {
				within = append(within, pitch)
			}
		}
	}
	tight = max(tight, Median(within))
	isLoose := func(i int) bool { return i == 0 || f.pitch(i) > margin*tight }
	spaced := false
	for i := 1; i < len(f.lines); i++ {
		spaced = spaced || isLoose(i)
	}
	padded := Median(loose) > margin*tight || spaced && f.crowding(isLoose) <= f.tolerance() && (len(loose) == 0 || !f.hasValues() && len(within) > 0 || f.crowding(isLoose) < 0.1)
	for i := 1; i < len(f.lines); i++ {
		switch both := f.keyed[i] && f.keyed[i-1]; {
		case isLoose(i):
			f.decide(i, parted)
		case padded && (!both || f.figuresIn(f.lines[i]) == 0) && f.lines[i].bold() == f.lines[i-1].bold():
			f.decide(i, joined)
		case both:
			f.decide(i, parted)
		}
	}
}
