package learn

import (
	"slices"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

// dataRegions makes regions of the arrays in JSON and the repeated elements in XML. Arrays in the items of an
// array are one region, and so are the values of an object that is keyed by id.
func (s *survey) dataRegions(root *html.Node, found func(*region)) {
	var walk func(holders []*html.Node, path string)
	walk = func(holders []*html.Node, path string) {
		children := map[string][]*html.Node{}
		var names []string
		repeated := map[string]bool{}
		for _, holder := range holders {
			keyed := isKeyedByID(holder)
			for n := range holder.ChildNodes() {
				if !tree.IsData(n) || n.FirstChild == nil && len(n.Attr) < 2 {
					continue
				}
				name := "*"
				if !keyed {
					name = replay.PathStep(n.Data, 1)
				}
				if known := children[name]; known == nil {
					names = append(names, name)
				} else if known[len(known)-1].Parent == holder {
					repeated[name] = true
				}
				children[name], repeated[name] = append(children[name], n), repeated[name] || tree.InList(n)
			}
		}
		for _, name := range names {
			step := path + name
			if repeated[name] && name != "*" {
				step += "[*]"
			}
			if describesColumns(children[name][0]) {
				continue
			}
			if repeated[name] {
				found(&region{locator: recipe.Rows{Data: step}, rows: replay.RowsAt(s.doc, children[name], false, false)})
			}
			walk(children[name], step+"/")
		}
	}
	walk([]*html.Node{root}, "")
}

// describesColumns reports an item of the list of fields that some APIs send beside their records.
func describesColumns(item *html.Node) bool {
	if item.Data != "fields" && item.Data != "columns" || !tree.InList(item) || tree.Child(item, "type") == nil {
		return false
	}
	return slices.ContainsFunc([]string{"features", "records", "rows", "results"}, func(key string) bool {
		return tree.Child(item.Parent, key) != nil || tree.HasEmptyList(item.Parent, key)
	})
}

// isKeyedByID reports an object whose values are three or more objects with the same keys.
func isKeyedByID(n *html.Node) bool {
	first, alike, total := n.FirstChild, 0, 0
	if first == nil || first.FirstChild == nil || !tree.IsData(first.FirstChild) || first.NextSibling == nil || first.NextSibling.Data == first.Data {
		return false
	}
	for c := range n.ChildNodes() {
		if total++; c.FirstChild != nil && c.FirstChild.Data == first.FirstChild.Data && !tree.InList(c) {
			alike++
		}
	}
	return alike >= 3 && 10*alike >= 8*total
}
