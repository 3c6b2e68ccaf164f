// Package yamlfile reads the YAML and JSON files that people write by hand. Its errors give the line, and suggest
// the key or word that was meant.
package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/net/html/charset"
)

// ErrEmpty says that a file holds nothing but comments and space.
var ErrEmpty = errors.New("the file is empty")

// Parse returns a file's documents: those of YAML, or JSON values one after another. Aliases and merge keys are
// resolved. An empty file is an error.
func Parse(data []byte) ([]*yaml.Node, error) {
	if !utf8.Valid(data) {
		encoding, _, _ := charset.DetermineEncoding(data, "")
		var err error
		if data, err = encoding.NewDecoder().Bytes(data); err != nil {
			return nil, fmt.Errorf("decode text: %w", err)
		}
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	data = withoutLines(data, func(line []byte) bool { return bytes.HasPrefix(line, []byte("```")) }) // pasted from Markdown
	isComment := func(line []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(line), []byte("//")) }
	// The YAML parser refuses some valid JSON, such as an escaped surrogate pair.
	documents, ok := parseJSON(withoutLines(data, isComment))
	if !ok {
		var err error
		if documents, err = parseYAML(data); err != nil {
			return nil, err
		}
	}
	if len(documents) == 0 {
		return nil, ErrEmpty
	}
	return documents, nil
}

// withoutLines blanks some lines, so that the others keep their numbers.
func withoutLines(data []byte, drop func(line []byte) bool) []byte {
	kept := make([]byte, 0, len(data))
	for line := range bytes.Lines(data) {
		if drop(line) {
			line = []byte("\n")
		}
		kept = append(kept, line...)
	}
	return kept
}

// unseenCause points to the white space that may have caused a syntax error, since nobody can see it.
func unseenCause(data []byte) string {
	for i, line := range bytes.Split(data, []byte("\n")) {
		switch indented := bytes.TrimLeft(line, " "); {
		case bytes.HasPrefix(indented, []byte("\t")):
			return fmt.Sprintf(" (line %d is indented with a tab, where YAML needs spaces)", i+1)
		case bytes.HasPrefix(indented, []byte("\u00a0")) || bytes.Contains(line, []byte(":\u00a0")):
			return fmt.Sprintf(" (line %d has a no-break space, where YAML needs a plain one)", i+1)
		}
	}
	return ""
}

// Errorf returns an error that starts with the node's line.
func Errorf(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", node.Line, fmt.Errorf(format, args...))
}

// IsNull reports whether a value was left out or written as null.
func IsNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

// Lookup returns the value of a mapping's key, spelt in any way that Decode accepts, or nil.
func Lookup(mapping *yaml.Node, key string) *yaml.Node {
	if mapping.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if fold(pair[0].Value) == fold(key) {
			return pair[1]
		}
	}
	return nil
}

func parseYAML(data []byte) ([]*yaml.Node, error) {
	const aliasAllowance = 100_000
	budget := len(data) + aliasAllowance
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var documents []*yaml.Node
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, fmt.Errorf("not valid JSON or YAML: %s%s", strings.TrimPrefix(err.Error(), "yaml: "), unseenCause(data))
		}
		if err := resolve(&document, &budget, 0); err != nil {
			return nil, err
		}
		if root := document.Content[0]; !IsNull(root) {
			documents = append(documents, root)
		}
	}
}

const maxDepth = 200

// resolve replaces aliases by what they name. The budget stops aliases that multiply.
func resolve(node *yaml.Node, budget *int, depth int) error {
	if *budget--; *budget < 0 || depth > maxDepth {
		return Errorf(node, "values nest too deep, or aliases repeat too often")
	}
	for i, child := range node.Content {
		if child.Kind == yaml.AliasNode {
			node.Content[i] = child.Alias
		}
		if err := resolve(node.Content[i], budget, depth+1); err != nil {
			return err
		}
	}
	if node.Kind == yaml.MappingNode {
		return merge(node)
	}
	return nil
}

// merge replaces a mapping's << key by the pairs that it names and the mapping lacks.
func merge(mapping *yaml.Node) error {
	var own, sources []*yaml.Node
	present := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		switch {
		case pair[0].ShortTag() != "!!merge":
			own, present[pair[0].Value] = append(own, pair...), true
		case pair[1].Kind == yaml.SequenceNode:
			sources = append(sources, pair[1].Content...)
		default:
			sources = append(sources, pair[1])
		}
	}
	for _, source := range sources {
		if source.Kind != yaml.MappingNode {
			return Errorf(source, "<< takes keys with values")
		}
		for pair := range slices.Chunk(source.Content, 2) {
			if !present[pair[0].Value] {
				own, present[pair[0].Value] = append(own, pair...), true
			}
		}
	}
	mapping.Content = own
	return nil
}

func parseJSON(data []byte) (documents []*yaml.Node, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var open []*yaml.Node
	line, counted := 1, int64(0)
	for len(open) <= maxDepth {
		token, err := decoder.Token()
		if err != nil {
			return documents, errors.Is(err, io.EOF) && len(open) == 0
		}
		line += bytes.Count(data[counted:decoder.InputOffset()], []byte("\n"))
		counted = decoder.InputOffset()

		node := &yaml.Node{Kind: yaml.ScalarNode, Line: line}
		switch token {
		case json.Delim('}'), json.Delim(']'):
			open = open[:len(open)-1]
			continue
		case json.Delim('{'):
			node.Kind = yaml.MappingNode
		case json.Delim('['):
			node.Kind = yaml.SequenceNode
		case nil:
			node.Value = "null"
		default:
			if text, isString := token.(string); isString {
				node.Tag, node.Style, node.Value = "!!str", yaml.DoubleQuotedStyle, text
			} else {
				node.Value = fmt.Sprint(token)
			}
		}
		if len(open) == 0 {
			documents = append(documents, node)
		} else {
			parent := open[len(open)-1]
			parent.Content = append(parent.Content, node)
		}
		if node.Kind != yaml.ScalarNode {
			open = append(open, node)
		}
	}
	return nil, false
}
