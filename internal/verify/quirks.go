package verify

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// A quirk may be what the caller wants. So it is a doubt only where the recipe's first validated page did not have it.
const (
	badged   = "badged"
	goesOn   = "goes_on"
	led      = "led"
	setApart = "set_apart"
	standIn  = "stand_in"
)

// isNew reports a quirk that the profile has looked for, and not seen. With no past, only a stand-in is in doubt.
func (c *checker) isNew(seen []string, quirk string) bool {
	if c.profile == nil || c.profile.Runs == 0 {
		return quirk == standIn
	}
	return c.profile.KnowsQuirks && !slices.Contains(seen, quirk)
}

func rememberQuirks(r *replay.Reading, profile *recipe.Profile) {
	profile.KnowsQuirks = true
	if rowSetApart(r) >= 0 {
		profile.Quirks = append(profile.Quirks, setApart)
	}
	if leadersLost(r) > 0 {
		profile.Quirks = append(profile.Quirks, led)
	}
	for i := range r.Columns {
		column := &r.Columns[i]
		field := profile.Field(column.Field.Name)
		field.Dress = uniformDress(r, column)
		note := func(quirk string, found bool) {
			if found {
				field.Quirks = append(field.Quirks, quirk)
			}
		}
		note(badged, firstBadge(r, column) != nil)
		note(goesOn, firstThatGoesOn(r, column) >= 0)
		note(setApart, isBorrowed(r, column))
		note(standIn, StandIn(r.Rows, elementsOf(r, column)) >= 0)
	}
}

// checkText notices a text that has taken in a badge, or that is now only the first of its paragraphs or names.
func (c *checker) checkText(column *replay.Column, known *recipe.FieldProfile) {
	name := column.Field.Name
	if c.isNew(known.Quirks, badged) {
		if badge := firstBadge(c.reading, column); badge != nil {
			c.doubt(Extent, name, "%s now takes in a badge or a label, %q", name, tree.Text(badge))
			return
		}
	}
	if c.isNew(known.Quirks, goesOn) {
		if row := firstThatGoesOn(c.reading, column); row >= 0 {
			c.doubt(Extent, name, "the %s of record %d goes on in another element, which was not read", name, row+1)
		}
	}
}

func isWholeText(f *recipe.Field) bool {
	return f.Type == schema.String && len(f.Locators) > 0 && len(f.Locators[0].Steps) == 0
}

func firstBadge(r *replay.Reading, column *replay.Column) *html.Node {
	if r.Doc.Kind != tree.HTML || !isWholeText(column.Field) {
		return nil
	}
	for i := range column.Cells {
		if cell := &column.Cells[i]; cell.Value != nil && cell.Node != nil {
			if badge := BadgeIn(cell.Node, cell.Raw()); badge != nil {
				return badge
			}
		}
	}
	return nil
}

// BadgeIn returns the element, such as a "New" or a "Sale", that adds a word or two at one end of n's text, or nil.
func BadgeIn(n *html.Node, text string) (badge *html.Node) {
	const longestBadge, longestText = 24, 300
	if n.FirstChild == nil || n.FirstChild == n.LastChild && n.FirstChild.Type == html.TextNode || len(text) > longestText {
		return nil
	}
	tree.Walk(n, func(inner *html.Node) bool {
		if badge == nil && inner != n && inner.Type == html.ElementNode && namesBadge(tree.Attr(inner, "class")) {
			words := tree.Text(inner)
			if words != "" && len(words) <= longestBadge && len(words) < len(text) && !hasDigits(words) && (strings.HasPrefix(text, words) || strings.HasSuffix(text, words)) {
				badge = inner
			}
		}
		return badge == nil && !tree.Unseen(inner)
	})
	return badge
}

// namesBadge goes by each class's last word, which says what a thing is.
func namesBadge(classes string) bool {
	for class := range strings.FieldsSeq(classes) {
		switch strings.ToLower(class[strings.LastIndexAny(class, "-_")+1:]) {
		case "badge", "label", "pill", "chip", "ribbon", "sticker", "flair", "prefix", "new", "onsale":
			return true
		}
	}
	return false
}

// firstThatGoesOn returns the first row whose value is only the start of a text, or -1.
func firstThatGoesOn(r *replay.Reading, column *replay.Column) int {
	if r.Doc.Kind != tree.HTML || !isWholeText(column.Field) {
		return -1
	}
	return slices.IndexFunc(column.Cells, func(cell replay.Cell) bool {
		return cell.Value != nil && cell.Node != nil && (IsOneOfNames(cell.Node) || r.Program.Recipe.Rows != nil && isFirstOfParagraphs(cell.Node, cell.Raw()))
	})
}

func isFirstOfParagraphs(n *html.Node, text string) bool {
	isPlain := func(n *html.Node) bool { return n != nil && n.DataAtom == atom.P && len(n.Attr) == 0 }
	return isPlain(n) && strings.HasSuffix(text, ".") && isPlain(tree.NextElement(n)) && strings.HasSuffix(tree.Text(tree.NextElement(n)), ".")
}

// IsOneOfNames reports an element that an "and" joins to its like, as either of two authors is.
func IsOneOfNames(n *html.Node) bool {
	return n.Type == html.ElementNode && (joinsLikes(n.PrevSibling) || joinsLikes(n.NextSibling))
}

func joinsLikes(joint *html.Node) bool {
	if joint == nil || joint.Type != html.TextNode || joint.PrevSibling == nil || joint.NextSibling == nil || joint.PrevSibling.Data != joint.NextSibling.Data {
		return false
	}
	switch strings.TrimSpace(joint.Data) {
	case "and", "&", "und", "et", "y", "e", "en":
		return tree.Attr(joint.NextSibling, "class") == tree.Attr(joint.PrevSibling, "class")
	}
	return false
}
