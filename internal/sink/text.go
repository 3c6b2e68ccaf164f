package sink

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reweave/reweave/record"
)

// Printable makes scraped text safe for a terminal: one line, with every control character shown as U+FFFD.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\r' || r == '\t' || r == '\u2028' || r == '\u2029':
			return ' '
		case unicode.IsControl(r):
			return utf8.RuneError
		case reordersText(r):
			return -1
		}
		return r
	}, text)
}

// PrintableJSON escapes the characters that JSON allows raw and that a terminal would obey. They can only stand in
// strings, so the value stays the same. Text without any is returned as it is.
func PrintableJSON(text []byte) []byte {
	const del = 0x7f
	var safe []byte
	copied := 0
	for i := 0; i < len(text); i++ {
		if text[i] < del {
			continue
		}
		r, width := utf8.DecodeRune(text[i:])
		if unicode.IsControl(r) || reordersText(r) || r == '\u2028' || r == '\u2029' {
			safe, copied = fmt.Appendf(append(safe, text[copied:i]...), `\u%04x`, r), i+width
		}
		i += width - 1
	}
	if safe == nil {
		return text
	}
	return append(safe, text[copied:]...)
}

// reordersText reports whether r overrides the direction of the text after it, which can disguise that text.
func reordersText(r rune) bool {
	return r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
}

// withoutControls is Printable for a cell of a file: it keeps tabs and line ends.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r != '\n' && r != '\t' && unicode.IsControl(r):
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// placeText says in a few words where a value stands.
func placeText(place record.Place) string {
	var parts []string
	if place.Sheet != "" {
		parts = append(parts, "sheet "+place.Sheet)
	}
	if place.Page > 0 {
		parts = append(parts, fmt.Sprint("page ", place.Page))
	}
	if place.Cell != "" {
		parts = append(parts, "cell "+place.Cell)
	}
	if len(parts) == 0 {
		return place.Path
	}
	return strings.Join(parts, ", ")
}

// placesOf returns the places of a result's ith record.
func placesOf(result *record.Result, i int) []record.Place {
	if i < len(result.Places) {
		return result.Places[i]
	}
	return nil
}
