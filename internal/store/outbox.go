package store

import (
	"context"
	"encoding/json"
	"time"
)

// Delivery is how far one sink has got with one of a target's feeds.
type Delivery struct {
	Target, Key, Feed string
	Sink              json.RawMessage
	Untrusted         bool
	// The sink has the messages up to Delivered, and is to get those up to Owed.
	Delivered, Owed int64
	// Failures counts the tries in a row that failed, and Failure says why the last did.
	Failures int
	Failure  string
	RetryAt  time.Time
}

// Deliveries returns those of a target.
func (t *Tx) Deliveries(ctx context.Context, target string) ([]*Delivery, error) {
	return deliveriesWhere(ctx, t.tx, `target_id = $1`, target)
}

// Undelivered returns the deliveries that are behind: a target's, or with no target all.
func (s *Store) Undelivered(ctx context.Context, target string) ([]*Delivery, error) {
	if target == "" {
		return deliveriesWhere(ctx, s.queries, `delivered < owed`)
	}
	return deliveriesWhere(ctx, s.queries, `delivered < owed AND target_id = $1`, target)
}

func deliveriesWhere(ctx context.Context, from querier, condition string, args ...any) ([]*Delivery, error) {
	return collect(ctx, from, func(d *Delivery) []any {
		return []any{&d.Target, &d.Key, &d.Feed, (*[]byte)(&d.Sink), &d.Untrusted, &d.Delivered, &d.Owed, &d.Failures, &d.Failure, asTime{&d.RetryAt}}
	}, `SELECT target_id, sink_key, feed, sink, untrusted, delivered, owed, failures, failure, retry_at FROM outbox
		WHERE `+condition+` ORDER BY target_id, feed, sink_key`, args...)
}

// Owe saves what sinks are owed, and deletes the deliveries of sinks that are gone. It leaves a known sink's progress alone.
func (t *Tx) Owe(ctx context.Context, owed, gone []*Delivery) error {
	for _, d := range gone {
		if err := t.exec(ctx, `DELETE FROM outbox WHERE target_id = $1 AND sink_key = $2 AND feed = $3`, d.Target, d.Key, d.Feed); err != nil {
			return err
		}
	}
	return insertAll(ctx, t, `INSERT INTO outbox (target_id, sink_key, feed, sink, untrusted, delivered, owed, failures, failure, retry_at)`,
		`ON CONFLICT (target_id, sink_key, feed) DO UPDATE SET sink = excluded.sink, untrusted = excluded.untrusted, owed = excluded.owed`,
		owed, func(d *Delivery) []any {
			return []any{d.Target, d.Key, d.Feed, string(d.Sink), d.Untrusted, d.Delivered, d.Owed, 0, "", 0}
		})
}

// SaveProgress records a try at a delivery.
func (t *Tx) SaveProgress(ctx context.Context, d *Delivery) error {
	return t.exec(ctx, `UPDATE outbox SET delivered = $4, failures = $5, failure = $6, retry_at = $7
		WHERE target_id = $1 AND sink_key = $2 AND feed = $3 AND delivered <= $4`,
		d.Target, d.Key, d.Feed, d.Delivered, d.Failures, storable(d.Failure), d.RetryAt.UnixMilli())
}

const deliveryIsDue = `delivered < owed AND retry_at <= $1`

// ClaimDeliveries returns the target of each delivery that is due. Those that are not tried by until are due again.
func (t *Tx) ClaimDeliveries(ctx context.Context, now, until time.Time) ([]*string, error) {
	return collect(ctx, t.tx, itself[string], `UPDATE outbox SET retry_at = $2 WHERE `+deliveryIsDue+` RETURNING target_id`,
		now.UnixMilli(), until.UnixMilli())
}
