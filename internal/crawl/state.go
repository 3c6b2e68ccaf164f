package crawl

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/record"
)

// Phase is how far a crawl's latest pass has come.
type Phase string

// The phases.
const (
	Listing  Phase = "listing" // sitemaps are being read, and the first pages looked at
	Running  Phase = "running"
	Finished Phase = "finished"
	Stopped  Phase = "stopped"
)

// Outcome is what became of a URL: a record.Status, or one of those below.
type Outcome string

// The outcomes of URLs that give no records and are no trouble.
const (
	OtherTemplate Outcome = "other_template"
	Duplicate     Outcome = "duplicate" // another URL leads to the same page
	Followed      Outcome = "followed"  // it was fetched only for its links
	Unlisted      Outcome = "unlisted"  // the last pass had it, and this one has not
)

// Status says how a crawl's latest pass stands.
type Status struct {
	ID      string   `json:"id"`
	Sources []string `json:"sources"`
	Pass    int64    `json:"pass"`
	Phase   Phase    `json:"phase"`
	// Reason says why it has stopped.
	Reason string `json:"reason,omitempty"`
	// Found counts the URLs so far, and Done those of them that have an outcome. Outcomes adds up to Done.
	Found    int64             `json:"found"`
	Done     int64             `json:"done"`
	Outcomes map[Outcome]int64 `json:"outcomes"`
	// Changes counts pages.
	Changes map[record.ChangeKind]int64 `json:"changes"`
	// Limited says that the page limit kept some URLs out.
	Limited bool `json:"limited,omitempty"`
	// Baseline is the last pass whose results were all handed over. Changes count from it.
	Baseline   int64     `json:"baseline"`
	Notes      []string  `json:"notes,omitempty"`
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
}

// IsOver reports whether nothing more will come of the pass.
func (s *Status) IsOver() bool { return s.Phase == Finished || s.Phase == Stopped }

// state is a crawl as it is stored.
type state struct {
	Status
	// Delivered says that this pass's results have all been handed over.
	Delivered bool `json:"delivered,omitempty"`
	// Listed says that the seed lane is done, and Gaps that a sitemap or a page of links was lost.
	Listed bool `json:"listed,omitempty"`
	Gaps   bool `json:"gaps,omitempty"`
	// Position is the last place in the lanes that was given out. This pass's outcomes are numbered above First, up to Last.
	Position int64 `json:"position"`
	First    int64 `json:"first"`
	Last     int64 `json:"last"`

	definition string
}

func stateOf(row *store.Crawl) (*state, error) {
	s := &state{Status: Status{ID: row.ID}, definition: row.Definition}
	if err := json.Unmarshal([]byte(row.State), s); err != nil {
		return nil, fmt.Errorf("crawl %s: %w", row.ID, err)
	}
	return s, nil
}

func (s *state) note(text string) {
	const most = 20
	if len(s.Notes) < most && !slices.Contains(s.Notes, text) {
		s.Notes = append(s.Notes, text)
	}
}

func (c *Crawler) load(ctx context.Context, id string) (*state, error) {
	row, err := c.Store.Crawl(ctx, id)
	if err != nil {
		return nil, err
	}
	return stateOf(row)
}

// change runs edit in a transaction that has the crawl to itself, and saves the state as edit leaves it.
func (c *Crawler) change(ctx context.Context, id string, edit func(*store.Tx, *state) error) error {
	return c.Store.Write(ctx, func(tx *store.Tx) error {
		row, err := tx.LockCrawl(ctx, id)
		if err != nil {
			return err
		}
		s, err := stateOf(row)
		if err != nil {
			return err
		}
		if err := edit(tx, s); err != nil {
			return err
		}
		text, err := json.Marshal(s)
		if err != nil {
			return err
		}
		return tx.SaveCrawl(ctx, &store.Crawl{ID: id, Definition: s.definition, State: string(text)})
	})
}

// Status returns how a crawl stands, or store.ErrNotFound.
func (c *Crawler) Status(ctx context.Context, id string) (*Status, error) {
	s, err := c.load(ctx, id)
	if err != nil {
		return nil, err
	}
	return &s.Status, nil
}

// Statuses returns how every crawl stands, the latest first.
func (c *Crawler) Statuses(ctx context.Context) ([]*Status, error) {
	rows, err := c.Store.Crawls(ctx)
	all := make([]*Status, len(rows))
	for i, row := range rows {
		s, err := stateOf(row)
		if err != nil {
			return nil, err
		}
		all[i] = &s.Status
	}
	slices.SortFunc(all, func(a, b *Status) int { return b.StartedAt.Compare(a.StartedAt) })
	return all, err
}

// Stop ends a pass that is under way, in whatever process. It can be resumed.
func (c *Crawler) Stop(ctx context.Context, id, reason string) error {
	return c.change(ctx, id, func(tx *store.Tx, s *state) error {
		if !s.IsOver() {
			s.Phase, s.Reason = Stopped, reason
		}
		return tx.ResetLanes(ctx, id)
	})
}

// Remove deletes all that is stored of a crawl.
func (c *Crawler) Remove(ctx context.Context, id string) error {
	return c.Store.Write(ctx, func(tx *store.Tx) error {
		if _, err := tx.LockCrawl(ctx, id); err != nil {
			return err
		}
		return tx.RemoveCrawl(ctx, id)
	})
}

// Delivered notes that all the results of a finished pass have been handed over, so that the next one tells only what is new.
func (c *Crawler) Delivered(ctx context.Context, id string, pass int64) error {
	return c.change(ctx, id, func(_ *store.Tx, s *state) error {
		// A first pass that read nothing is nothing to compare with.
		counts := s.Baseline > 0 || s.Outcomes[Outcome(record.Validated)] > 0
		s.Delivered = s.Delivered || s.Pass == pass && s.Phase == Finished && counts
		return nil
	})
}
