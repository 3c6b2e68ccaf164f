package schema

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// raisedDigits are 0 to 9 as superscripts, which is how a page's <sup> reads as text.
const raisedDigits = "⁰¹²³⁴⁵⁶⁷⁸⁹"

// withCents writes a price's raised cents, as in $45⁹⁹, as its fraction. Raised digits after any other number are a footnote's.
func withCents(text string) string {
	start := strings.IndexAny(text, raisedDigits)
	if start < 1 || !strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsLetter(r) }) {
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
