package yamlfile

import (
	"fmt"
	"strings"
	"unicode"
)

// Hint returns the end of a message about an unknown word: `; did you mean "x"?` if a known word is a slip of the
// fingers away, and otherwise the known words.
func Hint(word string, known []string) string {
	if len(known) == 0 {
		return ""
	}
	typed := []rune(fold(word))
	best, limit := "", min(2, (len(typed)+1)/3)
	for _, candidate := range known {
		if meant := []rune(fold(candidate)); len(typed) <= len(meant)+limit {
			if distance := editDistance(typed, meant); distance <= limit {
				best, limit = candidate, distance-1
			}
		}
	}
	if best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	return "; use one of " + strings.Join(known, ", ")
}

// fold makes multi_row, multi-row and multiRow equal.
func fold(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			switch {
			case i == 0 || j == 0:
				rows[i][j] = i + j
			case a[i-1] == b[j-1]:
				rows[i][j] = rows[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				rows[i][j] = 1 + min(rows[i-2][j-2], rows[i-1][j], rows[i][j-1])
			default:
				rows[i][j] = 1 + min(rows[i-1][j-1], rows[i-1][j], rows[i][j-1])
			}
		}
	}
	return rows[len(a)][len(b)]
}
