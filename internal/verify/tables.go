package verify

import (
	"math"
	"strings"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// checkHalves notices a table that is set in two halves side by side, of which the recipe reads one.
func (c *checker) checkHalves() {
	if len(c.reading.Grids) == 0 {
		return
	}
	grid := c.reading.Grids[0]
	half := len(grid.Labels) / 2
	for i, label := range grid.Labels[:half] {
		if label != "" && grid.Column(label+" (2)") <= i {
			return
		}
	}
	if half > 1 && len(c.reading.Columns) <= half {
		c.doubt(Layout, "", "the table repeats its headers side by side, and only the rows of its first part were read")
	}
}

// checkRenamed notices a table that was left out for its headers' wording, or that has another header in a field's place.
func (c *checker) checkRenamed() {
	const giveLabels = "; if they are the same, give both as the field's labels in a schema file"
	for _, grid := range c.reading.Reworded {
		headers := c.reading.Program.Recipe.Rows.Headers
		at := grid.ChangedFrom(headers)[0]
		c.doubt(RowsLost, "", "a table that has %q in place of %q was not read"+giveLabels, grid.Labels[at], headers[at])
	}
	rows := c.reading.Rows
	for i := 1; i < len(rows); i++ {
		above, below := rows[i-1].Grid, rows[i].Grid
		if above == below || above == nil || below == nil {
			continue
		}
		for _, at := range below.ChangedFrom(above.Labels) {
			upper, lower := c.fieldUnder(above.Labels[at]), c.fieldUnder(below.Labels[at])
			if (upper == "") != (lower == "") {
				c.doubt(Layout, upper+lower, "one table has the column %q where another has %q, and only one was read"+giveLabels, above.Labels[at], below.Labels[at])
				return
			}
		}
	}
}

// fieldUnder returns the field that is read from the column with this header, or "".
func (c *checker) fieldUnder(header string) string {
	for _, column := range c.reading.Columns {
		if locators := column.Field.Locators; header != "" && len(locators) > 0 && locators[0].Column == header {
			return column.Field.Name
		}
	}
	return ""
}

// hasRowsOfOneCell reports more rows across a table than a title and a "no results" would make.
func hasRowsOfOneCell(grid *tree.Grid) bool {
	count := 0
	for _, row := range grid.Rows {
		if row.Kind == tree.SectionRow {
			count++
		}
	}
	return count > 2
}

// checkShortRows notices a row that lacks a cell, so that a number has slid into a column of words.
func (c *checker) checkShortRows() {
	wordy := map[*replay.Column]bool{}
	for i, row := range c.reading.Rows {
		if row.Grid == nil || len(row.Cells.Cells) >= len(row.Grid.Labels) {
			continue
		}
		for f := range c.reading.Columns {
			column := &c.reading.Columns[f]
			if text, ok := column.Cells[i].Value.(string); !ok || column.Field.Type != schema.String || SortOf(text) != Number {
				continue
			}
			if _, known := wordy[column]; !known {
				wordy[column] = LookOf(texts(column, keptRecords)).Sorts[Words] > 0.6
			}
			if wordy[column] {
				c.doubt(Layout, column.Field.Name, "record %d has fewer cells than the header, and its %s is a number", i+1, column.Field.Name)
				return
			}
		}
	}
}

// checkTotal notices a first or last row that is the sum of the others, whatever it is called, and any row that is
// called a total and is the sum of those just above it.
func (c *checker) checkTotal(column *replay.Column) bool {
	const fewest, smallest = 4, 20 // below these a sum comes out by chance
	amount := func(cell *replay.Cell) float64 {
		if whole, ok := cell.Value.(int64); ok {
			return float64(whole)
		}
		number, _ := cell.Value.(float64)
		return number
	}
	sum, terms := 0.0, 0
	for i := range column.Cells {
		number := amount(&column.Cells[i])
		if terms >= 2 && number != 0 && math.Abs(sum-number) < 1e-6 && strings.Contains(strings.ToLower(c.reading.Rows[i].Text()), "total") {
			c.doubt(TotalRow, "", "record %d may be a total: its %s is the sum of those above it", i+1, column.Field.Name)
			return true
		}
		if number != 0 {
			sum, terms = sum+number, terms+1
		}
	}
	for _, row := range []int{0, len(column.Cells) - 1} {
		if total := amount(&column.Cells[row]); terms >= fewest && total >= smallest && math.Abs(sum-2*total) < 1e-6 {
			c.doubt(TotalRow, "", "record %d may be a total: its %s is the sum of all the others", row+1, column.Field.Name)
			return true
		}
	}
	return false
}
