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

// IsSetApart reports a node in a sidebar or among related items.
func IsSetApart(n *html.Node) bool { return tree.Enclosing(n, atom.Aside) != nil || IsAmongOthers(n) }

// isAmongBygones reports a node under a heading such as "Closed bids", on a page that has "Open bids" before it.
func isAmongBygones(n *html.Node) bool {
	past := headingAbove(n)
	things := thingsOf(past, "past", "closed", "expired", "archived", "previous", "former", "awarded", "cancelled", "canceled", "withdrawn", "sold")
	for n = past; n != nil && things != ""; n = tree.Before(n) {
		if thingsOf(n, "open", "current", "upcoming", "active") == things {
			return true
		}
	}
	return false
}

// headingAbove returns the heading that stands just before a node, or before a box around it, or nil.
func headingAbove(n *html.Node) *html.Node {
	const levels, siblings = 5, 4
	for level := 0; n != nil && level < levels; n, level = n.Parent, level+1 {
		for before, back := n.PrevSibling, 0; before != nil && back < siblings; before, back = before.PrevSibling, back+1 {
			if tree.HeadingLevel(before) > 0 {
				return before
			}
		}
	}
	return nil
}

// thingsOf returns the rest of a heading that starts with one of the words, or "".
func thingsOf(heading *html.Node, words ...string) string {
	if heading == nil || tree.HeadingLevel(heading) == 0 {
		return ""
	}
	if first, rest, _ := strings.Cut(tree.Text(heading), " "); slices.Contains(words, strings.ToLower(first)) {
		return tree.Fold(rest)
	}
	return ""
}

// rowSetApart returns the first row that starts a list which is set apart, or -1.
func rowSetApart(r *replay.Reading) int {
	const mostLists = 30
	if r.Doc.Kind != tree.HTML || r.Program.Recipe.Rows == nil || tree.IsData(r.Rows[0].First) {
		return -1
	}
	var parent *html.Node
	for i, lists := 0, 0; i < len(r.Rows) && lists < mostLists; i++ {
		if row := r.Rows[i]; row.First.Parent != parent {
			if parent, lists = row.First.Parent, lists+1; IsSetApart(row.First) || isAmongBygones(row.First) {
				return i
			}
		}
	}
	return -1
}

// HadNoneSetApart reports a listing whose rows are known not to have been set apart.
func HadNoneSetApart(profile *recipe.Profile) bool {
	return profile.KnowsQuirks && !slices.Contains(profile.Quirks, setApart)
}

func (c *checker) checkLists() {
	if !HadNoneSetApart(c.profile) {
		return
	}
	// A page's only list may stand anywhere, unless the page says that it has none.
	rows := c.reading.Rows
	isOnlyList := func() bool {
		return IsSetApart(rows[0].First) && IsSetApart(rows[len(rows)-1].First) && (c.profile.SaysEmpty || !saysEmptyBefore(rows[0].First))
	}
	if row := rowSetApart(c.reading); row > 0 || row == 0 && !isOnlyList() {
		c.doubt(OtherList, "", "from record %d on, the rows stand in a sidebar or under a heading of related or past items, as none did before", row+1)
	}
}

// saysEmptyBefore reports a "no results" among the last texts before a node.
func saysEmptyBefore(n *html.Node) bool {
	for texts := 0; n != nil && texts < 12; n = tree.Before(n) {
		if n.Type == html.TextNode && !tree.IsBlank(n) {
			if texts++; saysEmpty(tree.Collapse(n.Data)) {
				return true
			}
		}
	}
	return false
}

// isOneOfTeasers reports an element in a card, where the next card has its like.
func isOneOfTeasers(n *html.Node) bool {
	const levels = 5
	for card, level := n.Parent, 0; card != nil && level < levels; card, level = card.Parent, level+1 {
		if next := tree.NextElement(card); next != nil && isLike(next, card) && tree.Find(card, atom.A) != nil && hasLikeOfEach(next, []*html.Node{n}) {
			return true
		}
	}
	return false
}

// isBorrowed reports a page's value that stands in a part that is about other things. A sidebar may also hold the
// page's own facts, so only a label or a run of teasers there counts.
func isBorrowed(r *replay.Reading, column *replay.Column) bool {
	if r.Program.Recipe.Rows != nil || r.Doc.Kind != tree.HTML || len(column.Field.Locators) == 0 || NamesOthers(column.Field.Name) {
		return false
	}
	cell := &column.Cells[0]
	label := column.Field.Locators[cell.Locator].Label
	if cell.Value == nil || cell.Node == nil || tree.IsData(cell.Node) || NamesOthers(label) || !IsSetApart(cell.Node) {
		return false
	}
	return label != "" && cell.Agreed == 0 && IsAmongOthers(cell.Node) || isOneOfTeasers(cell.Element())
}

// isDeclared reports a value that the page's metadata gives too.
func isDeclared(column *replay.Column) bool {
	for i, l := range column.Field.Locators {
		if column.Cells[0].Agreed&(1<<i) != 0 && (l.Data != "" || strings.Contains(l.CSS, "meta") || strings.Contains(l.CSS, "[property=")) {
			return true
		}
	}
	return false
}

func (c *checker) checkBorrowed(column *replay.Column, known *recipe.FieldProfile) {
	if !isDeclared(column) && c.isNew(known.Quirks, setApart) && isBorrowed(c.reading, column) {
		c.Borrowed = append(c.Borrowed, column.Field.Name)
		c.doubt(Drifted, column.Field.Name, "%s now stands only in a sidebar or among related items, and may be one of theirs", column.Field.Name)
	}
}
