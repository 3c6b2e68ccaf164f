package learn

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// vet looks closer at a field's best candidates, for what verification would hold against them.
func (t *trial) vet(f int, ranked []*candidate) {
	const vetted, unfit = 12, 20
	w, best := t.wants[f], ranked[:min(len(ranked), vetted)]
	for _, c := range best {
		switch {
		case t.doc.Kind != tree.HTML || tree.IsData(c.node) || !c.isOwn():
		case w.isNumber() && c.example > 0 && len(t.exampleText(f)) < 3 && (c.attribute() == "href" || c.attribute() == "src"):
			c.doubt += unfit // any address has so small a number by chance
		case len(c.steps) > 0 && c.steps[0].Own && slices.ContainsFunc(c.values, verify.IsConjunction):
			c.doubt += unfit
		case c.list:
			c.doubt += 1.5 * is(t.region.single && slices.ContainsFunc(best, c.isFirstGroupOf))
		case !t.region.single && !t.canBeReached(c):
			c.doubt += unfit
		default:
			t.vetValue(w, c, best)
		}
	}
	if !t.region.single {
		for _, c := range best {
			c.yieldTo(c.withoutStandIns(w, ranked))
		}
	}
}

func (t *trial) vetValue(w *want, c *candidate, others []*candidate) {
	if t.hasBadges(w, c) {
		c.doubt, c.survived = c.doubt+2, 0
	}
	if w.Type == schema.String && w.mentions("author") && !strings.Contains(w.Name, "first") && t.takesOneOfNames(c) {
		c.doubt, c.survived = c.doubt+3, 0
	}
	if t.region.single {
		return
	}
	if len(c.steps) > 0 && c.steps[0].Line != 0 && slices.ContainsFunc(others, func(other *candidate) bool { return len(other.steps) == 0 && slices.Equal(other.keys, c.keys) }) {
		c.doubt += 0.6 // its own element will be found whatever the lines before it
	}

	elements := make([]*html.Node, len(c.matches))
	for row, match := range c.matches {
		if c.keys[row] != "" && !match.Loose {
			elements[row] = match.First
		}
	}
	// A stand-in fills a gap, so it must cost more than the gap does.
	if way := c.ways[0]; way.css+way.path != "" && verify.StandIn(t.region.sample, elements) >= 0 {
		c.doubt, c.survived = c.doubt+3, 0
	}
	t.recallDress(w, c, elements)
}

// takesOneOfNames reports a column that has only a part of "A and B", unless the example takes that part too.
func (t *trial) takesOneOfNames(c *candidate) bool {
	isTaught := func(row int) bool {
		return row >= 0 && c.example > 0 && !c.matches[row].IsZero() && isOneOfNames(c.matches[row].First)
	}
	return shareOf(c.matches, isOneOfNames) > 0 && !slices.ContainsFunc(t.exampleRows, isTaught)
}

// isOneOfNames also looks at the wrapper that a name may have to itself.
func isOneOfNames(n *html.Node) bool {
	return verify.IsOneOfNames(n) || n.PrevSibling == nil && n.NextSibling == nil && n.Parent != nil && verify.IsOneOfNames(n.Parent)
}

// canBeReached is false for a column whose every selector has an earlier match, which the harvest came to another way.
func (t *trial) canBeReached(c *candidate) bool {
	return slices.ContainsFunc(c.ways, func(w way) bool { return !strings.Contains(w.css, " ") }) ||
		slices.ContainsFunc(c.ways, func(w way) bool { return t.leadsTo(w.locator(c.steps), c) })
}

// isFirstGroupOf reports a list that an old locator shows to go on, in further groups of the same build.
func (c *candidate) isFirstGroupOf(whole *candidate) bool {
	if whole.survived == 0 || c.survived == 0 || c.node != whole.node || c.node.DataAtom != atom.Li || !strings.HasPrefix(whole.keys[0], c.keys[0]+"\n") {
		return false
	}
	return len(whole.firstList()) > 0 && blocksAbove(whole.firstList()[len(whole.firstList())-1].First) == blocksAbove(whole.node)
}

// withoutStandIns returns, for a column that has slipped in some rows, the fullest that goes by words and has gaps there.
func (c *candidate) withoutStandIns(w *want, ranked []*candidate) (fullest *candidate) {
	if c.list || !verify.GoesByPosition(c.ways[0].locator(nil)) || !hasSlipped(w, c) {
		return nil
	}
	for _, other := range ranked {
		byWords := slices.ContainsFunc(other.steps, func(s recipe.Step) bool { return s.Regex != "" })
		if byWords && other.example >= c.example && other.filled < c.filled && 2*other.filled > c.filled && (fullest == nil || other.filled > fullest.filled) &&
			agreesWhereFilled(other.keys, c.keys) && c.looksOtherwiseIn(w, other.keys) {
			fullest = other
		}
	}
	return fullest
}

func agreesWhereFilled(gapped, whole []string) bool {
	for row, key := range gapped {
		if key != "" && key != whole[row] {
			return false
		}
	}
	return true
}

// looksOtherwiseIn reports that in each of the other's gaps the column has a value of a shape that it has nowhere else.
func (c *candidate) looksOtherwiseIn(w *want, gapped []string) bool {
	inGap := map[string]bool{}
	for row, value := range c.values {
		shape := verify.Shape(value)
		if w.isNumber() {
			shape = strings.TrimLeft(value, "0123456789., ")
		}
		if was, seen := inGap[shape]; seen && was != (gapped[row] == "") {
			return false
		}
		inGap[shape] = gapped[row] == ""
	}
	return true
}

// yieldTo gives c's rank to a better reading of the same values, and not merely to whichever came second.
func (c *candidate) yieldTo(better *candidate) {
	if better != nil {
		better.doubt -= max(0, c.score()-better.score())
		c.doubt += 2 * clearLead
	}
}

// hasBadges reports a text that takes in a badge, unless the example does too.
func (t *trial) hasBadges(w *want, c *candidate) (found bool) {
	if !w.isText() || len(c.steps) > 0 {
		return false
	}
	for row, match := range c.matches {
		if !match.IsZero() && verify.BadgeIn(match.First, c.values[row], c.ways[0].column) != nil {
			if found = true; slices.Contains(t.exampleRows, row) && c.example == 1 {
				return false
			}
		}
	}
	return found
}

// recallDress credits the column whose elements are marked as the field's were, where the old locator now finds others.
func (t *trial) recallDress(w *want, c *candidate, elements []*html.Node) {
	if t.wearsOldDress(w, c) {
		c.survived = max(c.survived, 0.7)
	} else if past := t.profile.Field(w.Name); past != nil && verify.Displaces(t.region.sample, elements, past) >= 0 {
		c.survived = 0
	}
}

// wearsOldDress reports a column whose elements are all marked as the field's were, by a class that says what they are.
func (t *trial) wearsOldDress(w *want, c *candidate) bool {
	past := t.profile.Field(w.Name)
	if past == nil || past.Dress == nil || !slices.ContainsFunc(strings.Fields(past.Dress.Class), func(class string) bool { return t.classHook(class).strength >= byWords }) {
		return false
	}
	for row, match := range c.matches {
		if !match.IsZero() && (match.First.Type != html.ElementNode || verify.DressOf(t.region.sample[row], match.First) != *past.Dress) {
			return false
		}
	}
	return true
}
