package watch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// harvest is what one poll found. Only validated pages add rows to it.
type harvest struct {
	*Watcher
	target  *Target
	secrets secrets
	at      time.Time
	run     *Run

	// before are the target's pages as they were, and parts those that this poll vouches for.
	before, parts map[string]*store.Part
	// unread are the parts that are known to be as they were, so their rows are not here.
	unread  map[string]bool
	digests map[string]*store.Part
	// lost has the sources with a page that was not validated.
	lost   map[string]bool
	fields []schema.Field
	rows   []*row
	// leftOut is the text of the rows that stand on the pages and gave no record.
	leftOut []string
	// traces are the new ones, and lastTrace the highest number so far.
	traces    []*store.Trace
	lastTrace int64
	// repeats counts each address's pages, and latest has the rows of the page before this one.
	repeats map[string]int
	latest  []*row
}

// row is a record as a page shows it now.
type row struct {
	record.Record
	data string
	part *store.Part
	// echo marks a row that ended the page before too, as when a listing moves on between two fetches.
	echo bool
	// id is set for a row that is a new record.
	key, id string
	// was is the stored record that it turns out to be.
	was *known
}

func (w *Watcher) newHarvest(ctx context.Context, t *Target, s *stored) (*harvest, error) {
	parts, err := w.Store.Parts(ctx, t.ID)
	h := &harvest{
		Watcher: w, target: t, at: w.Now().UTC().Truncate(time.Millisecond), lastTrace: s.Traces,
		before: map[string]*store.Part{}, parts: map[string]*store.Part{}, digests: map[string]*store.Part{},
		unread: map[string]bool{}, lost: map[string]bool{}, repeats: map[string]int{},
	}
	h.run = &Run{Target: t.ID, Number: s.row.Polls + 1, StartedAt: h.at, Status: record.Validated, Action: record.None}
	asksTheSame := s.Asked == t.question()
	for _, part := range parts {
		if h.before[part.Key] = part; part.Digest != "" && asksTheSame {
			h.digests[part.Digest] = part
		}
	}
	return h, err
}

// gather reads all of the target's URLs. An error is the store's or the context's.
func (h *harvest) gather(ctx context.Context, s *stored, scheduled bool) error {
	withoutSinks := *h.target
	withoutSinks.Sinks = nil
	filled := withoutSinks.rewritten(h.secrets.fill)
	if len(filled.Fields) == 0 && filled.Table == s.Table {
		filled.Fields = mapped(s.Fields, func(f schema.Field) schema.Field { f.Key = false; return f })
	}
	seen := func(_ context.Context, digest string) (bool, error) { return h.digests[digest] != nil, nil }
	for i, address := range filled.URLs {
		if i > 0 && filled.Crawls() {
			break // one crawl starts from all of them
		}
		origin := short([]byte(h.target.URLs[i]))
		h.latest = nil
		if h.secrets.err != nil {
			h.lose(origin, loop.Failed("", h.secrets.err.Error()))
			continue
		}
		for p, err := range h.Read(ctx, Reading{Target: filled, URL: address, Seen: seen, Mask: h.secrets.mask, Scheduled: scheduled}) {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err != nil { // such as a file that is gone: that is the target's health, and no reason to stop the others
				p.Result = loop.Failed("", err.Error())
			}
			if err := h.add(ctx, origin, p); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// mostRemarks keeps the notes and doubts of a thousand pages readable.
const mostRemarks = 10

func (h *harvest) note(text string) {
	if text = h.secrets.mask(text); len(h.run.Notes) < mostRemarks && !slices.Contains(h.run.Notes, text) {
		h.run.Notes = append(h.run.Notes, text)
	}
}

// lose records a page that was not validated. The run has the status of the worst.
func (h *harvest) lose(origin string, result *record.Result) {
	h.lost[origin], h.latest = true, nil
	h.run.Pages++
	h.run.Lost++
	order := []record.Status{record.Validated, record.Failed, record.NeedsReview, record.Blocked}
	if slices.Index(order, result.Status) > slices.Index(order, h.run.Status) {
		h.run.Status, h.run.Reason, h.run.URL = result.Status, h.secrets.mask(result.Reason), h.secrets.mask(result.URL)
		h.run.Doubts = result.Doubts[:min(len(result.Doubts), mostRemarks)]
	}
}

func (h *harvest) add(ctx context.Context, origin string, p source.Page) error {
	result := p.Result
	address := h.secrets.mask(result.URL)
	h.repeats[origin+address]++
	h.run.ModelCalls += result.ModelCalls
	if len(result.Records) > 0 && h.fields != nil && !slices.Equal(schema.Names(h.fields), schema.Names(result.Fields)) && result.Status == record.Validated {
		result = &record.Result{URL: result.URL, Status: record.NeedsReview, Reason: "this page has other columns than the first; name the fields"}
	}
	if result.Status != record.Validated {
		h.lose(origin, result)
		return nil
	}
	h.run.Pages++
	part := &store.Part{Key: short(fmt.Append(nil, origin, address, h.repeats[origin+address])), Source: origin, Digest: p.Digest, SeenAt: h.at}
	if p.Digest != "" { // a document may move, and another take its address
		part.Key += short([]byte(p.Digest))
	}
	if p.Unchanged {
		same := cmp.Or(h.before[part.Key], h.digests[p.Digest])
		if same == nil {
			h.lose(origin, loop.Failed(result.URL, "the page is unchanged, but its records are not stored"))
			return nil
		}
		kept := *same
		kept.Source, kept.SeenAt = origin, h.at
		h.parts[kept.Key], h.unread[kept.Key] = &kept, true
		return nil
	}
	h.remark(result)
	if result.Recipe != nil {
		part.Recipe = result.Recipe.ID + "@" + strconv.Itoa(result.Recipe.Version)
	}
	h.addRows(part, address, result)
	if old := h.before[part.Key]; old != nil && old.Content == part.Content && old.Recipe == part.Recipe {
		part.Trace = old.Trace // the page that is archived shows the same records
		return nil
	}
	return h.archive(ctx, part, p)
}

// remark keeps what a validated page says besides its records.
func (h *harvest) remark(result *record.Result) {
	order := []record.Action{record.None, record.Reused, record.Learned, record.Healed}
	if slices.Index(order, result.Action) > slices.Index(order, h.run.Action) {
		h.run.Action = result.Action
	}
	h.run.Recipe = cmp.Or(h.run.Recipe, result.Recipe)
	if h.run.Enrichment == nil {
		h.run.Enrichment = result.Enrichment
	}
	for _, note := range result.Notes {
		h.note(note)
	}
	h.run.Problems += len(result.Problems)
	for _, problem := range result.Problems {
		if strings.Contains(problem.Message, "left out") {
			h.leftOut = append(h.leftOut, folded(problem.Raw))
		}
	}
}

func (h *harvest) addRows(part *store.Part, address string, result *record.Result) {
	if len(result.Records) > 0 && h.fields == nil {
		h.fields = result.Fields
	}
	var content []byte
	rows := make([]*row, len(result.Records))
	for i, values := range result.Records {
		for j, cell := range values {
			if text, ok := cell.Value.(string); ok && cell.Name == schema.URLField {
				values[j].Value = h.secrets.mask(text)
			}
		}
		start := len(content)
		content = values.AppendJSON(content)
		rows[i] = &row{Record: values, data: string(content[start:]), part: part}
	}
	if h.target.Pages != 0 && part.Digest == "" {
		markEchoes(h.latest, rows)
	}
	part.Content, h.parts[part.Key] = short(append(content, address...)), part
	h.rows, h.latest = append(h.rows, rows...), rows
}

func markEchoes(before, rows []*row) {
	for n := min(len(before)-1, len(rows)); n > 0; n-- {
		if slices.EqualFunc(before[len(before)-n:], rows[:n], func(a, b *row) bool { return a.data == b.data }) {
			for _, r := range rows[:n] {
				r.echo = true
			}
			return
		}
	}
}

// archive keeps a page's bytes at once, so that a long listing is never in memory whole.
func (h *harvest) archive(ctx context.Context, part *store.Part, p source.Page) error {
	h.lastTrace++
	trace := &store.Trace{Number: h.lastTrace, Recipe: p.Result.Recipe, Page: store.PageRef{URL: h.secrets.mask(p.Result.URL), FetchedAt: h.at}}
	if part.Trace, h.traces = trace.Number, append(h.traces, trace); p.Fetched == nil {
		return nil
	}
	return h.Store.Write(ctx, func(tx *store.Tx) error {
		trace.Details = nil // the transaction may run twice
		for i, fetched := range append([]*page.Page{p.Fetched}, p.Details...) {
			ref, err := tx.Archive(ctx, fetched)
			if err != nil {
				return err
			}
			if ref.URL, ref.FinalURL = h.secrets.mask(ref.URL), h.secrets.mask(ref.FinalURL); i == 0 {
				trace.Page = *ref
			} else {
				trace.Details = append(trace.Details, *ref)
			}
		}
		return nil
	})
}

// vouchesFor reports whether every page of a source was read. One that the target no longer has may have become
// any of the others.
func (h *harvest) vouchesFor(origin string) bool {
	if len(h.lost) == 0 {
		return true
	}
	return !h.lost[origin] && slices.ContainsFunc(h.target.URLs, func(address string) bool { return short([]byte(address)) == origin })
}
