package read

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// widestDataTable keeps objects with hardly a key in common from making a huge, empty table.
const widestDataTable = 100

// layOutData shows JSON or XML as HTML: a run of flat objects as a table, anything else as nested lists.
func layOutData(n *html.Node) *html.Node {
	block := element(atom.Div)
	var list *html.Node
	addItem := func(key string, value *html.Node) {
		if list == nil {
			list = element(atom.Ul)
			block.AppendChild(list)
		}
		list.AppendChild(element(atom.Li, textNode(key+": "), value))
	}
	for _, a := range xmlAttributes(n) {
		addItem(a.Key, textNode(a.Val))
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if !tree.IsData(child) {
			block.AppendChild(clone(child))
			continue
		}
		run := runFrom(child)
		child = run[len(run)-1]
		if table := tabulate(run); table != nil {
			block.AppendChild(table)
			list = nil
			continue
		}
		for _, member := range run {
			if isScalar(member) {
				addItem(member.Data, textNode(tree.Text(member)))
			} else {
				addItem(member.Data, layOutData(member))
			}
		}
	}
	return block
}

// xmlAttributes leaves out the tree's own marks and namespace declarations.
func xmlAttributes(n *html.Node) []html.Attribute {
	return slices.DeleteFunc(slices.Clone(n.Attr), func(a html.Attribute) bool {
		return strings.HasPrefix(a.Key, "#") || strings.HasPrefix(a.Key, "xmlns")
	})
}

// runFrom returns first and the siblings with its name that directly follow it.
func runFrom(first *html.Node) []*html.Node {
	run := []*html.Node{first}
	for n := first.NextSibling; n != nil; n = n.NextSibling {
		if tree.IsData(n) && n.Data == first.Data {
			run = append(run, n)
		} else if n.Type != html.TextNode || !tree.IsBlank(n) {
			break
		}
	}
	return run
}

func isScalar(n *html.Node) bool {
	return (n.FirstChild == nil || n.FirstChild == n.LastChild && n.FirstChild.Type == html.TextNode) && len(xmlAttributes(n)) == 0
}

// tabulate returns nil unless there are several objects, and every value in them is a scalar.
func tabulate(objects []*html.Node) *html.Node {
	if len(objects) < 2 {
		return nil
	}
	header := element(atom.Tr)
	table := element(atom.Table, element(atom.Caption, textNode(objects[0].Data)), element(atom.Thead, header))
	var keys []string
	for _, object := range objects {
		values := map[string]string{}
		members := xmlAttributes(object)
		for member := range object.ChildNodes() {
			if tree.IsData(member) && isScalar(member) {
				members = append(members, html.Attribute{Key: member.Data, Val: tree.Text(member)})
			} else if member.Type != html.TextNode || !tree.IsBlank(member) {
				return nil
			}
		}
		for _, member := range members {
			if earlier, repeated := values[member.Key]; repeated {
				member.Val = earlier + ", " + member.Val
			} else if !slices.Contains(keys, member.Key) {
				keys = append(keys, member.Key)
				header.AppendChild(element(atom.Th, textNode(member.Key)))
			}
			if values[member.Key] = member.Val; len(keys) > widestDataTable {
				return nil
			}
		}
		row := element(atom.Tr)
		for _, key := range keys {
			row.AppendChild(element(atom.Td, textNode(values[key])))
		}
		table.AppendChild(row)
	}
	return table
}
