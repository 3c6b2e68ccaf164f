package outline

import (
	"strconv"
	"strings"
	"unicode"
)

// Shape is what a text looks like at a glance. It tells headers from values; package schema reads the values.
type Shape uint8

// The shapes.
const (
	Blank  Shape = iota // nothing, or a dash that stands for nothing
	Words               // mostly letters
	Figure              // a number, an amount or a share
	Code                // digits in several parts: a date, a range, an id
)

// ShapeOf returns a text's shape.
func ShapeOf(text string) Shape {
	digits, letters, parted := 0, 0, false
	for _, r := range text {
		switch {
		case unicode.IsDigit(r):
			digits++
		case unicode.IsLetter(r):
			if letters++; letters > 12 {
				return Words
			}
		case digits > 0 && (r == '/' || r == '-' || r == '–' || r == ':' || r == '+'):
			parted = true
		}
	}
	switch {
	case digits == 0 && letters == 0:
		return Blank
	case letters > digits:
		return Words
	case parted || letters > 0:
		return Code
	}
	return Figure
}

// IsValue reports whether the shape is that of a number, a date or an id.
func (s Shape) IsValue() bool { return s == Figure || s == Code }

// sampleRows is how many rows are looked at to learn what a table's rows are like.
const sampleRows = 200

// Profile is the shape of most cells in each column.
type Profile []Shape

func ProfileOf(rows []Row) Profile {
	var counts [][Code + 1]int
	for i := range rows[:min(len(rows), sampleRows)] {
		if rows[i].Filled() < 2 {
			continue
		}
		for c, cell := range rows[i].Cells {
			if c == len(counts) {
				counts = append(counts, [Code + 1]int{})
			}
			counts[c][ShapeOf(cell.Text)]++
		}
	}
	shapes := make(Profile, len(counts))
	for c, count := range counts {
		switch {
		case count[Figure]+count[Code] > count[Words] && count[Figure] >= count[Code]:
			shapes[c] = Figure
		case count[Figure]+count[Code] > count[Words]:
			shapes[c] = Code
		case count[Words] > 0:
			shapes[c] = Words
		}
	}
	return shapes
}

func (p Profile) At(column int) Shape {
	if column < len(p) {
		return p[column]
	}
	return Blank
}

// Against counts, in the columns that hold values, a row's cells that read as labels and those that read as values.
func (p Profile) Against(row *Row) (labels, values int) {
	for c, cell := range row.Cells {
		switch shape := ShapeOf(cell.Text); {
		case shape == Blank || !p.At(c).IsValue() || cell.Hanging || isPlaceholder(cell.Text):
		case shape == Words || shape == Code && p[c] == Figure || inYearRun(row, c):
			labels++
		default:
			values++
		}
	}
	return labels, values
}

func isPlaceholder(text string) bool {
	switch strings.ToLower(strings.Trim(text, "().")) {
	case "n/a", "na", "n.a", "nan", "null", "none", "tbd", "tba", "unknown", "x":
		return true
	}
	return false
}

// inYearRun reports whether a cell is a year next to another one, as in a header of years.
func inYearRun(row *Row, column int) bool {
	year := func(c int) int {
		if c < 0 {
			return 0
		}
		text := strings.TrimRight(row.Cell(c).Text, "*")
		if n, err := strconv.Atoi(text); err == nil && n >= 1800 && n <= 2100 {
			return n
		}
		return 0
	}
	own, step := year(column), 1+int(row.Cells[column].Across)
	near := func(other int) bool { return other != 0 && max(own-other, other-own) <= 10 }
	return own != 0 && (near(year(column-step)) || near(year(column+step)))
}
