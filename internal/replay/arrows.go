package replay

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
)

// settleArrows gives its sign to a change that has only an arrow or a colour for one. Beside a price or a rank the
// same arrow shows a trend, so the field or its header has to call the number a change.
func (c *Column) settleArrows() {
	names := c.Field.Name
	if len(c.Field.Locators) > 0 {
		names += " " + c.Field.Locators[0].Column + " " + c.Field.Locators[0].Label
	}
	isSigned := func(cell Cell) bool { return cell.Value != nil && strings.ContainsAny(cell.Texts[0], "+-−–") }
	if !hasWord(names, "change", "chg", "delta", "growth", "variation") || slices.ContainsFunc(c.Cells, isSigned) {
		return
	}
	for i := range c.Cells {
		cell := &c.Cells[i]
		if cell.Value == nil || cell.Node == nil || tree.IsData(cell.Node) || !pointsDown(cell) {
			continue
		}
		switch value := cell.Value.(type) {
		case int64:
			cell.Value = min(value, -value)
		case float64:
			cell.Value = min(value, 0-value)
		}
	}
}

func pointsDown(cell *Cell) (down bool) {
	tree.Walk(cell.Element(), func(n *html.Node) bool {
		for _, a := range n.Attr {
			isName := a.Key == "class" || a.Key == "alt" || a.Key == "src" || a.Key == "aria-label"
			down = down || isName && hasWord(a.Val, "down", "negative", "neg", "minus", "decrease") && !hasWord(a.Val, "drop", "hidden", "sm", "md", "lg")
		}
		down = down || n.Type == html.TextNode && strings.ContainsAny(n.Data, "▼↓▾")
		return !down
	})
	return down
}

func hasWord(text string, words ...string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.ContainsFunc(words, func(wanted string) bool { return strings.EqualFold(word, wanted) }) {
			return true
		}
	}
	return false
}
