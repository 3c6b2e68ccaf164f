package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/reweave/reweave/internal/yamlfile"
)

// IsEmpty reports whether the sample holds no value.
func (s Sample) IsEmpty() bool { return s.Text == "" && len(s.List) == 0 && len(s.Objects) == 0 }

// MarshalYAML gives the one part that is set. Scalars are always written as text.
func (s Sample) MarshalYAML() (any, error) {
	switch {
	case len(s.Objects) > 0:
		return s.Objects, nil
	case len(s.List) > 0:
		return s.List, nil
	}
	return s.Text, nil
}

// MarshalJSON gives the one part that is set. Scalars are always written as text.
func (s Sample) MarshalJSON() ([]byte, error) {
	part, err := s.MarshalYAML()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(part); err != nil {
		return nil, fmt.Errorf("encode example: %w", err)
	}
	return bytes.TrimSpace(out.Bytes()), nil
}

// UnmarshalYAML keeps scalars as they were typed: 007 and 1.10 stay so.
func (s *Sample) UnmarshalYAML(node *yaml.Node) error {
	*s = Sample{}
	isMapping := func(n *yaml.Node) bool { return n.Kind == yaml.MappingNode }
	switch {
	case node.Kind == yaml.ScalarNode:
		return yamlfile.Decode(node, &s.Text)
	case isMapping(node) || slices.ContainsFunc(node.Content, isMapping):
		return yamlfile.Decode(node, &s.Objects)
	}
	return yamlfile.Decode(node, &s.List)
}

// UnmarshalJSON keeps scalars as they were typed: 1.10 stays so.
func (s *Sample) UnmarshalJSON(data []byte) error { return unmarshalJSON(data, s) }

// UnmarshalYAML leaves out the values that are null or empty.
func (e *Example) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return yamlfile.Errorf(node, "an example must be field names with values")
	}
	if err := yamlfile.Decode(node, (*map[string]Sample)(e)); err != nil {
		return err
	}
	maps.DeleteFunc(*e, func(_ string, sample Sample) bool { return sample.IsEmpty() })
	return nil
}

// UnmarshalJSON leaves out the values that are null or empty.
func (e *Example) UnmarshalJSON(data []byte) error { return unmarshalJSON(data, e) }

func unmarshalJSON(data []byte, target yaml.Unmarshaler) error {
	documents, err := yamlfile.Parse(data)
	if err != nil {
		return err
	}
	return yamlfile.Decode(documents[0], target)
}
