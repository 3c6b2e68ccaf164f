package store

import (
	"context"
	"time"

	"github.com/reweave/reweave/page"
)

// Answer returns what a model said to the question with this key, if it has been asked.
func (s *Store) Answer(ctx context.Context, key string) (answer string, known bool, err error) {
	found, err := collect(ctx, s.queries, itself[string], `SELECT answer FROM answers WHERE question_key = $1`, key)
	if err != nil || len(found) == 0 {
		return "", false, err
	}
	return *found[0], true, nil
}

// SaveAnswer keeps an answer, in place of any earlier one.
func (s *Store) SaveAnswer(ctx context.Context, key, answer string) error {
	return s.Write(ctx, func(t *Tx) error {
		return t.exec(ctx, `INSERT INTO answers (question_key, answer, created_at) VALUES ($1, $2, $3)
			ON CONFLICT (question_key) DO UPDATE SET answer = excluded.answer, created_at = excluded.created_at`,
			key, storable(answer), time.Now().UnixMilli())
	})
}

// ReviewReading returns the review of a model's reading of a page, and opens it if there is none with that key.
func (s *Store) ReviewReading(ctx context.Context, key string, p *page.Page, details ReviewDetails) (*Review, error) {
	const condition = `recipe_id = '' AND doubt_key = $1`
	found, err := s.reviewsWhere(ctx, condition, key)
	if err == nil && len(found) == 0 {
		err = s.Write(ctx, func(t *Tx) error {
			archived, err := t.Archive(ctx, p)
			if err != nil {
				return err
			}
			details.Page = *archived
			return t.exec(ctx, `INSERT INTO reading_reviews (id, doubt_key, state, details, page_hash, created_at)
				VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (doubt_key) DO NOTHING`,
				NewID(), key, ReviewOpen, asJSON{details}, archived.Hash, time.Now().UnixMilli())
		})
		if err == nil {
			found, err = s.reviewsWhere(ctx, condition, key)
		}
	}
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// CloseReadingReview gives the review of a model's reading its final state.
func (s *Store) CloseReadingReview(ctx context.Context, id string, state ReviewState) error {
	return s.Write(ctx, func(t *Tx) error {
		return t.exec(ctx, `UPDATE reading_reviews SET state = $2 WHERE id = $1`, id, state)
	})
}
