package learn

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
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
	words := strings.FieldsFunc(c.firstValue(), func(r rune) bool { return !unicode.IsLetter(r) && r != '%' })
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

// prominence gives points for where a column stands: a title stands out, and a page's own facts stand near its headline.
func (t *trial) prominence(w *want, c *column) float64 {
	switch {
	case t.region.single:
		return t.prominenceOnPage(w, c)
	case w.kind == titleKind:
		return t.standsOut(c) + 0.25*min(max(c.looks().Length-2.3, -2), 1.5)
	case w.kind == proseKind && c.visible() && c.isOwn() && !tree.IsData(c.node):
		heading, link, _ := t.emphasis(c.node)
		return 0.3*min(c.looks().Length-3, 2) + 0.5*is(c.node.DataAtom == atom.P) + 0.5*is(!heading && !link)
	case w.Type == schema.URL && w.kind != imageKind:
		return 0.35 * t.standsOut(c)
	}
	return 0
}

func (t *trial) standsOut(c *column) float64 {
	points, count := 0.0, 0.0
	for row, match := range c.matches {
		if match.IsZero() || count == 6 {
			continue
		}
		count++
		heading, link, bold := t.emphasis(match.First)
		points += 1.3*is(heading) + 0.8*is(link) + 0.4*is(bold && !heading)
		if first := t.region.sample[row].First; !tree.IsData(first) && first.Type == html.ElementNode {
			points += 0.7 * math.Exp(-math.Abs(float64(t.of(match.First).offset-t.of(first).offset))/30)
		}
	}
	return points/count + 0.5*c.looks().Variety
}

// emphasis looks at the elements that show the same text as n.
func (t *trial) emphasis(n *html.Node) (heading, link, bold bool) {
	if n.Type == html.TextNode {
		return false, false, false
	}
	text := t.of(n).text
	for n.Parent != nil && (t.of(n.Parent).text == text || tree.HeadingLevel(n.Parent) > 0 && t.of(n.Parent).text < 2*text+10 || n.Parent.DataAtom == atom.A) && t.facts[n.Parent] != nil {
		n = n.Parent
		heading, link = heading || tree.HeadingLevel(n) > 0, link || n.DataAtom == atom.A
	}
	for ; n != nil && text > 0; n = soleChild(n, t.survey) {
		heading, link, bold = heading || tree.HeadingLevel(n) > 0, link || n.DataAtom == atom.A, bold || n.DataAtom == atom.B || n.DataAtom == atom.Strong
	}
	return heading, link, bold
}

func (t *trial) prominenceOnPage(w *want, c *column) float64 {
	if w.kind == titleKind {
		folded := tree.Fold(c.values[0])
		points := 0.8 * t.shareOfTitle(folded)
		if heading, _, _ := t.emphasis(c.node); points == 0 && !heading && t.title != "" && t.ownLabel(c) == "" {
			points = -1.5 // what a page is about stands in its title or a heading
		}
		switch {
		case t.headline == nil:
			heading, _, bold := t.emphasis(c.node)
			return points + is(c.visible())*(2*t.shareOfTitle(folded)+0.5*is(heading || bold))
		case c.visible() && tree.Contains(t.headline, c.node) && 2*len(folded) > len(tree.Fold(t.text(t.headline))):
			return points + 3.6 - 1.2*is(c.base != nil)
		case tree.FoldsTo(t.text(t.headline), folded):
			return points + 1.8
		}
		return points
	}
	switch {
	case strings.HasPrefix(c.ways[0].data, tree.LinkedData):
		return 1.1 // the site's own statement of what the page is about
	case c.ways[0].data != "" || tree.Enclosing(c.node, atom.Head) != nil || t.headline == nil:
		return 0.5
	}
	distance := float64(t.of(c.node).offset - t.of(t.headline).offset)
	if distance < 0 {
		distance *= -4
	}
	if w.isList() {
		distance /= 4
	}
	return 1.2 * math.Pow(1+distance/400, -0.7)
}

// misgivings sums the points that speak against a column, whatever its name.
func (t *trial) misgivings(w *want, c *candidate) (points float64) {
	named := min(1, max(0, c.naming))
	switch attribute := c.attribute(); {
	case w.Type == schema.URL || attribute == "" || tree.IsData(c.node):
	case attribute == "content" || attribute == "datetime":
		points += 0.15
	case attribute == "href" || attribute == "src":
		points += 1.3
	default:
		points += 0.8
	}
	if len(c.steps) > 0 && (c.steps[0].Own || c.steps[0].Line != 0) {
		points += 0.35
	}
	if c.base != nil && !c.list {
		// Where the page has set a value apart itself, cutting it from a run of elements is the worse way.
		points += 0.3*math.Log(float64(max(1, t.sum(tree.Whole(c.node)).size))) + 0.7*c.example
	}
	if c.base != nil && w.isText() && w.kind != dateKind && w.kind != timeKind && w.kind != yearKind && c.example == 0 {
		points += 2 * c.base.looks().Sorts[verify.Date] // a part of a date is nothing else
	}
	if !c.isOwn() {
		points += t.borrowing(w, c.column)
	}
	if c.visible() && w.isText() && t.doc.Kind != tree.Document {
		points += t.jumble(w, c.column)
	}
	if struck := shareOf(c.matches, replay.IsStruck); !w.mentions("former") {
		points += 3 * math.Sqrt(struck)
	} else if w.isNumber() && (struck > 0 || c.naming < 0.9) {
		points += 3 * (1 - struck) * (0.3 + is(struck > 0))
	}
	if t.region.single && c.node.DataAtom == atom.Th && tree.Child(c.node.Parent, "td") == nil && c.example == 0 {
		points += 2 * is(len(t.cellsOf(c.node.Parent)) > 1) // one of a table's headers
	}
	if t.isMixed(c.source) {
		points++
	}
	if zone := t.of(c.node).zone; t.region.single && c.node.DataAtom != atom.Meta {
		points += 0.8 * zonePenalty(zone)
	} else if zone&inHidden != 0 && t.of(t.region.sample[0].First).zone&inHidden == 0 {
		points += 0.5
	}
	if t.region.single {
		return points + foreignData(c.column) + 2*is(c.example == 0 && t.isCaption(w, c.column))
	}
	if c.filled >= 3 && !c.list && c.looks().Variety*float64(c.filled) < 1.5 {
		points += (1.6 + 1.5*is(w.kind == titleKind || w.Type == schema.URL)) * (1 - 0.7*named*is(!t.isCaption(w, c.column)))
		points += 2 * is(t.isCaption(w, c.column))
	}
	return points
}

// shareOf is the share of the matches whose element passes the test.
func shareOf(matches []replay.Scope, test func(*html.Node) bool) float64 {
	passed, count := 0.0, 0.0
	for _, match := range matches {
		if !match.IsZero() {
			passed, count = passed+is(test(match.First)), count+1
		}
	}
	return passed / max(1, count)
}

// isMixed reports a source whose elements all have classes, and not one in common: it is another thing in some rows.
func (t *trial) isMixed(src *source) bool {
	if len(src.matches) == 1 {
		return isMixedList(src)
	}
	if src.ways[0].css != "" && shareOf(src.matches, func(n *html.Node) bool { return n.Data != src.node.Data }) > 0 {
		return true
	}
	first := strings.Fields(tree.Attr(src.node, "class"))
	if len(first) == 0 || src.ways[0].column != "" || src.ways[0].label != "" || t.classHook(first[0]).strength < byClass {
		return false
	}
	return shareOf(src.matches, func(n *html.Node) bool {
		class := tree.Attr(n, "class")
		return class != "" && !slices.ContainsFunc(first, func(name string) bool { return strings.Contains(class, name) })
	}) > 0
}

// isMixedList reports a list whose first and last items stand in lists of different sorts.
func isMixedList(src *source) bool {
	items := src.firstList()
	if len(items) < 2 || src.node.DataAtom != atom.Li {
		return false
	}
	first, last := src.node.Parent, items[len(items)-1].First.Parent
	return first.Data != last.Data || tree.Attr(first, "class") != tree.Attr(last, "class")
}

// borrowing gives points against a value that stands above the rows. A true heading has several rows under it.
func (t *trial) borrowing(w *want, c *column) float64 {
	changes := 0.0
	head := c.matches[:min(len(c.matches), max(4, len(c.matches)/2))] // the sample's head is of rows that follow each other
	for row := 1; row < len(head); row++ {
		changes += is(head[row] != head[row-1])
	}
	rate := changes / float64(max(1, len(head)-1))
	return 0.5 + 4*is(rate > 0.8) + 1.5*is(rate > 0.45) + 2*is(w.kind == titleKind || w.isNumber() || w.isList() || w.Type == schema.URL)*is(!w.mentions("heading"))
}

func (w *want) mentions(meaning string) bool {
	return slices.ContainsFunc(slices.Concat(w.name, w.hints), func(t term) bool { return t.means(meaning) })
}

// isCaption reports a column whose text is the field's label rather than its value.
func (t *trial) isCaption(w *want, c *column) bool { return t.isCaptionText(w, c.firstValue()) }

func (t *trial) isCaptionText(w *want, value string) bool {
	if !w.isText() || len(value) > 40 || strings.ContainsAny(value, "0123456789") {
		return false
	}
	m := w.match(t.survey, value)
	return strings.HasSuffix(value, ":") || strings.HasSuffix(value, "：") || m.phrase > 0 || m.precision > 0.8 && w.kind != classKind && len(value) < 20 && !isIdeographic(value)
}

// jumble gives points against a text that runs several things together.
func (t *trial) jumble(w *want, c *column) float64 {
	if len(c.steps) > 0 && (c.steps[0].Own || c.steps[0].Line != 0 || c.steps[0].Split != "") || c.base != nil && c.looks().Length < c.base.looks().Length-0.7 {
		return 0
	}
	if !c.measured {
		count := 0.0
		for _, match := range spread(c.matches, 4) {
			if !match.IsZero() {
				if count++; t.sum(match.Span).size > 1 {
					c.lines += math.Log(float64(max(1, len(match.Lines()))))
				}
			}
		}
		c.lines, c.measured = c.lines/max(1, count), true
	}
	points := 1.1*c.lines + 0.4*is(w.kind != titleKind && c.node.FirstChild != c.node.LastChild && strings.Contains(c.firstValue(), ": "))
	if w.kind == addressKind || w.kind == proseKind || w.kind == placeKind || w.kind == stepsKind || w.kind == itemsKind {
		points *= 0.4
	}
	return points
}

// foreignData gives points against metadata that is about something other than the page's own subject.
func foreignData(c *column) (points float64) {
	path := c.ways[0].data
	if path == "" {
		switch tree.Attr(c.node, "name") + tree.Attr(c.node, "property") {
		case "twitter:creator", "twitter:site", "og:site_name", "og:type", "application-name", "generator":
			return 2
		}
		return 0
	}
	steps := strings.Split(path, "/")
	if strings.HasPrefix(steps[len(steps)-1], "@") {
		return 3
	}
	if steps[0] != tree.LinkedData {
		points += 0.5 + 0.08*float64(len(steps))
	}
	for _, step := range steps[:len(steps)-1] {
		name, _, _ := strings.Cut(step, "[")
		switch name {
		case "BreadcrumbList", "WebSite", "Organization", "ImageObject", "VideoObject", "ItemList", "SiteNavigationElement", "Review", "Comment",
			"review", "reviews", "comment", "video", "image", "logo", "isPartOf", "isRelatedTo", "isSimilarTo", "potentialAction", "breadcrumb":
			return points + 1.5
		}
		for _, word := range splitWords(name) {
			if zoneOfWord(word) != 0 {
				return points + 1.5
			}
		}
	}
	return points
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
