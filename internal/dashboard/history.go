package dashboard

import (
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/record"
)

// targetPage is one tab of a target: its records, changes or runs.
type targetPage struct {
	*target
	Tab                string
	Schedules, Formats []option
	// ReviewID is that of the review which the target waits for.
	ReviewID string
	Search   search
	Pager    pager
	Columns  []column
	Rows     []entry
	Runs     []*reweave.Run
}

// entry is a record, or a change to one.
type entry struct {
	Cells []cell
	Kind  label
	At    time.Time
	Path  string
}

// queryOf asks for one more than a page, to know whether another follows.
func queryOf(r *http.Request) reweave.Query {
	after, _ := strconv.ParseInt(r.Form.Get("after"), 10, 64)
	return reweave.Query{After: max(after, 0), Limit: pageSize + 1, Newest: true, Search: r.Form.Get("q")}
}

// pageAfter collects what queryOf asked for. It pages by cursor, so that the last page costs what the first does.
func pageAfter[T any](r *http.Request, items iter.Seq2[T, error], cursor func(T) int64) (page []T, p pager, err error) {
	if r.Form.Has("after") {
		p.Back, p.BackLabel = linkWith(r, "after", ""), "Newest"
	}
	for item, err := range items {
		if err != nil {
			return nil, p, err
		}
		if len(page) == pageSize {
			p.Next = linkWith(r, "after", strconv.FormatInt(cursor(page[pageSize-1]), 10))
			break
		}
		page = append(page, item)
	}
	p.Shown = number(len(page)) + " shown, the newest first"
	return page, p, nil
}

func (t *target) recordPath(id string) string { return t.Path() + "/records/" + url.PathEscape(id) }

func (d *dashboard) showRecords(w http.ResponseWriter, r *http.Request, t *target) error {
	records, p, err := pageAfter(r, d.engine.Records(r.Context(), t.Target, queryOf(r)), func(r *record.Tracked) int64 { return r.Cursor })
	if err != nil {
		return err
	}
	page := targetPage{target: t, Tab: "records", Search: searchOf(r, "Search records"), Pager: p, Columns: columnsOf(t.Fields)}
	for _, tracked := range records {
		page.Rows = append(page.Rows, entry{Cells: cellsOf(tracked.Record, page.Columns), At: tracked.FirstSeen, Path: t.recordPath(tracked.ID)})
	}
	return d.showTarget(w, r, page)
}

func (d *dashboard) showChanges(w http.ResponseWriter, r *http.Request, t *target) error {
	changes, p, err := pageAfter(r, d.engine.Changes(r.Context(), t.Target, queryOf(r)), func(c *record.Change) int64 { return c.Cursor })
	if err != nil {
		return err
	}
	kinds := map[record.ChangeKind]label{record.Added: {"Added", "good"}, record.Amended: {"Amended", "info"}, record.Removed: {"Removed", "bad"}}
	page := targetPage{target: t, Tab: "changes", Search: searchOf(r, "Search changes"), Pager: p, Columns: columnsOf(t.Fields)}
	for _, change := range changes {
		e := entry{Cells: cellsOf(change.Record, page.Columns), Kind: kinds[change.Kind], At: change.At, Path: t.recordPath(change.RecordID)}
		for i, c := range page.Columns {
			if was, amended := formerly(change, c.Name); amended {
				e.Cells[i].Was = tree.Shorten(was, cellRunes)
			}
		}
		page.Rows = append(page.Rows, e)
	}
	return d.showTarget(w, r, page)
}

// formerly returns what a field held before a change that amended it.
func formerly(change *record.Change, field string) (string, bool) {
	if change.Before == nil {
		return "", false
	}
	was := textOf(change.Before.Get(field))
	if was == textOf(change.Record.Get(field)) {
		return "", false
	}
	if was == "" {
		return "–", true
	}
	return was, true
}

func (d *dashboard) showRuns(w http.ResponseWriter, r *http.Request, t *target) error {
	runs, p, err := pageAfter(r, d.engine.Runs(r.Context(), t.Target, queryOf(r)), func(r *reweave.Run) int64 { return r.Number })
	if err != nil {
		return err
	}
	return d.showTarget(w, r, targetPage{target: t, Tab: "runs", Pager: p, Runs: runs})
}

func (d *dashboard) showTarget(w http.ResponseWriter, r *http.Request, page targetPage) error {
	if page.Health == record.Condition(record.NeedsReview) {
		reviews, err := d.engine.Reviews(r.Context())
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(reviews, func(review *reweave.Review) bool { return waitsFor(page.TargetStatus, review) }); at >= 0 {
			page.ReviewID = reviews[at].ID
		}
	}
	page.Schedules = schedules()
	page.Formats = []option{{"csv", "CSV"}, {"xlsx", "Excel"}, {"jsonl", "JSON Lines"}, {"parquet", "Parquet"}}
	return d.show(w, r, view{Template: "target.html", Section: "targets", Title: page.Target, Content: page})
}

func (d *dashboard) showRecord(w http.ResponseWriter, r *http.Request, t *target) error {
	tracked, err := d.engine.Record(r.Context(), t.Target, r.PathValue("record"))
	if err != nil {
		return err
	}
	content := struct {
		*record.Tracked
		Target *target
		Values []option
		// Frame is empty once the page has expired from the archive.
		Frame string
	}{Tracked: tracked, Target: t}
	for _, c := range tracked.Record {
		content.Values = append(content.Values, option{Label: c.Name, Value: textOf(c.Value)})
	}
	if _, err := d.engine.RecordPage(r.Context(), t.Target, tracked.ID); err == nil {
		content.Frame = t.recordPath(tracked.ID) + "/page"
	}
	return d.show(w, r, view{Template: "record.html", Section: "targets", Title: fmt.Sprint("A record of ", t.Target), Wide: true, Content: content})
}

func (d *dashboard) recordCopy(w http.ResponseWriter, r *http.Request, t *target) error {
	p, err := d.engine.RecordPage(r.Context(), t.Target, r.PathValue("record"))
	if err != nil {
		return err
	}
	return d.pageCopy(w, r, p)
}
