package learn

import (
	"slices"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
)

// readsFirstOfGroup reports a row in which the part that holds the fields is followed by another just like it.
// Such a row is a group of records, of which only the first would be read.
func (t *trial) readsFirstOfGroup() bool {
	if t.region.single || t.region.grids != nil {
		return false
	}
	for row, whole := range t.region.sample {
		var values []*html.Node
		for _, c := range t.chosen {
			if c != nil && c.isOwn() && !c.list && c.keys[row] != "" && c.matches[row].First != whole.First && !slices.ContainsFunc(values, func(n *html.Node) bool { return tree.Contains(n, c.matches[row].First) }) {
				if n := c.matches[row].First; n.Type == html.ElementNode && tree.Attr(n, "class") != "" {
					values = append(values, n)
				}
			}
		}
		if len(values) < 2 || 3*len(values) < 2*t.found() {
			continue
		}
		part := values[0]
		for slices.ContainsFunc(values, func(n *html.Node) bool { return !tree.Contains(part, n) }) {
			part = part.Parent
		}
		isInside := false
		whole.Walk(func(n *html.Node) bool {
			isInside = isInside || n == part.Parent
			return !isInside
		})
		if twin := beside(part, true); isInside && twin != nil && isAlike(part, twin) && t.text(twin) != t.text(part) && hasLikeOfEach(twin, values) {
			return true
		}
	}
	return false
}

func isAlike(a, b *html.Node) bool {
	return a.Data == b.Data && tree.Attr(a, "class") == tree.Attr(b, "class")
}

func hasLikeOfEach(part *html.Node, values []*html.Node) bool {
	lacking := slices.Clone(values)
	for n := range part.Descendants() {
		lacking = slices.DeleteFunc(lacking, func(value *html.Node) bool { return isAlike(n, value) })
	}
	return len(lacking) == 0
}
