package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Target is a watched source's row. Its definition and state are the watcher's JSON.
type Target struct {
	ID, Epoch         string
	Definition, State json.RawMessage
	// Saved is false for a target that has only been polled. It is not scheduled, and each poll replaces its definition.
	Saved, Untrusted bool
	Polls            int64
	// NextRun is zero for never.
	NextRun time.Time
}

// Targets returns every target, by id.
func (s *Store) Targets(ctx context.Context) ([]*Target, error) {
	return targetsWhere(ctx, s.queries, `TRUE`)
}

// Target returns the target with that id.
func (s *Store) Target(ctx context.Context, id string) (*Target, error) {
	return targetOf(ctx, s.queries, id)
}

// Target returns the target with that id, and keeps other writers from it until the transaction ends.
func (t *Tx) Target(ctx context.Context, id string) (*Target, error) {
	if err := t.exec(ctx, `UPDATE targets SET polls = polls WHERE id = $1`, storable(id)); err != nil {
		return nil, err
	}
	return targetOf(ctx, t.tx, id)
}

func targetOf(ctx context.Context, from querier, id string) (*Target, error) {
	found, err := targetsWhere(ctx, from, `id = $1`, storable(id))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("target %q: %w", id, ErrNotFound)
	}
	return found[0], nil
}

func targetsWhere(ctx context.Context, from querier, condition string, args ...any) ([]*Target, error) {
	found, err := collect(ctx, from, func(t *Target) []any {
		return []any{&t.ID, &t.Epoch, (*[]byte)(&t.Definition), (*[]byte)(&t.State), &t.Saved, &t.Untrusted, &t.Polls, asTime{&t.NextRun}}
	}, `SELECT id, epoch, definition, state, saved, untrusted, polls, next_run_at FROM targets WHERE `+condition+` ORDER BY id`, args...)
	for _, t := range found {
		if t.NextRun.UnixMilli() == 0 {
			t.NextRun = time.Time{}
		}
	}
	return found, err
}

// EnsureTarget is Target, and makes an empty one where there is none.
func (t *Tx) EnsureTarget(ctx context.Context, id string) (*Target, error) {
	err := t.exec(ctx, `INSERT INTO targets (id, epoch, definition, saved, untrusted, state, polls, next_run_at, queued_until)
		VALUES ($1, $2, '{}', FALSE, TRUE, '{}', 0, 0, 0) ON CONFLICT (id) DO UPDATE SET polls = targets.polls`, id, NewID())
	if err != nil {
		return nil, err
	}
	return targetOf(ctx, t.tx, id)
}

// UpdateTarget writes a target that this transaction has read.
func (t *Tx) UpdateTarget(ctx context.Context, target *Target) error {
	var next int64
	if !target.NextRun.IsZero() {
		next = target.NextRun.UnixMilli()
	}
	return t.exec(ctx, `UPDATE targets SET definition = $2, saved = $3, untrusted = $4, state = $5, polls = $6,
		next_run_at = $7, queued_until = 0 WHERE id = $1`,
		target.ID, string(target.Definition), target.Saved, target.Untrusted, string(target.State), target.Polls, next)
}

// RemoveTarget deletes a target with all its records, changes and archived pages.
func (t *Tx) RemoveTarget(ctx context.Context, id string) error {
	if _, err := t.Target(ctx, id); err != nil {
		return err
	}
	err := t.releasePages(ctx, `target_id = $1`, id)
	for _, table := range []string{"runs", "traces", "parts", "records", "changes", "events", "outbox"} {
		if err == nil {
			err = t.exec(ctx, `DELETE FROM `+table+` WHERE target_id = $1`, id)
		}
	}
	return errors.Join(err, t.exec(ctx, `DELETE FROM targets WHERE id = $1`, id))
}

// HasWork reports, without taking a lock, whether ClaimTargets or ClaimDeliveries would find anything.
func (s *Store) HasWork(ctx context.Context, now time.Time) (bool, error) {
	found, err := collect(ctx, s.queries, itself[string],
		`SELECT id FROM targets WHERE `+targetIsDue+` UNION ALL SELECT target_id FROM outbox WHERE `+deliveryIsDue+` LIMIT 1`, now.UnixMilli())
	return len(found) > 0, err
}

const targetIsDue = `next_run_at > 0 AND next_run_at <= $1 AND queued_until <= $1`

// ClaimTargets returns the targets that are due. Those that no poll has settled by until are due again.
func (t *Tx) ClaimTargets(ctx context.Context, now, until time.Time) ([]*string, error) {
	return collect(ctx, t.tx, itself[string], `UPDATE targets SET queued_until = $2 WHERE `+targetIsDue+` RETURNING id`,
		now.UnixMilli(), until.UnixMilli())
}

// keptRuns is how many of a target's runs are kept. Its changes are kept for ever.
const keptRuns = 2000

// AddRun logs a poll.
func (t *Tx) AddRun(ctx context.Context, target string, number int64, run any) error {
	if err := t.exec(ctx, `INSERT INTO runs (target_id, number, run) VALUES ($1, $2, $3)`, target, number, asJSON{run}); err != nil || number <= keptRuns {
		return err
	}
	return t.exec(ctx, `DELETE FROM runs WHERE target_id = $1 AND number <= $2`, target, number-keptRuns)
}

// Runs returns a target's latest polls before a number, the newest first.
func Runs[R any](ctx context.Context, s *Store, target string, before int64, limit int) ([]*R, error) {
	return collect(ctx, s.queries, func(run *R) []any { return []any{asJSON{run}} },
		`SELECT run FROM runs WHERE target_id = $1 AND number < $2 ORDER BY number DESC LIMIT $3`, target, before, limit)
}
