package learn

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

//go:embed lexicon.txt
var lexiconText string

// meaning is one line of the lexicon.
type meaning struct {
	name string
	kind kind
	near []string
}

type lexicon struct {
	byWord map[string][]*meaning
	// parts are the words that are long enough to be recognised within a compound.
	parts []string
}

var theLexicon = sync.OnceValue(func() *lexicon {
	lex := &lexicon{byWord: map[string][]*meaning{}}
	for line := range strings.Lines(lexiconText) {
		head, words, found := strings.Cut(line, " : ")
		if !found || line[0] == '#' {
			continue
		}
		about := strings.Fields(head)
		m := &meaning{about[0], kind(strings.Trim(about[1], "-")), about[2:]}
		for word := range strings.FieldsSeq(words) {
			word = stem(word)
			if lex.byWord[word] == nil && (len(word) >= 5 && utf8.RuneCountInString(word) >= 5 || isIdeographic(word) && len(word) >= 6 || word == "name" || word == "date") {
				lex.parts = append(lex.parts, word)
			}
			if !slices.Contains(lex.byWord[word], m) {
				lex.byWord[word] = append(lex.byWord[word], m)
			}
		}
	}
	return lex
})

// token is one word of a label or a field's name.
type token struct {
	stem     string
	meanings []*meaning
	// filler marks a word that says nothing of a value, such as "the" or "wrapper".
	filler bool
	plural bool
}

func (t token) means(name string) bool {
	return slices.ContainsFunc(t.meanings, func(m *meaning) bool { return m.name == name })
}

// splitWords cuts text at spaces, punctuation, humps and digits, into words in lower case.
func splitWords(text string) []string {
	var words []string
	start, previous := -1, ' '
	for i, r := range text + " " {
		letter, digit := unicode.IsLetter(r) || unicode.IsMark(r), unicode.IsDigit(r)
		if start >= 0 && (!letter && !digit || digit != unicode.IsDigit(previous) || unicode.IsUpper(r) && unicode.IsLower(previous)) {
			words, start = append(words, strings.ToLower(text[start:i])), -1
		}
		if start < 0 && (letter || digit) {
			start = i
		} else if r == '#' || r == '%' {
			words = append(words, string(r))
		}
		previous = r
	}
	return words
}

var spelledUmlauts = strings.NewReplacer("ae", "a", "oe", "o")

// stem takes the accents and the plural off a word.
func stem(word string) string {
	if len(word) != utf8.RuneCountInString(word) && !isIdeographic(word) {
		word = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Mn, r) {
				return -1
			}
			return r
		}, norm.NFD.String(strings.ReplaceAll(word, "ß", "ss")))
	}
	if len(word) > 6 {
		word = spelledUmlauts.Replace(word)
	}
	switch {
	case len(word) > 4 && strings.HasSuffix(word, "ies"):
		return word[:len(word)-3] + "y"
	case len(word) > 5 && strings.HasSuffix(word, "sses"):
		return word[:len(word)-2]
	case len(word) > 3 && word[len(word)-1] == 's' && word[len(word)-2] != 's' && word[len(word)-2] != 'u':
		return word[:len(word)-1]
	}
	return word
}

func isIdeographic(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return r >= 0x2e80
}

func isFiller(word string) bool {
	switch word {
	case "the", "a", "an", "of", "it", "its", "s", "is", "was", "are", "be", "in", "on", "at", "to", "for", "and", "or", "as", "with", "this", "that",
		"his", "her", "their", "has", "have", "how", "what", "which", "there", "shown", "such", "each", "own", "one", "de", "la", "le", "der", "die", "das", "del", "du", "des",
		"column", "col", "field", "item", "cell", "row", "value", "entry", "wrapper", "wrap", "container", "inner", "outer", "box", "block", "span", "div",
		"js", "og", "dc", "ld", "json", "meta", "info", "detail", "main", "card", "list", "element", "component", "module", "attribute", "prop", "property", "props",
		"left", "right", "td", "el", "c", "m", "o", "u", "p", "b", "lbl", "txt", "ctl", "widget", "node", "twitter":
		return true
	}
	return false
}

func tokenize(text string) []token {
	lex := theLexicon()
	var tokens []token
	words := splitWords(text)
	for _, word := range words {
		t := token{stem: stem(word), filler: isFiller(word)}
		t.plural = strings.HasSuffix(word, "s") && !strings.HasSuffix(t.stem, "s")
		if t.meanings = lex.byWord[t.stem]; t.meanings == nil && len(t.stem) >= 6 {
			for _, part := range lex.parts {
				if isPartOf(part, t.stem) {
					t.meanings = append(t.meanings, lex.byWord[part]...)
				}
			}
		}
		if isLetter := len(word) == 1 && unicode.IsLetter(rune(word[0])); isLetter && len(words) > 1 {
			t.meanings = nil // "W" heads the wins, but the w of "w-full" does not
		} else if isLetter && t.meanings != nil {
			t.filler = false
		}
		tokens = append(tokens, t)
	}
	return tokens
}

// isPartOf reports whether a compound, such as "lastpost" or "Verkaufspreis", is made with the part.
func isPartOf(part, compound string) bool {
	if isIdeographic(part) {
		return strings.Contains(compound, part)
	}
	return len(part) >= 4 && (strings.HasPrefix(compound, part) || strings.HasSuffix(compound, part) && len(compound) >= len(part)+3)
}

func (s *survey) tokenize(text string) []token {
	tokens, known := s.tokens[text]
	if !known {
		tokens = tokenize(text)
		s.tokens[text] = tokens
	}
	return tokens
}

// kinship says, from 0 to 1, how surely two words name the same thing.
func kinship(a, b token) float64 {
	if a.stem == b.stem {
		return 1
	}
	short, long := a.stem, b.stem
	if len(short) > len(long) {
		short, long = long, short
	}
	best := 0.0
	areTwoWords := len(a.meanings) > 0 && len(b.meanings) > 0 && len(long) < len(short)+4
	differInEnding := len(short) >= max(7, len(long)-3) && short[:len(short)-2] == long[:len(short)-2]
	switch {
	case a.filler || b.filler:
	case isPartOf(short, long) && !areTwoWords, differInEnding:
		best = 0.75
	case len(short) >= 3 && strings.HasPrefix(long, short) && (a.meanings == nil || b.meanings == nil):
		best = 0.5
	}
	for _, x := range a.meanings {
		for _, y := range b.meanings {
			switch {
			case x == y:
				return 0.8
			case slices.Contains(x.near, y.name) || slices.Contains(y.near, x.name):
				best = max(best, 0.45)
			}
		}
	}
	return best
}

// qualifiers are the meanings that make another field of a word, as "old" does of "price".
// A label that has one fits only a field that has it too.
var qualifiers = []string{"former", "discount", "extra", "end", "updated", "last", "best", "worst", "currency", "image", "fax", "percent", "rate", "count", "birth"}
