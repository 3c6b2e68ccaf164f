package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

const (
	// maxPictureSide is the most pixels that browsers draw in one piece.
	maxPictureSide = 16384
	// probePatience is all the time that a probe gives a loaded page.
	probePatience = 5 * time.Second
)

// run renders the page in a session.
func (v *visit) run(s *session) (*page.Page, error) {
	v.tab = s.tab
	defer context.AfterFunc(s.engine.life(), func() { v.end(errCrashed) })()
	// To a part of the page that is showing, a browser would only scroll.
	if s.showing && strings.Contains(v.req.URL, "#") {
		if err := s.tab.park(v.ctx); err != nil {
			return nil, err
		}
	}
	s.showing = true
	s.visit.Store(v)
	defer s.visit.Store(nil)
	// A page that is asked for again is being watched for changes, which the cache would hide.
	again := s.loaded[v.req.URL]
	s.loaded[v.req.URL] = true
	s.renders++

	p := &page.Page{URL: web.Redact(v.req.URL), Rendered: true}
	err := v.load(again)
	if err == nil {
		err = v.explain(v.act(p))
	}
	if err == nil {
		err = v.read(p)
	}
	switch {
	case errors.Is(err, errDownload):
		return v.downloaded()
	case errors.Is(err, errNotHTML):
		err = v.readRaw(p)
	}
	if err != nil {
		return nil, err
	}
	if v.req.Render.Capture {
		p.Calls = v.calls()
	}
	p.Missed, p.Pending = v.failedCall(0), v.pending
	return p, context.Cause(v.ctx)
}

// load opens the page and waits for it, and for any challenge that stands before it.
func (v *visit) load(fresh bool) error {
	if err := v.tab.navigate(v.ctx, v.target.String(), fresh); err != nil {
		// The events tell more of a failed load than the command does.
		if known := v.await(grace, func() bool { return v.download != nil || v.document != nil }); known != nil {
			return known
		}
		if errors.Is(err, errCrashed) {
			return err
		}
		if v.interruption() == nil && v.shown().status == 0 {
			return v.unreachable(v.target, err.Error())
		}
	}
	if err := v.await(v.req.Timeout, func() bool { return v.download != nil || v.document != nil }); err != nil {
		return err
	}
	state, err := v.rest(v.patience())
	if err != nil || v.req.Render.Probe != nil {
		return err
	}
	return v.outwait(state)
}

func (v *visit) patience() patience {
	switch render := v.req.Render; {
	case render.Probe != nil:
		return patience{weak: usualPatience, most: probePatience}
	case render.WaitFor != "": // the user has said what to wait for
		return patience{weak: usualPatience, most: 2 * usualPatience}
	case render.Patient:
		return patience{weak: longPatience, most: longPatience + usualPatience}
	}
	return patience{weak: usualPatience, most: longPatience}
}

// act does what the request asks for, on a page that has loaded.
func (v *visit) act(p *page.Page) error {
	render := v.req.Render
	if v.shown().gotErrorPage() {
		return nil // it is reported as what it is, rather than as a step that failed
	}
	for i, step := range render.Steps {
		before, firstRequest := v.shown().id, v.requestCount()
		if err := v.step(step, p); err != nil {
			return &page.StepError{Index: i, Action: step.Action, Err: err}
		}
		// A search that failed leaves the last one's results on the page.
		if failed := v.failedCall(firstRequest); failed != nil && step.Action == page.Click && v.shown().id == before {
			return failed
		}
	}
	if len(render.Steps) > 0 {
		if err := v.shareCookies(); err != nil {
			return err
		}
	}
	if render.WaitFor != "" {
		if _, err := v.find("exists", render.WaitFor); err != nil {
			return fmt.Errorf("wait_for: %w", err)
		}
		if _, err := v.rest(patience{weak: lookAgain, most: usualPatience}); err != nil {
			return err
		}
	}
	if render.Scroll || render.LoadMore != "" {
		if err := v.loadAll(p); err != nil {
			return err
		}
	}
	if render.Download {
		return v.awaitFile()
	}
	return nil
}

// awaitFile waits on a page that may yet lead to a file. If it leads to none, the page itself is the answer.
func (v *visit) awaitFile() error {
	_, err := v.rest(patience{weak: longPatience, most: longPatience})
	for start := time.Now(); err == nil && time.Since(start) < min(longPatience, v.timeLeft()); {
		var state pulse
		if state, err = v.pulse(0, false); err != nil || (!state.Alive && !state.Arriving && time.Since(start) > grace) {
			break
		}
		err = v.sleep(4 * lookAgain)
	}
	return err
}

type snapshot struct {
	URL    string `json:"url"`
	HTML   string `json:"html"`
	Length int64  `json:"length"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

// snapshot fills p with the page as it stands.
func (v *visit) snapshot(p *page.Page) (snapshot, error) {
	shot, err := invoke[snapshot](v.ctx, v.tab, "snapshot", v.options.maxBody())
	if err != nil {
		return shot, err
	}
	if max(shot.Length, int64(len(shot.HTML))) > v.options.maxBody() {
		return shot, v.tooLarge()
	}
	v.describe(p)
	p.FinalURL, p.Body = shot.URL, []byte(shot.HTML)
	p.Header.Set("Content-Type", "text/html; charset=utf-8")
	return shot, nil
}

func (v *visit) describe(p *page.Page) {
	document := v.shown()
	p.FinalURL, p.Status, p.Header, p.FetchedAt = document.url.String(), document.status, decodedHeader(document.replyHeader), time.Now()
	if p.Status == http.StatusNotModified {
		p.Status = http.StatusOK
	}
}

// read takes from the page all that the request asks for.
func (v *visit) read(p *page.Page) error {
	shot, err := v.snapshot(p)
	if pageLeft(err) && v.interruption() == nil {
		if _, err = v.rest(v.patience()); err == nil {
			shot, err = v.snapshot(p)
		}
	}
	if err != nil {
		return err
	}
	if err := v.observe(p); err != nil {
		return err
	}
	return v.picture(p, shot.Width, shot.Height)
}

// readRaw takes the bytes that came, where a browser would show them in a page of its own making.
func (v *visit) readRaw(p *page.Page) error {
	v.describe(p)
	if v.req.Render.Probe != nil {
		p.Observed = &page.Observation{}
	}
	document := v.shown()
	if document.failure != "" {
		return nil
	}
	var err error
	if _, p.Body, err = v.tab.bodies(v.ctx, &document); err != nil {
		return fmt.Errorf("read the reply: %w", err)
	}
	p.Header.Set("Content-Type", decodedType(p.Header.Get("Content-Type"), p.Body))
	return v.picture(p, windowWidth, windowHeight)
}

func (v *visit) picture(p *page.Page, width, height int) (err error) {
	if v.req.Render.Screenshot {
		if max(width, height) > maxPictureSide {
			p.Notes = append(p.Notes, fmt.Sprintf("the page is %d by %d pixels, and the screenshot stops at %d a side", width, height, maxPictureSide))
		}
		if p.Screenshot, err = v.tab.screenshot(v.ctx, min(width, maxPictureSide), min(height, maxPictureSide)); err != nil {
			return fmt.Errorf("take the screenshot: %w", err)
		}
	}
	if v.req.Render.PDF {
		if p.PDF, err = v.tab.pdf(v.ctx); err != nil {
			return fmt.Errorf("print the PDF: %w", err)
		}
	}
	return nil
}

func (v *visit) observe(p *page.Page) error {
	probe := v.req.Render.Probe
	if probe == nil {
		return nil
	}
	seen, err := invoke[page.Observation](v.ctx, v.tab, "observe", probe.Globals, probe.Selectors)
	if err != nil {
		return err
	}
	cookies, err := v.tab.cookies(v.ctx)
	if err != nil {
		return err
	}
	for _, cookie := range cookies {
		seen.Cookies = append(seen.Cookies, cookie.Name)
	}
	for _, r := range v.since(0) {
		seen.Requests = append(seen.Requests, r.url.String())
	}
	_, seen.Served, _ = v.tab.bodies(v.ctx, new(v.shown())) // the rest of the observation stands without it
	v.mu.Lock()
	defer v.mu.Unlock()
	seen.Console = slices.Clone(v.log)
	p.Observed = &seen
	return nil
}
