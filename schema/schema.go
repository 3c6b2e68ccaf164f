// Package schema says what a caller wants from a page: named, typed fields. It also turns text into typed values.
package schema

// Type is the type of a field's values.
type Type string

// The field types, with the Go type that a value of each has in a record.
const (
	String  Type = "string"  // string
	Int     Type = "int"     // int64
	Float   Type = "float"   // float64
	Bool    Type = "bool"    // bool
	Date    Type = "date"    // string, YYYY-MM-DD
	URL     Type = "url"     // string, absolute
	Strings Type = "strings" // []string
	Object  Type = "object"  // record.Record
	Objects Type = "objects" // []record.Record
)

// The names of fields that say where a record came from. They are filled in, not looked for.
const (
	URLField   = "_url"
	SheetField = "_sheet"
	PageField  = "_page"
)

// Field is one named value of a record.
type Field struct {
	Name        string `json:"name" yaml:"name"`
	Type        Type   `json:"type,omitempty" yaml:"type,omitempty"`
	Description string `json:"description,omitempty" yaml:"description,omitempty"`
	// Required leaves out a record that lacks the field.
	Required bool `json:"required,omitempty" yaml:"required,omitempty"`
	// Key makes the field part of a record's identity.
	Key bool `json:"key,omitempty" yaml:"key,omitempty"`
	// Labels are the headers that the field's column may have. They settle the choice of column.
	Labels []string `json:"labels,omitempty" yaml:"labels,omitempty"`
	// Fields are the parts of an Object or Objects field.
	Fields []Field `json:"fields,omitempty" yaml:"fields,omitempty"`
}

// IsOrigin reports whether the field says where a record came from.
func (f Field) IsOrigin() bool {
	return f.Name == URLField || f.Name == SheetField || f.Name == PageField
}

// Example is a record as it stands on a page, by field name.
type Example map[string]Sample

// Sample is one value of an example. Exactly one part is set.
type Sample struct {
	Text    string    // a scalar as it was written, so that 007 stays 007
	List    []string  // for a Strings field
	Objects []Example // one for an Object field, any number for an Objects field
}

// Schema is what to extract. With no fields, the page's main table is discovered.
type Schema struct {
	// MultiRow says whether a page holds many records or one. Nil leaves it to the learner.
	MultiRow *bool     `json:"multi_row,omitempty" yaml:"multi_row,omitempty"`
	Fields   []Field   `json:"fields,omitempty" yaml:"fields,omitempty"`
	Examples []Example `json:"examples,omitempty" yaml:"examples,omitempty"`
	// Table picks among a page's tables: text of the caption, the heading above, the header or the sheet's name.
	Table string `json:"table,omitempty" yaml:"table,omitempty"`
	// DateOrder settles dates such as 03/04/2026.
	DateOrder DateOrder `json:"date_order,omitempty" yaml:"date_order,omitempty"`
	// Decimal settles numbers such as 1.234.
	Decimal Decimal `json:"decimal,omitempty" yaml:"decimal,omitempty"`
}

// DateOrder says whether the day or the month comes first. The empty one is unknown.
type DateOrder string

// The date orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// Decimal is the mark before a number's fraction. The empty one is unknown.
type Decimal string

// The decimal marks.
const (
	Point Decimal = "point"
	Comma Decimal = "comma"
)
