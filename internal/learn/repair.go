package learn

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/record"
)

// reconcile weighs a trial's choices against what the old recipe still reads, and returns the old doubts that stand.
//
// On a page that has kept its markup, the other columns were there before and were not the field. So a field that
// still reads well stays, and one that is gone is filled only from a place that plainly names it.
func (t *trial) reconcile(task Task) (standing []record.Doubt) {
	t.kept, t.lacked = map[int]bool{}, map[int]bool{}
	if t.old == nil || t.profile == nil || t.region.single != (t.old.Rows == nil) {
		return nil
	}
	program, err := replay.Compile(t.old)
	if err != nil {
		return nil
	}
	reading := program.Run(t.doc)
	verdict := verify.Check(reading, task.Profile, task.History)
	if t.confirmed = t.confirms(verdict); t.confirmed {
		return nil
	}
	// A site's frame may make up most of its markup, and outlast the listing's.
	rowsAreGone := len(reading.Rows) == 0 && len(reading.Skipped) == 0 && !verify.SaysEmpty(t.doc)
	sameMarkup := !rowsAreGone && verify.Resemblance(t.doc, t.profile) >= verify.SameTemplate || stillReadsMost(reading, verdict)
	standing = slices.DeleteFunc(slices.Clone(verdict.Doubts), func(d record.Doubt) bool { return t.settles(d, reading) })
	for f, w := range t.wants {
		column, c := reading.Column(w.Name), t.chosen[f]
		if w.old == nil || column == nil || len(w.old.Locators) == 0 {
			continue
		}
		at := slices.IndexFunc(verdict.Doubts, func(d record.Doubt) bool { return d.Field == w.Name })
		swap := slices.IndexFunc(verdict.Doubts, func(d record.Doubt) bool { return d.Field == w.Name && d.Kind == verify.Swapped })
		blank := slices.Contains(verdict.Absent, w.Name) || at >= 0 && verdict.Doubts[at].Kind == verify.Blank
		byMeaning := strengthOf(w.old.Locators[0], t.doc) >= byClass+0.15*is(t.region.single)
		if was := w.old.Locators[0].Column + w.old.Locators[0].Label; c != nil && w.isNumber() && was != "" && c.recalled < 0.3 {
			if now := t.ownLabel(c.column); now != "" && (unitIn(now) != unitIn(was) || bracketsDiffer(was, now)) {
				standing = append(standing, record.Doubt{Kind: ThinEvidence, Field: w.Name, Message: fmt.Sprintf("%s may have changed its unit: %q has become %q", w.Name, was, now)})
			}
		}
		switch {
		case !sameMarkup:
			// Numbers of one size look alike, so under another name they are likely another thing.
			if c != nil && !c.isVouchedFor() && (c.score() < leastScore+1 && c.form < 1.5 && !t.isContested(f) || rowsAreGone && w.isNumber() && t.isNamedOtherwise(c)) {
				t.chosen[f] = nil
			}
		case t.region.single && at < 0 && !blank:
			t.kept[f] = true
		case blank && c != nil && tree.IsData(c.node) && c.naming > 0.5 && isInPlaceOf(column, c.node):
			// The value has become an object, and stands in it.
		case blank && standsEmpty(column) && (byMeaning || !t.region.single && (c == nil || c.recalled < 1)):
			t.chosen[f] = nil
		case blank && t.region.single:
			t.lacked[f] = true
			standsOut := c != nil && c.form > 2 && c.prominence > 1 && c.doubt < 0.6 && verify.Resemblance(t.doc, t.profile) < restyled
			if c != nil && !standsOut && (c.naming < 0.55 || c.prominence < 0.3 || (c.form < 0.3 || c.doubt > 0.9) && t.ownLabel(c.column) == "") {
				t.chosen[f] = nil
			} else if c != nil && !t.isPlainlyNamed(f, c) {
				standing = append(standing, record.Doubt{Kind: ThinEvidence, Field: w.Name, Message: w.Name + " is not where it was, and may be " + t.nameOf(c), Options: []record.Option{t.option(c)}})
			}
		case blank && c != nil && c.survived == 0 && (c.base != nil || c.recalled < 1 && c.naming < 0.8):
			t.chosen[f] = nil
		case swap >= 0 && byMeaning:
			// The labels say one thing and the values another. Only a person can tell which of them the site got wrong.
			standing = append(standing, verdict.Doubts[swap])
		case c != nil && !c.isVouchedFor():
			t.chosen[f] = nil
		}
	}
	return standing
}

// isContested reports a listing's guess with a close rival. It is held for review, where both are worth offering.
func (t *trial) isContested(f int) bool {
	rival, lead := t.rival(f)
	return !t.region.single && rival != nil && lead < clearLead
}

// settles reports whether a repair may do away with a doubt. Some also arise from an old reading that is right, so a
// repair must not merely pick another reading that avoids them.
func (t *trial) settles(doubt record.Doubt, old *replay.Reading) bool {
	switch doubt.Kind {
	case verify.Extent:
		return false
	case verify.OtherList:
		kept := slices.DeleteFunc(slices.Clone(old.Rows), func(row replay.Row) bool { return verify.IsSetApart(row.First) })
		return len(kept) == len(t.region.rows) || verify.Resemblance(t.doc, t.profile) < verify.SameTemplate
	case verify.Displaced:
		f := slices.IndexFunc(t.wants, func(w *want) bool { return w.Name == doubt.Field })
		if f < 0 || t.chosen[f] == nil || len(t.survived[f]) == 0 {
			return false
		}
		c, was := t.chosen[f], t.survived[f][0]
		return t.wearsOldDress(t.wants[f], c) || t.onlyLeavesGaps(c, was) || c.recalled > 0.9 && !t.wants[f].isNumber()
	}
	return true
}

// onlyLeavesGaps reports a column that is the old one, but empty in rows that have fewer parts than the largest.
func (t *trial) onlyLeavesGaps(c *candidate, old survivor) bool {
	largest, largestGap := 0, 0
	for row, key := range c.keys {
		size := t.sum(t.region.sample[row].Span).size
		if largest = max(largest, size); key != old.keys[row] {
			largestGap = max(largestGap, size)
		}
	}
	return largestGap > 0 && largestGap < largest && agreesWhereFilled(c.keys, old.keys) && !slices.Contains(t.records, false)
}

// confirms reports a listing of which only the classes were in doubt, and in which each field's best column is the one
// that it was read from. Either could be wrong alone, but hardly both in the same way.
func (t *trial) confirms(verdict verify.Verdict) bool {
	if len(verdict.Doubts) == 0 || slices.ContainsFunc(verdict.Doubts, func(d record.Doubt) bool { return d.Kind != verify.Restyled }) {
		return false
	}
	for f, c := range t.chosen {
		if old := t.survived[f]; c == nil || len(old) == 0 || old[0].checkOnly || !slices.Equal(old[0].keys, c.keys) {
			return false
		}
	}
	return true
}

// restyled is the resemblance below which a page that lacks a value may only have renamed its place.
const restyled = 0.7

func isInPlaceOf(old *replay.Column, n *html.Node) bool {
	l := old.Field.Locators[0]
	return n.Parent != nil && l.Path != "" && path.Base(l.Path) == n.Parent.Data
}

var (
	bracketed = regexp.MustCompile(`\([^)]*\)|\[[^\]]{2,}\]`)
	scaling   = regexp.MustCompile(`(?i)%|\b(?:000s?|k|m|bn|mn|mil|miles|milliers|millones|millions?|mio|mrd|tsd|migliaia)\b`)
)

// bracketsDiffer reports a label whose words in brackets have changed, or that has gained a scale there.
func bracketsDiffer(was, now string) bool {
	before, after := bracketed.FindString(was), bracketed.FindString(now)
	hasWords := func(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
	return tree.Fold(before) != tree.Fold(after) && (hasWords(before) && hasWords(after) || scaling.MatchString(after))
}

// unitIn returns the words of a label that scale its numbers.
func unitIn(label string) string {
	var unit []string
	for _, word := range tokenize(label) {
		for _, name := range []string{"thousand", "million", "billion", "percent", "rate"} {
			if word.means(name) {
				unit = append(unit, name)
			}
		}
	}
	return strings.Join(unit, " ")
}

// stillReadsMost reports a page of one record on which most fields stand in the first of their visible places.
func stillReadsMost(reading *replay.Reading, verdict verify.Verdict) bool {
	if reading.Program.Recipe.Rows != nil {
		return false
	}
	sound := 0
	for i := range reading.Columns {
		column := &reading.Columns[i]
		cell := &column.Cells[0]
		doubted := slices.ContainsFunc(verdict.Doubts, func(d record.Doubt) bool { return d.Field == column.Field.Name || d.Field == "" })
		if cell.Value != nil && !doubted && cell.Locator == 0 && !tree.IsData(cell.Node) && cell.Node.DataAtom != atom.Meta && cell.Node.DataAtom != atom.H1 {
			sound++
		}
	}
	return sound >= 2 && 2*sound >= len(reading.Columns)
}

// holdToPast verifies a repair against what the old recipe's runs looked like. Otherwise a new locator for the
// same damaged column would wash the doubt away.
func (p *Proposal) holdToPast(task Task) {
	if task.Profile == nil {
		return
	}
	sameMarkup := p.Recipe.Rows != nil && verify.Resemblance(p.Reading.Doc, task.Profile) >= verify.SameTemplate
	verdict := verify.Check(p.Reading, task.Profile, task.History)
	for _, doubt := range verdict.Doubts {
		switch doubt.Kind {
		case verify.Swapped, verify.Struck, verify.NoRows, verify.Partial, verify.Unit, verify.Spelling, verify.Displaced, verify.Badge:
			p.doubt(doubt)
		case verify.HalfReceived:
			if p.Reading.Doc.Ending == tree.Open && verify.Resemblance(p.Reading.Doc, task.Profile) >= verify.SameTemplate {
				p.doubt(doubt)
			}
		case verify.Blank, verify.Drifted, verify.WrongType, verify.OtherList, verify.RowsLost:
			if sameMarkup || doubt.Kind == verify.Blank && p.Recipe.Rows != nil || slices.Contains(verdict.Borrowed, doubt.Field) {
				p.doubt(doubt)
			}
		}
	}
}

func (c *candidate) isVouchedFor() bool {
	return c.example > 0 || c.recalled > 0.5 || c.survived > 0 || c.naming > 0.55
}

// standsEmpty reports a field whose place is still there in most records, with no value in it.
func standsEmpty(column *replay.Column) bool {
	empty := 0
	for i := range column.Cells {
		empty += int(is(column.Cells[i].Value == nil && column.Cells[i].Placed))
	}
	return 2*empty > len(column.Cells)
}

// isPlainlyNamed reports a value that has the field's name, looks as the field does, and stands with the page's own facts.
func (t *trial) isPlainlyNamed(f int, c *candidate) bool {
	isBuried := !t.wants[f].isText() && len(c.values[0]) > 80
	return !isBuried && c.naming >= 0.7 && c.form > 0.3 && c.doubt < 0.6 && c.prominence >= 0.45 && c.sturdiness >= byWords && t.convinces(f, c)
}
