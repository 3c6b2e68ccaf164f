package layout

import (
	"cmp"
	"slices"
	"sort"

	"github.com/reweave/reweave/internal/document/outline"
)

// frame is rules that touch each other, and the grid that they draw.
type frame struct {
	across, down []rule
	xs, ys       []float64 // the grid's lines, its edges included
}

// framesOf returns the frames with at least two columns, the smallest first, so that a table takes its text before a box around it does.
func framesOf(across, down []rule) []*frame {
	const mostCrossings = 4_000_000 // more is a drawing
	if len(across)*len(down) > mostCrossings {
		return nil
	}
	groups := newPartition(len(across) + len(down))
	for h, a := range across {
		for v, d := range down {
			if a.covers(d.at) && d.covers(a.at) {
				groups.join(h, len(across)+v)
			}
		}
	}
	byRoot := map[int]*frame{}
	var frames []*frame
	for i := range groups {
		f := byRoot[groups.root(i)]
		if f == nil {
			f = &frame{}
			byRoot[groups.root(i)], frames = f, append(frames, f)
		}
		if i < len(across) {
			f.across = append(f.across, across[i])
		} else {
			f.down = append(f.down, down[i-len(across)])
		}
	}
	frames = slices.DeleteFunc(frames, func(f *frame) bool {
		if len(f.across) == 0 || len(f.down) == 0 {
			return true
		}
		f.xs, f.ys = gridLines(f.down, f.across), gridLines(f.across, f.down)
		// A row that spans the table can cut a rule off from the rest.
		f.down = slices.DeleteFunc(slices.Clone(between(down, f.xs[0]-1, f.xs[len(f.xs)-1]+1)), func(r rule) bool {
			return !slices.Contains(f.xs, r.at) || r.overlap(f.ys[0], f.ys[len(f.ys)-1]) <= 0
		})
		return len(f.xs) < 3 || len(f.ys) < 2 || len(f.xs)*len(f.ys) > 100_000
	})
	area := func(f *frame) float64 { b := f.box(); return (b.Right - b.Left) * (b.Bottom - b.Top) }
	slices.SortStableFunc(frames, func(a, b *frame) int { return cmp.Compare(area(a), area(b)) })
	return frames
}

// gridLines returns the places of some rules, and the ends of those that cross them where the table has no outer border.
func gridLines(rules, crossing []rule) []float64 {
	places := make([]float64, 0, len(rules)+2)
	for _, r := range rules {
		places = append(places, r.at)
	}
	from, to := places[0], places[len(places)-1]
	for _, r := range crossing {
		from, to = min(from, r.from), max(to, r.to)
	}
	if from < places[0]-2*snap {
		places = slices.Insert(places, 0, from)
	}
	if to > places[len(places)-1]+2*snap {
		places = append(places, to)
	}
	return slices.Compact(places)
}

func (f *frame) box() Box { return Box{f.xs[0], f.ys[0], f.xs[len(f.xs)-1], f.ys[len(f.ys)-1]} }

func (f *frame) holds(p phrase) bool {
	b, w := f.box(), &p.words[0]
	x := (w.Left + w.Right) / 2
	return b.Left < x && x < b.Right && b.Top < w.middle() && w.middle() < b.Bottom
}

// partition is a union-find set. A group's root is its lowest member.
type partition []int

func newPartition(n int) partition {
	p := make(partition, n)
	for i := range p {
		p[i] = i
	}
	return p
}

func (p partition) root(i int) int {
	for ; p[i] != i; i = p[i] {
		p[i] = p[p[i]]
	}
	return i
}

func (p partition) join(a, b int) {
	a, b = p.root(a), p.root(b)
	p[max(a, b)] = min(a, b)
}

// slot returns which of the spaces between some lines holds a position.
func slot(lines []float64, position float64) int {
	return min(max(sort.SearchFloat64s(lines, position)-1, 0), len(lines)-2)
}

func drawn(rules []rule, at, from, to float64) bool {
	covered := 0.0
	for _, r := range between(rules, at-0.01, at+0.01) {
		covered += max(0, r.overlap(from, to))
	}
	return covered > 0.6*(to-from)
}

// framedCell is the text of one cell of a frame.
type framedCell struct {
	runs  []phrase
	lines []line
}

// padded reports lines that stand too far apart to be one wrapped text.
func (c framedCell) padded() bool {
	n := len(c.lines) - 1
	return n > 0 && (c.lines[n].base-c.lines[0].base)/float64(n) > 1.8*c.lines[0].size
}

// cells fills the frame's grid, row by row. Cells with no rule between them are one, whose text is in the first.
func (f *frame) cells(runs []phrase) (cells []framedCell, merged partition) {
	width, height := len(f.xs)-1, len(f.ys)-1
	cells, merged = make([]framedCell, width*height), newPartition(width*height)
	for _, run := range runs {
		for _, part := range f.cutAtRules(run) {
			w := &part.words[0]
			i := slot(f.ys, w.middle())*width + slot(f.xs, min((w.Left+w.Right)/2, w.Left+w.Size))
			cells[i].runs = append(cells[i].runs, part)
		}
	}
	for y := range height {
		for x := 1; x < width; x++ {
			if i := y*width + x; !drawn(f.down, f.xs[x], f.ys[y], f.ys[y+1]) && !f.standApart(cells[y*width:(y+1)*width], x) {
				merged.join(i-1, i)
			}
		}
	}
	for y := 1; y < height; y++ {
		for x := range width {
			above, i := merged.root((y-1)*width+x), y*width+x
			// Two values, one above the other, are two cells whose border was left out.
			if !drawn(f.across, f.ys[y], f.xs[x], f.xs[x+1]) && above%width == merged.root(i)%width && (!holdsValue(cells[above].runs) || !holdsValue(cells[i].runs)) {
				merged.join(above, i)
			}
		}
	}
	for i := range cells {
		if root := merged.root(i); root != i {
			cells[root].runs, cells[i].runs = append(cells[root].runs, cells[i].runs...), nil
		}
	}
	for i := range cells {
		cells[i].lines = linesOf(cells[i].runs)
	}
	return cells, merged
}

func holdsValue(runs []phrase) bool {
	return len(runs) > 0 && outline.ShapeOf(runs[0].text()).IsValue()
}

// standApart reports whether a row keeps to its columns where a rule is left out: it has several texts, and none crosses there.
func (f *frame) standApart(row []framedCell, x int) bool {
	if len(row[x].runs) == 0 {
		return false
	}
	for left := x - 1; left >= 0; left-- {
		if runs := row[left].runs; len(runs) > 0 {
			y := runs[0].words[0].middle()
			walled := slices.ContainsFunc(between(f.down, f.xs[left]+1, f.xs[x]), func(r rule) bool { return r.covers(y) })
			return !walled && !slices.ContainsFunc(runs, func(p phrase) bool { return p.right > f.xs[x]+1 }) && row[x].runs[0].left > f.xs[x]-1
		}
	}
	return false
}

// cutAtRules parts a run where a rule passes between its words. A rule through a word shows that the run overflows its cell.
func (f *frame) cutAtRules(run phrase) []phrase {
	var parts []phrase
	for _, r := range between(f.down, run.left+1, run.right-1) {
		i := slices.IndexFunc(run.words, func(w word) bool { return w.Right > r.at+1 })
		if i > 0 && r.covers(run.words[0].middle()) && run.words[i].Left > r.at-1 && run.words[i].Left-run.words[i-1].Right > 0.45*run.size() {
			parts, run = append(parts, phraseOf(run.words[:i])), phraseOf(run.words[i:])
		}
	}
	return append(parts, run)
}

// table reads the text in a frame. It returns nil for a frame that is no table, or that does not rule off every cell.
func (f *frame) table(runs []phrase) (t *table, partlyRuled bool) {
	cells, merged := f.cells(runs)
	width := len(f.xs) - 1
	t = &table{cuts: f.xs, box: f.box(), framed: true}
	filled, wide := 0, 0
	for y := range len(f.ys) - 1 {
		row := outline.Row{Cells: make([]outline.Cell, width)}
		own := 0
		for x := 0; x < width; x++ {
			i := y*width + x
			root := merged.root(i)
			cell := cellOf(cells[root].lines)
			cell.Hanging = root/width < y
			start := x
			for ; x+1 < width && merged.root(y*width+x+1) == root; x++ {
				cell.Across++
			}
			if row.Cells[start] = cell; cell.Text != "" && !cell.Hanging {
				own++
			}
		}
		if own > 0 {
			t.rows, filled = append(t.rows, row), filled+own
		}
		if own > 1 {
			wide++
		}
	}
	switch {
	case wide == 0 && (len(t.rows) == 0 || width < 3), len(t.rows) > 1 && 2*filled < 3*len(t.rows) && wide < 3:
		return nil, false
	case stacksRecords(cells, width) || holdsColumns(cells, width):
		return nil, true
	}
	t.doubtUnsure(runs)
	return t, false
}

func cellOf(lines []line) outline.Cell {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.text()
	}
	return outline.Cell{Text: cellText(texts), Bold: len(lines) > 0 && count(lines, line.bold) == len(lines)}
}

// stacksRecords reports whether the rules part groups of records, or only the header, and not each record from the next.
func stacksRecords(cells []framedCell, width int) bool {
	stacked, single := 0, 0
	for row := range slices.Chunk(cells, width) {
		// Each record has a line in the leanest column of values, and a label or second value of its own.
		least, values, columns, deep := 0, 0, 0, 0
		for _, cell := range row {
			n := len(cell.lines)
			if n > 0 && 3*count(cell.lines, func(l line) bool { return outline.ShapeOf(l.text()) != outline.Words }) > 2*n {
				if values++; least == 0 || n < least {
					least = n
				}
				if n >= 3 {
					deep++
				}
			}
			if n > 0 {
				columns++
			}
		}
		tall := count(row, func(c framedCell) bool { return len(c.lines) >= max(2, least) })
		switch {
		case columns < 2:
		case least >= 3 && tall == columns:
			stacked += 2 * least
		case least >= 3, least == 2 && (tall == columns || len(cells) <= 2*width), deep >= 2 && 2*deep > values:
			stacked += max(least, 2)
		case values == 0 && len(cells) <= 3*width && (count(row, func(c framedCell) bool { return len(c.lines) >= 5 }) == columns || count(row, framedCell.padded) > 1):
			stacked += 5
		default:
			single++
		}
	}
	return stacked > single+1
}

// holdsColumns reports whether some ruled column has several columns of figures in it.
func holdsColumns(cells []framedCell, width int) bool {
	for x := range width {
		lines, parted := 0, 0
		for i := x; i < len(cells); i += width {
			for _, l := range cells[i].lines {
				lines++
				if n := len(l.phrases); n > 1 && l.phrases[n-1].left-l.phrases[n-2].right > l.size && (n > 2 || holdsValue(l.phrases[n-1:])) && len(l.phrases[n-2].text()) > 1 {
					parted++
				}
			}
		}
		if parted >= 3 && 2*parted > lines {
			return true
		}
	}
	return false
}
