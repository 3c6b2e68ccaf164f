package schema

import "slices"

// Typed returns the schema with the type of every field spelt out.
func (s Schema) Typed() Schema {
	s.Fields = slices.Clone(s.Fields)
	for i, field := range s.Fields {
		s.Fields[i].Type, s.Fields[i].Fields = field.typeOrDefault(), Schema{Fields: field.Fields}.Typed().Fields
	}
	return s
}
