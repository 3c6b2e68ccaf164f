package learn

import (
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// wordMatch is how one label fits a field.
type wordMatch struct {
	// covers has, for each word of the field's name, how well the label has it.
	covers [maxTerms]float64
	// precision is the share of the label that the field accounts for, and hint how much of it the description does.
	precision, hint float64
	// head says how well the field accounts for the label's last word, which in a class name is the one that counts.
	head float64
	// phrase is for a label that names the field outright. clash is for one with a word that makes it another
	// field, and lacks for one without a word that this field needs.
	phrase, clash, lacks float64
}

func (w *want) match(s *survey, text string) wordMatch {
	m, known := w.matches[text]
	if known {
		return m
	}
	tokens := s.tokenize(text)
	words, stems := 0.0, ""
	for _, t := range tokens {
		best, hinted := 0.0, 0.0
		for i, own := range w.name {
			k := kinship(own.token, t)
			m.covers[i], best = max(m.covers[i], k, 0.8*is(t.plural && own.means("count"))), max(best, k)
		}
		for _, hint := range w.hints {
			hinted = max(hinted, min(kinship(hint.token, t), 0.3+hint.weight))
			m.hint = max(m.hint, hint.weight*kinship(hint.token, t)*is(!t.filler))
		}
		if t.filler && best < 1 {
			continue
		}
		words, stems = words+1, stems+t.stem
		explained := max(best, hinted)
		m.precision += min(1, 1.25*explained)
		// A "venue-title" is the venue, as a "venue-address" is not.
		if isItsName := t.means("name") && w.isText() && m.head == 1 && (w.kind != personKind || t.stem == "name"); !isItsName {
			m.head = min(1, 1.25*explained)
		}
		if t.plural && best > 0.7 && w.kind == ratingKind && w.isNumber() && !strings.HasPrefix(t.stem, "star") {
			m.clash = 1 // "12 ratings" is a count of them
		}
		isTheCount := t.means("count") && w.isNumber() && w.kind != ratingKind
		isTheLatest := t.stem == "last" && len(tokens) == 2 && tokens[1].means("price") // a quote's last price is its present one
		if explained < 0.7 && slices.ContainsFunc(qualifiers, t.means) && !isTheCount && !isTheLatest {
			m.clash = 1
		}
		if best < 0.8 && slices.ContainsFunc(w.shuns, func(shunned token) bool { return kinship(shunned, t) > 0.9 }) {
			m.clash = 1
		}
	}
	// A wanted qualifier that the label lacks makes another field of it too: "price" is not "old price".
	for i, own := range w.name {
		if len(w.name) > 1 && m.covers[i] < 0.5 && m.precision > 0 && (own.means("count") || (own.means("former") || own.means("end")) && m.hint < 0.8) {
			m.lacks = 1
		}
	}
	m.precision /= max(1, words)
	if m.phrase = max(w.phrases[tree.Fold(text)], w.phrases[stems]); stems == "" && tree.Fold(text) == "" {
		m.phrase = 0
	}
	w.matches[text] = m
	return m
}

// naming says, from about -0.5 to 1, how well a column's labels name the field.
func (w *want) naming(s *survey, labels []label, numeric bool) float64 {
	var covers [maxTerms]float64
	phrase, hint, clash, foreign := 0.0, 0.0, 0.0, 0.0
	for _, l := range labels {
		if l.unit && !numeric {
			continue
		}
		m := w.match(s, l.text)
		if l.markup {
			m.precision = max(m.precision, 0.8*m.head)
		}
		for i, t := range w.name {
			// That a link is called a link tells it from no other, least of all where the description says which.
			telling := 1.0
			if w.Type == schema.URL && t.means("link") && !(t.means("website") && slices.ContainsFunc(s.tokenize(l.text), func(word token) bool { return word.means("website") })) {
				telling = is(l.own) * (1 - 0.6*is(len(w.hints) > 0))
			}
			covers[i] = max(covers[i], telling*l.weight*(1-0.5*m.lacks)*m.covers[i]*(0.35+0.65*m.precision))
		}
		phrase, hint = max(phrase, l.weight*m.phrase*is(l.own || w.Type != schema.URL)), max(hint, l.weight*m.hint*m.precision)
		if l.weight > 0.5 && (!l.unit || m.precision > 0) {
			clash = max(clash, m.clash*l.weight)
		}
		if l.own && m.precision == 0 && m.phrase == 0 {
			foreign = l.weight
		}
	}
	named := 0.0
	for i, t := range w.name {
		named += t.weight * covers[i]
	}
	if phrase > 0.94 {
		return phrase
	}
	// The description makes up part of what the name leaves open.
	named = max(phrase, 0.92*named+0.62*hint*(1-named))
	return named*(1-0.35*foreign) - 0.35*clash - 0.15*foreign*(1-named)
}
