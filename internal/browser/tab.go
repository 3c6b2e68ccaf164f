package browser

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/reweave/reweave/internal/web"
)

// The window's size.
const windowWidth, windowHeight = 1280, 800

// engine is one running browser.
type engine interface {
	// open makes a tab in a context of its own, whose connections go to s.proxy and whose events go to s.visit.
	open(ctx context.Context, s *session, cookies []*http.Cookie) (tab, error)
	// life ends when the browser has gone.
	life() context.Context
	stop()
}

// tab is all that a render needs of a browser.
type tab interface {
	// navigate starts to load a page. With fresh, nothing comes from the cache.
	navigate(ctx context.Context, url string, fresh bool) error
	// eval awaits an expression that gives a string.
	eval(ctx context.Context, expression string) (string, error)
	click(ctx context.Context, x, y float64) error
	// bodies returns what a finished request sent and received.
	bodies(ctx context.Context, r *request) (sent, received []byte, err error)
	screenshot(ctx context.Context, width, height int) ([]byte, error)
	pdf(ctx context.Context) ([]byte, error)
	cookies(ctx context.Context) ([]*http.Cookie, error)
	// park leaves the page, so that its scripts stop.
	park(ctx context.Context) error
	close(ctx context.Context)
}

// site says which pages may share cookies and a cache.
type site struct {
	Host, Trusted string
	Probe         bool
	// Caller keeps one caller's cookies and storage from another.
	Caller *web.Session
}

// session is a tab with its own context and proxy. It serves one site, and one visit at a time.
type session struct {
	site   site
	engine engine
	tab    tab
	proxy  *proxy
	// visit is nil between renders, when every request is refused.
	visit atomic.Pointer[visit]
	// loaded has the addresses that the session has rendered.
	loaded  map[string]bool
	renders int
	// showing says that the tab has not left its last page yet.
	showing bool
	// parking leaves that page unless another render comes first, and parked gives the outcome.
	parking *time.Timer
	parked  chan error
}

// tell passes an event to the visit, if there is one.
func (s *session) tell(event func(*visit)) {
	if v := s.visit.Load(); v != nil {
		event(v)
	}
}

// judge decides on a request that the browser holds back.
func (s *session) judge(r *request) verdict {
	if v := s.visit.Load(); v != nil {
		return v.judge(r)
	}
	return verdict{refuse: true}
}
