package office

import (
	"cmp"
	"slices"

	"github.com/reweave/reweave/internal/document/outline"
)

// workbook is what the sheets of one file share, in either format.
type workbook struct {
	styles   []style
	texts    []string
	from1904 bool
	cells    int
}

func (w *workbook) style(index int) style {
	if index < len(w.styles) {
		return w.styles[index]
	}
	return style{}
}

// sheet gathers the cells that have text.
type sheet struct {
	book   *workbook
	rows   []outline.Row // in order of their lines
	width  int
	merged []area
	dates  []datedCell
	doubt  string
}

// datedCell is a number that its format shows as a date.
type datedCell struct {
	column, line int
	serial       float64
}

// area is a range of cells. Columns count from 0, lines from 1.
type area struct{ left, top, right, bottom int }

func (s *sheet) find(line int) (int, bool) {
	if last := len(s.rows) - 1; last >= 0 && s.rows[last].Line <= line {
		if s.rows[last].Line == line {
			return last, true
		}
		return last + 1, false
	}
	return slices.BinarySearchFunc(s.rows, line, func(r outline.Row, line int) int { return cmp.Compare(r.Line, line) })
}

func (s *sheet) put(column, line int, cell outline.Cell) error {
	if cell.Text == "" {
		return nil
	}
	i, found := s.find(line)
	if !found {
		// A row out of order costs as much as the rows that it moves.
		s.book.cells += s.width + len(s.rows) - i
		s.rows = slices.Insert(s.rows, i, outline.Row{Line: line, Cells: make([]outline.Cell, 0, s.width)})
	}
	row := &s.rows[i]
	s.book.cells += max(0, column+1-cap(row.Cells))
	if column < 0 || column >= outline.MaxWidth || s.book.cells > outline.MaxCells {
		return outline.ErrTooManyCells
	}
	if column >= len(row.Cells) {
		row.Cells = append(row.Cells, make([]outline.Cell, column+1-len(row.Cells))...)
	}
	row.Cells[column] = cell
	const usualWidth = 64 // one far cell must not widen every row
	s.width = min(max(s.width, column+1), usualWidth)
	return nil
}

func (s *sheet) numberCell(column, line int, value float64, format style) outline.Cell {
	if format.date {
		s.dates = append(s.dates, datedCell{column, line, value})
	}
	return numberCell(value, format, s.book.from1904)
}

// mendDates goes by what most of a column is. One whose dates are mostly absurd has a date format by mistake, and gets
// its numbers back. In one of dates, a number that falls among them is a date that has lost its format.
func (s *sheet) mendDates() {
	const in1902, in2201, year = 1000, 110_000, 366
	type tally struct {
		absurd, sound int
		first, last   float64
	}
	columns := map[int]tally{}
	for _, d := range s.dates {
		switch t := columns[d.column]; {
		case d.serial <= 1 || d.serial == lastSerial: // stand-ins for no date
		case d.serial < in1902 || d.serial > in2201:
			columns[d.column] = tally{t.absurd + 1, t.sound, t.first, t.last}
		default:
			columns[d.column] = tally{t.absurd, t.sound + 1, min(cmp.Or(t.first, d.serial), d.serial), max(t.last, d.serial)}
		}
	}
	for _, d := range s.dates {
		if cell, t := s.at(d.column, d.line), columns[d.column]; t.absurd > t.sound && cell != nil {
			cell.Text, cell.Number = plainNumber(d.serial), true
		}
	}
	for column, t := range columns {
		for i := 0; i < len(s.rows) && 5*t.sound > 3*len(s.rows); i++ {
			if cell := s.rows[i].Cell(column); cell.Number {
				if serial := float64(atoi(cell.Text)); serial > t.first-year && serial < t.last+year {
					s.rows[i].Cells[column] = numberCell(serial, style{date: true}, s.book.from1904)
				}
			}
		}
	}
}

func (s *sheet) at(column, line int) *outline.Cell {
	if i, found := s.find(line); found && column >= 0 && column < len(s.rows[i].Cells) {
		return &s.rows[i].Cells[column]
	}
	return nil
}

// addTo resolves the merged cells and adds the sheet to the outline.
func (s *sheet) addTo(out *outline.Outline, name string) error {
	s.mendDates()
	var continued []int // lines that are only the lower parts of merged cells
	for _, a := range s.merged {
		first := s.at(a.left, a.top)
		if first == nil || first.Text == "" || a.right < a.left {
			continue
		}
		first.Across = uint16(min(a.right-a.left, outline.MaxWidth))
		lower := *first
		lower.Hanging = true
		i, _ := s.find(a.top + 1)
		for ; i < len(s.rows) && s.rows[i].Line <= a.bottom; i++ {
			s.book.cells++
			if err := s.put(a.left, s.rows[i].Line, lower); err != nil {
				return err
			}
		}
		if a.bottom > a.top {
			continued = append(continued, a.bottom)
		}
	}
	slices.Sort(continued)
	rows := make([]outline.Row, 0, len(s.rows)+8)
	for i, row := range s.rows {
		if _, covered := slices.BinarySearch(continued, row.Line-1); i > 0 && row.Line > s.rows[i-1].Line+1 && !covered {
			rows = append(rows, outline.Row{})
		}
		rows = append(rows, row)
	}
	out.Grid(outline.Grid{Sheet: name, Rows: rows, Doubt: s.doubt})
	return nil
}

func truthText(value bool) string {
	if value {
		return "TRUE"
	}
	return "FALSE"
}
