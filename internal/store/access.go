package store

import (
	"context"
	"time"
)

// Count adds to a counter for the window that ends at end, and returns its total over all processes.
func (s *Store) Count(ctx context.Context, name string, end time.Time, amount int64) (total int64, err error) {
	err = s.Write(ctx, func(t *Tx) error {
		totals, err := collect(ctx, t.tx, itself[int64], `INSERT INTO counters (name, expires_at, total) VALUES ($1, $2, $3)
			ON CONFLICT (name, expires_at) DO UPDATE SET total = counters.total + excluded.total RETURNING total`,
			name, end.UnixMilli(), amount)
		if err == nil {
			total = *totals[0]
		}
		return err
	})
	return total, err
}

// OpenSession records a login.
func (s *Store) OpenSession(ctx context.Context, digest string, expires time.Time) error {
	return s.Write(ctx, func(t *Tx) error {
		return t.exec(ctx, `INSERT INTO sessions (digest, expires_at) VALUES ($1, $2)`, digest, expires.UnixMilli())
	})
}

// HasSession reports whether a login still holds.
func (s *Store) HasSession(ctx context.Context, digest string) (bool, error) {
	found, err := collect(ctx, s.queries, itself[string],
		`SELECT digest FROM sessions WHERE digest = $1 AND expires_at > $2`, digest, time.Now().UnixMilli())
	return len(found) > 0, err
}

// CloseSession ends a login.
func (s *Store) CloseSession(ctx context.Context, digest string) error {
	return s.Write(ctx, func(t *Tx) error { return t.exec(ctx, `DELETE FROM sessions WHERE digest = $1`, digest) })
}

// Sweep deletes the counters, sessions and jobs that have expired.
func (s *Store) Sweep(ctx context.Context) error {
	return s.Write(ctx, func(t *Tx) error {
		for _, table := range []string{"counters", "sessions", "jobs"} {
			if err := t.exec(ctx, `DELETE FROM `+table+` WHERE expires_at < $1`, time.Now().UnixMilli()); err != nil {
				return err
			}
		}
		return nil
	})
}
