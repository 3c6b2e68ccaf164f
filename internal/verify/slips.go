package verify

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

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

// IsPinned reports a field that is read by position, with only a class to show that it is still there.
func IsPinned(f *recipe.Field) bool {
	if len(f.Locators) != 2 || !f.Locators[1].CheckOnly {
		return false
	}
	pin := f.Locators[1]
	return strings.HasPrefix(pin.CSS, ".") && pin.Path+pin.Column+pin.Label == "" && GoesByPosition(f.Locators[0])
}

// checkPin notices a pinned field whose class is gone or elsewhere in every row, or in a row that has a part more or less.
// In rows that are built as the others are, another class is only a variant, such as a colour.
func (c *checker) checkPin(column *replay.Column) bool {
	filled, usual := 0, 0
	for i := range column.Cells {
		if cell := &column.Cells[i]; cell.Value != nil {
			if filled++; cell.Agreed != 0 && usual == 0 {
				usual = likeSiblings(cell.Element())
			}
		}
	}
	if name := column.Field.Name; usual == 0 && filled > 2 {
		c.doubt(Restyled, name, "%s is read by position, and another class now stands there", name)
		return true
	}
	row := slices.IndexFunc(column.Cells, func(cell replay.Cell) bool {
		if cell.Value == nil || cell.Agreed != 0 || usual == 0 {
			return false
		}
		count := likeSiblings(cell.Element())
		return count < usual || count > usual && cell.Differed != 0
	})
	if row >= 0 {
		c.doubt(Displaced, column.Field.Name, "record %d has a part more or less, and its %s, %q, is marked unlike the others", row+1, column.Field.Name, tree.Shorten(column.Cells[row].Raw(), 40))
	}
	return row >= 0
}

// Slipped returns the first row in which a value that is read by position has given way to its neighbour, or -1.
// Such a row has more or fewer of these elements than most, and a value unlike theirs.
func Slipped(t schema.Type, elements []*html.Node, texts []string) int {
	counts := make([]int, len(elements))
	for i, n := range elements {
		if n != nil && n.Type == html.ElementNode && texts[i] != "" && !tree.IsData(n) {
			counts[i] = likeSiblings(withUnit(t, n))
		}
	}
	return firstOdd(counts, func(i int) string {
		if holder := withUnit(t, elements[i]); holder != elements[i] {
			return markOf(t, holder, tree.Text(holder))
		}
		return markOf(t, elements[i], texts[i])
	})
}

// withUnit returns the item around a number that stands out from its unit, as in <li><b>3</b> beds</li>, or else n.
func withUnit(t schema.Type, n *html.Node) *html.Node {
	if (t == schema.Int || t == schema.Float) && n.Parent.DataAtom == atom.Li && n.NextSibling != nil && likeSiblings(n) == 1 && !tree.IsBlock(n) && len(tree.Text(n.Parent)) < 24 {
		return n.Parent
	}
	return n
}

// slippedLine is Slipped for a value that is one of its element's lines.
func slippedLine(elements []*html.Node, texts []string) int {
	counts := make([]int, len(elements))
	for i, n := range elements {
		if n != nil {
			counts[i] = len(tree.Whole(n).Lines())
		}
	}
	row := firstOdd(counts, func(i int) string { return fmt.Sprint(hasDigits(texts[i]), strings.Contains(texts[i], "@")) })
	if row >= 0 && counts[row] == slices.Max(counts) {
		return -1 // a further line is more often added at the end
	}
	return row
}

// firstOdd returns the first row that has neither the usual count, nor the mark that the rows with that count share, or -1.
func firstOdd(counts []int, mark func(row int) string) int {
	usual := newFrequencies[int]()
	for _, count := range counts {
		if count > 0 {
			usual.add(count)
		}
	}
	if usual.most == usual.all {
		return -1
	}
	marks := newFrequencies[string]()
	for i, count := range counts {
		if count == usual.top {
			marks.add(mark(i))
		}
	}
	if marks.most < 2 || 10*marks.most < 9*marks.all {
		return -1
	}
	for i, count := range counts {
		if count > 0 && count != usual.top && mark(i) != marks.top {
			return i
		}
	}
	return -1
}

// likeSiblings counts, up to a few, the elements of n's tag beside it.
func likeSiblings(n *html.Node) (count int) {
	const most = 50
	for other, steps := n.Parent.FirstChild, 0; other != nil && steps < most; other, steps = other.NextSibling, steps+1 {
		if other.Type == html.ElementNode && other.Data == n.Data && (other == n || !replay.IsStruck(other)) {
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
		if isAmount(text) && (fallsInPrice(n) || fallsInPrice(previousElement(n))) {
			return "one of two prices"
		}
		return strings.TrimSuffix(unitOf(text), "s")
	case schema.String:
		if isAmount(text) {
			return "amount"
		}
		if strings.HasSuffix(text, " ago") {
			return "age"
		}
	}
	return ""
}

// fallsInPrice reports an amount with a smaller one after it. The first may be a former price that nothing marks as one.
func fallsInPrice(first *html.Node) bool {
	if first == nil {
		return false
	}
	second := tree.NextElement(first)
	if second == nil || second.Data != first.Data || replay.IsStruck(first) || !isAmount(tree.Text(first)) || unitOf(tree.Text(first)) != unitOf(tree.Text(second)) {
		return false
	}
	was, _ := schema.ParseFloat(tree.Text(first), "")
	is, ok := schema.ParseFloat(tree.Text(second), "")
	return ok && is < was
}

func previousElement(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; n = n.PrevSibling {
	}
	return n
}

func isAmount(text string) bool {
	return len(text) < 40 && strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
}

func (c *checker) checkSlips(column *replay.Column) bool {
	if len(column.Field.Locators) == 0 {
		return false
	}
	l := column.Field.Locators[0]
	byLine := len(l.Steps) == 1 && l.Steps[0].Line != 0 && l.Label+l.Column == "" && c.reading.Doc.Kind == tree.HTML
	if !byLine && !GoesByPosition(l) {
		return false
	}
	elements, raw := make([]*html.Node, len(column.Cells)), make([]string, len(column.Cells))
	for i := range column.Cells {
		if cell := &column.Cells[i]; cell.Value != nil && len(cell.Texts) == 1 {
			elements[i], raw[i] = cell.Node, cell.Texts[0]
		}
	}
	row := Slipped(column.Field.Type, elements, raw)
	if byLine && row < 0 {
		row = slippedLine(elements, raw)
	}
	if row >= 0 {
		c.doubt(Layout, column.Field.Name, "record %d is built unlike the others, and its %s, %q, may be another thing", row+1, column.Field.Name, tree.Shorten(raw[row], 40))
	}
	return row >= 0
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
