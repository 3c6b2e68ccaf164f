package learn

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// addExtras gives the chosen listing the values that its rows' running text lacks. They have no say in the choice of rows.
func (t *trial) addExtras() {
	if t.doc.Kind != tree.HTML || t.region.single || t.region.locator.Data != "" {
		return
	}
	if t.region.locator.Headers == nil {
		t.addDates()
		t.addRating()
		t.addOptional()
	}
	t.addGroupHeading()
}

// addGroupHeading adds the nearest heading that stands above each run of rows: a day, a judge, a course of a menu.
func (t *trial) addGroupHeading() {
	var best *column
	for _, c := range t.region.columns {
		if c.ways[0].above != "" && !c.list && len(c.steps) == 0 && t.headsRuns(c) && (best == nil || t.of(c.node).order > t.of(best.node).order) {
			best = c
		}
	}
	if best == nil || slices.ContainsFunc(t.chosen, func(c *candidate) bool { return !c.isOwn() || t.overlap(c.column, best) }) {
		return
	}
	field := schema.Field{Name: "section"}
	if !slices.ContainsFunc(best.values, func(v string) bool { return !isDay(v) }) && !t.hasDate() {
		field.Name = "date"
		if dates := t.cut(best, 0, recipe.Step{Date: 1}); dates != nil {
			best = dates
		}
	}
	// It comes last, so that the rows' own columns keep their places and names.
	w := newWant(field)
	c := &candidate{column: best, keys: t.keysOf(w, best)}
	t.wants, t.chosen, t.ranked = append(t.wants, w), append(t.chosen, c), append(t.ranked, []*candidate{c})
}

// isDay reports a date with at most its weekday before it.
func isDay(text string) bool {
	dates := schema.FindDates(text)
	return len(dates) == 1 && dates[0].End == len(text) && len(strings.Fields(text[:dates[0].Start])) < 2
}

func (t *trial) hasDate() bool {
	return slices.ContainsFunc(t.chosen, func(c *candidate) bool { return c.looks().Sorts[verify.Date] > 0.8 })
}

// headsRuns reports headings of one make outside the rows, of which there are several, and fewer than rows.
func (t *trial) headsRuns(c *column) bool {
	// A bare year or page number only splits a long table.
	if c.filled < len(c.values) || tree.HeadingLevel(c.node) < 2 && c.node.DataAtom != atom.Caption || isBareNumber(c.values[0]) {
		return false
	}
	inside, headings := t.region.members(), map[*html.Node]bool{}
	for _, match := range c.matches {
		n := match.First
		if n == t.headline || n.Data != c.node.Data || depthOf(n) != depthOf(c.node) || t.of(n).zone != t.of(c.node).zone || isWithin(n, inside) {
			return false
		}
		headings[n] = true
	}
	return len(headings) > 1 && len(headings) < len(c.values) && slices.ContainsFunc(c.values, func(v string) bool { return v != c.values[0] })
}

var timeOfDay = regexp.MustCompile(`\d:\d\d`)

// addDates adds a whole date where the rows show only a part of one ("May 4"), or show it among other words.
func (t *trial) addDates() {
	for _, c := range slices.Clone(t.chosen) {
		hasOne := func(v string) bool { return v == "" || len(schema.FindDates(v)) == 1 && !timeOfDay.MatchString(v) }
		if len(c.steps) == 1 && c.steps[0].Own && c.looks().Sorts[verify.Date] > 0.8 && t.firmLabel(c.column) == "" &&
			!slices.ContainsFunc(c.values, func(v string) bool { return !hasOne(v) }) && !isDay(c.firstValue()) {
			if dates := t.cut(c.column, 0, recipe.Step{Date: 1}); dates != nil {
				t.wants[slices.Index(t.chosen, c)] = newWant(schema.Field{Name: "text"})
				t.add(dates, schema.Field{Name: "date"})
			}
		}
	}
	if t.hasDate() {
		return
	}
	if at := slices.IndexFunc(t.region.columns, func(c *column) bool {
		return c.attribute() == "datetime" && c.isOwn() && !c.list && 10*c.filled >= 9*len(c.values) && c.looks().Sorts[verify.Date] > 0.8 && !mixesTimes(c)
	}); at >= 0 {
		t.add(t.region.columns[at], schema.Field{Name: "datetime"})
	}
}

// addRating adds a rating that is drawn as stars, and put in words only for those who cannot see them.
func (t *trial) addRating() {
	namesRating := func(word string) bool {
		return word == "star" || word == "stars" || word == "rating" || word == "rated"
	}
	for _, c := range t.region.columns {
		if !slices.Contains([]string{"aria-label", "title", "alt"}, c.attribute()) || c.list || !c.isOwn() || 2*c.filled < len(c.values) || t.of(c.node).text > 0 {
			continue
		}
		isOther := func(v string) bool { return v != "" && (len(v) > 40 || len(schema.FindNumbers(v)) == 0) }
		if slices.ContainsFunc(splitWords(c.firstValue()+" "+tree.Attr(c.node, "class")), namesRating) && !slices.ContainsFunc(c.values, isOther) && c.ways[0].strength > byTag {
			t.add(c, schema.Field{Name: "rating"})
			return
		}
	}
}

// addOptional adds the values that only some rows have, where a label or their markup says what they are.
func (t *trial) addOptional() {
	for _, c := range t.region.columns {
		w := c.ways[0]
		isRare := c.filled > 1 && 2*c.filled < len(c.values) && 6*c.filled >= len(c.values)
		if !isRare || !c.isOwn() || c.list || len(c.steps) > 0 || w.path != "" || w.strength < byClass || c.node.Type != html.ElementNode || !t.isOneValue(c) {
			continue
		}
		// Where such a row is no record, one more value could make it pass for one.
		inRecords := true
		for row, value := range c.values {
			inRecords = inRecords && (value == "" || t.records[row])
		}
		if inRecords && c.looks().Variety*float64(c.filled) > 1.5 && (w.label != "" && w.strength >= byLabel || t.markupName(c, schema.String) != "") &&
			!slices.ContainsFunc(t.chosen, func(other *candidate) bool { return t.overlap(other.column, c) }) {
			t.add(c, schema.Field{})
		}
	}
}
