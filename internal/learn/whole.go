package learn

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsWhole reports whether text[start:end] splits no word and no number: "200" is not whole in "1,200", nor "5" in "-5".
func IsWhole(text string, start, end int) bool {
	return !splits(text[:start], text[start:]) && !splits(text[:end], text[end:])
}

func splits(before, after string) bool {
	left, leftSize := utf8.DecodeLastRuneInString(before)
	right, rightSize := utf8.DecodeRuneInString(after)
	outerLeft, _ := utf8.DecodeLastRuneInString(before[:len(before)-leftSize])
	outerRight, _ := utf8.DecodeRuneInString(after[rightSize:])
	// Scripts without capitals may also be without spaces.
	isCased := func(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) }
	switch {
	case unicode.IsDigit(right) && (left == '-' || left == '−'):
		return outerLeft == ' ' || len(before) == leftSize
	case unicode.IsDigit(right):
		return unicode.IsDigit(left) || strings.ContainsRune(".,'", left) && unicode.IsDigit(outerLeft)
	case unicode.IsDigit(left):
		return strings.ContainsRune(".,'", right) && unicode.IsDigit(outerRight)
	}
	return isCased(left) && isCased(right)
}
