package browser

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/reweave/reweave/internal/web"
)

// admissionWait covers the moment between a browser's connecting and our verdict on the request that it is for.
const admissionWait = 3 * time.Second

// proxy is a session's only way out. It connects to no host but those of requests that the visit has admitted, so
// what a browser asks for by itself goes nowhere. TLS passes through untouched.
type proxy struct {
	// Websockets come in by a door of their own: Chromium cannot hold them back as it does other requests.
	pages, sockets net.Listener
	web            *web.Client
	trusted        string
	server         *http.Server
	stop           context.CancelFunc

	mu         sync.Mutex
	admissions map[destination]int
	failures   map[string]error
	changed    chan struct{}
}

type destination struct {
	address string
	socket  bool
}

func newProxy(ctx context.Context, client *web.Client, trusted string) (*proxy, error) {
	p := &proxy{web: client, trusted: trusted, admissions: map[destination]int{}, failures: map[string]error{}, changed: make(chan struct{})}
	var err error
	if p.pages, err = listen(ctx); err != nil {
		return nil, err
	}
	if p.sockets, err = listen(ctx); err != nil {
		_ = p.pages.Close()
		return nil, err
	}
	life, stop := context.WithCancel(context.Background())
	p.stop = stop
	p.server = &http.Server{
		Handler:           p,
		BaseContext:       func(net.Listener) context.Context { return life },
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	for _, door := range []net.Listener{p.pages, p.sockets} {
		go func() { _ = p.server.Serve(door) }()
	}
	return p, nil
}

func listen(ctx context.Context) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the browser's proxy: %w", err)
	}
	return listener, nil
}

func (p *proxy) close() {
	p.stop()
	_ = p.server.Close()
}

// hostPort is an address as a proxy is asked for it.
func hostPort(u *url.URL) string {
	port := u.Port()
	if port == "" {
		port = "80"
		if u.Scheme == "https" || u.Scheme == "wss" {
			port = "443"
		}
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}

// barred is the admissions of a host that is closed for good.
const barred = -1

// rule opens or bars the way to a host. Each websocket needs an admission of its own, and a bar stays, since one
// tunnel cannot be told from another.
func (p *proxy) rule(to destination, admit bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !admit {
		p.admissions[to] = barred
	} else if p.admissions[to] != barred {
		p.admissions[to]++
	}
	close(p.changed)
	p.changed = make(chan struct{})
}

func (p *proxy) admits(ctx context.Context, to destination) bool {
	ctx, cancel := context.WithTimeout(ctx, admissionWait)
	defer cancel()
	for {
		p.mu.Lock()
		admissions, changed := p.admissions[to], p.changed
		if admissions > 0 && to.socket {
			p.admissions[to]--
		}
		p.mu.Unlock()
		if admissions != 0 {
			return admissions != barred
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// RoundTrip sends a plain HTTP request, or any of a remote browser's, past the guard.
func (p *proxy) RoundTrip(req *http.Request) (*http.Response, error) {
	response, err := p.web.Transport(p.trusted).RoundTrip(req)
	if req.Context().Err() == nil {
		p.note(hostPort(req.URL), err)
	}
	return response, err
}

func (p *proxy) note(address string, failure error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failures[address] = failure
}

// failure returns why the last connection to a URL's host failed, which the browser never learns.
func (p *proxy) failure(u *url.URL) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failures[hostPort(u)]
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	door, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	to := destination{address: hostPort(r.URL), socket: door.String() == p.sockets.Addr().String()}
	switch {
	case !p.admits(r.Context(), to):
		// Any reply would be taken for the site's own.
		panic(http.ErrAbortHandler)
	case r.Method == http.MethodConnect:
		p.tunnel(w, r, to.address)
	default:
		w.Header()["Content-Type"] = nil // or the server would add one of its own guessing
		forwarder := httputil.ReverseProxy{
			Rewrite:       func(out *httputil.ProxyRequest) { out.Out.URL.RawQuery = r.URL.RawQuery },
			Transport:     p,
			FlushInterval: -1,
			ErrorLog:      p.server.ErrorLog,
			ErrorHandler:  func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		}
		forwarder.ServeHTTP(w, r)
	}
}

func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request, address string) {
	far, err := p.web.Dial(r.Context(), address, p.trusted)
	p.note(address, err)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = far.Close()
		return
	}
	hangUp := func() { _ = errors.Join(near.Close(), far.Close()) }
	defer hangUp()
	defer context.AfterFunc(r.Context(), hangUp)()
	if _, err := io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(far, buffered)
		hangUp()
	}()
	_, _ = io.Copy(near, far)
}
