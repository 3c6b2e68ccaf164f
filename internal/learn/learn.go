// Package learn proposes recipes. It first lists the candidate tables that a page offers, and then chooses among
// their columns by the evidence at hand: examples, names, and what a broken recipe knew. It does no I/O.
package learn

import (
	"errors"
	"fmt"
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

func noSuchTable(title string) error {
	return fmt.Errorf("%w: no table has %q in its caption, heading, header or sheet name", ErrNotFound, title)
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
			return nil, nil, noSuchTable(task.Schema.Table)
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
	repeats := func(d record.Doubt) bool {
		return d.Field == doubt.Field && (d.Field != "" || d.Message == doubt.Message)
	}
	if !slices.ContainsFunc(p.Doubts, repeats) {
		p.Doubts = append(p.Doubts, doubt)
	}
}
