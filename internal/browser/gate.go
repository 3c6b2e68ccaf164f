package browser

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// judge decides whether a request may leave, and opens the proxy for it.
func (v *visit) judge(r *request) verdict {
	pictures := v.wantsPictures()
	switch {
	case r.url.Scheme == "data" || r.url.Scheme == "blob":
		return verdict{}
	case r.kind == iconKind || (r.kind == imageKind && !pictures):
		return verdict{blank: true}
	case r.kind == mediaKind || (r.kind == fontKind && !pictures):
		return verdict{refuse: true}
	}
	first := r.kind == documentKind && !v.opened.Swap(true)
	if err := v.permit(r); err != nil {
		v.refused(r, err)
		return verdict{refuse: true}
	}
	v.proxy.rule(destination{address: hostPort(r.url)}, true)
	if r.kind == callKind && r.header.Get("Cookie") != "" {
		v.update(func() { v.withCookies[r.url.String()] = true })
	}
	change := verdict{header: v.header(r, first)}
	if method := strings.ToUpper(v.req.Method); first && method != "" && method != http.MethodGet {
		change.method, change.body = method, v.req.Body
	}
	return change
}

func (v *visit) wantsPictures() bool { return v.req.Render.Screenshot || v.req.Render.PDF }

// header returns a request's header with those of the user's that may go to its origin, or nil if nothing changes.
func (v *visit) header(r *request, first bool) http.Header {
	own := v.options.Web.Header(v.req)
	own.Del("Cookie") // these are in the browser's jar
	if first && len(v.req.Body) > 0 && own.Get("Content-Type") == "" {
		own.Set("Content-Type", web.BodyType(v.req.Body))
	}
	if !first {
		own.Del("Accept")
		own.Del("Content-Type")
	}
	if len(own) == 0 {
		return nil
	}
	header, allowed := r.header.Clone(), v.options.Web.Header(web.Follow(v.req, r.url.String()))
	for name, values := range own {
		if first || allowed[name] != nil {
			header[name] = values
		} else if slices.Equal(header[name], values) { // it came along on a redirect
			header.Del(name)
		}
	}
	return header
}

// judgeSocket rules on a websocket that cannot be held back as a request.
func (v *visit) judgeSocket(r *request) {
	v.proxy.rule(destination{address: hostPort(r.url), socket: true}, v.permit(r) == nil)
}

// permit puts a request to robots.txt, and a new page to the host's pace as well. The address guard is the proxy's.
func (v *visit) permit(r *request) error {
	u := *r.url
	u.Scheme = strings.Replace(u.Scheme, "ws", "http", 1)
	if !isWeb(&u) {
		return &page.Blocked{Cause: page.PrivateAddress, Detail: "the page leads to an address that is not http or https"}
	}
	if r.kind == documentKind {
		return v.takeTurn(&u)
	}
	// The page has come. Another origin's robots.txt may need the host's one slot.
	v.endTurn()
	origin := u.Scheme + "://" + u.Host
	if known, ok := v.unreadable.Load(origin); ok {
		return known.(error)
	}
	err := v.options.Web.Allows(v.ctx, &u, v.req.Trusted)
	if rule, ok := errors.AsType[*web.RobotsError](err); err != nil && (!ok || rule.Err != nil) {
		v.unreadable.Store(origin, err) // or each of the origin's files would wait for it anew
	}
	return err
}

// takeTurn waits until a page may be asked for. A redirect stays within the turn of the page that it is part of.
func (v *visit) takeTurn(u *url.URL) (err error) {
	v.turnMu.Lock()
	defer v.turnMu.Unlock()
	if err := context.Cause(v.ctx); err != nil {
		return err
	}
	if v.turn != nil {
		err = v.turn.Move(v.ctx, u.String())
	} else {
		v.turn, err = v.options.Web.Begin(v.ctx, u.String(), v.req.Trusted)
	}
	return cmp.Or(context.Cause(v.ctx), err)
}

func (v *visit) endTurn() {
	v.turnMu.Lock()
	defer v.turnMu.Unlock()
	if v.turn != nil {
		document := v.shown()
		v.turn.End(document.status, document.replyHeader)
		v.turn = nil
	}
}

// pace waits as long as the host is owed between two pages.
func (v *visit) pace() error {
	v.endTurn()
	defer v.endTurn()
	return v.takeTurn(v.shown().url)
}

// refused ends the visit when the page itself is refused, and otherwise notes what the page had to do without.
func (v *visit) refused(r *request, err error) {
	if r.kind == documentKind {
		v.end(err)
	} else if blocked, ok := errors.AsType[*page.Blocked](err); ok {
		v.update(func() { v.refusals[r.url.String()] = blocked })
	}
}
