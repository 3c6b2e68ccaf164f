package learn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// selectorFor returns CSS that selects these elements and no others, resting on the strongest hooks that do so.
func (s *survey) selectorFor(nodes []*html.Node) string {
	own := []string{}
	for _, h := range s.sharedHooks(nodes) {
		own = append(own, tagOf(nodes[0])+h.css)
	}
	own = append(own, tagOf(nodes[0]))
	for _, css := range own[:len(own)-1] {
		if s.selectsJust(css, nodes) {
			return css
		}
	}
	// Climb, and at each level try what the ancestors share, first with any depth between and then step by step.
	between, level := "", nodes
	for range 12 {
		if level = parentsOf(level); level == nil {
			break
		}
		anchors := s.sharedHooks(level)
		if tagStrength(level[0]) >= byWords || level[0].DataAtom == atom.Body {
			anchors = append(anchors, hook{css: level[0].Data})
		}
		for _, anchor := range anchors {
			for _, css := range own {
				for _, joined := range []string{anchor.css + " > " + between + css, anchor.css + " " + css} {
					if s.selectsJust(joined, nodes) {
						return joined
					}
				}
			}
		}
		between = tagOf(level[0]) + " > " + between
	}
	return s.positionalSelector(nodes, own)
}

func tagOf(n *html.Node) string {
	if isIdentifier(n.Data) && n.Data == strings.ToLower(n.Data) {
		return n.Data
	}
	return "*"
}

// positionalSelector counts its way down from the nearest ancestor that can be named.
func (s *survey) positionalSelector(nodes []*html.Node, own []string) string {
	top := nodes[0]
	for !tree.Contains(top, nodes[len(nodes)-1]) {
		top = top.Parent
	}
	below := ""
	for n := nodes[0].Parent; top != nodes[0] && n != top; n = n.Parent {
		below = tagOf(n) + " > " + below
	}
	var steps []string
	for n := top; n.Type == html.ElementNode && !tree.IsData(n); n = n.Parent {
		if at := slices.IndexFunc(s.hooksOf(n), func(h hook) bool { return s.selectsJust(h.css, []*html.Node{n}) }); at >= 0 {
			steps = append(steps, s.hooksOf(n)[at].css)
			break
		}
		if n.DataAtom == atom.Body {
			steps = append(steps, "body")
			break
		}
		steps = append(steps, fmt.Sprintf("%s:nth-of-type(%d)", tagOf(n), positionOf(n)))
	}
	slices.Reverse(steps)
	if top == nodes[0] {
		return strings.Join(steps, " > ")
	}
	prefix := strings.Join(append(steps, below), " > ")
	for _, css := range own {
		if s.selectsJust(prefix+css, nodes) {
			return prefix + css
		}
	}
	if len(nodes) > 2 && s.selectsJust(fmt.Sprintf("%s%s:nth-of-type(n+%d)", prefix, own[0], positionOf(nodes[0])), nodes) {
		return fmt.Sprintf("%s%s:nth-of-type(n+%d)", prefix, own[0], positionOf(nodes[0]))
	}
	if nodes[0].DataAtom == atom.Table && len(nodes) <= 4 {
		each := make([]string, len(nodes))
		for i := range nodes {
			each[i] = s.positionalSelector(nodes[i:i+1], own)
		}
		return strings.Join(each, ", ")
	}
	return prefix + own[0] // rows that hold too few of the fields are left out on replay
}

func positionOf(n *html.Node) int {
	position := 1
	for before := n.PrevSibling; before != nil; before = before.PrevSibling {
		if before.Type == html.ElementNode && before.Data == n.Data {
			position++
		}
	}
	return position
}

func parentsOf(nodes []*html.Node) []*html.Node {
	var parents []*html.Node
	for _, n := range nodes {
		if n.Parent == nil || n.Parent.Type != html.ElementNode || tree.IsData(n.Parent) {
			return nil
		}
		if len(parents) == 0 || parents[len(parents)-1] != n.Parent {
			parents = append(parents, n.Parent)
		}
	}
	return parents
}

func (s *survey) sharedHooks(nodes []*html.Node) []hook {
	shared := slices.DeleteFunc(s.hooksOf(nodes[0]), func(h hook) bool { return h.css[0] != '.' && h.css[0] != '#' && h.css[0] != '[' })
	for _, n := range nodes[1:] {
		if len(shared) == 0 {
			break
		}
		hooks := s.hooksOf(n)
		shared = slices.DeleteFunc(shared, func(h hook) bool { return !slices.Contains(hooks, h) })
	}
	return shared
}

// selectsJust reports whether css selects the nodes, which are in page order, and nothing else that shows text.
func (s *survey) selectsJust(css string, nodes []*html.Node) bool {
	selector, err := cascadia.Parse(css)
	if err != nil || !selector.Match(nodes[0]) || !selector.Match(nodes[len(nodes)-1]) {
		return false
	}
	for _, n := range s.elements {
		if len(nodes) > 0 && n == nodes[0] {
			if nodes = nodes[1:]; !selector.Match(n) {
				return false
			}
		} else if selector.Match(n) && s.facts[n].text > 0 && (n.DataAtom != atom.Tr || !s.isHeaderRow(n)) {
			return false
		}
	}
	return len(nodes) == 0
}
