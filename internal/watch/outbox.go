package watch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/record"
)

const (
	// messagesAtOnce is how many messages are sent between two saves of a sink's progress.
	messagesAtOnce = 1000
	firstRetry     = 2 * time.Second
	longestRetry   = 10 * time.Minute
)

// Backlog is what one sink has yet to get.
type Backlog struct {
	Sink     string `json:"sink"`
	Feed     Feed   `json:"feed"`
	Messages int64  `json:"messages"`
	// Error is why the last try failed.
	Error string `json:"error,omitempty"`
}

// owe records that a target's sinks are owed everything up to its latest change and event. A new sink starts after
// the given numbers; one that takes another's place also gets what that one missed, so mending an address loses nothing.
func (s *stored) owe(ctx context.Context, tx *store.Tx, t *Target, changes, events int64) error {
	gone, err := tx.Deliveries(ctx, t.ID)
	if err != nil {
		return err
	}
	latest := map[Feed]int64{ChangeFeed: s.Changes, HealthFeed: s.Events}
	start := map[Feed]int64{ChangeFeed: changes, HealthFeed: events}
	var owed []*store.Delivery
	for _, place := range t.Sinks {
		definition, err := json.Marshal(place)
		if err != nil {
			return err
		}
		for _, feed := range place.feeds() {
			d := &store.Delivery{
				Target: t.ID, Key: hashOf([]string{place.File, place.Webhook, place.NATS, place.Subject}), Feed: string(feed),
				Sink: definition, Untrusted: t.Untrusted, Delivered: latest[feed], Owed: latest[feed],
			}
			if place.holdsTable() {
				// It holds every record, however late it joins, and starts afresh when their fields change.
				d.Key, d.Delivered = hashOf([]any{place.File, s.Reshaped}), 0
			}
			if same := func(other *store.Delivery) bool { return other.Key == d.Key && other.Feed == d.Feed }; !slices.ContainsFunc(owed, same) {
				owed, gone = append(owed, d), slices.DeleteFunc(gone, same)
			}
		}
	}
	for _, d := range gone {
		if place := (Sink{}); json.Unmarshal(d.Sink, &place) == nil && place.holdsTable() {
			continue
		}
		start[Feed(d.Feed)] = min(start[Feed(d.Feed)], d.Delivered)
	}
	for _, d := range owed {
		d.Delivered = min(d.Delivered, start[Feed(d.Feed)])
	}
	return tx.Owe(ctx, owed, gone)
}

func (w *Watcher) backlogs(ctx context.Context, id string) (map[string][]Backlog, error) {
	behind, err := w.Store.Undelivered(ctx, id)
	backlogs := map[string][]Backlog{}
	for _, d := range behind {
		var place Sink
		err = cmp.Or(err, json.Unmarshal(d.Sink, &place))
		backlogs[d.Target] = append(backlogs[d.Target], Backlog{withID(place.String(), d.Target), Feed(d.Feed), d.Owed - d.Delivered, d.Failure})
	}
	return backlogs, err
}

const outboxLock = "outbox:"

// deliver gives each of a target's sinks one try at all that it is owed, and returns what is left.
func (w *Watcher) deliver(ctx context.Context, id string) ([]Backlog, error) {
	if behind, err := w.Store.Undelivered(ctx, id); err != nil || len(behind) == 0 {
		return nil, err
	}
	unlock, err := w.Store.Lock(ctx, outboxLock+id)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return w.deliverLocked(ctx, id)
}

func (w *Watcher) deliverLocked(ctx context.Context, id string) ([]Backlog, error) {
	behind, err := w.Store.Undelivered(ctx, id)
	if err != nil {
		return nil, err
	}
	failures := make([]error, len(behind))
	var sending sync.WaitGroup
	for i, d := range behind { // side by side, so that a sink that hangs holds up no other
		sending.Go(func() { failures[i] = w.catchUp(ctx, d) })
	}
	sending.Wait()
	backlogs, err := w.backlogs(ctx, id)
	return backlogs[id], cmp.Or(errors.Join(failures...), err)
}

// catchUp sends until the sink has everything or fails. An error is the store's or the context's.
func (w *Watcher) catchUp(ctx context.Context, d *store.Delivery) error {
	for d.Delivered < d.Owed {
		var hidden secrets
		sent, failure := w.send(ctx, d, &hidden)
		if d.Delivered += sent; failure == nil {
			d.Failures, d.Failure, d.RetryAt = 0, "", w.Now().Add(claimFor)
		} else if ctx.Err() == nil {
			const enoughDoublings = 10
			d.RetryAt = w.Now().Add(min(firstRetry<<min(d.Failures, enoughDoublings), longestRetry))
			d.Failures, d.Failure = d.Failures+1, hidden.mask(failure.Error())
		}
		if d.Delivered >= d.Owed || ctx.Err() != nil {
			d.RetryAt = w.Now()
		}
		saving := context.WithoutCancel(ctx)
		if err := w.Store.Write(saving, func(tx *store.Tx) error { return tx.SaveProgress(saving, d) }); err != nil || failure != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return nil
}

// send gives a sink its next messages, and returns how many it took.
func (w *Watcher) send(ctx context.Context, d *store.Delivery, hidden *secrets) (int64, error) {
	var place Sink
	if err := json.Unmarshal(d.Sink, &place); err != nil {
		return 0, err
	}
	if !d.Untrusted {
		place = place.rewritten(hidden.fill)
	}
	if err := cmp.Or(hidden.err, place.validate(d.Untrusted)); err != nil {
		return 0, err
	}
	if format, _ := place.tableFormat(); format != "" {
		if err := w.writeTable(ctx, d.Target, withID(place.File, d.Target), format); err != nil {
			return 0, err
		}
		return d.Owed - d.Delivered, nil
	}
	messages, err := w.messages(ctx, d)
	if err != nil {
		return 0, err
	}
	if len(messages) == 0 {
		return 0, errors.New("the messages that it is owed are gone")
	}
	sent, err := w.feedTo(&place, d).Send(ctx, messages)
	return int64(sent), err
}

func (w *Watcher) feedTo(place *Sink, d *store.Delivery) sink.Feed {
	if place.File != "" {
		return sink.Log(withID(place.File, d.Target))
	}
	address, _ := url.Parse(place.Webhook + place.NATS) // it has been validated
	if place.NATS != "" && address.Port() == "" {
		address.Host = net.JoinHostPort(address.Hostname(), "4222")
	}
	trusted := address.Host
	if d.Untrusted {
		trusted = ""
	}
	if place.Webhook != "" {
		return &sink.Webhook{URL: place.Webhook, Secret: place.Secret, Headers: place.Headers, Batch: place.Batch, Transport: w.Web.Transport(trusted)}
	}
	return &sink.JetStream{
		URL: address.String(), Subject: withID(cmp.Or(place.Subject, sink.SubjectPrefix+targetMark+"."+d.Feed), d.Target), Credentials: place.Credentials,
		Dial: func(ctx context.Context, to string) (net.Conn, error) { return w.Web.Dial(ctx, to, trusted) },
	}
}

func (w *Watcher) messages(ctx context.Context, d *store.Delivery) ([]sink.Message, error) {
	limit := int(min(d.Owed-d.Delivered, messagesAtOnce))
	if Feed(d.Feed) == HealthFeed {
		events, err := w.Store.Events(ctx, d.Target, d.Delivered, limit)
		return mapped(events, func(e *record.Event) sink.Message {
			body, _ := json.Marshal(e) // plain data
			return sink.Message{ID: e.ID, Body: body}
		}), err
	}
	changes, err := w.changes(ctx, d.Target, d.Delivered, limit, false, nil)
	return mapped(changes, func(c *record.Change) sink.Message { return sink.Message{ID: c.ID, Body: c.AsRecord().AppendJSON(nil)} }), err
}

// writeTable replaces a file by a target's current records.
func (w *Watcher) writeTable(ctx context.Context, id, path string, format sink.Format) error {
	fields, rows, err := w.Table(ctx, id, Query{}, false)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	out, err := sink.Create(path, format, sink.Options{Fields: fields})
	if err != nil {
		return err
	}
	defer out.Discard()
	return WriteAll(out, fields, rows)
}
