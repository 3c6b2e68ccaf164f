package outline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type rowKind uint8

const (
	recordRow rowKind = iota
	sectionRow
	totalRow
)

// table is a header and the rows under it.
type table struct {
	header, rows []Row
	width        int
	doubt        string
}

// tableLength returns how many of the rows belong under the header: those before another header, which a gap or its type sets apart.
func tableLength(header, rows []Row) int {
	gap, records := -1, 0
	var body Profile
	for i := range rows {
		row := &rows[i]
		switch filled := row.Filled(); {
		case filled == 0 && records > 0 && (gap < 0 || rows[i-1].Filled() == 1 && IsNote(rows[i-1].Text())):
			gap = i
		case filled < 2:
		case gap >= 0 && !repeats(header, row):
			if body == nil || i < sampleRows {
				body = ProfileOf(rows[:gap])
			}
			if startsTable(header, body, rows[i:]) {
				return gap
			}
			gap, records = -1, records+1
		case records > 1 && i+1 < len(rows) && row.bold() && !rows[i+1].bold() && !repeats(header, row):
			if labels, values := ProfileOf(rows[max(0, i-20):i]).Against(row); labels > 1 && values == 0 && startsTable(header, nil, rows[i:]) {
				if rows[i-1].Filled() == 1 {
					return i - 1 // its title
				}
				return i
			}
			records++
		default:
			gap, records = -1, records+1
		}
	}
	return len(rows)
}

// startsTable reports whether rows, which stand after a gap, open with a header of their own.
func startsTable(header []Row, above Profile, rows []Row) bool {
	row := &rows[0]
	if len(rows) < 2 || rows[1].Filled() < 2 || MentionsTotal(row.Cells[row.first()].Text) && row.Filled() < rows[1].Filled() {
		return false
	}
	labels, values := above.Against(row)
	for c, cell := range row.Cells {
		if ShapeOf(cell.Text).IsValue() && !inYearRun(row, c) {
			values++
		}
	}
	if values > 0 {
		return false
	}
	next := rows[1:min(len(rows), 6)]
	ownLabels, _ := ProfileOf(next).Against(row)
	styled := len(header) > 0 && header[0].bold() && row.bold() && !rows[1].bold()
	// A record may have one word where a number belongs, so the rows below must differ too.
	return styled || ownLabels > 1 || ownLabels == 1 && (labels == 0 || row.Filled() == 2 || len(header) > 0 && row.Filled() != header[len(header)-1].Filled())
}

// classify drops blank rows and repeated headers, gives the others their kinds, and returns the notes at the foot.
func (t *table) classify() (notes []Row) {
	spreadGroups(t.header)
	body := ProfileOf(t.rows)
	columns := 0
	for c, shape := range body {
		if shape != Blank || len(t.header) > 0 && t.header[len(t.header)-1].Cell(c).Text != "" {
			columns++
		}
	}
	end := t.notesStart(body, columns)
	notes = slices.Clone(t.rows[end:])
	stub := slices.IndexFunc(body, func(s Shape) bool { return s != Blank })
	kept, sectioned := t.rows[:0], false
	for i := range end {
		row := t.rows[i]
		filled := row.Filled()
		if filled == 0 || repeats(t.header, &row) || len(t.header) > 0 && numbersColumns(&row, body) {
			continue
		}
		if first := row.first(); filled == 1 && columns > 1 {
			cell := row.Cells[first]
			if cell.Hanging {
				continue
			}
			// In a sheet, plain words alone are as likely a record with gaps, unless the table opens with such a row.
			mayHead := row.Page > 0 || sectioned || len(kept) == 0 || t.rows[i-1].Filled() == 0 || MentionsTotal(kept[len(kept)-1].Text()) || strings.HasSuffix(cell.Text, ":")
			if cell.Across > 0 || first <= stub && (cell.Bold || mayHead && ShapeOf(cell.Text) == Words && (columns > 2 || body.At(first).IsValue())) {
				row.kind, sectioned = sectionRow, true
			}
		}
		if !onlyHanging(&row) {
			kept = append(kept, row)
		}
	}
	t.rows = kept
	t.findTotals(body)
	t.doubtSpills(body)
	return notes
}

// numbersColumns reports the row of (1), (2), (3) that official tables put under their header.
func numbersColumns(row *Row, body Profile) bool {
	next, overWords := 1, false
	for c, cell := range row.Cells {
		if cell.Text == "" || cell.Hanging {
			continue
		}
		if strings.Trim(cell.Text, "()[].-") != strconv.Itoa(next) {
			return false
		}
		next, overWords = next+1, overWords || body.At(c) == Words
	}
	return next > 3 && overWords
}

// doubtSpills doubts a printed table with a row that has neither a first cell nor any value: it is likely the rest of another.
func (t *table) doubtSpills(body Profile) {
	if !slices.ContainsFunc(body, Shape.IsValue) {
		return
	}
	for i := range t.rows {
		row := &t.rows[i]
		if row.Page == 0 || row.kind != recordRow || row.Cell(0).Text != "" && !row.Cell(0).Hanging {
			continue
		}
		valued := false
		for c, cell := range row.Cells {
			valued = valued || body.At(c).IsValue() && cell.Text != ""
		}
		if !valued {
			t.doubt = joinDoubts(t.doubt, fmt.Sprintf("%.40q may be the rest of another row%s", row.Text(), placeOf(row)))
			return
		}
	}
}

func onlyHanging(row *Row) bool {
	return !slices.ContainsFunc(row.Cells, func(c Cell) bool { return c.Text != "" && !c.Hanging })
}

// notesStart returns where the remarks after the last record begin.
func (t *table) notesStart(body Profile, columns int) int {
	start := len(t.rows)
	for i := len(t.rows) - 1; i >= 0; i-- {
		row := &t.rows[i]
		filled := row.Filled()
		if filled == 0 {
			continue
		}
		first := row.first()
		cell := row.Cells[first]
		afterGap := i > 0 && t.rows[i-1].Filled() == 0
		switch {
		case filled == 1 && columns > 1 && (afterGap || cell.Across > 0 || body.At(first).IsValue() && ShapeOf(cell.Text) == Words || len(cell.Text) > 60),
			filled <= max(1, min(2, columns-2)) && IsNote(cell.Text),
			filled == 2 && columns > 3 && strings.HasSuffix(cell.Text, ":") && !MentionsTotal(cell.Text):
			start = i
		case filled > 1 || columns <= 1:
			return start
		}
	}
	return start
}

// IsNote reports whether a text opens as a footnote or a source line does.
func IsNote(text string) bool {
	if strings.IndexAny(text, "*†‡©") == 0 || strings.HasPrefix(text, "# ") {
		return true
	}
	word, _, found := strings.Cut(text, ":")
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "note", "notes", "nb", "source", "sources", "quelle", "anmerkung", "fuente", "nota", "notas", "fonte", "bron", "updated", "last updated":
		return found
	}
	return false
}

// dropEmptyColumns removes the columns that no header or record has text in.
func (t *table) dropEmptyColumns() {
	var used []bool
	t.eachRow(func(row *Row) {
		for c := range row.Cells {
			if c == len(used) {
				used = append(used, false)
			}
			used[c] = used[c] || row.Cells[c].Text != "" && row.kind != sectionRow
		}
	})
	for _, use := range used {
		if use {
			t.width++
		}
	}
	t.eachRow(func(row *Row) {
		if row.kind == sectionRow || t.width == len(used) {
			return
		}
		kept := row.Cells[:0]
		for c, cell := range row.Cells {
			for _, use := range used[c+1 : min(len(used), c+1+int(cell.Across))] {
				if !use {
					cell.Across--
				}
			}
			if used[c] {
				kept = append(kept, cell)
			}
		}
		row.Cells = kept
	})
	t.joinOffsetColumns()
}

// joinOffsetColumns mends a column whose values stand beside its label, under the label's merged cell.
func (t *table) joinOffsetColumns() {
	if len(t.header) != 1 {
		return
	}
	for c := len(t.header[0].Cells) - 1; c >= 0; c-- {
		for t.header[0].Cells[c].Across > 0 && c+1 < t.width {
			if slices.ContainsFunc(t.rows, func(r Row) bool { return r.Cell(c).Text != "" && r.Cell(c+1).Text != "" }) {
				break
			}
			t.width--
			t.eachRow(func(row *Row) {
				if row.kind == sectionRow || c >= len(row.Cells) {
					return
				}
				if row.Cell(c+1).Text != "" {
					row.Cells[c] = row.Cells[c+1]
				} else if row.Cells[c].Across > 0 {
					row.Cells[c].Across--
				}
				row.Cells = slices.Delete(row.Cells, c+1, min(c+2, len(row.Cells)))
			})
		}
	}
}

func (t *table) eachRow(visit func(*Row)) {
	for i := range t.header {
		visit(&t.header[i])
	}
	for i := range t.rows {
		visit(&t.rows[i])
	}
}

// sideBySide parts a grid at an empty column after which the header starts again, as in a list printed in two columns.
func sideBySide(g Grid) [][]Row {
	top := firstWideRow(g.Rows)
	if top < 0 {
		return [][]Row{g.Rows}
	}
	header := &g.Rows[top]
	first := header.first()
	again := first + 2 + slices.IndexFunc(header.Cells[min(first+2, len(header.Cells)):], func(c Cell) bool { return c.Text == header.Cells[first].Text })
	if again < first+2 || ShapeOf(header.Cells[first].Text) != Words || top > 0 && g.Rows[top-1].Filled() > 1 {
		return [][]Row{g.Rows}
	}
	for c := first; c < again; c++ {
		if header.Cell(c).Text != header.Cell(c-first+again).Text || header.Cell(c).Across > 0 {
			return [][]Row{g.Rows}
		}
	}
	right := slices.Clone(g.Rows[top:])
	for i := range right {
		cut := min(again, len(right[i].Cells))
		g.Rows[top+i].Cells, right[i].Cells = right[i].Cells[:cut:cut], right[i].Cells[cut:]
	}
	return append([][]Row{g.Rows}, sideBySide(Grid{Rows: right})...)
}
