package sink

import (
	"slices"

	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// sheet is a format whose columns must be known before its first row.
type sheet interface {
	begin(columns []schema.Field) error
	row(values []any) error
	end() error
	release()
}

// columns feeds a sheet. Where the caller has fixed the fields it streams. Otherwise a later page may bring a new
// column, so the records wait in a spool until the end.
type columns struct {
	sheet  sheet
	header header
	fixed  bool
	begun  bool
	spool  spool
	values []any
}

func newColumns(s sheet, fields []schema.Field) *columns {
	c := &columns{sheet: s, fixed: len(fields) > 0}
	c.header.addFields(fields)
	return c
}

func (c *columns) write(result *record.Result) error {
	records := result.Records
	if !c.begun {
		if len(result.Places) > 0 {
			records, c.fixed = withPlaces(result), false
		}
		c.header.addFields(result.Fields)
		c.header.addCells(records, result.Fields)
		if !c.fixed || len(records) == 0 {
			return c.spool.add(records)
		}
		if err := c.begin(); err != nil {
			return err
		}
	}
	for _, row := range records {
		if err := c.row(row); err != nil {
			return err
		}
	}
	return nil
}

// withPlaces gives each record a further cell for the place of each of its values.
func withPlaces(result *record.Result) []record.Record {
	records := make([]record.Record, len(result.Records))
	for i, row := range result.Records {
		var cells record.Record
		for _, place := range placesOf(result, i) {
			name, text := "_place."+place.Field, placeText(place)
			if j := slices.IndexFunc(cells, func(c record.Cell) bool { return c.Name == name }); j >= 0 {
				cells[j].Value = record.Text(cells[j].Value) + "; " + text
			} else {
				cells = append(cells, record.Cell{Name: name, Value: text})
			}
		}
		records[i] = slices.Concat(row, cells)
	}
	return records
}

func (c *columns) begin() error {
	c.begun, c.values = true, make([]any, len(c.header.fields))
	return c.sheet.begin(c.header.fields)
}

func (c *columns) row(row record.Record) error {
	if err := c.header.align(row, c.values); err != nil {
		return err
	}
	return c.sheet.row(c.values)
}

func (c *columns) finish() error {
	if !c.begun {
		if err := c.begin(); err != nil {
			return err
		}
		if err := c.spool.each(c.row); err != nil {
			return err
		}
	}
	return c.sheet.end()
}

func (c *columns) release() {
	c.spool.release()
	c.sheet.release()
}
