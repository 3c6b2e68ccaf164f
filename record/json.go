package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// MarshalJSON writes the record as an object, with its keys in order and no escaping for HTML.
func (r Record) MarshalJSON() ([]byte, error) { return r.AppendJSON(nil), nil }

// AppendJSON appends what MarshalJSON gives.
func (r Record) AppendJSON(out []byte) []byte {
	out = append(out, '{')
	for i, cell := range r {
		if i > 0 {
			out = append(out, ',')
		}
		out = AppendValue(append(appendString(out, cell.Name), ':'), cell.Value)
	}
	return append(out, '}')
}

// AppendValue appends a cell's value as JSON.
func AppendValue(out []byte, value any) []byte {
	switch value := value.(type) {
	case nil:
		return append(out, "null"...)
	case string:
		return appendString(out, value)
	case int64:
		return strconv.AppendInt(out, value, 10)
	case int:
		return strconv.AppendInt(out, int64(value), 10)
	case float64:
		return appendFloat(out, value)
	case bool:
		return strconv.AppendBool(out, value)
	case []string:
		return appendList(out, value, appendString)
	case Record:
		return value.AppendJSON(out)
	case []Record:
		return appendList(out, value, func(out []byte, r Record) []byte { return r.AppendJSON(out) })
	}
	return appendString(out, fmt.Sprint(value))
}

func appendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // the error only reports bad UTF-8, which it has replaced
	return out
}

func appendFloat(out []byte, value float64) []byte {
	switch size := math.Abs(value); {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return append(out, "null"...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(out, value, 'e', -1, 64)
	}
	return strconv.AppendFloat(out, value, 'f', -1, 64)
}

func appendList[T any](out []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	out = append(out, '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendItem(out, item)
	}
	return append(out, ']')
}

// MarshalJSON writes an empty reason as null, and no records or problems as empty lists.
func (r Result) MarshalJSON() ([]byte, error) {
	type rest Result
	shown := struct {
		URL    string  `json:"url"`
		Status Status  `json:"status"`
		Reason *string `json:"reason"`
		rest
	}{URL: r.URL, Status: r.Status, rest: rest(r)}
	if r.Reason != "" {
		shown.Reason = &r.Reason
	}
	if r.Action == "" {
		shown.Action = None
	}
	if r.Problems == nil {
		shown.Problems = []Problem{}
	}
	// The records go in afterwards, since the encoder would scan each one's JSON a second time.
	shown.Records = nil
	var frame bytes.Buffer
	encoder := json.NewEncoder(&frame)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(shown); err != nil {
		return nil, fmt.Errorf("encode result: %w", err)
	}
	const key = `,"records":`
	head, tail, _ := bytes.Cut(bytes.TrimSpace(frame.Bytes()), []byte(key+"null"))
	out := append(bytes.Clone(head), key...)
	return append(AppendValue(out, r.Records), tail...), nil
}

// Text spells a value for one cell. Null is empty, and lists and objects are JSON, so that they can be read back.
func Text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	}
	var buffer [32]byte
	return string(AppendValue(buffer[:0], value))
}
