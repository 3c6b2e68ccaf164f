package learn

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// lessonOf hashes the parts of a schema that point at places on a page.
func lessonOf(s schema.Schema) string {
	lesson := struct {
		Examples []schema.Example
		Labels   [][]string
		Settings string
	}{Examples: s.Examples, Settings: s.Table + string(s.DateOrder) + string(s.Decimal)}
	for _, f := range s.Fields {
		if len(f.Labels) > 0 {
			lesson.Labels = append(lesson.Labels, append([]string{f.Name}, f.Labels...))
		}
	}
	if lesson.Examples == nil && lesson.Labels == nil && lesson.Settings == "" {
		return ""
	}
	text, _ := json.Marshal(lesson) // strings and lists of them always marshal
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:6])
}

// isSatisfied is the quick answer for most pages: the recipe reads the labelled columns, and each example is
// either among its records or not on the page.
func isSatisfied(doc *tree.Doc, reading *replay.Reading, s schema.Schema) bool {
	r := reading.Program.Recipe
	if s.Table != "" && (r.Rows == nil || r.Rows.Titled != s.Table) {
		return false
	}
	wants := wantsOf(flatten(s.Fields, s.Examples))
	for _, w := range wants {
		if column := reading.Column(w.Name); len(w.Labels) > 0 && (column == nil || !slices.ContainsFunc(column.Field.Locators, func(l recipe.Locator) bool {
			return slices.ContainsFunc(w.Labels, func(label string) bool { return tree.Fold(label) == tree.Fold(l.Column+l.Label) })
		})) {
			return false
		}
	}
	text := tree.Text(doc.Root)
	for e := range s.Examples {
		shown, read := true, true
		for _, w := range wants {
			if t, column := newTarget(doc, w, w.samples[e], s.DateOrder), reading.Column(w.Name); t != nil {
				shown = shown && (w.Type == schema.URL || t.standsIn(doc, text))
				read = read && column != nil && slices.ContainsFunc(column.Cells, func(c replay.Cell) bool {
					return t.fit(doc, c.Raw()) == 1 && (w.Type != schema.Date || c.Value == t.date)
				})
			}
		}
		if shown && !read {
			return false
		}
	}
	return true
}

// Contradicts reports whether the schema's examples, labels or settings lead to other records than the recipe read.
func Contradicts(doc *tree.Doc, reading *replay.Reading, s schema.Schema) bool {
	old := reading.Program.Recipe
	if lesson := lessonOf(s); lesson == "" || lesson == old.Taught {
		return false
	}
	if doc.Unfold(); isSatisfied(doc, reading, s) {
		return false
	}
	p, err := Propose(doc, Task{Schema: s, Old: old})
	if err != nil {
		return s.Table != ""
	}
	if slices.ContainsFunc(p.Doubts, func(d record.Doubt) bool { return d.Kind == ExampleMissing }) {
		return false // the example is from another page
	}
	now, _, _ := p.Reading.Records(s.Fields, false)
	before, _, _ := reading.Records(s.Fields, false)
	return !reflect.DeepEqual(now, before)
}
