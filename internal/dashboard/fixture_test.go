package dashboard_test

import (
	"bytes"
	"context"
	"html/template"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/dashboard"
	"github.com/reweave/reweave/internal/rest"
	"github.com/reweave/reweave/internal/watch"
	"github.com/reweave/reweave/page"
)

const (
	key        = "the-key-of-the-tests"
	noticesURL = "https://labor.northfield.example/notices"
)

type notice struct {
	Employer, Town, Kind string
	Workers, Staff       int
	Filed                time.Time
}

// notices returns those with the numbers from first on, the newest first.
func notices(first, count int) (list []notice) {
	names := []string{"Alder", "Birchwood", "Cedar Point", "Dunmore", "Elm Street", "Fairlane", "Granite", "Harlow", "Ironside", "Juniper", "Kestrel"}
	trades := []string{"Tool Works", "Paper Mill", "Freight", "Bakeries", "Glass", "Foundry", "Dairy"}
	towns := []string{"Ashby", "Brookfield", "Carver", "Denton", "Eastport"}
	for n := first + count - 1; n >= first; n-- {
		workers := 24 + n*n*37%311
		list = append(list, notice{
			Employer: names[n%len(names)] + " " + trades[n%len(trades)], Town: towns[n*3%len(towns)], Kind: []string{"Layoff", "Closure", "Layoff"}[n%3],
			Workers: workers, Staff: workers + 11 + n*17%90, Filed: time.Date(2026, 1, 5+n*4, 0, 0, 0, 0, time.UTC),
		})
	}
	return list
}

// sites is a driver with pages of its own, so that the tests have host names and reach no network.
type sites struct{ pages sync.Map }

func (s *sites) Fetch(_ context.Context, request page.Request) (*page.Page, error) {
	body, found := s.pages.Load(request.URL)
	if !found {
		return &page.Page{Status: http.StatusServiceUnavailable, Header: http.Header{}, Body: []byte("<h1>Service unavailable</h1>")}, nil
	}
	return &page.Page{Header: http.Header{}, Body: []byte(body.(string))}, nil
}

// fixture is the dashboard as `reweave serve` mounts it, and a client that has signed in.
type fixture struct {
	testing.TB
	engine *reweave.Engine
	server *httptest.Server
	client *http.Client
	sites  *sites
}

func newFixture(tb testing.TB) *fixture {
	tb.Helper()
	s := &sites{}
	f := serve(tb, reweave.Options{Drivers: map[string]page.Driver{page.HTTP: s}})
	f.sites = s
	return f
}

func serve(tb testing.TB, options reweave.Options) *fixture {
	tb.Helper()
	f := &fixture{TB: tb}
	options.DB, options.NoRender = filepath.Join(tb.TempDir(), "reweave.db"), true
	f.engine = must(reweave.New(options))
	tb.Cleanup(func() { f.engine.Close() })
	f.server = httptest.NewServer(must(rest.New(tb.Context(), f.engine, rest.Options{
		Keys: []string{key}, Dashboard: dashboard.New(f.engine), Log: slog.New(slog.DiscardHandler),
	})))
	tb.Cleanup(f.server.Close)
	f.client = &http.Client{Jar: must(cookiejar.New(nil))}
	f.get("/login?key=" + key)
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// publish puts notices at an address, in one of the layouts of testdata/sites.html.
func (f *fixture) publish(address, layout string, list []notice) {
	var body bytes.Buffer
	if err := template.Must(template.ParseFiles("testdata/sites.html")).ExecuteTemplate(&body, layout, list); err != nil {
		f.Fatal(err)
	}
	f.sites.pages.Store(address, body.String())
}

func (f *fixture) watch(id, address string) *reweave.Target {
	t := &reweave.Target{ID: id, URLs: []string{address}, Schema: must(reweave.Fields("employer", "town", "workers:int", "filed:date")), Untrusted: true}
	t.Fields[0].Key = true
	must(f.engine.AddTargets(f.Context(), t))
	return t
}

// pollAt polls a target as if some time ago.
func (f *fixture) pollAt(t *reweave.Target, ago time.Duration) *reweave.Run {
	watcher := &watch.Watcher{
		Store: must(f.engine.Store(f.Context())), Now: func() time.Time { return time.Now().Add(-ago) },
		Read: func(ctx context.Context, r watch.Reading) iter.Seq2[reweave.PageResult, error] {
			return f.engine.ExtractPages(ctx, reweave.Request{Source: reweave.At(r.URL), Schema: r.Target.Schema})
		},
	}
	return must(watcher.Poll(f.Context(), t))
}

// reply is the page that a request ended at.
type reply struct {
	testing.TB
	*http.Response
	path, body string
}

func (f *fixture) read(response *http.Response, err error) reply {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
	defer response.Body.Close()
	return reply{f.TB, response, response.Request.URL.RequestURI(), string(must(io.ReadAll(response.Body)))}
}

func (f *fixture) get(path string) reply {
	f.Helper()
	return f.read(f.client.Get(f.server.URL + path))
}

// post sends a form of names and values in turn.
func (f *fixture) post(path string, pairs ...string) reply {
	f.Helper()
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Add(pairs[i], pairs[i+1])
	}
	return f.read(f.client.PostForm(f.server.URL+path, form))
}

func (r reply) has(status int, texts ...string) reply {
	r.Helper()
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			r.Fatalf("%s lacks %q:\n%s", r.path, text, r.body)
		}
	}
	if r.StatusCode != status {
		r.Fatalf("%s: status %d, want %d:\n%s", r.path, r.StatusCode, status, r.body)
	}
	return r
}

func (r reply) lacks(texts ...string) reply {
	r.Helper()
	for _, text := range texts {
		if strings.Contains(r.body, text) {
			r.Fatalf("%s has %q:\n%s", r.path, text, r.body)
		}
	}
	return r
}
