// Package rest is the HTTP server: reweave's own API, ScrapeForge's, MCP and the dashboard, all behind one key.
package rest

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/store"
)

// The defaults of Options.
const (
	DefaultRateLimit   = 360_000
	DefaultRateWindow  = time.Hour
	DefaultMaxRequests = 64
	DefaultMaxRequest  = 1 << 20
	DefaultGrace       = 25 * time.Second
)

// Options configure a Server. Each zero number is its default.
type Options struct {
	// Keys are the API keys, at least one. Each has a rate limit of its own.
	Keys []string
	// RateLimit is how many requests a key may make in each RateWindow, over all replicas.
	RateLimit  int
	RateWindow time.Duration
	// MaxRequests is how many requests are worked on at once, and MaxRequest the most bytes of one's body.
	MaxRequests int
	MaxRequest  int64
	// Proxies are believed when they name the client in X-Forwarded-For.
	Proxies []netip.Prefix
	// Grace is how long the requests under way may go on when the server stops.
	Grace time.Duration
	// Dashboard gets every path that the server does not own, behind the key. Its /assets/ need none.
	Dashboard http.Handler
	Log       *slog.Logger
}

// Server answers HTTP requests.
type Server struct {
	options  Options
	store    *store.Store
	rates    *rates
	failures *failures
	capacity *capacity
	handler  http.Handler
}

// New returns a server on the engine's database, which it opens.
func New(ctx context.Context, engine *reweave.Engine, options Options) (*Server, error) {
	if len(options.Keys) == 0 {
		return nil, errors.New("the server needs an API key")
	}
	options.MaxRequest, options.Grace = cmp.Or(options.MaxRequest, DefaultMaxRequest), cmp.Or(options.Grace, DefaultGrace)
	db, err := engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	s := &Server{
		options: options, store: db, failures: &failures{store: db},
		rates:    newRates(db, options.Keys, cmp.Or(options.RateLimit, DefaultRateLimit), cmp.Or(options.RateWindow, DefaultRateWindow)),
		capacity: newCapacity(cmp.Or(options.MaxRequests, DefaultMaxRequests)),
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, struct {
			Status string `json:"status"`
		}{"ok"})
	})
	s.addLogin(mux)
	if options.Dashboard != nil {
		mux.Handle("GET /assets/", options.Dashboard)
		mux.Handle("/", s.guarded(options.Dashboard))
	}
	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusForbidden, "a page of another origin may not send this request")
	}))
	s.handler = sameOrigin.Handler(mux)
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	r.Body = http.MaxBytesReader(w, r.Body, s.options.MaxRequest)
	s.handler.ServeHTTP(w, r)
}

// Serve answers on listener until ctx ends, and then gives the requests under way their grace.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.options.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	sweeps := time.NewTicker(time.Minute)
	defer sweeps.Stop()
	for {
		select {
		case err := <-failed:
			return err
		case <-sweeps.C:
			if err := s.store.Sweep(ctx); err != nil && ctx.Err() == nil {
				s.options.Log.Warn("delete what has expired", "error", err)
			}
		case <-ctx.Done():
			grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.options.Grace)
			defer cancel()
			if server.Shutdown(grace) != nil {
				s.options.Log.Warn("requests were cut off", "grace", s.options.Grace)
				return server.Close()
			}
			return nil
		}
	}
}
