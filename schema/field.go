package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// ParseField reads the short form of a field, name[:type][=example]. The sample is nil without an example. That of
// a Strings field is a JSON array, or items with commas between them.
func ParseField(spec string) (Field, *Sample, error) {
	head, example, _ := strings.Cut(spec, "=")
	name, typeName, typed := strings.Cut(head, ":")
	field := Field{Name: strings.TrimSpace(name)}
	if field.Name == "" {
		return Field{}, nil, fmt.Errorf("field %q has no name; write name[:type][=example]", spec)
	}
	field.Type = defaultType(field.Name)
	if typed {
		var err error
		if field.Type, err = ParseType(typeName); err != nil {
			return Field{}, nil, fmt.Errorf("field %q: %w", field.Name, err)
		}
	}
	if field.Type == Object || field.Type == Objects {
		return Field{}, nil, fmt.Errorf("field %q: type %s needs a schema file, to list its own fields", field.Name, field.Type)
	}
	if example = strings.TrimSpace(example); example == "" {
		return field, nil, nil
	}
	if field.Type == Strings {
		return field, listSample(example), nil
	}
	return field, &Sample{Text: example}, nil
}

func listSample(text string) *Sample {
	var sample Sample
	if json.Unmarshal([]byte(text), &sample) == nil && len(sample.List) > 0 {
		return &sample
	}
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return &Sample{List: items}
}

// AddField adds a field in the short form of ParseField, and files its example. Naming a field again with another
// example starts a further example record.
func (s *Schema) AddField(spec string) error {
	field, sample, err := ParseField(spec)
	if err != nil {
		return err
	}
	head, example, _ := strings.Cut(spec, "=")
	switch known := s.field(field.Name); {
	case known == nil:
		s.Fields = append(s.Fields, field)
	case sample == nil:
		return fmt.Errorf("field %q is given twice", field.Name)
	case strings.Contains(head, ":") && known.typeOrDefault() != field.Type:
		return fmt.Errorf("field %q is given as both %s and %s", field.Name, known.typeOrDefault(), field.Type)
	case known.Type == Strings:
		sample = listSample(example)
	}
	if sample != nil {
		s.addSample(field.Name, *sample)
	}
	return nil
}

func (s *Schema) addSample(name string, sample Sample) {
	i := slices.IndexFunc(s.Examples, func(e Example) bool { return e != nil && e[name].IsEmpty() })
	if i < 0 {
		i, s.Examples = len(s.Examples), append(s.Examples, Example{})
	}
	s.Examples[i][name] = sample
}

func (s *Schema) field(name string) *Field { return fieldNamed(s.Fields, name) }

func fieldNamed(fields []Field, name string) *Field {
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return &fields[i]
	}
	return nil
}

func (f Field) typeOrDefault() Type {
	switch {
	case f.Type != "":
		return f.Type
	case len(f.Fields) > 0:
		return Object
	}
	return defaultType(f.Name)
}

// Names returns the fields' names, in order.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// Typed returns the schema with the type of every field spelt out.
func (s Schema) Typed() Schema {
	s.Fields = slices.Clone(s.Fields)
	for i, field := range s.Fields {
		s.Fields[i].Type, s.Fields[i].Fields = field.typeOrDefault(), Schema{Fields: field.Fields}.Typed().Fields
	}
	return s
}
