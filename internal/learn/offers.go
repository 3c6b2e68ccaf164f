package learn

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// candidates returns the columns that could be a field, each with its evidence, the best first.
func (t *trial) candidates(f int) []*candidate {
	w := t.wants[f]
	var found []*candidate
	offer := func(columns ...*column) {
		for _, c := range columns {
			if cand := t.weigh(f, c); cand != nil {
				found = append(found, cand)
			}
		}
	}
	for _, c := range t.region.columns {
		if c.list != w.isList() {
			continue
		}
		offer(c)
		offer(t.typedCuts(f, c)...)
		offer(appendCut(nil, t.joinedParagraphs(w, c))...)
	}
	if w.isText() && !(t.doc.Kind == tree.Document && !t.survey.taught && slices.ContainsFunc(found, func(c *candidate) bool { return c.naming > 0.6 })) {
		sortCandidates(found)
		for _, base := range t.basesToCut(f, found) {
			offer(t.textCuts(base, habits()[w.kind].pattern)...)
			if w.kind == dateKind {
				offer(appendCut(nil, t.cut(base, 0.3, recipe.Step{Date: 1}))...)
			}
		}
		whole := slices.ContainsFunc(found, func(c *candidate) bool { return c.example == 1 && len(c.steps) == 0 })
		for _, c := range t.cutsToExamples(f) {
			// The page has given the value an element of its own, so where that is missing there is no value.
			c.risk += 2 * is(whole && t.sum(tree.Whole(c.node)).size > 3)
			offer(c)
		}
	}
	if w.old != nil {
		offer(t.survivors(f)...)
	}
	if t.region.single {
		if creditEchoes(found); w.isList() {
			creditListEchoes(found)
		}
		t.doubtUnshown(w, found)
	}
	sortCandidates(found)
	t.vet(f, found)
	sortCandidates(found)
	return found[:min(len(found), maxCandidates)]
}

const maxCandidates = 60

func sortCandidates(candidates []*candidate) {
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return descending(a.score(), b.score()) })
}

// typedCuts returns the cuts that make values of the field's type out of a column.
func (t *trial) typedCuts(f int, c *column) []*column {
	w, attribute := t.wants[f], c.attribute()
	switch {
	case w.isList():
		if attribute == "" || attribute == "content" {
			return t.listCuts(c, w.kind == proseKind || w.kind == stepsKind)
		}
	case w.Type == schema.URL:
		if attribute == "onclick" || attribute == "href" && strings.HasPrefix(c.firstValue(), "javascript:") {
			return appendCut(nil, t.cut(c, 0.5, regex(`['"]([^'"\s]*[/?.][^'"\s]*)['"]`)))
		}
	case w.isNumber() && (attribute == "href" || attribute == "src" || attribute == "onclick") && !t.taught(f):
	case w.isNumber() && t.sum(tree.Whole(c.node)).size > 6 && len(c.steps) == 0: // its parts have elements of their own
	case w.isNumber(), w.Type == schema.Date:
		return t.partCuts(c, w.Type == schema.Date, func(words, part string) bool {
			m := w.match(t.survey, words)
			return !t.region.single && attribute == "" || m.precision > 0.3 ||
				slices.ContainsFunc(t.targets, func(targets []*target) bool { return targets[f] != nil && targets[f].fit(t.doc, part) > 0 })
		})
	}
	return nil
}

// basesToCut picks the columns in which a part of the text is worth looking for.
func (t *trial) basesToCut(f int, ranked []*candidate) (bases []*column) {
	w := t.wants[f]
	for i, cand := range ranked {
		if cand.base == nil && cand.isOwn() && (i < 8 || cand.naming > 0.3 && len(bases) < 30 || !t.region.single && cand.visible() && len(bases) < 60) {
			bases = append(bases, cand.column)
		}
	}
	if cutter, ok := t.cutter([]recipe.Step{regex(habits()[w.kind].pattern)}); ok && t.region.single && habits()[w.kind].pattern != "" && w.kind != codeKind {
		for _, cand := range ranked {
			if len(bases) < 80 && cand.base == nil && cand.visible() && len(cand.values[0]) < 120 && !slices.Contains(bases, cand.column) && len(cutter.Cut(nil, cand.values[0])) > 0 {
				bases = append(bases, cand.column)
			}
		}
	}
	return bases
}

// cutsToExamples learns cuts from the places where an example, or a known value, is part of a longer text.
func (t *trial) cutsToExamples(f int) (cuts []*column) {
	w := t.wants[f]
	type holder struct {
		*column
		row    int
		wanted string
	}
	var holders []holder
	for _, c := range t.region.columns {
		if c.list != w.isList() {
			continue
		}
		for e, targets := range t.targets {
			if row, target := t.exampleRows[e], targets[f]; row >= 0 && target != nil && target.partOf(c.values[row]) && (!w.isList() || target.fit(t.doc, c.values[row]) < 1) {
				holders = append(holders, holder{c, row, target.text})
				break
			}
		}
		if len(w.recalled) > 0 && !c.list && c.visible() {
			if row, wanted := holdsRecalled(c, w.recalled); row >= 0 {
				holders = append(holders, holder{c, row, wanted})
			}
		}
	}
	var others []string
	for g := range t.wants {
		if text := t.exampleText(g); g != f && text != "" {
			others = append(others, text)
		}
	}
	cost := func(h holder) float64 {
		return math.Log(float64(len(h.values[h.row]))) - 2*h.ways[0].strength - is(h.visible()) - float64(h.filled)/float64(len(h.values))
	}
	slices.SortStableFunc(holders, func(a, b holder) int { return descending(cost(b), cost(a)) })
	for _, h := range holders[:min(len(holders), 6)] {
		cuts = append(cuts, t.exampleCuts(h.column, h.row, h.wanted, others)...)
	}
	return cuts
}

// partOf reports whether the target is in a value, and is not all of it.
func (t *target) partOf(value string) bool {
	value, _, _ = strings.Cut(value, "\n")
	return len(value) > len(t.text) && len(value) <= 3*longestCut && t.folded != "" && strings.Contains(tree.Fold(value), t.folded)
}

func holdsRecalled(c *column, recalled []string) (row int, wanted string) {
	for row, value := range c.values {
		for _, known := range recalled {
			if len(value) > len(known) && len(value) < longestCut && strings.Contains(value, known) {
				return row, known
			}
		}
	}
	return -1, ""
}

// survivors runs the old recipe's locators on the region, and offers what they still find as columns.
// It also tries their cuts on the other columns, since a text often keeps its form when it moves.
func (t *trial) survivors(f int) (columns []*column) {
	w := t.wants[f]
	for _, old := range t.survived[f] {
		columns = append(columns, old.column)
	}
	for _, locator := range w.old.Locators {
		steps := slices.DeleteFunc(slices.Clone(locator.Steps), func(s recipe.Step) bool { return s.Regex == "" })
		if len(steps) == 0 || w.Type != schema.String || t.region.single {
			continue
		}
		for _, c := range t.region.columns {
			if c.visible() && !c.list && len(c.firstValue()) < longestCut {
				columns = appendCut(columns, t.cut(c, 0.5, steps...))
			}
		}
		break
	}
	return columns
}

// survivor is what one of the old recipe's locators finds in a region.
type survivor struct {
	*column
	keys      []string
	checkOnly bool
}

func (t *trial) runOldLocators(w *want) (survivors []survivor) {
	for _, old := range w.old.Locators {
		r := route{old.Column, old.Above, old.Data, old.Label, old.CSS, old.Path, old.Section}
		c := t.follow(old, way{r, strengthOf(old, t.doc)}, w.isList())
		// A class that only confirmed a position may be a state, unless every row has it.
		if isPin := old.CheckOnly && verify.IsPinned(w.old); c != nil && (!isPin || c.filled == len(c.values)) {
			survivors = append(survivors, survivor{c, t.keysOf(w, c), old.CheckOnly})
		}
	}
	return survivors
}

// follow makes a column of what a locator finds, or returns nil where that is nothing.
func (t *trial) follow(written recipe.Locator, w way, list bool) *column {
	locator, err := replay.CompileLocator(written)
	if err != nil {
		return nil
	}
	sheet := &replay.Sheet{Doc: t.doc, Rows: t.region.rows}
	src := &source{ways: []way{w}, matches: make([]replay.Scope, len(t.region.sample))}
	c := &column{source: src, steps: written.Steps, values: make([]string, len(src.matches)), list: list, risk: 0.05}
	for row := range t.region.sample {
		if found := locator.Find(sheet, &t.region.sample[row], list); len(found.Texts) > 0 {
			src.matches[row], src.node = replay.At(found.Node), found.Node
			c.set(row, found.Texts)
		}
	}
	if c.filled == 0 {
		return nil
	}
	return c
}

// strengthOf judges a stored locator as the harvest would have.
func strengthOf(l recipe.Locator, doc *tree.Doc) float64 {
	counted := strings.Contains(l.Path, "[") && !strings.Contains(l.Path, "[*]")
	strength := byPosition
	switch {
	case l.Column != "" && !isPositional(l.Column):
		return byHeader
	case l.Label != "":
		return byLabel
	case l.Data != "", l.Path != "" && doc.Kind != tree.HTML && !counted, strings.Contains(l.CSS, `="`) && !strings.Contains(l.CSS, "href"):
		strength = byKey
	case strings.ContainsAny(l.CSS, ".#["), l.CSS == "h1", l.Above != "", l.Section:
		strength = byClass
	case l.CSS != "":
		strength = byTag
	}
	if counted {
		strength *= 0.7
	}
	return strength
}

// keysOf returns each row's value in the form in which equal values are equal, or "" where it is not of the field's type.
func (t *trial) keysOf(w *want, c *column) []string {
	if w.isText() && c.folded != nil {
		return c.folded
	}
	keys := make([]string, len(c.values))
	if w.isText() {
		c.folded = keys
	}
	spelling := replay.Spelling{DateOrder: t.dateOrder(w), Decimal: t.schema.Decimal}
	if w.Type == schema.Date && c.filled > 1 {
		if order, _ := schema.DateOrderOf(c.values); order != "" {
			spelling.DateOrder = order
		}
	}
	for row, value := range c.values {
		switch {
		case value == "":
		case w.isList():
			items := strings.Split(value, "\n")
			for i, item := range items {
				items[i] = tree.Fold(item[:min(len(item), longestCut)])
			}
			keys[row] = strings.Join(items, "\n")
		case w.isText():
			keys[row] = cmp.Or(tree.Fold(value[:min(len(value), 3*longestCut)]), value)
		case w.Type == schema.URL && !isAddress(c, value), len(value) > longestCut && w.Type != schema.URL:
		default:
			if typed := spelling.Parse(t.doc, w.Type, replay.Found{Texts: c.values[row : row+1], Node: c.matches[row].First}); typed != nil {
				keys[row] = fmt.Sprint(typed)
			}
		}
	}
	return keys
}

func isAddress(c *column, value string) bool {
	attribute := c.attribute()
	return attribute == "href" || attribute == "src" || attribute == "onclick" && len(c.steps) > 1 || verify.SortOf(value) == verify.Link ||
		(!c.visible() || tree.IsData(c.node)) && !strings.Contains(value, " ") && strings.Contains(value, "/") && strings.ContainsAny(value, ".?") ||
		tree.IsData(c.node) && (strings.HasPrefix(value, "/") || strings.HasPrefix(value, "http") || strings.HasSuffix(strings.ToLower(value), ".pdf"))
}
