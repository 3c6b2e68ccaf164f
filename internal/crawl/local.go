package crawl

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// Observer hears of a pass as it goes.
type Observer struct {
	// Progress gets the status before the pages that it counts, and at the end.
	Progress func(*Status)
	// Page gets each outcome of the pass once, those from before a resume too. An error ends the wait.
	Page func(*Page) error
}

// lookEvery is how often progress is looked for while no batch ends in this process.
const lookEvery = 500 * time.Millisecond

// follower hands a pass's outcomes over.
type follower struct {
	*Crawler
	Observer
	id           string
	pass, cursor int64
}

// catchUp reports whether the pass is over.
func (f *follower) catchUp(ctx context.Context) (bool, error) {
	s, err := f.load(ctx, f.id)
	if err != nil {
		return false, err
	}
	if f.pass != 0 && s.Pass != f.pass {
		return false, ErrSuperseded
	}
	f.pass = s.Pass
	f.Progress(&s.Status)
	for {
		const atOnce = 64
		pages, err := f.pagesOf(ctx, s, f.cursor, atOnce)
		if err != nil {
			return false, err
		}
		for _, p := range pages {
			if err := f.Page(p); err != nil {
				return false, err
			}
			f.cursor = p.Cursor
		}
		if len(pages) < atOnce {
			break
		}
	}
	if s.Phase == Stopped {
		return true, fmt.Errorf("the crawl has stopped: %s", s.Reason)
	}
	return s.IsOver(), nil
}

// Follow hands over the outcomes of a crawl's latest pass as workers store them, until it is over.
func (c *Crawler) Follow(ctx context.Context, id string, observer Observer) error {
	f := &follower{Crawler: c, Observer: observer, id: id}
	for {
		if over, err := f.catchUp(ctx); over || err != nil {
			return err
		}
		if !sleep(ctx, lookEvery) {
			return ctx.Err()
		}
	}
}

// Run does a pass in this process, or with resume the rest of the latest.
func (c *Crawler) Run(ctx context.Context, plan *Plan, resume bool, observer Observer) error {
	r, err := c.newRun(plan, nil)
	if err != nil {
		return err
	}
	jobs, err := r.begin(ctx, resume)
	if err != nil {
		return err
	}
	f := &follower{Crawler: c, Observer: observer, id: plan.ID}
	f.Page = func(p *Page) error {
		r.mu.Lock()
		p.Fetched = r.fetched[p.Result.URL]
		delete(r.fetched, p.Result.URL)
		r.mu.Unlock()
		return observer.Page(p)
	}

	var lanes sync.WaitGroup
	defer lanes.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	slots, batches := make(chan struct{}, c.Concurrency), make(chan []job)
	look := time.NewTicker(lookEvery)
	defer look.Stop()
	for {
		for _, j := range jobs {
			lanes.Go(func() {
				if err := r.drain(ctx, j, slots, batches); err != nil {
					stop(err)
				}
			})
		}
		if over, err := f.catchUp(ctx); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if over || err != nil {
			return err
		}
		select {
		case jobs = <-batches:
		case <-look.C:
			jobs = nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// drain works on a lane until it is empty, and takes turns with the other lanes batch by batch. Each batch is
// announced with the jobs that it has woken, so the crawl goes no faster than its results are taken.
func (r *run) drain(ctx context.Context, j job, slots chan struct{}, batches chan<- []job) error {
	for s := (&stint{job: j}); !s.over && sleep(ctx, time.Until(s.resumeAt)); {
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return nil
		}
		woken, err := r.work(ctx, s)
		if err != nil {
			return err
		}
		select {
		case batches <- woken:
			<-slots
		case <-ctx.Done():
		}
	}
	return nil
}
