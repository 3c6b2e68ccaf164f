package learn

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
)

// exampleCuts returns the cuts that give the wanted text from a column's value in one row.
// They describe what stands around the text and what it looks like, never the text itself.
func (s *survey) exampleCuts(base *column, row int, wanted string, others []string) (cuts []*column) {
	value, _, _ := strings.Cut(base.values[row], "\n")
	// In "Akron Tool Works (Akron)" the town is not the one within the firm's name.
	free := value
	for _, other := range others {
		if start, end := indexLoosely(free, other); start >= 0 && len(other) > len(wanted) {
			free = free[:start] + strings.Repeat("\x00", end-start) + free[end:]
		}
	}
	start, end := indexLoosely(free, wanted)
	if start < 0 {
		start, end = indexLoosely(value, wanted)
	}
	if start < 0 || len(value) > 3*longestCut {
		return nil
	}
	left, body, right := value[:start], value[start:end], value[end:]
	try := func(risk float64, step recipe.Step) {
		if cutter, ok := s.cutter([]recipe.Step{step}); ok {
			if got := cutter.Cut(nil, value); len(got) == 1 && got[0] == body {
				cuts = appendCut(cuts, s.cut(base, risk, step), label{text: lastWords(left, 2), weight: 0.8})
			}
		}
	}
	try(0, recipe.Step{Date: 1})
	for _, pattern := range []string{timePattern, phonePattern, emailPattern, websitePattern, moneyPattern, barcodePattern} {
		try(-0.3, regex(pattern))
	}
	for _, l := range leftEdges(left) {
		for _, r := range rightEdges(right) {
			try(0.2+l.risk+r.risk, regex(l.pattern+r.pattern))
		}
		if shape := shapePattern(body); shape != "" {
			try(0.45+l.risk, regex(l.pattern+`(`+shape+`)`))
		}
	}
	if shape := shapePattern(body); shape != "" {
		try(0.3, regex(`(`+shape+`)`))
		try(0.35, regex(`(`+shape+`)\W*$`))
	}
	return cuts
}

// indexLoosely finds wanted in text, whatever the case and spacing, and not within a word.
func indexLoosely(text, wanted string) (start, end int) {
	letters := []rune(strings.Join(strings.Fields(strings.Trim(wanted, ":| ")), ""))
	if len(letters) == 0 {
		return -1, -1
	}
	sameRun := func(a, b rune) bool {
		return unicode.IsDigit(a) && unicode.IsDigit(b) || unicode.IsLetter(a) && unicode.IsLower(b)
	}
	for start = range text {
		matched := 0
		for end = start; end < len(text) && matched < len(letters); {
			r, width := utf8.DecodeRuneInString(text[end:])
			if unicode.ToLower(r) == unicode.ToLower(letters[matched]) {
				matched++
			} else if r != ' ' || matched == 0 {
				break
			}
			end += width
		}
		if matched == len(letters) {
			before, _ := utf8.DecodeLastRuneInString(text[:start])
			first, _ := utf8.DecodeRuneInString(text[start:])
			after, _ := utf8.DecodeRuneInString(text[end:])
			if !sameRun(before, first) && !sameRun(letters[matched-1], after) {
				return start, end
			}
		}
	}
	return -1, -1
}

// edge is a pattern for one side of a value, with the points that relying on it costs.
type edge struct {
	pattern string
	risk    float64
}

func isMark(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }

// markPattern matches a punctuation mark as a separator: with the spaces that set it off from a hyphen within a word.
func markPattern(mark rune, spacedBefore, spacedAfter bool) string {
	pattern := regexp.QuoteMeta(string(mark))
	if strings.ContainsRune("-–/.:", mark) {
		if spacedBefore {
			pattern = " " + pattern
		}
		if spacedAfter {
			pattern += " "
		}
	}
	return pattern
}

// literalRisk prices a word as an edge: one in lower case, or before a colon, is likely the template's own.
func literalRisk(word string, beforeColon bool) float64 {
	if first, _ := utf8.DecodeRuneInString(word); beforeColon || !unicode.IsUpper(first) {
		return 0.02
	}
	return 0.3
}

func leftEdges(left string) []edge {
	trimmed := strings.TrimRight(left, " ")
	if trimmed == "" {
		return []edge{{"^", 0}}
	}
	var edges []edge
	if tree.Fold(trimmed) == "" {
		edges = append(edges, edge{`^[` + regexp.QuoteMeta(strings.ReplaceAll(trimmed, "-", "")) + `\s-]*`, 0})
	}
	if last, width := utf8.DecodeLastRuneInString(trimmed); isMark(last) {
		mark := markPattern(last, strings.HasSuffix(trimmed[:len(trimmed)-width], " "), trimmed != left)
		if count := len(regexp.MustCompile(mark).FindAllString(left, -1)); count > 1 {
			edges = append(edges, edge{fmt.Sprintf(`^(?:.*?%s){%d}\s*`, mark, count), 0.15})
		} else {
			edges = append(edges, edge{mark + `\s*`, 0.05})
		}
		edges = append(edges, edge{`^.*` + mark + `\s*`, 0.1})
	}
	words := strings.Fields(trimmed)
	if word := words[len(words)-1]; strings.ContainsFunc(word, unicode.IsLetter) && !strings.ContainsAny(word, "0123456789") && len(word) < 30 {
		risk, quoted := literalRisk(word, strings.HasSuffix(word, ":")), regexp.QuoteMeta(word)
		if trimmed != left {
			quoted += `\s`
		}
		if word[0] < utf8.RuneSelf && !isMark(rune(word[0])) {
			quoted = `\b` + quoted
		}
		edges = append(edges, edge{quoted + `\s*`, risk})
		if len(words) <= 3 && !strings.ContainsAny(trimmed, "0123456789") {
			edges = append(edges, edge{`^(?:` + regexp.QuoteMeta(trimmed) + `)?\s*`, risk + 0.03})
		}
	} else if shape := shapePattern(word); shape != "" {
		edges = append(edges, edge{shape + `\s*`, 0.2})
	}
	if len(words) <= 3 && trimmed != left {
		edges = append(edges, edge{fmt.Sprintf(`^(?:\S+ ){%d}`, len(words)), 0.25})
	}
	return edges
}

// rightEdges returns patterns that start with the value's group.
func rightEdges(right string) []edge {
	trimmed := strings.TrimLeft(right, " ")
	if trimmed == "" {
		return []edge{{`(.+)`, 0}}
	}
	var edges []edge
	first, width := utf8.DecodeRuneInString(trimmed)
	word := strings.Fields(trimmed)[0]
	switch {
	case isMark(first):
		mark := markPattern(first, trimmed != right, strings.HasPrefix(trimmed[width:], " "))
		rest := strings.Count(trimmed, string(first)) - 1
		edges = append(edges, edge{`(.+?)\s*(?:` + mark + `|$)`, 0.08}, edge{`(.+)` + mark, 0.1})
		if shape := shapePattern(trimmed); shape != "" && len(trimmed) < 14 {
			edges = append(edges, edge{`(.+?)\s*(?:` + shape + `)?$`, 0.03})
		}
		if rest > 0 {
			edges = append(edges, edge{fmt.Sprintf(`(.+?)\s*(?:%s.*){%d}$`, mark, rest+1), 0.2})
		}
	case unicode.IsDigit(first):
		edges = append(edges, edge{`(.+?)\s*\b\d`, 0.2}, edge{`(.+?)\s*` + shapePattern(word), 0.15})
	}
	if !strings.ContainsAny(word, "0123456789") && len(word) < 30 && !isMark(first) {
		edges = append(edges, edge{`(.+?)(?:` + right[:len(right)-len(trimmed)] + regexp.QuoteMeta(word) + `|$)`, literalRisk(word, strings.HasSuffix(word, ":")) + 0.05})
	}
	if trimmed != right {
		edges = append(edges, edge{`(\S+)`, 0.5})
		if count := len(strings.Fields(trimmed)); count <= 3 {
			edges = append(edges, edge{fmt.Sprintf(`(.+)(?: \S+){%d}$`, count), 0.3})
		}
	}
	return edges
}

// shapePattern matches texts of the same outline. It is empty for a text with no digits, whose outline says nothing.
func shapePattern(text string) string {
	if !strings.ContainsAny(text, "0123456789") || len(verify.Shape(text)) >= 10 || strings.Count(text, " ") > 3 {
		return ""
	}
	var parts []string
	for _, r := range text {
		part := regexp.QuoteMeta(string(r))
		switch {
		case unicode.IsDigit(r):
			part = `\d+`
		case unicode.IsLetter(r):
			part = `\pL+`
		}
		if len(parts) == 0 || parts[len(parts)-1] != part {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "")
}
