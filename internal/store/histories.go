package store

import (
	"context"
	"time"

	"github.com/reweave/reweave/recipe"
)

// History is what one recipe last read from one source.
type History struct {
	RecipeID  string
	History   *recipe.History
	UpdatedAt time.Time
}

// Histories returns what each recipe last read from a source.
func (s *Store) Histories(ctx context.Context, source string) ([]*History, error) {
	if s.file != "" {
		ctx = context.WithoutCancel(ctx) // SQLite never waits to read, and a context that can end costs two goroutines
	}
	return collect(ctx, s.frequent, func(h *History) []any { return []any{&h.RecipeID, asJSON{&h.History}, asTime{&h.UpdatedAt}} },
		`SELECT recipe_id, history, updated_at FROM histories WHERE source_key = $1`, sourceKey(source))
}

// SaveHistory saves a source's history, unless a later one is there or the recipe has been removed.
func (t *Tx) SaveHistory(ctx context.Context, source string, h *History) error {
	return t.repeated.exec(ctx, `INSERT INTO histories (source_key, recipe_id, history, updated_at)
		SELECT $1, id, $3, CAST($4 AS BIGINT) FROM recipes WHERE id = $2
		ON CONFLICT (source_key, recipe_id) DO UPDATE SET history = excluded.history, updated_at = excluded.updated_at
		WHERE histories.updated_at <= excluded.updated_at`,
		sourceKey(source), h.RecipeID, asJSON{h.History}, h.UpdatedAt.UnixMilli())
}

// ForgetHistories deletes what a recipe has read from its sources.
func (t *Tx) ForgetHistories(ctx context.Context, id string) error {
	return t.exec(ctx, `DELETE FROM histories WHERE recipe_id = $1`, id)
}
