package store

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/store/storetest"
)

func TestPacerSharesAHostBetweenProcesses(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, location string) {
		t.Parallel()
		const gap = 20 * time.Millisecond
		var underWay, served atomic.Int32
		var lastEnd atomic.Int64
		var processes sync.WaitGroup
		for range 2 {
			s, err := Open(t.Context(), location)
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			pacer := s.NewPacer()
			defer pacer.Close()
			processes.Go(func() {
				// Neither stops until both have been served, so the first has to give way.
				for first := true; served.Load() < 2; first = false {
					release, err := pacer.Acquire(t.Context(), "example.org", gap, 1)
					if err != nil {
						t.Error(err)
						return
					}
					if since := time.Since(time.Unix(0, lastEnd.Load())); underWay.Add(1) > 1 || since < gap {
						t.Errorf("a request started %s after the last, with %d under way", since, underWay.Load())
					}
					if first {
						served.Add(1)
					}
					time.Sleep(time.Millisecond)
					lastEnd.Store(time.Now().UnixNano())
					underWay.Add(-1)
					release(gap)
				}
				pacer.Close()
			})
		}
		processes.Wait()
	})
}
