// Package browsertest serves small script-driven sites on loopback, for tests that need a real browser.
package browsertest

import (
	"embed"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/reweave/reweave/internal/browser"
)

// Need skips a test where the driver's browser is not installed. In CI it fails instead.
func Need(tb testing.TB, driver string) {
	tb.Helper()
	if _, err := browser.PathsFrom(os.Getenv).Find(driver); err != nil {
		if os.Getenv("CI") != "" {
			tb.Fatal(err)
		}
		tb.Skipf("needs %s: %v", driver, err)
	}
}

// Notice is a record of the sites.
type Notice struct {
	Employer string `json:"employer"`
	Town     string `json:"town"`
	Workers  int    `json:"workers"`
}

// Notices returns count notices, from the one with the number first.
func Notices(first, count int) []Notice {
	trades := []string{"Tool Works", "Paper Mill", "Freight", "Bakery", "Glass", "Foundry", "Dairy"}
	names := []string{"Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hazel", "Juniper", "Larch", "Maple"}
	towns := []string{"Akron", "Dayton", "Lima", "Toledo", "Canton"}
	notices := []Notice{}
	for n := first; n < first+count; n++ {
		notices = append(notices, Notice{names[n%len(names)] + " " + trades[n%len(trades)], towns[n%len(towns)], 40 + n*13})
	}
	return notices
}

// Site is a server with these pages:
//
//	/list         10 notices, from a JSON call
//	/search       a form; year 2026 gives Notices(20, 6)
//	/feed         30 notices, 10 more at each scroll
//	/more         30 notices, 10 more at each press of a button
//	/members      10 notices, from a post that needs a cookie set by script
//	/report.csv   10 notices, behind a challenge that clears itself
type Site struct {
	*httptest.Server
	mux *http.ServeMux

	mu       sync.Mutex
	replaced map[string]http.HandlerFunc
	requests []*http.Request
}

//go:embed pages
var pages embed.FS

// NewSite starts a Site, which ends with the test.
func NewSite(tb testing.TB) *Site {
	tb.Helper()
	s := &Site{mux: http.NewServeMux(), replaced: map[string]http.HandlerFunc{}}
	for _, name := range []string{"list", "search", "feed", "more", "members"} {
		s.mux.HandleFunc("/"+name, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, pages, "pages/"+name+".html") })
	}
	s.mux.HandleFunc("/rows.js", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, pages, "pages/rows.js") })
	s.mux.HandleFunc("/api/notices", func(w http.ResponseWriter, r *http.Request) {
		first, _ := strconv.Atoi(r.FormValue("from"))
		JSON(w, Notices(first, min(10, 30-first)))
	})
	s.mux.HandleFunc("/api/menu", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `[%s{"label":"Home","slug":"home"}]`, strings.Repeat(`{"label":"Topic","slug":"topic"},`, 40))
	})
	s.mux.HandleFunc("/api/search", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("year") == "2026" && r.FormValue("state") == "OH" {
			JSON(w, Notices(20, 6))
		} else {
			JSON(w, Notices(0, 3))
		}
	})
	s.mux.HandleFunc("POST /api/members", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("visitor"); err != nil {
			http.Error(w, "no session", http.StatusForbidden)
			return
		}
		JSON(w, Notices(0, 10))
	})
	s.mux.HandleFunc("/report.csv", report)
	s.Server = httptest.NewServer(s)
	tb.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

// JSON answers as the sites' calls do.
func JSON(w http.ResponseWriter, notices []Notice) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string][]Notice{"notices": notices})
}

func report(w http.ResponseWriter, r *http.Request) {
	if _, err := r.Cookie("cleared"); err != nil {
		challenge, _ := pages.ReadFile("pages/challenge.html")
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(http.StatusForbidden)
		_, _ = w.Write(challenge)
		return
	}
	w.Header().Set("Content-Type", "text/csv")
	w.Header().Set("Content-Disposition", `attachment; filename="report.csv"`)
	fmt.Fprintln(w, "Employer,Town,Workers")
	for _, n := range Notices(0, 10) {
		fmt.Fprintf(w, "%s,%s,%d\n", n.Employer, n.Town, n.Workers)
	}
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.Clone(r.Context()))
	handler := s.replaced[r.URL.Path]
	s.mu.Unlock()
	if handler == nil {
		handler = s.mux.ServeHTTP
	}
	handler(w, r)
}

// Handle adds a path, or replaces what it serves.
func (s *Site) Handle(path string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replaced[path] = handler
}

// Serve makes a path give a text, and returns its address.
func (s *Site) Serve(path, contentType, text string) string {
	s.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, text)
	})
	return s.URL + path
}

// Page makes a path give HTML with this body, and returns its address.
func (s *Site) Page(path, body string) string {
	return s.Serve(path, "text/html; charset=utf-8", `<!DOCTYPE html><title>Notices</title><script src="/rows.js"></script><body>`+body)
}

// Host is the site's host and port.
func (s *Site) Host() string { return s.Listener.Addr().String() }

// Requests returns the requests for a path, or with no path all.
func (s *Site) Requests(path string) []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r *http.Request) bool { return path != "" && r.URL.Path != path })
}

// Forget drops the record of requests.
func (s *Site) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}
