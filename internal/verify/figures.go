package verify

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// checkFigures notices numbers and dates that still parse, but no longer mean what they did.
func (c *checker) checkFigures(column *replay.Column, known *recipe.FieldProfile) {
	f := column.Field
	if f.Type != schema.Int && f.Type != schema.Float && f.Type != schema.Date {
		return
	}
	now := texts(column, keptRecords)
	var before []string
	if c.history != nil {
		before = c.history.Columns[f.Name]
	}
	if was, is := respelt(f.Type, before, now); was != "" {
		doubt := ambiguity(column)
		doubt.Message = fmt.Sprintf("%s has changed its spelling: %q now stands as %q", f.Name, was, is)
		c.Doubts = append(c.Doubts, doubt)
	} else if f.Type == schema.Date {
		return
	} else if was, is := remeasured(known.Samples, now); was != is {
		c.doubt(Unit, f.Name, "%s may have changed its unit: %q has become %q", f.Name, was, is)
	} else if factor := rescaled(before, now, column.Decimal); factor != 0 {
		c.doubt(Unit, f.Name, "%s may have changed its unit: its known values are now %g times what they were", f.Name, factor)
	} else if f.Type == schema.Float && turnedToCents(known.Samples, column) {
		c.doubt(Unit, f.Name, "%s may now be in hundredths: its values have lost their decimals, and are far larger", f.Name)
	}
}

var (
	marksTraded = strings.NewReplacer(",", ".", ".", ",")
	dayAndMonth = regexp.MustCompile(`^(\d\d?)([./-])(\d\d?)\b`)
)

// respelt returns a known value, and how it now stands, where most that have changed have only traded their marks,
// or their day and month.
func respelt(t schema.Type, before, now []string) (was, is string) {
	if len(before) < 3 {
		return "", ""
	}
	present, gone, traded := setOf(now), 0, 0
	for _, text := range before {
		if text == "" || present[text] {
			continue
		}
		other := ""
		if t == schema.Date {
			other = dayAndMonth.ReplaceAllString(text, "$3$2$1")
		} else if _, ambiguous := schema.DecimalOf([]string{text, marksTraded.Replace(text)}, schema.Float); ambiguous && t == schema.Float {
			other = marksTraded.Replace(text)
		}
		if gone++; present[other] {
			traded, was, is = traded+1, text, other
		}
	}
	if traded < 3 || 2*traded <= gone {
		return "", ""
	}
	return was, is
}

// unitOf returns the currency sign and the letters around a number, without the ending that tells "reply" from "replies".
// A multiplier is no unit, since it has been read.
func unitOf(text string) string {
	if numbers := schema.FindNumbers(text); len(numbers) == 1 {
		first := numbers[0].Start + max(0, strings.IndexAny(text[numbers[0].Start:], "0123456789"))
		text = text[:first] + text[max(first, numbers[0].End):]
	}
	unit := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || r == '$' || r > unicode.MaxASCII && unicode.Is(unicode.Sc, r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
	if len(unit) > len("lbs") {
		return strings.TrimRight(unit, "eiysn")
	}
	return unit
}

// remeasured returns the one unit that the known numbers had, and the other one that all have now, or twice nothing.
func remeasured(before, now []string) (was, is string) {
	const fewest = 3
	first, latest := slices.IndexFunc(before, hasDigits), slices.IndexFunc(now, hasDigits)
	if first < 0 || latest < 0 {
		return "", ""
	}
	was, is = unitOf(before[first]), unitOf(now[latest])
	if strings.Contains(is, was) || strings.Contains(was, is) || countIfAllIn(was, before) < fewest || countIfAllIn(is, now) == 0 {
		return "", ""
	}
	return was, is
}

// countIfAllIn counts the numbers among the values, or returns zero if one is of another unit.
func countIfAllIn(unit string, values []string) (count int) {
	for _, text := range values {
		if !hasDigits(text) {
			continue
		}
		if count++; unitOf(text) != unit {
			return 0
		}
	}
	return count
}

func hasDigits(text string) bool { return strings.ContainsAny(text, "0123456789") }

// turnedToCents reports numbers that mostly had decimals, and that now have none and are about a hundred times as large.
func turnedToCents(before []string, column *replay.Column) bool {
	const fewest = 5
	var was, is []float64
	for i := range column.Cells[:min(len(column.Cells), keptRecords)] {
		if value, ok := column.Cells[i].Value.(float64); ok && value != math.Trunc(value) {
			return false
		} else if ok {
			is = append(is, math.Abs(value))
		}
	}
	if len(is) < fewest || strings.Trim(firstText(column), "0123456789") != "" {
		return false
	}
	fractions := 0
	for _, text := range before {
		if value, ok := schema.ParseFloat(text, column.Decimal); ok {
			if was = append(was, math.Abs(value)); value != math.Trunc(value) {
				fractions++
			}
		}
	}
	if fractions < fewest || 2*fractions < len(was) {
		return false
	}
	slices.Sort(was)
	slices.Sort(is)
	return is[len(is)/2] > 25*was[len(was)/2]
}

// rescaled returns the power of a thousand by which most of the known numbers have changed, or zero.
func rescaled(before, now []string, mark schema.Decimal) float64 {
	if len(before) < 3 || len(now) == 0 || before[0] == now[0] {
		return 0
	}
	present := map[float64]bool{}
	for _, text := range now {
		if value, ok := schema.ParseFloat(text, mark); ok && value != 0 {
			present[math.Round(value)] = true
		}
	}
	for _, factor := range []float64{1e-3, 1e-6, 1e3} {
		moved := map[float64]bool{}
		for _, text := range before {
			if value, ok := schema.ParseFloat(text, mark); ok && !present[math.Round(value)] && present[math.Round(value*factor)] && math.Abs(value*factor) >= 10 {
				moved[value] = true
			}
		}
		if len(moved) >= 3 && 10*len(moved) >= 7*len(before) {
			return factor
		}
	}
	return 0
}
