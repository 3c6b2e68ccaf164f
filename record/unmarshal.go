package record

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reweave/reweave/schema"
)

// UnmarshalJSON reads an object and keeps the order of its keys. JSON does not say whether 3 is an int or a float,
// or what an empty list would hold: they become int64 and []string, and Typed corrects that.
func (r *Record) UnmarshalJSON(data []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	value, err := readValue(decoder)
	if err != nil {
		return fmt.Errorf("read record: %w", err)
	}
	record, ok := value.(Record)
	if !ok && value != nil {
		return errors.New("read record: not a JSON object")
	}
	*r = record
	return nil
}

func readValue(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return readObject(decoder)
	case '[':
		return readList(decoder)
	case '"':
		return token.String(), nil
	case 't', 'f':
		return token.Bool(), nil
	case '0':
		if whole, err := strconv.ParseInt(token.String(), 10, 64); err == nil {
			return whole, nil
		}
		return strconv.ParseFloat(token.String(), 64)
	default:
		return nil, nil
	}
}

func readObject(decoder *jsontext.Decoder) (Record, error) {
	const usualFields = 8
	record := make(Record, 0, usualFields)
	for {
		key, err := decoder.ReadToken()
		if err != nil || key.Kind() == '}' {
			return record, err
		}
		cell := Cell{Name: key.String()}
		if cell.Value, err = readValue(decoder); err != nil {
			return nil, err
		}
		record = append(record, cell)
	}
}

func readList(decoder *jsontext.Decoder) (any, error) {
	texts, records := []string{}, []Record(nil)
	for decoder.PeekKind() != ']' {
		item, err := readValue(decoder)
		if err != nil {
			return nil, err
		}
		if text, ok := item.(string); ok && len(records) == 0 {
			texts = append(texts, text)
		} else if record, ok := item.(Record); ok && len(texts) == 0 {
			records = append(records, record)
		} else {
			return nil, errors.New("a list must hold only strings or only objects")
		}
	}
	_, err := decoder.ReadToken()
	if len(records) > 0 {
		return records, err
	}
	return texts, err
}

// Typed returns a copy of a record that was read from JSON, with the Go types that its fields name.
func (r Record) Typed(fields []schema.Field) Record {
	typed := slices.Clone(r)
	for i, cell := range typed {
		if j := slices.IndexFunc(fields, func(f schema.Field) bool { return f.Name == cell.Name }); j >= 0 {
			typed[i].Value = typedValue(cell.Value, fields[j])
		}
	}
	return typed
}

func typedValue(value any, field schema.Field) any {
	switch value := value.(type) {
	case int64:
		if field.Type == schema.Float {
			return float64(value)
		}
	case []string:
		if field.Type == schema.Objects && len(value) == 0 {
			return []Record{}
		}
	case Record:
		return value.Typed(field.Fields)
	case []Record:
		items := make([]Record, len(value))
		for i, item := range value {
			items[i] = item.Typed(field.Fields)
		}
		return items
	}
	return value
}
