package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Backfill is the outcome of filling new fields from the archive.
type Backfill struct {
	Target string `json:"target"`
	// Filled and Unfilled count the records that lacked a field. Reasons say why some were not filled.
	Filled   int      `json:"filled"`
	Unfilled int      `json:"unfilled"`
	Reasons  []string `json:"reasons,omitempty"`
}

// Backfill gives a validated target's records the fields that they lack, from their archived pages. It fetches
// nothing, alters no value that is there, and adds nothing to the change feed.
func (w *Watcher) Backfill(ctx context.Context, t *Target) (*Backfill, error) {
	unlock, err := w.Store.Lock(ctx, pollLock+t.ID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	read, err := w.load(ctx, t.ID)
	if err != nil {
		return nil, err
	}
	lacking, err := w.lacking(ctx, t)
	if err != nil {
		return nil, err
	}
	traces, err := w.Store.Traces(ctx, t.ID, slices.Collect(maps.Keys(lacking)))
	if err != nil {
		return nil, err
	}
	outcome, d, currentAreWhole := &Backfill{Target: t.ID}, &diff{records: map[int64]*store.Record{}}, true
	// The latest page comes first, since that is where an example of the new field was taken from.
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(lacking))) {
		result, err := w.reread(ctx, t, traces[number])
		if err != nil {
			return nil, err
		}
		unfilled := fill(d, lacking[number], result)
		currentAreWhole = currentAreWhole && !slices.ContainsFunc(unfilled, func(k *known) bool { return k.Part != "" })
		outcome.Unfilled += len(unfilled)
		reason := cmp.Or(result.Reason, "the archived page no longer reads as it did")
		if len(unfilled) > 0 && len(outcome.Reasons) < mostRemarks && !slices.Contains(outcome.Reasons, reason) {
			outcome.Reasons = append(outcome.Reasons, reason)
		}
	}
	if outcome.Filled = len(d.records); outcome.Filled == 0 {
		return outcome, nil
	}
	err = w.Store.Write(ctx, func(tx *store.Tx) error {
		s, err := read.current(ctx, tx, t.ID)
		if err != nil {
			return err
		}
		if s.Reshaped++; currentAreWhole { // else the next poll brings the fields in
			s.Fields = withNew(s.Fields, t.Typed().Fields)
		}
		if !s.row.Saved {
			s.target = t
		}
		if err := tx.SaveRecords(ctx, t.ID, d.inOrder()); err != nil {
			return err
		}
		if err := s.owe(ctx, tx, t, s.Changes, s.Events); err != nil {
			return err
		}
		return s.save(ctx, tx)
	})
	return outcome, err
}

// withNew adds the wanted fields that are not there, each in its place as far as that goes.
func withNew(fields, wanted []schema.Field) []schema.Field {
	fields = slices.Clone(fields)
	for i, f := range wanted {
		if !slices.Contains(schema.Names(fields), f.Name) {
			fields = slices.Insert(fields, min(i, len(fields)), f)
		}
	}
	return fields
}

func has(values record.Record, name string) bool {
	return slices.ContainsFunc(values, func(c record.Cell) bool { return c.Name == name })
}

// lacking returns the records that were read before the target had all its fields, by trace.
func (w *Watcher) lacking(ctx context.Context, t *Target) (map[int64][]*known, error) {
	byTrace := map[int64][]*known{}
	all := inBatches(Query{}, func(r *store.Record) int64 { return r.Position }, nil, func(after int64, limit int) ([]*store.Record, error) {
		return w.Store.Records(ctx, t.ID, store.RecordFilter{WithRemoved: true, After: after, Limit: limit})
	})
	for r, err := range all {
		if err != nil {
			return nil, err
		}
		if k := (&known{Record: r}); slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return !has(k.decoded(), f.Name) }) {
			byTrace[r.Trace] = append(byTrace[r.Trace], k)
		}
	}
	return byTrace, nil
}

// reread reads an archived page as the target now asks.
func (w *Watcher) reread(ctx context.Context, t *Target, trace *store.Trace) (*record.Result, error) {
	expired := &record.Result{Status: record.Failed, Reason: "the page is no longer in the archive"}
	if trace == nil {
		return expired, nil
	}
	var hidden secrets
	if !t.Untrusted {
		t.rewritten(hidden.fill)
	}
	pages := archive{}
	for i, ref := range append([]store.PageRef{trace.Page}, trace.Details...) {
		p, err := w.Store.Page(ctx, &ref)
		if errors.Is(err, store.ErrNotFound) {
			return expired, nil
		}
		if err != nil {
			return nil, err
		}
		p.URL, p.FinalURL = hidden.unmask(p.URL), hidden.unmask(p.FinalURL)
		if pages[p.URL] = p; i == 0 {
			pages[""] = p
		}
	}
	offline := *t
	offline.Options, offline.Enrich = t.OnPage(), false
	offline.Fields = mapped(t.Fields, func(f schema.Field) schema.Field { f.Required = false; return f })
	var results []*record.Result
	for p, err := range w.Read(ctx, Reading{Target: &offline, URL: pages[""].URL, Mask: hidden.mask, Archive: pages}) {
		if err != nil {
			return nil, fmt.Errorf("target %q: %w", t.ID, err)
		}
		results = append(results, p.Result)
	}
	result := source.Merge(results)
	result.Reason = hidden.mask(result.Reason)
	return result, nil
}

// archive is a driver that has only these pages, by address.
type archive map[string]*page.Page

func (a archive) Fetch(_ context.Context, request page.Request) (*page.Page, error) {
	if page.IsBrowser(request.Driver) {
		return nil, page.ErrNoBrowser
	}
	if p := a[request.URL]; p != nil {
		return p, nil
	}
	return nil, errors.New("the page is not in the archive")
}

// fill completes each record from the row that has all its values, and returns those for which there is none.
func fill(d *diff, records []*known, result *record.Result) (unfilled []*known) {
	if result.Status != record.Validated {
		return records
	}
	// Records of different ages have different fields, so the rows are indexed once for each set of them.
	indexes := map[string]map[string][]record.Record{}
	for _, k := range records {
		shared := key{Fields: slices.DeleteFunc(schema.Names(result.Fields), func(name string) bool { return !has(k.decoded(), name) || isWhereabouts(name) })}
		index := indexes[hashOf(shared)]
		if index == nil {
			index = map[string][]record.Record{}
			for _, values := range result.Records {
				same := shared.of(values, "")
				index[same] = append(index[same], values)
			}
			indexes[hashOf(shared)] = index
		}
		same := shared.of(k.decoded(), "")
		if len(index[same]) == 0 {
			unfilled = append(unfilled, k)
			continue
		}
		whole := slices.Clone(index[same][0])
		index[same] = index[same][1:]
		for _, cell := range k.decoded() {
			if i := slices.IndexFunc(whole, func(c record.Cell) bool { return c.Name == cell.Name }); i >= 0 {
				whole[i] = cell
			} else {
				whole = append(whole, cell)
			}
		}
		k.Data = string(whole.AppendJSON(nil))
		d.save(k.Record, whole)
	}
	return unfilled
}
