package learn

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/schema"
)

// form gives points for values that look as the field's kind, its examples and its past say that they should.
func (t *trial) form(f int, c *candidate) float64 {
	w, points := t.wants[f], 0.0
	values := spread(c.texts(), 12)
	if habit, ok := habits()[w.kind]; ok && (w.isText() || w.isNumber()) {
		fit := meanFit(values, func(value string) float64 {
			fit, known := w.fits[value]
			if !known {
				fit = habit.fits(value)
				w.fits[value] = fit
			}
			return fit
		})
		points = habit.gain*fit - habit.loss*(1-fit)*(1-0.6*min(1, max(0, c.naming)))*is(fit < 0.85)
		if w.kind == moneyKind && w.isNumber() {
			points = max(points, habit.gain*t.currencyNearby(c.column))
		}
	} else if w.isText() {
		points = 1.2 * (meanFit(values, func(v string) float64 { return brevity(v, 100) }) - 1)
	}
	switch w.Type {
	case schema.Date:
		points += 2.5 * meanFit(values, func(v string) float64 { return fitsTypedDate(v, c.naming) })
	case schema.URL:
		isImage := c.node.DataAtom == atom.Img || meanFit(values, func(v string) float64 { return is(isPicture(v)) }) > 0.5
		points += 1.5 - 3*is(isImage != (w.kind == imageKind))
	case schema.Bool:
		points += 1.5
	case schema.Int, schema.Float:
		points += 0.8 - 1.5*(1-meanFit(values, func(v string) float64 { return brevity(v, 22) })) + t.numberForm(w, c)
	case schema.Strings:
		points += t.listForm(w, c)
	}
	if look := t.pastLook(f); look != nil && w.Type != schema.Date {
		weight := 4.0
		if !w.isText() {
			weight = 1.5
		} else if look.Count < 3 {
			weight = 3 - c.example
		}
		points += weight * (look.Likeness(c.looks()) - 0.65)
	}
	if c.example > 0 && !t.region.single && w.isText() {
		points += 0.3 * c.looks().Uniformity()
	}
	return points
}

func (t *trial) pastLook(f int) *verify.Look {
	if w := t.wants[f]; w.look != nil || t.region.single && t.taught(f) {
		return w.look
	}
	return t.wants[f].exampleLook
}

func meanFit(values []string, fits func(string) float64) float64 {
	sum, count := 0.0, 0.0
	for _, value := range values {
		if value != "" && !verify.IsPlaceholder(value) {
			sum, count = sum+fits(value), count+1
		}
	}
	return sum / max(1, count)
}

// fitsTypedDate is less sure of a date within a long text, and of a bare number, which may be any id.
func fitsTypedDate(value string, naming float64) float64 {
	if strings.Trim(value, "0123456789") == "" {
		return min(1, 2*max(0, naming)) - 0.6
	}
	return math.Sqrt(brevity(value, 45))
}

func isPicture(link string) bool {
	link, _, _ = strings.Cut(strings.ToLower(link), "?")
	return slices.ContainsFunc([]string{".jpg", ".jpeg", ".png", ".gif", ".webp", ".svg", ".avif"}, func(ending string) bool { return strings.HasSuffix(link, ending) })
}

// currencyNearby reports, as a share, a currency sign in the text just around a number.
func (t *trial) currencyNearby(c *column) float64 {
	if c.base != nil && len(c.base.firstValue()) < 60 && hasCurrency(c.base.firstValue()) {
		return 0.75
	}
	parent := c.node.Parent
	return 0.85 * is(c.visible() && parent != nil && t.facts[parent] != nil && t.of(parent).text < len(c.firstValue())+8 && hasCurrency(t.text(parent)))
}

func (t *trial) numberForm(w *want, c *candidate) (points float64) {
	if w.kind != moneyKind && w.kind != anyKind && hasCurrency(c.firstValue()) {
		points -= 1.5
	}
	if w.kind != percentKind && w.kind != anyKind && strings.Contains(c.firstValue(), "%") {
		points -= 1.5
	}
	if w.ceiling > 0 {
		points -= 3 * (1 - meanFit(c.keys, within(0, w.ceiling)))
	}
	if w.kind == ratingKind && w.Type == schema.Float && strings.ContainsAny(c.firstValue(), ".,") {
		points += 0.4
	} else if w.kind == ratingKind && w.Type == schema.Float && t.region.single && meanFit(c.keys, within(0, 10)) == 0 && !strings.ContainsAny(c.firstValue(), "%/") {
		points-- // more likely the number of votes
	}
	if w.kind == rankKind && c.filled > 3 && c.keys[0] == "1" && c.keys[2] <= "3" {
		points += 1.2
	}
	if w.kind == moneyKind && c.filled > 0 && meanFit(c.keys, func(key string) float64 { return is(key == "0") }) == 1 {
		points -= 2
	}
	return points
}

// listForm prefers a list to a lone text, and a whole list to a part of it.
func (t *trial) listForm(w *want, c *candidate) float64 {
	items := float64(len(c.texts())) / float64(c.filled)
	points := 0.3 - 3*max(0, 0.9-c.looks().Variety)*is(t.region.single)
	if items < 1.5 && c.looks().Length > 6 {
		points -= 1.5
	}
	if t.willHoldSeveral(c.column) {
		points -= 0.5
	}
	if w.kind == itemsKind || w.kind == stepsKind || w.kind == proseKind {
		points += 0.7*math.Log(min(items, 8)) + 0.3*math.Log(max(1, min(items, 40)/8)) - 1.1 + 1.5*(t.coverage(c.column)-1)
	} else {
		points += 0.3*math.Log(min(items, 4)) - 0.8*math.Log(max(1, items/12))
	}
	if c.base != nil && c.steps[len(c.steps)-1].Split != "" && w.kind != classKind && c.looks().Length > 3.3 || slices.ContainsFunc(c.texts(), func(item string) bool { return t.isCaptionText(w, item) }) {
		points -= 0.8
	}
	if c.base != nil && len(c.base.texts()) == c.filled && len(c.texts()) > c.filled && w.kind != itemsKind && w.kind != stepsKind && w.kind != proseKind {
		points += 0.6 // a lone text with commas in it is a list of one only by mistake
	}
	if past := t.profile.Field(w.Name); past != nil && past.Items > 0 {
		points -= 0.9 * max(0, math.Abs(math.Log(items/float64(past.Items)))-0.8)
	}
	return points
}

// willHoldSeveral reports a list of one whose element is around its item, and so will be around the second too.
func (t *trial) willHoldSeveral(c *column) bool {
	return 2*len(c.texts()) < 3*c.filled && c.base == nil && c.node.Type == html.ElementNode && soleChild(c.node, t.survey) != nil
}

// coverage is the share that a list's items make of the text from the first to the last. A true list has little between them.
func (t *trial) coverage(c *column) float64 {
	if c.items == nil || !c.visible() || !t.region.single {
		return 1
	}
	items := c.items[0]
	first, last := items[0].First, items[len(items)-1].Last
	for first.Parent != nil && len(items) > 1 && !tree.Contains(first.Parent, items[1].First) {
		first = first.Parent
	}
	reach := t.of(last).offset + t.of(last).text - t.of(first).offset
	return min(1, float64(t.textIn(c.source)+10)/float64(max(reach, 0)+10))
}
