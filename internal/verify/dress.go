package verify

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

// DressOf returns what sets an element apart from the others in its row.
func DressOf(row replay.Row, n *html.Node) recipe.Dress {
	dress := recipe.Dress{Tag: n.Data, Class: tree.Attr(n, "class")}
	if n != row.First && n.Parent != row.First && n.Parent != row.First.Parent { // a row's own classes vary
		dress.Within = tree.Attr(n.Parent, "class")
	}
	if icon := IconOf(n); icon != nil {
		dress.Icon = tree.Attr(icon, "class")
	}
	for before := n.PrevSibling; n.DataAtom == atom.Dd && before != nil; before = before.PrevSibling {
		if before.Type == html.ElementNode {
			if before.DataAtom == atom.Dt {
				dress.Term = strings.TrimSuffix(tree.Fold(tree.Text(before)), "s")
			}
			break
		}
	}
	return dress
}

// IconOf returns the picture that an element's text starts with, or nil.
func IconOf(n *html.Node) *html.Node {
	first := tree.Opened(n).FirstChild
	if first != nil && first.Type == html.TextNode && first.NextSibling != nil && tree.IsBlank(first) {
		first = first.NextSibling
	}
	if first == nil || first.Type != html.ElementNode || first.NextSibling == nil || first.DataAtom != atom.Svg && first.FirstChild != nil {
		return nil
	}
	return first
}

// worn counts a row's elements with a dress's tag, and finds one that wears it, shows text, and is no part of the value.
func worn(row replay.Row, dress recipe.Dress, value *html.Node) (ofTag int, byAnother bool) {
	row.Walk(func(n *html.Node) bool {
		if n.Type == html.ElementNode && n.Data == dress.Tag {
			ofTag++
			byAnother = byAnother || DressOf(row, n) == dress && !tree.Contains(n, value) && !tree.Contains(value, n) && !tree.IsBlank(n) && !replay.IsStruck(n)
		}
		return !tree.IsCode(n)
	})
	return ofTag, byAnother
}

// StandIn returns the first row that lacks a value, and in which an element that other rows have beside that value was
// read in its stead, or -1. Elements has nil for a row in which nothing was read.
func StandIn(rows []replay.Row, elements []*html.Node) int {
	const mostDresses, mostModels = 6, 12
	var dresses []recipe.Dress
	var wearers [][]int
	for i, n := range elements {
		if n == nil || n.Type != html.ElementNode || tree.IsData(n) {
			continue
		}
		dress := DressOf(rows[i], n)
		at := slices.Index(dresses, dress)
		if at < 0 {
			if at = len(dresses); at == mostDresses {
				return -1
			}
			dresses, wearers = append(dresses, dress), append(wearers, nil)
		}
		if len(wearers[at]) < keptRecords {
			wearers[at] = append(wearers[at], i)
		}
	}
	for usual, models := range wearers {
		for odd, dress := range dresses {
			if len(models) < 2 || odd == usual || 2*len(models) < len(wearers[odd]) {
				continue
			}
			row := wearers[odd][0]
			if dress.Term != dresses[usual].Term && dress.Term != "" && dresses[usual].Term != "" && len(models) > len(wearers[odd]) && sharesClass(elements[row]) {
				return row
			}
			own, _ := worn(rows[row], dress, elements[row])
			if slices.ContainsFunc(models[:min(len(models), mostModels)], func(model int) bool {
				theirs, beside := worn(rows[model], dress, elements[model])
				return beside && theirs > own
			}) {
				return row
			}
		}
	}
	return -1
}

// sharesClass reports a definition that no class tells from the next one or the one before.
func sharesClass(definition *html.Node) bool {
	for other := range definition.Parent.ChildNodes() {
		if other != definition && other.Data == definition.Data && tree.Attr(other, "class") == tree.Attr(definition, "class") {
			return true
		}
	}
	return false
}

// elementsOf returns the elements that a field of a listing was read from. It is nil where a header or a label vouches
// for each, or where they are not the rows' own.
func elementsOf(r *replay.Reading, column *replay.Column) []*html.Node {
	locators := column.Field.Locators
	if r.Doc.Kind != tree.HTML || r.Program.Recipe.Rows == nil || len(locators) == 0 || replay.IsNested(column.Field.Type) {
		return nil
	}
	if l := locators[0]; !replay.IsOwn(l) || l.Data+l.Sibling != "" || l.CSS+l.Path == "" {
		return nil
	}
	elements := make([]*html.Node, len(column.Cells))
	for i := range column.Cells {
		if cell := &column.Cells[i]; cell.Value != nil && cell.Node != nil && cell.Node.Type == html.ElementNode && !tree.IsData(cell.Node) {
			elements[i] = cell.Node
		}
	}
	return elements
}

// uniformDress returns the dress that all of a field's elements wear, and nothing else in their rows does, or nil.
// It also counts the most elements with that tag in one row.
func uniformDress(r *replay.Reading, column *replay.Column) (_ *recipe.Dress, most int) {
	const fewest = 3
	var dress recipe.Dress
	count, elements := 0, elementsOf(r, column)
	for i, n := range elements[:min(len(elements), keptRecords)] {
		if n == nil {
			continue
		}
		if count++; count == 1 {
			dress = DressOf(r.Rows[i], n)
		}
		ofTag, shared := worn(r.Rows[i], dress, n)
		if most = max(most, ofTag); shared || DressOf(r.Rows[i], n) != dress {
			return nil, 0
		}
	}
	if count < fewest || dress.Class+dress.Icon+dress.Term == "" {
		return nil, 0
	}
	// The texts are slices of the page, which a profile must not keep in memory.
	texts := detached([]string{dress.Tag, dress.Class, dress.Within, dress.Icon, dress.Term})
	return &recipe.Dress{Tag: texts[0], Class: texts[1], Within: texts[2], Icon: texts[3], Term: texts[4]}, most
}

// Displaces returns the first row that has gained an element, and in which another than the one that was read has the
// field's dress, or -1. Without the gain, the dress is more likely a state, such as a winner's.
func Displaces(rows []replay.Row, elements []*html.Node, known *recipe.FieldProfile) int {
	for i, n := range elements {
		if n != nil && known.Dress != nil && DressOf(rows[i], n) != *known.Dress {
			if ofTag, byAnother := worn(rows[i], *known.Dress, n); byAnother && ofTag > known.OfTag {
				return i
			}
		}
	}
	return -1
}

// displacesByShape is Displaces among elements that are all marked alike, for a text that has always had one shape.
func (c *checker) displacesByShape(column *replay.Column, known *recipe.FieldProfile, elements []*html.Node) int {
	const fewest = 6
	if elements == nil || !isWholeText(column.Field) || len(known.Samples) < fewest || !GoesByPosition(column.Field.Locators[0]) {
		return -1
	}
	shape := Shape(known.Samples[0])
	if len(shape) < 3 || len(c.summary(known).whole().shapes()) > 1 {
		return -1
	}
	first := -1
	for i, n := range elements {
		if n == nil {
			continue
		}
		if next := tree.NextElement(n); next == nil || next.Data != n.Data || Shape(tree.Text(next)) != shape {
			continue
		}
		if Shape(column.Cells[i].Raw()) == shape {
			return -1 // the neighbour has that shape anyway
		} else if first < 0 {
			first = i
		}
	}
	return first
}

// firstInVariant returns the first row that lacks a value which no row ever lacked, and has a text under a longer form
// of the field's class, as "user-online" is of "user". It returns -1 where there is none.
func firstInVariant(rows []replay.Row, elements []*html.Node, known *recipe.FieldProfile) int {
	model := slices.IndexFunc(elements, func(n *html.Node) bool { return n != nil })
	if known.Dress == nil || known.Dress.Class == "" || known.Filled < known.Seen || model < 0 {
		return -1
	}
	for i, read := range elements {
		found := false
		rows[i].Walk(func(n *html.Node) bool {
			if read == nil && n.Type == html.ElementNode && n.Data == known.Dress.Tag {
				dress := DressOf(rows[i], n)
				if rest, isLonger := strings.CutPrefix(dress.Class, known.Dress.Class); isLonger && strings.IndexAny(rest, "-_") == 0 && dress.Within == known.Dress.Within {
					_, isUsual := worn(rows[model], dress, elements[model])
					found = found || !isUsual && !tree.IsBlank(n)
				}
			}
			return read == nil && !found
		})
		if found {
			return i
		}
	}
	return -1
}

// checkDress notices a value that is read from another element than the field's own.
func (c *checker) checkDress(column *replay.Column, known *recipe.FieldProfile) {
	name, rows, elements := column.Field.Name, c.reading.Rows, elementsOf(c.reading, column)
	if row := max(Displaces(rows, elements, known), c.displacesByShape(column, known, elements)); row >= 0 {
		c.doubt(Displaced, name, "in record %d something new, %q, stands before the place that held %s", row+1, tree.Shorten(column.Cells[row].Raw(), 40), name)
	} else if row := firstInVariant(rows, elements, known); row >= 0 {
		c.doubt(Displaced, name, "record %d has no %s, but has a text under a variant of its class", row+1, name)
	} else if row := StandIn(rows, elements); row >= 0 && c.isNew(known.Quirks, standIn) {
		c.doubt(Displaced, name, "record %d may have no %s: %q is marked as another thing is in the others", row+1, name, tree.Shorten(column.Cells[row].Raw(), 40))
	}
}
