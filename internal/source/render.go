package source

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

// Routes keeps what was learned about getting each template's pages.
type Routes interface {
	Route(ctx context.Context, to loop.Destination) (*loop.Route, error)
	Reroute(ctx context.Context, to loop.Destination, ref record.RecipeRef, call *recipe.Call) error
}

// trip is the getting of one page, by the cheapest way that shows what is sought: the page's own call, plain HTTP,
// or a browser.
type trip struct {
	*run
	req page.Request
	use func(*visit) error
	to  loop.Destination
	// route is nil for a page of no known template.
	route *loop.Route
}

// visit fetches a page and, if it arrives, has use read it. use sets the visit's result. It may be called again for
// another copy of the page, so it changes nothing else that outlasts it. The last call is for the visit returned.
func (r *run) visit(ctx context.Context, req page.Request, use func(*visit) error) (*visit, error) {
	t := &trip{run: r, req: req, use: use}
	if !t.isAuto() && !page.IsBrowser(req.Driver) || !strings.HasPrefix(req.URL, "http") {
		return t.plain(ctx)
	}
	t.to = loop.Destination{URL: web.Redact(req.URL), Source: keyOf(req), Schema: r.Schema, AnyFields: r.Options.HasDetails()}
	if r.Routes != nil {
		var err error
		if t.route, err = r.Routes.Route(ctx, t.to); err != nil {
			return nil, err
		}
	}
	demanded := !t.isAuto() || req.Render.NeedsBrowser()
	if !demanded && (t.route == nil || !t.route.Browser) {
		return t.plainFirst(ctx)
	}

	due := t.hasCall() && t.route.Call.IsDue(time.Now())
	if t.hasCall() && !due {
		if v, err := t.byCall(ctx); v != nil || err != nil {
			return v, err
		}
	}
	v, err := t.rendered(ctx, true)
	if !errors.Is(err, page.ErrNoBrowser) {
		return v, err
	}
	if due {
		if v, callErr := t.byCall(ctx); v != nil || callErr != nil {
			v.note("the page's own call is due to be compared with the page, but there is " + err.Error())
			return v, callErr
		}
	}
	if demanded {
		return nil, err
	}
	return t.withoutBrowser(ctx, err)
}

func (t *trip) isAuto() bool { return t.req.Driver == "" || t.req.Driver == page.Auto }

func (t *trip) plain(ctx context.Context) (*visit, error) {
	v, err := t.fetch(ctx, t.req)
	if err != nil || v.result != nil {
		return v, err
	}
	return v, t.use(v)
}

// plainFirst turns to a browser only for a page that is a shell, or that has scripts and lacks what is sought.
func (t *trip) plainFirst(ctx context.Context) (*visit, error) {
	plain, err := t.fetch(ctx, t.req)
	if err == nil && plain.result == nil && t.route == nil && t.isUnfilled(plain) {
		// Nothing must be learned from it, if there is a way to see it filled.
		if v, err := t.rendered(ctx, true); !errors.As(err, new(*browserFault)) {
			return v, err
		}
	}
	if err == nil && plain.result == nil {
		err = t.use(plain)
	}
	if err != nil || plain.result == nil {
		return plain, err
	}
	walled := plain.result.BlockedBy(page.Shell) || plain.result.BlockedBy(page.Challenge)
	if !walled && !t.mayLackScriptedParts(plain) || !plain.result.BlockedBy(page.Shell) && t.Futile.isFutile(t.req.URL) {
		return plain, nil
	}
	rendered, err := t.rendered(ctx, walled)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, page.ErrNoBrowser) && !walled:
		return plain, nil
	case errors.Is(err, page.ErrNoBrowser):
		plain.result.Reason += " (" + err.Error() + ")"
		return plain, nil
	case errors.As(err, new(*browserFault)):
		plain.note(err.Error())
		return plain, nil
	case err != nil:
		return nil, err
	}
	t.Futile.count(t.req.URL, worth(rendered.result) > worth(plain.result))
	// A call that was refused may be why neither copy has the records.
	if walled || worth(rendered.result) >= worth(plain.result) || rendered.page != nil && rendered.page.Missed != nil && len(plain.result.Records) == 0 {
		return rendered, nil
	}
	if rendered.page == nil {
		plain.note("in a browser: " + rendered.result.Reason)
		return plain, nil
	}
	return plain, t.useAgain(plain)
}

// useAgain makes an earlier copy the last that use has seen.
func (t *trip) useAgain(v *visit) error {
	first := v.result
	v.result = nil
	err := t.use(v)
	v.result = first
	return err
}

// withoutBrowser reads a page that is known to need one, in case it no longer does.
func (t *trip) withoutBrowser(ctx context.Context, cause error) (*visit, error) {
	v, err := t.plain(ctx)
	if err != nil || v.result == nil || len(v.result.Records) > 0 || v.result.Status == record.Blocked && !v.result.BlockedBy(page.Shell) {
		return v, err
	}
	v.result = loop.Blocked(t.to.URL, &page.Blocked{Cause: page.Shell, Detail: fmt.Sprintf("scripts make this page's records (%v)", cause)})
	return v, nil
}

// browserFault is a browser that does not work, which is no reason to lose what plain HTTP gave.
type browserFault struct{ error }

func (f *browserFault) Unwrap() error { return f.error }

// rendered reads the page in a browser, and notes what that teaches about getting it. With mayWait, a page that
// shows nothing and has a timer running gets a second, longer look.
func (t *trip) rendered(ctx context.Context, mayWait bool) (*visit, error) {
	req := t.req
	if t.isAuto() {
		req.Driver = page.Browser
	}
	req.Render.Capture = t.Extract != nil
	v, shown, err := t.renderOnce(ctx, req)
	if err == nil && mayWait && shown != nil && shown.Pending && !req.Render.Patient && len(req.Render.Steps)+len(req.Body) == 0 &&
		v.result != nil && (lacksFields(v.result) || v.result.BlockedBy(page.Shell)) {
		req.Render.Patient = true
		v, shown, err = t.renderOnce(ctx, req)
	}
	if err != nil || shown == nil || v.result == nil {
		return v, err
	}
	v.note(shown.Notes...)
	switch missed := shown.Missed; {
	case missed == nil:
	case len(v.result.Records) == 0 && (v.result.Status != record.Blocked || v.result.BlockedBy(page.Shell)):
		v.result = loop.Blocked(t.to.URL, missed)
	default:
		v.note(missed.Detail)
	}
	return v, t.remember(ctx, v, shown)
}

// renderOnce also returns the page as the browser showed it, since the visit's may be one of its calls.
func (t *trip) renderOnce(ctx context.Context, req page.Request) (*visit, *page.Page, error) {
	p, err := t.Driver.Fetch(ctx, req)
	_, blocked := errors.AsType[*page.Blocked](err)
	switch mismatch, ok := errors.AsType[*page.Mismatch](err); {
	case ok:
		return &visit{req: t.req, result: loop.Failed(t.to.URL, mismatch.Error())}, nil, nil
	case err != nil && !blocked:
		return nil, nil, &browserFault{err}
	}
	v, err := t.arrived(ctx, t.req, p, err)
	if err != nil || v.result != nil {
		return v, nil, err
	}
	v, err = t.readRendered(ctx, v)
	return v, p, err
}
