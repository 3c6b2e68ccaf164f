package verify

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// GoesByPosition reports a locator whose last step has only a tag and a place among its siblings to go by.
func GoesByPosition(l recipe.Locator) bool {
	last := l.CSS[strings.LastIndexAny(l.CSS, " >")+1:]
	return l.Data == "" && (l.Path != "" || last != "" && !strings.ContainsAny(l.CSS[len(l.CSS)-len(last):], ".#[:\""))
}

// isPinned reports a field that is read by position, with only a class to show that it is still there.
func isPinned(f *recipe.Field) bool {
	if len(f.Locators) != 2 || !f.Locators[1].CheckOnly {
		return false
	}
	pin := f.Locators[1]
	return strings.HasPrefix(pin.CSS, ".") && pin.Path+pin.Column+pin.Label == "" && GoesByPosition(f.Locators[0])
}

// Slipped returns the first row in which a value that is read by position has given way to its neighbour, or -1.
// Such a row has more or fewer of these elements than most, and a value unlike theirs.
func Slipped(t schema.Type, elements []*html.Node, texts []string) int {
	counts, usual := make([]int, len(elements)), newFrequencies[int]()
	for i, n := range elements {
		if n != nil && n.Type == html.ElementNode && texts[i] != "" && !tree.IsData(n) {
			counts[i] = likeSiblings(n)
			usual.add(counts[i])
		}
	}
	if usual.most == usual.all {
		return -1
	}
	marks := newFrequencies[string]()
	for i, count := range counts {
		if count == usual.top {
			marks.add(markOf(t, elements[i], texts[i]))
		}
	}
	if marks.most < 2 || 10*marks.most < 9*marks.all {
		return -1
	}
	for i, count := range counts {
		if count > 0 && count != usual.top && markOf(t, elements[i], texts[i]) != marks.top {
			return i
		}
	}
	return -1
}

// likeSiblings counts, up to a few, the elements of n's tag beside it.
func likeSiblings(n *html.Node) (count int) {
	const most = 50
	for other, steps := n.Parent.FirstChild, 0; other != nil && steps < most; other, steps = other.NextSibling, steps+1 {
		if other.Type == html.ElementNode && other.Data == n.Data {
			count++
		}
	}
	return max(1, count)
}

// markOf is what the values of one field have in common: a link's words, a number's unit, or whether a text is an amount or an age.
func markOf(t schema.Type, n *html.Node, text string) string {
	switch t {
	case schema.URL:
		return tree.Fold(tree.Text(n))
	case schema.Int, schema.Float:
		return strings.TrimSuffix(unitOf(text), "s")
	case schema.String:
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) }) && len(text) < 40 {
			return "amount"
		}
		if strings.HasSuffix(text, " ago") {
			return "age"
		}
	}
	return ""
}

func (c *checker) checkSlips(column *replay.Column) {
	if len(column.Field.Locators) == 0 || !GoesByPosition(column.Field.Locators[0]) {
		return
	}
	elements, raw := make([]*html.Node, len(column.Cells)), make([]string, len(column.Cells))
	for i := range column.Cells {
		if cell := &column.Cells[i]; cell.Value != nil && len(cell.Texts) == 1 {
			elements[i], raw[i] = cell.Node, cell.Texts[0]
		}
	}
	if row := Slipped(column.Field.Type, elements, raw); row >= 0 {
		c.doubt(Layout, column.Field.Name, "record %d is built unlike the others, and its %s, %q, may be another thing", row+1, column.Field.Name, tree.Shorten(raw[row], 40))
	}
}

// frequencies finds the commonest of some values.
type frequencies[T comparable] struct {
	counts    map[T]int
	top       T
	most, all int
}

func newFrequencies[T comparable]() *frequencies[T] { return &frequencies[T]{counts: map[T]int{}} }

func (f *frequencies[T]) add(value T) {
	f.counts[value]++
	if f.all++; f.counts[value] > f.most {
		f.top, f.most = value, f.counts[value]
	}
}
