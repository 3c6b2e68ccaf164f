package schema

import (
	"go.yaml.in/yaml/v3"

	"github.com/reweave/reweave/internal/yamlfile"
)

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
