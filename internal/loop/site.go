package loop

import (
	"context"
	"sync"
	"time"

	"github.com/reweave/reweave/internal/store"
)

const (
	// recheckAfter is how long another process's change to a recipe may go unseen.
	recheckAfter = time.Second
	// maxSites bounds the cache. Past it the cache starts again.
	maxSites = 1024
)

// site caches one site's recipes.
type site struct {
	name string
	loop *Loop
	// turn lets one goroutine at a time wait for the store's lock.
	turn     chan struct{}
	verdicts verdicts

	mu        sync.Mutex
	catalog   *catalog
	checkedAt time.Time
}

// catalog is a site's recipes at one revision.
type catalog struct {
	revision  int64
	templates []*template
}

func (l *Loop) site(name string) *site {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sites[name] == nil {
		if len(l.sites) >= maxSites {
			clear(l.sites)
		}
		l.sites[name] = &site{name: name, loop: l, turn: make(chan struct{}, 1)}
	}
	return l.sites[name]
}

// recent returns the site's recipes, as of a moment ago.
func (s *site) recent(ctx context.Context) (*catalog, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.checkedAt) < recheckAfter {
		return s.catalog, nil
	}
	revision, err := s.loop.store.Revision(ctx, s.name)
	if err != nil {
		return nil, err
	}
	if s.catalog == nil || s.catalog.revision != revision {
		if s.catalog != nil {
			if err := s.loop.backlog.flush(ctx); err != nil {
				return nil, err
			}
		}
		recipes, err := s.loop.store.RecipesOf(ctx, s.name)
		if err != nil {
			return nil, err
		}
		s.catalog = &catalog{revision: revision}
		for _, r := range recipes {
			s.catalog.templates = append(s.catalog.templates, newTemplate(r))
		}
	}
	s.checkedAt = time.Now()
	return s.catalog, nil
}

func (s *site) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.checkedAt = time.Time{}
}

// lock waits until no one else, in any process, is changing the site's recipes, and returns them as they are then.
func (s *site) lock(ctx context.Context) (latest *catalog, unlock func(), err error) {
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	release, err := s.loop.store.Lock(ctx, "site "+s.name)
	if err != nil {
		<-s.turn
		return nil, nil, err
	}
	unlock = func() { release(); <-s.turn }
	s.expire()
	if latest, err = s.recent(ctx); err != nil {
		unlock()
		return nil, nil, err
	}
	return latest, unlock, nil
}

// change writes a change to the site's recipes, which the next page then sees. The caller holds the lock.
func (s *site) change(ctx context.Context, change func(*store.Tx) error) error {
	defer s.expire()
	return s.loop.store.Write(ctx, change)
}
