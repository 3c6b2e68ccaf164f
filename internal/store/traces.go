package store

import (
	"context"
	"slices"
	"time"

	"github.com/reweave/reweave/record"
)

// Trace is one reading of one of a target's pages.
type Trace struct {
	Number int64             `json:"-"`
	Page   PageRef           `json:"page"`
	Recipe *record.RecipeRef `json:"recipe,omitempty"`
	// Details are the detail pages that added to the page's rows.
	Details []PageRef `json:"details,omitempty"`
}

// AddTraces saves traces. Their pages have been archived, and are now kept for them.
func (t *Tx) AddTraces(ctx context.Context, target string, traces []*Trace, now time.Time) error {
	err := insertAll(ctx, t, `INSERT INTO traces (target_id, number, trace)`, ``, traces,
		func(trace *Trace) []any { return []any{target, trace.Number, asJSON{trace}} })
	if err != nil {
		return err
	}
	var kept [][]any
	for _, trace := range traces {
		for _, ref := range append([]PageRef{trace.Page}, trace.Details...) {
			if ref.Hash != "" {
				kept = append(kept, []any{target, trace.Number, ref.Hash, now.UnixMilli()})
			}
		}
	}
	return insertAll(ctx, t, `INSERT INTO trace_pages (target_id, trace, page_hash, kept_at)`, `ON CONFLICT DO NOTHING`, kept,
		func(row []any) []any { return row })
}

// Traces returns a target's traces with those numbers.
func (s *Store) Traces(ctx context.Context, target string, numbers []int64) (map[int64]*Trace, error) {
	found, err := collectIn(ctx, s.queries, func(t *Trace) []any { return []any{&t.Number, asJSON{t}} },
		`SELECT number, trace FROM traces WHERE target_id = $1 AND number IN `, target, slices.Compact(slices.Sorted(slices.Values(numbers))))
	traces := make(map[int64]*Trace, len(found))
	for _, trace := range found {
		traces[trace.Number] = trace
	}
	return traces, err
}

// ExpirePages lets go of the pages that a target archived before a time, except those that it still shows.
func (t *Tx) ExpirePages(ctx context.Context, target string, before time.Time) error {
	return t.releasePages(ctx, `target_id = $1 AND kept_at < $2 AND trace NOT IN (SELECT trace FROM parts WHERE target_id = $1)`,
		target, before.UnixMilli())
}

// releasePages deletes some of trace_pages, and then each of their pages that nothing else needs.
func (t *Tx) releasePages(ctx context.Context, condition string, args ...any) error {
	hashes, err := collect(ctx, t.tx, itself[string], `DELETE FROM trace_pages WHERE `+condition+` RETURNING page_hash`, args...)
	if err != nil {
		return err
	}
	return t.dropUnusedPages(ctx, hashes)
}

// Part is one of a target's pages as it last validated.
type Part struct {
	// Key names the page, and Source the target's URL that led to it.
	Key, Source string
	// Digest is that of a listed document. Content is a hash of the records, and Recipe names what read them.
	Digest, Content, Recipe string
	Trace                   int64
	SeenAt                  time.Time
}

// Parts returns a target's pages.
func (s *Store) Parts(ctx context.Context, target string) ([]*Part, error) {
	return collect(ctx, s.queries, func(p *Part) []any {
		return []any{&p.Key, &p.Source, &p.Digest, &p.Content, &p.Recipe, &p.Trace, asTime{&p.SeenAt}}
	}, `SELECT part, source, digest, content, recipe, trace, seen_at FROM parts WHERE target_id = $1`, target)
}

// SaveParts saves some of a target's pages, and deletes others.
func (t *Tx) SaveParts(ctx context.Context, target string, seen, gone []*Part) error {
	if len(gone) > 0 {
		err := execEach(ctx, t, `DELETE FROM parts WHERE target_id = $1 AND part = $2`, gone, 1, func(p *Part) []any { return []any{target, p.Key} })
		if err != nil {
			return err
		}
	}
	return insertAll(ctx, t, `INSERT INTO parts (target_id, part, source, digest, content, recipe, trace, seen_at)`,
		`ON CONFLICT (target_id, part) DO UPDATE SET source = excluded.source, digest = excluded.digest,
		content = excluded.content, recipe = excluded.recipe, trace = excluded.trace, seen_at = excluded.seen_at`, seen,
		func(p *Part) []any {
			return []any{target, p.Key, p.Source, p.Digest, p.Content, p.Recipe, p.Trace, p.SeenAt.UnixMilli()}
		})
}
