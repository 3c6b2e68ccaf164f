package store

import (
	"context"
	"fmt"
	"time"
)

// lease is how long a killed process keeps others waiting.
const lease = 10 * time.Second

// Lock waits until no one else, in any process, holds the named lock. The lock is a lease that is renewed until
// unlock is called, so it holds no connection and no transaction open.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	name, holder := sourceKey(name), NewID()
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		taken, err := s.takeLease(ctx, name, holder)
		if err != nil {
			return nil, fmt.Errorf("lock the database: %w", err)
		}
		if taken {
			break
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
	return s.hold(ctx, name, holder), nil
}

// TryLock is Lock that does not wait.
func (s *Store) TryLock(ctx context.Context, name string) (unlock func(), taken bool, err error) {
	name, holder := sourceKey(name), NewID()
	if taken, err = s.takeLease(ctx, name, holder); !taken {
		return nil, false, err
	}
	return s.hold(ctx, name, holder), true, nil
}

// hold renews a lease until unlock is called.
func (s *Store) hold(ctx context.Context, name, holder string) (unlock func()) {
	ctx = context.WithoutCancel(ctx)
	release, released := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(released)
		for {
			// Where either statement fails, the lease runs out by itself.
			select {
			case <-time.After(lease / 4):
				_, _ = s.takeLease(ctx, name, holder)
			case <-release:
				_, _ = s.db.ExecContext(ctx, `DELETE FROM locks WHERE name = $1 AND holder = $2`, name, holder)
				return
			}
		}
	}()
	return func() { close(release); <-released }
}

func (s *Store) takeLease(ctx context.Context, name, holder string) (bool, error) {
	now := time.Now()
	holders, err := collect(ctx, s.queries, itself[string], `
		INSERT INTO locks (name, holder, expires_at) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
		WHERE locks.holder = excluded.holder OR locks.expires_at < $4 RETURNING holder`,
		name, holder, now.Add(lease).UnixMilli(), now.UnixMilli())
	return len(holders) == 1, err
}
