package store

import (
	"context"
	"fmt"
	"time"
)

// Crawl is a stored crawl. Its two texts are JSON of the caller's.
type Crawl struct {
	ID, Definition, State string
}

func crawlColumns(c *Crawl) []any { return []any{&c.ID, &c.Definition, &c.State} }

func oneCrawl(ctx context.Context, from querier, query, id string) (*Crawl, error) {
	found, err := collect(ctx, from, crawlColumns, query, storable(id))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("crawl %q: %w", id, ErrNotFound)
	}
	return found[0], nil
}

// Crawl returns one crawl.
func (s *Store) Crawl(ctx context.Context, id string) (*Crawl, error) {
	return oneCrawl(ctx, s.queries, `SELECT id, definition, state FROM crawls WHERE id = $1`, id)
}

// Crawls returns every crawl.
func (s *Store) Crawls(ctx context.Context) ([]*Crawl, error) {
	return collect(ctx, s.queries, crawlColumns, `SELECT id, definition, state FROM crawls`)
}

// AddCrawl makes a crawl with an empty state, unless it is there.
func (t *Tx) AddCrawl(ctx context.Context, id string) error {
	return t.exec(ctx, `INSERT INTO crawls (id, definition, state) VALUES ($1, '', '{}') ON CONFLICT (id) DO NOTHING`, id)
}

// LockCrawl returns a crawl, and keeps all other writers from it until the transaction ends. Every change to a
// crawl's lanes and pages comes after it.
func (t *Tx) LockCrawl(ctx context.Context, id string) (*Crawl, error) {
	query := `SELECT id, definition, state FROM crawls WHERE id = $1`
	if !t.sqlite {
		query += ` FOR UPDATE`
	}
	return oneCrawl(ctx, t.tx, query, id)
}

// SaveCrawl replaces a crawl's texts.
func (t *Tx) SaveCrawl(ctx context.Context, c *Crawl) error {
	return t.exec(ctx, `UPDATE crawls SET definition = $2, state = $3 WHERE id = $1`, c.ID, c.Definition, c.State)
}

// RemoveCrawl deletes a crawl with its lanes and pages.
func (t *Tx) RemoveCrawl(ctx context.Context, id string) error {
	for _, rows := range []string{`crawl_pages WHERE crawl_id`, `crawl_lanes WHERE crawl_id`, `crawls WHERE id`} {
		if err := t.exec(ctx, `DELETE FROM `+rows+` = $1`, id); err != nil {
			return err
		}
	}
	return nil
}

// Lane is a share of one host's pages in a crawl.
type Lane struct {
	Name    string
	Pending int64
	// Turn names the one job that may work on the lane, which last showed life at AliveAt.
	Turn    string
	AliveAt time.Time
	// Failures counts the pages in a row that the host failed to serve. It is left alone until RestUntil.
	Failures  int
	RestUntil time.Time
}

const selectLanes = `SELECT name, pending, turn, alive_at, failures, rest_until FROM crawl_lanes WHERE crawl_id = $1 `

func laneColumns(l *Lane) []any {
	return []any{&l.Name, &l.Pending, &l.Turn, asTime{&l.AliveAt}, &l.Failures, asTime{&l.RestUntil}}
}

func laneAtTurn(ctx context.Context, from querier, query string, args ...any) (*Lane, error) {
	found, err := collect(ctx, from, laneColumns, query, args...)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// Lane returns a lane, or nil if that is no longer its turn.
func (t *Tx) Lane(ctx context.Context, crawl, name, turn string) (*Lane, error) {
	return laneAtTurn(ctx, t.tx, selectLanes+`AND name = $2 AND turn = $3`, crawl, name, turn)
}

// TouchLane says that a lane's job is alive. It returns the lane, or nil if that is no longer its turn.
func (s *Store) TouchLane(ctx context.Context, crawl, name, turn string) (*Lane, error) {
	return laneAtTurn(ctx, s.queries, `UPDATE crawl_lanes SET alive_at = $4 WHERE crawl_id = $1 AND name = $2 AND turn = $3
		RETURNING name, pending, turn, alive_at, failures, rest_until`, crawl, name, turn, time.Now().UnixMilli())
}

// WaitingLanes returns the lanes that have pages to do and no job.
func (t *Tx) WaitingLanes(ctx context.Context, crawl string) ([]*Lane, error) {
	return collect(ctx, t.tx, laneColumns, selectLanes+`AND turn = '' AND pending > 0`, crawl)
}

// SaveLanes adds lanes, or replaces all of them but their Pending, which is added to the stored one.
func (t *Tx) SaveLanes(ctx context.Context, crawl string, lanes ...*Lane) error {
	return t.putLanes(ctx, crawl, lanes,
		`, turn = excluded.turn, alive_at = excluded.alive_at, failures = excluded.failures, rest_until = excluded.rest_until`)
}

// GrowLanes adds each lane's Pending to the stored one's, and makes the lanes that are new.
func (t *Tx) GrowLanes(ctx context.Context, crawl string, lanes ...*Lane) error {
	return t.putLanes(ctx, crawl, lanes, ``)
}

func (t *Tx) putLanes(ctx context.Context, crawl string, lanes []*Lane, replaced string) error {
	return insertAll(ctx, t, `INSERT INTO crawl_lanes (crawl_id, name, pending, turn, alive_at, failures, rest_until)`,
		`ON CONFLICT (crawl_id, name) DO UPDATE SET pending = crawl_lanes.pending + excluded.pending`+replaced,
		lanes, func(l *Lane) []any {
			return []any{crawl, l.Name, l.Pending, l.Turn, l.AliveAt.UnixMilli(), l.Failures, l.RestUntil.UnixMilli()}
		})
}

// ResetLanes takes every lane from its job, and forgets its failures.
func (t *Tx) ResetLanes(ctx context.Context, crawl string) error {
	return t.exec(ctx, `UPDATE crawl_lanes SET turn = '', failures = 0, rest_until = 0 WHERE crawl_id = $1`, crawl)
}

// RemoveLanes deletes all of a crawl's lanes.
func (t *Tx) RemoveLanes(ctx context.Context, crawl string) error {
	return t.exec(ctx, `DELETE FROM crawl_lanes WHERE crawl_id = $1`, crawl)
}

// SilentTurns returns the turns whose jobs have shown no life since a time, be they dead or waiting in the queue.
func (s *Store) SilentTurns(ctx context.Context, since time.Time) (map[string]bool, error) {
	found, err := collect(ctx, s.queries, itself[string], `SELECT turn FROM crawl_lanes WHERE turn <> '' AND pending > 0 AND alive_at < $1`, since.UnixMilli())
	turns := map[string]bool{}
	for _, turn := range found {
		turns[*turn] = true
	}
	return turns, err
}
