package sink

import (
	"fmt"

	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// header is the union of the fields of many results, in order of first appearance.
type header struct {
	fields []schema.Field
	index  map[string]int
}

// add adds a column, or widens its type to one that holds the values of both.
func (h *header) add(name string, t schema.Type) {
	i, ok := h.index[name]
	if !ok {
		if h.index == nil {
			h.index = map[string]int{}
		}
		h.index[name], h.fields = len(h.fields), append(h.fields, schema.Field{Name: name, Type: t})
		return
	}
	switch old := &h.fields[i].Type; {
	case t == "" || t == *old:
	case *old == "":
		*old = t
	case isNumeric(t) && isNumeric(*old):
		*old = schema.Float
	default:
		*old = schema.String
	}
}

func isNumeric(t schema.Type) bool { return t == schema.Int || t == schema.Float }

func (h *header) addFields(fields []schema.Field) {
	for _, field := range fields {
		h.add(field.Name, field.Type)
	}
}

// addCells adds the columns that records have beyond their declared fields.
func (h *header) addCells(records []record.Record, declared []schema.Field) {
	for _, row := range records {
		for i, cell := range row {
			if i >= len(declared) || declared[i].Name != cell.Name {
				h.addValue(cell)
			}
		}
	}
}

func (h *header) addValue(cell record.Cell) {
	var t schema.Type
	switch cell.Value.(type) {
	case string:
		t = schema.String
		if i, ok := h.index[cell.Name]; ok && h.fields[i].Type == schema.Date {
			t = schema.Date
		}
	case int64, int:
		t = schema.Int
	case float64:
		t = schema.Float
	case bool:
		t = schema.Bool
	case []string:
		t = schema.Strings
	case record.Record:
		t = schema.Object
	case []record.Record:
		t = schema.Objects
	}
	h.add(cell.Name, t)
}

// align lays a record's values out by column, in values.
func (h *header) align(row record.Record, values []any) error {
	clear(values)
	for i, cell := range row {
		if i >= len(h.fields) || h.fields[i].Name != cell.Name {
			var ok bool
			if i, ok = h.index[cell.Name]; !ok {
				return fmt.Errorf("a record has the field %q, which the header lacks", cell.Name)
			}
		}
		values[i] = cell.Value
	}
	return nil
}
