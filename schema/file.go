package schema

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reweave/reweave/internal/yamlfile"
)

// maxFileSize is far over any real schema. It turns away a data file that was named by mistake.
const maxFileSize = 4 << 20

// Load reads a schema file; see Parse.
func Load(path string) (Schema, error) {
	file, err := os.Open(path)
	if err != nil {
		return Schema{}, fmt.Errorf("read schema: %w", err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return Schema{}, fmt.Errorf("read schema: %w", err)
	}
	s, err := Parse(data)
	if err != nil {
		return Schema{}, fmt.Errorf("schema %s: %w", path, err)
	}
	return s, nil
}

// Parse reads and validates a schema in JSON or YAML, and gives each field a type. Besides the full form it takes
// a bare list of fields, and a map of names to types, in which every field is required.
func Parse(data []byte) (Schema, error) {
	if len(data) > maxFileSize {
		return Schema{}, fmt.Errorf("the file is over %d MiB, which is too large for a schema", maxFileSize>>20)
	}
	documents, err := yamlfile.Parse(data)
	if err != nil {
		return Schema{}, err
	}
	if len(documents) > 1 {
		return Schema{}, yamlfile.Errorf(documents[1], "a second schema starts here; a file holds one")
	}
	var s Schema
	switch root := documents[0]; {
	case root.Kind == yaml.ScalarNode:
		err = errors.New("this is plain text; a schema is JSON or YAML with a list of fields")
	case yamlfile.Lookup(root, "baseSelector") != nil:
		err = errors.New("this is a Crawl4AI schema; give it as a recipe")
	case root.Kind == yaml.SequenceNode:
		s, err = schemaFile{Fields: root}.schema()
	case isTypeMap(root):
		s, err = schemaFile{FieldSchema: root}.schema()
	default:
		var file schemaFile
		if err = yamlfile.Decode(root, &file); err == nil {
			s, err = file.schema()
		}
	}
	return s, err
}

type schemaFile struct {
	MultiRow    *bool      `json:"multi_row"`
	Fields      *yaml.Node `json:"fields"`
	FieldSchema *yaml.Node `json:"field_schema"`
	Examples    *yaml.Node `json:"examples"`
	Table       string     `json:"table"`
	DateOrder   DateOrder  `json:"date_order"`
	Decimal     Decimal    `json:"decimal"`
}

// isTypeMap tells {name: str, table: int} from the full form.
func isTypeMap(root *yaml.Node) bool {
	found := false
	for pair := range slices.Chunk(root.Content, 2) {
		if pair[1].Kind != yaml.ScalarNode {
			return false
		}
		if _, err := ParseType(pair[1].Value); err == nil && pair[0].Value != "table" {
			found = true
		}
	}
	return found
}

func (f schemaFile) schema() (Schema, error) {
	s := Schema{MultiRow: f.MultiRow, Table: f.Table, DateOrder: f.DateOrder, Decimal: f.Decimal}
	if f.Fields != nil && f.FieldSchema != nil {
		return Schema{}, yamlfile.Errorf(f.FieldSchema, "give fields or field_schema, not both")
	}
	if err := s.addFields(f.FieldSchema); err != nil {
		return Schema{}, err
	}
	for i := range s.Fields {
		s.Fields[i].Required = true
	}
	if err := s.addFields(f.Fields); err != nil {
		return Schema{}, err
	}
	if err := s.addExamples(f.Examples); err != nil {
		return Schema{}, err
	}
	return s, s.Validate()
}

// addFields reads a list of fields, each in full or in the short form, or a map of names to types or fields.
func (s *Schema) addFields(node *yaml.Node) error {
	if node == nil || yamlfile.IsNull(node) {
		return nil
	}
	if node.Kind == yaml.ScalarNode {
		return yamlfile.Errorf(node, "fields must be a list")
	}
	if node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(node.Content, 2) {
			if err := s.addFieldNode(pair[0].Value, pair[1]); err != nil {
				return err
			}
		}
		return nil
	}
	for _, item := range node.Content {
		var err error
		switch {
		case yamlfile.IsNull(item):
		case item.Kind == yaml.ScalarNode:
			if err = s.AddField(item.Value); err != nil {
				err = yamlfile.Errorf(item, "%w", err)
			}
		case item.Kind == yaml.MappingNode && len(item.Content) == 2 && yamlfile.Lookup(item, "name") == nil &&
			yamlfile.Lookup(item, "type") == nil:
			err = s.addFields(item) // "- workers: int"
		default:
			err = s.addFieldNode("", item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addFieldNode reads a field's keys, or its type alone.
func (s *Schema) addFieldNode(name string, node *yaml.Node) error {
	file := struct {
		Field
		Parts *yaml.Node `json:"fields"`
	}{Field: Field{Name: name}}
	var target any = &file
	if node.Kind == yaml.ScalarNode {
		target = &file.Type
	}
	if err := yamlfile.Decode(node, target); err != nil {
		return err
	}
	var parts Schema
	if err := parts.addFields(file.Parts); err != nil {
		return err
	}
	field := file.Field
	field.Name, field.Fields = strings.TrimSpace(field.Name), parts.Fields
	field.Type = field.typeOrDefault()
	if err := field.validate(); err != nil {
		return yamlfile.Errorf(node, "%w", err)
	}
	if s.field(field.Name) != nil {
		return yamlfile.Errorf(node, "field %q is given twice", field.Name)
	}
	s.Fields = append(s.Fields, field)
	if len(parts.Examples) > 0 {
		s.addSample(field.Name, Sample{Objects: parts.Examples})
	}
	return nil
}

// addExamples reads one example or a list of them. If the schema has no fields, the examples name them.
func (s *Schema) addExamples(node *yaml.Node) error {
	if node == nil {
		return nil
	}
	namesFields := len(s.Fields) == 0
	var items []*yaml.Node
	if err := yamlfile.Decode(node, &items); err != nil {
		return err
	}
	for _, item := range items {
		var example Example
		if err := yamlfile.Decode(item, &example); err != nil {
			return err
		}
		for pair := range slices.Chunk(item.Content, 2) {
			name := pair[0].Value
			if namesFields && s.field(name) == nil {
				s.Fields = append(s.Fields, Field{Name: name, Type: typeOfSample(name, pair[1])})
			}
			if field := s.field(name); field != nil && field.Type == Strings && example[name].Text != "" {
				example[name] = Sample{List: []string{example[name].Text}}
			}
			if err := validateExample(Example{name: example[name]}, s.Fields); err != nil {
				return yamlfile.Errorf(pair[0], "%w", err)
			}
		}
		if len(example) > 0 {
			s.Examples = append(s.Examples, example)
		}
	}
	return nil
}

func typeOfSample(name string, value *yaml.Node) Type {
	if value.Kind == yaml.SequenceNode {
		return Strings
	}
	return defaultType(name)
}

// FromNode reads the full form of a schema from a mapping that has other keys too, such as a target's.
func FromNode(mapping *yaml.Node) (Schema, error) {
	own := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range []string{"multi_row", "fields", "field_schema", "examples", "table", "date_order", "decimal"} {
		if value := yamlfile.Lookup(mapping, key); value != nil {
			own.Content = append(own.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
		}
	}
	var file schemaFile
	if err := yamlfile.Decode(own, &file); err != nil {
		return Schema{}, err
	}
	return file.schema()
}
