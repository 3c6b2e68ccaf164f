package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// rendersPerSession bounds what a tab's process can pile up.
	rendersPerSession = 50
	// parkAfter is how long a page is left to run, with no network, in case the next one comes to replace it.
	parkAfter = time.Second
	// startLimit is for a browser or a tab to come up, and choreLimit for one to be tidied away.
	startLimit, choreLimit = 90 * time.Second, 10 * time.Second
)

var errClosed = errors.New("the browser has been closed")

type starter func(ctx context.Context, program Program, options *Options) (engine, error)

// pool keeps one browser, started on demand and ended when idle, and lends out its sessions.
type pool struct {
	options *Options
	start   starter
	// slots holds a token for each render under way.
	slots chan struct{}

	mu      sync.Mutex
	engine  engine
	program Program
	idle    []*session // the least recently used first
	busy    int
	timer   *time.Timer
	closed  bool
}

func newPool(options *Options, start starter) *pool {
	return &pool{options: options, start: start, slots: make(chan struct{}, options.Tabs)}
}

// acquire returns the site's session, or with clean a new one. It waits while all tabs are in use.
func (p *pool) acquire(ctx context.Context, program Program, key site, cookies []*http.Cookie, clean bool) (*session, error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, fmt.Errorf("no answer within %s", startLimit))
	defer cancel()
	browser, s, err := p.take(ctx, program, key, clean)
	if s != nil {
		if s.parking.Stop() || <-s.parked == nil {
			return s, nil
		}
		go s.close()
	}
	if err == nil {
		s, err = p.open(ctx, browser, key, cookies)
	}
	if err != nil {
		p.release(nil, false)
		return nil, err
	}
	return s, nil
}

// take returns the running browser, and an idle session of the site if there is one.
func (p *pool) take(ctx context.Context, program Program, key site, clean bool) (engine, *session, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy++
	if p.closed {
		return nil, nil, errClosed
	}
	// Firefox and Camoufox share a pool, and take turns when the other has nothing to do.
	if p.engine != nil && (p.engine.life().Err() != nil || (p.program != program && p.busy == 1)) {
		p.shut()
	}
	if p.engine == nil {
		browser, err := p.start(ctx, program, p.options)
		if err != nil {
			return nil, nil, err
		}
		p.engine, p.program = browser, program
	}
	if i := slices.IndexFunc(p.idle, func(s *session) bool { return s.site == key }); i >= 0 && !clean {
		s := p.idle[i]
		p.idle = slices.Delete(p.idle, i, i+1)
		return p.engine, s, nil
	}
	if len(p.idle)+p.busy > p.options.Tabs {
		go p.idle[0].close()
		p.idle = slices.Delete(p.idle, 0, 1)
	}
	return p.engine, nil, nil
}

func (p *pool) open(ctx context.Context, browser engine, key site, cookies []*http.Cookie) (*session, error) {
	proxy, err := newProxy(ctx, p.options.Web, key.Trusted)
	if err != nil {
		return nil, err
	}
	s := &session{site: key, engine: browser, proxy: proxy, loaded: map[string]bool{}, parked: make(chan error, 1)}
	if s.tab, err = browser.open(ctx, s, cookies); err != nil {
		proxy.close()
		return nil, fmt.Errorf("open a tab: %w", err)
	}
	return s, nil
}

// release ends a loan. Tidying up happens behind the caller's back.
func (p *pool) release(s *session, reusable bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case s == nil:
	case reusable && s.engine == p.engine && s.renders < rendersPerSession:
		p.idle = append(p.idle, s)
		s.parking = time.AfterFunc(parkAfter, func() {
			ctx, cancel := context.WithTimeout(context.Background(), choreLimit)
			defer cancel()
			s.showing = false
			s.parked <- s.tab.park(ctx)
		})
	default:
		go s.close()
	}
	p.busy--
	<-p.slots
	if p.timer != nil {
		p.timer.Stop()
	}
	if p.engine != nil {
		p.timer = time.AfterFunc(p.options.Idle, p.shutIfIdle)
	}
}

func (p *pool) shutIfIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.busy == 0 {
		p.shut()
	}
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.shut()
}

func (p *pool) shut() {
	if p.timer != nil {
		p.timer.Stop()
	}
	if p.engine != nil {
		p.engine.stop()
	}
	for _, s := range p.idle {
		s.close()
	}
	p.engine, p.idle = nil, nil
}

func (s *session) close() {
	ctx, cancel := context.WithTimeout(context.Background(), choreLimit)
	defer cancel()
	if s.parking != nil {
		s.parking.Stop()
	}
	s.proxy.close()
	s.tab.close(ctx)
}
