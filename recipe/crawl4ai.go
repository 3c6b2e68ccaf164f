package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reweave/reweave/internal/yamlfile"
	"github.com/reweave/reweave/schema"
)

// crawlSchema is the input of Crawl4AI's JsonCssExtractionStrategy.
type crawlSchema struct {
	Name         string       `json:"name"`
	Description  string       `json:"description"`
	BaseSelector string       `json:"baseSelector"`
	BaseFields   []*yaml.Node `json:"baseFields"`
	Fields       []*yaml.Node `json:"fields"`
}

type crawlField struct {
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Types       []string     `json:"type"`
	Selector    string       `json:"selector"`
	Source      string       `json:"source"`
	Attribute   string       `json:"attribute"`
	Pattern     string       `json:"pattern"`
	Group       *int         `json:"group"`
	Transform   string       `json:"transform"`
	Default     *yaml.Node   `json:"default"`
	Fields      []*yaml.Node `json:"fields"`
}

func fromCrawl4AI(node *yaml.Node) (*Recipe, error) {
	var source crawlSchema
	if err := yamlfile.Decode(node, &source); err != nil {
		return nil, err
	}
	base := strings.TrimSpace(source.BaseSelector)
	switch {
	case base == "":
		return nil, yamlfile.Errorf(node, "baseSelector is empty")
	case strings.HasPrefix(base, "/"):
		return nil, yamlfile.Errorf(node, "baseSelector %q is XPath; only CSS schemas can be read", base)
	}
	fields, err := fromCrawlFields(append(source.BaseFields, source.Fields...))
	if err != nil {
		return nil, err
	}
	return &Recipe{Format: Format, Rows: &Rows{CSS: base}, Fields: fields}, nil
}

func fromCrawlFields(nodes []*yaml.Node) ([]Field, error) {
	var fields []Field
	for _, node := range nodes {
		if kind := yamlfile.Lookup(node, "type"); kind != nil && kind.Value == "computed" {
			return nil, yamlfile.Errorf(kind, "a computed field runs code, which a recipe never does; remove it")
		}
		var source crawlField
		if err := yamlfile.Decode(node, &source); err != nil {
			return nil, err
		}
		field, err := source.field()
		if err != nil {
			return nil, yamlfile.Errorf(node, "field %q: %w", source.Name, err)
		}
		if field.Type != schema.String {
			if field.Fields, err = fromCrawlFields(source.Fields); err != nil {
				return nil, err
			}
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// field converts all but the nested fields.
func (c crawlField) field() (Field, error) {
	field := Field{Name: c.Name, Type: schema.String}
	locator := Locator{CSS: strings.TrimSpace(c.Selector)}
	if c.Source != "" {
		sibling, ok := strings.CutPrefix(strings.TrimSpace(c.Source), "+")
		if !ok {
			return field, fmt.Errorf(`source %q must start with "+"`, c.Source)
		}
		if locator.Sibling = strings.TrimSpace(sibling); locator.Sibling == "" {
			locator.Sibling = "*"
		}
	}
	switch strings.Join(c.Types, " ") {
	case "nested":
		field.Type = schema.Object
	case "list", "nested_list":
		if locator.CSS == "" {
			return field, errors.New("a list needs a selector")
		}
		if len(c.Fields) == 0 {
			return field, errors.New(`a list needs fields, such as {"name": "value", "type": "text"}`)
		}
		field.Type, field.Rows, locator.CSS = schema.Objects, &Rows{CSS: locator.CSS}, ""
	default:
		var err error
		if locator.Steps, err = c.steps(); err != nil {
			return field, err
		}
		if c.Default != nil && c.Default.Kind == yaml.ScalarNode && !yamlfile.IsNull(c.Default) {
			field.Default = &c.Default.Value
		}
	}
	if field.Type == schema.String || locator.CSS != "" || locator.Sibling != "" {
		field.Locators = []Locator{locator}
	}
	return field, nil
}

func (c crawlField) steps() ([]Step, error) {
	var steps []Step
	for _, kind := range c.Types {
		switch kind {
		case "text":
		case "html":
			steps = append(steps, Step{HTML: true})
		case "attribute":
			if c.Attribute == "" {
				return nil, errors.New(`type attribute needs "attribute"`)
			}
			steps = append(steps, Step{Attribute: strings.ToLower(c.Attribute)})
		case "regex":
			if c.Pattern == "" {
				return nil, errors.New(`type regex needs "pattern"`)
			}
			steps = append(steps, Step{Regex: c.Pattern, Group: c.Group})
		default:
			known := []string{"text", "attribute", "html", "regex", "nested", "list", "nested_list"}
			if slices.Contains(known, kind) {
				return nil, fmt.Errorf("type %s cannot be one of several", kind)
			}
			return nil, fmt.Errorf("unknown type %q%s", kind, yamlfile.Hint(kind, known))
		}
	}
	switch c.Transform {
	case "", "strip": // values are always trimmed
	case "lowercase":
		steps = append(steps, Step{Case: "lower"})
	case "uppercase":
		steps = append(steps, Step{Case: "upper"})
	default:
		return nil, fmt.Errorf("unknown transform %q%s", c.Transform,
			yamlfile.Hint(c.Transform, []string{"lowercase", "uppercase", "strip"}))
	}
	return steps, nil
}
