package learn

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/schema"
)

// candidate is a column offered for a field, with the evidence that it is that field.
type candidate struct {
	*column
	// keys has each row's typed value as text, or "".
	keys []string
	// unshown marks metadata whose value the page's readers do not see.
	unshown bool
	evidence
}

// evidence is in points, but for the shares (0 to 1), which score turns into points.
// One point is about what it takes to prefer a column; three make a case by themselves.
type evidence struct {
	// Shares: how well the column has the examples, the field's name, its last good values, and what its old locators find.
	example, naming, recalled, survived float64
	// fill is the share of the records that have a value, and optional how far a fitting name may excuse the rest.
	fill, optional float64
	// form is for how the values look, prominence for where they stand, echo for other places that agree,
	// and kin for standing with a related field.
	form, prominence, echo, kin float64
	// doubt sums what speaks against the column, and sturdiness is for its best locator.
	doubt, sturdiness float64
}

func (e *evidence) score() float64 {
	// A label excuses gaps. An example says more than a name, but only of one row, so gaps then count in full.
	excuse := min(1, max(0, e.naming, e.survived)) * e.optional
	sparse := (1-e.fill)*(4*(1-excuse)+1.5*e.example) + 0.15*is(e.fill < 1)
	return 12*e.example + (4-2*e.example)*e.naming + 4*e.recalled + 2.5*e.survived + e.form + e.prominence + e.echo + e.kin + e.sturdiness - e.doubt - sparse
}

// weigh gathers the evidence that a column is a field. It returns nil for a column that cannot be.
func (t *trial) weigh(f int, c *column) *candidate {
	w := t.wants[f]
	cand := &candidate{column: c}
	cand.example = t.exampleFit(f, c)
	if cand.example == 0 && !t.couldBe(f, c) {
		return nil
	}
	cand.keys = t.keysOf(w, c)
	parsed := 0
	for _, key := range cand.keys {
		parsed += int(is(key != ""))
	}
	// A column under the field's very name is the field, and verification will say that its type is wrong.
	if parsed == 0 && (c.ways[0].column == "" || len(c.steps) > 0 || w.Type == schema.URL || w.match(t.survey, c.ways[0].column).phrase < 1) {
		return nil
	}
	cand.fill = float64(parsed) / float64(len(c.values))
	labels := t.labelsOf(c)
	if w.isNumber() {
		labels = append(slices.Clip(labels), unitsOf(c)...)
	} else if w.Type == schema.URL {
		labels = append(slices.Clip(labels), t.linkWords(c)...)
	} else if !c.isOwn() {
		labels = append(slices.Clip(labels), leadOfHeadings(c)...)
	}
	cand.naming = w.naming(t.survey, labels, w.isNumber() || w.kind == countKind)
	if c.base != nil {
		cand.naming = max(cand.naming, min(0, cand.naming+0.15)) // a label of another thing says nothing against a part
	}
	if len(w.Labels) > 0 && t.isLabelled(w, c, labels) {
		cand.naming = 2.5 // the caller has said so
	}
	switch way := c.ways[0]; {
	case way.strength >= byKey && way.css == "" && way.label == "":
		cand.optional = 0.95
	case w.kind != titleKind && (w.Type != schema.URL || len(w.name) > 1):
		cand.optional = 0.75
	}
	if past := t.profile.Field(w.Name); past != nil && past.Filled == past.Seen && past.Seen > 4 {
		cand.optional *= 0.3
	}
	cand.sturdiness = c.ways[0].strength - c.risk
	cand.form = t.form(f, cand)
	if c.base != nil && w.isText() && !w.isList() {
		// A cut gives the form that it was made for. That proves little, and nothing where most values needed no cutting.
		base := t.form(f, &candidate{column: c.base, keys: cand.keys, evidence: cand.evidence})
		trust := max(0.7, is(habits()[w.kind].gain >= 2)) // few things but a phone number look like one
		cand.form = min(cand.form, base+trust*(cand.form-base)*is(changed(c) > 0.6))
	}
	if !t.region.single && cand.form > 0 && 2*parsed < len(c.values) {
		cand.form *= float64(max(0, parsed-1)) / float64(parsed+1)
	}
	cand.prominence = t.prominence(w, c)
	cand.doubt = t.misgivings(w, cand) + (1+4*is(cand.naming < 0.95))*float64(unparsed(cand))/float64(c.filled)
	if w.known != nil {
		t.recall(f, cand)
	}
	return cand
}

// changed is the share of its values in which a cut differs from the column that it was cut from.
func changed(c *column) float64 {
	count := 0.0
	for row, value := range c.values {
		count += is(value != "" && value != c.base.values[row])
	}
	return count / float64(c.filled)
}

// isLabelled reports whether a column has one of the labels that the caller gave. "#2" is a table's second column.
func (t *trial) isLabelled(w *want, c *column, labels []label) bool {
	return slices.ContainsFunc(w.Labels, func(given string) bool {
		if grid := t.region.sample[0].Grid; grid != nil && isPositional(given) {
			return slices.ContainsFunc(c.ways, func(way way) bool { return way.column != "" && grid.Column(way.column) == grid.Column(given) })
		}
		return given == c.describe() || slices.ContainsFunc(labels, func(l label) bool { return l.own && tree.Fold(given) == tree.Fold(l.text) })
	})
}

func unparsed(c *candidate) (count int) {
	for row, value := range c.values {
		if value != "" && c.keys[row] == "" && !verify.IsPlaceholder(value) {
			count++
		}
	}
	return count
}

// couldBe is a quick first sieve.
func (t *trial) couldBe(f int, c *column) bool {
	w, attribute := t.wants[f], c.attribute()
	isLink := attribute == "href" || attribute == "src" || attribute == "onclick"
	switch {
	case t.region.single && w.kind == moneyKind && t.headline != nil && verify.IsAmongOthers(c.node):
		return false // a thing that is sold out has no price, whatever is offered in its place
	case w.Type == schema.URL:
		return true
	case w.isText():
		return !isLink || (w.kind == linkKind || w.kind == imageKind) && attribute != "onclick"
	}
	return (!isLink || w.Type == schema.Date) && (w.Type == schema.Bool || c.ways[0].column != "" || slices.ContainsFunc(c.values, func(v string) bool { return strings.ContainsFunc(v, unicode.IsDigit) }))
}

// exampleFit is the mean fit of the examples that stand in the region.
func (t *trial) exampleFit(f int, c *column) float64 {
	sum, count := 0.0, 0.0
	for e, targets := range t.targets {
		if row := t.exampleRows[e]; row >= 0 && targets[f] != nil {
			sum, count = sum+targets[f].fit(t.doc, c.values[row]), count+1
		}
	}
	return sum / max(1, count)
}

// unitsOf returns the words that share the text with a column's numbers.
func unitsOf(c *column) []label {
	if len(c.steps) > 0 && c.steps[len(c.steps)-1].Number != 0 {
		return nil
	}
	counted := c.values[max(0, slices.IndexFunc(c.values, func(v string) bool { return strings.ContainsFunc(v, unicode.IsDigit) }))]
	words := strings.FieldsFunc(cmp.Or(counted, c.firstValue()), func(r rune) bool { return !unicode.IsLetter(r) && r != '%' })
	if len(words) == 0 || len(words) > 6 {
		return nil
	}
	return []label{{text: strings.Join(words, " "), weight: 0.95}}
}

// linkWords returns what a column's links say, where they all say the same, and what sort of file they lead to.
func (t *trial) linkWords(c *column) (labels []label) {
	counts := map[string]int{}
	for row, match := range c.matches {
		if match.IsZero() {
			continue
		}
		for _, word := range slices.Compact(slices.Sorted(slices.Values(splitWords(tree.Shorten(t.textOf(match), 40) + " " + c.values[row])))) {
			if counts[word]++; counts[word] == c.filled*2/3+1 && len(word) > 2 && word != "www" {
				labels = append(labels, label{text: word, weight: 0.7})
			}
		}
	}
	return labels
}

func (w *want) mentions(meaning string) bool {
	return slices.ContainsFunc(slices.Concat(w.name, w.hints), func(t term) bool { return t.means(meaning) })
}

// recall adds what a repair knows: the field's last good values, and what its old locators still find.
func (t *trial) recall(f int, c *candidate) {
	w := t.wants[f]
	hits, distinct := map[string]bool{}, map[string]bool{}
	for _, value := range c.texts() {
		if key := w.keyOf(value); key != "" {
			if distinct[key] = true; w.known[key] {
				hits[key] = true
			}
		}
	}
	if len(hits) > 0 {
		enough := max(min(3, float64(len(w.known))), 0.4*float64(min(len(distinct), len(w.known))))
		if t.region.single {
			enough = float64(len(distinct))
			if past := t.profile.Field(w.Name); past != nil && w.isList() {
				enough = float64(min(max(len(distinct), past.Items), len(w.known)))
			}
		}
		c.recalled = min(1, float64(len(hits))/enough)
		if !w.isText() && w.Type != schema.URL {
			c.recalled *= 0.6 // numbers and dates meet by chance
		}
		if t.region.single {
			c.recalled *= t.sameRecord
		}
	}
	for _, old := range t.survived[f] {
		if c.base != nil && old.ways[0].strength >= byLabel && slices.Equal(old.values, c.base.values) {
			c.recalled *= 0.3 // under the same label the field now says more, and that is no reason to cut it down
		}
		if strength := old.ways[0].strength; difference(old.keys, c.keys) < 0.1 {
			c.survived = max(c.survived, min(1, (strength-0.25)/0.65)*(1-0.6*is(strength < byWords))) + 0.1*is(c.survived > 0)
		}
	}
}

// difference is the share of the rows with a value in which two columns differ in substance.
func difference(a, b []string) float64 {
	rows, differing := 0, 0
	for row := range a {
		if a[row] != "" || b[row] != "" {
			rows++
			if !sameKey(a[row], b[row]) {
				differing++
			}
		}
	}
	return float64(differing) / float64(max(1, rows))
}

// sameKey reports two values that a reader would take for the same: texts but for a label, lists but for an item.
func sameKey(x, y string) bool {
	if x == y || isNumeral(x) || isNumeral(y) || strings.Contains(x, "/") {
		return x == y
	}
	if !strings.Contains(x, "\n") && !strings.Contains(y, "\n") {
		return sameInSubstance(x, y)
	}
	return (&target{items: strings.Split(x, "\n")}).fitList(strings.Split(y, "\n")) >= 0.8
}

func isNumeral(key string) bool { return strings.Trim(key, "0123456789.-e+") == "" }
