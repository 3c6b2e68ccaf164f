package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

// Run is the outcome of one poll.
type Run struct {
	Target string `json:"target"`
	// Status is that of the worst page, which Reason, URL and Doubts are about.
	Status record.Status `json:"status"`
	Reason string        `json:"reason,omitempty"`
	URL    string        `json:"url,omitempty"`
	// Outcome is new, unchanged, healed or stale, or else the Status.
	Outcome record.Condition  `json:"outcome"`
	Action  record.Action     `json:"action"`
	Recipe  *record.RecipeRef `json:"recipe"`
	// Records is how many the target has now, and Cursor is that of its latest change.
	Records int   `json:"records"`
	Added   int   `json:"added"`
	Amended int   `json:"amended"`
	Removed int   `json:"removed"`
	Cursor  int64 `json:"cursor"`
	// Lost is how many of the Pages were not validated. Problems counts the values and rows that gave no record.
	Pages      int            `json:"pages"`
	Lost       int            `json:"lost,omitempty"`
	Problems   int            `json:"problems"`
	ModelCalls int            `json:"model_calls"`
	Doubts     []record.Doubt `json:"doubts,omitempty"`
	Notes      []string       `json:"notes,omitempty"`
	// Enrichment has a model's notes, where the target asks for them. Nothing verifies them.
	Enrichment map[string]string `json:"enrichment_notes,omitempty"`
	// Backlog has the sinks that were left behind. It is not stored.
	Backlog   []Backlog `json:"backlog,omitempty"`
	Number    int64     `json:"run"`
	StartedAt time.Time `json:"started_at"`
	Seconds   float64   `json:"seconds"`
}

const pollLock = "poll:"

// Poll polls a validated target as it is given, whatever is saved under its id, and then tries its sinks. Whatever
// went wrong with the source is in the run; an error is the store's or the context's.
func (w *Watcher) Poll(ctx context.Context, t *Target) (*Run, error) {
	unlock, err := w.Store.Lock(ctx, pollLock+t.ID)
	if err != nil {
		return nil, err
	}
	run, err := w.poll(ctx, t, false)
	if unlock(); err != nil {
		return nil, err
	}
	run.Backlog, err = w.deliver(ctx, t.ID)
	return run, err
}

// poll needs the target's lock.
func (w *Watcher) poll(ctx context.Context, t *Target, scheduled bool) (*Run, error) {
	s, err := w.load(ctx, t.ID)
	if errors.Is(err, store.ErrNotFound) {
		s, err = &stored{row: &store.Target{}}, nil
	}
	if err != nil {
		return nil, err
	}
	h, err := w.newHarvest(ctx, t, s)
	if err != nil {
		return nil, err
	}
	if err := h.gather(ctx, s, scheduled); err != nil {
		return nil, err
	}
	d, err := h.compare(ctx, &s.state)
	if err != nil {
		return nil, err
	}
	if err := w.Store.Write(ctx, func(tx *store.Tx) error { return h.commit(ctx, tx, s, d) }); err != nil {
		return nil, fmt.Errorf("target %q: %w", t.ID, err)
	}
	return h.run, nil
}

// current returns the target as it is stored now, with the state that was worked out from an earlier read. The lock
// is a lease, so a process that was held up may have lost it; this is what keeps its changes from counting twice.
func (s *stored) current(ctx context.Context, tx *store.Tx, id string) (*stored, error) {
	latest, err := decodeRow(tx.EnsureTarget(ctx, id))
	if err != nil {
		return nil, err
	}
	if latest.row.Polls != s.row.Polls || s.row.Epoch != "" && latest.row.Epoch != s.row.Epoch {
		return nil, errors.New("another process polled or removed it meanwhile; nothing was saved")
	}
	latest.state = s.state
	return latest, nil
}

func (h *harvest) commit(ctx context.Context, tx *store.Tx, read *stored, d *diff) error {
	t, run := h.target, h.run
	s, err := read.current(ctx, tx, t.ID)
	if err != nil {
		return err
	}
	if !s.row.Saved {
		s.target = t
	}
	s.Asked = t.question()
	s.row.Polls, s.Traces = run.Number, h.lastTrace
	run.Records, run.Cursor, run.Seconds = s.Records, s.Changes, h.Now().Sub(h.at).Round(time.Millisecond).Seconds()
	events := s.observe(t, run)
	if s.row.NextRun = (time.Time{}); s.row.Saved {
		s.row.NextRun = s.due(run)
	}
	var gone []*store.Part
	for key, part := range h.before {
		if h.parts[key] == nil && h.vouchesFor(part.Source) {
			gone = append(gone, part)
		} else if h.parts[key] == nil && part.Digest != "" && h.digests[part.Digest] == nil {
			part.Digest, h.parts[key] = "", part // it has yet to be read as the target now asks
		}
	}
	steps := []func() error{
		func() error { return tx.AddTraces(ctx, t.ID, h.traces, h.at) },
		func() error { return tx.SaveParts(ctx, t.ID, slices.Collect(maps.Values(h.parts)), gone) },
		func() error { return tx.SaveRecords(ctx, t.ID, d.inOrder()) },
		func() error { return tx.AddChanges(ctx, t.ID, d.changes) },
		func() error { return tx.AddEvents(ctx, events) },
		func() error {
			return s.owe(ctx, tx, t, s.Changes-int64(len(d.changes)), s.Events-int64(len(events)))
		},
		func() error { return tx.AddRun(ctx, t.ID, run.Number, run) },
		func() error { return h.expire(ctx, tx) },
		func() error { return s.save(ctx, tx) },
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (d *diff) inOrder() []*store.Record {
	return slices.SortedFunc(maps.Values(d.records), func(a, b *store.Record) int { return cmp.Compare(a.Position, b.Position) })
}

func (h *harvest) expire(ctx context.Context, tx *store.Tx) error {
	keep := cmp.Or(h.target.KeepPages, h.KeepPages, Never)
	if keep == Never {
		return nil
	}
	return tx.ExpirePages(ctx, h.target.ID, h.at.Add(-time.Duration(keep)))
}

// due returns when the target is to be polled after a run. One that was blocked is tried again sooner than a slow
// schedule says, at the circuit breaker's pace, unless it was told to stay away.
func (s *stored) due(run *Run) time.Time {
	next := s.target.next(run.StartedAt)
	cause, _, _ := strings.Cut(run.Reason, ":")
	passing := []page.Cause{page.Unreachable, page.ErrorPage, page.CircuitOpen}
	if next.IsZero() || run.Status != record.Blocked || !slices.Contains(passing, page.Cause(cause)) {
		return next
	}
	const firstRest = 2 // the breaker lets this many failures pass with no rest
	ended := run.StartedAt.Add(time.Duration(run.Seconds*float64(time.Second)) + time.Second)
	if retry := loop.RestsUntil(&store.Health{Failures: s.Failures + firstRest, CheckedAt: ended}); retry.Before(next) {
		return retry
	}
	return next
}
