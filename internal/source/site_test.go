package source

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/document"
	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

// testSite is a loopback site, read with the real client, store and learner.
type testSite struct {
	t      *testing.T
	url    string
	reader *Reader
	loop   *loop.Loop

	mu    sync.Mutex
	asked []string
}

// pageMap has each page under its path and query; that of a POST also has a space and the body. A page that is
// three digits is that status.
type pageMap map[string]string

func (m pageMap) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	content, found := m[strings.TrimSpace(r.URL.RequestURI()+" "+string(body))]
	var status int
	if _, err := fmt.Sscanf(content, "%d", &status); err == nil && len(content) == 3 {
		w.WriteHeader(status)
	} else if !found {
		http.NotFound(w, r)
	} else {
		_, _ = io.WriteString(w, content)
	}
}

func newSite(t *testing.T, handler http.Handler) *testSite {
	t.Helper()
	s := &testSite{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			http.NotFound(w, r)
			return
		}
		s.mu.Lock()
		s.asked = append(s.asked, r.URL.RequestURI())
		s.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	client, err := web.New(web.Options{})
	if err != nil {
		t.Fatal(err)
	}
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	if err != nil {
		t.Fatal(err)
	}
	s.url, s.loop = server.URL, loop.New(db)
	s.reader = &Reader{Driver: client, Parse: (&document.Parser{}).Parse, PerHost: 2}
	t.Cleanup(func() {
		client.Close()
		_ = s.loop.Close(context.Background())
		_ = db.Close()
	})
	return s
}

// job asks for a path's fields, which are employer and workers unless others are given.
func (s *testSite) job(path string, options Options, fields ...string) Job {
	s.t.Helper()
	address, _ := url.Parse(s.url)
	job := Job{Request: page.Request{URL: s.url + path, Trusted: address.Host}, Options: options, Extract: s.loop.Read,
		Now: time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC)}
	if fields == nil {
		fields = []string{"employer", "workers:int"}
	}
	for _, field := range fields {
		if err := job.Schema.AddField(field); err != nil {
			s.t.Fatal(err)
		}
	}
	job.Schema = job.Schema.Typed()
	return job
}

func (s *testSite) pages(job Job) []Page {
	s.t.Helper()
	var pages []Page
	if err := s.reader.Read(s.t.Context(), job, func(p Page) error {
		pages = append(pages, p)
		return nil
	}); err != nil {
		s.t.Fatal(err)
	}
	return pages
}

func (s *testSite) read(job Job) *record.Result {
	s.t.Helper()
	var results []*record.Result
	for _, p := range s.pages(job) {
		results = append(results, p.Result)
	}
	return Merge(results)
}

// want checks a result's status, a part of its reason, and that it has the notices from 1 to last.
func want(t *testing.T, result *record.Result, status record.Status, reason string, last int) {
	t.Helper()
	if result.Status != status || !strings.Contains(result.Reason, reason) || len(result.Records) != last {
		t.Fatalf("got %s (%s) with %d records; want %s (%s) with %d", result.Status, result.Reason, len(result.Records), status, reason, last)
	}
	for i, row := range result.Records {
		if row.Get("employer") != employer(i+1) || row.Get("workers") != int64(workers(i+1)) {
			t.Fatalf("record %d is %v", i+1, row)
		}
	}
}

func employer(n int) string {
	return []string{"Akron", "Brook", "Canton", "Dover", "Elm"}[n%5] + " " + []string{"Tools", "Mills", "Foods", "Glass", "Paper", "Steel", "Wire"}[n%7]
}

func workers(n int) int { return 40 + 7*n }

// notices spells the notices from first to last in a format with %e for the employer, %w the workers and %n the number.
func notices(first, last int, format, separator string) string {
	var rows []string
	for n := first; n <= last; n++ {
		rows = append(rows, strings.NewReplacer("%e", employer(n), "%w", fmt.Sprint(workers(n)), "%n", fmt.Sprint(n)).Replace(format))
	}
	return strings.Join(rows, separator)
}

func table(first, last int) string {
	return "<h1>Notices</h1><table><tr><th>Employer<th>Workers" + notices(first, last, "<tr><td>%e<td>%w", "") + "</table>"
}

func items(first, last int) string {
	return "[" + notices(first, last, `{"employer":"%e","workers":%w}`, ",") + "]"
}

func csv(first, last int) string {
	return "Employer,Workers\n" + notices(first, last, "%e,%w", "\n") + "\n"
}
