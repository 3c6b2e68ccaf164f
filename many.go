package reweave

import (
	"context"
	"iter"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/record"
)

const (
	// lookAhead is how far past the oldest unfinished request ExtractAll looks for other hosts to work on, a stride at a time.
	lookAhead, stride = 1024, 64
	// teachingPages is how many of a site's first pages go strictly in order, so that a run learns the same each time.
	teachingPages = 4
)

// ExtractAll extracts from many sources, several hosts at a time, and gives a result for each page, in order.
// An error stands for its one request, and the rest go on unless the loop is left.
func (e *Engine) ExtractAll(ctx context.Context, requests iter.Seq[Request]) iter.Seq2[*record.Result, error] {
	return func(yield func(*record.Result, error) bool) {
		for results, err := range inOrder(ctx, e, requests, func(r Request) Source { return r.Source }, e.extractEach) {
			for _, result := range results {
				if !yield(result, nil) {
					return
				}
			}
			if err != nil && !yield(nil, err) {
				return
			}
		}
	}
}

// task is one request on its way.
type task[R any] struct {
	*step
	result R
	err    error
}

// step is work that may have to wait for another. It has no goroutine until then, since a thousand idle stacks
// would slow every collection.
type step struct {
	work func()
	done chan struct{}

	mu        sync.Mutex
	followers []*step
}

// precede has next run after s, and reports false if s has ended already.
func (s *step) precede(next *step) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if isClosed(s.done) {
		return false
	}
	s.followers = append(s.followers, next)
	return true
}

// endsSoon waits a moment for the step. While pages end that quickly the cores are busy, and to look further ahead
// would only take memory.
func (s *step) endsSoon() bool {
	const moment = 3 * time.Millisecond
	select {
	case <-s.done:
		return true
	case <-time.After(moment):
		return false
	}
}

// start runs the step and then its followers, the first of them on the stack that has grown already.
func (s *step) start(running *sync.WaitGroup) {
	running.Go(func() {
		for {
			s.work()
			s.mu.Lock()
			close(s.done)
			followers := s.followers
			s.work, s.followers = nil, nil
			s.mu.Unlock()
			if len(followers) == 0 {
				return
			}
			for _, other := range followers[1:] {
				other.start(running)
			}
			s = followers[0]
		}
	})
}

// inOrder runs work on each request, within the engine's limits for each site and for all.
func inOrder[Q, R any](ctx context.Context, e *Engine, requests iter.Seq[Q], sourceOf func(Q) Source, work func(context.Context, Q) (R, error)) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		var queue []*task[R]
		yieldOldest := func() bool {
			oldest := queue[0]
			queue[0], queue = nil, queue[1:]
			<-oldest.done
			return yield(oldest.result, oldest.err) && (oldest.err == nil || ctx.Err() == nil)
		}
		sites, reach := lanes{}, stride
		slots := make(chan struct{}, e.options.Concurrency*e.hostWidth())
		for request := range requests {
			t := &task[R]{step: &step{done: make(chan struct{})}}
			t.work = func() {
				slots <- struct{}{}
				defer func() { <-slots }()
				if t.err = ctx.Err(); t.err == nil {
					t.result, t.err = work(ctx, request)
				}
			}
			if turn := sites.join(e, sourceOf(request), t.step); turn == nil || !turn.precede(t.step) {
				t.start(&running)
			}
			queue = append(queue, t)
			for len(queue) > 0 && (len(queue) >= lookAhead || isClosed(queue[0].done) || len(queue) >= reach && queue[0].endsSoon()) {
				if !yieldOldest() {
					return
				}
				reach = max(stride, reach-1)
			}
			if len(queue) >= reach {
				reach = len(queue) + stride
			}
		}
		for len(queue) > 0 && yieldOldest() {
		}
	}
}

// hostWidth is how many pages of a host are under way at once. With no pause between them, one more than may be
// fetched lets a page be read while the next arrives.
func (e *Engine) hostWidth() int {
	width := max(1, e.options.HTTP.PerHost)
	if e.options.HTTP.Delay == NoDelay {
		width++
	}
	return width
}

// lanes has, for each site, its latest requests.
type lanes map[string]*lane

type lane struct {
	joined int
	latest []*step
}

// join files a request, and returns what it has to wait for, or nil.
func (l lanes) join(e *Engine, source Source, request *step) (turn *step) {
	address, err := source.address()
	if err != nil {
		return nil
	}
	if len(l) > 2*lookAhead {
		for site, lane := range l {
			if isClosed(lane.latest[len(lane.latest)-1].done) {
				delete(l, site)
			}
		}
	}
	site, width := loop.SiteOf(address.String()), e.hostWidth()
	if source.Content != nil || !strings.HasPrefix(address.Scheme, "http") {
		width = runtime.GOMAXPROCS(0) + 1
	}
	if l[site] == nil {
		l[site] = &lane{}
	}
	own := l[site]
	switch own.joined++; {
	case own.joined == 1:
	case own.joined <= teachingPages+1:
		turn, own.latest = own.latest[0], nil
		if own.joined == teachingPages+1 { // every lane starts when the teaching is over
			for range width - 1 {
				own.latest = append(own.latest, turn)
			}
		}
	default:
		turn, own.latest = own.latest[0], own.latest[1:]
	}
	own.latest = append(own.latest, request)
	return turn
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
