package loop

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

// Guess returns the result that a review is about, from its archived page.
func (l *Loop) Guess(ctx context.Context, review *store.Review, p *page.Page, doc *tree.Doc) (*record.Result, error) {
	r, err := l.store.Recipe(ctx, review.Recipe.ID)
	if err != nil {
		return nil, err
	}
	a, err := replayReview(r, review, doc)
	if err != nil {
		return nil, err
	}
	return a.result(Job{Page: p, Explain: true}, record.Reused), nil
}

func replayReview(r *store.Recipe, review *store.Review, doc *tree.Doc) (*attempt, error) {
	if r.ID != review.Recipe.ID {
		return nil, fmt.Errorf("review %s: its recipe has been merged into %s", review.ID, r.ID)
	}
	stored, err := r.Version(review.Recipe.Version)
	if err != nil {
		return nil, err
	}
	version := newVersion(&template{id: r.ID}, stored)
	if _, err := version.program(); err != nil {
		return nil, err
	}
	return &attempt{version: version, reading: version.run(doc), fields: stored.Fields, doubts: review.Doubts}, nil
}

// Accept says that a review's records are right. Its version is trusted and learns from doc, the archived page.
func (l *Loop) Accept(ctx context.Context, review *store.Review, doc *tree.Doc) error {
	return l.settle(ctx, review, store.ReviewAccepted, func(tx *store.Tx, r *store.Recipe) error {
		a, err := replayReview(r, review, doc)
		if err != nil {
			return err
		}
		stored := a.version.Version
		stored.State, stored.Doubts = store.Trusted, nil
		stored.Evidence = append(stored.Evidence, "accepted in review "+review.ID+": "+record.ReasonOf(review.Doubts))
		stored.Memory.Doubted = nil
		history := &store.History{RecipeID: r.ID, History: &recipe.History{}, UpdatedAt: time.Now()}
		a.version.remember(a.reading, history.History)

		// Only what outlasts the lesson is waved through, so that a listing which really did shrink is still
		// watched for shrinking again.
		for _, doubt := range a.version.check(a.reading, history.History).Doubts {
			if key := doubtKey(doubt); !slices.Contains(stored.Accepted, key) {
				stored.Accepted = append(stored.Accepted, key)
			}
		}
		if err := setState(ctx, tx, r.ID, stored, store.Trusted); err != nil || review.Source == "" {
			return err
		}
		return tx.SaveHistory(ctx, review.Source, history)
	})
}

// Reject says that a review's records are wrong. A guess is never tried again; a trusted version stays, since it is
// right for other pages, and pages with the same doubt still need review.
func (l *Loop) Reject(ctx context.Context, review *store.Review) error {
	return l.settle(ctx, review, store.ReviewRejected, func(tx *store.Tx, r *store.Recipe) error {
		stored, err := r.Version(review.Recipe.Version)
		if err != nil || stored.State != store.Provisional {
			return err
		}
		return setState(ctx, tx, r.ID, stored, store.Rejected)
	})
}

func (l *Loop) settle(ctx context.Context, review *store.Review, verdict store.ReviewState, apply func(*store.Tx, *store.Recipe) error) error {
	return l.edit(ctx, review.Recipe.ID, func(site *site, r *store.Recipe) error {
		latest, err := l.store.Review(ctx, review.ID)
		if err != nil {
			return err
		}
		if latest.State != store.ReviewOpen {
			return fmt.Errorf("review %s is %s already", review.ID, latest.State)
		}
		return site.change(ctx, func(tx *store.Tx) error {
			if err := apply(tx, r); err != nil {
				return err
			}
			return tx.CloseReview(ctx, review.ID, verdict)
		})
	})
}
