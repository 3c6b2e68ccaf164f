package reweave_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/store/storetest"
	"github.com/reweave/reweave/record"
)

const (
	noticeFields = `fields: [employer, city, "workers:int"]`
	noticeTarget = `url: SITE/n, ` + noticeFields

	acme   = "Acme Tools,Akron,40"
	birch  = "Birch Foods,Kent,310"
	cedar  = "Cedar Glass,Lima,85"
	delta  = "Delta Freight,Dayton,120"
	elm    = "Elm Paper,Toledo,66"
	fresh  = record.Changed
	same   = record.Unchanged
	walled = record.Condition(record.Blocked)
)

func TestARecordKeepsItsIDThroughItsLife(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db string) {
		w := watchOn(t, db, noticeTarget)
		w.serve("/n", noticeTable(acme, birch, cedar))
		start := w.poll(fresh, "added "+acme, "added "+birch, "added "+cedar).StartedAt
		id := w.records(reweave.Query{})[0].ID
		w.serve("/n", noticeTable(cedar, birch, acme))
		w.poll(same)
		amended := noticeTable("Acme Tools,Akron,45", birch, cedar)
		w.serve("/n", amended)
		last := w.poll(fresh, "amended Acme Tools,Akron,45").StartedAt
		w.serve("/n", noticeTable(birch, cedar, delta))
		w.poll(fresh, "added "+delta, "removed Acme Tools,Akron,45")

		gone, err := w.Record(t.Context(), "notices", id)
		w.must(err)
		page, err := w.RecordPage(t.Context(), "notices", id)
		w.must(err)
		if !gone.Removed || !gone.FirstSeen.Equal(start) || !gone.LastSeen.Equal(last) || string(page.Body) != amended ||
			gone.Trace.Hash != store.Hash(page.Body) || gone.Trace.Recipe.Version != 1 {
			t.Errorf("the removed record is %+v, traced to %+v", gone, gone.Trace)
		}
		w.serve("/n", noticeTable(acme, birch, cedar, delta))
		w.poll(fresh, "added "+acme)
		latest := w.poll(same).StartedAt
		if back := w.records(reweave.Query{})[0]; back.ID != id || !back.FirstSeen.Equal(start) || !back.LastSeen.Equal(latest) {
			t.Errorf("it came back as %+v", back)
		}

		w.must(w.RemoveTarget(t.Context(), "notices"))
		if _, err := w.Archived(t.Context(), &reweave.ArchivedPage{Hash: gone.Trace.Hash}); !errors.Is(err, reweave.ErrNotFound) {
			t.Errorf("its page outlives the target: %v", err)
		}
	})
}

func TestWhatAPollAnnounces(t *testing.T) {
	const dated = "Employer,City,Workers,Date"
	others := []string{birch + ",2026-01-02", cedar + ",2026-01-03", delta + ",2026-01-04"}
	withOthers := func(rows ...string) string { return tableOf(dated, append(rows, others...)...) }
	tests := []struct {
		name, settings, before, after string
		want                          []string
	}{
		{"a duplicate comes", noticeTarget, noticeTable(acme, birch), noticeTable(acme, acme, birch), []string{"added " + acme}},
		{"a duplicate goes", noticeTarget, noticeTable(acme, acme, birch), noticeTable(birch, acme), []string{"removed " + acme}},
		{"one of two with a key is amended", `url: SITE/n, fields: [{name: employer, key: true}, city, "workers:int"]`,
			noticeTable(acme, "Acme Tools,Kent,7", birch), noticeTable("Acme Tools,Kent,9", birch), []string{"amended Acme Tools,Kent,9", "removed " + acme}},
		{"rows scroll off", noticeTarget + ", list: append", noticeTable(acme, birch, cedar), noticeTable(delta, acme, birch), []string{"added " + delta}},
		{"rows pass max_rows", noticeTarget + ", max_rows: 2", noticeTable(acme, birch, cedar), noticeTable(delta, acme, birch), []string{"added " + delta}},
		{"a row loses a required value", `url: SITE/n, multi_row: true, field_schema: {employer: str, city: str, workers: int}`,
			noticeTable(acme, birch, cedar, delta, elm), noticeTable("Acme Tools,Akron,TBD", birch, cedar, delta, elm), nil},
		{"a redesign changes letter case", noticeTarget, noticeTable(acme, birch, cedar),
			"<h1>Notices</h1><ul>" + strings.NewReplacer("(", `<li><b class=employer>`, ",", "</b> <i class=city>", ";", "</i> <span class=workers>").
				Replace("(ACME TOOLS,Akron;40(BIRCH FOODS,Kent;310(CEDAR GLASS,Lima;85"), nil},
		{"a name is corrected", `url: SITE/n`, withOthers("Acme Tols,Akron,40,2026-01-01"), withOthers(acme + ",2026-01-01"), []string{"amended " + acme + ",2026-01-01"}},
		{"a date is corrected", `url: SITE/n`, withOthers(acme + ",2026-01-01"), withOthers(acme + ",2026-01-09"), []string{"amended " + acme + ",2026-01-09"}},
		{"a name files again as its last entry goes", `url: SITE/n`, withOthers(acme + ",2026-01-01"), withOthers("Acme Tools,Akron,95,2026-06-01"),
			[]string{"added Acme Tools,Akron,95,2026-06-01", "removed " + acme + ",2026-01-01"}},
		{"all prices move", `url: SITE/n`, tableOf("Crop,Price,Date", "Wheat,210,2026-01-01", "Maize,180,2026-01-01"),
			tableOf("Crop,Price,Date", "Wheat,214,2026-01-02", "Maize,178,2026-01-02"), []string{"amended Wheat,214,2026-01-02", "amended Maize,178,2026-01-02"}},
		{"a rank is no key", `url: SITE/n`, tableOf("No,Employer,City", "1,Acme Tools,Akron", "2,Birch Foods,Kent"),
			tableOf("No,Employer,City", "1,Acme Tools,Akron", "2,Cedar Glass,Lima"), []string{"added 2,Cedar Glass,Lima", "removed 2,Birch Foods,Kent"}},
		{"a page is one record", `url: SITE/n, fields: [status, "workers:int"], multi_row: false`,
			"<h1>Plant</h1><dl><dt>Status<dd>Open<dt>Workers<dd>40</dl>", "<h1>Plant</h1><dl><dt>Status<dd>Closed<dt>Workers<dd>12</dl>", []string{"amended Closed,12"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			w := watchOne(t, tt.settings)
			w.serve("/n", tt.before)
			w.poll(fresh, anyChanges...)
			w.serve("/n", tt.after)
			switch {
			case strings.Contains(tt.name, "redesign"):
				w.poll(record.Repaired)
			case tt.want == nil:
				w.poll(same)
			default:
				w.poll(fresh, tt.want...)
			}
			w.poll(same)
			if kept := w.records(reweave.Query{}); len(kept) != w.status().Records {
				t.Errorf("it has %d records, and counts %d", len(kept), w.status().Records)
			}
		})
	}
}

func TestATokenOfTheVisitInEachLinkIsNoChange(t *testing.T) {
	for _, parameter := range []string{"?searchId", "?utm_source", ";jsessionid", "?version"} {
		listing := func(token string, workers int) string {
			rows := ""
			for i, name := range []string{"Acme Tools", "Birch Foods", "Cedar Glass"} {
				rows += fmt.Sprintf(`<tr><td><a href="/n/%d%s=%s">%s</a><td>%d`, i, parameter, token, name, 40+i*i*i/8*workers)
			}
			return "<table><tr><th>Employer<th>Workers" + rows + "</table>"
		}
		w := watchOne(t, `url: SITE/n, fields: [employer, "workers:int", "link:url"]`)
		w.serve("/n", listing("a81f3c", 5))
		w.poll(fresh, anyChanges...)
		w.serve("/n", listing("77be02", 5))
		if parameter == "?version" { // which is no token
			w.poll(fresh, anyChanges...)
			continue
		}
		w.poll(same)
		w.serve("/n", listing("c90d11", 9))
		if run := w.poll(fresh, anyChanges...); run.Amended != 1 || run.Added+run.Removed != 0 {
			t.Errorf("%s: got %+v", parameter, run)
		}
	}
}

func TestALostURLHoldsOnlyItsOwnRecords(t *testing.T) {
	w := watchOne(t, `url: [SITE/open, SITE/closed], `+noticeFields)
	w.serve("/open", noticeTable(acme, birch, elm))
	w.serve("/closed", noticeTable(cedar, delta))
	w.poll(fresh, anyChanges...)
	w.serve("/open", noticeTable(acme, elm))
	w.serve("/closed", "")
	w.poll(walled, "removed "+birch)
	w.serve("/open", noticeTable(acme, birch))
	w.serve("/closed", noticeTable(elm, cedar, delta))
	w.poll(fresh, "added "+birch) // and Elm has only moved
}

func TestPagedListing(t *testing.T) {
	const next = `<a rel=next href="/n?page=2">Next</a>`
	w := watchOne(t, noticeTarget+", pages: all")
	w.serve("/n", noticeTable(acme, birch)+next)
	w.serve("/n?page=2", noticeTable(cedar, delta))
	w.poll(fresh, anyChanges...)
	w.serve("/n?page=2", noticeTable(birch, cedar, delta)) // a row came in between the two fetches
	w.poll(same)
	w.serve("/n", noticeTable(elm, acme)+next)
	w.serve("/n?page=2", "")
	run, err := w.Poll(t.Context(), w.target)
	if w.must(err); run.Status == record.Validated || run.Removed > 0 {
		t.Fatalf("with a page lost: %+v", run)
	}
	w.serve("/n?page=2", noticeTable(birch, delta))
	w.poll(fresh, "added "+elm, "removed "+cedar)
}

func TestListedDocuments(t *testing.T) {
	w := watchOne(t, noticeTarget+", follow_all: report")
	index := func(names ...string) {
		page := "<h1>Reports</h1>"
		for _, name := range names {
			page += fmt.Sprintf(`<p><a href="/%s">Report %[1]s</a>`, name)
		}
		w.serve("/n", page)
	}
	w.serve("/a", noticeTable(acme, birch))
	w.serve("/b", noticeTable(cedar, delta))
	index("a", "b")
	w.poll(fresh, anyChanges...)
	w.poll(same)
	w.serve("/moved", noticeTable(acme, birch))
	w.serve("/a", noticeTable(elm, "Fern Dairy,Parma,19"))
	index("a", "moved", "b")
	w.poll(fresh, "added "+elm, "added Fern Dairy,Parma,19")
	w.poll(same)
	w.serve("/b", noticeTable(cedar, "Delta Freight,Dayton,130"))
	index("b", "moved")
	w.poll(fresh, "amended Delta Freight,Dayton,130", "removed "+elm, "removed Fern Dairy,Parma,19")
}

func TestEditingATargetAnnouncesNothing(t *testing.T) {
	w := watchOne(t, `url: SITE/n, fields: [employer, workers]`)
	w.serve("/n", noticeTable(acme, birch, cedar))
	w.serve("/moved", noticeTable(acme, birch, cedar))
	w.poll(fresh, anyChanges...)
	ids := func() (ids []string) {
		for _, r := range w.records(reweave.Query{}) {
			ids = append(ids, r.ID)
		}
		return ids
	}
	first := ids()
	for _, settings := range []string{
		`url: SITE/n, fields: [employer, "workers:int"]`,
		`url: SITE/n, fields: [employer, {name: city, key: true}, "workers:int"]`,
		`url: SITE/moved, fields: [{name: city, key: true}, "workers:int"]`,
	} {
		w.define(settings)
		if run, err := w.Poll(t.Context(), w.target); err != nil || run.Status != record.Validated {
			t.Fatal(run, err)
		}
		if w.poll(same); !slices.Equal(ids(), first) {
			t.Errorf("%s changed the ids", settings)
		}
	}
	w.serve("/moved", noticeTable("Acme Tools,Akron,41", birch, cedar))
	w.poll(fresh, "amended Akron,41")
}

func TestBackfillNeedsOnlyTheArchive(t *testing.T) {
	w := watchOne(t, `url: SITE/n, list: append, fields: [employer, "workers:int"]`)
	w.serve("/n", noticeTable(acme, birch, cedar))
	w.poll(fresh, anyChanges...)
	w.serve("/n", tableOf("Workers,City,Employer", "120,Dayton,Delta Freight", "66,Toledo,Elm Paper", "40,Akron,Acme Tools"))
	w.poll(record.Repaired, "added Delta Freight,120", "added Elm Paper,66")
	w.define(noticeTarget + ", list: append")
	asked := w.asked()
	outcome, err := w.Backfill(t.Context(), w.target)
	w.must(err)
	var got []string
	for _, r := range w.records(reweave.Query{}) {
		got = append(got, valuesOf(r.Record))
	}
	if want := []string{acme, birch, cedar, delta, elm}; !slices.Equal(got, want) || outcome.Filled != 5 || w.asked() != asked {
		t.Errorf("%+v gave %q, after %d requests", outcome, got, w.asked()-asked)
	}
	w.poll(same)
}

func TestBackfillFromDetailPages(t *testing.T) {
	w := watchOne(t, `url: SITE/n, detail: link, fields: [employer, "link:url", "workers:int"]`)
	var rows []string
	for i, row := range []string{acme, birch, cedar} {
		values := strings.Split(row, ",")
		rows = append(rows, fmt.Sprintf(`%s,<a href="/d/%d">More</a>`, values[0], i))
		w.serve(fmt.Sprint("/d/", i), fmt.Sprintf("<h1>Notice</h1><dl><dt>City<dd>%s<dt>Workers<dd>%s</dl>", values[1], values[2]))
	}
	w.serve("/n", tableOf("Employer,Link", rows...))
	w.poll(fresh, anyChanges...)
	w.define(`url: SITE/n, detail: link, fields: [employer, "link:url", "workers:int", city]`)
	asked := w.asked()
	outcome, err := w.Backfill(t.Context(), w.target)
	if w.must(err); w.records(reweave.Query{})[1].Record.Get("city") != "Kent" || w.asked() != asked {
		t.Errorf("%+v, after %d requests", outcome, w.asked()-asked)
	}
}

func TestArchivedPagesExpireButNotTheCurrentOne(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db string) {
		w := watchOn(t, db, noticeTarget+", list: append, keep_pages: 30d")
		for _, rows := range [][]string{{acme, birch}, {cedar, acme}, {delta, elm}} {
			w.serve("/n", noticeTable(rows...))
			w.poll(fresh, anyChanges...)
		}
		w.pass(40 * 24 * time.Hour)
		w.poll(same)
		for search, isKept := range map[string]bool{"cedar": false, "elm": true, "birch": true} { // the recipe was learned from Birch's
			r := w.records(reweave.Query{Search: search})[0]
			if _, err := w.RecordPage(t.Context(), "notices", r.ID); (err == nil) != isKept || r.Trace.Hash == "" {
				t.Errorf("the page of %s: %v", search, err)
			}
		}
	})
}

func TestSearchAndPaging(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db string) {
		w := watchOn(t, db, noticeTarget)
		w.serve("/n", noticeTable(acme, "ÉCLAIR 100% Foods,Kent,310", cedar, delta))
		w.poll(fresh, anyChanges...)
		for _, tt := range []struct {
			query reweave.Query
			want  []int64
		}{
			{reweave.Query{After: 1, Limit: 2}, []int64{2, 3}},
			{reweave.Query{Newest: true, Limit: 1}, []int64{4}},
			{reweave.Query{Newest: true, After: 3}, []int64{2, 1}},
			{reweave.Query{Search: "kent éclair"}, []int64{2}},
			{reweave.Query{Search: "%"}, []int64{2}},
			{reweave.Query{Search: "employer"}, nil},
		} {
			var records, changes []int64
			for _, r := range w.records(tt.query) {
				records = append(records, r.Cursor)
			}
			for _, c := range collected(t, w.Changes(t.Context(), "notices", tt.query)) {
				changes = append(changes, c.Cursor)
			}
			if !slices.Equal(records, tt.want) || !slices.Equal(changes, tt.want) {
				t.Errorf("%+v gives records %v and changes %v", tt.query, records, changes)
			}
		}
	})
}

func TestPollsAtOnceCountOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db string) {
		w := watchOn(t, db, noticeTarget)
		w.serve("/n", noticeTable(acme, birch))
		var polling sync.WaitGroup
		for range 4 {
			engine := watchingEngine(t, db)
			polling.Go(func() {
				if _, err := engine.Poll(t.Context(), w.target); err != nil {
					t.Error(err)
				}
			})
		}
		polling.Wait()
		w.poll(same, "added "+acme, "added "+birch)
		if runs := collected(t, w.Runs(t.Context(), "notices", reweave.Query{})); len(runs) != 5 || runs[0].Number != 5 {
			t.Errorf("%d runs are logged", len(runs))
		}
	})
}

func TestVariablesStayOutOfTheDatabase(t *testing.T) {
	const secret = "s3cret-of-the-api"
	t.Setenv("NOTICE_KEY", secret)
	w := watchOne(t, `url: "SITE/n?key=${NOTICE_KEY}", fields: [employer, city, _url], sinks: [{file: feed.jsonl, send: [changes, health]}]`)
	w.poll(walled)
	w.serve("/n?key="+secret, noticeTable(acme, birch))
	w.poll(fresh, anyChanges...)
	w.must(w.Close())
	for _, path := range []string{w.db, filepath.Join(w.folder, "feed.jsonl")} {
		data, err := os.ReadFile(path)
		if w.must(err); bytes.Contains(data, []byte(secret)) {
			t.Errorf("%s has the secret", filepath.Base(path))
		}
	}
}
