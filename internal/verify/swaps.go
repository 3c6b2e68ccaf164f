package verify

import (
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// checkSwaps looks for a field that now holds what another used to hold.
func (c *checker) checkSwaps() {
	columns := c.reading.Columns
	if len(columns) < 2 {
		return
	}
	// owners has a bit for each field that held a value. It rules out most pairs at one look-up a value.
	owners := make(map[string]uint64, len(columns)*len(c.knownValues(&columns[0])))
	bit := func(column int) uint64 { return 1 << (column % 64) }
	for i := range columns {
		for _, value := range c.knownValues(&columns[i]) {
			owners[value] |= bit(i)
		}
	}
	for i := range columns {
		now, former := texts(&columns[i], keptRecords), uint64(0)
		for _, value := range now {
			if value != "" {
				former |= owners[value]
			}
		}
		for j := range columns {
			if i != j && (former&bit(j) != 0 && c.tookValues(now, &columns[i], &columns[j]) || j > i && c.tradedLooks(&columns[i], &columns[j])) {
				c.doubt(Swapped, columns[i].Field.Name, "%s now holds what %s used to hold", columns[i].Field.Name, columns[j].Field.Name)
				break
			}
		}
	}
}

// knownValues returns what a field held: at this source, or else anywhere.
func (c *checker) knownValues(column *replay.Column) []string {
	name := column.Field.Name
	if c.history != nil && len(c.history.Columns[name]) > 0 {
		return c.history.Columns[name]
	}
	if field := c.profile.Field(name); field != nil {
		return field.Samples
	}
	return nil
}

func setOf(values []string) map[string]bool {
	known := make(map[string]bool, len(values))
	for _, value := range values {
		if value != "" {
			known[value] = true
		}
	}
	return known
}

// tookValues reports whether a column holds the other field's old values en masse, and has lost its own.
func (c *checker) tookValues(now []string, column, other *replay.Column) bool {
	own, others := setOf(c.knownValues(column)), setOf(c.knownValues(other))
	taken, kept := map[string]bool{}, map[string]bool{}
	cells := 0
	for _, value := range now {
		switch {
		case own[value] && !others[value]:
			kept[value] = true
		case others[value] && !own[value]:
			taken[value] = true
			cells++
		}
	}
	if len(taken) <= 2*len(kept) || areRoles(column.Field.Name, other.Field.Name) && !c.pairsReversed(now, column, other) {
		return false
	}
	if t := other.Field.Type; t == schema.Int || t == schema.Float || t == schema.Date {
		// Numbers and dates meet by chance, unless nearly all of them do.
		return len(taken) >= 3 && 10*cells >= 7*min(len(now), len(others))
	}
	return 4*cells >= len(now) || len(taken) >= 3
}

// areRoles reports two fields that draw on the same things, as the teams of a match and the ends of a route do.
func areRoles(a, b string) bool {
	has := func(name, word string) bool { return slices.Contains(strings.Split(strings.ToLower(name), "_"), word) }
	for _, pair := range [...][2]string{{"home", "away"}, {"home", "visitor"}, {"from", "to"}, {"origin", "destination"}, {"winner", "loser"}, {"buyer", "seller"}, {"sender", "recipient"}} {
		if has(a, pair[0]) && has(b, pair[1]) || has(a, pair[1]) && has(b, pair[0]) {
			return true
		}
	}
	return false
}

// pairsReversed reports that most records have the two values of an earlier record, each in the other's field.
func (c *checker) pairsReversed(now []string, column, other *replay.Column) bool {
	own, others, theirsNow := c.knownValues(column), c.knownValues(other), texts(other, keptRecords)
	reversed := 0
	for row, value := range now {
		for before := range min(len(own), len(others)) {
			if others[before] == value && own[before] == theirsNow[row] {
				reversed++
				break
			}
		}
	}
	return 2*reversed > len(now)
}

// looksOf returns what a field looked like and what it looks like now. Each field is compared with many others.
func (c *checker) looksOf(column *replay.Column, past *recipe.FieldProfile) (was, now *summary) {
	if c.present[column] == nil {
		c.present[column] = summaryOf(texts(column, keptSamples))
	}
	return c.summary(past), c.present[column]
}

// tradedLooks reports two fields that each look more like the other's past than their own, though the values are new.
func (c *checker) tradedLooks(a, b *replay.Column) bool {
	pastA, pastB := c.profile.Field(a.Field.Name), c.profile.Field(b.Field.Name)
	if pastA == nil || pastB == nil || a.Field.Type != b.Field.Type || a.Field.Type == schema.Date ||
		min(len(pastA.Samples), len(pastB.Samples), len(a.Cells)) < 3 {
		return false
	}
	wasA, nowA := c.looksOf(a, pastA)
	wasB, nowB := c.looksOf(b, pastB)
	const margin = 0.08
	return wasB.whole().isLikelier(nowA.whole(), wasA.whole(), margin) && wasA.whole().isLikelier(nowB.whole(), wasB.whole(), margin)
}
