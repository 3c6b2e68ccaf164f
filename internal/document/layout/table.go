package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/document/outline"
	"github.com/reweave/reweave/internal/tree"
)

// table is a table, or the part of one that stands on one page.
type table struct {
	rows []outline.Row
	// cuts are the borders of the columns, the outer two included.
	cuts []float64
	// columns are where the text stands in a table with no frame.
	columns []span
	box     Box
	framed  bool
	// slight says that it has too few lines to be a table, unless it continues one.
	slight bool
	doubt  string
}

func (t *table) width() int { return len(t.cuts) - 1 }

// doubtf keeps the first doubt, which is enough to send a reader to the page.
func (t *table) doubtf(format string, args ...any) {
	if t.doubt == "" {
		t.doubt = fmt.Sprintf(format, args...)
	}
}

func (t *table) doubtUnsure(phrases []phrase) {
	for _, p := range phrases {
		if slices.ContainsFunc(p.words, func(w word) bool { return w.Unsure }) {
			t.doubtf("the characters of %.40q may be misread", p.text())
		}
	}
}

// columnsIn maps the table's columns to those of the table that it may continue. It returns nil if they do not fit.
func (t *table) columnsIn(open *table) []int {
	places := make([]int, t.width())
	for c := range places {
		places[c] = c
	}
	if t.width() == open.width() {
		return places
	}
	if t.box.Left < open.box.Left-40 || t.box.Right > open.box.Right+60 && t.framed {
		return nil
	}
	for c := range places {
		places[c] = slot(open.cuts, t.anchorOf(c))
	}
	for _, row := range t.rows {
		last := -1
		for c, cell := range row.Cells {
			if cell.Text != "" && places[c] == last {
				return nil
			} else if cell.Text != "" {
				last = places[c]
			}
		}
	}
	return places
}

// anchorOf returns a position that surely lies in a column's text.
func (t *table) anchorOf(column int) float64 {
	if t.framed {
		return min(t.cuts[column]+2*snap, (t.cuts[column]+t.cuts[column+1])/2)
	}
	return t.columns[column].centre()
}

func moved(rows []outline.Row, places []int, width int) []outline.Row {
	rows = slices.Clone(rows)
	for i, row := range rows {
		cells := make([]outline.Cell, width)
		for c, cell := range row.Cells {
			if cell.Text != "" {
				cell.Across = uint16(places[min(c+int(cell.Across), len(places)-1)] - places[c])
				cells[places[c]] = cell
			}
		}
		rows[i].Cells = cells
	}
	return rows
}

// continuation returns next's rows in t's columns, without a repeated header. It reports false if next is another table.
func (t *table) continuation(next *table) (rows []outline.Row, repeatsHeader, ok bool) {
	places := next.columnsIn(t)
	if places == nil {
		return nil, false, false
	}
	rows = moved(next.rows, places, t.width())
	start, end := outline.FindHeader(t.rows)
	for len(rows) > 0 {
		i := slices.IndexFunc(t.rows[:end], func(r outline.Row) bool { return sameWords(r, rows[0]) })
		if i < 0 {
			break
		}
		rows, repeatsHeader = rows[1:], repeatsHeader || i >= start
	}
	if repeatsHeader || len(rows) == 0 {
		return rows, repeatsHeader, true
	}
	if next.width() != t.width() && next.framed && !next.linesUpWith(t) || next.framed != t.framed && !next.slight {
		return nil, false, false
	}
	body := outline.ProfileOf(t.rows[end:])
	labels, values := 0, 0
	for i := range rows[:min(len(rows), 20)] {
		l, v := body.Against(&rows[i])
		if i < 2 && v == 0 && l > 0 && (rows[i].Header || 3*rows[i].Filled() > 2*t.width() && (l > 1 || rows[i].Cells[0].Bold)) {
			return nil, false, false
		}
		labels, values = labels+l, values+v
	}
	if len(t.rows) == end { // the header was the last thing on its page
		return rows, false, true
	}
	if !slices.ContainsFunc(body, outline.Shape.IsValue) {
		return rows, false, !next.slight && next.linesUpWith(t) && (!rows[0].Cell(1).Bold || t.rows[len(t.rows)-1].Cell(1).Bold)
	}
	return rows, false, values > labels || next.framed && len(rows) == 1
}

func (t *table) linesUpWith(open *table) bool {
	for c := range t.width() {
		if t.framed && !slices.ContainsFunc(open.cuts, func(x float64) bool { return max(x-t.cuts[c], t.cuts[c]-x) < 2*snap }) ||
			!t.framed && t.width() == open.width() && slot(open.cuts, t.anchorOf(c)) != c {
			return false
		}
	}
	return true
}

func sameWords(a, b outline.Row) bool {
	fold := func(r outline.Row) string {
		return strings.NewReplacer("continued", "", "contd", "").Replace(tree.Fold(r.Text()))
	}
	return fold(a) == fold(b)
}

// extend appends the rows of the next page, and mends a record that the page's end cut in two.
func (t *table) extend(rows []outline.Row) {
	_, end := outline.FindHeader(t.rows)
	if len(rows) > 0 && len(t.rows) > end {
		last := &t.rows[len(t.rows)-1]
		broken, sure := isBroken(t.rows[end:len(t.rows)-1], last, rows)
		if !sure {
			t.doubtf("the first row of page %d may or may not be the rest of the row before it", rows[0].Page)
		}
		if broken {
			for c, cell := range rows[0].Cells {
				if before := &last.Cells[c]; before.Text == "" {
					*before = cell
				} else if cell.Text != "" {
					before.Text = cellText([]string{before.Text, cell.Text})
				}
			}
			rows = rows[1:]
		}
	}
	t.rows = append(t.rows, rows...)
}

// isBroken reports whether a page's last row and the next page's first are one record: between them they fill just once
// the columns of values that every other record fills.
func isBroken(before []outline.Row, last *outline.Row, after []outline.Row) (broken, sure bool) {
	first := &after[0]
	others := slices.Concat(before[max(0, len(before)-30):], after[1:min(len(after), 30)])
	runsOn := slices.ContainsFunc(first.Cells, func(c outline.Cell) bool { return opensLower(c.Text) })
	if !runsOn && isLone(*first) && first.Cells[0].Text != "" && slices.ContainsFunc(others, isLone) {
		return false, true // one more section's heading
	}
	others = slices.DeleteFunc(others, isLone)
	if len(others) == 0 || isTitle(first, &others[0]) || isTitle(last, &others[0]) || outline.MentionsTotal(first.Text()) && first.Filled() > 1 && len(first.Text()) < 40 {
		return false, true
	}
	body := outline.ProfileOf(others)
	var once, twice, lacking, always int
	for c := range last.Cells {
		if 10*count(others, func(r outline.Row) bool { return r.Cell(c).Text != "" }) < 9*len(others) {
			continue
		}
		always++
		above, below := last.Cells[c].Text, first.Cell(c).Text
		switch {
		case above == "" || below == "":
			if lacking++; body.At(c).IsValue() {
				once++
			}
		case body.At(c).IsValue() && outline.ShapeOf(above).IsValue() && outline.ShapeOf(below).IsValue():
			twice++
		}
	}
	for c, cell := range first.Cells {
		if lacking == 0 && opensLower(cell.Text) && !slices.ContainsFunc(others, func(r outline.Row) bool { return opensLower(r.Cell(c).Text) }) && len(strings.Fields(cell.Text)) > 3 {
			return false, false // it starts in the middle of a sentence
		}
	}
	if !slices.ContainsFunc(body, outline.Shape.IsValue) {
		return 2*lacking >= always && lacking > 0, lacking == 0 || lacking > 1 || lacking == 1 && always == 2
	}
	return once > twice, once <= twice || lacking > 1 || runsOn
}

func isLone(row outline.Row) bool { return row.Filled() < 2 }

// isTitle reports a row that is one cell across the table, or one that is bold unlike the records' own.
func isTitle(row, record *outline.Row) bool {
	return row.Filled() == 1 && (row.Cells[0].Bold && !record.Cells[0].Bold || slices.ContainsFunc(row.Cells, func(c outline.Cell) bool { return c.Text != "" && c.Across > 0 }))
}
