package store

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/reweave/reweave/record"
)

// Change is one entry of a target's change feed. Data and Before are records as JSON.
type Change struct {
	Number                 int64
	Kind                   record.ChangeKind
	RecordID, Data, Before string
	Trace                  int64
	At                     time.Time
}

// AddChanges appends to a target's feed. The caller has read the target in this transaction, and numbers them.
func (t *Tx) AddChanges(ctx context.Context, target string, changes []*Change) error {
	return insertAll(ctx, t, `INSERT INTO changes (target_id, number, kind, record_id, data, former, trace, made_at)`, ``, changes,
		func(c *Change) []any {
			return []any{target, c.Number, string(c.Kind), c.RecordID, c.Data, c.Before, c.Trace, c.At.UnixMilli()}
		})
}

// Changes returns a target's changes that follow a number, in order or else newest first. After zero is the start.
// It leaves out most of those that lack one of the words, which are in lower case; the caller checks the rest.
func (s *Store) Changes(ctx context.Context, target string, after int64, limit int, newest bool, words []string) ([]*Change, error) {
	condition := `number > $2 ORDER BY number`
	if newest {
		if condition = `number < $2 ORDER BY number DESC`; after == 0 {
			after = math.MaxInt64
		}
	}
	args := []any{target, after, limit}
	for _, word := range words {
		// Only ASCII has the same lower case everywhere, and only what JSON does not escape stands in it as it is.
		if !strings.ContainsFunc(word, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' }) {
			args = append(args, containing(word))
			condition = `LOWER(data) LIKE $` + strconv.Itoa(len(args)) + ` ESCAPE '!' AND ` + condition
		}
	}
	return collect(ctx, s.queries, func(c *Change) []any {
		return []any{&c.Number, &c.Kind, &c.RecordID, &c.Data, &c.Before, &c.Trace, asTime{&c.At}}
	}, `SELECT number, kind, record_id, data, former, trace, made_at FROM changes WHERE target_id = $1 AND `+condition+` LIMIT $3`, args...)
}

// AddEvents appends to a target's health events.
func (t *Tx) AddEvents(ctx context.Context, events []*record.Event) error {
	return insertAll(ctx, t, `INSERT INTO events (target_id, number, event)`, ``, events,
		func(e *record.Event) []any { return []any{e.Target, e.Cursor, asJSON{e}} })
}

// Events returns a target's health events that follow a number, in order.
func (s *Store) Events(ctx context.Context, target string, after int64, limit int) ([]*record.Event, error) {
	return collect(ctx, s.queries, func(e *record.Event) []any { return []any{asJSON{e}} },
		`SELECT event FROM events WHERE target_id = $1 AND number > $2 ORDER BY number LIMIT $3`, target, after, limit)
}
