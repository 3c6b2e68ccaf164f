package store

import (
	"context"
	"fmt"
	"time"
)

// Medium is bytes that are kept for a while. Those of one request share an ID and differ in Kind.
type Medium struct {
	ID, Kind string
	// Size counts against the total, also where Data is empty because the bytes are in a file.
	Size int64
	Data []byte
}

// SaveMedia keeps media until they expire.
func (s *Store) SaveMedia(ctx context.Context, expires time.Time, media ...Medium) error {
	now := time.Now().UnixMilli()
	return s.Write(ctx, func(t *Tx) error {
		for _, m := range media {
			if m.Data == nil {
				m.Data = []byte{}
			}
			if err := t.exec(ctx, `INSERT INTO media (id, kind, size, created_at, expires_at, data) VALUES ($1, $2, $3, $4, $5, $6)`,
				m.ID, m.Kind, m.Size, now, expires.UnixMilli(), m.Data); err != nil {
				return err
			}
		}
		return nil
	})
}

// Medium returns one that has not expired.
func (s *Store) Medium(ctx context.Context, id, kind string) (*Medium, error) {
	found, err := collect(ctx, s.queries, func(m *Medium) []any { return []any{&m.ID, &m.Kind, &m.Size, &m.Data} },
		`SELECT id, kind, size, data FROM media WHERE id = $1 AND kind = $2 AND expires_at > $3`,
		storable(id), storable(kind), time.Now().UnixMilli())
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%w, or it has expired", ErrNotFound)
	}
	return found[0], nil
}

// ExpireMedia deletes what has expired, and then the oldest until the rest fit in total bytes. It returns their names.
func (s *Store) ExpireMedia(ctx context.Context, total int64) (gone []*Medium, err error) {
	err = s.Write(ctx, func(t *Tx) error {
		gone, err = collect(ctx, t.tx, func(m *Medium) []any { return []any{&m.ID, &m.Kind} }, `
			DELETE FROM media WHERE expires_at <= $1 OR id IN (
				SELECT id FROM (SELECT id, SUM(size) OVER (ORDER BY created_at DESC, id) AS newer FROM media) AS sums
				WHERE newer > CAST($2 AS BIGINT))
			RETURNING id, kind`, time.Now().UnixMilli(), total)
		return err
	})
	return gone, err
}
