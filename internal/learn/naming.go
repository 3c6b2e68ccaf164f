package learn

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/schema"
)

// nameFor names a discovered column in snake case: by its key or label, else its markup, else what its values are.
func (t *trial) nameFor(c *column, typ schema.Type) string {
	w := c.ways[0]
	suffix := map[string]string{"href": "url", "src": "image"}[c.attribute()]
	switch {
	case tree.ColumnOf(c.node) != "":
		return snakeCase(tree.ColumnOf(c.node))
	case tree.IsData(c.node):
		return t.keyName(c)
	case suffix != "" && w.column != "" && !isPositional(w.column):
		return snakeCase(w.column) + "_" + suffix
	case suffix != "":
		return suffix
	case w.section:
		return "section"
	case c.node == t.headline:
		return "title"
	case w.column == "" && w.label == "" && c.looks().Sorts[verify.Number] > 0.9 && shareOf(c.matches, replay.IsStruck) == 1 && hasCurrency(t.text(c.node)):
		return "old_price"
	}
	if name := snakeCase(t.termAfter(c)); name != "" {
		return name
	}
	heading, link, _ := t.emphasis(c.node)
	if name := snakeCase(t.firmLabel(c)); name != "" {
		return name
	}
	if name := snakeCase(w.label); name != "" && t.region.single {
		return name
	}
	if heading && typ == schema.String {
		return "title"
	}
	if name := t.markupName(c, typ); name != "" {
		return name
	}
	switch {
	case isPositional(w.column) && w.css == "" && w.path == "" && t.region.grids != nil:
		return "column_" + w.column[1:]
	case typ == schema.Date || c.looks().Sorts[verify.Date] > 0.8:
		return "date"
	case hasCurrency(c.firstValue()) && c.looks().Sorts[verify.Number] > 0.8:
		return "price"
	case typ == schema.Int || typ == schema.Float:
		return "number"
	case link && typ == schema.String && c.looks().Length > 2.5:
		return "title"
	}
	return "text"
}

// keyName names a data value by its key, with the key above it where it is nested.
func (t *trial) keyName(c *column) string {
	if len(c.steps) > 0 && c.steps[0].Key {
		return "key"
	}
	steps := strings.Split(c.ways[0].path+c.ways[0].data, "/")
	if c.ways[0].css != "" {
		role := cmp.Or(tree.Attr(c.node, "rel"), tree.Attr(c.node, "type"))
		steps = []string{strings.TrimPrefix(role, "alternate"), c.node.Data}
		if name := tree.Attr(c.node, "name"); name != "" {
			steps = []string{name}
		}
	} else if c.ways[0].data != "" {
		steps = steps[2:] // the script and the type
	}
	name := strings.Join(splitHumps(strings.Join(steps[max(0, len(steps)-2):], " ")+" "+c.attribute()), "_")
	if name == "" {
		return "value"
	}
	return name
}

// firmLabel returns the header, or the label that is set off as one, that a column's values stand under.
func (t *trial) firmLabel(c *column) string {
	for _, w := range c.ways {
		if w.column != "" && !isPositional(w.column) {
			return w.column
		}
	}
	if pair, ok := t.pairs[c.node]; ok && pair.Marked && t.isSteady(pair.Label) && 2*t.textIn(c.source) >= len(pair.Value.Text()) {
		return pair.Label
	}
	if t.region.single || len(t.region.header) == 0 && len(t.cellsOf(t.region.rows[0].First)) < 3 {
		return "" // two things above two others are no header
	}
	return t.headerAbove(c.node)
}

// markupName returns the microdata name of a column, or the last word in its classes that the lexicon knows.
func (t *trial) markupName(c *column, typ schema.Type) string {
	labels := t.labelsOf(c)
	if typ == schema.Int {
		labels = append(unitsOf(c), labels...)
	}
	for _, l := range labels {
		if l.weight < 0.75 || !l.markup && !l.own && typ != schema.Int {
			continue
		}
		if !l.markup && l.text == tree.Attr(c.node, "itemprop") {
			return strings.Join(splitHumps(l.text), "_")
		}
		words, tokens := splitWords(l.text), t.tokenize(l.text)
		known := func(word token) bool { return !word.filler && theLexicon().byWord[word.stem] != nil }
		if last := len(tokens) - 1; last >= 0 && known(tokens[last]) && !isVague(words[last], typ) && (l.markup || typ == schema.Int) {
			if last > 0 && known(tokens[last-1]) && words[last-1] != words[last] {
				return words[last-1] + "_" + words[last]
			}
			return words[last]
		}
	}
	return ""
}

// isVague reports a word of the markup that says how a value is shown, and would mislead as its name.
func isVague(word string, typ schema.Type) bool {
	return word == "content" || word == "link" || word == "fn" || typ != schema.URL && (word == "url" || word == "href")
}

// termAfter returns the term of a list that puts each value before its term, if it is the same in every row.
func (t *trial) termAfter(c *column) (term string) {
	for _, match := range c.matches {
		if match.IsZero() {
			continue
		}
		value := match.First
		if value.DataAtom != atom.Dd {
			value = tree.Enclosing(value, atom.Dd)
		}
		if value == nil || len(c.steps) > 0 || t.of(value).text != t.of(match.First).text {
			return ""
		}
		first, after := tree.Child(value.Parent, "dt"), beside(value, true)
		if after == nil || after.DataAtom != atom.Dt || t.of(first).order < t.of(tree.Child(value.Parent, "dd")).order || term != "" && term != t.text(after) {
			return ""
		}
		term = t.text(after)
	}
	return term
}

var signWords = strings.NewReplacer("#", " number ", "%", " percent ")

// snakeCase joins a label's words as a person would part them: "PvP Type" is pvp_type.
func snakeCase(label string) string {
	words := strings.FieldsFunc(strings.ToLower(signWords.Replace(label)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
	if len(words) == 1 && len(label) > 5 {
		words = splitHumps(label)
	}
	return strings.Join(words, "_")
}

// splitHumps parts a programmer's name into words, and leaves digits with the word before them.
func splitHumps(name string) (words []string) {
	for _, word := range splitWords(signWords.Replace(strings.ReplaceAll(name, "[*]", ""))) {
		if len(words) > 0 && unicode.IsDigit(rune(word[0])) && strings.Contains(strings.ToLower(name), words[len(words)-1]+word) {
			words[len(words)-1] += word
		} else {
			words = append(words, word)
		}
	}
	return slices.Compact(words)
}
