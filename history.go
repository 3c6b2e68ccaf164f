package reweave

import (
	"context"
	"iter"

	"github.com/reweave/reweave/internal/watch"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

type (
	// TargetStatus is a target at a glance: its Health and the Reason, its Records, LastRun, LastChange and NextRun,
	// its Counts of records over time, and the Backlog of its sinks.
	TargetStatus = watch.Status
	// Query picks records, changes or runs: those After a cursor, up to a Limit, the Newest first, that match a Search.
	Query = watch.Query
)

// Statuses returns the status of every target, by id.
func (e *Engine) Statuses(ctx context.Context) ([]*TargetStatus, error) {
	return watching(ctx, e, func(w *watch.Watcher) ([]*TargetStatus, error) { return w.Statuses(ctx) })
}

// Status returns a target's status, or ErrNotFound.
func (e *Engine) Status(ctx context.Context, target string) (*TargetStatus, error) {
	return watching(ctx, e, func(w *watch.Watcher) (*TargetStatus, error) { return w.Status(ctx, target) })
}

// Records gives a target's current records, in the order of their first sighting. To page, pass the last one's
// Cursor as After. An error ends it.
func (e *Engine) Records(ctx context.Context, target string, q Query) iter.Seq2[*record.Tracked, error] {
	return listing(ctx, e, target, q, (*watch.Watcher).Records)
}

// Changes gives what was added, amended and removed, in order. A reader who passes the last one's Cursor as After
// never misses a change. An error ends it.
func (e *Engine) Changes(ctx context.Context, target string, q Query) iter.Seq2[*record.Change, error] {
	return listing(ctx, e, target, q, (*watch.Watcher).Changes)
}

// Runs gives a target's latest polls, the newest first. To page, pass the last one's Number as After.
func (e *Engine) Runs(ctx context.Context, target string, q Query) iter.Seq2[*Run, error] {
	return listing(ctx, e, target, q, (*watch.Watcher).Runs)
}

func listing[T any](ctx context.Context, e *Engine, target string, q Query, list func(*watch.Watcher, context.Context, string, Query) iter.Seq2[T, error]) iter.Seq2[T, error] {
	state, err := e.state(ctx)
	if err != nil {
		return func(yield func(T, error) bool) { yield(*new(T), err) }
	}
	return list(e.watcher(state), ctx, target, q)
}

// RecordTable gives a target's records flat, for a download: its fields, then _id, _first_seen and _last_seen, and
// if traced is set the page and recipe that each was read with.
func (e *Engine) RecordTable(ctx context.Context, target string, q Query, traced bool) ([]schema.Field, iter.Seq2[record.Record, error], error) {
	state, err := e.state(ctx)
	if err != nil {
		return nil, nil, err
	}
	return e.watcher(state).Table(ctx, target, q, traced)
}

// Record returns one of a target's records, even if it has been removed, or ErrNotFound.
func (e *Engine) Record(ctx context.Context, target, id string) (*record.Tracked, error) {
	return watching(ctx, e, func(w *watch.Watcher) (*record.Tracked, error) { return w.Record(ctx, target, id) })
}

// RecordPage returns the archived page that a record was last read from, or ErrNotFound once it has expired.
func (e *Engine) RecordPage(ctx context.Context, target, id string) (*page.Page, error) {
	return watching(ctx, e, func(w *watch.Watcher) (*page.Page, error) { return w.Page(ctx, target, id) })
}
