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
		field.Dress, field.OfTag = uniformDress(r, column)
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
			c.doubt(Badge, name, "%s now takes in a badge or a label, %q", name, tree.Text(badge))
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
			if badge := BadgeIn(cell.Node, cell.Raw(), column.Field.Locators[0].Column); badge != nil {
				return badge
			}
		}
	}
	return nil
}

// BadgeIn returns the element at one end of n's text that adds a "New" or a "Sale" to it, or repeats its column's header.
// Its words count as much as its class, since a status or a tag is often shown as a badge and is the value.
func BadgeIn(n *html.Node, text, header string) (badge *html.Node) {
	const longestText = 300
	if first := tree.Opened(n).FirstChild; first == nil || first == n.LastChild && first.Type == html.TextNode || len(text) > longestText {
		return nil
	}
	inBadges := 0
	tree.Walk(n, func(inner *html.Node) bool {
		if inner == n || inner.Type != html.ElementNode || !namesBadge(tree.Attr(inner, "class")) {
			return !tree.Unseen(inner)
		}
		words := tree.Text(inner)
		inBadges += len(words) + 1
		if words != "" && (strings.HasPrefix(text, words) || strings.HasSuffix(text, words)) && (words == header || isNotice(words)) {
			badge = inner
		}
		return false
	})
	if inBadges >= len(text) {
		return nil
	}
	return badge
}

// namesBadge goes by each class's last word, which says what a thing is.
func namesBadge(classes string) bool {
	for class := range strings.FieldsSeq(classes) {
		switch strings.ToLower(class[strings.LastIndexAny(class, "-_")+1:]) {
		case "badge", "label", "pill", "ribbon", "sticker", "flair", "new", "onsale":
			return true
		}
	}
	return false
}

func isNotice(words string) bool {
	switch tree.Fold(words) {
	case "new", "neu", "nouveau", "nuevo", "sale", "onsale", "soldout", "hot", "featured", "sponsored", "promoted", "updated", "pinned", "sticky", "solved", "breaking":
		return true
	}
	return false
}

// firstThatGoesOn returns the first row whose value is only the start of a text, or -1.
func firstThatGoesOn(r *replay.Reading, column *replay.Column) int {
	if r.Doc.Kind != tree.HTML || !isWholeText(column.Field) {
		return -1
	}
	namesAll := strings.Contains(column.Field.Name, "author") && !strings.Contains(column.Field.Name, "first")
	// Where every row has a paragraph after the value's, that one is another thing.
	endsRow := r.Program.Recipe.Rows != nil && slices.ContainsFunc(column.Cells, func(cell replay.Cell) bool {
		return isPlainParagraph(cell.Node) && !isPlainParagraph(tree.NextElement(cell.Node))
	})
	return slices.IndexFunc(column.Cells, func(cell replay.Cell) bool {
		return cell.Value != nil && cell.Node != nil && (namesAll && IsOneOfNames(cell.Node) || endsRow && isFirstOfParagraphs(cell.Node, cell.Raw()))
	})
}

func isPlainParagraph(n *html.Node) bool { return n != nil && n.DataAtom == atom.P && len(n.Attr) == 0 }

func isFirstOfParagraphs(n *html.Node, text string) bool {
	next := tree.NextElement(n)
	return isPlainParagraph(n) && strings.HasSuffix(text, ".") && isPlainParagraph(next) && strings.HasSuffix(tree.Text(next), ".")
}

// IsOneOfNames reports an element that an "and" joins to its like, as either of two authors is.
func IsOneOfNames(n *html.Node) bool {
	return n.Type == html.ElementNode && (joinsLikes(n.PrevSibling) || joinsLikes(n.NextSibling))
}

func joinsLikes(joint *html.Node) bool {
	if joint == nil || joint.Type != html.TextNode || joint.PrevSibling == nil || joint.NextSibling == nil || joint.PrevSibling.Data != joint.NextSibling.Data {
		return false
	}
	return IsConjunction(joint.Data) && tree.Attr(joint.NextSibling, "class") == tree.Attr(joint.PrevSibling, "class")
}

// IsConjunction reports a text that is only an "and".
func IsConjunction(text string) bool {
	switch strings.TrimSpace(text) {
	case "and", "&", "und", "et", "y", "e", "en":
		return true
	}
	return false
}
