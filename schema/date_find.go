package schema

import (
	"strings"
	"time"
	"unicode"
)

// date is one date as it is spelt in a text.
type date struct {
	Match
	year, month, day int
	// numeric says that day and month are two numbers before the year. They are then held in the order written,
	// day first, and may have to be swapped.
	numeric bool
	dotted  bool
}

const dateSeparators = "-/.‐‑–／"

// FindDates returns every whole date in text: a day, a month and a year, in figures or with the month's name in a
// European language. The time of an ISO 8601 timestamp is part of its match.
func FindDates(text string) []Match {
	var matches []Match
	for d, ok := nextDate(text, 0); ok; d, ok = nextDate(text, d.End) {
		matches = append(matches, d.Match)
	}
	return matches
}

func nextDate(text string, from int) (date, bool) {
	for start := nextDigit(text, from); start >= 0; {
		first := digitsAt(text, start)
		next := nextDigit(text, first.end)
		if next < 0 {
			break // every spelling has a second number
		}
		if d, ok := dateAt(text, start, first); ok && d.Start >= from {
			return d, true
		}
		start = next
	}
	return date{}, false
}

// dateAt reads the date whose first number is first.
func dateAt(text string, start int, first digits) (date, bool) {
	var d date
	var ok bool
	switch {
	case first.count == 4 && isYear(first.value):
		d, ok = yearFirst(text, start, first)
	case first.count <= 2 && first.value >= 1 && first.value <= 31:
		if d, ok = numericDate(text, start, first); ok {
			return d, d.exists() || d.swapped().exists()
		}
		if d, ok = dayThenName(text, start, first); !ok {
			d, ok = nameThenDay(text, start, first)
		}
	}
	return d, ok && d.exists()
}

func isYear(year int) bool { return year >= 1000 && year <= 2999 }

func (d date) exists() bool {
	if d.month < 1 || d.month > 12 || d.day < 1 {
		return false
	}
	return d.day <= 28 || time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC).Day() == d.day
}

func (d date) swapped() date {
	d.day, d.month = d.month, d.day
	return d
}

// dateSeparatorAt returns the separator at i, or 0, and the position after it and its spaces.
func dateSeparatorAt(text string, i int) (rune, int) {
	i = skipSpace(text, i)
	r, width := runeAt(text, i)
	if width == 0 || !strings.ContainsRune(dateSeparators, r) {
		return 0, i
	}
	return r, skipSpace(text, i+width)
}

// yearFirst reads 2020-07-02, 2020/7/2, 2020年7月2日, 2020-Jul-02 and "2020. július 2".
func yearFirst(text string, start int, year digits) (date, bool) {
	d := date{Match: Match{Start: start}, year: year.value}
	separator, at := dateSeparatorAt(text, year.end)
	if after := skipOne(text, at, "年년"); after > at {
		month := digitsAt(text, skipSpace(text, after))
		at = skipSpace(text, month.end)
		after = skipOne(text, at, "月월")
		day := digitsAt(text, skipSpace(text, after))
		d.month, d.day, d.End = month.value, day.value, skipOne(text, day.end, "日일号")
		return d, after > at && month.count <= 2 && day.count <= 2
	}
	if month := digitsAt(text, at); month.count > 0 {
		var second rune
		if second, at = dateSeparatorAt(text, month.end); separator == 0 || second != separator || month.count > 2 {
			return d, false
		}
		d.month = month.value
	} else {
		name := wordAt(text, at)
		if d.month = monthNamed(name); d.month == 0 {
			return d, false
		}
		_, at = dateSeparatorAt(text, at+len(name))
		if _, ok := nameThenDay(text, at, digitsAt(text, at)); ok {
			return d, false // in "2019 July 2, 2020" the first year is another's
		}
	}
	day := digitsAt(text, at)
	if day.count > 2 && continuesGlued(text, day.end) {
		day = firstDigits(text, at, 2)
	}
	d.day, d.End = day.value, skipISOTime(text, day.end)
	return d, day.count <= 2
}

// continuesGlued reports whether the digits that end at i run on as a time or a date, so that their tail is the
// start of that.
func continuesGlued(text string, i int) bool {
	after := skipOne(text, i, ":/.-")
	return after > i && isDigitAt(text, after)
}

func skipISOTime(text string, i int) int {
	if i >= len(text) || text[i]|0x20 != 't' || digitsAt(text, i+1).count < 2 {
		return i
	}
	for i = digitsAt(text, i+1).end; ; {
		after := skipOne(text, i, ":.+-")
		if after == i || !isDigitAt(text, after) {
			return skipOne(text, i, "Zz")
		}
		i = digitsAt(text, after).end
	}
}

// yearAt reads the year that ends a date, also where a time or the next date is glued to it.
func yearAt(text string, i int) (digits, bool) {
	year := digitsAt(text, i)
	isHour := year.end < len(text) && text[year.end] == ':' && isDigitAt(text, year.end+1)
	switch {
	case year.count == 2 && !isHour:
	case year.count == 3 && isHour:
		year = firstDigits(text, i, 2)
	case year.count == 4:
		return year, isYear(year.value)
	case (year.count == 5 || year.count == 6) && continuesGlued(text, year.end):
		year = firstDigits(text, i, 4)
		return year, isYear(year.value)
	default:
		return year, false
	}
	// The pivot is POSIX's.
	if year.value < 69 {
		year.value += 100
	}
	year.value += 1900
	return year, true
}

// numericDate reads 7/2/20, 02.07.2020 and "2. 7. 2020".
func numericDate(text string, start int, first digits) (date, bool) {
	separator, at := dateSeparatorAt(text, first.end)
	if separator == 0 {
		return date{}, false
	}
	second := digitsAt(text, at)
	again, at := dateSeparatorAt(text, second.end)
	if again != separator || second.count == 0 || second.count > 2 {
		return date{}, false
	}
	year, ok := yearAt(text, at)
	if !ok {
		return date{}, false
	}
	if year.count == 2 {
		// Three short numbers are also a version, a score or part of a phone number.
		mark := string(separator)
		before, after := skipOneBack(text, start, mark), skipOne(text, year.end, mark)
		if before < start && isDigitBefore(text, before) || after > year.end && isDigitAt(text, after) ||
			strings.EqualFold(wordBefore(text, start), "v") ||
			separator != '.' && strings.ContainsFunc(text[start:year.end], unicode.IsSpace) {
			return date{}, false
		}
	}
	return date{Match{start, year.end}, year.value, second.value, first.value, true, separator == '.'}, true
}

// skipOrdinal steps over the ending of 2nd, 1er or 1º.
func skipOrdinal(text string, i int) int {
	word := wordAt(text, i)
	if word == "" || len(word) > 2 {
		return skipOne(text, i, "°")
	}
	var buffer [longestWord]byte
	switch string(appendLower(buffer[:0], word)) {
	case "st", "nd", "rd", "th", "er", "e", "º", "o":
		return i + len(word)
	}
	return i
}

// skipFiller steps over the punctuation and the little words between the parts of a date.
func skipFiller(text string, i int) int {
	_, i = dateSeparatorAt(text, i)
	i = skipSpace(text, skipOne(text, i, ","))
	for {
		word := wordAt(text, i)
		if word == "" || len(word) > 3 {
			return i
		}
		var buffer [longestWord]byte
		switch string(appendLower(buffer[:0], word)) {
		case "of", "de", "del", "d", "day", "º":
			i = skipSpace(text, skipOne(text, i+len(word), "'’"))
		default:
			return i
		}
	}
}

// yearAfterName reads the year of a date with a month's name, from the end of the part before it. Two digits
// count only where they cannot be something else, as they are in "2 July 10 am".
func yearAfterName(text string, i int) (digits, bool) {
	at := skipFiller(text, i)
	start := skipOne(text, at, "'’‘")
	year, ok := yearAt(text, start)
	if !ok || year.count == 4 {
		return year, ok
	}
	spaced := strings.ContainsFunc(text[i:at], unicode.IsSpace)
	rest := skipSpace(text, year.end)
	return year, !spaced || start > at || rest == len(text) || timeEnd(text, skipSpace(text, skipOne(text, rest, ","))) > 0
}

// timeEnd returns the end of the 9:00 or 09:00:00 at i, or 0.
func timeEnd(text string, i int) int {
	end := 0
	for part := digitsAt(text, i); part.count > 0 && part.count <= 2 && part.end < len(text) && text[part.end] == ':'; {
		if part = digitsAt(text, part.end+1); part.count == 2 {
			end = part.end
		}
	}
	return end
}

// dayThenName reads "2 July 2020", 2-Jul-20, "2. Juli 2020" and "2 de julio de 2020".
func dayThenName(text string, start int, day digits) (date, bool) {
	at := skipFiller(text, skipOrdinal(text, day.end))
	name := wordAt(text, at)
	if len(name) < 3 {
		return date{}, false
	}
	year, ok := yearAfterName(text, at+len(name))
	if !ok {
		return date{}, false
	}
	if year.count == 2 {
		// In "9:30 July 12, 2020" the 12 is the day of a date that starts later.
		if later, ok := yearAfterName(text, skipOrdinal(text, year.end)); ok && later.count == 4 {
			return date{}, false
		}
	}
	month := monthNamed(name)
	// Polish November is Croatian October, and only Croatian puts a dot after the day.
	if strings.EqualFold(name, "listopada") && text[day.end] == '.' {
		month = 10
	}
	return date{Match: Match{start, year.end}, year: year.value, month: month, day: day.value}, month > 0
}

// nameThenDay reads "July 2nd, 2020", "Sept. 3 2020", Jul-02-2020 and "Jul 2 09:00:00 UTC 2020".
func nameThenDay(text string, start int, day digits) (date, bool) {
	end := skipOrdinal(text, day.end)
	year, ok := yearAfterName(text, end)
	if !ok {
		if end = timeEnd(text, skipSpace(text, end)); end == 0 {
			return date{}, false
		}
		end = skipSpace(text, end)
		if zone := digitsAt(text, skipOne(text, end, "+-")); zone.count == 4 && zone.end == end+len("+0000") {
			end = zone.end
		}
		if year, ok = yearAt(text, skipSpace(text, end+len(wordAt(text, end)))); !ok || year.count != 4 {
			return date{}, false
		}
	}
	nameEnd := skipOneBack(text, skipSpaceBack(text, start), dateSeparators+",")
	month, length := monthEnding(wordBefore(text, nameEnd))
	d := date{Match: Match{nameEnd - length, year.end}, year: year.value, month: month, day: day.value}
	separator, _ := dateSeparatorAt(text, end)
	// Without a comma, "July 12-14" and "July 12/14" are days, not a day and a year.
	isRange := year.count == 2 && skipSpaceBack(text, start) < start && separator != 0
	return d, month > 0 && !isRange
}
