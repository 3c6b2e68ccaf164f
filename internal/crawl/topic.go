package crawl

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/read"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// termsOf returns the stems of a text's telling words. Scripts that set no spaces give each pair of characters.
func termsOf(text string) (terms []string) {
	const common = " the and for with about from into that this are was not any all its our your new news latest more of in on to or an at by is " +
		"der die das und für von les des une pour los las del para de la le el en et "
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }) {
		runes := []rune(word)
		switch {
		case slices.ContainsFunc(runes, isUnspaced):
			for i := range max(1, len(runes)-1) {
				terms = append(terms, string(runes[i:min(i+2, len(runes))]))
			}
		case len(runes) > 1 && !strings.Contains(common, " "+word+" "):
			terms = append(terms, stemOf(word))
		}
	}
	return terms
}

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

func stemOf(word string) string {
	const shortest = 3
	for _, ending := range [...]string{"ings", "ing", "ies", "ied", "es", "ed", "s", "e", "y"} {
		if stem, has := strings.CutSuffix(word, ending); has && len(stem) >= shortest && (ending != "s" || !strings.HasSuffix(stem, "s")) {
			return stem
		}
	}
	return word
}

// bearsOn reports whether a text has one of a topic's terms. A long term may also start a compound word.
func bearsOn(topic []string, text string) bool {
	const long = 5
	return slices.ContainsFunc(termsOf(text), func(word string) bool {
		return slices.ContainsFunc(topic, func(term string) bool {
			return word == term || (len(term) >= long || isUnspaced([]rune(term)[0])) && strings.HasPrefix(word, term)
		})
	})
}

// choice is the model's answer about one stretch of a page.
type choice struct {
	Links   []string `json:"links" jsonschema:"the tags, such as url3, of the links worth following"`
	Control string   `json:"control" jsonschema:"the id of one control worth operating, or empty"`
	Value   string   `json:"value" jsonschema:"for a text box, words of the topic to type; for a select, one of its values; else empty"`
}

const (
	choosing = "You steer a crawler that seeks pages on a topic. Pick the links of this page that are on the topic, or that " +
		"lead to a list of such pages. Only if a control would show more of them, such as a search box or a button for more, pick that too."
	// stretch is how much of a page one question shows.
	stretch = 24_000
)

// control is something that a model may have operated, and the steps that follow it.
type control struct {
	read.Action
	submit []page.Step
}

// askModel returns the links that a model picks, and the steps that operate the control that it picks, if any.
func askModel(ctx context.Context, session *model.Session, about string, doc *tree.Doc, mayOperate bool) (links []string, steps []page.Step, err error) {
	reading, err := read.Page(doc, doc.URL, read.Options{Format: read.Model})
	if err != nil {
		return nil, nil, err
	}
	var controls map[string]control
	if mayOperate {
		controls = controlsOf(reading.Actions)
	}
	offered := ""
	for _, id := range slices.Sorted(maps.Keys(controls)) {
		c := controls[id]
		offered += "\n" + id + " | " + c.Type + " | " + tree.Shorten(c.Label+" "+strings.Join(c.Values, ", "), 200)
	}
	for _, text := range stretchesOf(reading.Text, offered != "") {
		if offered != "" {
			text, offered = text+"\nControls:"+offered, ""
		}
		answer, err := model.Ask[choice](ctx, session, model.Question{Name: "pick_links", Instructions: choosing, Text: "Topic: " + about + "\n\n" + text})
		if err != nil {
			return nil, nil, err
		}
		for _, tag := range answer.Links {
			if address, known := reading.Links[strings.Trim(tag, "[] ")]; known {
				links = append(links, address)
			}
		}
		if c, known := controls[answer.Control]; known && steps == nil {
			steps = c.steps(answer.Value, about)
		}
	}
	return links, steps, nil
}

// stretchesOf splits the lines that have links into questions. With atLeastOne there is one even if there are none.
func stretchesOf(text string, atLeastOne bool) (stretches []string) {
	var current strings.Builder
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "[url") && !strings.HasPrefix(line, "#") {
			continue
		}
		if current.WriteString(line); current.Len() >= stretch {
			stretches = append(stretches, current.String())
			current.Reset()
		}
	}
	if strings.Contains(current.String(), "[url") || atLeastOne && stretches == nil {
		stretches = append(stretches, current.String())
	}
	return stretches
}

// controlsOf lists the controls that only show things: those of forms that are sent by GET, loose selects, and loose
// buttons that speak of showing more. A crawl never posts a form, or presses what might buy, send or delete.
func controlsOf(actions map[string]map[string]read.Action) map[string]control {
	controls := map[string]control{}
	showing := termsOf("show load view see next older earlier archive expand results page mehr weiter voir suivant ver más siguiente 更多 下一页")
	for name, entries := range actions {
		form, inForm := entries["_form"]
		if inForm && !strings.EqualFold(form.Method, http.MethodGet) {
			continue
		}
		var submit []page.Step
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if inForm && entries[key].Type == "submit" && submit == nil {
				submit = []page.Step{{Action: page.Click, Selector: entries[key].Selector}}
			}
		}
		for key, action := range entries {
			words := action.Label + " " + strings.Join(action.Values, " ")
			shows := bearsOn(showing, words) || strings.Contains(strings.ToLower(words), "more")
			if action.Type == "select" || submit != nil && (action.Type == "text" || action.Type == "search") ||
				!inForm && shows && (action.Type == "button" || action.Type == "submit") {
				controls[name+"."+key] = control{action, submit}
			}
		}
	}
	return controls
}

// steps operates a control. Nothing is typed but words of the topic, so a page cannot have its own text sent.
func (c control) steps(value, about string) []page.Step {
	switch c.Type {
	case "button", "submit":
		return []page.Step{{Action: page.Click, Selector: c.Selector}}
	case "select":
		if !slices.Contains(c.Values, value) {
			return nil
		}
	default:
		if value == "" || slices.ContainsFunc(strings.Fields(strings.ToLower(value)), func(word string) bool { return !strings.Contains(strings.ToLower(about), word) }) {
			value = about
		}
	}
	return append([]page.Step{{Action: page.Fill, Selector: c.Selector, Value: value}}, c.submit...)
}
