package schema

import (
	"fmt"
	"strings"

	"github.com/reweave/reweave/internal/yamlfile"
)

// ParseType returns the type with this name. Python's and JSON Schema's names count too, such as str and number.
func ParseType(name string) (Type, error) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "string", "str", "text":
		return String, nil
	case "int", "integer", "int64":
		return Int, nil
	case "float", "number", "double", "decimal", "float64":
		return Float, nil
	case "bool", "boolean":
		return Bool, nil
	case "date":
		return Date, nil
	case "url", "uri", "link":
		return URL, nil
	case "strings", "list", "array", "list[str]", "[]string", "string[]":
		return Strings, nil
	case "object", "dict":
		return Object, nil
	case "objects":
		return Objects, nil
	}
	known := []string{"string", "int", "float", "bool", "date", "url", "strings", "object", "objects"}
	return "", fmt.Errorf("unknown type %q%s", name, yamlfile.Hint(name, known))
}

// ParseDateOrder returns the order named dmy or mdy. The empty name is the unknown order.
func ParseDateOrder(name string) (DateOrder, error) {
	switch order := DateOrder(strings.ToLower(strings.TrimSpace(name))); order {
	case "", DayFirst, MonthFirst:
		return order, nil
	}
	return "", fmt.Errorf("unknown date order %q; use dmy (day first) or mdy (month first)", name)
}

// ParseDecimal returns the mark named point or comma, or given as itself. The empty name is the unknown mark.
func ParseDecimal(name string) (Decimal, error) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "":
		return "", nil
	case "point", "dot", ".":
		return Point, nil
	case "comma", ",":
		return Comma, nil
	}
	return "", fmt.Errorf("unknown decimal mark %q; use point or comma", name)
}

// UnmarshalText is ParseType, but leaves an empty type empty.
func (t *Type) UnmarshalText(name []byte) (err error) {
	*t = ""
	if len(name) > 0 {
		*t, err = ParseType(string(name))
	}
	return err
}

// UnmarshalText is ParseDateOrder.
func (o *DateOrder) UnmarshalText(name []byte) (err error) {
	*o, err = ParseDateOrder(string(name))
	return err
}

// UnmarshalText is ParseDecimal.
func (d *Decimal) UnmarshalText(name []byte) (err error) {
	*d, err = ParseDecimal(string(name))
	return err
}

// defaultType is the type of a field that names none.
func defaultType(name string) Type {
	switch name {
	case URLField:
		return URL
	case PageField:
		return Int
	}
	return String
}
