// Package learn proposes recipes. It first lists the candidate tables that a page offers, and then chooses among
// their columns by the evidence at hand: examples, names, and what a broken recipe knew. It does no I/O.
package learn

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// ErrNotFound says that the fields are not on the page.
var ErrNotFound = errors.New("the fields are not on the page")

// Task is what to learn. With no fields in the schema, the page's main table is discovered.
type Task struct {
	Schema schema.Schema
	// Old is the recipe to repair or extend, with what is known of its runs. Each may be nil.
	Old     *recipe.Recipe
	Profile *recipe.Profile
	History *recipe.History
}

// Proposal is a recipe, and what it reads on the page that it was learned from. It is sure when it has no doubts.
type Proposal struct {
	Recipe  *recipe.Recipe
	Fields  []schema.Field
	Reading *replay.Reading
	Doubts  []record.Doubt
	// Evidence says why each field's place was chosen.
	Evidence []string
}

// Propose learns a recipe from a page.
func Propose(doc *tree.Doc, task Task) (*Proposal, error) {
	s := newSurvey(doc)
	if !slices.ContainsFunc(task.Schema.Fields, isSought) {
		if task.Old == nil {
			return s.discover(task.Schema)
		}
		task.Schema.Fields = append(task.Old.Schema().Fields, task.Schema.Fields...)
	}
	p := &Proposal{Recipe: &recipe.Recipe{Format: recipe.Format, Taught: lessonOf(task.Schema)}, Fields: task.Schema.Fields}
	var err error
	if p.Recipe.Rows, p.Recipe.Fields, err = s.locate(p, task, s.regions); err != nil {
		return nil, err
	}
	if err := p.try(doc); err != nil {
		return nil, err
	}
	p.holdToPast(task)
	return p, nil
}

func isSought(f schema.Field) bool { return !f.IsOrigin() }

// locate finds the task's fields in one of the regions, or on the page as a whole. It adds its doubts and evidence to p.
func (s *survey) locate(p *Proposal, task Task, regions func() []*region) (*recipe.Rows, []recipe.Field, error) {
	fields := slices.DeleteFunc(slices.Clone(task.Schema.Fields), func(f schema.Field) bool { return !isSought(f) })
	flat, examples := flatten(fields, task.Schema.Examples)
	many := task.Schema.MultiRow
	if many == nil && task.Old != nil {
		many = new(task.Old.Rows != nil)
	} else if len(flat) == 0 {
		many = new(false)
	}
	search := newSearch(s, task, flat, examples)
	var trials []*trial
	if many == nil || *many {
		allowed := s.titled(regions(), task.Schema.Table)
		if len(allowed) == 0 && task.Schema.Table != "" {
			return nil, nil, fmt.Errorf("%w: no table has %q in its caption, heading, header or sheet name", ErrNotFound, task.Schema.Table)
		}
		trials = search.listings(allowed)
	}
	if many == nil && !isPlainlyListing(trials) || many != nil && !*many {
		if page := search.wholePage(); len(trials) == 0 || page.outweighs(trials[0]) {
			trials = []*trial{page}
		}
	}
	if many == nil || *many {
		if empty := search.emptyTable(); empty != nil && (len(trials) == 0 || !isPlainlyListing(trials)) {
			trials = []*trial{empty}
		}
	}
	if len(trials) == 0 || len(flat) > 0 && !trials[0].hasSubstance() {
		return nil, nil, ErrNotFound
	}
	best := trials[0]
	p.Doubts = slices.Concat(p.Doubts, best.reconcile(task), regionDoubt(trials), best.doubts())
	located := make([]recipe.Field, len(flat))
	for f := range flat {
		located[f], p.Evidence = best.field(f), append(p.Evidence, best.evidence(f))
	}
	rows := best.rows()
	return rows, s.nest(p, task, best, fields, located), nil
}

// try runs the proposed recipe, so that what is returned is what later pages will get, and verifies it.
func (p *Proposal) try(doc *tree.Doc) error {
	program, err := replay.Compile(p.Recipe)
	if err != nil {
		return fmt.Errorf("compile the learned recipe: %w", err)
	}
	if p.Reading = program.Run(doc); len(p.Reading.Rows) == 0 && len(p.Reading.Grids) == 0 {
		return ErrNotFound
	}
	for _, doubt := range verify.Check(p.Reading, nil, nil).Doubts {
		p.doubt(doubt)
	}
	return nil
}

// doubt adds a doubt, unless its field has one already.
func (p *Proposal) doubt(doubt record.Doubt) {
	if doubt.Field == "" || !slices.ContainsFunc(p.Doubts, func(d record.Doubt) bool { return d.Field == doubt.Field }) {
		p.Doubts = append(p.Doubts, doubt)
	}
}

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
