package store

import (
	"context"
	"fmt"
	"time"

	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// ReviewState says whether a review still waits for a person.
type ReviewState string

// The states of a review.
const (
	ReviewOpen     ReviewState = "open"
	ReviewAccepted ReviewState = "accepted"
	ReviewRejected ReviewState = "rejected"
	ReviewOutdated ReviewState = "outdated" // the doubt went away by itself, or with its version
)

// Review is one doubt about one recipe version, however many pages raise it.
type Review struct {
	ID     string           `json:"id"`
	Recipe record.RecipeRef `json:"recipe"`
	// Key is equal for equal doubts.
	Key   string      `json:"-"`
	State ReviewState `json:"state"`
	ReviewDetails
	CreatedAt time.Time `json:"created_at"`
}

// ReviewDetails describe the first page that raised a doubt.
type ReviewDetails struct {
	Doubts []record.Doubt `json:"doubts"`
	Page   PageRef        `json:"page"`
	// Source is what the page's history is kept under.
	Source string `json:"source,omitempty"`
	// Reading and Fields are what a model read in a document, where no recipe was used.
	Reading []record.Record `json:"reading,omitempty"`
	Fields  []schema.Field  `json:"fields,omitempty"`
}

// IsOfReading reports whether the review is of a model's reading, and so has no recipe.
func (r *Review) IsOfReading() bool { return r.Recipe.ID == "" }

// AddReview opens a review and sets its id, unless the same doubt is open already or was rejected.
func (t *Tx) AddReview(ctx context.Context, r *Review) error {
	known, err := collect(ctx, t.tx, itself[string],
		`SELECT id FROM reviews WHERE recipe_id = $1 AND version = $2 AND doubt_key = $3 AND state IN ($4, $5)`,
		r.Recipe.ID, r.Recipe.Version, storable(r.Key), ReviewOpen, ReviewRejected)
	if err != nil {
		return err
	}
	if len(known) > 0 {
		r.ID = *known[0]
		return nil
	}
	r.ID = NewID()
	return t.exec(ctx, `INSERT INTO reviews (id, recipe_id, version, doubt_key, state, details, page_hash, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		r.ID, r.Recipe.ID, r.Recipe.Version, storable(r.Key), ReviewOpen, asJSON{r.ReviewDetails}, r.Page.Hash, time.Now().UnixMilli())
}

// OpenReviews returns the reviews that wait for a person, the oldest first.
func (s *Store) OpenReviews(ctx context.Context) ([]*Review, error) {
	return s.reviewsWhere(ctx, `state = $1`, ReviewOpen)
}

// Review returns the review with that id.
func (s *Store) Review(ctx context.Context, id string) (*Review, error) {
	found, err := s.reviewsWhere(ctx, `id = $1`, storable(id))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("review %q: %w", id, ErrNotFound)
	}
	return found[0], nil
}

func (s *Store) reviewsWhere(ctx context.Context, condition string, args ...any) ([]*Review, error) {
	return collect(ctx, s.queries, func(r *Review) []any {
		return []any{&r.ID, &r.Recipe.ID, &r.Recipe.Version, &r.Key, &r.State, asJSON{&r.ReviewDetails}, asTime{&r.CreatedAt}}
	}, `SELECT * FROM (
			SELECT id, recipe_id, version, doubt_key, state, details, created_at FROM reviews
			UNION ALL SELECT id, '', 0, doubt_key, state, details, created_at FROM reading_reviews
		) AS both_kinds
		WHERE `+condition+` ORDER BY created_at, id`, args...)
}

// CloseReview gives a review its final state.
func (t *Tx) CloseReview(ctx context.Context, id string, state ReviewState) error {
	return t.exec(ctx, `UPDATE reviews SET state = $2 WHERE id = $1`, id, state)
}

// OutdateReviews closes a version's open reviews.
func (t *Tx) OutdateReviews(ctx context.Context, id string, version int) error {
	return t.exec(ctx, `UPDATE reviews SET state = $3 WHERE recipe_id = $1 AND version = $2 AND state = $4`,
		id, version, ReviewOutdated, ReviewOpen)
}
