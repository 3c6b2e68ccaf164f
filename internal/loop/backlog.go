package loop

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/reweave/reweave/internal/store"
)

const (
	// flushAfter is how much a killed process forgets: some statistics, and never a recipe or a review.
	flushAfter = time.Second
	// maxBatch is how many writes may wait before the page that adds one waits for them.
	maxBatch = 512
)

// backlog gathers what replays teach, and writes it in batches, so that a replayed page costs no write of its own.
type backlog struct {
	store *store.Store
	// flushing keeps batches in order.
	flushing sync.Mutex

	mu sync.Mutex
	// writing is the batch on its way to the store, and waiting the next.
	writing, waiting *batch
	timer            *time.Timer
	// failure is the first error of a flush that no caller waited for.
	failure error
}

type batch struct {
	versions     map[*version]bool
	templates    map[*template]bool
	histories    map[string][]*store.History
	observations []observation
}

type observation struct {
	source string
	health store.Health
}

func newBacklog(s *store.Store) *backlog {
	return &backlog{store: s, writing: newBatch(), waiting: newBatch()}
}

func newBatch() *batch {
	return &batch{versions: map[*version]bool{}, templates: map[*template]bool{}, histories: map[string][]*store.History{}}
}

// add notes that a version's memory has changed. A path widens its patterns, and a source gets the history.
func (b *backlog) add(v *version, path, source string, history *store.History) {
	widened := path != "" && v.template.cover(path)
	b.edit(func(next *batch) {
		next.versions[v] = true
		if widened {
			next.templates[v.template] = true
		}
		if source != "" {
			history.UpdatedAt = time.Now()
			others := slices.DeleteFunc(next.histories[source], func(h *store.History) bool { return h.RecipeID == history.RecipeID })
			next.histories[source] = append(others, history)
		}
	})
}

func (b *backlog) observe(source string, health store.Health) {
	b.edit(func(next *batch) { next.observations = append(next.observations, observation{source, health}) })
}

func (b *backlog) edit(change func(next *batch)) {
	b.mu.Lock()
	change(b.waiting)
	full := len(b.waiting.histories)+len(b.waiting.observations) >= maxBatch
	if b.timer == nil {
		b.timer = time.AfterFunc(flushAfter, b.flushUnwatched)
	}
	b.mu.Unlock()
	if full {
		b.flushUnwatched()
	}
}

func (b *backlog) flushUnwatched() {
	err := b.flush(context.Background())
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failure = cmp.Or(b.failure, err)
}

// histories returns a source's histories, written or not, the latest first. They are the caller's to change.
func (b *backlog) histories(ctx context.Context, source string) ([]*store.History, error) {
	var all []*store.History
	b.mu.Lock()
	for _, h := range slices.Concat(b.waiting.histories[source], b.writing.histories[source]) {
		all = append(all, clone(h))
	}
	b.mu.Unlock()
	stored, err := b.store.Histories(ctx, source)
	all = append(all, stored...)
	slices.SortStableFunc(all, func(a, b *store.History) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return all, err
}

func (b *backlog) flush(ctx context.Context) error {
	b.flushing.Lock()
	defer b.flushing.Unlock()
	b.mu.Lock()
	due, idle := b.waiting, b.timer == nil
	if !idle {
		b.timer.Stop()
		b.writing, b.waiting, b.timer = due, newBatch(), nil
	}
	b.mu.Unlock()
	if idle {
		return nil
	}
	ctx = context.WithoutCancel(ctx) // the batch is other pages' too
	err := b.store.Write(ctx, func(tx *store.Tx) error { return due.write(ctx, tx) })
	b.mu.Lock()
	b.writing = newBatch()
	b.mu.Unlock()
	return err
}

func (b *backlog) close(ctx context.Context) error {
	err := b.flush(ctx)
	b.mu.Lock()
	defer b.mu.Unlock()
	return errors.Join(b.failure, err)
}

// write goes through tables and rows in a fixed order, so that two processes never wait for each other's rows.
func (b *batch) write(ctx context.Context, tx *store.Tx) error {
	for _, v := range slices.SortedFunc(maps.Keys(b.versions), func(a, b *version) int {
		return cmp.Or(cmp.Compare(a.template.id, b.template.id), cmp.Compare(a.Number, b.Number))
	}) {
		if err := tx.SaveMemory(ctx, v.template.id, v.snapshot()); err != nil {
			return err
		}
	}
	for _, t := range slices.SortedFunc(maps.Keys(b.templates), func(a, b *template) int { return cmp.Compare(a.id, b.id) }) {
		if err := cover(ctx, tx, t.id, t.currentPatterns()...); err != nil {
			return err
		}
	}
	for _, source := range slices.Sorted(maps.Keys(b.histories)) {
		for _, history := range b.histories[source] {
			if err := tx.SaveHistory(ctx, source, history); err != nil {
				return err
			}
		}
	}
	slices.SortStableFunc(b.observations, func(a, b observation) int { return cmp.Compare(a.source, b.source) })
	for _, seen := range b.observations {
		if err := tx.Observe(ctx, seen.source, seen.health); err != nil {
			return err
		}
	}
	return nil
}

// cover widens a stored recipe's patterns.
func cover(ctx context.Context, tx *store.Tx, id string, paths ...string) error {
	return tx.ChangePatterns(ctx, id, func(stored []string) []string { return widen(stored, paths...) })
}
