package crawl

import (
	"context"
	"slices"
	"time"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/record"
)

// begin starts a new pass, or with resume goes on with the latest. Either way no earlier job counts any more.
func (r *run) begin(ctx context.Context, resume bool) ([]job, error) {
	if err := r.Store.Write(ctx, func(tx *store.Tx) error { return tx.AddCrawl(ctx, r.ID) }); err != nil {
		return nil, err
	}
	return r.edit(ctx, func(f *frontier) error {
		// A pass that has lost its sitemaps has nothing to go on with.
		if f.state.definition = r.Definition; resume && f.state.Position > 0 {
			return f.resume(ctx)
		}
		return f.restart(ctx)
	})
}

func (f *frontier) restart(ctx context.Context) error {
	s := f.state
	next := Status{
		ID: f.ID, Pass: s.Pass + 1, Phase: Listing, Baseline: s.Baseline, StartedAt: time.Now().UTC(),
		Outcomes: map[Outcome]int64{}, Changes: map[record.ChangeKind]int64{},
	}
	if s.Delivered {
		next.Baseline = s.Pass
	}
	for _, request := range slices.Concat(f.Starts, f.Sitemaps) {
		next.Sources = append(next.Sources, web.Redact(request.URL))
	}
	if f.Label != "" {
		next.Sources = []string{f.Label}
	}
	*s = state{Status: next, First: s.Last, Last: s.Last, definition: s.definition}
	f.growth[seedLane] = 1
	return f.tx.RemoveLanes(ctx, f.ID)
}

// resume also gives the pages that never arrived another try, but for those that are gone or forbidden.
func (f *frontier) resume(ctx context.Context) error {
	s := f.state
	if s.Phase, s.Reason, s.FinishedAt = Listing, "", (time.Time{}); s.Listed {
		s.Phase = Running
	}
	if err := f.tx.ResetLanes(ctx, f.ID); err != nil || s.Outcomes[Outcome(record.Blocked)] == 0 {
		return err
	}
	return f.eachNumbered(ctx, s.First, s.Last, func(row *store.CrawlPage, m *memory) (bool, error) {
		if row.Lane != "" || row.Depth == sitemapDepth || m.Result.Status != record.Blocked || isGone(m.Result) || isForbidden(m.Result) {
			return false, nil
		}
		a, err := normalise(row.URL)
		if change := m.changeSince(s.Baseline, Outcome(row.Status)); change != "" {
			s.Changes[change]--
		}
		s.Done, s.Delivered, row.Tries = s.Done-1, false, 0
		s.Outcomes[Outcome(record.Blocked)]--
		f.queued(row, f.laneOf(a))
		return true, err
	})
}
