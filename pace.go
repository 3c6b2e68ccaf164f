package reweave

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/reweave/reweave/internal/store"
)

// sharedPace holds hosts' pace across processes, from the time that it is given a database's pacer: at once for
// PostgreSQL, and for SQLite when the engine starts to Work.
type sharedPace struct{ pacer atomic.Pointer[store.Pacer] }

func (s *sharedPace) Acquire(ctx context.Context, host string, gap time.Duration, limit int) (func(time.Duration), error) {
	if pacer := s.pacer.Load(); pacer != nil {
		return pacer.Acquire(ctx, host, gap, limit)
	}
	return func(time.Duration) {}, nil
}
