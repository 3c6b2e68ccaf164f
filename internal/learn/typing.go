package learn

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/schema"
)

// typeOf returns the narrowest type that loses nothing of any value in the whole region.
func (t *trial) typeOf(c *column) schema.Type {
	if c.list {
		return schema.Strings
	}
	values := c.values
	if len(t.region.rows) > len(values) {
		values = t.allValues(c)
	}
	all := func(test func(string) bool) bool {
		return slices.ContainsFunc(values, func(v string) bool { return v != "" && test(v) }) &&
			!slices.ContainsFunc(values, func(v string) bool { return v != "" && !test(v) })
	}
	switch {
	case c.attribute() == "href" || c.attribute() == "src" || all(func(v string) bool { return strings.HasPrefix(v, "http") && verify.SortOf(v) == verify.Link }):
		return schema.URL
	case all(func(v string) bool { return v == "true" || v == "false" }):
		return schema.Bool
	case all(isBareDate):
		if _, ambiguous := schema.DateOrderOf(values); (!ambiguous || t.schema.DateOrder != "") && !slices.ContainsFunc(values, lacksCentury) {
			return schema.Date
		}
	case all(isBareNumber) && !mixesCurrencies(values):
		mark, ambiguous := schema.DecimalOf(values, schema.Float)
		if mark = cmp.Or(t.schema.Decimal, mark); tree.IsNumber(c.node) {
			mark = schema.Point
		} else if ambiguous && mark == "" {
			return schema.String
		}
		if all(func(v string) bool {
			_, ok := schema.ParseInt(v, mark)
			return ok && !hasCurrency(v) && (mark == schema.Comma || !strings.Contains(v, "."))
		}) {
			return schema.Int
		}
		if !runTogether(values, mark) {
			return schema.Float
		}
	}
	return schema.String
}

func (t *trial) allValues(c *column) (values []string) {
	locator, err := replay.CompileLocator(c.ways[0].locator(c.steps))
	if err != nil {
		return c.values
	}
	sheet := &replay.Sheet{Doc: t.doc, Rows: t.region.rows}
	for i := range sheet.Rows {
		values = append(values, locator.Find(sheet, &sheet.Rows[i], false).Texts...)
	}
	return values
}

// lacksCentury reports a date such as 3/14/55, which is as likely to be of the last century as of this one.
func lacksCentury(date string) bool {
	year := len(date) - 2
	return year > 3 && strings.ContainsAny(date[year-1:year], "/.") && date[year:] >= "40" && date[year:] <= "68"
}

func mixesCurrencies(values []string) bool {
	seen := ""
	for _, value := range values {
		if at := strings.IndexFunc(value, isCurrency); at >= 0 {
			sign, _ := utf8.DecodeRuneInString(value[at:])
			if seen = cmp.Or(seen, string(sign)); seen != string(sign) {
				return true
			}
		}
	}
	return false
}

// runTogether reports two values that differ only in a last zero, as the versions 1.1 and 1.10 do.
func runTogether(values []string, mark schema.Decimal) bool {
	tenths := map[string]bool{}
	for _, value := range values {
		if len(value) > 2 && value[len(value)-2] == '.' && mark != schema.Comma && !hasCurrency(value) {
			tenths[value] = true
		}
	}
	return slices.ContainsFunc(values, func(value string) bool {
		rest, cut := strings.CutSuffix(value, "0")
		return cut && tenths[rest] && !strings.HasSuffix(rest, "0")
	})
}

// isBareDate reports a date with no time or words beside it, which a date field would drop.
func isBareDate(value string) bool {
	dates := schema.FindDates(value)
	return len(dates) == 1 && dates[0].End-dates[0].Start == len(value) && !strings.Contains(value, ":")
}

// isBareNumber reports a number with at most a currency sign, and not a code such as 007 or a long account number.
func isBareNumber(value string) bool {
	digits := strings.TrimFunc(value, func(r rune) bool { return isCurrency(r) || r == ' ' })
	numbers := schema.FindNumbers(digits)
	isPadded := len(digits) > 1 && digits[0] == '0' && digits[1] != '.' && digits[1] != ','
	return len(numbers) == 1 && numbers[0].End-numbers[0].Start == len(digits) && !strings.HasPrefix(digits, "+") &&
		!isPadded && (len(digits) < 12 || strings.ContainsAny(digits, ".,"))
}
