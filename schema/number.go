package schema

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ParseFloat reads the one number in text. Words, units and currency signs may surround it; a second number or a
// code such as A-12 may not. mark settles only what the text leaves open: without it "1,234" is 1234 and "1.234"
// is 1.234.
func ParseFloat(text string, mark Decimal) (float64, bool) {
	text = withCents(text)
	n, ok := onlyNumber(text)
	if !ok {
		return 0, false
	}
	if mark == "" {
		mark = Point
	}
	var buffer [32]byte
	spelt, power := n.appendDigits(buffer[:0], text, mark)
	spelt = strconv.AppendInt(append(spelt, 'e'), int64(power), 10)
	value, err := strconv.ParseFloat(string(spelt), 64)
	if err != nil {
		return 0, false
	}
	if n.negative && value != 0 {
		value = -value
	}
	return value, true
}

// ParseInt is ParseFloat for whole numbers, and exact: 12.0 and 1.2K are whole, 12.5 is not. Without a mark both
// "1,234" and "1.234" are 1234.
func ParseInt(text string, mark Decimal) (int64, bool) {
	text = withCents(text)
	n, ok := onlyNumber(text)
	if !ok {
		return 0, false
	}
	if mark == "" && n.power != 0 {
		mark = Point
	}
	var buffer [32]byte
	spelt, power := n.appendDigits(buffer[:0], text, mark)
	for ; power < 0; power++ {
		if spelt[len(spelt)-1] != '0' {
			return 0, false
		}
		if len(spelt) > 1 {
			spelt = spelt[:len(spelt)-1]
		}
	}
	for ; power > 0; power-- {
		spelt = append(spelt, '0')
	}
	size, err := strconv.ParseUint(string(spelt), 10, 64)
	switch {
	case err != nil:
		return 0, false
	case size <= math.MaxInt64 && n.negative:
		return -int64(size), true
	case size <= math.MaxInt64:
		return int64(size), true
	case size == -math.MinInt64 && n.negative:
		return math.MinInt64, true
	}
	return 0, false
}

// appendDigits appends the number's digits, and returns the power of ten to multiply them by.
func (n number) appendDigits(buffer []byte, text string, mark Decimal) ([]byte, int) {
	hasFraction := n.mark >= 0 && (!n.unsure || n.shows == mark)
	power := n.power
	for i, r := range text[n.body.Start:n.body.End] {
		if value := digitValue(r); value >= 0 {
			buffer = append(buffer, "0123456789"[value])
			if hasFraction && n.body.Start+i > n.mark {
				power--
			}
		}
	}
	return buffer, power
}

func onlyNumber(text string) (number, bool) {
	n, ok := nextNumber(text, 0)
	if !ok {
		return n, false
	}
	if next := nextDigit(text, n.End); next >= 0 && (!isUnitPower(text, next) || nextDigit(text, next+1) >= 0) {
		return n, false
	}
	if n.Start == 0 && n.End == len(text) {
		return n, true
	}
	if strings.Contains(text, "#DIV/0") || n.inCode(text) || n.isBound(text) || n.hasVulgarFraction(text) || n.hasTrailingMinus(text) {
		return n, false
	}
	n.negative = n.negative || n.isAccountingLoss(text)
	return n, true
}

// isUnitPower reports whether the digit at i is the power of a unit, as in "120 m2".
func isUnitPower(text string, i int) bool {
	unit := wordBefore(text, i)
	return (text[i] == '2' || text[i] == '3') && (unit == "m" || unit == "km" || unit == "cm" || unit == "ft")
}

// inCode tells A12, SKU-12 and ab12cd from USD12, 12kg and a label that lost its space, such as Views12.
func (n number) inCode(text string) bool {
	end := skipOneBack(text, n.Start, "-_")
	word := wordBefore(text, end)
	if word == "" || isCurrencyCode(word) || word == "R" && n.mark >= 0 {
		return false
	}
	return !strings.ContainsFunc(word, unicode.IsLower) || end == n.Start && wordAt(text, n.body.End) != ""
}

// hasVulgarFraction spots "1½", which is not 1.
func (n number) hasVulgarFraction(text string) bool {
	r, _ := runeAt(text, skipSpace(text, n.End))
	return r >= '¼' && r <= '¾' || r >= '⅐' && r <= '⅞'
}

// hasTrailingMinus spots "12.50-", which is a debit in a ledger and an open range in a shop.
func (n number) hasTrailingMinus(text string) bool {
	return n.mark >= 0 && strings.TrimSpace(text[n.End:]) == "-" && text[n.End] == '-'
}

// isAccountingLoss spots ($1,200), $(1,200) and (12.50). A bare (12) is usually a count, and (1.5%) a share.
func (n number) isAccountingLoss(text string) bool {
	before, after := strings.TrimSpace(text[:n.Start]), strings.TrimSpace(text[n.End:])
	if !strings.Contains(before, "(") || !strings.Contains(after, ")") {
		return false
	}
	money := false
	for _, r := range before + after {
		switch {
		case unicode.Is(unicode.Sc, r):
			money = true
		case r != '(' && r != ')' && !unicode.IsSpace(r):
			return false
		}
	}
	return money || n.mark >= 0 && !n.unsure && n.power == 0
}

// DecimalOf returns the decimal mark that a column of type t proves, if any. The column is ambiguous when the
// two marks give different values and nothing in it tells, as in a Float column of 1.234 and 5.678.
func DecimalOf(texts []string, t Type) (mark Decimal, ambiguous bool) {
	var point, comma, unsurePoint, unsureComma bool
	for _, text := range texts {
		n, ok := onlyNumber(text)
		switch {
		case !ok || n.shows == "":
		case n.unsure && n.power != 0:
		case n.unsure && n.shows == Point:
			unsurePoint = true
		case n.unsure:
			unsureComma = true
		case n.shows == Point:
			point = true
		default:
			comma = true
		}
	}
	switch {
	case point && comma:
		return "", t != Int && (unsurePoint || unsureComma)
	case point:
		return Point, false
	case comma:
		return Comma, false
	}
	return "", t != Int && unsurePoint
}

// isBound reports a number that is only a limit, as a suppressed count's "<5" is.
func (n number) isBound(text string) bool {
	before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text[:n.Start], " =$€£"))
	return strings.ContainsRune("<>≤≥", before)
}
