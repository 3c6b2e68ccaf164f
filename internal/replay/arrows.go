package replay

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
)

// settleArrows gives its sign to a change that has only an arrow for one. Beside a price or a rank an arrow shows a
// trend, so the field has to be called a change. One that is in every row opens a menu, so some have to point up.
func (c *Column) settleArrows() {
	name := c.Field.Name[strings.LastIndexByte(c.Field.Name, '_')+1:]
	isSigned := func(cell Cell) bool { return cell.Value != nil && strings.ContainsAny(cell.Texts[0], "+-−–") }
	if name != "change" && name != "chg" && name != "delta" || slices.ContainsFunc(c.Cells, isSigned) {
		return
	}
	var falling []*Cell
	rising := 0
	for i := range c.Cells {
		// In a longer text the arrow may belong to another number.
		cell := &c.Cells[i]
		if cell.Value == nil || cell.Node == nil || tree.IsData(cell.Node) || strings.ContainsFunc(tree.Text(cell.Element()), unicode.IsLetter) {
			continue
		}
		if points(cell.Element(), "▲↑▴", "up", "increase") {
			rising++
		} else if points(cell.Element(), "▼↓", "down", "decrease") {
			falling = append(falling, cell)
		}
	}
	if rising == 0 {
		return
	}
	for _, cell := range falling {
		switch value := cell.Value.(type) {
		case int64:
			cell.Value = min(value, -value)
		case float64:
			cell.Value = min(value, 0-value)
		}
	}
}

// points reports an element with one of the arrows in its text, or one of the words in the name of a picture or a class.
func points(element *html.Node, arrows string, words ...string) (found bool) {
	isWord := func(word string) bool { return slices.Contains(words, strings.ToLower(word)) }
	tree.Walk(element, func(n *html.Node) bool {
		for _, a := range n.Attr {
			if a.Key == "class" || a.Key == "alt" || a.Key == "src" {
				found = found || slices.ContainsFunc(strings.FieldsFunc(a.Val, func(r rune) bool { return !unicode.IsLetter(r) }), isWord)
			}
		}
		found = found || n.Type == html.TextNode && strings.ContainsAny(n.Data, arrows)
		return !found
	})
	return found
}
