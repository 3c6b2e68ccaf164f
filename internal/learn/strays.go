package learn

import (
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// hasStray reports a column that is named by a mark in most rows, and that in another row has the mark of something else:
// "Directions" where the others have "Website" before it, or "acres" where they have "beds".
func (t *trial) hasStray(w *want, c *candidate) bool {
	if t.region.single || c.list || c.base != nil || c.naming < 0.3 || c.ways[0].column != "" || tree.IsData(c.node) {
		return false
	}
	var markOf func(row int) string
	switch {
	case w.isNumber():
		markOf = func(row int) string { return t.unitIn(c.column, row) }
	case w.Type == schema.URL:
		markOf = func(row int) string { return tree.Shorten(t.textOf(c.matches[row]), 40) }
	default:
		return false
	}
	var named []int
	var strays []string
	for row, key := range c.keys {
		if key == "" {
			continue
		}
		switch mark := markOf(row); {
		case mark == "":
		case w.match(t.survey, mark).precision > 0:
			named = append(named, row)
		default:
			strays = append(strays, mark)
		}
	}
	// A link may be worded in many ways. It is another one where the other rows have it too.
	return 2*len(named) > c.filled && slices.ContainsFunc(strays, func(mark string) bool {
		return w.isNumber() || strings.Contains(t.textOf(t.region.sample[named[0]].Scope), mark)
	})
}

// unitIn returns the word that follows a row's number, in its own text or after its element.
func (t *trial) unitIn(c *column, row int) string {
	value := c.values[row]
	if numbers := schema.FindNumbers(value); len(numbers) > 0 && numbers[0].End < len(value) {
		return firstWords(value[numbers[0].End:], 2)
	}
	return firstWords(t.wordsAfter(c.matches[row].Last), 2)
}

// onlyAddsStrays reports a column that is the chosen one, with its gaps filled by values that are marked as something else.
func (t *trial) onlyAddsStrays(f int, c *candidate) bool {
	for row, key := range t.chosen[f].keys {
		if key != "" && key != c.keys[row] {
			return false
		}
	}
	return t.hasStray(t.wants[f], c)
}
