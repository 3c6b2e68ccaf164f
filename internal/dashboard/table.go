package dashboard

import (
	"slices"
	"strings"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

const (
	// markedRows is how many of a page's records stand beside its copy.
	markedRows    = 200
	shownProblems = 20
	// A cell shows about cellRunes of its value, and its tooltip at most tooltipRunes.
	cellRunes, tooltipRunes = 60, 1000
	fieldColours            = 6
)

// cell is one value, ready to be shown.
type cell struct {
	// Whole is set where Text is cut short, and Was where the value has been amended.
	Text, Whole, Was string
	Link, Class      string
	// Mark is the value's element in the page's copy, and Colour its field's.
	Mark, Colour int
}

type column struct {
	Name, Class string
	Colour      int
}

func colour(field int) int { return field % fieldColours }

func columnsOf(fields []schema.Field) []column {
	columns := make([]column, len(fields))
	for i, field := range fields {
		if columns[i] = (column{Name: field.Name, Colour: colour(i)}); field.Type == schema.Int || field.Type == schema.Float {
			columns[i].Class = "number"
		}
	}
	return columns
}

func cellsOf(r record.Record, columns []column) []cell {
	cells := make([]cell, len(columns))
	for i, c := range columns {
		text := textOf(r.Get(c.Name))
		if cells[i] = (cell{Text: tree.Shorten(text, cellRunes), Class: c.Class, Colour: c.Colour}); cells[i].Text != text {
			cells[i].Whole = tree.Shorten(text, tooltipRunes)
		}
		if (strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")) && !strings.Contains(text, " ") {
			cells[i].Link = text
		}
	}
	return cells
}

func textOf(value any) string {
	if list, ok := value.([]string); ok {
		return strings.Join(list, " · ")
	}
	return record.Text(value)
}

// markedTable is a page's records, each value tied to its place in the page's copy.
type markedTable struct {
	Columns []column
	Rows    [][]cell
	// Count is all records, and More those that are not in Rows.
	Count, More  int
	Problems     []record.Problem
	ProblemCount int
}

// tableOf lays out records, and shades the fields that are in doubt.
func tableOf(marked *reweave.Marked, doubts []record.Doubt) *markedTable {
	shown := marked.Records[:min(len(marked.Records), markedRows)]
	t := &markedTable{
		Count: len(marked.Records), More: len(marked.Records) - len(shown),
		Problems: marked.Problems[:min(len(marked.Problems), shownProblems)], ProblemCount: len(marked.Problems),
	}
	t.Columns = columnsOf(marked.Fields)
	for i, c := range t.Columns {
		if slices.ContainsFunc(doubts, func(d record.Doubt) bool { return d.Field == c.Name }) {
			t.Columns[i].Class += " doubted"
		}
	}
	for row, r := range shown {
		t.Rows = append(t.Rows, cellsOf(r, t.Columns))
		if marked.Marks != nil {
			for i, mark := range marked.Marks[row] {
				t.Rows[row][i].Mark = mark
			}
		}
	}
	return t
}
