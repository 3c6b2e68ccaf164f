package outline

import (
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/tree"
)

const (
	maxHeaderRows = 5
	// maxPreamble is how many rows of several cells may stand above a header, as "Printed on, 3 May" does.
	maxPreamble = 12
)

// FindHeader returns the rows that hold the first header. Without one, both are where the records start.
func FindHeader(rows []Row) (start, end int) {
	top := firstWideRow(rows)
	if top < 0 {
		return oneColumnHeader(rows)
	}
	if marked := slices.IndexFunc(rows[top:], func(r Row) bool { return !r.Header }); marked > 0 && marked <= maxHeaderRows {
		return extendUp(rows, top), top + marked
	}
	start = top
	body := ProfileOf(firstBlock(rows[top+1:]))
	if labels, values := body.Against(&rows[top]); values > 0 && labels < 2*values && (!rows[top].bold() || boldBelow(rows, top)) {
		if start = headerBelow(rows, top, body); start < 0 {
			if labels > 0 && labels >= values || isSeries(&rows[top]) {
				return top, top + 1
			}
			return top, top
		}
	}
	for end = start + 1; end < len(rows)-1 && end-start < maxHeaderRows && continuesHeader(rows, start, end); {
		end++
	}
	return extendUp(rows, start), end
}

// firstBlock leaves out what stands after a gap, which may be another table, if enough rows stand before it.
func firstBlock(rows []Row) []Row {
	wide := 0
	for i := range rows[:min(len(rows), sampleRows)] {
		switch filled := rows[i].Filled(); {
		case filled > 1:
			wide++
		case filled == 0 && wide >= 3:
			return rows[:i]
		}
	}
	return rows
}

func boldBelow(rows []Row, top int) bool {
	return top+2 >= len(rows) || rows[top+1].bold() && rows[top+2].bold()
}

// isSeries reports a word and then numbers that count up evenly, as in a header of ages or weeks.
func isSeries(row *Row) bool {
	var previous, step float64
	for c := 1; c < len(row.Cells); c++ {
		value, ok := row.Cells[c].amount("")
		if c == 2 {
			step = value - previous
		}
		if !ok || c > 1 && (step <= 0 || value-previous != step) {
			return false
		}
		previous = value
	}
	return len(row.Cells) > 4
}

// firstWideRow returns the first row that is no title, or -1.
func firstWideRow(rows []Row) int {
	var fills []int
	for i := 0; i < len(rows) && len(fills) < 30; i++ {
		if filled := rows[i].Filled(); filled > 1 {
			fills = append(fills, filled)
		} else if filled == 0 && len(fills) >= 3 && rows[i-1].Filled() > 2 {
			break
		}
	}
	if len(fills) == 0 {
		return -1
	}
	slices.Sort(fills)
	usual := fills[len(fills)*2/3]
	fallback := -1
	for i := range rows {
		filled := rows[i].Filled()
		if filled < 2 {
			continue
		}
		if fallback < 0 {
			fallback = i
		}
		label := rows[i].Cells[rows[i].first()].Text
		aside := filled < usual && (strings.HasSuffix(label, ":") || filled == 2 && i+1 < len(rows) && rows[i+1].Filled() == 0)
		if 2*filled > usual && !aside && (label[0] != '#' || filled >= usual) {
			return i
		}
	}
	return fallback
}

// oneColumnHeader takes the first cell of a single column for its header, unless it is a value.
func oneColumnHeader(rows []Row) (start, end int) {
	start = slices.IndexFunc(rows, func(r Row) bool { return r.Filled() > 0 })
	switch {
	case start < 0:
		return len(rows), len(rows)
	case start+2 < len(rows) && rows[start+1].Filled() == 0 && rows[start+2].Filled() > 0 && (start+3 == len(rows) || rows[start+3].Filled() > 0):
		start += 2 // under a title
	}
	if ShapeOf(rows[start].Text()).IsValue() {
		return start, start
	}
	return start, start + 1
}

// headerBelow looks under the first wide row for one that has labels over all the columns of values. It returns -1 for none.
func headerBelow(rows []Row, top int, body Profile) int {
	columns := 0
	for _, shape := range body {
		if shape.IsValue() {
			columns++
		}
	}
	for i := top + 1; i < min(len(rows)-1, top+maxPreamble); i++ {
		if labels, values := body.Against(&rows[i]); values == 0 && labels > 0 && 2*labels > columns && rows[i].Filled() >= rows[top].Filled() {
			if labels > 1 || rows[i].Filled() > rows[top].Filled() {
				return i
			}
		}
	}
	return -1
}

// continuesHeader reports whether rows[next] is one more row of the header that starts at rows[start].
func continuesHeader(rows []Row, start, next int) bool {
	above, row := &rows[next-1], &rows[next]
	own, underSpan, underGap, hanging := 0, 0, 0, false
	covered := -1
	for c := range max(len(row.Cells), len(above.Cells)) {
		if above.Cell(c).Across > 0 && above.Cell(c).Text != "" {
			covered = c + int(above.Cell(c).Across)
		}
		switch cell := row.Cell(c); {
		case cell.Text == "":
		case cell.Hanging:
			hanging = true
		case c <= covered:
			own, underSpan = own+1, underSpan+1
		case above.Cell(c).Text == "" && c > 0:
			own, underGap = own+1, underGap+1
		default:
			own++
		}
	}
	if own == 0 || own == 1 && row.first() == 0 && !hanging {
		return hanging
	}
	labels, values := ProfileOf(firstBlock(rows[next+1:])).Against(row)
	stubless := row.Cell(rows[start].first()).Text == "" || row.Cell(rows[start].first()).Hanging
	styled := row.bold() && above.bold() && !boldBelow(rows, next)
	switch {
	case hanging && stubless && underSpan > 1:
		return true
	case values > 0:
		return false
	case labels > 0:
		return underSpan > 1 || underGap > 0 && (labels > 1 || stubless) || stubless && rows[next+1].Cell(rows[start].first()).Text != "" || styled || hasTwins(above)
	}
	return hanging || styled || underSpan > 1 && stubless
}

func hasTwins(row *Row) bool {
	for c := 1; c < len(row.Cells); c++ {
		if text := row.Cells[c].Text; text != "" && text == row.Cells[c-1].Text {
			return true
		}
	}
	return false
}

// extendUp takes in the rows above a header that group its columns or begin its labels.
func extendUp(rows []Row, start int) int {
	for limit := max(0, start-2); start > limit; start-- {
		above, row := &rows[start-1], &rows[start]
		first := above.first()
		if first < 0 || slices.ContainsFunc(above.Cells, func(c Cell) bool { return len(c.Text) > 80 || strings.HasSuffix(c.Text, ":") }) {
			break
		}
		spans := slices.ContainsFunc(above.Cells, func(c Cell) bool { return c.Across > 0 && c.Text != "" })
		fillsGap := row.Cell(first).Text == "" || row.Cell(first).Hanging
		grouping := (first > row.first() || above.Filled() > 1) && (spans || hasRepeats(row))
		beginning := first > row.first() && above.Filled() > 1 && ShapeOf(above.Cells[first].Text) == Words
		if !grouping && !beginning && (!fillsGap || above.Filled() < 2) {
			break
		}
	}
	return start
}

func hasRepeats(row *Row) bool {
	seen := map[string]bool{}
	for _, cell := range row.Cells {
		if cell.Text != "" && seen[cell.Text] {
			return true
		}
		seen[cell.Text] = true
	}
	return false
}

// spreadGroups lets a group's label cover the blanks to its right, where the file cannot merge cells and the labels below repeat.
func spreadGroups(header []Row) {
	for r := range max(0, len(header)-1) {
		row, below := &header[r], &header[r+1]
		if !hasRepeats(below) || slices.ContainsFunc(row.Cells, func(c Cell) bool { return c.Across > 0 }) {
			continue
		}
		owner := -1
		for c := range below.Cells {
			switch {
			case row.Cell(c).Text != "":
				owner = c
			case owner >= 0 && below.Cell(owner).Text != "" && below.Cells[c].Text != "" && owner+int(row.Cells[owner].Across)+1 == c:
				row.Cells[owner].Across++
			}
		}
	}
}

// labelsOf returns each column's stacked labels, folded for comparison.
func labelsOf(header []Row, width int) []string {
	labels := make([]string, width)
	for _, row := range header {
		for c, cell := range row.Cells {
			for i := c; !cell.Hanging && i <= c+int(cell.Across) && i < width; i++ {
				labels[i] += tree.Fold(cell.Text)
			}
		}
	}
	return labels
}

// repeats reports whether a row says the same as one of the header's.
func repeats(header []Row, row *Row) bool {
	return slices.ContainsFunc(header, func(h Row) bool {
		same := 0
		for c := range max(len(h.Cells), len(row.Cells)) {
			a, b := h.Cell(c).Text, row.Cell(c).Text
			if a != b && (len(a) > 2*len(b) || len(b) > 2*len(a) || !strings.EqualFold(a[:1], b[:1]) || tree.Fold(a) != tree.Fold(b)) {
				return false
			}
			if a != "" {
				same++
			}
		}
		return same > 1
	})
}
