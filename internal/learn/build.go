package learn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// rows writes down how the trial's rows are found.
func (t *trial) rows() *recipe.Rows {
	rows := t.rowsLocator(t.region)
	if rows != nil {
		rows.MinFields = t.leastFields
	}
	return rows
}

// field writes down the trial's choice for a field.
func (t *trial) field(f int) recipe.Field {
	w, c := t.wants[f], t.chosen[f]
	field := recipe.Field{Name: w.Name, Type: w.Type}
	if t.kept[f] {
		return *w.old
	}
	if c == nil {
		if w.old != nil {
			return *w.old // it is sought in its old place too, should it come back
		}
		return field
	}
	if t.region.single {
		field.Locators = t.pageLocators(f)
		if t.lacked[f] { // the template has variants, and the old places serve the others
			field.Locators = slices.Concat(w.old.Locators[:min(len(w.old.Locators), 6)], field.Locators)
		}
	} else {
		field.Locators = t.rowLocators(f)
	}
	spelling := t.spelling(f, c)
	field.DateOrder, field.Decimal = spelling.DateOrder, spelling.Decimal
	return field
}

// spelling settles a column's dates and numbers: by the caller's word, the example, its own values, or the old recipe.
func (t *trial) spelling(f int, c *candidate) (s replay.Spelling) {
	w := t.wants[f]
	for e, targets := range t.targets {
		if row, target := t.exampleRows[e], targets[f]; row >= 0 && target != nil && target.fit(t.doc, c.values[row]) > 0 {
			value := c.values[row : row+1]
			if _, ambiguous := schema.DateOrderOf(value); w.Type == schema.Date && ambiguous && !isAmbiguousDate(target.text) {
				s.DateOrder = target.orderFor(value[0])
			}
			if _, ambiguous := schema.DecimalOf(value, w.Type); w.isNumber() && ambiguous {
				s.Decimal = target.markFor(value[0])
			}
		}
	}
	var old recipe.Field
	if w.old != nil {
		old = *w.old
	}
	if w.Type == schema.Date {
		proven, _ := schema.DateOrderOf(c.values)
		s.DateOrder = cmp.Or(t.schema.DateOrder, proven, s.DateOrder, old.DateOrder)
	} else if w.isNumber() && c.visible() && !tree.IsNumber(c.node) {
		proven, _ := schema.DecimalOf(c.values, w.Type)
		s.Decimal = cmp.Or(t.schema.Decimal, proven, s.Decimal, old.Decimal)
	}
	return s
}

func isAmbiguousDate(text string) bool {
	_, ambiguous := schema.DateOrderOf([]string{text})
	return ambiguous
}

// basis names the sort of evidence that a way rests on. Two ways on one basis break together.
func (w way) basis() string {
	switch {
	case w.data != "":
		source, _, _ := strings.Cut(w.data, "/")
		return "data " + source
	case w.label != "":
		return "label"
	case w.column != "" && !isPositional(w.column):
		return "header"
	case w.above != "" || w.section:
		return "heading"
	case strings.Contains(w.css, `="`) && !strings.Contains(w.css, "href"):
		return "microdata"
	case w.css != "":
		return "markup"
	}
	return "position"
}

// rowLocators returns a column's best locator, and a second on other evidence that only checks it.
func (t *trial) rowLocators(f int) []recipe.Locator {
	c := t.chosen[f]
	ways := slices.DeleteFunc(slices.Clone(c.ways[:min(len(c.ways), 12)]), func(w way) bool { return !t.leadsTo(w.locator(c.steps), c) })
	if len(ways) == 0 {
		ways = c.ways
	}
	best := ways[0]
	locators := []recipe.Locator{best.locator(c.steps)}
	if at := slices.IndexFunc(ways, func(w way) bool {
		if w.strength <= byVariant {
			return w != best && w.css != "" && w.css[0] == '.' && verify.GoesByPosition(locators[0]) && best.strength < byWords
		}
		return w.basis() != best.basis() && (w.basis() != "position" || best.basis() == "header")
	}); at >= 0 && t.doc.Kind != tree.Document {
		check := ways[at].locator(c.steps)
		check.CheckOnly = true
		locators = append(locators, check)
	}
	return locators
}

// pageLocators returns the ways to a page's value that are likeliest to hold on the template's other pages.
// One page cannot show which will, so several are kept, and on replay they vote.
func (t *trial) pageLocators(f int) []recipe.Locator {
	w, chosen := t.wants[f], t.chosen[f]
	type option struct {
		way
		*candidate
		merit float64
	}
	var options []option
	// A short or common value stands in other places by chance.
	telling := len(chosen.keys[0]) >= 9 || w.isNumber() && len(chosen.keys[0]) >= 4
	for _, c := range t.ranked[f] {
		if c.keys[0] != chosen.keys[0] && (c.example == 0 || c.example < chosen.example-0.1) || c != chosen && (!telling && c.naming < 0.3 || c.doubt > chosen.doubt+1) {
			continue
		}
		for _, way := range c.ways {
			if folded := tree.Fold(c.values[0]); len(folded) < 3 || !strings.Contains(tree.Fold(way.css), folded) {
				way.strength = t.lastingOnOtherPages(w, c, way)
				options = append(options, option{way, c, 0.25*(c.score()-c.sturdiness) + 4*way.strength + 0.8*is(c.visible()) + 0.5*is(c.prominence > 3)})
			}
		}
	}
	slices.SortStableFunc(options, func(a, b option) int { return descending(a.merit, b.merit) })
	var locators []recipe.Locator
	used := map[string]bool{}
	for _, o := range options {
		first := len(locators) == 0
		if used[o.basis()] || len(locators) == 4 || !first && (o.strength < weakBelow || o.merit < options[0].merit-3) {
			continue
		}
		locator := o.locator(o.steps)
		if !t.leadsTo(locator, o.candidate) {
			continue
		}
		locator.Weak = o.strength < weakBelow
		used[o.basis()], locators = true, append(locators, locator)
	}
	if len(locators) == 0 {
		locators = []recipe.Locator{chosen.ways[0].locator(chosen.steps)}
		locators[0].Weak = true
	}
	return locators
}

// leadsTo runs a locator, since a selector may also match in ways that the harvest did not follow.
func (t *trial) leadsTo(source recipe.Locator, c *candidate) bool {
	locator, err := replay.CompileLocator(source)
	if err != nil {
		return false
	}
	if t.sheet == nil {
		t.sheet = &replay.Sheet{Doc: t.doc, Rows: t.region.rows}
	}
	for row := range t.region.sample {
		if found := locator.Find(t.sheet, &t.region.sample[row], c.list); tree.Collapse(strings.Join(found.Texts, " ")) != tree.Collapse(c.values[row]) {
			return false
		}
	}
	return true
}

// weakBelow is the strength under which a way is kept only for want of a better.
const weakBelow = 0.55

// lastingOnOtherPages judges a way by what is known of the field: words that name it are the template's, and
// other words, like a cut's edges, may be this record's own.
func (t *trial) lastingOnOtherPages(w *want, c *candidate, way way) float64 {
	strength := way.strength
	if way.label != "" {
		switch m, firm := w.match(t.survey, way.label), t.pairs[c.matches[0].First].Firm || strength > byHeading; {
		case m.precision < 0.4 && m.phrase == 0 && !firm:
			strength *= 0.45
		case m.precision < 0.4 && m.phrase == 0:
			strength *= 0.8
		case !firm && w.isList():
			strength *= 0.8 // a subheading would end the list early
		}
	} else if way.data == "" && c.naming < 0.3 && c.prominence < 2 {
		strength *= 0.85
	}
	if len(c.steps) > 0 && c.steps[0].Line != 0 && c.steps[0].Line != 1 {
		strength *= 0.6
	}
	if c.base != nil && !w.isList() {
		strength *= (0.9 - max(0, c.risk-0.25)) * (1 - 0.4*is(c.naming < 0.5 && c.prominence < 2) - 0.2*is(len(c.base.values[0]) > 3*len(c.values[0])+25))
	} else if c.base != nil && c.risk > 0 && c.steps[len(c.steps)-1].Regex != "" {
		strength *= 0.6
	} else if w.isList() && t.willHoldSeveral(c.column) {
		strength *= 0.8
	}
	return strength
}

// evidence says, for a person, why a field's column was chosen.
func (t *trial) evidence(f int) string {
	c, name := t.chosen[f], t.wants[f].Name
	if t.kept[f] {
		return name + ": where it was"
	}
	if c == nil {
		return name + ": no column fits"
	}
	var reasons []string
	for _, reason := range []struct {
		holds bool
		text  string
	}{
		{c.example > 0, "the example stands in it"},
		{c.survived > 0, "an old locator still leads to it"},
		{c.recalled > 0.3, "it holds the last good values"},
		{c.naming > 0.4, "its label fits"},
		{c.form > 1, "its values have the right form"},
		{c.prominence > 1.5, "it stands out as the title does"},
		{c.echo > 0.3, "other places on the page agree"},
		{c.kin > 1, "it is on the text that it belongs to"},
	} {
		if reason.holds {
			reasons = append(reasons, reason.text)
		}
	}
	return fmt.Sprintf("%s: %s, as %s", name, c.describe(), cmp.Or(strings.Join(reasons, ", "), "nothing else fits better"))
}
