package tree

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Fold reduces a label to its letters and digits in lower case, so that spellings of one label compare equal.
func Fold(label string) string { return strings.Map(foldRune, label) }

// FoldsTo reports whether Fold(label) == folded, without building the text.
func FoldsTo(label, folded string) bool {
	for _, r := range label {
		if r = foldRune(r); r >= 0 {
			next, width := utf8.DecodeRuneInString(folded)
			if next != r {
				return false
			}
			folded = folded[width:]
		}
	}
	return folded == ""
}

func foldRune(r rune) rune {
	if r < utf8.RuneSelf && isLetter(byte(r)) {
		return r | 0x20
	}
	if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '%' || r == '#' {
		return unicode.ToLower(r)
	}
	return -1
}
