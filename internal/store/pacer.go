package store

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"
)

const (
	// renewEvery is also how long a process keeps a host that another is waiting for.
	renewEvery = time.Second
	// slotLease is how long a killed process keeps others from a host.
	slotLease = 6 * renewEvery
	askEvery  = 100 * time.Millisecond
)

// Pacer holds each host's pace across the processes that share a database. A process leases a host's slot and keeps
// it from one request to the next until another wants it, so that a request costs no write of its own.
type Pacer struct {
	store   *Store
	holder  string
	ctx     context.Context
	stop    context.CancelFunc
	keepers sync.WaitGroup

	mu    sync.Mutex
	slots map[string]*slot
}

// slot is one that this process holds, is asking for, or is giving up.
type slot struct {
	// busy says that a request has it, and leaving that no further one may.
	busy, leaving bool
	// freeAt is the end of the pause after its last request, and validUntil that of the lease.
	freeAt, validUntil time.Time
	// idle wakes the keeper of a slot that is leaving.
	idle chan struct{}
}

// NewPacer returns a Pacer. Close it before s.
func (s *Store) NewPacer() *Pacer {
	ctx, stop := context.WithCancel(context.Background())
	return &Pacer{store: s, holder: NewID(), ctx: ctx, stop: stop, slots: map[string]*slot{}}
}

// Close gives up every slot. The pauses that are owed still hold for other processes.
func (p *Pacer) Close() {
	p.stop()
	p.keepers.Wait()
}

// Acquire is that of web.SharedPacer.
func (p *Pacer) Acquire(ctx context.Context, host string, gap time.Duration, limit int) (func(pause time.Duration), error) {
	for {
		s, wait, err := p.take(ctx, host, limit)
		if err != nil {
			return nil, err
		}
		if s != nil {
			// Each of several slots keeps its share of the rate.
			share := time.Now().Add(time.Duration(limit) * gap)
			return func(pause time.Duration) { p.release(s, share, pause) }, nil
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// take returns a slot that is now the caller's, or how long to wait for one.
func (p *Pacer) take(ctx context.Context, host string, limit int) (*slot, time.Duration, error) {
	wait := askEvery
	var others []string
	p.mu.Lock()
	for i := range limit {
		name := host + " " + strconv.Itoa(i)
		switch s, now := p.slots[name], time.Now(); {
		case s == nil:
			others = append(others, name)
		case s.busy || s.leaving || now.After(s.validUntil):
		case now.Before(s.freeAt):
			wait = min(wait, s.freeAt.Sub(now))
		default:
			s.busy = true
			p.mu.Unlock()
			return s, 0, nil
		}
	}
	p.mu.Unlock()
	for _, name := range others {
		if s, err := p.lease(ctx, name); s != nil || err != nil {
			return s, 0, err
		}
	}
	return nil, wait, nil
}

// lease takes a slot that no process holds, or else tells its holder that it is wanted.
func (p *Pacer) lease(ctx context.Context, name string) (*slot, error) {
	now := time.Now()
	s := &slot{busy: true, validUntil: now.Add(slotLease - renewEvery), idle: make(chan struct{}, 1)}
	p.mu.Lock()
	if p.slots[name] != nil {
		p.mu.Unlock()
		return nil, nil
	}
	p.slots[name] = s
	p.mu.Unlock()
	holders, err := collect(ctx, p.store.db, itself[string], `INSERT INTO host_slots (slot, holder, expires_at, wanted) VALUES ($1, $2, $3, FALSE)
		ON CONFLICT (slot) DO UPDATE SET
			holder = CASE WHEN host_slots.expires_at < $4 THEN excluded.holder ELSE host_slots.holder END,
			expires_at = CASE WHEN host_slots.expires_at < $4 THEN excluded.expires_at ELSE host_slots.expires_at END,
			wanted = host_slots.expires_at >= $4
		WHERE host_slots.expires_at < $4 OR NOT host_slots.wanted
		RETURNING holder`, name, p.holder, now.Add(slotLease).UnixMilli(), now.UnixMilli())
	if err != nil || len(holders) == 0 || *holders[0] != p.holder {
		p.forget(name)
		if err != nil {
			return nil, fmt.Errorf("wait for a host: %w", err)
		}
		return nil, nil
	}
	p.keepers.Go(func() { p.keep(name, s) })
	return s, nil
}

func (p *Pacer) forget(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.slots, name)
}

func (p *Pacer) release(s *slot, notBefore time.Time, pause time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.busy, s.freeAt = false, time.Now().Add(pause); s.freeAt.Before(notBefore) {
		s.freeAt = notBefore
	}
	if s.leaving {
		s.idle <- struct{}{}
	}
}

// keep renews a slot's lease until it is idle, wanted or lost.
func (p *Pacer) keep(name string, s *slot) {
	defer p.forget(name)
	for closing := false; ; {
		select {
		case <-time.After(renewEvery):
		case <-s.idle:
		case <-p.ctx.Done():
			closing = true
		}
		now := time.Now()
		wanted, err := p.renew(name, now)
		p.mu.Lock()
		if err == nil && len(wanted) > 0 {
			s.validUntil = now.Add(slotLease - renewEvery)
		}
		yielding := len(wanted) > 0 && *wanted[0]
		s.leaving = s.leaving || yielding || now.After(s.validUntil) || err == nil && len(wanted) == 0 || !s.busy && now.Sub(s.freeAt) > renewEvery
		free, freeAt := closing || s.leaving && !s.busy, s.freeAt
		if closing && s.busy {
			freeAt = now.Add(slotLease)
		}
		p.mu.Unlock()
		if !free {
			continue
		}
		p.giveUp(name, freeAt)
		if yielding { // the other process gets the first chance
			select {
			case <-time.After(max(0, time.Until(freeAt)) + 2*askEvery):
			case <-p.ctx.Done():
			}
		}
		return
	}
}

// renew returns whether the slot is wanted, and nothing if it is no longer held.
func (p *Pacer) renew(name string, now time.Time) ([]*bool, error) {
	ctx, cancel := context.WithTimeout(context.Background(), slotLease)
	defer cancel()
	return collect(ctx, p.store.db, itself[bool], `UPDATE host_slots SET expires_at = $3 WHERE slot = $1 AND holder = $2 RETURNING wanted`,
		name, p.holder, now.Add(slotLease).UnixMilli())
}

// giveUp ends a lease at freeAt. Where that fails, the lease runs out by itself.
func (p *Pacer) giveUp(name string, freeAt time.Time) {
	ctx, cancel := context.WithTimeout(context.Background(), slotLease)
	defer cancel()
	if time.Now().After(freeAt) {
		_, _ = p.store.db.ExecContext(ctx, `DELETE FROM host_slots WHERE slot = $1 AND holder = $2`, name, p.holder)
		return
	}
	_, _ = p.store.db.ExecContext(ctx, `UPDATE host_slots SET holder = '', expires_at = $3 WHERE slot = $1 AND holder = $2`,
		name, p.holder, freeAt.UnixMilli())
}
