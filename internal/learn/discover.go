package learn

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

const (
	maxDiscovered = 60
	// leastListing is the total that a region needs to be taken for what the page is about.
	leastListing = 4.5
)

// discover reads the page's main table, or else its labelled facts, with names and types of their own.
func (s *survey) discover(wanted schema.Schema) (*Proposal, error) {
	var trials []*trial
	if wanted.MultiRow == nil || *wanted.MultiRow {
		regions := s.titled(s.regions(), wanted.Table)
		slices.SortStableFunc(regions, func(a, b *region) int { return descending(a.prior, b.prior) })
		for _, r := range regions[:min(len(regions), 10)] {
			trials = append(trials, s.inventory(r, wanted))
		}
		slices.SortStableFunc(trials, func(a, b *trial) int { return descending(a.total, b.total) })
	}
	if wanted.MultiRow == nil && wanted.Table == "" && (len(trials) == 0 || !trials[0].isListing()) || wanted.MultiRow != nil && !*wanted.MultiRow {
		if page := s.inventory(&region{single: true, rows: []replay.Row{{Scope: replay.At(s.doc.Root)}}}, wanted); len(page.chosen) > 1 || len(trials) == 0 {
			trials = []*trial{page}
		}
	}
	if len(trials) == 0 || len(trials[0].chosen) == 0 {
		return nil, ErrNotFound
	}
	best := trials[0]
	p := &Proposal{Recipe: &recipe.Recipe{Format: recipe.Format, Taught: lessonOf(wanted), Rows: best.rows()}, Doubts: regionDoubt(trials)}
	for f, w := range best.wants {
		p.Fields, p.Recipe.Fields = append(p.Fields, w.Field), append(p.Recipe.Fields, best.field(f))
		p.Evidence = append(p.Evidence, fmt.Sprintf("%s: %s, named and typed from the page", w.Name, best.chosen[f].describe()))
	}
	p.Fields = append(p.Fields, wanted.Fields...)
	return p, p.try(s.doc)
}

// isListing reports whether a region is what its page is about.
func (t *trial) isListing() bool {
	if t.doc.Kind != tree.HTML && t.region.locator.Data != "" {
		rows := t.region.rows
		return 2*len(rows)*t.of(rows[0].First).size > t.of(t.doc.Root).size
	}
	return len(t.region.locator.Headers) > 1 || t.total >= leastListing && !t.isFactSheet()
}

// isFactSheet reports a table of two columns whose rows are the labels and values of one thing.
func (t *trial) isFactSheet() bool {
	if len(t.chosen) != 2 || t.region.locator.Headers != nil || t.region.locator.Data != "" {
		return false
	}
	return t.chosen[0].looks().Sorts[verify.Words] > 0.9 && t.chosen[1].looks().Uniformity() < 0.5 && len(t.pairs) > 0 && len(t.region.rows) < 60
}

// inventory makes a trial of a region with no fields given: each distinct thing in its rows becomes one.
func (s *survey) inventory(r *region, wanted schema.Schema) *trial {
	search := &search{survey: s, schema: wanted}
	r.sample = search.sampleOf(r, sampledRows)
	t := &trial{search: search, region: r, pairs: s.harvest(r, false)}
	names := map[string]int{}
	for _, c := range t.distinctColumns() {
		w := newWant(schema.Field{Type: t.typeOf(c)})
		name := t.nameFor(c, w.Type)
		if names[name]++; names[name] > 1 {
			name += "_" + strconv.Itoa(names[name])
		}
		w.Name = name
		cand := &candidate{column: c, keys: t.keysOf(w, c)}
		search.wants, t.chosen, t.ranked = append(search.wants, w), append(t.chosen, cand), append(t.ranked, []*candidate{cand})
	}
	t.markRecords()
	if r.grids != nil || r.locator.Data != "" {
		t.leastFields = 1
	}
	t.total = r.prior + 1.5*math.Log(float64(min(8, max(1, len(t.chosen))))/2) + 1.5*math.Log(float64(max(1, t.recordCount()))/float64(len(t.records)))
	return t
}

// distinctColumns picks columns that do not overlap and together say what the rows say, in page order.
func (t *trial) distinctColumns() (picked []*column) {
	columns := slices.DeleteFunc(slices.Clone(t.region.columns), func(c *column) bool { return !t.isWorthAField(c) })
	merit := func(c *column) float64 {
		// The whole of a line before its parts, and a labelled value before the line that has the label too.
		w := c.ways[0]
		return 2*w.strength*is(w.label != "" || w.basis() == "header") + c.looks().Length/4 + float64(c.filled)/float64(len(c.values)) - 0.3*float64(len(c.steps))
	}
	slices.SortStableFunc(columns, func(a, b *column) int { return descending(merit(a), merit(b)) })
	for _, c := range columns {
		if len(picked) < maxDiscovered || t.region.grids != nil {
			if !slices.ContainsFunc(picked, func(p *column) bool { return t.overlap(p, c) }) {
				picked = append(picked, c)
			}
		}
	}
	position := func(c *column) int { return slices.Index(t.region.columns, c) }
	if t.region.locator.Data == "" && t.doc.Kind != tree.JSON {
		position = t.positionInRow
	}
	slices.SortStableFunc(picked, func(a, b *column) int { return position(a) - position(b) })
	return picked
}

func (t *trial) positionInRow(c *column) int {
	if grid := t.region.sample[0].Grid; grid != nil && c.ways[0].column != "" {
		return 2*grid.Column(c.ways[0].column) + len(c.steps)
	}
	row := slices.IndexFunc(c.values, func(v string) bool { return v != "" })
	return 2*(t.of(c.matches[row].First).order-t.of(t.region.sample[row].First).order) + len(c.steps)
}

func (t *trial) overlap(a, b *column) bool {
	if a.attribute() != "" || b.attribute() != "" {
		return slices.Equal(a.values, b.values)
	}
	if tree.IsData(a.node) || t.region.grids != nil {
		return a.isAt(b)
	}
	if slices.Equal(a.values, b.values) {
		return true
	}
	x, y := tree.Fold(a.firstValue()), tree.Fold(b.firstValue())
	return a.isAt(b) && (len(a.steps)+len(b.steps) == 0 || strings.Contains(x, y) || strings.Contains(y, x)) ||
		(a.ways[0].label != "" || b.ways[0].label != "") && len(x) > 0 && len(y) > 0 && (holdsRowwise(a, b) || holdsRowwise(b, a))
}

func holdsRowwise(outer, inner *column) bool {
	for row, value := range outer.values {
		if value != "" && (inner.values[row] == "" || !strings.Contains(value, inner.values[row])) {
			return false
		}
	}
	return true
}

func (t *trial) isWorthAField(c *column) bool {
	w, attribute := c.ways[0], c.attribute()
	whole := w.css == "" && w.path == "" && len(c.steps) == 0
	varies := c.filled < 3 || c.looks().Variety*float64(c.filled) > 1.5
	switch {
	case t.region.single && t.doc.Kind == tree.HTML:
		return c.node == t.headline && len(c.steps) == 0 ||
			whole && w.label != "" && w.strength >= byLabel && t.of(c.node).zone&^inMain == 0 && len(c.values[0]) < 300 && t.jumble(&want{}, c) < 1.3 && !isHeadingLabel(t.pairs[c.node])
	case tree.IsData(c.node):
		return !strings.Contains(w.path, "..") && (t.doc.Kind == tree.XML && attribute != "" || len(c.steps) == 0 || c.steps[0].Key) && (tree.IsData(c.node.Parent) || len(t.region.rows) > 0) && !(strings.Contains(w.path, "[") && strings.Count(w.path, "/") > 0)
	case attribute == "href" || attribute == "src":
		return varies && 2*c.filled > len(c.values) && !strings.HasPrefix(c.firstValue(), "#") && !strings.HasPrefix(c.firstValue(), "javascript:") && !strings.HasPrefix(c.firstValue(), "data:") && (t.region.grids == nil || w.column != "")
	case t.region.grids != nil:
		return whole && (w.column != "" || w.section && varies)
	}
	return attribute == "" && c.isOwn() && varies && 3*c.filled >= len(c.values) && t.of(c.node).zone&inHidden == 0 && t.jumble(&want{}, c) < 0.3 && !t.isRun(c)
}

func isHeadingLabel(pair replay.Pair) bool {
	if pair.Value.IsZero() {
		return false
	}
	n := pair.Value.First.PrevSibling
	for n != nil && tree.IsBlank(n) {
		n = n.PrevSibling
	}
	return n != nil && tree.HeadingLevel(n) > 0
}

// isRun reports a line that is several elements side by side, with next to no text of its own.
func (t *trial) isRun(c *column) bool {
	if len(c.steps) > 0 {
		return false
	}
	n, parts := c.node, 0
	for soleChild(n, t.survey) != nil {
		n = soleChild(n, t.survey)
	}
	own := t.of(n).text
	for child := range n.ChildNodes() {
		if f := t.facts[child]; f != nil && f.text > 0 {
			parts, own = parts+int(is(tree.Attr(child, "class") != "" || tagStrength(child) != byTag || child.Data == "a")), own-f.text
		}
	}
	return parts > 1 && own < 12*parts || parts == 1 && own > 0 && own < 25 && tree.HeadingLevel(n) == 0
}

// typeOf returns the narrowest type that loses nothing of any value in the whole region.
func (t *trial) typeOf(c *column) schema.Type {
	values := c.values
	if len(t.region.rows) > len(values) {
		values = t.allValues(c)
	}
	all := func(test func(string) bool) bool {
		return slices.ContainsFunc(values, func(v string) bool { return v != "" && test(v) }) &&
			!slices.ContainsFunc(values, func(v string) bool { return v != "" && !test(v) })
	}
	switch {
	case c.attribute() == "href" || c.attribute() == "src" || all(func(v string) bool { return strings.HasPrefix(v, "http") && verify.SortOf(v) == verify.Link }):
		return schema.URL
	case all(func(v string) bool { return v == "true" || v == "false" }):
		return schema.Bool
	case all(isBareDate):
		if _, ambiguous := schema.DateOrderOf(values); !ambiguous || t.schema.DateOrder != "" {
			return schema.Date
		}
	case all(isBareNumber):
		mark, ambiguous := schema.DecimalOf(values, schema.Float)
		if mark = cmp.Or(t.schema.Decimal, mark); tree.IsNumber(c.node) {
			mark = schema.Point
		} else if ambiguous && mark == "" {
			return schema.String
		}
		if all(func(v string) bool {
			_, ok := schema.ParseInt(v, mark)
			return ok && !hasCurrency(v) && (mark == schema.Comma || !strings.Contains(v, "."))
		}) {
			return schema.Int
		}
		return schema.Float
	}
	return schema.String
}

func (t *trial) allValues(c *column) (values []string) {
	locator, err := replay.CompileLocator(c.ways[0].locator(c.steps))
	if err != nil {
		return c.values
	}
	sheet := &replay.Sheet{Doc: t.doc, Rows: t.region.rows}
	for i := range sheet.Rows {
		values = append(values, locator.Find(sheet, &sheet.Rows[i], false).Texts...)
	}
	return values
}

// isBareDate reports a date with no time or words beside it, which a date field would drop.
func isBareDate(value string) bool {
	dates := schema.FindDates(value)
	return len(dates) == 1 && dates[0].End-dates[0].Start == len(value) && !strings.Contains(value, ":")
}

// isBareNumber reports a number with at most a currency sign, and not a code such as 007 or a long account number.
func isBareNumber(value string) bool {
	digits := strings.TrimFunc(value, func(r rune) bool { return isCurrency(r) || r == ' ' })
	numbers := schema.FindNumbers(digits)
	return len(numbers) == 1 && numbers[0].End-numbers[0].Start == len(digits) && !strings.HasPrefix(digits, "+") &&
		!(len(digits) > 1 && digits[0] == '0' && digits[1] != '.' && digits[1] != ',') && (len(digits) < 12 || strings.ContainsAny(digits, ".,"))
}

// nameFor names a column in snake case: by its label, else its markup, else what its values are.
func (t *trial) nameFor(c *column, typ schema.Type) string {
	w, own := c.ways[0], t.ownLabel(c)
	suffix := map[string]string{"href": "url", "src": "image"}[c.attribute()]
	switch {
	case tree.IsData(c.node) && w.path != "":
		own = strings.Join(strings.Split(w.path, "/")[max(0, strings.Count(w.path, "/")-1):], " ") + " " + c.attribute()
	case suffix != "" && w.column != "" && own != "":
		return snakeCase(own) + "_" + suffix
	case suffix != "":
		return suffix
	case w.section:
		return "section"
	case isPositional(w.column) && own == "":
		return "column_" + w.column[1:]
	}
	if name := snakeCase(own); name != "" {
		return name
	}
	if heading, _, _ := t.emphasis(c.node); heading {
		return "title"
	}
	for _, l := range t.labelsOf(c) {
		words := slices.DeleteFunc(splitWords(l.text), isFiller)
		if l.weight >= 0.8 && len(words) > 0 && (!l.unit || typ == schema.Int) {
			return strings.Join(words[max(0, len(words)-2):], "_")
		}
	}
	if _, link, _ := t.emphasis(c.node); link && typ == schema.String {
		return "title"
	}
	if hasCurrency(c.firstValue()) && typ == schema.Float {
		return "price"
	}
	return cmp.Or(map[schema.Type]string{schema.Date: "date", schema.Int: "number", schema.Float: "number"}[typ], "text")
}

var signWords = strings.NewReplacer("#", " number ", "%", " percent ")

func snakeCase(label string) string { return strings.Join(splitWords(signWords.Replace(label)), "_") }
