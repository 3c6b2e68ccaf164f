package reweave_test

import (
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
)

func watchingEngine(tb testing.TB, db string) *reweave.Engine {
	tb.Helper()
	engine, err := reweave.New(reweave.Options{DB: db, NoRender: true, HTTP: reweave.HTTPOptions{Delay: reweave.NoDelay}})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := engine.Close(); err != nil {
			tb.Error(err)
		}
	})
	return engine
}

func collected[T any](tb testing.TB, items iter.Seq2[T, error]) (all []T) {
	tb.Helper()
	for item, err := range items {
		if err != nil {
			tb.Fatal(err)
		}
		all = append(all, item)
	}
	return all
}

// watched is one target, its site and its clock.
type watched struct {
	*testing.T
	*reweave.Engine
	target       *reweave.Target
	site, folder string
	db           string
	cursor       int64

	mu       sync.Mutex
	pages    map[string]string
	requests int
	now      time.Time
}

func watchOne(t *testing.T, settings string) *watched {
	return watchOn(t, filepath.Join(t.TempDir(), "state.db"), settings)
}

func watchOn(t *testing.T, db, settings string) *watched {
	w := &watched{T: t, Engine: watchingEngine(t, db), db: db, folder: t.TempDir(), pages: map[string]string{}, now: time.Now()}
	w.SetClock(w.clock)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		page, ok := w.pages[r.URL.RequestURI()]
		if r.URL.Path != "/robots.txt" {
			w.requests++
		}
		if !ok {
			out.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(out, page)
	}))
	t.Cleanup(server.Close)
	w.site = server.URL
	w.define(settings)
	return w
}

// define sets the target from its keys in YAML's braces, with SITE for the site's address.
func (w *watched) define(settings string) {
	w.Helper()
	path := filepath.Join(w.folder, "targets.yaml")
	w.must(os.WriteFile(path, []byte("notices: {"+strings.ReplaceAll(settings, "SITE", w.site)+"}"), 0o600))
	targets, err := reweave.LoadTargets(path)
	w.must(err)
	w.target = targets[0]
}

func (w *watched) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *watched) clock() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.now
}

func (w *watched) pass(d time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.now = w.now.Add(d)
}

func (w *watched) asked() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.requests
}

// serve sets a page, or with no text takes it away.
func (w *watched) serve(path, page string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pages[path] = page; page == "" {
		delete(w.pages, path)
	}
}

// noticeTable makes a page of rows such as "Acme Tools,Akron,40".
func noticeTable(rows ...string) string { return tableOf("Employer,City,Workers", rows...) }

func tableOf(header string, rows ...string) string {
	page := "<!doctype html><title>Notices</title><h1>Notices</h1><table><tr><th>" + strings.ReplaceAll(header, ",", "<th>")
	for _, row := range rows {
		page += "<tr><td>" + strings.ReplaceAll(row, ",", "<td>")
	}
	return page + "</table>"
}

func valuesOf(values record.Record) string {
	var texts []string
	for _, cell := range values {
		texts = append(texts, fmt.Sprint(cell.Value))
	}
	return strings.Join(texts, ",")
}

// poll polls a day later, and checks the outcome and the changes, such as "added Acme Tools,Akron,40".
func (w *watched) poll(outcome record.Condition, changes ...string) *reweave.Run {
	w.Helper()
	w.pass(24 * time.Hour)
	run, err := w.Poll(w.Context(), w.target)
	w.must(err)
	var got []string
	for _, c := range collected(w, w.Changes(w.Context(), w.target.ID, reweave.Query{After: w.cursor})) {
		got, w.cursor = append(got, string(c.Kind)+" "+valuesOf(c.Record)), c.Cursor
	}
	if run.Outcome != outcome || !slices.Equal(changes, anyChanges) && !slices.Equal(got, changes) {
		w.Fatalf("poll %d is %s (%s) with %q\nwant %s with %q", run.Number, run.Outcome, run.Reason, got, outcome, changes)
	}
	return run
}

var anyChanges = []string{"any"}

func (w *watched) records(q reweave.Query) []*record.Tracked {
	w.Helper()
	return collected(w, w.Records(w.Context(), w.target.ID, q))
}

func (w *watched) status() *reweave.TargetStatus {
	w.Helper()
	status, err := w.Status(w.Context(), w.target.ID)
	w.must(err)
	return status
}
