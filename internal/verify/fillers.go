package verify

import (
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

// IsPlaceholder reports text that stands where there is no value.
func IsPlaceholder(text string) bool {
	if len(text) > 16 {
		return false
	}
	switch tree.Fold(text) {
	case "", "na", "none", "null", "tbd", "tba", "unknown", "notavailable":
		return true
	}
	return false
}

// isLeak reports what a program prints for a value that it lacks.
func isLeak(text string) bool {
	switch text {
	case "undefined", "NaN", "[object Object]", "Invalid Date", "#REF!", "#VALUE!":
		return true
	}
	return strings.HasPrefix(text, "{{") && strings.HasSuffix(text, "}}")
}

// firstPending returns the first record that only holds the place of one which a script is still to load, or -1.
func firstPending(column *replay.Column) int {
	return slices.IndexFunc(column.Cells, func(cell replay.Cell) bool {
		text, _ := cell.Value.(string)
		return text == "Loading…" || text == "Loading..."
	})
}

// isFiller also takes in what may be a value, but not in every row of a column that used to vary.
func isFiller(cell *replay.Cell) bool {
	switch value := cell.Value.(type) {
	case int64:
		return value == 0
	case float64:
		return value == 0
	case string:
		return IsPlaceholder(value) || value == "1970-01-01" || value == "1969-12-31"
	}
	return false
}

// filler returns the text with which a field's values have been replaced, or "".
func filler(column *replay.Column, known *recipe.FieldProfile) string {
	const fewestRows = 3
	cells := column.Cells[:min(len(column.Cells), keptRecords)]
	leaks, leak := 0, ""
	for i := range cells {
		if text, _ := cells[i].Value.(string); isLeak(text) {
			leaks, leak = leaks+1, text
		}
	}
	if 2*leaks > len(cells) && len(known.Samples) > 0 && !slices.Contains(known.Samples, leak) {
		return leak
	}
	text := firstText(column)
	if len(cells) < fewestRows || len(known.Samples) < fewestRows ||
		slices.ContainsFunc(cells, func(cell replay.Cell) bool { return cell.Value != nil && !isFiller(&cell) }) {
		return ""
	}
	usual := 0
	for _, sample := range known.Samples {
		if sample == text {
			usual++
		}
	}
	if 5*usual > len(known.Samples) {
		return ""
	}
	return text
}
