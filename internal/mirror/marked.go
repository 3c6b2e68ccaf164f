package mirror

import (
	"slices"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Marked is a page's records, each value with its element in the page's mirror.
type Marked struct {
	Fields   []schema.Field
	Records  []record.Record
	Problems []record.Problem
	// Marks has an element's number for each record and field, and 0 for a value that the mirror does not show.
	// It is nil for records that no recipe read.
	Marks [][]int
}

// Mark returns a reading of the mirror's page as records of these fields.
func (m *Mirror) Mark(reading *replay.Reading, fields []schema.Field) *Marked {
	marked := &Marked{Fields: fields}
	marked.Records, marked.Problems, _ = reading.Records(fields, false)
	columns := make([]*replay.Column, len(fields))
	for i, field := range fields {
		columns[i] = reading.Column(field.Name)
	}
	for row := range reading.Rows {
		leftOut := slices.ContainsFunc(fields, func(f schema.Field) bool {
			return f.Required && !f.IsOrigin() && (reading.Column(f.Name) == nil || reading.Column(f.Name).Cells[row].Value == nil)
		})
		if leftOut {
			continue
		}
		marks := make([]int, len(fields))
		for i, column := range columns {
			if column != nil && len(column.Cells[row].Texts) > 0 {
				marks[i] = m.Number(column.Cells[row].Node)
			}
		}
		marked.Marks = append(marked.Marks, marks)
	}
	return marked
}
