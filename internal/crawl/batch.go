package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
)

const (
	// A batch takes no further page after batchTime, which is about what a kill makes the crawl fetch again, or
	// once it holds batchBytes.
	batchTime  = time.Second
	batchBytes = 4 << 20
	leastBatch = 16
	// heartbeat is how often a job shows that it is alive.
	heartbeat = 2 * time.Second
	// failuresToRest is how many pages in a row a host may fail before it is left alone.
	failuresToRest = 8
)

// job is the right to work on one lane, until the lane is empty or is given to another.
type job struct {
	Crawl string `json:"crawl"`
	Lane  string `json:"lane"`
	Turn  string `json:"turn"`
}

// stint is a job in a process's hands.
type stint struct {
	job
	// size is how many pages the next batch loads. It follows the lane's pace.
	size int
	// over says that the lane is empty. Else the next batch is due at resumeAt.
	over     bool
	resumeAt time.Time
}

// work does one batch of a lane, and returns the jobs that that gives rise to.
func (r *run) work(ctx context.Context, s *stint) ([]job, error) {
	lane, err := r.Store.TouchLane(ctx, r.ID, s.Lane, s.Turn)
	if err != nil {
		return nil, err
	}
	if lane == nil {
		return nil, ErrSuperseded
	}
	if s.resumeAt = lane.RestUntil; time.Now().Before(s.resumeAt) {
		return nil, nil
	}
	state, err := r.load(ctx, r.ID)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go r.beat(ctx, s.job, stop)
	var woken []job
	if s.Lane == seedLane {
		woken, err = r.seed(ctx, s.job, state)
		s.over = err == nil
	} else {
		woken, err = r.batch(ctx, s, lane, state.Pass)
	}
	if err != nil { // else a heartbeat may just have found that this very batch ended the turn
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return woken, nil
}

func (r *run) beat(ctx context.Context, j job, stop context.CancelCauseFunc) {
	for sleep(ctx, heartbeat) {
		if lane, err := r.Store.TouchLane(ctx, r.ID, j.Lane, j.Turn); lane == nil && err == nil {
			stop(ErrSuperseded)
		}
	}
}

// sleep reports whether the time passed before the context ended.
func sleep(ctx context.Context, length time.Duration) bool {
	if length > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(length):
		}
	}
	return ctx.Err() == nil
}

func (c *Crawler) rests() []time.Duration {
	if c.Rests != nil {
		return c.Rests
	}
	return []time.Duration{10 * time.Second, time.Minute, 5 * time.Minute}
}

func (r *run) batch(ctx context.Context, s *stint, lane *store.Lane, pass int64) ([]job, error) {
	failures, size := lane.Failures, max(s.size, leastBatch)
	isOpen := failures >= failuresToRest+len(r.rests())
	if failures >= failuresToRest && !isOpen {
		size = 1 // to see whether the host is back
	}
	rows, err := r.Store.WaitingPages(ctx, r.prefix(pass)+s.Lane, size)
	if err != nil {
		return nil, err
	}
	var outcomes []*outcome
	var failure error
	if isOpen {
		outcomes, failure = r.turnAway(ctx, rows, failures)
	} else {
		outcomes, failures, failure = r.readAll(ctx, rows, failures)
	}
	s.size = min(2*len(outcomes), chunk)
	// What has been read is kept, whatever cut the batch short.
	woken, err := r.commit(context.WithoutCancel(ctx), s.job, outcomes, func(f *frontier, lane *store.Lane) error {
		ctx := context.WithoutCancel(ctx)
		if err := f.settle(ctx, outcomes, true); err != nil {
			return err
		}
		if rest := failures - failuresToRest; rest >= 0 && rest < len(r.rests()) {
			lane.RestUntil = time.Now().Add(r.rests()[rest])
		}
		if s.over, s.resumeAt = lane.Pending+f.growth[lane.Name] == 0, lane.RestUntil; s.over {
			lane.Turn = ""
		}
		lane.Pending, lane.Failures = 0, failures
		return f.tx.SaveLanes(ctx, r.ID, lane)
	})
	return woken, cmp.Or(err, failure)
}

// readAll reads as many of the pages as a batch takes, and goes on counting the host's failures in a row.
func (r *run) readAll(ctx context.Context, rows []*store.CrawlPage, before int) (outcomes []*outcome, failures int, failure error) {
	var mu sync.Mutex
	outcomes, failures = make([]*outcome, len(rows)), before
	next, held, deadline, most := 0, 0, time.Now().Add(batchTime), max(failuresToRest, before+1)
	take := func() (int, bool) {
		mu.Lock()
		defer mu.Unlock()
		next++
		return next - 1, next == 1 && len(rows) > 0 || next <= len(rows) && failure == nil && failures < most && held < batchBytes && time.Now().Before(deadline)
	}
	width := r.Width
	if r.Pause > 0 {
		width = 1
	}
	var readers sync.WaitGroup
	for range width {
		readers.Go(func() {
			for i, ok := take(); ok; i, ok = take() {
				o, err := r.readOne(ctx, rows[i])
				mu.Lock()
				if outcomes[i], failure = o, cmp.Or(failure, err); o != nil {
					if held += o.size(); o.hostFailed {
						failures = min(failures+1, most)
					} else {
						failures = 0
					}
				}
				mu.Unlock()
			}
		})
	}
	readers.Wait()
	return slices.DeleteFunc(outcomes, func(o *outcome) bool { return o == nil }), failures, failure
}

func (r *run) readOne(ctx context.Context, row *store.CrawlPage) (*outcome, error) {
	v, err := r.newVisit(ctx, row)
	if err != nil || !sleep(ctx, r.Pause*time.Duration(max(1, r.Lanes))) {
		return nil, cmp.Or(err, ctx.Err())
	}
	return v.read(ctx)
}

func (o *outcome) size() int {
	const linkSize = 100
	size := len(o.row.Memory) + linkSize*len(o.links)
	if o.fetched != nil {
		size += len(o.fetched.Body)
	}
	return size
}

// turnAway accounts for the pages of a host whose circuit is open.
func (r *run) turnAway(ctx context.Context, rows []*store.CrawlPage, failures int) ([]*outcome, error) {
	var outcomes []*outcome
	var failure error
	for _, row := range rows {
		v, err := r.newVisit(ctx, row)
		if err != nil {
			return nil, err
		}
		wall := &page.Blocked{Cause: page.CircuitOpen, Detail: fmt.Sprintf("%s failed %d pages in a row; --resume tries it again", v.address.host, failures)}
		o, err := v.conclude(&memory{Result: loop.Blocked(row.URL, wall), history: v.before.history}, true)
		outcomes, failure = append(outcomes, o), errors.Join(failure, err)
	}
	return outcomes, failure
}

// commit stores, in one transaction, the links that pages have led to and whatever else settle does.
func (r *run) commit(ctx context.Context, j job, outcomes []*outcome, settle func(*frontier, *store.Lane) error) ([]job, error) {
	var leads []lead
	listed := map[string]bool{}
	for _, o := range outcomes {
		fresh := slices.DeleteFunc(slices.Clone(o.links), func(link string) bool { return listed[link] })
		for _, link := range fresh {
			listed[link] = true
		}
		leads = append(leads, leadsOf(fresh, o.row.Depth)...)
	}
	leads = r.unoffered(leads)
	r.mu.Lock()
	for _, o := range outcomes {
		if o.fetched != nil && o.content != "" {
			r.fetched[o.row.URL] = o.fetched
		}
	}
	r.mu.Unlock()
	woken, err := r.editAs(ctx, j, func(f *frontier, lane *store.Lane) error {
		if _, err := f.admit(ctx, leads); err != nil {
			return err
		}
		return settle(f, lane)
	})
	if err == nil {
		r.markOffered(leads)
	}
	return woken, err
}

func leadsOf(links []string, depth int) (leads []lead) {
	for _, link := range links {
		if a, err := normalise(link); err == nil {
			leads = append(leads, lead{a, depth + 1})
		}
	}
	return leads
}

// unoffered returns the leads that the frontier may not have seen, each once.
func (r *run) unoffered(leads []lead) []lead {
	r.mu.Lock()
	defer r.mu.Unlock()
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(leads), func(l lead) bool {
		repeated := r.offered[l.key] || seen[l.key]
		seen[l.key] = true
		return repeated
	})
}

func (r *run) markOffered(leads []lead) {
	const most = 1 << 15
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.offered) > most {
		clear(r.offered)
	}
	for _, l := range leads {
		r.offered[l.key] = true
	}
}
