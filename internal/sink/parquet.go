package sink

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// rowsPerGroup bounds the memory that the library needs.
const rowsPerGroup = 100_000

// The definition levels of an optional column, and of an optional list of required strings.
const (
	levelNull = iota
	levelPresent
	levelItem
)

type parquetSheet struct {
	out     io.Writer
	writer  *parquet.GenericWriter[any]
	columns []schema.Field
	values  parquet.Row
}

// orderedGroup keeps the columns in the schema's order, which a parquet.Group would sort by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return slices.Clone(g.fields) }

func (p *parquetSheet) begin(columns []schema.Field) error {
	if len(columns) == 0 {
		columns = []schema.Field{{Name: schema.URLField}} // readers refuse a file with no column
	}
	group := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		node := parquet.Optional(parquetNode(column.Type))
		group.Group[column.Name] = node
		group.fields = append(group.fields, parquet.Group{column.Name: node}.Fields()...)
	}
	p.columns = columns
	p.writer = parquet.NewGenericWriter[any](p.out, parquet.NewSchema("record", group),
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowsPerGroup))
	return nil
}

func parquetNode(t schema.Type) parquet.Node {
	// The library's default encoding for text is one that older readers lack.
	text := parquet.Encoded(parquet.String(), &parquet.Plain)
	switch t {
	case schema.Int:
		return parquet.Int(64)
	case schema.Float:
		return parquet.Leaf(parquet.DoubleType)
	case schema.Bool:
		return parquet.Leaf(parquet.BooleanType)
	case schema.Date:
		return parquet.Date()
	case schema.Strings:
		return parquet.List(text)
	case schema.Object, schema.Objects:
		return parquet.Encoded(parquet.JSON(), &parquet.Plain)
	default:
		return text
	}
}

func (p *parquetSheet) row(values []any) error {
	p.values = p.values[:0]
	for i, value := range values {
		column := p.columns[i]
		if value == nil {
			p.values = append(p.values, parquet.NullValue().Level(0, levelNull, i))
		} else if items, ok := value.([]string); ok && column.Type == schema.Strings {
			p.appendList(items, i)
		} else if leaf, ok := parquetValue(value, column.Type); ok {
			p.values = append(p.values, leaf.Level(0, levelPresent, i))
		} else {
			return fmt.Errorf("field %q has type %s, and cannot hold %q", column.Name, column.Type, record.Text(value))
		}
	}
	_, err := p.writer.WriteRows([]parquet.Row{p.values})
	return err
}

func (p *parquetSheet) appendList(items []string, column int) {
	if len(items) == 0 {
		p.values = append(p.values, parquet.NullValue().Level(0, levelPresent, column))
	}
	for i, item := range items {
		p.values = append(p.values, parquetText(item).Level(min(i, 1), levelItem, column))
	}
}

func parquetValue(value any, t schema.Type) (parquet.Value, bool) {
	if small, ok := value.(int); ok {
		value = int64(small)
	}
	whole, isWhole := value.(int64)
	switch t {
	case schema.Int:
		return parquet.Int64Value(whole), isWhole
	case schema.Float:
		if isWhole {
			return parquet.DoubleValue(float64(whole)), true
		}
		number, ok := value.(float64)
		return parquet.DoubleValue(number), ok
	case schema.Bool:
		truth, ok := value.(bool)
		return parquet.BooleanValue(truth), ok
	case schema.Date:
		const secondsPerDay = 24 * 60 * 60
		day, err := time.Parse(time.DateOnly, record.Text(value))
		return parquet.Int32Value(int32(day.Unix() / secondsPerDay)), err == nil
	case schema.Strings:
		return parquet.Value{}, false
	default:
		return parquetText(record.Text(value)), true
	}
}

func parquetText(text string) parquet.Value {
	return parquet.ByteArrayValue([]byte(strings.ToValidUTF8(text, "\ufffd")))
}

func (p *parquetSheet) end() error { return p.writer.Close() }
func (*parquetSheet) release()     {}
