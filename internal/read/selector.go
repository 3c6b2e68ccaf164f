package read

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// selectors writes short CSS selectors that match one element of a page.
type selectors struct {
	byID     map[string]*html.Node
	commands []*html.Node
	uses     map[string]int // how many elements each short selector matches
	paths    tree.Pather
}

func newSelectors(root *html.Node) *selectors {
	s := &selectors{byID: map[string]*html.Node{}, uses: map[string]int{}}
	for n := range root.Descendants() {
		if n.DataAtom == atom.Command {
			s.commands = append(s.commands, n)
		}
		if id := tree.Attr(n, "id"); id != "" && s.byID[id] == nil {
			s.byID[id] = n
		}
		for _, selector := range shortSelectors(n) {
			s.uses[selector]++
		}
	}
	return s
}

// shortSelectors lists the selectors that name an element by what it is, the best first.
func shortSelectors(n *html.Node) []string {
	var short []string
	if id := tree.Attr(n, "id"); isIdentifier(id) {
		short = append(short, "#"+id)
	} else if id != "" {
		short = append(short, attributeSelector("id", id))
	}
	if name := tree.Attr(n, "name"); name != "" {
		named := n.Data + attributeSelector("name", name)
		short = append(short, named)
		if value := tree.Attr(n, "value"); value != "" && len(value) < 80 && tree.Attr(n, "type") != "password" {
			short = append(short, named+attributeSelector("value", value))
		}
	}
	return short
}

func isIdentifier(id string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	return id != "" && strings.Contains(letters, id[:1]) && strings.Trim(id, letters+"0123456789-") == ""
}

var cssEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\a `, "\r", `\d `, "\f", `\c `)

func attributeSelector(name, value string) string {
	return "[" + name + `="` + cssEscapes.Replace(value) + `"]`
}

// of names n, or else leads to it from the nearest ancestor that can be named.
func (s *selectors) of(n *html.Node) string {
	steps := strings.Split(s.paths.Path(n), " > ")
	for i := len(steps) - 1; i > 0; i, n = i-1, n.Parent {
		for _, selector := range shortSelectors(n) {
			if s.uses[selector] == 1 {
				steps[i] = selector
				return strings.Join(steps[i:], " > ")
			}
		}
		steps[i] = strings.Replace(steps[i], n.Data, strings.ReplaceAll(n.Data, ":", `\:`), 1) // as in <asp:panel>
	}
	return strings.Join(steps, " > ")
}
