package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/browser/browsertest"
	"github.com/reweave/reweave/page"
)

const testKey = "the-test-key"

// fixture is a server, and a site that it may reach.
type fixture struct {
	*Server
	t    *testing.T
	url  string
	site *browsertest.Site
	log  *lockedBuffer
	// stop ends the server, and waits for it.
	stop func()
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// camera stands in for a browser.
type camera struct{}

func (camera) Fetch(_ context.Context, request page.Request) (*page.Page, error) {
	p := &page.Page{Header: http.Header{}, Body: []byte(table(0, 3)), Rendered: true}
	if request.Render.Screenshot {
		p.Screenshot = bytes.Repeat([]byte("\x89PNG\x00"), 100)
	}
	if request.Render.PDF {
		p.PDF = []byte("%PDF-1.7")
	}
	return p, nil
}

func table(first, count int) string {
	var text strings.Builder
	text.WriteString("<h1>Notices</h1><table><tr><th>Employer<th>Town<th>Workers")
	for _, n := range browsertest.Notices(first, count) {
		fmt.Fprintf(&text, "<tr><td>%s<td>%s<td>%d", n.Employer, n.Town, n.Workers)
	}
	return text.String() + "</table>"
}

// start runs a server on db, or on a new database if that is empty.
func start(t *testing.T, db string, options Options) *fixture {
	t.Helper()
	f := &fixture{t: t, site: browsertest.NewSite(t), log: &lockedBuffer{}}
	f.site.Serve("/notices", "text/html", table(0, 5))
	engine, err := reweave.New(reweave.Options{
		DB: cmp.Or(db, filepath.Join(t.TempDir(), "state.db")), Drivers: map[string]page.Driver{page.Browser: camera{}},
		HTTP: reweave.HTTPOptions{AllowHosts: []string{f.site.Host()}, Delay: reweave.NoDelay, PerHost: 16, Retries: new(0)},
	})
	if err != nil {
		t.Fatal(err)
	}
	options.Keys, options.Log = append(options.Keys, testKey), slog.New(slog.NewJSONHandler(f.log, nil))
	options.Dashboard = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "the dashboard") })
	options.Grace = cmp.Or(options.Grace, time.Millisecond)
	if f.Server, err = New(t.Context(), engine, options); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	f.url = "http://" + listener.Addr().String()
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- f.Serve(ctx, listener) }()
	f.stop = sync.OnceFunc(func() {
		cancel()
		if err := cmp.Or(<-ended, engine.Close()); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(f.stop)
	return f
}

type answer struct {
	status int
	header http.Header
	body   string
}

// send makes a request such as "GET /health" with only these headers. SITE in its body is the site's address.
func (f *fixture) send(route, body string, headers ...string) answer {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, f.url+path, strings.NewReader(strings.ReplaceAll(body, "SITE", f.site.URL)))
	if err != nil {
		return answer{body: err.Error()}
	}
	for _, line := range headers {
		name, value, _ := strings.Cut(line, ": ")
		request.Header.Set(name, value)
	}
	reply, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	return answer{reply.StatusCode, reply.Header, string(text)}
}

// want sends a request with the key, and checks the status and that the reply has each of the texts.
func (f *fixture) want(status int, route, body string, says ...string) answer {
	f.t.Helper()
	got := f.send(route, body, "X-API-Key: "+testKey)
	got.is(f.t, status, says...)
	return got
}

func (a answer) is(t *testing.T, status int, says ...string) {
	t.Helper()
	if a.status != status {
		t.Errorf("status %d, want %d: %.500s", a.status, status, a.body)
	}
	for _, text := range says {
		if !strings.Contains(a.body, text) {
			t.Errorf("no %s in %.1000s", text, a.body)
		}
	}
}

// at returns the text of the value at a path of keys. In a list it takes the first item.
func (a answer) at(path ...string) string {
	var value any
	_ = json.Unmarshal([]byte(a.body), &value)
	for _, key := range path {
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		object, _ := value.(map[string]any)
		value = object[key]
	}
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// stall gives the site a page that tells when it is asked for, and arrives when release is called.
func (f *fixture) stall() (asked <-chan struct{}, release func()) {
	arrivals, released := make(chan struct{}, 100), make(chan struct{})
	f.site.Handle("/slow", func(w http.ResponseWriter, r *http.Request) {
		arrivals <- struct{}{}
		select {
		case <-released:
			_, _ = io.WriteString(w, table(0, 3))
		case <-r.Context().Done():
		}
	})
	return arrivals, sync.OnceFunc(func() { close(released) })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never: " + what)
		}
	}
}

// unlisted is a server on a private address that no request may reach.
func unlisted(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was reached", r.URL) }))
	t.Cleanup(server.Close)
	return server.URL
}
