package verify

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

type counts struct{ filled, unparsed, struck, disputed, items int }

func tally(column *replay.Column) (n counts) {

	for i := range column.Cells {
		cell := &column.Cells[i]
		if cell.Value == nil {
			if len(cell.Texts) > 0 && !IsPlaceholder(cell.Texts[0]) {
				n.unparsed++
			}
			continue
		}
		n.filled++
		n.items += len(cell.Texts)
		if i < keptRecords && replay.IsStruck(cell.Element()) {
			n.struck++
		}
		if bits.OnesCount16(cell.Differed) > bits.OnesCount16(cell.Agreed) {
			n.disputed++
		}
	}
	return n
}

func (c *checker) checkColumn(column *replay.Column) {
	f, now := column.Field, tally(column)
	known := c.profile.Field(f.Name)
	if known == nil {
		known = &recipe.FieldProfile{}
	}
	share := func(count, of int) float64 { return float64(count) / float64(max(1, of)) }

	switch {
	case len(f.Locators) == 0 && !replay.IsNested(f.Type):
		c.doubt(NeverLocated, f.Name, "%s was not found on the page", f.Name)
	case c.headerGone(f):
		c.doubt(LabelGone, f.Name, "the column %q, which held %s, is gone", f.Locators[0].Column, f.Name)
	case c.single() && now.filled == 0 && now.unparsed > 0 && !strings.ContainsAny(firstText(column), "0123456789"):
		// Words in the place of a number or a date, such as "not rated yet", say that there is none.
		c.Absent = append(c.Absent, f.Name)
	case now.unparsed > 0 && share(now.unparsed, now.filled+now.unparsed) > share(known.Unparsed, known.Filled+known.Unparsed)+typeSlack(known, now):
		c.doubt(WrongType, f.Name, "%d of %s's %d values are not of type %s", now.unparsed, f.Name, now.filled+now.unparsed, f.Type)
	case c.single() && now.filled == 0 && !slices.ContainsFunc(f.Locators, isFirm):
		c.doubt(Blank, f.Name, "%s is not where it was, and nothing on the page names its place", f.Name)
	case c.single() && now.filled == 0:
		c.Absent = append(c.Absent, f.Name)
	case fellBlank(known, now.filled, len(column.Cells)):
		c.doubt(Blank, f.Name, "%s is filled in only %d of %d records", f.Name, now.filled, len(column.Cells))
	case now.filled == 0:
	case filler(column, known) != "":
		c.doubt(Blank, f.Name, "%s is now %q throughout", f.Name, filler(column, known))
	case firstPending(column) >= 0:
		c.doubt(Blank, f.Name, "the %s of record %d is still loading", f.Name, firstPending(column)+1)
	case IsPinned(f) && known.Filled > 0 && c.checkPin(column):
	case !IsPinned(f) && share(now.disputed, now.filled) > share(known.Disputed, known.Filled)+0.1:
		c.doubt(Disputed, f.Name, "the places that used to agree on %s differ in %d of %d records", f.Name, now.disputed, now.filled)
	case known.Filled > 0 && known.Struck == 0 && now.struck > 0 && (f.Type == schema.Float || f.Type == schema.Int || 2*now.struck > min(now.filled, keptRecords)):
		c.doubt(Struck, f.Name, "%s is now read from struck-through text", f.Name)
	case column.Changed && known.Filled > 0:
		c.doubt(Spelling, f.Name, "%s has changed its order of day and month", f.Name)
	case column.Ambiguous:
		c.Doubts = append(c.Doubts, ambiguity(column))
	case c.drifted(column, known):
		c.doubt(Drifted, f.Name, "%s no longer looks as it did: %q, where it was %q", f.Name, tree.Shorten(firstText(column), 40), tree.Shorten(known.Samples[0], 40))
	case c.single():
		c.checkFigures(column, known)
		c.checkBorrowed(column, known)
		c.checkText(column, known)
	default:
		c.checkFigures(column, known)
		if !c.checkSlips(column) {
			c.checkDress(column, known)
		}
		c.checkText(column, known)
	}
}

func isFirm(l recipe.Locator) bool { return !l.Weak }

// typeSlack is how far the share of unparsed values may rise. With no past, only a column that mostly fails is in doubt.
func typeSlack(known *recipe.FieldProfile, now counts) float64 {
	if known.Seen == 0 || now.unparsed == 1 {
		return 0.5
	}
	return 0.2
}

func (c *checker) headerGone(f *recipe.Field) bool {
	if len(f.Locators) == 0 || f.Locators[0].Column == "" {
		return false
	}
	return !slices.ContainsFunc(c.reading.Grids, func(g *tree.Grid) bool { return g.Column(f.Locators[0].Column) >= 0 }) &&
		!slices.ContainsFunc(c.reading.Rows, func(r replay.Row) bool { return r.Grid != nil && r.Grid.Column(f.Locators[0].Column) >= 0 })
}

// fellBlank reports a fill that chance does not explain.
func fellBlank(known *recipe.FieldProfile, filled, rows int) bool {
	if known.Seen == 0 {
		return filled == 0
	}
	usual := float64(known.Filled) / float64(known.Seen+1)
	if filled == 0 {
		return known.Blank == 0 && (known.Filled == known.Seen && rows > 1 || math.Pow(1-usual, float64(rows)) < 0.05)
	}
	missing := usual*float64(rows) - float64(filled)
	return missing >= 2 && missing > 0.15*float64(rows)+2.5*math.Sqrt(float64(rows)*usual*(1-usual))
}

func (c *checker) drifted(column *replay.Column, known *recipe.FieldProfile) bool {
	if t := column.Field.Type; len(known.Samples) == 0 || t != schema.String && t != schema.Strings {
		return false
	}
	past, present := c.looksOf(column, known)
	var before, now *Look
	if past.hasLists() || present.hasLists() {
		before, now = past.items(), present.items()
	} else {
		before, now = past.whole(), present.whole()
	}
	if column.Field.Type == schema.Strings && len(column.Cells) == 1 && known.Items >= 4 && now.Count == 1 && now.Length > before.Length+0.8 {
		return true // the items have run together
	}
	if min(before.Count, now.Count) < 3 {
		// One value says little. Under its label, or with a second locator to agree, only a glaring change counts.
		if figures := before.Sorts[Number] + before.Sorts[Code]; figures > 0.9 && now.Length-before.Length > 0.75 && before.Digits > 0.55 && now.Digits < 0.6*before.Digits {
			return true // words have joined the figures
		}
		cell := &column.Cells[0]
		if l := column.Field.Locators[cell.Locator]; !l.Weak && (cell.Agreed != 0 || l.Label != "" || l.Column != "" || strings.HasSuffix(l.CSS, "h1")) {
			return now.Length-before.Length > 2.8
		} else if l.Weak {
			return before.SharedSorts(now) < 0.2 || before.isUnlike(now, 0.5)
		}
		return before.SharedSorts(now) == 0 && before.isUnlike(now, 0.25) || math.Abs(before.Length-now.Length) > 2.5
	}
	return before.SharedSorts(now) < 0.4 || before.isUnlike(now, 0.4) || before.Variety > 0.9 && now.Count > 4 && now.Variety*float64(now.Count) < 1.5
}

func firstText(column *replay.Column) string {
	for i := range column.Cells {
		if texts := column.Cells[i].Texts; len(texts) > 0 {
			return texts[0]
		}
	}
	return ""
}

func ambiguity(column *replay.Column) record.Doubt {
	doubt := record.Doubt{Kind: Spelling, Field: column.Field.Name}
	if column.Field.Type == schema.Date {
		doubt.Message = fmt.Sprintf("%s has dates such as %q, and nothing shows whether the day or the month comes first", doubt.Field, firstText(column))
		doubt.Options = []record.Option{
			{Label: "month first", Setting: record.SetDateOrder, Value: string(schema.MonthFirst)},
			{Label: "day first", Setting: record.SetDateOrder, Value: string(schema.DayFirst)},
		}
		return doubt
	}
	doubt.Message = fmt.Sprintf("%s has numbers such as %q, and nothing shows whether the mark sets off thousands or decimals", doubt.Field, firstText(column))
	doubt.Options = []record.Option{
		{Label: "decimal point", Setting: record.SetDecimal, Value: string(schema.Point)},
		{Label: "decimal comma", Setting: record.SetDecimal, Value: string(schema.Comma)},
	}
	return doubt
}
