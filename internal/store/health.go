package store

import (
	"context"
	"fmt"
	"time"

	"github.com/reweave/reweave/record"
)

// Health is how a source last answered, whatever recipe reads it.
type Health struct {
	// Fingerprint is the hash of the last page that was validated.
	Fingerprint string        `json:"fingerprint,omitempty"`
	Status      record.Status `json:"status"`
	Reason      string        `json:"reason,omitempty"`
	// Failures counts the fetches in a row that brought no page.
	Failures  int       `json:"failures"`
	CheckedAt time.Time `json:"checked_at"`
}

// Health returns a source's health.
func (s *Store) Health(ctx context.Context, source string) (*Health, error) {
	found, err := collect(ctx, s.queries, func(h *Health) []any {
		return []any{&h.Fingerprint, &h.Status, &h.Reason, &h.Failures, asTime{&h.CheckedAt}}
	}, `SELECT fingerprint, status, reason, failures, checked_at FROM health WHERE source_key = $1`, sourceKey(source))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("health of %s: %w", source, ErrNotFound)
	}
	return found[0], nil
}

// Observe records one fetch. Its failures add to those before it, and none resets them. Without a fingerprint the
// last one stays.
func (t *Tx) Observe(ctx context.Context, source string, h Health) error {
	return t.repeated.exec(ctx, `INSERT INTO health (source_key, fingerprint, status, reason, failures, checked_at)
		VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (source_key) DO UPDATE SET
			fingerprint = COALESCE(NULLIF(excluded.fingerprint, ''), health.fingerprint),
			failures = CASE WHEN excluded.failures = 0 THEN 0 ELSE health.failures + excluded.failures END,
			status = excluded.status, reason = excluded.reason, checked_at = excluded.checked_at`,
		sourceKey(source), h.Fingerprint, h.Status, storable(h.Reason), h.Failures, h.CheckedAt.UnixMilli())
}
