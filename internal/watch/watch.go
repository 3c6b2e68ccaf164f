// Package watch follows sources over time. It polls targets, tells what was added, amended and removed, hands that
// to sinks, and keeps the schedule.
//
// A poll archives its pages first, and then commits records, changes, health and what each sink is owed in one
// transaction. Delivery comes after, so a crash repeats a message at worst.
package watch

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"time"

	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Watcher watches the targets of one store. It is safe for concurrent use, in any number of processes.
type Watcher struct {
	Store *store.Store
	// Web carries what goes to sinks.
	Web *web.Client
	// Read gives the pages that one of a target's URLs leads to.
	Read func(context.Context, Reading) iter.Seq2[source.Page, error]
	Now  func() time.Time
	// KeepPages is how long archived pages are kept, unless the target says. Zero is for ever.
	KeepPages Duration
}

// Reading asks for the pages of one of a target's URLs.
type Reading struct {
	// Target has its variables filled in, and so has URL.
	Target *Target
	URL    string
	// Seen is as in source.Job.
	Seen func(ctx context.Context, digest string) (bool, error)
	// Mask takes the variables' values out of a text that is to be stored.
	Mask func(string) string
	// Scheduled says that the circuit breaker applies.
	Scheduled bool
	// Archive, if it is set, has the only pages that may be read.
	Archive page.Driver
}

// state is what a target's polls have established.
type state struct {
	// Fields are those of the records. For a target that names none they are the discovered ones, and Table is
	// what they were discovered for.
	Fields []schema.Field `json:"fields,omitempty"`
	Table  string         `json:"table,omitempty"`
	// Reshaped counts how often the records have gained or lost fields.
	Reshaped int `json:"reshaped,omitempty"`
	// Inferred is the key that was chosen for a target that names none. KeyedBy is what the stored keys were made of.
	Inferred *key `json:"inferred,omitempty"`
	KeyedBy  *key `json:"keyed_by,omitempty"`
	// Settled is a hash of the last poll that lost no page. An equal one has nothing to compare.
	Settled string `json:"settled,omitempty"`
	// Asked is a hash of the schema and options of the last poll.
	Asked string `json:"asked,omitempty"`

	Records int   `json:"records"`
	Changes int64 `json:"changes"`
	Events  int64 `json:"events"`
	Traces  int64 `json:"traces"`

	LastRun   *Run      `json:"last_run,omitempty"`
	Validated time.Time `json:"validated,omitzero"`
	// Failures counts the polls in a row that were not validated. Announced is the condition of the last event.
	Failures  int              `json:"failures,omitempty"`
	Announced record.Condition `json:"announced,omitempty"`
	Polling   rhythm           `json:"polling,omitzero"`
	Changing  rhythm           `json:"changing,omitzero"`
	Counts    []Count          `json:"counts,omitempty"`
}

// stored is a target's row, decoded.
type stored struct {
	row    *store.Target
	target *Target
	state
}

func decodeRow(row *store.Target, err error) (*stored, error) {
	if err != nil {
		return nil, err
	}
	s := &stored{row: row, target: &Target{}}
	if err = json.Unmarshal(row.Definition, s.target); err == nil {
		err = json.Unmarshal(row.State, &s.state)
	}
	if err != nil {
		return nil, fmt.Errorf("stored target %q: %w", row.ID, err)
	}
	s.target.ID, s.target.Untrusted = row.ID, row.Untrusted
	return s, nil
}

func (w *Watcher) load(ctx context.Context, id string) (*stored, error) {
	return decodeRow(w.Store.Target(ctx, id))
}

func (s *stored) save(ctx context.Context, tx *store.Tx) (err error) {
	s.row.Untrusted = s.target.Untrusted
	if s.row.Definition, err = json.Marshal(s.target); err != nil {
		return err
	}
	if s.row.State, err = json.Marshal(s.state); err != nil {
		return err
	}
	return tx.UpdateTarget(ctx, s.row)
}

// Save stores and schedules targets that have been validated, and returns how many it saved. Unless it is to
// replace, it passes over those that are saved already. A target keeps its records and changes.
func (w *Watcher) Save(ctx context.Context, targets []*Target, replace bool) (saved int, err error) {
	err = w.Store.Write(ctx, func(tx *store.Tx) error {
		saved = 0 // the transaction may run twice
		for _, t := range targets {
			s, err := decodeRow(tx.EnsureTarget(ctx, t.ID))
			if err != nil {
				return err
			}
			if s.row.Saved && !replace {
				continue
			}
			s.target, s.row.Saved, s.row.NextRun = t, true, t.next(w.Now())
			if s.LastRun != nil && s.Asked == t.question() {
				s.row.NextRun = s.due(s.LastRun)
			} else if !s.row.NextRun.IsZero() {
				s.row.NextRun = w.Now()
			}
			if err := s.owe(ctx, tx, t, s.Changes, s.Events); err != nil {
				return err
			}
			if err := s.save(ctx, tx); err != nil {
				return err
			}
			saved++
		}
		return nil
	})
	return saved, err
}

// Pause takes a target off the schedule, or puts it on, which saves one that had only been polled.
func (w *Watcher) Pause(ctx context.Context, id string, paused bool) error {
	return w.edit(ctx, id, func(s *stored) {
		s.target.Paused, s.row.Saved = paused, true
		if s.row.NextRun = s.target.next(w.Now()); s.LastRun != nil {
			s.row.NextRun = s.due(s.LastRun)
		}
	})
}

func (w *Watcher) edit(ctx context.Context, id string, change func(*stored)) error {
	return w.Store.Write(ctx, func(tx *store.Tx) error {
		s, err := decodeRow(tx.Target(ctx, id))
		if err != nil {
			return err
		}
		change(s)
		return s.save(ctx, tx)
	})
}

// question is equal for two targets that ask the same of the same pages.
func (t *Target) question() string {
	return hashOf(Target{URLs: t.URLs, Schema: t.Typed(), Options: t.Options, CrawlOptions: t.CrawlOptions, List: t.List})
}

func hashOf(value any) string {
	text, _ := json.Marshal(value) // plain data
	return short(text)
}

const shortHash = 16

func short(text []byte) string { return store.Hash(text)[:shortHash] }

// Targets returns every target, by id.
func (w *Watcher) Targets(ctx context.Context) ([]*Target, error) {
	all, err := w.loadAll(ctx)
	return mapped(all, func(s *stored) *Target { return s.target }), err
}

func (w *Watcher) loadAll(ctx context.Context) ([]*stored, error) {
	rows, err := w.Store.Targets(ctx)
	if err != nil {
		return nil, err
	}
	all := make([]*stored, len(rows))
	for i, row := range rows {
		if all[i], err = decodeRow(row, nil); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Target returns the target with that id.
func (w *Watcher) Target(ctx context.Context, id string) (*Target, error) {
	s, err := w.load(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.target, nil
}

// Remove deletes a target with its records, changes and archived pages.
func (w *Watcher) Remove(ctx context.Context, id string) error {
	unlock, err := w.Store.Lock(ctx, pollLock+id)
	if err != nil {
		return err
	}
	defer unlock()
	return w.Store.Write(ctx, func(tx *store.Tx) error { return tx.RemoveTarget(ctx, id) })
}
