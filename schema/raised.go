package schema

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// raisedDigits are 0 to 9 as superscripts, which is how a page's <sup> reads as text.
const raisedDigits = "⁰¹²³⁴⁵⁶⁷⁸⁹"

func namesCurrency(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) }) || slices.ContainsFunc(words, func(word string) bool {
		return isCurrencyCode(word) || slices.Contains([]string{"lei", "zł", "kč", "ft", "лв", "руб", "грн", "din", "tl", "euro"}, strings.ToLower(word))
	})
}

// withCents writes a price's raised cents, as in $45⁹⁹, as its fraction. Raised digits after any other number are a footnote's.
func withCents(text string) string {
	if len(text) >= 40 || !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return text
	}
	start := strings.IndexAny(text, raisedDigits)
	if start < 1 || !namesCurrency(text) {
		return text
	}
	var cents []byte
	end := start
	for _, r := range text[start:] {
		at := strings.IndexRune(raisedDigits, r)
		if at < 0 {
			break
		}
		cents, end = append(cents, '0'+byte(utf8.RuneCountInString(raisedDigits[:at]))), end+utf8.RuneLen(r)
	}
	whole := strings.TrimRight(text[:start], "., ")
	groups := whole[len(strings.TrimRight(whole, "0123456789.,")):]
	mark := strings.LastIndexAny(groups, ".,")
	switch {
	case len(cents) != 2 || groups == "" || mark >= 0 && len(groups)-mark != 4:
		return text
	case mark >= 0 && groups[mark] == '.':
		return whole + "," + string(cents) + text[end:]
	}
	return whole + "." + string(cents) + text[end:]
}
