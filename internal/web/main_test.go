package web

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/reweave/reweave/page"
)

// site is a loopback server that keeps the requests it got.
type site struct {
	*httptest.Server
	*http.ServeMux
	mu       sync.Mutex
	requests []*http.Request
}

func newSite(t testing.TB) *site {
	s := &site{ServeMux: http.NewServeMux()}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r)
	s.mu.Unlock()
	s.ServeMux.ServeHTTP(w, r)
}

func (s *site) serve(path, body string) {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) })
}

func (s *site) redirect(path, to string, status int) {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", to)
		w.WriteHeader(status)
	})
}

func (s *site) got(path string) (requests []*http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.requests {
		if r.URL.Path == path {
			requests = append(requests, r)
		}
	}
	return requests
}

func (s *site) host() string { return s.Listener.Addr().String() }

// typed is the request for a URL that the user typed.
func (s *site) typed(path string) page.Request {
	return page.Request{URL: s.URL + path, Trusted: s.host()}
}

func newClient(t testing.TB, opts Options) *Client {
	t.Helper()
	c, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func mustFetch(t testing.TB, c *Client, req page.Request) *page.Page {
	t.Helper()
	p, err := c.Fetch(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantBlocked(t testing.TB, err error, cause page.Cause, saying string) {
	t.Helper()
	if blocked, ok := errors.AsType[*page.Blocked](err); !ok || blocked.Cause != cause || !strings.Contains(blocked.Detail, saying) {
		t.Errorf("got %v, want %s saying %q", err, cause, saying)
	}
}

func tempFile(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
