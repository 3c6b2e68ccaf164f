package learn

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// The kinds of doubt that the learner raises.
const (
	RivalColumn    = "rival_column"
	RivalTable     = "rival_table"
	ThinEvidence   = "thin_evidence"
	ExampleMissing = "example_missing"
)

// convincing is the score that a column needs to be trusted, when no example vouches for it.
const convincing = 3.0

// doubts returns what stands between the trial's choices and a validated result.
func (t *trial) doubts() (doubts []record.Doubt) {
	for f, w := range t.wants {
		c := t.chosen[f]
		if c == nil && !t.kept[f] && t.readsAnotherThing(f) {
			message := fmt.Sprintf("%s was not found, and its old place now holds %q", w.Name, tree.Shorten(t.survived[f][0].firstValue(), 40))
			doubts = append(doubts, record.Doubt{Kind: ThinEvidence, Field: w.Name, Message: message})
		}
		if c == nil || t.kept[f] || t.confirmed {
			continue // verification reports a field that was never located
		}
		doubt := record.Doubt{Field: w.Name, Options: []record.Option{t.option(c)}}
		rival, lead := t.rival(f)
		switch {
		case t.missesExample(f):
			doubt.Kind, doubt.Message = ExampleMissing, fmt.Sprintf("the example for %s, %q, does not stand on the page as a value", w.Name, tree.Shorten(t.exampleText(f), 60))
		case len(w.Labels) > 0 && c.naming < 2:
			doubt.Kind, doubt.Message = ThinEvidence, fmt.Sprintf("no column is labelled %q; the best guess for %s is %s", w.Labels[0], w.Name, c.describe())
		case rival != nil && lead < neededLead(w, c, rival):
			doubt.Kind, doubt.Message = RivalColumn, fmt.Sprintf("%s could be %s or %s", w.Name, t.nameOf(c), t.nameOf(rival))
			doubt.Options = append(doubt.Options, t.option(rival))
		case c.example == 0 && t.shownRival(f) != nil:
			doubt.Kind, doubt.Message = RivalColumn, fmt.Sprintf("%s could be %s, which the page does not show, or %s", w.Name, t.nameOf(c), t.nameOf(t.shownRival(f)))
			doubt.Options = append(doubt.Options, t.option(t.shownRival(f)))
		case t.loneItemsTitle(f) != nil:
			doubt.Kind, doubt.Message = RivalColumn, fmt.Sprintf("%s could be %s or, if the page lists one item, %s", w.Name, t.nameOf(c), t.nameOf(t.loneItemsTitle(f)))
			doubt.Options = append(doubt.Options, t.option(t.loneItemsTitle(f)))
		case c.example == 0 && !t.convinces(f, c):
			doubt.Kind, doubt.Message = ThinEvidence, fmt.Sprintf("little says that %s is %s", w.Name, t.nameOf(c))
		default:
			continue
		}
		doubts = append(doubts, doubt)
	}
	return doubts
}

// readsAnotherThing reports a field that no column fits, though the position which it was read from still has values.
func (t *trial) readsAnotherThing(f int) bool {
	old := t.survived[f]
	return len(old) > 0 && !t.region.single && !old[0].checkOnly && old[0].ways[0].strength < byWords && slices.ContainsFunc(old[0].keys, func(key string) bool { return key != "" })
}

// shownRival returns a visible text that names the field, where the chosen one stands in metadata alone.
func (t *trial) shownRival(f int) *candidate {
	chosen := t.chosen[f]
	if !chosen.unshown || !t.wants[f].isText() || len(chosen.texts()) > 2 || t.wants[f].kind == codeKind || t.wants[f].kind == barcodeKind {
		return nil
	}
	return t.bestFree(f, func(c *candidate) bool {
		return c.visible() && c.naming > 0.25 && c.score() > chosen.score()-2.5 && c.keys[0] != chosen.keys[0]
	})
}

func neededLead(w *want, c, rival *candidate) float64 {
	switch {
	case c.example > 0:
		return clearLead / 3
	case rival.recalled > c.recalled+0.4:
		return 4 * clearLead // the last good values stand in the other place
	case w.Type == schema.URL && c.kin < 1 && c.recalled+c.survived < 0.5 && rival.naming > max(0.2, c.naming-0.1):
		return 3 * clearLead // links all look alike, so nothing but a name tells them apart
	case w.Type == schema.Date && c.naming < 0.3 && c.recalled+c.survived < 0.5 && len(c.keys) > 1 && c.node.DataAtom != atom.Time:
		return 2 * clearLead // and so do dates
	}
	return clearLead
}

// convinces asks for strong evidence, or for some where no other column comes near.
func (t *trial) convinces(f int, c *candidate) bool {
	w := t.wants[f]
	vouched := c.naming >= 0.2 || c.recalled > 0.3 || c.survived > 0.3 || c.kin > 1
	// A column with a label of its own that has nothing to do with the field may look right and be another thing.
	if !vouched && t.isNamedOtherwise(c) && w.Type != schema.Date && w.Type != schema.URL && w.kind != titleKind && habits()[w.kind].gain < 1.4 {
		return false
	}
	if m := w.match(t.survey, t.ownLabel(c.column)); w.isNumber() && m.clash > 0 && m.phrase == 0 && c.naming < 2 && c.recalled+c.survived == 0 {
		return false // "Deaths per 100,000" is not "deaths"
	}
	if !t.region.single && len(c.steps) == 0 && c.ways[0].route == (route{}) && c.kin < -1 && c.recalled+c.survived == 0 {
		return false // a row's class names the record, and its text has the other fields in it
	}
	if w.kind == moneyKind && !w.mentions("former") && t.struckShare(w, c.column) > 0 || t.hasStray(w, c) {
		return false
	}
	if t.region.single && (c.doubt > 1.7 && c.recalled < 0.5 || w.isList() && len(c.texts()) == 1 && (w.kind == itemsKind || w.kind == stepsKind || w.kind == proseKind)) {
		return false
	}
	// Far from the headline, words that only resemble the field's name are more likely about something else.
	if t.region.single && w.Type == schema.String && c.prominence < 0.25 && c.naming < 0.85 && c.form < 1 && c.recalled+c.survived == 0 {
		return false
	}
	if c.score() >= convincing+0.7*is(t.region.single) {
		return true
	}
	next := slices.IndexFunc(t.ranked[f], func(other *candidate) bool {
		return t.differs(c, other) && !t.isLesserForm(other, c) && !t.taken(f, other)
	})
	alone := next < 0 || c.score()-t.ranked[f][next].score() > 1.2
	return alone && !t.region.single && (vouched && c.form > 0.2 || c.form >= 0 && t.isHeadedAs(w, c) || c.form >= 1.3 || c.prominence >= 1.5 || w.kind == titleKind && t.isOnlyLinkInLine(c.column))
}

// isHeadedAs reports a header that ends in the field's very name, or in that and a word such as "description".
func (t *trial) isHeadedAs(w *want, c *candidate) bool {
	words := t.tokenize(c.ways[0].column)
	if last := len(words) - 1; last > 0 && (words[last].means("summary") || words[last].means("name")) {
		words = words[:last]
	}
	return w.Type == schema.String && c.naming > 0.25 && len(c.steps) == 0 && len(words) >= len(w.name) &&
		slices.EqualFunc(words[len(words)-len(w.name):], w.name, func(word token, own term) bool { return word.stem == own.stem })
}

func (t *trial) isNamedOtherwise(c *candidate) bool {
	return slices.ContainsFunc(t.labelsOf(c.column), func(l label) bool {
		return l.own || l.weight > 0.8 && !l.unit && slices.ContainsFunc(t.tokenize(l.text), func(word token) bool { return !word.filler && word.meanings != nil })
	})
}

func (t *trial) missesExample(f int) bool {
	if t.exampleText(f) == "" || t.enoughOfExample > 0.8 {
		return false
	}
	if t.wants[f].isList() {
		return t.chosen[f].example < 0.75
	}
	return t.chosen[f].example < 0.55
}

func (t *trial) exampleText(f int) string {
	for _, targets := range t.targets {
		if targets[f] != nil {
			return targets[f].text
		}
	}
	return ""
}

// rival returns the best other reading of a field, and the points by which the chosen one leads it.
// A column that another field has taken counts by what the two would lose in trading.
func (t *trial) rival(f int) (rival *candidate, lead float64) {
	chosen := t.chosen[f]
	isHidden := func(c *candidate) bool { return t.of(c.node).zone&inHidden != 0 }
	differs := func(c *candidate) bool {
		isSortKey := isHidden(c) && !isHidden(chosen) && c.isAt(chosen.column)
		return t.differs(chosen, c) && !t.isLesserForm(c, chosen) && !isSortKey && !isSlipOf(c, chosen) && !t.onlyAddsStrays(f, c)
	}
	if rival = t.bestFree(f, differs); rival != nil {
		lead = chosen.score() - rival.score()
	}
	for g := range t.wants {
		mine, theirs, gain := t.trade(f, g)
		if mine != nil && theirs != nil && drawOnOnePool(chosen, t.chosen[g], mine, theirs) && t.wants[f].isText() {
			gain = 0
		}
		if mine != nil && differs(mine) && (rival == nil || -gain < lead) {
			rival, lead = mine, -gain
		}
	}
	return rival, lead
}

// drawOnOnePool reports two fields that only their last good values tell apart, though each one's stand in both columns,
// as those of a home and an away team do.
func drawOnOnePool(pairings ...*candidate) bool {
	return !slices.ContainsFunc(pairings, func(c *candidate) bool { return c.recalled == 0 || c.naming > 0.3 || c.survived+c.example > 0 })
}

// isSlipOf reports a column that goes by position, and that is the chosen one except in rows with a part more or less.
func isSlipOf(c, chosen *candidate) bool {
	same := 0
	for row, match := range c.matches {
		same += int(is(!match.IsZero() && match.First == chosen.matches[row].First && c.keys[row] == chosen.keys[row]))
	}
	return 2*same > c.filled && chosen.filled >= c.filled && verify.GoesByPosition(c.ways[0].locator(nil)) && !verify.GoesByPosition(chosen.ways[0].locator(nil))
}

// isLesserForm reports a column that is only a part of the chosen one, or the chosen one with more around it,
// and that has no evidence of its own.
func (t *trial) isLesserForm(c, chosen *candidate) bool {
	// A cut from the label and its value together is named by that same label.
	sharesLabel := c.base != nil && chosen.base == nil && chosen.ways[0].label != "" && strings.HasPrefix(c.base.firstValue(), chosen.ways[0].label)
	if c.naming > chosen.naming+0.1 && !sharesLabel || c.example > chosen.example || c.form > chosen.form+0.6 {
		return false
	}
	if c.list && len(c.texts()) == c.filled && strings.ReplaceAll(strings.Join(chosen.keys, " "), "\n", "") == strings.Join(c.keys, " ") {
		return true // the same items, run together
	}
	if c.source == chosen.source || c.base != nil && c.isAt(chosen.column) {
		return len(c.steps) > len(chosen.steps) || len(c.steps) == 0 && chosen.score() > c.score()+0.2
	}
	for row, key := range c.keys {
		if mine := chosen.keys[row]; t.records[row] && key != "" && (mine == "" || isNumeral(key) || !strings.Contains(mine, key) && !strings.Contains(key, mine)) {
			return false
		}
	}
	return (c.isAt(chosen.column) || c.list && len(c.texts()) == c.filled) && chosen.score() > c.score()+0.2
}

// differs reports whether another column would give other records. One that only has gaps where the chosen has values does not.
func (t *trial) differs(chosen, other *candidate) bool {
	var mine, theirs []string
	for row, isRecord := range t.records {
		if isRecord && other.keys[row] != "" {
			mine, theirs = append(mine, chosen.keys[row]), append(theirs, other.keys[row])
		}
	}
	return difference(mine, theirs)*float64(len(mine)) > 0.04*float64(t.recordCount())
}

func (t *trial) ownLabel(c *column) string {
	for _, l := range t.labelsOf(c) {
		if l.own {
			return l.text
		}
	}
	return ""
}

func (t *trial) nameOf(c *candidate) string {
	return fmt.Sprintf("%s (%q)", c.describe(), tree.Shorten(c.firstValue(), 30))
}

// option says how a caller can ask for this column: by its label where it is the whole of one, else by an example.
func (t *trial) option(c *candidate) record.Option {
	option := record.Option{Label: c.describe(), Setting: record.SetExample, Value: c.texts()[slices.IndexFunc(c.texts(), func(v string) bool { return v != "" })]}
	if w := c.ways[0]; t.ownLabel(c.column) != "" && len(c.steps) == 0 && (w.css == "" && w.path == "" || tree.IsData(c.node)) {
		option.Setting, option.Value = record.SetColumn, t.ownLabel(c.column)
	}
	for _, value := range c.values {
		if value != "" && len(option.Samples) < 3 {
			option.Samples = append(option.Samples, tree.Shorten(value, 60))
		}
	}
	return option
}

// regionDoubt doubts the best trial when another that is nearly as good has records that it lacks.
func regionDoubt(trials []*trial) []record.Doubt {
	best := trials[0]
	if r := best.region; !r.single && best.recordCount() == 1 && len(r.rows) > 1 && r.locator.Headers == nil {
		return []record.Doubt{{Kind: ThinEvidence, Message: "only one part of the page has the fields, so nothing shows how the records repeat"}}
	}
	if !best.region.single && best.density() < 0.7 && best.region.locator.Headers == nil {
		return []record.Doubt{{Kind: ThinEvidence, Message: "most rows hold only a part of the fields, so they may be parts of records"}}
	}
	if n := best.region.leaders; n > 0 && !slices.ContainsFunc(best.exampleRows, func(row int) bool { return row >= 0 && row < n }) {
		return []record.Doubt{{Kind: ThinEvidence, Message: "the first record stands before the list, and may be a notice that only looks like one"}}
	}
	for _, other := range trials[1:] {
		if best.total-other.total >= clearLead {
			break
		}
		if best.lacks(other) && other.found() >= best.found() {
			return []record.Doubt{{
				Kind:    RivalTable,
				Message: fmt.Sprintf("the records could be the %d rows of one listing or the %d of another", len(best.region.rows), len(other.region.rows)),
				Options: []record.Option{best.tableOption(), other.tableOption()},
			}}
		}
	}
	return nil
}

// lacks reports whether the other trial has records that stand outside this one's rows, and whose values it does not show.
func (t *trial) lacks(other *trial) bool {
	inside := t.region.members()
	var text strings.Builder
	for _, row := range t.region.rows {
		if tree.IsData(row.First) != tree.IsData(other.region.rows[0].First) && text.Len() < 1<<20 {
			text.WriteString(tree.Fold(row.Text()))
		}
	}
	f := slices.IndexFunc(other.chosen, func(c *candidate) bool { return c != nil && c.isOwn() })
	if f >= 0 && t.chosen[f] != nil {
		text.WriteString(strings.Join(t.chosen[f].keys, " ")) // a row that is shown twice is not lost
	}
	if f < 0 {
		return false
	}
	outside := 0
	for row, match := range other.chosen[f].matches {
		if other.filledIn(row) >= max(other.leastFields, other.found()*2/3) && !match.IsZero() && !isWithin(match.First, inside) && !strings.Contains(text.String(), tree.Fold(other.chosen[f].values[row])) {
			outside++
		}
	}
	return float64(outside)/float64(len(other.records))*float64(len(other.region.rows)) > 0.04*float64(len(t.region.rows))
}

func (t *trial) tableOption() record.Option {
	option := record.Option{Label: fmt.Sprintf("%d rows", len(t.region.rows)), Setting: record.SetTable, Value: t.titleOf(t.region)}
	for _, row := range t.region.rows[:min(2, len(t.region.rows))] {
		option.Samples = append(option.Samples, tree.Shorten(row.Text(), 60))
	}
	return option
}
