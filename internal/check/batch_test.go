package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// site serves a robots.txt, redirects /moved to /staff, and has a listing everywhere else.
type site struct {
	*httptest.Server
	connections atomic.Int32
	mu          sync.Mutex
	paths       []string
}

func newSite(t *testing.T, robotsTxt string, onRequest func(http.ResponseWriter, *http.Request)) *site {
	s := &site{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.paths = append(s.paths[max(0, len(s.paths)-100):], r.URL.Path)
		s.mu.Unlock()
		if onRequest != nil {
			onRequest(w, r)
		}
		switch r.URL.Path {
		case "/robots.txt":
			_, _ = io.WriteString(w, robotsTxt)
		case "/moved":
			http.Redirect(w, r, "/staff", http.StatusFound)
		default:
			_, _ = io.WriteString(w, listing)
		}
	}))
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.Start()
	t.Cleanup(s.Close)
	return s
}

func (s *site) asked() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.paths, " ")
}

func newChecker(t *testing.T, options web.Options) *Checker {
	options.NoRetry = true
	client, err := web.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return &Checker{Web: client, Signatures: detect.Builtin()}
}

func checkOne(t *testing.T, c *Checker, address string) *Report {
	target, _ := ParseTarget(address)
	report, err := c.Check(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestForbiddenPageIsNotLoaded(t *testing.T) {
	s := newSite(t, "User-agent: *\nDisallow: /staff\nUser-agent: Guest\nDisallow:", nil)
	c := newChecker(t, web.Options{})
	for _, path := range []string{"/staff", "/moved"} {
		r := checkOne(t, c, s.URL+path)
		if r.Verdict != Restricted || r.FinalURL != s.URL+"/staff" || r.Robots.AllowsCrawling || r.Checks != (Checks{Skipped, Skipped, Ran, Skipped}) {
			t.Errorf("%s: %+v", path, r)
		}
	}
	if s.asked() != "/robots.txt /moved" {
		t.Errorf("asked for %s", s.asked())
	}
	if r := checkOne(t, newChecker(t, web.Options{RobotsAgent: "Guest/2"}), s.URL+"/moved"); r.Verdict != Inconclusive || r.Robots.Agent != "guest" {
		t.Errorf("as a guest: %+v", r)
	}
	if r := checkOne(t, newChecker(t, web.Options{IgnoreRobots: true}), s.URL+"/moved"); r.Verdict != Restricted || r.Title != "Ships" || !r.RobotsIgnored {
		t.Errorf("ignoring robots.txt: %+v", r)
	}
}

func TestUnreadableRobots(t *testing.T) {
	for _, fail := range []func(http.ResponseWriter, *http.Request){
		func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		s := newSite(t, "", fail)
		r := checkOne(t, newChecker(t, web.Options{}), s.URL)
		if r.Verdict != Restricted || r.Robots.Exists || r.Findings[0].Evidence != (RobotsEvidence{Source: "robots.txt", Agent: "*"}) || s.asked() != "/robots.txt" {
			t.Errorf("%+v after %s", r, s.asked())
		}
	}
}

func TestTimeoutIsUnanswered(t *testing.T) {
	s := newSite(t, "", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	if r := checkOne(t, newChecker(t, web.Options{Timeout: 50 * time.Millisecond}), s.URL); r.Verdict != Blocked || !r.Unanswered {
		t.Errorf("%+v", r)
	}
}

type brokenBrowser struct{}

func (brokenBrowser) Fetch(context.Context, page.Request) (*page.Page, error) {
	return nil, page.ErrNoBrowser
}

func TestFailedRenderFallsBackToHTTP(t *testing.T) {
	c := newChecker(t, web.Options{})
	c.Browser = brokenBrowser{}
	if r := checkOne(t, c, newSite(t, "", nil).URL); r.Verdict != Inconclusive || r.Title != "Ships" || len(r.Warnings) != 1 || r.Timing.Render != nil {
		t.Errorf("%+v", r)
	}
}

func TestBatchNeverOverlapsAtAHost(t *testing.T) {
	var busy, overlaps atomic.Int32
	linger := func(http.ResponseWriter, *http.Request) {
		if busy.Add(1) > 1 {
			overlaps.Add(1)
		}
		time.Sleep(5 * time.Millisecond)
		busy.Add(-1)
	}
	a, b := newSite(t, "", linger), newSite(t, "", linger) // one host name, two ports
	entries := []string{a.URL + "/1", b.URL + "/2", "mailto:x@y.test", "again " + a.URL + "/1", a.URL + "/moved", b.URL + "/3"}

	var order []int
	for report, err := range newChecker(t, web.Options{PerHost: 8}).CheckAll(t.Context(), entries, 8) {
		if bad, ok := errors.AsType[*EntryError](err); ok {
			order = append(order, -bad.Index)
		} else {
			order = append(order, *report.Index)
		}
	}
	if !slices.Equal(order, []int{-2, 0, 3, 1, 4, 5}) || a.asked() != "/robots.txt /1 /moved /staff" {
		t.Errorf("reports %v, after %s", order, a.asked())
	}
	if overlaps.Load() > 0 || a.connections.Load() != 1 || b.connections.Load() != 1 {
		t.Errorf("%d overlaps, on %d and %d connections", overlaps.Load(), a.connections.Load(), b.connections.Load())
	}
}

func TestBatchKeepsCrawlDelayAndStreams(t *testing.T) {
	s := newSite(t, "User-agent: *\nCrawl-delay: 300", nil)
	entries := []string{s.URL + "/1", s.URL + "/2"}
	for range newChecker(t, web.Options{}).CheckAll(t.Context(), entries, 4) {
		time.Sleep(100 * time.Millisecond)
		break
	}
	if s.asked() != "/robots.txt /1" {
		t.Errorf("asked for %s", s.asked())
	}
	for report := range newChecker(t, web.Options{IgnoreCrawlDelay: true}).CheckAll(t.Context(), entries, 4) {
		if !report.CrawlDelayIgnored || *report.Robots.CrawlDelay != 300 {
			t.Errorf("%+v", report)
		}
	}
}

func TestBatchMemoryIsFlat(t *testing.T) {
	s := newSite(t, "User-agent: *\nDisallow: /staff", nil)
	entries := make([]string, 10_000)
	for i := range entries {
		entries[i] = fmt.Sprint(s.URL, "/ships/", i)
	}
	var live []int64
	for report, err := range newChecker(t, web.Options{}).CheckAll(t.Context(), entries, 4) {
		if err != nil || report.Verdict != Inconclusive {
			t.Fatal(report, err)
		}
		if *report.Index == 500 || *report.Index == 9500 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			live = append(live, int64(stats.HeapAlloc))
		}
	}
	t.Logf("live heap: %d bytes", live)
	if live[1]-live[0] > 1<<20 {
		t.Errorf("the heap grew from %d to %d bytes", live[0], live[1])
	}
}
