package verify

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
)

// checkShaken notices a page of one record that has new markup, and that the recipe reads only through its spare locators.
func (c *checker) checkShaken() {
	if !c.single() || len(c.Doubts) > 0 {
		return
	}
	var shaken []string
	for i := range c.reading.Columns {
		column := &c.reading.Columns[i]
		if cell := &column.Cells[0]; bits.OnesCount16(cell.Agreed)+1 < len(column.Field.Locators) && (cell.Agreed == 0 || cell.Locator > 0) {
			shaken = append(shaken, column.Field.Name)
		}
	}
	if len(shaken) > 0 && Resemblance(c.reading.Doc, c.profile) < redesigned {
		c.doubt(Redesigned, "", "the page has new markup, and most of the places that held %s are gone", strings.Join(shaken, " and "))
	}
}

// checkAbsent doubts a page of one record that lacks too much, or that lacks something and has changed its markup.
func (c *checker) checkAbsent() {
	if len(c.Absent) == 0 {
		c.checkShaken()
		return
	}
	if 2*len(c.Absent) <= len(c.reading.Columns) && Resemblance(c.reading.Doc, c.profile) >= SameTemplate && !slices.ContainsFunc(c.Absent, c.standsElsewhere) {
		return
	}
	for _, name := range c.Absent {
		c.doubt(Blank, name, "%s is no longer where it was", name)
	}
	c.Absent = nil
}

// standsElsewhere reports a field that is absent, though the value that it last had here is still on the page.
func (c *checker) standsElsewhere(name string) bool {
	const shortest, longestLabel = 5, 3
	if c.history == nil || len(c.history.Columns[name]) != 1 || len(c.history.Columns[name][0]) < shortest {
		return false
	}
	value, found := c.history.Columns[name][0], false
	if slices.ContainsFunc(c.reading.Columns, func(other replay.Column) bool { return other.Cells[0].Raw() == value }) {
		return false
	}
	tree.Walk(c.reading.Doc.Root, func(n *html.Node) bool {
		if n.Type == html.TextNode && !found {
			before, ends := strings.CutSuffix(tree.Collapse(n.Data), value)
			found = ends && (before == "" || strings.HasSuffix(before, ": ") && len(strings.Fields(before)) <= longestLabel) && !detect.InFrame(n) && !IsAmongOthers(n)
		}
		return !found && !tree.Unseen(n)
	})
	return found
}

// IsAmongOthers reports a node in a box whose markup or heading says that it is about other things than the page is.
func IsAmongOthers(n *html.Node) bool {
	const farthest = 8
	for steps := 0; n != nil && steps < farthest && n.DataAtom != atom.Body && n.DataAtom != atom.Main; n, steps = n.Parent, steps+1 {
		if n.Type == html.ElementNode && NamesOthers(tree.Attr(n, "class")+" "+tree.Attr(n, "id")) && !wrapsPage(n) {
			return true
		}
		for before, back := n.PrevSibling, 0; before != nil && back < farthest; before, back = before.PrevSibling, back+1 {
			if level := tree.HeadingLevel(before); level == 1 || level == 2 && !titlesTeaser(before) || level > 0 && headsOthers(before) {
				return level > 1 && headsOthers(before) && isBoxUnder(before, n)
			}
		}
	}
	return false
}

// wrapsPage reports an element that holds a headline, or too much to be a box. The limit also keeps a search that is
// made for each of its values from taking quadratic time.
func wrapsPage(box *html.Node) bool {
	left := 5000
	tree.Walk(box, func(n *html.Node) bool {
		if left--; n.DataAtom == atom.H1 {
			left = 0
		}
		return left > 0
	})
	return left <= 0
}

// titlesTeaser reports a heading that leads to another page, and so heads no part of this one.
func titlesTeaser(heading *html.Node) bool {
	link := cmp.Or(tree.Enclosing(heading, atom.A), tree.Find(heading, atom.A))
	return link != nil && tree.Attr(link, "href") != "" && !strings.HasPrefix(tree.Attr(link, "href"), "#")
}

// isBoxUnder reports that nothing of another sort than n stands between it and a heading.
func isBoxUnder(heading, n *html.Node) bool {
	for between := heading.NextSibling; between != n; between = between.NextSibling {
		if between.Data != n.Data && between.DataAtom != atom.P && !tree.IsBlank(between) {
			return false
		}
	}
	return true
}

// headsOthers reports a heading such as "Related products", unlike "Budget and related documents".
func headsOthers(heading *html.Node) bool {
	text := strings.ToLower(tree.Text(heading))
	return NamesOthers(text) && !strings.Contains(text, " and ") && !strings.Contains(text, " & ")
}

// NamesOthers reports words such as "related" and "you may also like".
func NamesOthers(text string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch word {
		case "also", "related", "relatedproducts", "recommended", "recommendations", "similar", "upsell", "upsells", "crosssell":
			return true
		}
	}
	return len(text) >= len("recently viewed") && strings.Contains(tree.Fold(text), "recentlyviewed")
}
