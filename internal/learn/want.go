package learn

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// want is all that is known about a field before the page is looked at.
type want struct {
	schema.Field
	kind kind
	// name has the words of the field's name. hints has those of its description, and shuns those that it rules out.
	name, hints []term
	shuns       []token
	// phrases are the folded labels that name the field outright, with how surely.
	phrases map[string]float64
	// ceiling is the top of a scale, as in "out of 5".
	ceiling float64
	// samples has the field's value in each example.
	samples     []schema.Sample
	exampleLook *verify.Look

	// old is the field in the recipe that is being repaired. known are its last good values, and look sums them up.
	old   *recipe.Field
	known map[string]bool
	look  *verify.Look
	// recalled are some of those values as they stood, to be looked for within longer texts.
	recalled []string

	// What has been worked out for labels and values, which many columns share.
	matches map[string]wordMatch
	fits    map[string]float64
}

// term is a word of a field's name or description, with its share of the meaning.
type term struct {
	token
	weight float64
}

const maxTerms = 6

func (w *want) isList() bool   { return w.Type == schema.Strings }
func (w *want) isNumber() bool { return w.Type == schema.Int || w.Type == schema.Float }
func (w *want) isText() bool   { return w.Type == schema.String || w.Type == schema.Strings }

func newWant(f schema.Field) *want {
	f.Type = cmp.Or(f.Type, schema.String)
	return &want{Field: f, phrases: map[string]float64{tree.Fold(f.Name): 1}, matches: map[string]wordMatch{}, fits: map[string]float64{}}
}

func wantsOf(fields []schema.Field, examples []schema.Example) []*want {
	wants := make([]*want, len(fields))
	for i, f := range fields {
		w := newWant(f)
		var texts []string
		for _, example := range examples {
			sample := example[f.Name]
			w.samples, texts = append(w.samples, sample), append(append(texts, sample.Text), sample.List...)
		}
		if look := verify.LookOf(texts); look.Count > 0 && w.isText() {
			w.exampleLook = look
		}
		// Beside a price, a list price is the one that was cut. By itself it is what a house is offered at.
		if tree.FoldsTo(f.Name, "listprice") && slices.ContainsFunc(fields, isAnotherPrice) {
			w.readName("former price")
		} else {
			w.readName(f.Name)
		}
		w.readDescription()
		wants[i] = w
	}
	for _, w := range wants {
		w.weighName(wants)
	}
	pickTitle(wants)
	return wants
}

func isAnotherPrice(f schema.Field) bool {
	name := tree.Fold(f.Name)
	return name == "price" || name == "saleprice" || name == "currentprice"
}

func (w *want) readName(name string) {
	tokens := tokenize(name)

	for _, t := range tokens {
		if (!t.filler || len(tokens) == 1) && len(w.name) < maxTerms {
			w.name = append(w.name, term{t, 1})
		}
	}
	// The last word of an English compound is its head, but "date_filed" and "name_en" lead with it.
	for _, t := range slices.Backward(w.name) {
		if w.kind == anyKind {
			w.kind = w.kindOf(t.token)
		}
	}
}

func (w *want) kindOf(t token) kind {
	if t.means("number") && w.isText() {
		return codeKind
	}
	for _, m := range t.meanings {
		numeric := m.kind == countKind || m.kind == rankKind || m.kind == latKind || m.kind == lonKind
		either := m.kind == moneyKind || m.kind == ratingKind || m.kind == percentKind || m.kind == yearKind
		if m.kind != anyKind && (either || numeric == w.isNumber()) {
			return m.kind
		}
	}
	return anyKind
}

var (
	ruledOut = regexp.MustCompile(`(?i)\b(?:not|without|excluding|rather than|instead of|(?:under|below|above|beside|next to|follows) the)\b([^,;)]*)`)
	quoted   = regexp.MustCompile(`["“]([^"”]+)["”]|\(([^(), ]+)\)|(?i)^the (.+) (?:column|field|entry|row)$`)
	scale    = regexp.MustCompile(`(?i)\bout of (\d+)`)
	owner    = regexp.MustCompile(`(?i)^(.*)['’]s (.*)`)
)

func (w *want) readDescription() {
	text := w.Description
	for _, match := range ruledOut.FindAllStringSubmatch(text, -1) {
		w.shuns = append(w.shuns, slices.DeleteFunc(tokenize(match[1]), func(t token) bool { return t.filler })...)
	}
	text = ruledOut.ReplaceAllString(text, "")
	for _, match := range quoted.FindAllStringSubmatch(text, -1) {
		w.phrases[tree.Fold(match[1]+match[2]+match[3])] = 1
	}
	if match := scale.FindStringSubmatch(text); match != nil {
		w.ceiling, _ = strconv.ParseFloat(match[1], 64) // the pattern admits digits alone
		text = strings.Replace(text, match[0], "", 1)
	}
	possessor := ""
	if match := owner.FindStringSubmatch(text); match != nil {
		possessor, text = match[1], match[2]
	}
	tokens := tokenize(text)
	phrase, first := "", anyKind
	for _, t := range tokens {
		if !t.filler && (w.Type != schema.URL || !t.means("link") && t.stem != "page") {
			// Anything has a name, so that word says little unless the field is the record's own name.
			w.hints, phrase = append(w.hints, term{t, 1 - 0.7*is(t.stem == "name" && w.kind != titleKind && w.kind != anyKind)}), phrase+t.stem
			if first == anyKind {
				first = w.kindOf(t)
			}
		}
	}
	if phrase != "" { // or a label of nothing but fillers, such as "card", would name the field
		w.phrases[phrase] = max(w.phrases[phrase], 0.95)
	}
	// In "the team's name" the team is the label. In "the team's city" it is only context.
	weight := 0.35
	if first == titleKind {
		weight = 0.9
	}
	for _, t := range tokenize(possessor) {
		if !t.filler {
			w.hints = append(w.hints, term{t, weight})
		}
	}
	if len(tokens) > 0 && tokens[0].stem == "who" && w.isText() && len(tokens) > 1 && tokens[1].stem != "it" {
		first = personKind
	}
	// A description that lists several things, as "year, make and model" does, is not of the first one's kind.
	if w.kind == anyKind && !strings.ContainsAny(strings.TrimSuffix(text, ", as shown"), ",/") {
		w.kind = first
	}
}

// weighName shares a name's meaning among its words. One that only repeats the type, or that other fields have too, gets less.
func (w *want) weighName(all []*want) {
	total := 0.0
	for i := range w.name {
		t := &w.name[i]
		if w.Type == schema.Date && t.means("date") || w.Type == schema.URL && t.means("link") || t.means("name") || t.means("number") {
			t.weight = 0.5
		}
		if slices.ContainsFunc(all, func(other *want) bool {
			return other != w && other.Type == w.Type && slices.ContainsFunc(other.name, func(o term) bool { return o.stem == t.stem })
		}) {
			t.weight *= 0.6
		}
		total += t.weight
	}
	for i := range w.name {
		w.name[i].weight /= total
	}
}

// pickTitle leaves one field as what the record is called: the one named most plainly so, else the first.
func pickTitle(wants []*want) {
	var title *want
	for _, w := range wants {
		if w.kind != titleKind || w.Type != schema.String {
			continue
		}
		w.kind = namedKind
		if len(w.name) > 1 {
			if qualifier := w.kindOf(w.name[0].token); qualifier == personKind || qualifier == placeKind {
				w.kind = qualifier
			}
		}
		isPlainName := func(w *want) bool { return len(w.name) == 1 && w.name[0].means("name") }
		if title == nil || isPlainName(w) && !isPlainName(title) {
			title = w
		}
	}
	if title == nil && len(wants) > 0 && wants[0].Type == schema.String && (wants[0].kind == anyKind || wants[0].kind == namedKind) {
		title = wants[0]
	}
	if title != nil {
		title.kind = titleKind
	}
}

// recall adds what an earlier recipe and its runs know of the field.
func (w *want) recall(task Task) {
	w.known = map[string]bool{}
	var values []string
	if at := slices.IndexFunc(task.Old.Fields, func(f recipe.Field) bool { return f.Name == w.Name && f.Type == w.Type }); at >= 0 {
		w.old = &task.Old.Fields[at]
	}
	if profile := task.Profile.Field(w.Name); profile != nil {
		if values = verify.Items(profile.Samples); len(values) > 0 {
			w.look = verify.LookOf(values)
		}
	}
	if task.History != nil {
		values = append(values, verify.Items(task.History.Columns[w.Name])...)
	}
	for _, value := range values {
		if key := w.keyOf(value); !w.known[key] && len(key) >= 4 && w.isText() && len(w.recalled) < 60 {
			w.recalled = append(w.recalled, value)
		}
		w.known[w.keyOf(value)] = true
	}
	delete(w.known, "")
	if w.old == nil {
		return
	}
	for _, locator := range w.old.Locators {
		for _, text := range []string{locator.Column, locator.Label} {
			if text != "" && !isPositional(text) {
				w.phrases[tree.Fold(text)] = 1
				for _, t := range tokenize(text) {
					w.hints = append(w.hints, term{t, 0.9})
				}
			}
		}
	}
}

// keyOf reduces a value to what stays the same when a site respells it.
func (w *want) keyOf(text string) string {
	switch w.Type {
	case schema.Int, schema.Float:
		if number, ok := schema.ParseFloat(text, ""); ok {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
		return ""
	case schema.Date:
		order := schema.DateOrder("")
		if w.old != nil {
			order = w.old.DateOrder
		}
		date, _ := schema.ParseDate(text, order)
		return date
	case schema.URL:
		text = strings.TrimRight(text, "/")
		return tree.Fold(text[strings.LastIndex(text, "/")+1:])
	}
	folded := tree.Fold(tree.Shorten(text, 100))
	return folded[:min(len(folded), 60)]
}
