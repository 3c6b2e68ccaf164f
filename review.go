package reweave

import (
	"context"
	"fmt"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

// Review is one doubt about one recipe version, however many pages raise it: its ID, Recipe, State, Doubts and Page.
type Review = store.Review

// Reviews returns the reviews that wait for a person, the oldest first.
func (e *Engine) Reviews(ctx context.Context) ([]*Review, error) {
	state, err := e.state(ctx)
	if err != nil {
		return nil, err
	}
	return state.store.OpenReviews(ctx)
}

// Review returns a review, and the records in doubt with their places.
func (e *Engine) Review(ctx context.Context, id string) (*Review, *record.Result, error) {
	state, err := e.state(ctx)
	if err != nil {
		return nil, nil, err
	}
	review, err := state.store.Review(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	if review.IsOfReading() {
		return review, readingOf(review), nil
	}
	p, doc, err := e.reopen(ctx, &review.Page)
	if err != nil {
		return nil, nil, err
	}
	guess, err := state.loop.Guess(ctx, review, p, doc)
	return review, guess, err
}

// Accept says that a review's records are right. The guess becomes the recipe, and the doubt is not raised again.
func (e *Engine) Accept(ctx context.Context, id string) error {
	state, review, err := e.openReview(ctx, id)
	if err != nil {
		return err
	}
	if review.IsOfReading() {
		return state.store.CloseReadingReview(ctx, review.ID, store.ReviewAccepted)
	}
	_, doc, err := e.reopen(ctx, &review.Page)
	if err != nil {
		return err
	}
	return state.loop.Accept(ctx, review, doc)
}

// Reject says that a review's records are wrong. A guessed recipe is never tried again.
func (e *Engine) Reject(ctx context.Context, id string) error {
	state, review, err := e.openReview(ctx, id)
	if err != nil {
		return err
	}
	if review.IsOfReading() {
		return state.store.CloseReadingReview(ctx, review.ID, store.ReviewRejected)
	}
	return state.loop.Reject(ctx, review)
}

func (e *Engine) openReview(ctx context.Context, id string) (*state, *Review, error) {
	state, err := e.state(ctx)
	if err != nil {
		return nil, nil, err
	}
	review, err := state.store.Review(ctx, id)
	if err == nil && review.State != store.ReviewOpen {
		err = invalid(fmt.Errorf("review %s is %s already", review.ID, review.State))
	}
	return state, review, err
}

// reopen parses an archived page.
func (e *Engine) reopen(ctx context.Context, ref *ArchivedPage) (*page.Page, *tree.Doc, error) {
	p, err := e.Archived(ctx, ref)
	if err != nil {
		return nil, nil, err
	}
	doc, err := e.parser.Parse(ctx, p)
	return p, doc, err
}
