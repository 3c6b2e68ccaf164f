package learn

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// longestCut is the length of text past which no part is cut out of it.
const longestCut = 400

func regex(pattern string) recipe.Step { return recipe.Step{Regex: pattern} }

func appendCut(cuts []*column, c *column, words ...label) []*column {
	if c == nil {
		return cuts
	}
	c.words = append(c.words, words...)
	return append(cuts, c)
}

// partCuts offers each number or date in a column whose values hold several, with the words around it as its labels.
// Where relevant says that a word speaks for the field, the part is also found by that word, wherever it stands.
func (s *survey) partCuts(base *column, dates bool, relevant func(word, part string) bool) (cuts []*column) {
	find, step := schema.FindNumbers, func(n int) recipe.Step { return recipe.Step{Number: n} }
	if dates {
		find, step = schema.FindDates, func(n int) recipe.Step { return recipe.Step{Date: n} }
	}
	var text string
	var parts []schema.Match
	values := spread(base.values, 6)
	if dates && len(base.values) > len(values) {
		// A second date in one row makes it the longest.
		values = append(slices.Clip(values), slices.MaxFunc(base.values, func(a, b string) int { return len(a) - len(b) }))
	}
	for _, value := range values {
		if found := find(value[:min(len(value), longestCut)]); len(value) <= longestCut && len(found) > len(parts) {
			text, parts = value, found
		}
	}
	if len(parts) == 0 || len(parts) > 12 || len(parts) == 1 && parses(text, dates) {
		return nil
	}
	for i, part := range parts {
		from, to := 0, len(text)
		if i > 0 {
			from = parts[i-1].End
		}
		if i+1 < len(parts) {
			to = parts[i+1].Start
		}
		before, after := lastWords(text[from:part.Start], 2), firstWords(text[part.End:to], 2)
		if !dates && isJoined(text, part) {
			continue
		}
		words := []label{{text: before, weight: 0.85}, {text: after, weight: 0.9}}
		for j := range words {
			words[j].weight *= shareWith(base, words[j].text)
		}
		if strings.HasSuffix(strings.TrimSpace(text[from:part.Start]), ":") || i+1 < len(parts) && strings.HasSuffix(strings.TrimSpace(text[part.End:to]), ":") {
			words = []label{{text: before, weight: shareWith(base, before)}}
		} else if i > 0 && !strings.ContainsAny(text[from:part.Start], ",;|(·•") && !dates {
			words[0].weight *= 0.65 // in "3 likes 5 replies" the word before belongs to the number before
		}
		if !dates && i > 0 && isTopOfScale(text, parts[i-1], part) {
			before, after, words = "", "", []label{{text: "best", weight: 0.9}}
		} else if !dates && i+1 < len(parts) && isTopOfScale(text, part, parts[i+1]) {
			words = append(words, label{text: "rating", weight: 0.8})
		}
		byPlace := func(risk float64, place int) {
			if c := s.cut(base, risk, step(place)); c != nil {
				c.risk += 1.5 * is(!dates && readsWithoutUnit(c, firstWords(after, 1), len(parts)))
				cuts = appendCut(cuts, c, words...)
			}
		}
		if i < 3 {
			byPlace(0.45+0.1*float64(i), i+1)
		}
		if i == len(parts)-1 && i > 0 {
			byPlace(0.6, -1)
		}
		if word := lastWords(before, 1); word != "" && relevant(before, text[part.Start:part.End]) {
			cuts = appendCut(cuts, s.cut(base, 0.3, regex(`(?i)`+wordPattern(word)+`(\D{0,12}\d.*)`), step(1)), words...)
		}
		if word := firstWords(after, 1); word != "" && relevant(after, text[part.Start:part.End]) {
			cuts = appendCut(cuts, s.cut(base, 0.3, regex(`(?i)^(.*?\d\S*)\s*`+wordPattern(word)), step(-1)), words...)
		}
	}
	return cuts
}

// isTopOfScale reports the 5 of "4.5 out of 5" or of "4 of 5 stars".
func isTopOfScale(text string, score, top schema.Match) bool {
	if !slices.Contains([]string{"5", "10", "100"}, text[top.Start:top.End]) ||
		!slices.Contains([]string{"out of", "of", "/", "von", "sur", "de", "su", "van", "z", "из"}, strings.TrimSpace(text[score.End:top.Start])) {
		return false
	}
	return strings.ContainsAny(text[score.Start:score.End], ".,") ||
		slices.ContainsFunc(tokenize(firstWords(text[top.End:], 1)), func(word token) bool { return word.means("rating") })
}

// readsWithoutUnit reports a number that is cut by its place, and that has a value in a row which lacks both a number
// and the unit that follows it in most rows. What stands in that place there is another number.
func readsWithoutUnit(c *column, unit string, numbers int) bool {
	if share := shareWith(c.base, unit); share < 0.5 || share == 1 {
		return false
	}
	for row, value := range c.base.values {
		if c.values[row] != "" && !strings.Contains(value, withoutEnding(unit)) && len(schema.FindNumbers(value)) < numbers {
			return true
		}
	}
	return false
}

func withoutEnding(words string) string { return words[:len(words)-min(len(words)/3, 3)] }

// shareWith is the share of a column's values that hold the words, whatever their ending.
func shareWith(c *column, words string) float64 {
	words = withoutEnding(words)
	count := 0.0
	for _, value := range c.values {
		count += is(value != "" && strings.Contains(value, words))
	}
	return count / float64(c.filled)
}

func parses(text string, date bool) (ok bool) {
	if date {
		_, ok = schema.ParseDate(text, "")
	} else {
		_, ok = schema.ParseFloat(text, "")
	}
	return ok
}

// isJoined reports a number that is part of a code, a date or a time of day.
func isJoined(text string, part schema.Match) bool {
	if before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text[:part.Start], "-_/")); unicode.IsUpper(before) && !hasCurrency(text) {
		return true
	}
	if part.End+1 < len(text) && text[part.End] == ':' && unicode.IsDigit(rune(text[part.End+1])) || part.Start > 1 && text[part.Start-1] == ':' && unicode.IsDigit(rune(text[part.Start-2])) {
		return true
	}
	return slices.ContainsFunc(schema.FindDates(text), func(date schema.Match) bool { return date.Start <= part.Start && part.End <= date.End })
}

// wordPattern matches a word in the singular too, since "2 replies" will be "1 reply" some day.
func wordPattern(word string) string {
	if lower := strings.ToLower(word); len(word) > 4 && strings.HasSuffix(lower, "ies") {
		word = word[:len(word)-3]
	} else if len(word) > 3 && strings.HasSuffix(lower, "s") {
		word = word[:len(word)-1]
	}
	return regexp.QuoteMeta(word)
}

func notLetter(r rune) bool { return !unicode.IsLetter(r) }

func lastWords(text string, count int) string {
	text = strings.TrimRight(text, ":：#. ($€£")
	words := strings.FieldsFunc(text[strings.LastIndexAny(text, ",;|()·•")+1:], notLetter)
	return strings.Join(words[max(0, len(words)-count):], " ")
}

func firstWords(text string, count int) string {
	if end := strings.IndexAny(text, ",;|()·•"); end >= 0 {
		text = text[:end]
	}
	words := strings.FieldsFunc(text, notLetter)
	return strings.Join(words[:min(len(words), count)], " ")
}

var delimiters = []string{" - ", " – ", " — ", " | ", " · ", " • ", " / ", ": ", ", ", " (", " ["}

// textCuts offers the parts that a reader would see in a column's texts.
func (s *survey) textCuts(base *column, pattern string) (cuts []*column) {
	if len(base.firstValue()) > longestCut {
		return nil
	}
	if pattern != "" {
		cuts = appendCut(cuts, s.cut(base, 0.35, regex(pattern)), label{text: lastWords(leadOf(s, base, pattern), 2), weight: 0.9})
	}
	if prefix := commonLead(base); prefix != "" {
		cuts = appendCut(cuts, s.cut(base, 0.9-0.8*is(strings.HasSuffix(prefix, ":") || strings.HasSuffix(strings.ToLower(prefix), "by")), regex(`^(?:`+regexp.QuoteMeta(prefix)+`)?\s*(.+)`)), label{text: prefix, weight: 0.95})
	}
	if isNumbered(base) {
		cuts = appendCut(cuts, s.cut(base, 0.3, regex(counterPattern)))
	}
	for _, delimiter := range delimiters {
		holding := 0
		for _, value := range base.values {
			holding += int(is(strings.Contains(value, delimiter)))
		}
		if 10*holding < 6*base.filled {
			continue
		}
		quoted := regexp.QuoteMeta(delimiter)
		patterns := []string{`^(.+?)(?:` + quoted + `|$)`, quoted + `(.+)`, `.*` + quoted + `(.+)`, `^(.+)` + quoted}
		if closer := map[string]string{" (": `\)`, " [": `\]`}[delimiter]; closer != "" {
			patterns = []string{patterns[0], quoted + `([^` + closer + `]+)`}
		}
		for i, pattern := range patterns {
			cuts = appendCut(cuts, s.cut(base, 0.9-0.25*is(i == 0), regex(pattern)))
		}
	}
	if value := base.firstValue(); strings.ContainsAny(value[:1], "([") && strings.ContainsAny(value[len(value)-1:], ")]") {
		cuts = appendCut(cuts, s.cut(base, -0.9, regex(`^[(\[]?(.+?)[)\]]?$`)))
	}
	return cuts
}

// leadOf returns what stands before the pattern's match in the column's first value.
func leadOf(s *survey, base *column, pattern string) string {
	cutter, _ := s.cutter([]recipe.Step{regex(pattern)})
	value := base.firstValue()
	if parts := cutter.Cut(nil, value); len(parts) > 0 {
		return value[:strings.Index(value, parts[0])]
	}
	return ""
}

// commonLead returns the words that all of a column's different values start with, such as "Posted by".
func commonLead(c *column) string {
	if c.list || c.looks().Variety*float64(c.filled) < 2.5 {
		return ""
	}
	lead := c.firstValue()
	for _, value := range c.values {
		for value != "" && !strings.HasPrefix(value, lead) {
			lead = lead[:len(lead)-1]
		}
	}
	lead = strings.TrimSpace(lead[:strings.LastIndexAny(lead, " :#")+1])
	if strings.ContainsAny(lead, "0123456789") || len(lead) > 30 || !utf8.ValidString(lead) {
		return ""
	}
	return lead
}

// listCuts offers a text as a list: by its lines, or by the mark between its items.
func (s *survey) listCuts(base *column, sentences bool) (cuts []*column) {
	if items := base.texts(); len(items) > base.filled {
		if len(items) > 3 && slices.ContainsFunc(items, func(item string) bool { return strings.HasSuffix(item, ":") }) {
			return appendCut(nil, s.cut(base, -0.4, regex(`^(.*[^:])$`))) // an item that ends in a colon is a subheading
		}
		return nil
	}
	if len(base.steps) == 0 && slices.ContainsFunc(base.matches, func(m replay.Scope) bool { _, _, breaks := composition(m); return breaks > 0 }) {
		lines := s.read(base.source, []recipe.Step{{Split: "\n"}})
		lines.risk = -0.1
		cuts = append(cuts, lines)
	}
	// A link or an array's item is one thing, whatever commas it has.
	if value := base.firstValue(); !sentences && len(value) <= longestCut && base.node.DataAtom != atom.A && !tree.InList(base.node) && !isOneLink(s, base) {
		for _, mark := range []string{",", ";", "|", "/", " · ", "、"} {
			if slices.ContainsFunc(base.values, func(v string) bool { return strings.Contains(v, mark) }) {
				cuts = appendCut(cuts, s.cut(base, -0.1, recipe.Step{Split: mark}))
			}
		}
	}
	return cuts
}

func isOneLink(s *survey, c *column) bool {
	if len(c.matches) > 1 {
		return false
	}
	links := 0
	c.matches[0].Walk(func(n *html.Node) bool {
		links += int(is(n.DataAtom == atom.A))
		return true
	})
	return links == 1 && s.sum(c.matches[0].Span).linkText >= len(c.values[0])-2
}
