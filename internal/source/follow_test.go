package source

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

func TestFollowPicksTheNewest(t *testing.T) {
	for name, index := range map[string]string{
		"by year":           `<a href=/a.csv>WARN report 2024</a><a href=/new.csv>WARN Report 2026</a><a href=/b.csv>WARN report 2025</a>`,
		"by month":          `<a href=/a.csv>WARN report, May 2026</a><a href=/new.csv>WARN report, October 2026</a>`,
		"by quarter":        `<a href=/new.csv>WARN report 2026 Q2</a><a href=/a.csv>WARN report Q1 2026</a>`,
		"by file name":      `<a href="/old.csv?f=WARNReport_2026-01-09">Download</a><a href="/new.csv?f=WARNReport_2026-02-01">Download</a>`,
		"by the row":        `<table><tr><td>WARN report 2025<td><a href=/a.csv>Get</a><tr><td>WARN report 2026<td><a href=/new.csv>Get</a></table>`,
		"not by the upload": `<a href=/2026/05/a.csv>WARN report 2019</a><a href=/new.csv>WARN report 2025</a>`,
		"the undated one":   `<a href=/a.csv>WARN report 2025</a><a href=/new.csv>WARN report</a>`,
		"not the menu":      `<nav><a href=/menu>WARN reports</a></nav><a href=/new.csv>WARN report 2025</a>`,
		"the better format": `<a href=/a.pdf>WARN report 2026 (PDF)</a><a href=/new.csv>WARN report 2026 (CSV)</a>`,
		"in embedded JSON":  `<p>Files</p><script id=d type=application/json>{"files":[{"title":"WARN report 2025","url":"/a.csv"},{"title":"WARN report 2026","url":"\/new.csv"}]}</script>`,
		"in a JSON index":   `{"resources":[{"name":"WARN report","url":"/new.csv"},{"name":"Guide","url":"/a.csv"}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, pageMap{"/": index, "/new.csv": csv(1, 4), "/new.csv?f=WARNReport_2026-02-01": csv(1, 4)})
			want(t, s.read(s.job("/", Options{Follow: []string{"warn report"}})), record.Validated, "", 4)
		})
	}
}

func TestFollowSaysWhenItCannotTell(t *testing.T) {
	s := newSite(t, pageMap{"/": `<a href=/a.csv>Report North</a> <a href=/b.csv>Report South</a>`, "/a.csv": csv(1, 4)})
	want(t, s.read(s.job("/", Options{Follow: []string{"report"}})), record.NeedsReview, "none is the newest", 4)
	want(t, s.read(s.job("/", Options{Follow: []string{"budget"}})), record.Failed, `"Report North"`, 0)
}

func TestALinkReachesNoOtherPrivateHostOrFile(t *testing.T) {
	other := newSite(t, pageMap{"/a.csv": csv(1, 4)})
	s := newSite(t, pageMap{"/": `<a href="` + other.url + `/a.csv">host</a> <a href="file:///nowhere.csv">file</a>` +
		`<form action="` + other.url + `/a.csv"><input name=q></form>`})
	for _, options := range []Options{{Follow: []string{"host"}}, {Follow: []string{"file"}}, {FollowAll: "host"}, {FollowAll: "file"}, {Form: []string{"q=1"}}} {
		want(t, s.read(s.job("/", options)), record.Blocked, "private_address", 0)
	}
	if len(other.asked) > 0 {
		t.Errorf("the other host was asked for %v", other.asked)
	}
}

func TestWhatALinkInherits(t *testing.T) {
	web := &visit{req: page.Request{URL: "https://ann:pw@example.org/", Trusted: "example.org", Header: http.Header{"X-Key": {"k"}}}}
	if req, _ := web.linkRequest("https://example.org/b"); req.Header.Get("X-Key") != "k" || req.URL != "https://ann:pw@example.org/b" {
		t.Errorf("the same origin got %+v", req)
	}
	if req, _ := web.linkRequest("https://example.net/b"); req.Header != nil || req.URL != "https://example.net/b" || req.Trusted != "example.org" {
		t.Errorf("another origin got %+v", req)
	}
	saved := &visit{req: page.Request{URL: "file:///data/saved/index.html"}}
	for address, allowed := range map[string]bool{
		"file:///data/saved/2026/a.csv": true, "file:///data/saved2/a.csv": false, "file:///data/saved/%2e%2e/a.csv": false,
	} {
		if _, err := saved.linkRequest(address); (err == nil) != allowed {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestExportOf(t *testing.T) {
	const sheets = "https://docs.google.com/spreadsheets/"
	for address, want := range map[string]string{
		sheets + "d/ID/edit?usp=sharing":      sheets + "d/ID/export?format=xlsx",
		sheets + "u/0/d/ID/edit#gid=7":        sheets + "d/ID/export?format=csv&gid=7",
		sheets + "d/e/2PACX/pubhtml?gid=7":    sheets + "d/e/2PACX/pub?output=csv&gid=7",
		sheets + "d/ID/export?format=tsv":     sheets + "d/ID/export?format=tsv",
		sheets + "d/e/2PACX/pub?output=csv":   sheets + "d/e/2PACX/pub?output=csv",
		"https://example.org/google.com/d/ID": "https://example.org/google.com/d/ID",
	} {
		if got := exportOf(address); got != want {
			t.Errorf("%s: got %s", address, got)
		}
	}
}

func TestDocuments(t *testing.T) {
	site := pageMap{
		"/":      `<ul class=files><li><a href=/a.csv>Report 2024</a> <a href=/a.pdf>Report 2024</a><li><a href=/b.csv>Report 2025</a></ul><a href=/about>About</a>`,
		"/api":   `{"data":{"items":[{"file":"/a.csv"},{"file":"b.csv"},{"file":"/copy.csv"}]}}`,
		"/paged": `<a href=/a.csv>Report 2024</a> <a href=/older>Next</a>`, "/older": `<a href=/b.csv>Report 2025</a>`,
		"/a.csv": csv(1, 4), "/copy.csv": csv(1, 4), "/b.csv": csv(5, 8),
	}
	s := newSite(t, site)
	want(t, s.read(s.job("/", Options{FollowAll: "report"})), record.Validated, "", 8)
	want(t, s.read(s.job("/", Options{Driver: multiDocument, LinkSelector: ".files li"})), record.Validated, "", 8)
	want(t, s.read(s.job("/api", Options{Driver: multiDocument, ResultsPath: "data.items", FragmentField: "file"})), record.Validated, "", 8)
	want(t, s.read(s.job("/paged", Options{FollowAll: "report", Pages: AllPages})), record.Validated, "", 8)
}

func TestADocumentIsSeenByItsContentOnceItIsStored(t *testing.T) {
	site := pageMap{"/": `<a href=/a.csv>Report A</a> <a href=/b.csv>Report B</a>`, "/a.csv": csv(1, 4), "/b.csv": "403"}
	s, stored := newSite(t, site), map[string]bool{}
	poll := func() (records, unchanged int) {
		job := s.job("/", Options{FollowAll: "report"})
		job.Seen = func(_ context.Context, digest string) (bool, error) { return stored[digest], nil }
		for _, p := range s.pages(job) {
			if (p.Digest != "") != (p.Result.Status == record.Validated) {
				t.Errorf("%s is %s, with digest %q", p.Result.URL, p.Result.Status, p.Digest)
			}
			if stored[p.Digest], records = true, records+len(p.Result.Records); p.Unchanged {
				unchanged++
			}
		}
		return records, unchanged
	}
	for i, step := range []struct {
		b                  string
		records, unchanged int
	}{{"403", 4, 0}, {csv(5, 8), 4, 1}, {csv(5, 8), 0, 2}, {csv(5, 9), 5, 1}} {
		site["/b.csv"] = step.b
		if records, unchanged := poll(); records != step.records || unchanged != step.unchanged {
			t.Errorf("poll %d: %d records and %d unchanged", i+1, records, unchanged)
		}
	}
}

func TestYears(t *testing.T) {
	june, january := time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC), time.Date(2026, time.January, 3, 0, 0, 0, 0, time.UTC)
	before := func(now string) pageMap { return pageMap{"/2024": table(1, 4), "/2025": table(5, 8), "/2026": now} }
	tests := []struct {
		name, path string
		site       pageMap
		now        time.Time
		status     record.Status
		records    int
	}{
		{"this year", "/{year}", before(table(1, 3)), june, record.Validated, 3},
		{"up to now", "/{year:2024..}", before(table(9, 12)), june, record.Validated, 12},
		{"a closed range, escaped", "/%7Byear:2024..2025%7D", before("404"), june, record.Validated, 8},
		{"no file yet in January", "/{year:2024..}", before("404"), january, record.Validated, 8},
		{"the same, by itself", "/{year}", before("404"), january, record.Validated, 0},
		{"an empty table in January", "/{year}", pageMap{"/2026": table(1, 0)}, january, record.Validated, 0},
		{"no file in June", "/{year:2024..}", before("404"), june, record.NeedsReview, 8},
		{"a wall in January", "/{year}", before("403"), january, record.Blocked, 0},
		{"a wrong address in January", "/x{year}", before("404"), january, record.Blocked, 0},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			s := newSite(t, test.site)
			job := s.job(test.path, Options{})
			job.Now = test.now
			want(t, s.read(job), test.status, "", test.records)
		})
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	s := newSite(t, pageMap{})
	for reason, job := range map[string]Job{
		"the earlier first":    s.job("/{year:2026..2019}", Options{}),
		"give one of them":     s.job("/", Options{Driver: multiDocument, LinkSelector: "a", FragmentField: "url"}),
		"needs link_selector":  s.job("/", Options{Driver: multiDocument}),
		"NAME=VALUE":           s.job("/", Options{Form: []string{"year"}}),
		`did you mean "link"`:  s.job("/", Options{Detail: "lnk"}, "link:url"),
		"its type must be url": s.job("/", Options{Detail: "link"}, "link"),
		"selector":             s.job("/", Options{LinkSelector: "td:eq(0)"}),
	} {
		err := s.reader.Read(t.Context(), job, func(Page) error { return errors.New("a page was read") })
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q in it", err, reason)
		}
	}
}
