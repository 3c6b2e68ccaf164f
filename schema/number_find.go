package schema

import (
	"strings"
	"unicode"
)

// number is one number as it is spelt in a text.
type number struct {
	Match
	negative bool
	// body holds the digits and the marks between them.
	body Match
	// mark is the position of the decimal mark, or -1. If unsure is set, it may group thousands instead.
	mark   int
	unsure bool
	// shows is the decimal mark that the spelling proves or, if unsure is set, would have as a fraction.
	shows Decimal
	// power is the power of ten that an exponent or a multiplier adds.
	power int
}

// FindNumbers returns every number in text, with its sign, its grouping and a multiplier such as the M of 1.2M.
// A hyphen between words or numbers is no sign, so "60-80" holds 60 and 80.
func FindNumbers(text string) []Match {
	var matches []Match
	for n, ok := nextNumber(text, 0); ok; n, ok = nextNumber(text, n.End) {
		matches = append(matches, n.Match)
	}
	return matches
}

func nextNumber(text string, from int) (number, bool) {
	start := nextDigit(text, from)
	if start < 0 {
		return number{}, false
	}
	n := number{mark: -1}
	if startsWithPoint(text, start) {
		n.body = Match{start - 1, digitsAt(text, start).end}
		n.mark, n.shows = start-1, Point
	} else {
		n.readBody(text, start)
	}
	n.Match = n.body
	n.readSign(text, from)
	if !n.readExponent(text) {
		n.readMultiplier(text)
	}
	return n, true
}

// startsWithPoint tells the point of ".5" from that of "No.5" or "more...5".
func startsWithPoint(text string, digit int) bool {
	if digit == 0 || text[digit-1] != '.' {
		return false
	}
	r, _ := runeBefore(text, digit-1)
	return r == 0 || unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) || strings.ContainsRune("(-−+=<>", r)
}

// separatorAt returns the plain form of the separator at i (one of . , ' and space) and the digits after it.
// It returns zeros unless both are there.
func separatorAt(text string, i int) (byte, digits) {
	r, width := runeAt(text, i)
	var separator byte
	switch r {
	case '.', '．', '٫':
		separator = '.'
	case ',', '，', '٬':
		separator = ','
	case '\'', '’':
		separator = '\''
	case ' ', '\u00a0', '\u2007', '\u2009', '\u202f':
		separator = ' '
	default:
		return 0, digits{}
	}
	run := digitsAt(text, i+width)
	if run.count == 0 {
		return 0, digits{}
	}
	return separator, run
}

func decimalOfSeparator(separator byte) Decimal {
	switch separator {
	case '.':
		return Point
	case ',':
		return Comma
	}
	return ""
}

func (n *number) readBody(text string, start int) {
	first := digitsAt(text, start)
	n.body = Match{start, first.end}
	grouping, groups, end := groupsAfter(text, start, first)
	n.body.End = end

	separator, fraction := separatorAt(text, end)
	if mark := decimalOfSeparator(separator); mark != "" && separator != grouping &&
		!inChain(text, Match{start, fraction.end}, separator) {
		n.mark, n.shows, n.body.End = end, mark, fraction.end
		return
	}
	switch mark := decimalOfSeparator(grouping); {
	case mark == "":
	case groups == 1 && (mark != Point || !hasDashFraction(text[end:])):
		n.mark, n.shows, n.unsure = first.end, mark, true
	case mark == Point:
		n.shows = Comma
	default:
		n.shows = Point
	}
}

// hasDashFraction reports whether rest starts with the ",-" that stands for ",00" in a price.
func hasDashFraction(rest string) bool {
	return strings.HasPrefix(rest, ",-") || strings.HasPrefix(rest, ",–")
}

// groupsAfter reads the groups of thousands that follow a number's first digits.
func groupsAfter(text string, start int, first digits) (separator byte, groups, end int) {
	end = first.end
	if first.count > 3 || firstDigits(text, start, 1).value == 0 {
		return 0, 0, end
	}
	separator, run := separatorAt(text, end)
	if separator == 0 {
		return 0, 0, end
	}
	// Indian grouping has pairs before the last three digits: 12,34,567.
	const mostPairs = 8
	next, pairs := separator, 0
	for separator == ',' && next == ',' && first.count <= 2 && run.count == 2 && pairs < mostPairs {
		pairs++
		next, run = separatorAt(text, run.end)
	}
	for next == separator && run.count == 3 {
		groups, end = groups+1, run.end
		next, run = separatorAt(text, end)
	}
	if groups == 0 {
		return 0, 0, first.end
	}
	return separator, groups + pairs, end
}

// inChain reports whether span is part of a chain such as 1.2.3 or 4,5,6, whose marks start no fraction.
func inChain(text string, span Match, separator byte) bool {
	if next, _ := separatorAt(text, span.End); next == separator {
		return true
	}
	return span.Start > 0 && text[span.Start-1] == separator && isDigitBefore(text, span.Start-1)
}

// readSign takes in a sign before the number or before its currency: -5, $-5, -$5, -R$ 5.
func (n *number) readSign(text string, floor int) {
	at := n.Start
	if start, ok := currencyBefore(text, at); ok {
		at = start
	} else if spaced := skipSpaceBack(text, at); strings.HasSuffix(text[:spaced], "−") || strings.HasSuffix(text[:spaced], "▼") {
		at = spaced
	}
	sign, width := runeBefore(text, at)
	start := at - width
	if width == 0 || start < floor || !strings.ContainsRune("-−–‑－▼+", sign) {
		return
	}
	if sign == '▼' && !strings.HasPrefix(strings.TrimSpace(text[n.End:]), "%") {
		return // before a level or a price it is only the trend
	}
	before, _ := runeBefore(text, start)
	if currency, ok := currencyBefore(text, start); ok && !unicode.IsSpace(before) {
		if isDigitBefore(text, skipSpaceBack(text, currency)) {
			return // 10€-20€
		}
	} else if before != 0 && !unicode.IsSpace(before) && !strings.ContainsRune("([{:：=,;/<>~≈\"\u200e\u200f", before) {
		return
	}
	n.Start, n.negative = start, sign != '+'
}

// currencyBefore returns where the currency sign or code that stands just before i starts.
func currencyBefore(text string, i int) (int, bool) {
	i = skipSpaceBack(text, i)
	if r, width := runeBefore(text, i); r == '$' || r > unicode.MaxASCII && unicode.Is(unicode.Sc, r) {
		i -= width
		if country := wordBefore(text, i); len(country) <= 2 {
			i -= len(country) // US$, R$
		}
		return i, true
	}
	word := wordBefore(text, i)
	return i - len(word), isCurrencyCode(word)
}

func isCurrencyCode(word string) bool {
	switch word {
	case "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "RMB", "CAD", "AUD", "NZD", "INR", "BRL", "MXN", "ARS", "CLP", "COP",
		"SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "RON", "RUB", "UAH", "TRY", "ZAR", "NGN", "KES", "EGP", "AED", "SAR",
		"ILS", "HKD", "SGD", "TWD", "KRW", "THB", "IDR", "MYR", "PHP", "VND", "PKR", "RM", "Rs", "Rp", "kr":
		return true
	}
	return false
}

func (n *number) readExponent(text string) bool {
	if n.End >= len(text) || text[n.End]|0x20 != 'e' {
		return false
	}
	start := skipOne(text, n.End+1, "+-−")
	exponent := digitsAt(text, start)
	if exponent.count == 0 || exponent.count > 3 || wordAt(text, exponent.end) != "" {
		return false
	}
	n.power = exponent.value
	if start > n.End+1 && text[n.End+1] != '+' {
		n.power = -n.power
	}
	n.End = exponent.end
	return true
}

func (n *number) readMultiplier(text string) {
	start := skipOne(text, n.End, " \u00a0\u202f")
	if r, width := runeAt(text, start); cjkPower(r) > 0 {
		next, nextWidth := runeAt(text, start+width)
		if strings.ContainsRune("米克瓦卡", next) {
			return // 千 is the kilo of a unit here
		}
		n.power, n.End = cjkPower(r), start+width
		if cjkPower(next) > 0 {
			n.power, n.End = n.power+cjkPower(next), n.End+nextWidth
		}
		return
	}
	word := wordAt(text, start)
	end := start + len(word)
	if word == "" || len(word) > longestWord || isDigitAt(text, end) {
		return
	}
	power := wordPower(word)
	if power == 0 && (len(word) <= 2 || word == "Mds") {
		_, money := currencyBefore(text, n.body.Start)
		after, _ := runeAt(text, end)
		if start > n.End && (after == '-' || after == '.' && wordAt(text, end+1) != "" || after == '&') {
			return // 3 K-cups, 2 M.Sc., 4 M&Ms
		}
		// 1.2B and 7B are amounts, but suite 1300B is none.
		compact := start == n.End && digitsAt(text, n.body.Start).count <= 3
		power = max(letterPower(word, compact, money || unicode.Is(unicode.Sc, after)), rupeePower(word, text[:n.body.Start]))
	}
	if power > 0 {
		n.power, n.End = power, end
	}
}

// rupeePower reads a lakh or a crore. Beside another currency the letters are a litre and a credit.
func rupeePower(word, before string) int {
	switch currency := strings.TrimRight(before, ". \u00a0"); {
	case !strings.HasSuffix(currency, "₹") && !strings.HasSuffix(currency, "Rs") && !strings.HasSuffix(currency, "INR"):
	case word == "L":
		return 5
	case word == "Cr" || word == "cr":
		return 7
	}
	return 0
}

func cjkPower(r rune) int {
	switch r {
	case '千', '천':
		return 3
	case '万', '萬', '만':
		return 4
	case '亿', '億', '억':
		return 8
	}
	return 0
}

// letterPower reads a short multiplier. Those that are also units (metres, bytes, tonnes) count only in money.
func letterPower(word string, compact, money bool) int {
	switch {
	case word == "k" || word == "K":
		return 3
	case word == "M", money && (word == "m" || word == "MM" || word == "mn"):
		return 6
	case word == "B" && compact, money && (word == "B" || word == "b"):
		return 9
	case money && (word == "Md" || word == "Mds"):
		return 9
	case money && word == "jt":
		return 6
	case money && (word == "T" || word == "tn"):
		return 12
	}
	return 0
}

func wordPower(word string) int {
	var buffer [longestWord]byte
	switch string(appendLower(buffer[:0], word)) {
	case "thousand", "tsd", "tausend", "mil", "mila", "tys", "тыс":
		return 3
	case "lakh", "lakhs":
		return 5
	case "million", "millions", "millionen", "millón", "millones", "milhão", "milhões", "milione", "milioni",
		"miljoen", "juta", "mio", "mln", "млн":
		return 6
	case "crore", "crores":
		return 7
	case "billion", "billions", "bn", "milliard", "milliards", "milliarde", "milliarden", "miliardi", "miljard",
		"bilhão", "bilhões", "mrd", "mld", "млрд":
		return 9
	case "trillion":
		return 12
	}
	return 0
}
