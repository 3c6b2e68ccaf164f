package sink

import (
	"bytes"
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

// PrintableJSON escapes the control characters that JSON allows in a string, and that a terminal would obey.
func PrintableJSON(text []byte) []byte {
	var safe []byte
	for {
		at := bytes.IndexFunc(text, func(r rune) bool { return r > '~' && unicode.IsControl(r) })
		if at < 0 {
			return append(safe, text...)
		}
		control, width := utf8.DecodeRune(text[at:])
		safe, text = fmt.Appendf(append(safe, text[:at]...), `\u%04x`, control), text[at+width:]
	}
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
