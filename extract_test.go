package reweave_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
)

func newEngine(t testing.TB, options reweave.Options) *reweave.Engine {
	t.Helper()
	options.DB, options.NoRender, options.HTTP.Delay = filepath.Join(t.TempDir(), "state.db"), true, reweave.NoDelay
	engine, err := reweave.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := engine.Close(); err != nil {
			t.Error(err)
		}
	})
	return engine
}

// noticeSite serves one listing at every path but /robots.txt and /gone, and counts the requests for pages.
func noticeSite(t testing.TB) (url string, requests *atomic.Int32) {
	t.Helper()
	listing, err := os.ReadFile("examples/notices/2026-01.html")
	if err != nil {
		t.Fatal(err)
	}
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" {
			requests.Add(1)
		}
		if r.URL.Path == "/robots.txt" || r.URL.Path == "/gone" {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(listing)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func numbered(count int, sites ...string) []reweave.Request {
	var requests []reweave.Request
	for n := range count {
		requests = append(requests, reweave.Request{Source: reweave.At(fmt.Sprint(sites[n%len(sites)], "/notices/", n))})
	}
	return requests
}

func TestExtractAllKeepsTheOrderAndLearnsOnceASite(t *testing.T) {
	first, _ := noticeSite(t)
	second, _ := noticeSite(t)
	requests, n := numbered(1200, first, second), 0
	for result, err := range newEngine(t, reweave.Options{HTTP: reweave.HTTPOptions{PerHost: 3}}).ExtractAll(t.Context(), slices.Values(requests)) {
		if err != nil {
			t.Fatal(err)
		}
		if result.URL != requests[n].Location || result.Status != record.Validated || (result.Action == record.Learned) != (n < 2) {
			t.Fatalf("result %d is %s, %s, %s", n, result.URL, result.Status, result.Action)
		}
		n++
	}
	if n != len(requests) {
		t.Errorf("got %d results", n)
	}
}

func TestLeavingExtractAllStopsIt(t *testing.T) {
	site, requests := noticeSite(t)
	for range newEngine(t, reweave.Options{}).ExtractAll(t.Context(), slices.Values(numbered(5000, site))) {
		break
	}
	if requests.Load() > 1100 {
		t.Errorf("%d pages were fetched", requests.Load())
	}
}

func TestTheCircuitStopsOnlyScheduledRequests(t *testing.T) {
	site, requests := noticeSite(t)
	engine, request := newEngine(t, reweave.Options{}), reweave.Request{Source: reweave.At(site + "/gone"), Scheduled: true}
	for poll, want := range []string{"error_page", "error_page", "error_page", "circuit_open", "circuit_open"} {
		if result, err := engine.Extract(t.Context(), request); err != nil || !strings.HasPrefix(result.Reason, want) {
			t.Fatalf("poll %d: got %+v, %v", poll, result, err)
		}
	}
	request.Scheduled = false
	if _, err := engine.Extract(t.Context(), request); err != nil || requests.Load() != 4 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
	if health, err := engine.Health(t.Context(), request.Source); err != nil || health.Failures != 4 || health.RestsUntil.IsZero() {
		t.Errorf("got %+v, %v", health, err)
	}
}

func TestAnUntrustedSourceIsNoFileAndNoPrivateAddress(t *testing.T) {
	site, requests := noticeSite(t)
	engine := newEngine(t, reweave.Options{})
	path, _ := filepath.Abs("examples/notices/2026-01.html")
	for _, location := range []string{path, "file://" + path, "FILE://localhost" + path} {
		if _, err := engine.Discover(t.Context(), reweave.Source{Location: location, Untrusted: true}); !errors.Is(err, reweave.ErrInvalid) {
			t.Errorf("%s: got %v", location, err)
		}
	}
	result, err := engine.Discover(t.Context(), reweave.Source{Location: site, Untrusted: true})
	if err != nil || !strings.HasPrefix(result.Reason, "private_address") || requests.Load() > 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAPasswordIsNeitherShownNorStored(t *testing.T) {
	site, _ := noticeSite(t)
	site = strings.Replace(site, "://", "://ada:hunter2@", 1)
	engine := newEngine(t, reweave.Options{})
	for _, location := range []string{site + "/notices", site + "/gone", site + ":x/"} {
		result, err := engine.Discover(t.Context(), reweave.At(location))
		if shown := fmt.Sprint(result, err); strings.Contains(shown, "hunter2") {
			t.Error(shown)
		}
	}
	recipes, err := engine.Recipes(t.Context())
	if err != nil || strings.Contains(fmt.Sprint(recipes[0].Site, recipes[0].Current().Page), "hunter2") {
		t.Errorf("got %v, %v", recipes[0].Current().Page, err)
	}
}

func TestAClosedEngineSaysSo(t *testing.T) {
	engine := newEngine(t, reweave.Options{})
	_ = engine.Close()
	if _, err := engine.Recipes(t.Context()); !errors.Is(err, reweave.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkExtractAll is the whole cost of a replayed page on loopback, the server's included.
func BenchmarkExtractAll(b *testing.B) {
	site, _ := noticeSite(b)
	for _, err := range newEngine(b, reweave.Options{}).ExtractAll(b.Context(), slices.Values(numbered(b.N, site))) {
		if err != nil {
			b.Fatal(err)
		}
	}
}

func TestContentMayBeReusedOnceItIsRead(t *testing.T) {
	engine := newEngine(t, reweave.Options{})
	content := []byte(`<html><body><h1>Kettle</h1><a href="https://shop.example/kettle" title="Copper kettle">Order</a></body></html>`)
	p, err := engine.Fetch(t.Context(), reweave.Source{Content: content})
	if err != nil {
		t.Fatal(err)
	}
	if clear(content); !strings.Contains(string(p.Body), "Copper kettle") {
		t.Error("the page shares the caller's memory")
	}
}
