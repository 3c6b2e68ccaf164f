package read

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"go.yaml.in/yaml/v3"
	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/yamlfile"
)

// ErrUnknownLayout is a reader's answer to a page that is like none it knows.
var ErrUnknownLayout = errors.New("the page has a layout that the reader does not know")

// layout is one kind of page on a host, as a readers file declares it.
type layout struct {
	Path     string   `yaml:"path"`
	When     selector `yaml:"when"`
	Title    picker   `yaml:"title"`
	Author   picker   `yaml:"author"`
	Date     picker   `yaml:"date"`
	Language picker   `yaml:"language"`
	Body     selector `yaml:"body"`
	Remove   selector `yaml:"remove"`
}

// ParseReaders reads a YAML map from a host to its layout, or to a list of layouts of which the first to fit is used.
func ParseReaders(file []byte) (Readers, error) {
	documents, err := yamlfile.Parse(file)
	if err != nil {
		return nil, err
	}
	declared := map[string]layouts{}
	for _, document := range documents {
		var more map[string]layouts
		if err := yamlfile.Decode(document, &more); err != nil {
			return nil, err
		}
		maps.Copy(declared, more)
	}
	readers := Readers{}
	for host, known := range declared {
		if strings.Contains(host, "/") || len(known) == 0 {
			return nil, fmt.Errorf("%q: want a bare host, such as example.org, with a layout under it", host)
		}
		readers[strings.ToLower(host)] = known.read
	}
	return readers, nil
}

type layouts []layout

func (l layouts) read(address *url.URL, root *html.Node) (*Content, error) {
	for _, layout := range l {
		if !strings.HasPrefix(address.Path, layout.Path) || layout.When.Selector != nil && layout.When.MatchFirst(root) == nil {
			continue
		}
		content := &Content{Metadata: Metadata{
			Title: layout.Title.pick(root), Author: layout.Author.pick(root),
			Date: layout.Date.pick(root), Language: layout.Language.pick(root),
		}}
		kept := clone(root)
		if layout.Remove.Selector != nil {
			remove(kept, layout.Remove.Match)
		}
		tree.Walk(kept, func(n *html.Node) bool {
			if layout.Body.Selector != nil && !layout.Body.Match(n) {
				return true
			}
			content.Body = append(content.Body, revealed(n))
			return false
		})
		if content.Body != nil {
			return content, nil
		}
	}
	return nil, ErrUnknownLayout
}

// revealed drops what hides a copied element. Content that a reader names is wanted, though a script would show it.
func revealed(n *html.Node) *html.Node {
	n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "style" || a.Key == "hidden" })
	return n
}

// selector is a CSS selector, or a list of them, in a readers file.
type selector struct{ cascadia.Selector }

func (s *selector) UnmarshalYAML(node *yaml.Node) (err error) {
	var list []string
	if err := yamlfile.Decode(node, &list); err != nil {
		return err
	}
	if s.Selector, err = cascadia.Compile(strings.Join(list, ",")); err != nil {
		return yamlfile.Errorf(node, "selector %q: %w", strings.Join(list, ","), err)
	}
	return nil
}

// picker finds one value: a selector alone, or one with an attribute or a regex.
type picker struct {
	css       selector
	attribute string
	regex     *regexp.Regexp
}

func (p *picker) UnmarshalYAML(node *yaml.Node) (err error) {
	if node.Kind != yaml.MappingNode {
		return p.css.UnmarshalYAML(node)
	}
	var declared struct {
		CSS       selector `yaml:"css"`
		Attribute string   `yaml:"attribute"`
		Regex     string   `yaml:"regex"`
	}
	if err := yamlfile.Decode(node, &declared); err != nil {
		return err
	}
	if declared.CSS.Selector == nil {
		return yamlfile.Errorf(node, "an attribute or a regex needs css beside it")
	}
	p.css, p.attribute = declared.CSS, declared.Attribute
	if declared.Regex != "" {
		p.regex, err = regexp.Compile(declared.Regex)
	}
	return err
}

// pick returns the first value that a match gives.
func (p *picker) pick(root *html.Node) string {
	if p.css.Selector == nil {
		return ""
	}
	for _, n := range p.css.MatchAll(root) {
		value := cmp.Or(tree.Text(n), tree.Attr(n, "content"))
		if p.attribute != "" {
			value = tree.Attr(n, p.attribute)
		}
		if p.regex != nil {
			groups := p.regex.FindStringSubmatch(value)
			if groups == nil {
				continue
			}
			value = groups[min(1, len(groups)-1)]
		}
		if value != "" {
			return value
		}
	}
	return ""
}
