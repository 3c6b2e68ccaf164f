package learn

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

// family says what a set of elements has in common. Each part that is set narrows it.
type family struct {
	parent *html.Node
	// lineage numbers the chain of tags above, and kin the same chain with its classes.
	lineage, kin int
	tag, mark    string
}

// siblings makes regions of repeated elements: those of one parent, and their cousins in parents of the same build.
func (s *survey) siblings() []*region {
	members := map[family][]*html.Node{}
	var order []family
	join := func(f family, n *html.Node) {
		if members[f] == nil {
			order = append(order, f)
		}
		members[f] = append(members[f], n)
	}
	type step struct {
		above int
		name  string
	}
	numbers := map[step]int{}
	number := func(above int, name string) int {
		if numbers[step{above, name}] == 0 {
			numbers[step{above, name}] = len(numbers) + 1
		}
		return numbers[step{above, name}]
	}
	var walk func(parent *html.Node, lineage, kin int)
	walk = func(parent *html.Node, lineage, kin int) {
		for n := range parent.ChildNodes() {
			f := s.facts[n]
			if f == nil || f.text == 0 || n.DataAtom == atom.Head {
				continue
			}
			hooks := s.hooksOf(n)
			if !tree.IsData(n) && n.DataAtom != atom.Td && n.DataAtom != atom.Th || f.size > 3 && !tree.IsData(n) {
				marks := []string{"", s.leadingLabel(n), leadingChild(n)}
				if strings.Contains(marks[2], "[role") {
					marks[0] = marks[2] // as sturdy as a table's rows, where a count of them is not
				}
				for _, h := range hooks {
					if h.css[0] == '.' || h.css[0] == '[' {
						marks = append(marks, h.css)
						join(family{tag: n.Data, mark: h.css}, n)
						join(family{lineage: lineage, tag: n.Data, mark: h.css}, n)
					}
				}
				slices.Sort(marks)
				for _, mark := range slices.Compact(marks) {
					join(family{parent: parent, tag: n.Data, mark: mark}, n)
					join(family{kin: kin, tag: n.Data, mark: mark}, n)
				}
				join(family{lineage: lineage, tag: n.Data}, n)
			}
			name := n.Data
			if at := slices.IndexFunc(hooks, func(h hook) bool { return h.css[0] == '.' }); at >= 0 {
				name += hooks[at].css
			}
			if n.DataAtom != atom.Table || f.size < hugeTable {
				walk(n, number(lineage, n.Data), number(-kin, name))
			}
		}
	}
	walk(s.doc.Root, 1, 1)

	var regions []*region
	type identity struct {
		first, last *html.Node
		count       int
	}
	seen := map[identity]bool{}
	for _, f := range order {
		nodes := members[f]
		if (nodes[0].DataAtom == atom.Tr && s.isHeaderRow(nodes[0]) || declaresHeader(nodes[0])) && !haveContentBetween(nodes) {
			nodes = nodes[1:]
		}
		if len(nodes) < 2 {
			continue
		}
		id := identity{nodes[0], nodes[len(nodes)-1], len(nodes)}
		if seen[id] || nest(nodes) {
			continue
		}
		seen[id] = true
		locator := recipe.Rows{}
		if strings.HasPrefix(f.mark, ":") {
			locator.CSS = f.mark
		}
		if !s.isWholeTable(nodes) {
			regions = append(regions, &region{locator: locator, starts: nodes, rows: replay.RowsAt(s.doc, nodes, false, false)})
		}
		if locator.CSS == "" && nodes[0].DataAtom != atom.Tr && s.mayBeHeader(nodes) {
			regions = append(regions, &region{starts: nodes[1:], rows: replay.RowsAt(s.doc, nodes[1:], false, false), beheaded: true})
		}
		if locator.Span = true; haveContentBetween(nodes) {
			regions = append(regions, &region{locator: locator, starts: nodes, rows: replay.RowsAt(s.doc, nodes, true, false)})
		}
	}
	return regions
}

// leadingChild returns a test for what a plain paragraph or table row starts with, where that may start a record.
func leadingChild(n *html.Node) string {
	first := n.FirstChild
	for first != nil && tree.IsBlank(first) {
		first = first.NextSibling
	}
	switch {
	case first == nil || first.Type != html.ElementNode || !tree.IsBlock(n):
	case tree.Attr(first, "role") == "gridcell" || tree.Attr(first, "role") == "cell":
		return `:haschild([role="` + tree.Attr(first, "role") + `"])`
	case n.DataAtom == atom.Tr && tree.Attr(first, "colspan") != "":
		return ":haschild(" + first.Data + "[colspan])"
	case first.DataAtom == atom.B || first.DataAtom == atom.Strong || first.DataAtom == atom.Th || tree.HeadingLevel(first) > 0:
		return ":haschild(" + first.Data + ")"
	}
	return ""
}

// hugeTable is the number of elements past which a table is read as a table and no other way.
const hugeTable = 30000

// leadingLabel returns a test for the label that a paragraph starts with, as in "Company: Acme".
// Where records are runs of plain paragraphs, such a label is all that marks their start.
func (s *survey) leadingLabel(n *html.Node) string {
	if f := s.facts[n]; f.text > 300 || f.size > 6 || !tree.IsBlock(n) {
		return ""
	}
	label, _, found := strings.Cut(s.text(n), ":")
	if !found || len(label) < 3 || len(label) > 30 || strings.ContainsFunc(label, func(r rune) bool { return r != ' ' && (r|0x20 < 'a' || r|0x20 > 'z') }) {
		return ""
	}
	return `:matches(^\s*` + label + `:)`
}

func (s *survey) isWholeTable(nodes []*html.Node) bool {
	table := tree.Enclosing(nodes[0], atom.Table)
	if nodes[0].DataAtom != atom.Tr || table == nil || tree.Enclosing(nodes[len(nodes)-1], atom.Table) != table {
		return false
	}
	body := replay.BodyRows(s.doc.Grid(table))
	held := 0
	for _, n := range nodes {
		if held < len(body) && body[held].First == n {
			held++
		}
	}
	return held == len(body) && held > 1
}

func (s *survey) isHeaderRow(tr *html.Node) bool {
	row := replay.RowsAt(s.doc, []*html.Node{tr}, false, false)[0]
	return row.Grid != nil && row.Cells.Kind == tree.HeaderRow
}

func nest(nodes []*html.Node) bool {
	for i := 1; i < len(nodes); i++ {
		if nodes[i].Parent != nodes[i-1].Parent && tree.Contains(nodes[i-1], nodes[i]) {
			return true
		}
	}
	return false
}

// haveContentBetween reports whether most of the nodes are followed by siblings that show text before the next comes.
func haveContentBetween(nodes []*html.Node) bool {
	followed, adjacent := 0, 0
	for i, n := range nodes[:len(nodes)-1] {
		if nodes[i+1].Parent == n.Parent {
			adjacent++
		}
		for next := n.NextSibling; next != nil && next != nodes[i+1]; next = next.NextSibling {
			if !tree.IsBlank(next) {
				followed++
				break
			}
		}
	}
	return 2*followed > len(nodes)-1 && 2*adjacent >= len(nodes)-1
}
