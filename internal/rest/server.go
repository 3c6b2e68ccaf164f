// Package rest is the HTTP server: reweave's own API, ScrapeForge's, MCP and the dashboard, all behind one key.
package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/api"
	"github.com/reweave/reweave/internal/mcp"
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
	// API has the settings of the operations, and Budget the most bytes in one reply of MCP.
	API    api.Options
	Budget int64
	// Dashboard gets every path that the server does not own, behind the key. Its /assets/ need none.
	Dashboard http.Handler
	Log       *slog.Logger
}

// Server answers HTTP requests.
type Server struct {
	options    Options
	store      *store.Store
	service    *api.Service
	rates      *rates
	failures   *failures
	capacity   *capacity
	metrics    *metrics
	sameOrigin http.CrossOriginProtection
	mux        *http.ServeMux
}

const healthRoute, metricsRoute = "GET /health", "GET /metrics"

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
		options: options, store: db, failures: &failures{store: db}, mux: http.NewServeMux(),
		rates:    newRates(db, options.Keys, cmp.Or(options.RateLimit, DefaultRateLimit), cmp.Or(options.RateWindow, DefaultRateWindow)),
		capacity: newCapacity(cmp.Or(options.MaxRequests, DefaultMaxRequests)),
	}
	s.metrics = newMetrics(engine, s.capacity)
	options.API.Observe = s.metrics.observeResult
	s.service = api.New(engine, options.API)

	// These two answer when the server is full.
	s.mux.HandleFunc(healthRoute, func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, json.RawMessage(`{"status":"ok"}`))
	})
	s.mux.Handle(metricsRoute, s.keyed(func(w http.ResponseWriter, r *http.Request, _ string) { s.metrics.handler.ServeHTTP(w, r) }))
	s.mux.Handle("/mcp", s.guarded(mcp.Handler(s.service, int(options.Budget), options.MaxRequest)))
	s.addLogin(s.mux)
	s.addDocs(s.mux)
	s.addOperations(s.mux)
	s.mux.Handle("GET /assets/", options.Dashboard)
	s.mux.Handle("/", s.guarded(options.Dashboard))
	return s, nil
}

// Serve answers on listener until ctx ends, and then gives the requests and jobs under way their grace.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.options.Log.Handler(), slog.LevelWarn),
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var failure error
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	sweeps := time.NewTicker(time.Minute)
	defer sweeps.Stop()
	for {
		select {
		case failure = <-failed:
			stop()
		case <-sweeps.C:
			if err := s.service.Sweep(ctx); err != nil && ctx.Err() == nil {
				s.options.Log.Warn("delete what has expired", "error", err)
			}
		case <-ctx.Done():
			grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.options.Grace)
			defer cancel()
			defer s.service.Close(grace)
			if server.Shutdown(grace) != nil {
				s.options.Log.Warn("requests were cut off", "grace", s.options.Grace)
				return errors.Join(failure, server.Close())
			}
			return failure
		}
	}
}
