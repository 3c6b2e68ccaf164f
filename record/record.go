// Package record holds what reweave gives back: records, and the result that vouches for them.
package record

// Record is one row of typed values, in the order of the schema's fields. In JSON it is an object.
type Record []Cell

// Cell is one named value. Value is nil, or of the Go type that the field's schema.Type names.
type Cell struct {
	Name  string
	Value any
}

// Get returns the named value, or nil.
func (r Record) Get(name string) any {
	for _, cell := range r {
		if cell.Name == name {
			return cell.Value
		}
	}
	return nil
}
