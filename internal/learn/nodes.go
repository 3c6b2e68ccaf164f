package learn

import (
	"slices"
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// Node is one text of the page.
type Node struct {
	ID string
	// Key is the name that it has in JSON or XML, and Link the address of the link that it is in.
	Key, Text, Link string
}

const (
	// nodesSize bounds the list of nodes, in bytes.
	nodesSize = 12000
	// ShownText is how many characters of a node's text count towards that size.
	ShownText = 200
	// alikeNodes is how many texts in like places are listed, so that a long listing leaves room for what follows it.
	alikeNodes = 40
)

// Nodes lists the page's texts in order, for where no column will do. If not all fit, menus and sidebars go first.
func (m *Menu) Nodes() []Node {
	var texts []*html.Node
	alike := map[string]int{}
	tree.Walk(m.survey.doc.Root, func(n *html.Node) bool {
		if n.Type == html.TextNode && !tree.IsBlank(n) {
			place := lineageOf(n)
			if alike[place]++; alike[place] <= alikeNodes {
				texts = append(texts, n)
			}
		}
		return n.Type != html.ElementNode || tree.IsData(n) || !tree.Unseen(n) && n.DataAtom != atom.Select
	})
	links := slices.ContainsFunc(m.Fields, func(f schema.Field) bool { return f.Type == schema.URL })
	kept, size := map[*html.Node]Node{}, 0
	for _, away := range []bool{false, true} {
		for _, n := range texts {
			if size < nodesSize && away == (m.survey.of(n).zone&(inChrome|inAside) != 0) {
				node := nodeOf(n, links)
				kept[n], size = node, size+lineOverhead+len(node.Key)+len(tree.Shorten(node.Text, ShownText))+len(tree.Shorten(node.Link, ShownText))
			}
		}
	}
	var nodes []Node
	m.nodes = map[string]Node{}
	for _, n := range texts {
		if node, ok := kept[n]; ok {
			node.ID = "N" + strconv.Itoa(len(nodes)+1)
			nodes, m.nodes[node.ID] = append(nodes, node), node
		}
	}
	return nodes
}

func nodeOf(n *html.Node, withLink bool) Node {
	node := Node{Text: tree.Collapse(n.Data)}
	if tree.IsData(n.Parent) {
		node.Key = tree.Shorten(n.Parent.Data, 40)
	} else if link := tree.Enclosing(n, atom.A); link != nil && withLink {
		node.Link = tree.Attr(link, "href")
	}
	return node
}

// lineageOf is equal for texts whose nearest elements have the same tags and classes.
func lineageOf(n *html.Node) (lineage string) {
	for range 5 {
		if n = n.Parent; n == nil {
			break
		}
		lineage += n.Data + "." + tree.Attr(n, "class") + " "
	}
	return lineage
}
