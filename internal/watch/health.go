package watch

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Status is a target's health at a glance.
type Status struct {
	Target string `json:"target"`
	// Health is ok, waiting, stale or overdue, or else the status of the last poll. Reason says why it is not ok.
	Health record.Condition `json:"health"`
	Reason string           `json:"reason,omitempty"`
	// Records is how many it has, and Cursor is that of its latest change.
	Records       int       `json:"records"`
	Cursor        int64     `json:"cursor"`
	LastValidated time.Time `json:"last_validated,omitzero"`
	LastChange    time.Time `json:"last_change,omitzero"`
	// NextRun is zero for a target that is not scheduled.
	NextRun time.Time `json:"next_run,omitzero"`
	// Failures counts the polls in a row that were not validated.
	Failures int       `json:"failures"`
	Backlog  []Backlog `json:"backlog,omitempty"`
	// Key names the fields that tell its records apart. It is empty where each page is one record.
	Key     []string       `json:"key,omitempty"`
	Fields  []schema.Field `json:"fields,omitempty"`
	LastRun *Run           `json:"last_run,omitempty"`
	// Counts are its number of records at the first poll and at the latest ones that changed it.
	Counts []Count `json:"counts,omitempty"`
	// Saved is false for a target that has only been polled from a file.
	Saved bool `json:"saved"`
	// Definition is the target as it is stored, secrets and all.
	Definition *Target `json:"-"`
}

// Count is how many records a target had from some time on.
type Count struct {
	At      time.Time `json:"at"`
	Records int       `json:"records"`
}

// Statuses returns the status of every target, by id.
func (w *Watcher) Statuses(ctx context.Context) ([]*Status, error) {
	all, err := w.loadAll(ctx)
	if err != nil {
		return nil, err
	}
	backlogs, err := w.backlogs(ctx, "")
	return mapped(all, func(s *stored) *Status { return s.status(w.Now(), backlogs[s.row.ID]) }), err
}

// Status returns one target's status.
func (w *Watcher) Status(ctx context.Context, id string) (*Status, error) {
	s, err := w.load(ctx, id)
	if err != nil {
		return nil, err
	}
	backlogs, err := w.backlogs(ctx, id)
	return s.status(w.Now(), backlogs[id]), err
}

func (s *stored) status(now time.Time, backlog []Backlog) *Status {
	status := &Status{
		Target: s.row.ID, Health: record.Healthy, Records: s.Records, Cursor: s.Changes, LastValidated: s.Validated, LastChange: s.Changing.Last,
		NextRun: s.row.NextRun, Failures: s.Failures, Backlog: backlog, Fields: s.Fields, LastRun: s.LastRun, Counts: s.Counts,
		Saved: s.row.Saved, Definition: s.target,
	}
	if s.KeyedBy != nil {
		status.Key = s.KeyedBy.Fields
	}
	switch run := s.LastRun; {
	case s.isOverdue(now) && run == nil:
		status.Health, status.Reason = record.Overdue, "never polled; is a worker running?"
	case s.isOverdue(now):
		status.Health, status.Reason = record.Overdue, "not polled for "+spoken(now.Sub(run.StartedAt))+"; is the worker or cron job running?"
	case run == nil:
		status.Health = record.Waiting
	case run.Status != record.Validated:
		status.Health, status.Reason = record.Condition(run.Status), run.Reason
	case run.Outcome == record.Stale:
		status.Health, status.Reason = record.Stale, s.quietness(s.target, run.StartedAt)
	}
	return status
}

// grace is how late a poll may be, behind other work, before that is worth saying.
const grace = time.Hour

// isOverdue reports whether polls have stopped: by its schedule if it is saved, and else by how often they came.
func (s *stored) isOverdue(now time.Time) bool {
	if s.row.Saved {
		return !s.row.NextRun.IsZero() && now.Sub(s.row.NextRun) > grace
	}
	limit, known := s.Polling.limit()
	return known && now.Sub(s.Polling.Last) > max(limit, grace)
}

// quietness says why a target that is validated at that time is stale, or nothing.
func (s *state) quietness(t *Target, now time.Time) string {
	if len(s.Counts) == 0 {
		return ""
	}
	since := s.Changing.Last
	if since.IsZero() {
		since = s.Counts[0].At
	}
	quiet := now.Sub(since)
	if limit, known := s.Changing.limit(); t.StaleAfter == 0 && known && quiet > max(limit, grace) {
		return "no change for " + spoken(quiet) + "; it usually changes within " + spoken(s.Changing.usual())
	}
	if t.StaleAfter != 0 && quiet > time.Duration(t.StaleAfter) {
		return "no change for " + spoken(quiet) + ", which is over its stale_after of " + t.StaleAfter.String()
	}
	return ""
}

const keptCounts = 60

// observe takes in a run, gives it its outcome, and returns the events that it calls for. A condition is announced
// when it starts and when it ends, not at each poll.
func (s *stored) observe(t *Target, run *Run) (events []*record.Event) {
	at := run.StartedAt
	changed := run.Added+run.Amended+run.Removed > 0
	s.LastRun = run
	if s.Polling.tick(at); changed {
		s.Changing.tick(at)
	}
	if last := len(s.Counts) - 1; last < 0 && run.Lost < run.Pages || last >= 0 && s.Counts[last].Records != s.Records {
		s.Counts = append(s.Counts[max(0, len(s.Counts)+1-keptCounts):], Count{at, s.Records})
	}
	announce := func(condition record.Condition, reason string) {
		s.Events++
		text := t.ID + ": " + strings.ReplaceAll(string(condition), "_", " ")
		if reason != "" {
			text += " (" + reason + ")"
		}
		// Chat services take <!channel> and <url|label> for markup, and a reason may quote a page.
		text = strings.NewReplacer("<", "‹", ">", "›", "@", "@\u200b").Replace(text)
		id := s.row.Epoch + "-h" + strconv.FormatInt(s.Events, 10)
		events = append(events, &record.Event{Event: condition, ID: id, Target: t.ID, Cursor: s.Events, At: at, Reason: reason, Text: text})
	}

	trouble, reason := record.Condition(run.Status), run.Reason
	if s.Failures++; run.Status == record.Validated {
		s.Failures, s.Validated = 0, at
		if trouble, reason = "", s.quietness(t, at); reason != "" {
			trouble = record.Stale
		}
	}
	if run.Action == record.Healed {
		announce(record.Repaired, "the page has changed, and its recipe was repaired")
	}
	switch trouble {
	case s.Announced:
	case "":
		announce(record.Recovered, "")
	default:
		announce(trouble, reason)
	}
	switch s.Announced = trouble; {
	case trouble != "":
		if run.Outcome = trouble; trouble == record.Stale {
			run.Notes = append(run.Notes, reason)
		}
	case run.Action == record.Healed:
		run.Outcome = record.Repaired
	case changed:
		run.Outcome = record.Changed
	default:
		run.Outcome = record.Unchanged
	}
	return events
}

// rhythm is how often something happens.
type rhythm struct {
	Last time.Time `json:"last,omitzero"`
	// Gaps are the latest ones, and Longest is of all time, in seconds.
	Gaps    []int64 `json:"gaps,omitempty"`
	Longest int64   `json:"longest,omitempty"`
}

const (
	keptGaps   = 30
	fewestGaps = 4
	// longWeekend is the longest pause that a busy source is excused for having made before.
	longWeekend = 4 * day
)

func (r *rhythm) tick(now time.Time) {
	if gap := int64(now.Sub(r.Last).Seconds()); !r.Last.IsZero() && gap > 0 {
		r.Gaps, r.Longest = append(r.Gaps[max(0, len(r.Gaps)+1-keptGaps):], gap), max(r.Longest, gap)
	}
	r.Last = now
}

// usual is the gap that nine in ten stay within.
func (r *rhythm) usual() time.Duration {
	return time.Duration(slices.Sorted(slices.Values(r.Gaps))[len(r.Gaps)*9/10]) * time.Second
}

// limit returns the gap that is far longer than usual, once there is a usual.
func (r *rhythm) limit() (time.Duration, bool) {
	if len(r.Gaps) < fewestGaps {
		return 0, false
	}
	return max(3*r.usual(), min(2*time.Duration(r.Longest)*time.Second, longWeekend)), true
}

// spoken is a length of time in round words.
func spoken(d time.Duration) string {
	for _, unit := range []string{"days", "hours", "minutes"} {
		if size := unitOf(unit); d >= 2*size {
			return fmt.Sprintf("%d %s", d.Round(size)/size, unit)
		}
	}
	return fmt.Sprintf("%.0f seconds", d.Seconds())
}
