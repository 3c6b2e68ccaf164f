// Package browser renders pages in Chromium or Firefox.
//
// What a render does (steps, waiting, scrolling, capture) is written once, against the tab interface. Chromium
// implements that over the DevTools protocol, and Firefox over WebDriver BiDi. Every request is put to the visit
// before it leaves, and every connection goes through a proxy of ours that dials with the address guard.
package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// DefaultTabs is how many pages a browser holds at once.
const DefaultTabs = 4

// Options are a Driver's settings.
type Options struct {
	// Web lends its address guard, robots.txt, pace, headers, cookies and limits.
	Web   *web.Client
	Paths Paths
	// Tabs is how many pages a browser holds at once; DefaultTabs when zero.
	Tabs int
	// Idle is how long an unused browser stays; 30 seconds when zero.
	Idle time.Duration
}

func (o *Options) maxBody() int64 { return o.Web.Options().MaxBody }

// Driver is a page.Driver that renders. A browser starts with the first page that needs it.
type Driver struct {
	options           Options
	chromium, firefox *pool
}

// New returns a Driver. It starts nothing.
func New(options Options) *Driver {
	options.Tabs = cmp.Or(options.Tabs, DefaultTabs)
	options.Idle = cmp.Or(options.Idle, 30*time.Second)
	d := &Driver{options: options}
	d.chromium, d.firefox = newPool(&d.options, startChromium), newPool(&d.options, startFirefox)
	return d
}

// Close ends the browsers.
func (d *Driver) Close() error {
	d.chromium.close()
	d.firefox.close()
	return nil
}

// Fetch renders a page in the browser that the request's Driver names.
func (d *Driver) Fetch(ctx context.Context, req page.Request) (*page.Page, error) {
	target, err := web.ParseURL(req.URL)
	if err != nil {
		return nil, err
	}
	target.User = nil // credentials go as a header, to their origin alone
	if err := req.Render.Validate(); err != nil {
		return nil, err
	}
	program, err := d.options.Paths.Find(req.Driver)
	if err != nil {
		return nil, err
	}
	req.Render.Download = req.Render.Download || req.Driver == page.NodriverDownload
	req.Render.Capture = req.Render.Capture || req.Driver == page.NetworkCapture
	req.Timeout = cmp.Or(req.Timeout, d.options.Web.Options().Timeout)
	// No browser starts for a page that it may not open.
	if err := d.options.Web.Allows(ctx, target, req.Trusted); err != nil {
		return nil, err
	}
	browser := d.chromium
	if program.Name == page.Firefox {
		browser = d.firefox
	}
	p, err := d.render(ctx, browser, program, target, req)
	// Steps and posts may have changed something on the site, and are not done twice.
	if errors.Is(err, errCrashed) && len(req.Render.Steps) == 0 && len(req.Body) == 0 && req.Render.Probe == nil {
		p, err = d.render(ctx, browser, program, target, req)
	}
	if errors.Is(err, errCrashed) {
		return nil, &page.Blocked{Cause: page.Unreachable, Detail: err.Error(), Err: err}
	}
	return p, err
}

func (d *Driver) render(ctx context.Context, browser *pool, program Program, target *url.URL, req page.Request) (*page.Page, error) {
	// What steps or credentials leave in cookies and storage must not shape another page, and a probe is a first visit.
	private := len(req.Render.Steps) > 0 || req.Render.Probe != nil || len(req.Body) > 0 || len(req.Header) > 0 || web.Redact(req.URL) != req.URL
	key := site{Host: target.Host, Trusted: req.Trusted, Probe: req.Render.Probe != nil, Caller: d.options.Web.Session(ctx)}
	s, err := browser.acquire(ctx, program, key, startingCookies(ctx, d.options.Web, req, target), private)
	if err != nil {
		return nil, err
	}
	// The tab is taken before the turn, so that whoever has a turn can finish.
	turn, err := d.options.Web.Begin(ctx, target.String(), req.Trusted)
	if err != nil {
		browser.release(s, !private)
		return nil, err
	}
	late := &page.Blocked{Cause: page.Unreachable, Detail: fmt.Sprintf("the page was not ready after %s; --timeout sets the limit", req.Timeout), Err: context.DeadlineExceeded}
	ctx, cancel := context.WithTimeoutCause(ctx, req.Timeout, late)
	defer cancel()
	v := newVisit(ctx, &d.options, req, target, s.proxy)
	v.turn = turn
	p, err := v.run(s)
	v.end(errVisitOver)
	v.endTurn()
	browser.release(s, err == nil && !private)
	return p, err
}
