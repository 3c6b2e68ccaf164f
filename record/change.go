package record

import "time"

// ChangeKind says what happened to a record.
type ChangeKind string

// The kinds of change.
const (
	Added   ChangeKind = "added"
	Amended ChangeKind = "amended"
	Removed ChangeKind = "removed"
)

// Change is one entry of a target's change feed.
type Change struct {
	Kind ChangeKind `json:"change"`
	// Record has the new values, and for a removal the last ones. Before is nil unless the record was amended.
	Record Record  `json:"record"`
	Before *Record `json:"before"`
	// ID is the same each time that this change is delivered, and no other message has it.
	ID     string `json:"id"`
	Target string `json:"target"`
	// Cursor numbers a target's changes from 1, without gaps.
	Cursor   int64     `json:"cursor"`
	RecordID string    `json:"record_id"`
	At       time.Time `json:"at"`
	Trace    *Trace    `json:"trace"`
}

// AsRecord returns the change with the keys and values of its JSON, for the writers of records.
func (c *Change) AsRecord() Record {
	var before, trace any
	if c.Before != nil {
		before = *c.Before
	}
	if t := c.Trace; t != nil {
		var recipe any
		if t.Recipe != nil {
			recipe = Record{{"id", t.Recipe.ID}, {"version", t.Recipe.Version}}
		}
		trace = Record{{"url", t.URL}, {"fetched_at", t.FetchedAt.Format(time.RFC3339Nano)}, {"hash", t.Hash}, {"recipe", recipe}}
	}
	return Record{
		{"change", string(c.Kind)}, {"record", c.Record}, {"before", before}, {"id", c.ID}, {"target", c.Target},
		{"cursor", c.Cursor}, {"record_id", c.RecordID}, {"at", c.At.Format(time.RFC3339Nano)}, {"trace", trace},
	}
}

// Tracked is a record of a target, followed from poll to poll.
type Tracked struct {
	ID        string    `json:"id"`
	Record    Record    `json:"record"`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
	Removed   bool      `json:"removed,omitempty"`
	Trace     *Trace    `json:"trace"`
	// Cursor is its place among the target's records, which stand in the order of their first sighting.
	Cursor int64 `json:"cursor"`
}

// Trace says which bytes a record was read from, when, and by what.
type Trace struct {
	URL       string    `json:"url"`
	FetchedAt time.Time `json:"fetched_at"`
	// Hash is the SHA-256 of the page's body, and names it in the archive.
	Hash   string     `json:"hash"`
	Recipe *RecipeRef `json:"recipe"`
}

// Condition is a target's health in one word.
type Condition string

// The conditions. A poll that was not validated has its Status as its condition.
const (
	Healthy   Condition = "ok"
	Waiting   Condition = "waiting" // it has not been polled yet
	Stale     Condition = "stale"   // it answers, but has been quiet far longer than is usual for it
	Overdue   Condition = "overdue" // nothing is polling it
	Changed   Condition = "new"     // a poll found changes
	Unchanged Condition = "unchanged"
	Repaired  Condition = "healed"
	Recovered Condition = "recovered" // an event: it is well again
)

// Event says that a target's health has changed.
type Event struct {
	Event  Condition `json:"event"`
	ID     string    `json:"id"`
	Target string    `json:"target"`
	// Cursor numbers a target's events from 1, without gaps.
	Cursor int64     `json:"cursor"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason,omitempty"`
	// Text is the whole event as a sentence, under the key that chat services show.
	Text string `json:"text"`
}
