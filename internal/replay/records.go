package replay

import (
	"slices"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// maxRawRunes bounds the text of a whole row in a problem.
const maxRawRunes = 200

// Records returns the reading as records of these fields, with all that had to be left out.
// With explain it also returns each value's place.
func (r *Reading) Records(fields []schema.Field, explain bool) ([]record.Record, []record.Problem, [][]record.Place) {
	columns := make([]*Column, len(fields))
	for i, f := range fields {
		columns[i] = r.Column(f.Name)
	}
	records := make([]record.Record, 0, len(r.Rows))
	cells := make([]record.Cell, len(r.Rows)*len(fields))
	var problems []record.Problem
	var places [][]record.Place
	var pather tree.Pather
	for row := range r.Rows {
		current, whole := record.Record(cells[:len(fields):len(fields)]), true
		cells = cells[len(fields):]
		for i, f := range fields {
			current[i].Name = f.Name
			if f.IsOrigin() {
				current[i].Value = r.origin(f, row)
			} else if columns[i] != nil {
				cell := &columns[i].Cells[row]
				if current[i].Value = cell.Value; cell.Value == nil && len(cell.Texts) > 0 {
					problems = append(problems, record.Problem{Row: r.numbers[row], Field: f.Name, Raw: cell.Raw(), Message: "not a valid " + string(f.Type)})
				}
			}
			if f.Required && current[i].Value == nil && whole {
				whole = false
				problems = append(problems, record.Problem{Row: r.numbers[row], Field: f.Name, Raw: r.rowText(r.Rows[row]), Message: "record left out: it lacks this required field"})
			}
		}
		if whole {
			records = append(records, current)
			if explain {
				places = append(places, r.places(columns, row, &pather))
			}
		}
	}
	for _, skipped := range r.Skipped {
		problems = append(problems, record.Problem{Row: skipped.Number, Raw: r.rowText(skipped.Row), Message: "row left out: it holds too few of the fields"})
	}
	slices.SortStableFunc(problems, func(a, b record.Problem) int { return a.Row - b.Row })
	return records, problems, places
}

func (r *Reading) rowText(row Row) string {
	if row.First == r.Doc.Root {
		return ""
	}
	return tree.Shorten(row.Text(), maxRawRunes)
}

func (r *Reading) origin(f schema.Field, row int) any {
	origin := r.Doc.OriginOf(r.Rows[row].First)
	switch {
	case f.Name == schema.URLField && r.Doc.URL != "":
		return r.Doc.URL
	case f.Name == schema.SheetField && origin.Sheet != "":
		return origin.Sheet
	case f.Name == schema.PageField && origin.Page > 0:
		return int64(origin.Page)
	}
	return nil
}

func (r *Reading) places(columns []*Column, row int, pather *tree.Pather) []record.Place {
	places := []record.Place{}
	for _, column := range columns {
		if column == nil || column.Cells[row].Node == nil || len(column.Cells[row].Texts) == 0 {
			continue
		}
		cell := &column.Cells[row]
		origin := r.Doc.OriginOf(cell.Node)
		place := record.Place{Field: column.Field.Name, Raw: cell.Raw(), Sheet: origin.Sheet, Page: origin.Page, Cell: origin.Cell}
		if r.Doc.Kind != tree.Document {
			place.Path = pather.Path(cell.Node)
		}
		places = append(places, place)
	}
	return places
}
