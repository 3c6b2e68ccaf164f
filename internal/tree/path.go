package tree

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// Pather writes the paths of nodes. It remembers positions, so that the paths of a long table take linear time.
type Pather struct{ positions map[*html.Node]int }

// Path returns a CSS selector for an HTML node, and a path of keys for a data node.
func (p *Pather) Path(n *html.Node) string {
	if n.Type == html.TextNode {
		n = n.Parent
	}
	separator, open, shut := " > ", ":nth-of-type(", ")"
	if IsData(n) {
		separator, open, shut = "/", "[", "]"
	}
	var steps []string
	for ; n != nil && n.Type == html.ElementNode; n = n.Parent {
		step := n.Data
		if position := p.position(n); position > 0 {
			step += open + strconv.Itoa(position) + shut
		}
		steps = append(steps, step)
	}
	slices.Reverse(steps)
	return strings.Join(steps, separator)
}

// position counts from 1 among the siblings with n's tag, and is 0 when there is no other.
func (p *Pather) position(n *html.Node) int {
	if position, known := p.positions[n]; known || n.Parent == nil {
		return position
	}
	if p.positions == nil {
		p.positions = map[*html.Node]int{}
	}
	count := 0
	for c := n.Parent.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.ElementNode && c.Data == n.Data {
			count++
			p.positions[c] = count
		}
	}
	if count == 1 {
		p.positions[n] = 0
	}
	return p.positions[n]
}
