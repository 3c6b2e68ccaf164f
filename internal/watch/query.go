package watch

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Query picks some of a target's records, changes or runs.
type Query struct {
	// After is the cursor of the last one that the caller has. Zero is the start.
	After int64
	// Limit is the most to give. Zero is all.
	Limit int
	// Newest goes from the latest back.
	Newest bool
	// Search keeps the records or changes that have all of its words, in any letter case.
	Search string
	// WithRemoved adds the records that have been removed.
	WithRemoved bool
}

// inBatches runs a query a batch at a time, so that a million records are never in memory or in one transaction.
func inBatches[T any](q Query, cursor func(T) int64, keep func(T) bool, fetch func(after int64, limit int) ([]T, error)) iter.Seq2[T, error] {
	const batchSize = 2000
	return func(yield func(T, error) bool) {
		left, after := cmp.Or(max(q.Limit, 0), math.MaxInt), q.After
		for size := min(left, batchSize); ; size = min(left, batchSize) {
			if keep != nil {
				size = batchSize
			}
			batch, err := fetch(after, size)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range batch {
				if after = cursor(item); keep != nil && !keep(item) {
					continue
				}
				if left--; !yield(item, nil) || left == 0 {
					return
				}
			}
			if len(batch) < size {
				return
			}
		}
	}
}

// Records gives a target's records, in the order of their first sighting.
func (w *Watcher) Records(ctx context.Context, id string, q Query) iter.Seq2[*record.Tracked, error] {
	return inBatches(q, func(r *record.Tracked) int64 { return r.Cursor }, nil, func(after int64, limit int) ([]*record.Tracked, error) {
		return w.records(ctx, id, store.RecordFilter{
			Words: strings.Fields(strings.ToLower(q.Search)), WithRemoved: q.WithRemoved, Newest: q.Newest, After: after, Limit: limit,
		})
	})
}

// Record returns one record of a target, even if it has been removed.
func (w *Watcher) Record(ctx context.Context, target, id string) (*record.Tracked, error) {
	found, err := w.records(ctx, target, store.RecordFilter{ID: cmp.Or(id, "?"), WithRemoved: true})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("record %q of target %q: %w", id, target, store.ErrNotFound)
	}
	return found[0], nil
}

func (w *Watcher) records(ctx context.Context, id string, filter store.RecordFilter) ([]*record.Tracked, error) {
	s, err := w.load(ctx, id)
	if err != nil {
		return nil, err
	}
	found, err := w.Store.Records(ctx, id, filter)
	if err != nil {
		return nil, err
	}
	traces, err := w.traces(ctx, id, mapped(found, func(r *store.Record) int64 { return r.Trace }))
	return mapped(found, func(r *store.Record) *record.Tracked {
		values := (&known{Record: r}).decoded()
		return &record.Tracked{
			ID: r.ID, Record: shaped(values, s.Fields), FirstSeen: r.FirstSeen, LastSeen: r.LastSeen, Removed: r.Removed,
			Trace: traces[r.Trace], Cursor: r.Position,
		}
	}), err
}

// shaped gives a stored record the fields that the target has now.
func shaped(values record.Record, fields []schema.Field) record.Record {
	return record.Record(mapped(fields, func(f schema.Field) record.Cell {
		return record.Cell{Name: f.Name, Value: values.Get(f.Name)}
	})).Typed(fields)
}

func (w *Watcher) traces(ctx context.Context, id string, numbers []int64) (map[int64]*record.Trace, error) {
	found, err := w.Store.Traces(ctx, id, numbers)
	traces := make(map[int64]*record.Trace, len(found))
	for number, t := range found {
		traces[number] = &record.Trace{URL: t.Page.URL, FetchedAt: t.Page.FetchedAt.Truncate(time.Millisecond), Hash: t.Page.Hash, Recipe: t.Recipe}
	}
	return traces, err
}

// Page returns the archived page that a record was last read from, or ErrNotFound once that has expired.
func (w *Watcher) Page(ctx context.Context, target, id string) (*page.Page, error) {
	found, err := w.Store.Records(ctx, target, store.RecordFilter{ID: cmp.Or(id, "?"), WithRemoved: true})
	if err != nil {
		return nil, err
	}
	if len(found) > 0 {
		traces, err := w.Store.Traces(ctx, target, []int64{found[0].Trace})
		if err != nil {
			return nil, err
		}
		if trace := traces[found[0].Trace]; trace != nil {
			return w.Store.Page(ctx, &trace.Page)
		}
	}
	return nil, fmt.Errorf("record %q of target %q: %w", id, target, store.ErrNotFound)
}

// Changes gives a target's changes in order. One that is committed later always has a higher cursor.
func (w *Watcher) Changes(ctx context.Context, id string, q Query) iter.Seq2[*record.Change, error] {
	var keep func(*record.Change) bool
	words := strings.Fields(strings.ToLower(q.Search))
	if len(words) > 0 {
		keep = func(c *record.Change) bool {
			text := wordsOf(c.Record)
			return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
		}
	}
	return inBatches(q, func(c *record.Change) int64 { return c.Cursor }, keep, func(after int64, limit int) ([]*record.Change, error) {
		return w.changes(ctx, id, after, limit, q.Newest, words)
	})
}

func (w *Watcher) changes(ctx context.Context, id string, after int64, limit int, newest bool, words []string) ([]*record.Change, error) {
	s, err := w.load(ctx, id)
	if err != nil {
		return nil, err
	}
	found, err := w.Store.Changes(ctx, id, after, limit, newest, words)
	if err != nil {
		return nil, err
	}
	traces, err := w.traces(ctx, id, mapped(found, func(c *store.Change) int64 { return c.Trace }))
	decoded := func(data string) record.Record {
		return (&known{Record: &store.Record{Data: data}}).decoded().Typed(s.Fields)
	}
	return mapped(found, func(c *store.Change) *record.Change {
		change := &record.Change{
			Kind: c.Kind, Record: decoded(c.Data), ID: s.row.Epoch + "-" + strconv.FormatInt(c.Number, 10), Target: id,
			Cursor: c.Number, RecordID: c.RecordID, At: c.At, Trace: traces[c.Trace],
		}
		if c.Before != "" {
			change.Before = new(decoded(c.Before))
		}
		return change
	}), err
}

// Runs gives a target's latest polls, the newest first. A run's cursor here is its Number.
func (w *Watcher) Runs(ctx context.Context, id string, q Query) iter.Seq2[*Run, error] {
	return inBatches(q, func(r *Run) int64 { return r.Number }, nil, func(after int64, limit int) ([]*Run, error) {
		if _, err := w.Store.Target(ctx, id); err != nil {
			return nil, err
		}
		return store.Runs[Run](ctx, w.Store, id, cmp.Or(after, math.MaxInt64), limit)
	})
}
