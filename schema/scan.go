package schema

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Match is a part of a text: text[Start:End].
type Match struct{ Start, End int }

// runeAt returns the rune that starts at i and its width, or zeros at the end of the text.
func runeAt(text string, i int) (rune, int) {
	if i >= len(text) {
		return 0, 0
	}
	if text[i] < utf8.RuneSelf {
		return rune(text[i]), 1
	}
	return utf8.DecodeRuneInString(text[i:])
}

// runeBefore returns the rune that ends at i and its width, or zeros at the start of the text.
func runeBefore(text string, i int) (rune, int) {
	if i <= 0 {
		return 0, 0
	}
	return utf8.DecodeLastRuneInString(text[:i])
}

// digitValue returns the value of an ASCII, full-width, Arabic or Persian digit, and -1 for any other rune.
func digitValue(r rune) int {
	switch {
	case r >= '0' && r <= '9':
		return int(r - '0')
	case r < '٠':
		return -1
	case r <= '٩':
		return int(r - '٠')
	case r >= '۰' && r <= '۹':
		return int(r - '۰')
	case r >= '０' && r <= '９':
		return int(r - '０')
	}
	return -1
}

func isDigitAt(text string, i int) bool {
	r, _ := runeAt(text, i)
	return digitValue(r) >= 0
}

func isDigitBefore(text string, i int) bool {
	r, _ := runeBefore(text, i)
	return digitValue(r) >= 0
}

// nextDigit returns the position of the first digit at or after from, or -1.
func nextDigit(text string, from int) int {
	for i := from; i < len(text); i++ {
		b := text[i]
		// The bytes over ASCII are those that start the other digits of digitValue.
		if b-'0' <= 9 || (b == 0xD9 || b == 0xDB || b == 0xEF) && isDigitAt(text, i) {
			return i
		}
	}
	return -1
}

// digits is a run of digits. Its value is meaningless past 18 of them.
type digits struct{ value, count, end int }

func digitsAt(text string, i int) digits { return firstDigits(text, i, len(text)) }

func firstDigits(text string, i, limit int) digits {
	run := digits{end: i}
	for run.count < limit {
		r, width := runeAt(text, run.end)
		value := digitValue(r)
		if value < 0 {
			break
		}
		run = digits{run.value*10 + value, run.count + 1, run.end + width}
	}
	return run
}

// isWordRune reports whether r is a letter of a script that puts spaces between its words.
func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return r|0x20 >= 'a' && r|0x20 <= 'z'
	}
	const firstCJK = 0x2E80
	return r < firstCJK && (unicode.IsLetter(r) || unicode.Is(unicode.Mn, r))
}

func wordAt(text string, i int) string {
	end := i
	for r, width := runeAt(text, end); isWordRune(r); r, width = runeAt(text, end) {
		end += width
	}
	return text[i:end]
}

func wordBefore(text string, i int) string {
	start := i
	for r, width := runeBefore(text, start); isWordRune(r); r, width = runeBefore(text, start) {
		start -= width
	}
	return text[start:i]
}

func skipSpace(text string, i int) int {
	for r, width := runeAt(text, i); unicode.IsSpace(r); r, width = runeAt(text, i) {
		i += width
	}
	return i
}

func skipSpaceBack(text string, i int) int {
	for r, width := runeBefore(text, i); unicode.IsSpace(r); r, width = runeBefore(text, i) {
		i -= width
	}
	return i
}

// skipOne steps over the rune at i if it is one of set.
func skipOne(text string, i int, set string) int {
	if r, width := runeAt(text, i); width > 0 && strings.ContainsRune(set, r) {
		return i + width
	}
	return i
}

// skipOneBack steps back over the rune before i if it is one of set.
func skipOneBack(text string, i int, set string) int {
	if r, width := runeBefore(text, i); width > 0 && strings.ContainsRune(set, r) {
		return i - width
	}
	return i
}

// longestWord is the length in bytes of the longest word that any table in this package holds.
const longestWord = 32

// appendLower appends word in lower case, so that callers can look it up without allocating.
func appendLower(buffer []byte, word string) []byte {
	for _, r := range word {
		buffer = utf8.AppendRune(buffer, unicode.ToLower(r))
	}
	return buffer
}
