package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/record"
)

// consultation carries the learner's questions about one page to the model. Whatever goes wrong with the model, the
// learner's own answer stands.
type consultation struct {
	*visit
	task learn.Task
	// own is the learner's proposal. Where there is none, lack says why.
	own  *learn.Proposal
	lack error
}

// consult returns the proposal to go on with. The error is learn.ErrNotFound where there is none, a *page.Blocked
// where the model finds a wall, or else the store's or the context's.
func (v *visit) consult(ctx context.Context, old, guess *attempt, own *learn.Proposal, lack error) (*learn.Proposal, error) {
	if lack != nil && !errors.Is(lack, learn.ErrNotFound) {
		return nil, lack
	}
	if v.Model == nil || v.lacking != nil || v.wall() != nil || lack == nil && v.repeated(own) != nil {
		return own, lack
	}
	c := &consultation{visit: v, task: v.task(old), own: own, lack: lack}
	if lack != nil {
		c.own = nil
	}
	sure := c.own != nil && len(own.Doubts) == 0 && !v.wasTurnedDown(own)
	discovered := isDiscovery(v.Schema) && old == nil
	if c.own != nil && discovered && (sure || !guess.fits()) {
		c.name(ctx)
	}
	var err error
	switch {
	case sure && v.Model.JudgesAlways():
		err = c.onceForTemplate(ctx, "confirm", c.confirm)
	case sure, discovered:
	case c.own == nil:
		err = c.onceForTemplate(ctx, "find", c.settle)
	case v.wasTurnedDown(own) || slices.ContainsFunc(own.Doubts, isOfColumns):
		err = c.onceForTemplate(ctx, "settle", c.settle)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return c.own, c.lack
}

// isOfColumns reports a doubt that another choice of columns might not raise.
func isOfColumns(d record.Doubt) bool {
	return d.Kind != verify.Spelling && d.Kind != verify.Layout && d.Kind != learn.ExampleMissing
}

func (c *consultation) name(ctx context.Context) {
	unnamed := c.own.Unnamed()
	if len(unnamed) == 0 {
		return
	}
	records, _, _ := c.own.Reading.Records(c.own.Fields, false)
	if names, err := c.Model.NameFields(ctx, c.Doc, records, unnamed); err == nil {
		for _, name := range names.Names {
			c.own.Rename(name.Field, name.Name)
		}
	}
}

// confirm has the judge look at a proposal that the learner is sure of.
func (c *consultation) confirm(ctx context.Context) *setback {
	verdict, err := c.judge(ctx, []*learn.Proposal{c.own})
	if err != nil {
		return nil
	}
	if doubts := verdict.Doubts(c.own.Fields); len(doubts) > 0 {
		return &setback{Doubts: doubts}
	}
	c.own.Evidence = append(c.own.Evidence, c.confirmedBy(verdict))
	return nil
}

func (c *consultation) confirmedBy(verdict *model.Verdict) string {
	return fmt.Sprintf("confirmed by %s: %q", c.Model.Name(model.Judge), verdict.Reasoning)
}

// settle has the model propose, for a second round if the first fails, and then judge what verification lets through.
func (c *consultation) settle(ctx context.Context) *setback {
	menu := learn.NewMenu(c.Doc, c.task)
	if menu == nil {
		return nil
	}
	round := model.Round{Doc: c.Doc, Menu: menu, Examples: c.Schema.Examples}
	var whole, partial []*learn.Proposal
	for rounds := 0; rounds < 2 && len(whole) == 0; rounds++ {
		answer, err := c.Model.Propose(ctx, round)
		if err != nil {
			return setbackOf(err)
		}
		if answer.Wall(c.Doc) != nil || c.own == nil && answer.SaysEmpty(c.Doc) {
			return &setback{Notice: &model.Proposals{Page: answer.Page, Evidence: answer.Evidence}}
		}
		round.Failures = []string{"No candidate placed every field."}
		for _, candidate := range answer.Candidates[:min(len(answer.Candidates), model.MaxCandidates)] {
			p, err := c.verified(menu, candidate)
			switch {
			case err != nil:
				round.Failures = append(round.Failures, fmt.Sprintf("%v: %v", candidate.Picks, err))
			case slices.ContainsFunc(p.Doubts, isOfColumns):
				partial = append(partial, p)
				round.Failures = append(round.Failures, fmt.Sprintf("%v: %s", candidate.Picks, record.ReasonOf(p.Doubts)))
			default:
				whole = append(whole, p)
			}
		}
	}
	switch {
	case len(whole) == 0 && c.own == nil && len(partial) > 0:
		return c.adopt(ctx, partial) // some of the fields, for review, are better than none
	case len(whole) == 0:
		c.Model.Note("model " + c.Model.Name(model.Proposer) + " found no reading that passes verification")
		return &setback{}
	case c.own != nil:
		if own := menu.Confirmed(c.own); !slices.ContainsFunc(own.Doubts, isOfColumns) && !c.wasTurnedDown(own) {
			whole = append(whole, own)
		}
	}
	return c.adopt(ctx, whole)
}

// verified returns a candidate's proposal, unless verification holds more against it than a field that it lacks.
func (c *consultation) verified(menu *learn.Menu, candidate model.Candidate) (*learn.Proposal, error) {
	p, err := menu.Propose(candidate.Picks)
	switch {
	case err != nil:
		return nil, err
	case c.wasTurnedDown(p):
		return nil, errors.New("a person has rejected these records")
	case slices.ContainsFunc(p.Doubts, func(d record.Doubt) bool { return isOfColumns(d) && d.Kind != verify.NeverLocated }):
		return nil, errors.New(record.ReasonOf(p.Doubts))
	}
	for _, name := range c.undoubted() {
		if !sharesValues(c.own, p, name) {
			return nil, fmt.Errorf("the page's own labels put %s elsewhere", name)
		}
	}
	return p, nil
}

// undoubted returns the fields that are not the model's to move. A learner that doubts the table, or most of the
// fields, may have the rest by chance.
func (c *consultation) undoubted() (names []string) {
	if c.own == nil || c.wasTurnedDown(c.own) {
		return nil
	}
	for _, f := range c.own.Recipe.Fields {
		if !slices.ContainsFunc(c.own.Doubts, func(d record.Doubt) bool { return isOfColumns(d) && (d.Field == "" || d.Field == f.Name) }) {
			names = append(names, f.Name)
		}
	}
	if 2*len(names) < len(c.own.Recipe.Fields) {
		return nil
	}
	return names
}

// sharesValues reports whether most of one proposal's values for a field are the other's too.
func sharesValues(own, other *learn.Proposal, name string) bool {
	mine, theirs := own.Reading.Column(name), other.Reading.Column(name)
	if mine == nil || theirs == nil {
		return mine == theirs
	}
	known := map[string]bool{}
	for _, cell := range theirs.Cells {
		known[tree.Fold(fmt.Sprint(cell.Value))] = true
	}
	lead := 0
	for _, cell := range mine.Cells {
		switch {
		case cell.Value == nil:
		case known[tree.Fold(fmt.Sprint(cell.Value))]:
			lead++
		default:
			lead--
		}
	}
	return lead >= 0
}

// adopt takes the judge's choice among the candidates, if it makes one, in place of the learner's proposal.
func (c *consultation) adopt(ctx context.Context, candidates []*learn.Proposal) *setback {
	candidates = distinct(candidates)
	verdict, err := c.judge(ctx, candidates)
	if err != nil {
		return setbackOf(err)
	}
	doubts := verdict.Doubts(candidates[0].Fields)
	if verdict.Winner == 0 {
		c.Model.Note(record.ReasonOf(doubts))
		return &setback{}
	}
	c.own, c.lack = candidates[verdict.Winner-1], nil
	c.own.Evidence = append(c.own.Evidence, c.confirmedBy(verdict))
	if c.own.Doubts = append(c.own.Doubts, doubts...); len(c.own.Doubts) > 0 {
		return &setback{}
	}
	return nil
}

// distinct keeps the first of the proposals that give the same records.
func distinct(proposals []*learn.Proposal) (kept []*learn.Proposal) {
	var seen [][]record.Record
	for _, p := range proposals {
		records, _, _ := p.Reading.Records(p.Fields, false)
		if !slices.ContainsFunc(seen, func(other []record.Record) bool { return reflect.DeepEqual(other, records) }) {
			kept, seen = append(kept, p), append(seen, records)
		}
	}
	return kept
}

func (c *consultation) judge(ctx context.Context, candidates []*learn.Proposal) (*model.Verdict, error) {
	readings := make([]model.Reading, len(candidates))
	for i, p := range candidates {
		readings[i].Records, _, readings[i].Places = p.Reading.Records(p.Fields, true)
	}
	return c.Model.Judge(ctx, c.Doc, candidates[0].Fields, readings)
}

// modelsName is equal for jobs that have the same models to ask.
func (job Job) modelsName() string {
	if job.Model == nil {
		return ""
	}
	return job.Model.Identity()
}
