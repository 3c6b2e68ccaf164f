package crawl

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/read"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// memory is what a crawl keeps of a URL from pass to pass.
type memory struct {
	Result  *record.Result `json:"result,omitempty"`
	Fields  []schema.Field `json:"fields,omitempty"`
	Reading *read.Reading  `json:"reading,omitempty"`
	// ETag, Modified and Body (a hash) tell whether the page is as it was. They are empty where it has to be read anyway.
	ETag     string `json:"etag,omitempty"`
	Modified string `json:"modified,omitempty"`
	Body     string `json:"body,omitempty"`
	// Links is null for a page whose links were not looked at.
	Links     []string `json:"links"`
	Canonical string   `json:"canonical,omitempty"`
	// LeadsTo is the other URL that this one redirects to.
	LeadsTo string `json:"leads_to,omitempty"`
	history
}

// history outlasts the passes in which a page was not validated.
type history struct {
	// Hashes are those of the last validated records, or of the text. Since has the pass that first saw each.
	Hashes []string `json:"hashes,omitempty"`
	Since  []int64  `json:"since,omitempty"`
	// These are the passes in which the page was first validated, last differed, and was found to be gone.
	Added   int64 `json:"added,omitempty"`
	Amended int64 `json:"amended,omitempty"`
	Removed int64 `json:"removed,omitempty"`
}

func memoryOf(row *store.CrawlPage) (*memory, error) {
	m := &memory{}
	data, err := row.Memory.Unpack()
	if err == nil && data != nil {
		err = json.Unmarshal(data, m)
	}
	if err != nil {
		return nil, fmt.Errorf("what is stored of %s: %w", row.URL, err)
	}
	return m, nil
}

func (m *memory) pack() (store.Packed, error) {
	data, err := json.Marshal(m)
	return store.Pack(data), err
}

func digest(data []byte) string { return store.Hash(data)[:20] }

// compare brings the history up to date with a validated result.
func (m *memory) compare(pass int64) {
	var hashes []string
	for _, r := range m.Result.Records {
		hashes = append(hashes, digest(r.AppendJSON(nil)))
	}
	if m.Reading != nil {
		hashes = []string{digest([]byte(m.Reading.Title + "\n" + m.Reading.Text))}
	}
	known := make(map[string]int64, len(m.Hashes))
	for i, hash := range m.Hashes {
		known[hash] = m.Since[i]
	}
	since, differs := make([]int64, len(hashes)), len(hashes) != len(m.Hashes)
	for i, hash := range hashes {
		if since[i] = known[hash]; since[i] == 0 {
			since[i], differs = pass, true
		}
	}
	if m.Added == 0 {
		m.Added = pass
	} else if differs {
		m.Amended = pass
	}
	m.Hashes, m.Since, m.Removed = hashes, since, 0
}

// leave notes that the page is gone, if it ever had anything.
func (h *history) leave(pass int64) {
	if h.Added > 0 {
		*h = history{Removed: pass}
	}
}

func (h *history) changeSince(baseline int64, outcome Outcome) record.ChangeKind {
	switch {
	case h.Removed > baseline:
		return record.Removed
	case outcome != Outcome(record.Validated):
	case h.Added > baseline:
		return record.Added
	case h.Amended > baseline:
		return record.Amended
	}
	return ""
}

// Page is what became of one URL.
type Page struct {
	// Cursor grows with each outcome of the crawl.
	Cursor  int64   `json:"cursor"`
	Outcome Outcome `json:"outcome"`
	// Change is empty for a page that is as it was at the crawl's Baseline, and for one that was not validated.
	Change record.ChangeKind `json:"change,omitempty"`
	// Result has all of the page's records. Only an outcome that is a record.Status comes with any.
	Result *record.Result `json:"result"`
	// Reading is the page's text, in a crawl that reads.
	Reading *read.Reading `json:"reading,omitempty"`
	// Fetched is there only for a plan that keeps pages.
	Fetched *page.Page `json:"-"`

	// fresh says of each record whether it is new since the baseline.
	fresh []bool
	// void marks a page that is not there, or that robots.txt has always forbidden.
	void bool
}

// Changed returns the Result with only those validated records that are new or amended since the crawl's Baseline.
func (p *Page) Changed() *record.Result {
	if !slices.Contains(p.fresh, false) {
		return p.Result
	}
	changed := *p.Result
	changed.Records, changed.Places = nil, nil
	for i, r := range p.Result.Records {
		if !p.fresh[i] {
			continue
		}
		if changed.Records = append(changed.Records, r); i < len(p.Result.Places) {
			changed.Places = append(changed.Places, p.Result.Places[i])
		}
	}
	return &changed
}

// IsTrouble reports whether the page failed, was blocked or needs review.
func (p *Page) IsTrouble() bool {
	return p.Result.Status != record.Validated && p.Outcome != OtherTemplate
}

// MayHoldRecords reports whether the page was read, or is one whose loss leaves the crawl's records incomplete.
func (p *Page) MayHoldRecords() bool { return p.Outcome == Outcome(p.Result.Status) && !p.void }

func isGone(result *record.Result) bool {
	return result.BlockedBy(page.ErrorPage) && (strings.Contains(result.Reason, "HTTP 404") || strings.Contains(result.Reason, "HTTP 410"))
}

func isForbidden(result *record.Result) bool {
	return result.BlockedBy(page.Robots) && !isHostFailure(result)
}

func pageOf(row *store.CrawlPage, baseline int64) (*Page, error) {
	m, err := memoryOf(row)
	if err != nil {
		return nil, err
	}
	p := &Page{Cursor: row.Number, Outcome: Outcome(row.Status), Result: m.Result, Reading: m.Reading}
	p.Change, p.Result.Fields = m.changeSince(baseline, p.Outcome), m.Fields
	p.void = row.Depth != sitemapDepth && (isGone(m.Result) || isForbidden(m.Result) && m.Added == 0)
	if p.Outcome == Duplicate {
		p.Result.Records, p.Result.Places, p.Result.Problems, p.Reading = nil, nil, nil, nil
		p.Result.Notes = []string{"duplicate: another URL leads to the same page"}
	}
	for i, r := range p.Result.Records {
		p.Result.Records[i] = r.Typed(m.Fields)
		p.fresh = append(p.fresh, p.Result.Status != record.Validated || m.Since[i] > baseline)
	}
	return p, nil
}

// Pages returns up to limit outcomes of a crawl's latest pass that come after a cursor. With its last one, the
// pass is delivered.
func (c *Crawler) Pages(ctx context.Context, id string, after int64, limit int) ([]*Page, error) {
	s, err := c.load(ctx, id)
	if err != nil {
		return nil, err
	}
	pages, err := c.pagesOf(ctx, s, after, limit)
	if err == nil && s.Phase == Finished && !s.Delivered && (len(pages) < limit || pages[limit-1].Cursor == s.Last) {
		err = c.Delivered(ctx, id, s.Pass)
	}
	return pages, err
}

func (c *Crawler) pagesOf(ctx context.Context, s *state, after int64, limit int) (pages []*Page, err error) {
	for after = max(after, s.First); len(pages) < limit && after < s.Last; {
		rows, err := c.Store.NumberedPages(ctx, s.ID, after, s.Last, limit-len(pages))
		if err != nil || len(rows) == 0 {
			return pages, err
		}
		for _, row := range rows {
			if after = row.Number; row.Lane != "" { // it is being tried again
				continue
			}
			p, err := pageOf(row, s.Baseline)
			if err != nil {
				return nil, err
			}
			pages = append(pages, p)
		}
	}
	return pages, nil
}
