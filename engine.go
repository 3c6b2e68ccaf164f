package reweave

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/reweave/reweave/internal/browser"
	"github.com/reweave/reweave/internal/document"
	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/web"
)

// Engine does everything that reweave can do. It is safe for concurrent use.
type Engine struct {
	options Options
	web     *web.Client
	browser *browser.Driver
	futile  source.Futile
	pace    *sharedPace
	parser  *document.Parser
	// models is nil where no model is set.
	models *model.Client
	// now is the clock that targets are watched by.
	now func() time.Time

	mu     sync.Mutex
	opened *state
	closed bool
}

// state is the part of an Engine that needs the database.
type state struct {
	store *store.Store
	loop  *loop.Loop
	pacer *store.Pacer
}

// New returns an Engine. It starts nothing until it is needed.
func New(options Options) (*Engine, error) {
	if err := options.validate(); err != nil {
		return nil, invalid(err)
	}
	options.Concurrency = cmp.Or(options.Concurrency, DefaultConcurrency)
	models, err := options.Model.client()
	if err != nil {
		return nil, invalid(err)
	}
	settings, pace := options.HTTP.forClient(), &sharedPace{}
	settings.SharedPacer = pace
	client, err := web.New(settings)
	if err != nil {
		return nil, invalid(err)
	}
	renderer := browser.New(browser.Options{Web: client, Paths: options.Browser.paths(), Tabs: options.Browser.Tabs})
	parser := &document.Parser{MaxPages: options.MaxPDFPages, MaxUnpacked: options.MaxUnpacked}
	return &Engine{options: options, web: client, pace: pace, browser: renderer, parser: parser, models: models, now: time.Now}, nil
}

// state opens the database on first use, so that work which needs none leaves none behind.
func (e *Engine) state(ctx context.Context) (*state, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, ErrClosed
	}
	if e.opened != nil {
		return e.opened, nil
	}
	location := e.options.DB
	if location == "" {
		var err error
		if location, err = DefaultDB(); err != nil {
			return nil, err
		}
	}
	s, err := store.Open(ctx, location)
	if err != nil {
		return nil, err
	}
	e.opened = &state{store: s, loop: loop.New(s), pacer: s.NewPacer()}
	if strings.Contains(location, "://") {
		e.pace.pacer.Store(e.opened.pacer)
	}
	return e.opened, nil
}

// Close saves what is still in memory, and frees all that the Engine holds.
func (e *Engine) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil
	}
	e.closed = true
	e.web.Close()
	err := errors.Join(e.browser.Close(), e.parser.Close())
	if e.opened != nil {
		e.opened.pacer.Close()
		err = errors.Join(err, e.opened.loop.Close(context.Background()), e.opened.store.Close())
	}
	return err
}
