package recipe

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/reweave/reweave/internal/yamlfile"
	"github.com/reweave/reweave/schema"
)

// Parse reads and validates a file that holds one recipe; see ParseAll.
func Parse(data []byte) (*Recipe, error) {
	recipes, err := ParseAll(data)
	if err != nil {
		return nil, err
	}
	if len(recipes) != 1 {
		return nil, fmt.Errorf("the file holds %d recipes, where one is needed", len(recipes))
	}
	return recipes[0], nil
}

// ParseAll reads and validates the recipes of a JSON or YAML file: one, a list, or several one after another. Each
// is in reweave's format or is a Crawl4AI JsonCss schema.
func ParseAll(data []byte) ([]*Recipe, error) {
	documents, err := yamlfile.Parse(data)
	if err != nil {
		return nil, err
	}
	var recipes []*Recipe
	for _, document := range documents {
		nodes := []*yaml.Node{document}
		if document.Kind == yaml.SequenceNode {
			nodes = document.Content
		}
		for _, node := range nodes {
			r, err := decode(node)
			if err != nil {
				return nil, err
			}
			if err := r.Validate(); err != nil {
				return nil, fmt.Errorf("recipe at line %d: %w", node.Line, err)
			}
			recipes = append(recipes, r)
		}
	}
	return recipes, nil
}

func decode(node *yaml.Node) (*Recipe, error) {
	if yamlfile.Lookup(node, "baseSelector") != nil {
		return fromCrawl4AI(node)
	}
	format := yamlfile.Lookup(node, "format")
	if format == nil {
		return nil, yamlfile.Errorf(node, `not a recipe: it has neither reweave's "format" nor Crawl4AI's "baseSelector"`)
	}
	// This comes first, since a newer format's keys would be reported as mistakes.
	switch version, err := strconv.Atoi(format.Value); {
	case err != nil || version < 1:
		return nil, yamlfile.Errorf(format, "format must be a whole number from 1, not %q", format.Value)
	case version > Format:
		return nil, yamlfile.Errorf(format, "%w: it has format %d, and this release reads up to %d", ErrNewerFormat, version, Format)
	}
	var r Recipe
	if err := yamlfile.Decode(node, &r); err != nil {
		return nil, err
	}
	fillTypes(r.Fields)
	return &r, nil
}

// ErrNewerFormat is the error for a recipe that a later release wrote.
var ErrNewerFormat = errors.New("the recipe needs a newer reweave")

func fillTypes(fields []Field) {
	for i := range fields {
		if fields[i].Type == "" {
			fields[i].Type = schema.String
		}
		fillTypes(fields[i].Fields)
	}
}

// Marshal returns the recipe's file: indented JSON, the same bytes for the same recipe.
func (r *Recipe) Marshal() ([]byte, error) {
	file := *r
	if file.Format == 0 {
		file.Format = Format
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(file); err != nil {
		return nil, fmt.Errorf("encode recipe: %w", err)
	}
	return out.Bytes(), nil
}

// Schema returns the schema whose records the recipe reads.
func (r *Recipe) Schema() schema.Schema {
	return schema.Schema{MultiRow: new(r.Rows != nil), Fields: schemaFields(r.Fields)}
}

func schemaFields(fields []Field) []schema.Field {
	var out []schema.Field
	for _, field := range fields {
		out = append(out, schema.Field{Name: field.Name, Type: field.Type, Fields: schemaFields(field.Fields)})
	}
	return out
}
