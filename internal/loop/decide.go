package loop

import (
	"context"
	"errors"
	"slices"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

// minFit is the share of its fields that a version must fill for the page to count as of its template.
const minFit = 0.5

// reuse answers from the stored recipes, with no lock and no write. It returns nil where the learner is needed.
func (v *visit) reuse() *record.Result {
	best := v.bestThatHolds()
	if v.Mixed {
		if result := v.screen(best); result != nil || v.suspect != nil {
			return result
		}
		if !slices.Contains(v.attempts, best) {
			best = nil
		}
	}
	if best != nil && best.rows() > 0 && (best.values() >= replay.FewValues || detect.ShowsContent(v.Page, v.Doc) || !v.solidWall() || v.isNamedLikeAnError(best)) {
		if len(best.missing) > 0 && v.isTimeToSeek(best) {
			v.lacking = best
			return nil
		}
		return v.validated(best)
	}
	if v.solidWall() {
		return Blocked(v.Page.URL, v.wall())
	}
	if v.wall() != nil {
		return nil // a shell may still carry its records, as embedded data
	}
	if best != nil && !v.anyFits() { // "no results" counts only if no other recipe finds some
		return v.validated(best)
	}
	if a := v.knownDoubt(); a != nil && !v.isTimeToSeek(a) {
		return v.doubted(a)
	}
	return nil
}

// bestThatHolds replays versions until one holds with records and all fields. Failing that it returns the fullest
// that holds, or nil.
func (v *visit) bestThatHolds() (best *attempt) {
	for _, version := range v.candidates() {
		a := v.try(version)
		switch {
		case !a.holds():
		case v.Mixed && !v.belongs(a):
			if best == nil || !v.belongs(best) && v.likeness(version) > v.likeness(best.version) {
				best = a
			}
		case a.rows() > 0 && len(a.missing) == 0:
			return a
		case best == nil, v.Mixed && !v.belongs(best), a.rows() > 0 && (best.rows() == 0 || len(a.missing) < len(best.missing)):
			best = a
		}
	}
	return best
}

// learn asks the learner, and saves what comes of it. The caller holds the site's lock.
func (v *visit) learn(ctx context.Context) (*record.Result, error) {
	old, guess := v.closest(store.Trusted), v.closest(store.Provisional)
	proposal, err := learn.Propose(v.Doc, v.task(old))
	if errors.Is(err, learn.ErrNotFound) && isDiscovery(v.Schema) && old != nil && !old.fits() {
		old = nil // the page now holds something else, which is there to be discovered
		proposal, err = learn.Propose(v.Doc, v.task(old))
	}
	proposal, err = v.consult(ctx, old, guess, proposal, err)
	if wall, ok := errors.AsType[*page.Blocked](err); ok {
		return Blocked(v.Page.URL, wall), nil
	}
	if err != nil && !errors.Is(err, learn.ErrNotFound) {
		return nil, err
	}
	if err == nil && v.wasTurnedDown(proposal) {
		err = errTurnedDown
	}
	sure := err == nil && len(proposal.Doubts) == 0

	switch {
	case v.lacking != nil && (err != nil || !v.lacking.isCompletedBy(proposal)):
		return v.validated(v.lacking), nil //nolint:nilerr // with no better proposal, the old reading stands
	case v.wall() != nil && (!sure || v.repeated(proposal) != nil):
		return Blocked(v.Page.URL, v.wall()), nil
	case err != nil && old.fits():
		return v.stand(ctx, old)
	case err != nil && guess.fits():
		return v.stand(ctx, guess)
	case err != nil:
		return v.failed(err), nil
	}

	if same := v.repeated(proposal); same != nil {
		// The learner found nothing better, so the recipe's doubts stand. It may have overruled a contradiction.
		if len(same.doubts) == 0 {
			same.doubts = proposal.Doubts
		}
		if len(same.doubts) == 0 {
			return v.validated(same), nil
		}
		return v.stand(ctx, same)
	}
	if !sure && guess.fits() && !v.improves(proposal, guess) {
		return v.stand(ctx, guess)
	}
	if sure && guess != nil && guess.version.reads(proposal.Recipe) {
		return v.promote(ctx, guess, proposal)
	}
	return v.save(ctx, proposal, v.lineageOf(proposal.Recipe, old, guess), guess)
}

var errTurnedDown = errors.New("the only reading that was found has been rejected or rolled back; give an example of a right record")

// task is the question for the learner. A provisional version is never its Old: a guess is no evidence.
func (v *visit) task(old *attempt) learn.Task {
	task := learn.Task{Schema: v.Schema}
	if old == nil {
		return task
	}
	task.Old = old.version.Recipe
	if !old.contradicted { // else the caller has just said that what it used to read was wrong
		task.Profile, task.History = old.version.profile(), v.history(old.version)
	}
	return task
}

// improves reports whether a proposal with doubts should take the place of an earlier guess.
func (v *visit) improves(proposal *learn.Proposal, guess *attempt) bool {
	if len(proposal.Doubts) < len(guess.version.Doubts) {
		return true
	}
	sameGuess := guess.version.reads(proposal.Recipe) && keyOf(proposal.Doubts) == keyOf(guess.version.Doubts)
	return !sameGuess && hintsOf(v.Schema) != hintsOf(guess.version.Schema)
}

// solidWall reports whether the page is a wall with nothing behind it to read.
func (v *visit) solidWall() bool { return v.wall() != nil && v.wall().Cause != page.Shell }
