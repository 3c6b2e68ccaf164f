package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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

// wraps reports whether every text in the lower line could be the rest of the text above it: its first word had no room there.
func (g *grid) wraps(upper, lower gridLine) bool {
	shared := 0
	for c := range g.columns {
		if !upper.has(c) || !lower.has(c) {
			continue
		}
		a, b := upper.cells[c], lower.cells[c]
		room := g.columns[c].right - g.columns[c].left - (a.right - a.left)
		if c == 0 {
			room = min(room, g.columns[c].right-a.right+max(0, b.left-a.left))
		}
		if a.bold() != b.bold() || room > b.words[0].Right-b.left+0.5*b.size() && !startsLower(b) {
			return false
		}
		shared++
	}
	return shared > 0 && shared >= min(upper.filled(), lower.filled())
}

func startsLower(p phrase) bool { return len(p.words) > 0 && opensLower(p.words[0].Text) }

func opensLower(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(r)
}

// byWrapping settles evenly spaced lines. Those without values go up in a table whose cells are aligned at the top,
// and down in one aligned at the bottom.
func (f *rowFinder) byWrapping(t *table) {
	// Where nothing shows that any cell wraps, a line with gaps is a record with gaps.
	if !slices.Contains(f.seams, joined) && !slices.ContainsFunc(f.lines, func(l gridLine) bool { return !l.has(0) || slices.ContainsFunc(l.phrases, startsLower) }) {
		for i, l := range f.lines {
			if l.split() && !f.keyed[i] && !f.hasValues() {
				f.keyed[i] = true
			}
			if i > 0 && f.keyed[i] && f.keyed[i-1] {
				f.decide(i, parted)
			}
		}
	}
	up, down := f.alignmentVotes()
	for i := 1; i < len(f.lines); i++ {
		if upper := f.lines[i-1]; f.seams[i] == undecided && (!f.wraps(upper, f.lines[i]) && f.standsAlone(i)) {
			f.seams[i] = parted
		}
	}
	for start := 0; start < len(f.lines); start++ {
		if f.keyed[start] {
			continue
		}
		end := start
		for end < len(f.lines) && !f.keyed[end] {
			end++
		}
		// seams[start] to seams[end] lie between two keyed lines, and one of them at least must part.
		open := f.seams[start:min(end+1, len(f.seams))]
		first := slices.Index(open, undecided)
		if first >= 0 && end < len(f.lines) && !slices.Contains(open, parted) {
			last := len(open) - 1
			for open[last] != undecided {
				last--
			}
			cut := last
			if down > up && (!startsLower(f.lines[start].phrases[0]) || startsLower(f.lines[end].phrases[0])) {
				cut = first
			}
			if open[cut] = parted; first != last && (max(up, down) == 0 || 3*min(up, down) > max(up, down)) {
				t.doubtf("%.40q may belong to the row above it or to the one below", f.lines[start].text())
			}
		}
		for i := range open {
			if open[i] == undecided && !f.hasValues() && f.lines[start].has(0) && f.lines[start].split() {
				t.doubtf("%.40q may be a row of its own or the rest of another", f.lines[start].text())
			}
			f.decide(start+i, joined)
		}
		start = end
	}
}

// byColons sets apart a section's heading, such as "Current assets:".
func (f *rowFinder) byColons() {
	for i, l := range f.lines[:len(f.lines)-1] {
		if !l.split() && l.has(0) && strings.HasSuffix(l.text(), ":") {
			if f.decide(i+1, parted); i > 0 && f.keyed[i-1] {
				f.decide(i, parted)
			}
		}
	}
}

// standsAlone reports whether the line without values at a seam can be a row of its own: a heading, or a record with gaps.
// Text in a later column alone cannot, so there a line break that was typed joins all the same.
func (f *rowFinder) standsAlone(i int) bool {
	if f.keyed[i] {
		return f.lines[i-1].has(0) || !f.lines[i].has(f.firstColumn(i-1))
	}
	return f.lines[i].has(0) || !f.lines[i-1].has(f.firstColumn(i))
}

func (f *rowFinder) firstColumn(i int) int {
	return slices.IndexFunc(f.lines[i].cells, func(p phrase) bool { return len(p.words) > 0 })
}

// alignmentVotes counts the lines without values that can only belong to the record above, and to the one below.
func (f *rowFinder) alignmentVotes() (up, down int) {
	for i, l := range f.lines {
		if f.keyed[i] {
			continue
		}
		last := i == len(f.lines)-1
		toUpper := i > 0 && f.seams[i] != parted && (f.seams[i] == joined || f.wraps(f.lines[i-1], l))
		toLower := !last && f.seams[i+1] != parted && (f.seams[i+1] == joined || f.wraps(l, f.lines[i+1]))
		afterKey, beforeKey := i > 0 && f.keyed[i-1], !last && f.keyed[i+1]
		switch {
		case afterKey && f.seams[i] == joined:
			up += 3
		case beforeKey && f.seams[i+1] == joined:
			down += 3
		case afterKey && toUpper && (!toLower || startsLower(l.phrases[0])):
			up++
		case beforeKey && toLower && (!toUpper || startsLower(f.lines[i+1].cells[f.firstColumn(i)])):
			down++
		}
	}
	return up, down
}
