package rest

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/reweave/reweave/internal/store"
)

// windowEnd is the same on every replica.
func windowEnd(now time.Time, window time.Duration) time.Time {
	return now.Truncate(window).Add(window)
}

// rates counts each key's requests in the database. A server draws them a few at a time, so that most requests
// cost no write, and the replicas together never pass the limit.
type rates struct {
	store      *store.Store
	limit      int64
	window     time.Duration
	allowances map[string]*allowance
}

// allowance is what a server has drawn for one key.
type allowance struct {
	name string

	mu      sync.Mutex
	end     time.Time
	left    int64
	drained bool
}

func newRates(db *store.Store, keys []string, limit int, window time.Duration) *rates {
	r := &rates{store: db, limit: int64(limit), window: window, allowances: map[string]*allowance{}}
	for _, key := range keys {
		// The name is too short to test a guess at the key against.
		r.allowances[key] = &allowance{name: "rate " + strconv.Itoa(int(window.Seconds())) + " " + store.Hash([]byte(key))[:8]}
	}
	return r
}

// take counts one request. For one over the limit it returns how long the key has to wait.
func (r *rates) take(ctx context.Context, key string) (wait time.Duration, err error) {
	a := r.allowances[key]
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	if !now.Before(a.end) {
		a.end, a.left, a.drained = windowEnd(now, r.window), 0, false
	}
	if a.left == 0 && !a.drained {
		batch := max(1, r.limit/1000)
		total, err := r.store.Count(ctx, a.name, a.end, batch)
		if err != nil {
			return 0, err
		}
		a.left, a.drained = max(0, min(batch, r.limit-(total-batch))), total >= r.limit
	}
	if a.left == 0 {
		return a.end.Sub(now), nil
	}
	a.left--
	return 0, nil
}

const (
	mostFailures  = 20
	failureWindow = 5 * time.Minute
	// mostAddresses bounds the memory. Past it the database still counts, and a wrong key still gets 429.
	mostAddresses = 100_000
)

// failures counts wrong keys by address. A right key costs no query: a server learns the other replicas' count
// with each wrong key that it sees itself.
type failures struct {
	store *store.Store

	mu     sync.Mutex
	end    time.Time
	counts map[string]int64
}

// try counts a wrong key. It returns how long an address that has had too many must wait, whatever key it sends.
func (f *failures) try(ctx context.Context, address string, right bool) (wait time.Duration, err error) {
	now := time.Now()
	f.mu.Lock()
	if !now.Before(f.end) {
		f.end, f.counts = windowEnd(now, failureWindow), map[string]int64{}
	}
	end, counts, before := f.end, f.counts, f.counts[address]
	kept := before > 0 || len(counts) < mostAddresses
	if !right && kept {
		counts[address]++ // before the write, which a burst of guesses would outrun
	}
	f.mu.Unlock()

	if !right && before < mostFailures {
		total, err := f.store.Count(context.WithoutCancel(ctx), "login "+address, end, 1)
		if err != nil {
			return 0, err
		}
		if before = total - 1; kept {
			f.mu.Lock()
			counts[address] = max(counts[address], total)
			f.mu.Unlock()
		}
	}
	if before >= mostFailures {
		return end.Sub(now), nil
	}
	return 0, nil
}
