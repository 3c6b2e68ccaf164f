package learn

import (
	"slices"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// hasStray reports a column that is named by a mark in most rows, and that in another row has the mark of something else:
// a clock where the others have a telephone, or "acres" where they have "beds".
func (t *trial) hasStray(w *want, c *candidate) bool {
	if t.region.single || c.list || c.base != nil || c.naming < 0.3 || c.ways[0].column != "" || tree.IsData(c.node) {
		return false
	}
	marks := []func(row int) string{func(row int) string {
		return iconWords(c.matches[row].First, "aria-label", "alt", "title", "class")
	}}
	switch {
	case w.isNumber():
		marks = append(marks, func(row int) string { return t.unitIn(c.column, row) })
	case w.Type == schema.URL:
		marks = append(marks, func(row int) string { return tree.Shorten(t.textOf(c.matches[row]), 40) })
	}
	return slices.ContainsFunc(marks, func(markOf func(int) string) bool {
		named, strays := 0, 0
		for row, key := range c.keys {
			if key == "" {
				continue
			}
			switch mark := markOf(row); {
			case mark == "":
			case w.match(t.survey, mark).precision > 0:
				named++
			default:
				strays++
			}
		}
		return strays > 0 && 2*named > c.filled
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
