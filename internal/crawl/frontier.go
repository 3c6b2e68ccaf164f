package crawl

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/record"
)

// ErrSuperseded says that a pass was stopped, or that another process has taken it over.
var ErrSuperseded = errors.New("the crawl was stopped, or another process has taken it over")

// chunk is how many pages one statement reads or writes.
const chunk = 512

// lead is a URL for the frontier.
type lead struct {
	address
	depth int
}

// frontier is a crawl within one transaction.
type frontier struct {
	*run
	tx    *store.Tx
	state *state
	// growth is by how many waiting pages each lane has changed.
	growth map[string]int64
}

// edit changes the frontier in one transaction, and returns the jobs that are due to the lanes which that leaves
// with pages and no job. With a queue, they are in it.
func (r *run) edit(ctx context.Context, change func(*frontier) error) (woken []job, err error) {
	err = r.change(ctx, r.ID, func(tx *store.Tx, s *state) error {
		f := &frontier{run: r, tx: tx, state: s, growth: map[string]int64{}}
		if err := change(f); err != nil {
			return err
		}
		var lanes []*store.Lane
		for _, name := range slices.Sorted(maps.Keys(f.growth)) {
			lanes = append(lanes, &store.Lane{Name: name, Pending: f.growth[name]})
		}
		if err := tx.GrowLanes(ctx, r.ID, lanes...); err != nil {
			return err
		}
		if s.Phase == Running && (s.Done == s.Found || r.Sample > 0) {
			woken = nil
			return f.finish(ctx)
		}
		woken, err = f.wake(ctx)
		return err
	})
	return woken, err
}

// editAs is edit for a job. Unless it is still the job's turn it changes nothing, so work that was done twice counts once.
func (r *run) editAs(ctx context.Context, j job, change func(*frontier, *store.Lane) error) ([]job, error) {
	woken, err := r.edit(ctx, func(f *frontier) error {
		lane, err := f.tx.Lane(ctx, r.ID, j.Lane, j.Turn)
		if err != nil {
			return err
		}
		if lane == nil {
			return ErrSuperseded
		}
		return change(f, lane)
	})
	if errors.Is(err, store.ErrNotFound) {
		err = ErrSuperseded
	}
	return woken, err
}

func (f *frontier) wake(ctx context.Context) ([]job, error) {
	if f.state.IsOver() {
		return nil, nil
	}
	lanes, err := f.tx.WaitingLanes(ctx, f.ID)
	if err != nil {
		return nil, err
	}
	lanes = slices.DeleteFunc(lanes, func(l *store.Lane) bool { return !f.state.Listed && l.Name != seedLane })
	return assign(ctx, f.tx, f.queue, f.ID, lanes)
}

// assign gives each lane a new job, which shuts out any earlier one.
func assign(ctx context.Context, tx *store.Tx, queue *store.Queue, id string, lanes []*store.Lane) ([]job, error) {
	jobs, args := make([]job, len(lanes)), make([]river.JobArgs, len(lanes))
	for i, lane := range lanes {
		lane.Pending, lane.Turn, lane.AliveAt = 0, store.NewID(), time.Now()
		jobs[i] = job{Crawl: id, Lane: lane.Name, Turn: lane.Turn}
		args[i] = jobs[i]
	}
	if err := tx.SaveLanes(ctx, id, lanes...); err != nil || queue == nil {
		return jobs, err
	}
	return jobs, tx.Enqueue(ctx, queue, args...)
}

// admit queues the leads that the pass has not seen, as far as its limit allows, and returns those that it now has.
func (f *frontier) admit(ctx context.Context, leads []lead) (have []lead, err error) {
	for leads := range slices.Chunk(leads, chunk) {
		keys := make([]string, len(leads))
		for i, l := range leads {
			keys[i] = f.pageKey(l.address)
		}
		known, err := f.tx.KeysInPass(ctx, f.state.Pass, keys)
		if err != nil {
			return nil, err
		}
		var rows []*store.CrawlPage
		for i, l := range leads {
			if limit := int64(f.Options.pageLimit()); !known[keys[i]] && limit > 0 && f.state.Found >= limit {
				f.state.Limited = true
				continue
			}
			if have = append(have, l); !known[keys[i]] {
				known[keys[i]] = true
				f.state.Found++
				rows = append(rows, f.queued(&store.CrawlPage{Key: keys[i], URL: l.url, Pass: f.state.Pass, Depth: l.depth}, f.laneOf(l.address)))
			}
		}
		if err := f.tx.QueuePages(ctx, f.ID, rows); err != nil {
			return nil, err
		}
	}
	return have, nil
}

// queued puts a page at the end of a lane.
func (f *frontier) queued(row *store.CrawlPage, lane string) *store.CrawlPage {
	f.state.Position++
	f.growth[lane]++
	row.Lane, row.Position = f.prefix(f.state.Pass)+lane, f.state.Position
	return row
}

// settle stores outcomes. With mayRetry, a page that its host failed to serve goes once to the end of its lane.
func (f *frontier) settle(ctx context.Context, outcomes []*outcome, mayRetry bool) error {
	prefix := f.prefix(f.state.Pass)
	var identities, targets []string
	for _, o := range outcomes {
		if o.content != "" {
			identities = append(identities, prefix+o.content)
		}
		if o.leadsTo != nil {
			targets = append(targets, f.pageKey(*o.leadsTo))
		}
	}
	// Of a page and a redirect to it, the redirect is the duplicate, whichever is read first.
	listed, err := f.tx.KeysInPass(ctx, f.state.Pass, targets)
	if err != nil {
		return err
	}
	known, err := f.tx.KnownIdentities(ctx, identities)
	if err != nil {
		return err
	}
	var again, done []*store.CrawlPage
	for _, o := range outcomes {
		row := *o.row // the transaction may run twice
		lane, waited := strings.CutPrefix(row.Lane, prefix)
		if waited {
			f.growth[lane]--
		}
		if mayRetry && o.hostFailed && row.Tries == 0 {
			row.Tries++
			again = append(again, f.queued(&row, lane))
			continue
		}
		if identity := prefix + o.content; known[identity] || o.leadsTo != nil && listed[f.pageKey(*o.leadsTo)] {
			row.Status = string(Duplicate)
		} else if o.content != "" {
			row.Identity, known[identity] = identity, true
		}
		f.state.Done++
		f.state.Outcomes[Outcome(row.Status)]++
		f.state.Gaps = f.state.Gaps || o.lost
		done = append(done, f.numbered(&row, o.history))
	}
	if err := f.tx.QueuePages(ctx, f.ID, again); err != nil {
		return err
	}
	return f.tx.SavePages(ctx, f.ID, done)
}

func (f *frontier) numbered(row *store.CrawlPage, h history) *store.CrawlPage {
	if change := h.changeSince(f.state.Baseline, Outcome(row.Status)); change != "" {
		f.state.Changes[change]++
	}
	f.state.Last++
	row.Lane, row.Number, row.Pass = "", f.state.Last, f.state.Pass
	return row
}

// finish ends the pass. If it has seen the whole site, the pages that only earlier passes have are gone.
func (f *frontier) finish(ctx context.Context) error {
	s := f.state
	s.Phase, s.FinishedAt = Finished, time.Now().UTC()
	if s.Limited || s.Gaps || f.Sample > 0 {
		return nil
	}
	err := f.eachNumbered(ctx, 0, s.First, func(row *store.CrawlPage, m *memory) (keep bool, err error) {
		if row.Status == string(Duplicate) {
			return false, nil
		}
		if m.leave(s.Pass); m.Removed <= s.Baseline {
			return false, nil
		}
		result := &record.Result{URL: row.URL, Status: record.Validated, Action: record.None, Notes: []string{"removed: the site no longer lists the page"}}
		row.Status, row.Identity = string(Unlisted), ""
		row.Memory, err = (&memory{Result: result, history: m.history}).pack()
		f.numbered(row, m.history)
		return true, err
	})
	if err != nil {
		return err
	}
	return f.tx.ForgetPages(ctx, f.ID, s.First)
}

// eachNumbered lets edit change the pages in a range of numbers, and saves those that it keeps.
func (f *frontier) eachNumbered(ctx context.Context, after, last int64, edit func(*store.CrawlPage, *memory) (keep bool, err error)) error {
	for {
		rows, err := f.tx.NumberedPages(ctx, f.ID, after, last, chunk/4)
		if err != nil || len(rows) == 0 {
			return err
		}
		after = rows[len(rows)-1].Number
		var kept []*store.CrawlPage
		for _, row := range rows {
			m, err := memoryOf(row)
			if err != nil {
				return err
			}
			keep, err := edit(row, m)
			if err != nil {
				return err
			}
			if keep {
				kept = append(kept, row)
			}
		}
		if err := f.tx.SavePages(ctx, f.ID, kept); err != nil {
			return err
		}
	}
}
