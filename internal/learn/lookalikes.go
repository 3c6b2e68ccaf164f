package learn

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// lookalike gives points against a column that has a field's form and its words, and is its neighbour for all that.
func (t *trial) lookalike(w *want, c *candidate) (points float64) {
	if w.Type == schema.Date && !t.region.single {
		points += is(isOtherDate(w, c.column))
	}
	if w.isNumber() {
		points += 2 * is(t.isPieceOfAmount(c.column))
	}
	if c.example > 0 {
		return points
	}
	switch {
	case w.isNumber():
		points += 4 * is(t.isYearOfLabel(w, c))
	case w.kind == titleKind:
		points += 1.2*is(isNumbered(c.column)) + 2*is(t.isAnotherFieldsName(w, c.node))
	case w.Type == schema.String && (w.kind == placeKind || w.kind == namedKind || w.kind == personKind):
		points += 1.8 * is(t.hasNameApart(w, c.node) || t.hasNameApart(w, c.node.Parent) && !endsInName(c.node))
		points += is(w.kind == personKind && strings.HasPrefix(strings.ToLower(c.firstValue()), "by "))
	}
	return points + 1.2*is(t.isOfNestedThing(w, c.column))
}

// isOtherDate reports a column that in some row is marked as the day of the last change where the field is not, or the reverse.
func isOtherDate(w *want, c *column) bool {
	own, other := "published", "updated"
	if w.mentions("updated") || w.mentions("last") {
		own, other = other, own
	}
	return shareOf(c.matches, func(n *html.Node) bool {
		classes := strings.Fields(tree.Attr(n, "class"))
		return slices.Contains(classes, other) && !slices.Contains(classes, own)
	}) > 0
}

var datedLabel = regexp.MustCompile(`^(\D+)\(\D{0,12}((?:19|20)\d\d)\D{0,12}\)`)

// isYearOfLabel reports the year in a label such as "Turnover (2024)", which says when the figure was taken.
func (t *trial) isYearOfLabel(w *want, c *candidate) bool {
	whole := c.column
	if c.base != nil {
		whole = c.base
	}
	row := slices.IndexFunc(c.keys, func(key string) bool { return key != "" })
	if row < 0 || len(c.keys[row]) != 4 || w.kind == yearKind || slices.ContainsFunc([]string{"year", "date", "published", "created", "birth"}, w.mentions) {
		return false
	}
	match := datedLabel.FindStringSubmatch(whole.values[row])
	return match != nil && match[2] == c.keys[row] && w.match(t.survey, match[1]).precision > 0
}

// isPieceOfAmount reports the whole part or the cents of a price that gives each an element.
func (t *trial) isPieceOfAmount(c *column) bool {
	amount := c.node.Parent
	if !c.visible() || tree.IsData(c.node) || amount == nil || t.of(amount).text > 16 || !hasCurrency(t.text(amount)) {
		return false
	}
	text, piece := t.text(amount), t.text(c.node)
	numbers := schema.FindNumbers(text)
	return len(numbers) == 1 && strings.ContainsAny(text, ".,") && digitsIn(piece) < digitsIn(text)
}

func digitsIn(text string) (count int) {
	for _, r := range text {
		count += int(is(unicode.IsDigit(r)))
	}
	return count
}

const counterPattern = `^(?:\d{1,4}[.)] +)?(\S.*)`

var counter = regexp.MustCompile(`^(\d{1,4})[.)] +\S`)

// isNumbered reports texts that each start with their place in the list. An ordinal that is part of a title skips some.
func isNumbered(c *column) bool {
	const consecutive = 3 // so many of a sample's first rows follow each other on the page
	last := int64(-1)
	for row, value := range c.values {
		if value == "" {
			continue
		}
		if value[0] > '9' || !counter.MatchString(value) {
			return false
		}
		place, _ := schema.ParseInt(counter.FindStringSubmatch(value)[1], "")
		if place <= last || last >= 0 && row < consecutive && place != last+1 {
			return false
		}
		last = place
	}
	return c.filled > 2
}

// isOfNestedThing reports a key such as vendor/id in a record that has an id of its own, where the field does not name the vendor.
func (t *trial) isOfNestedThing(w *want, c *column) bool {
	key, thing := c.node.Data, c.node.Parent
	if t.region.single || !tree.IsData(c.node) || thing == nil || t.isRecord(c.node) || t.isRecord(thing) || thing.Parent == nil || !t.isRecord(thing.Parent) {
		return false
	}
	own := tree.Child(thing.Parent, key)
	for other := range thing.Parent.ChildNodes() {
		if own == nil && key == "id" && (strings.HasSuffix(other.Data, "Id") || strings.HasSuffix(other.Data, "_id")) {
			own = other
		}
	}
	if own == nil || tree.IsObject(own) || tree.IsBlank(own) {
		return false
	}
	m := w.match(t.survey, thing.Data)
	return m.precision == 0 && m.phrase == 0
}

// struckShare is the share of a column's values that are shown as no longer holding.
func (t *trial) struckShare(w *want, c *column) float64 {
	return shareOf(c.matches, func(n *html.Node) bool {
		// Shops wrap a price many times over, and mark only the outermost wrapper.
		wrappers := 3 * int(is(w.kind == moneyKind))
		for outer := n; outer != nil && wrappers >= 0 && t.of(outer).text < t.of(n).text+20; outer, wrappers = outer.Parent, wrappers-1 {
			if replay.IsStruck(outer) {
				return true
			}
		}
		return false
	})
}

// hasNameApart reports an element whose class names the field, and that keeps the thing's name in a child of that
// class and "-name", apart from its address or its role.
func (t *trial) hasNameApart(w *want, n *html.Node) bool {
	if n == nil || n.FirstChild == n.LastChild {
		return false
	}
	for child := range n.ChildNodes() {
		if !endsInName(child) || w.kind == personKind && strings.HasSuffix(tree.Attr(child, "class"), "title") || t.of(child).text == t.of(n).text || t.isCaptionText(w, t.text(child)) {
			continue
		}
		for class := range strings.FieldsSeq(tree.Attr(n, "class")) {
			if t.isClassOf(w, class) && strings.Contains(tree.Attr(child, "class"), class) {
				return true
			}
		}
	}
	return false
}

// isAnotherFieldsName reports a class such as "venue-name" where the venue is asked for beside the record's own name.
func (t *trial) isAnotherFieldsName(title *want, n *html.Node) bool {
	if !endsInName(n) {
		return false
	}
	classes := strings.Fields(tree.Attr(n, "class"))
	return slices.ContainsFunc(t.wants, func(w *want) bool {
		return w != title && w.Type == schema.String && len(w.name) == 1 && !w.name[0].means("name") && t.isClassOf(w, classes[len(classes)-1])
	})
}

// isClassOf reports a class that has the field's very word, and ends in its meaning.
func (t *trial) isClassOf(w *want, class string) bool {
	m := w.match(t.survey, class)
	return m.head == 1 && slices.Contains(m.covers[:], 1)
}

func endsInName(n *html.Node) bool {
	class := tree.Attr(n, "class")
	return strings.HasSuffix(class, "name") || strings.HasSuffix(class, "title")
}
