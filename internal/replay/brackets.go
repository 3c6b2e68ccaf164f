package replay

import (
	"slices"
	"strings"
	"unicode"

	"github.com/reweave/reweave/schema"
)

// settleBrackets reads a column in which some numbers, but not all, stand in brackets. In accounts these are losses.
// Elsewhere they may also be estimates or footnotes, and so get no value.
func (c *Column) settleBrackets() {
	var bracketed []*Cell
	plain, isMoney := 0, len(c.Field.Locators) > 0 && hasCurrency(c.Field.Locators[0].Column)
	for i := range c.Cells {
		switch cell := &c.Cells[i]; {
		case cell.Value == nil:
		case IsBracketed(cell.Texts[0]):
			bracketed = append(bracketed, cell)
		default:
			plain++
		}
	}
	if plain == 0 || bracketed == nil {
		return
	}
	isMoney = isMoney || slices.ContainsFunc(c.Cells, func(cell Cell) bool { return cell.Value != nil && hasCurrency(cell.Texts[0]) }) ||
		slices.ContainsFunc(bracketed, func(cell *Cell) bool { loss, _ := schema.ParseFloat(cell.Texts[0], c.Decimal); return loss < 0 })
	for _, cell := range bracketed {
		switch value := cell.Value.(type) {
		case int64:
			cell.Value = orNil(min(value, -value), isMoney)
		case float64:
			cell.Value = orNil(min(value, 0-value), isMoney)
		}
	}
}

// IsBracketed reports a number with nothing around it but brackets, such as (1,300) or (1.5%).
func IsBracketed(text string) bool {
	return strings.HasPrefix(text, "(") && strings.HasSuffix(strings.TrimSuffix(text, "%"), ")") && !strings.ContainsFunc(text, unicode.IsLetter)
}

func hasCurrency(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
}
