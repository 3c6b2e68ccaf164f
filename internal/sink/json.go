package sink

import (
	"bufio"
	"slices"

	"github.com/reweave/reweave/record"
)

// jsonLines writes a line a record.
type jsonLines struct {
	out  *bufio.Writer
	line []byte
}

func (j *jsonLines) write(result *record.Result) error {
	for i, row := range result.Records {
		if places := placesOf(result, i); places != nil {
			row = append(slices.Clip(row), record.Cell{Name: "_places", Value: placeRecords(places)})
		}
		j.line = row.AppendJSON(j.line[:0])
		if err := j.writeLine(j.line); err != nil {
			return err
		}
	}
	return nil
}

// placeRecords gives places the shape that they have in a result's JSON.
func placeRecords(places []record.Place) []record.Record {
	records := make([]record.Record, len(places))
	for i, p := range places {
		where := record.Record{
			{Name: "path", Value: p.Path}, {Name: "sheet", Value: p.Sheet},
			{Name: "page", Value: int64(p.Page)}, {Name: "cell", Value: p.Cell},
		}
		where = slices.DeleteFunc(where, func(c record.Cell) bool { return c.Value == "" || c.Value == int64(0) })
		records[i] = append(record.Record{{Name: "field", Value: p.Field}, {Name: "raw", Value: p.Raw}}, where...)
	}
	return records
}

func (j *jsonLines) writeLine(line []byte) error {
	_, _ = j.out.Write(PrintableJSON(line))
	return j.out.WriteByte('\n') // a bufio.Writer keeps its first error
}

func (*jsonLines) finish() error { return nil }
func (*jsonLines) release()      {}

// resultLines writes a line a page.
type resultLines struct{ jsonLines }

func (r *resultLines) write(result *record.Result) error {
	line, err := result.MarshalJSON()
	if err != nil {
		return err
	}
	return r.writeLine(line)
}
