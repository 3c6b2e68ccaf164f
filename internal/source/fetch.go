package source

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

// visit is one page, fetched and used.
type visit struct {
	req page.Request
	// page and doc are nil where the page never arrived, or could not be parsed.
	page *page.Page
	doc  *tree.Doc
	// result is the page's records, or why it was of no use. It is nil for a page on the way that had what was sought.
	result *record.Result
	// details has each *page.Page that its rows led to, by address.
	details *sync.Map
}

// fetch gets and parses a page. The visit has a result if that did not work.
func (r *run) fetch(ctx context.Context, req page.Request) (*visit, error) {
	p, err := r.Driver.Fetch(ctx, req)
	return r.arrived(ctx, req, p, err)
}

// arrived makes a visit of what a driver returned.
func (r *run) arrived(ctx context.Context, req page.Request, p *page.Page, err error) (*visit, error) {
	v := &visit{req: req, page: p}
	if err == nil {
		v.doc, err = r.Parse(ctx, p)
	}
	var wall *page.Blocked
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.As(err, &wall):
		v.doc, v.result = nil, loop.Blocked(web.Redact(req.URL), wall)
	case err != nil && v.page != nil:
		v.doc, v.result = nil, loop.Unreadable(v.page, err)
	case err != nil && req.URL == r.Request.URL && !r.ofYears:
		return nil, err // such as a file that is not there: the caller's to mend
	case err != nil:
		v.result = loop.Failed(web.Redact(req.URL), err.Error())
	case v.page.Status >= http.StatusMultipleChoices:
		v.result = loop.Blocked(v.page.URL, detect.Wall(v.page, v.doc))
	}
	return v, nil
}

// lacks records that the page does not have what was sought, or is a wall in its place. A nil cause records nothing.
func (v *visit) lacks(cause error) {
	var wall *page.Blocked
	switch {
	case cause == nil:
		return
	case !errors.As(cause, &wall):
		wall = detect.Wall(v.page, v.doc)
	}
	if wall != nil {
		v.result = loop.Blocked(v.page.URL, wall)
		return
	}
	v.result = loop.Failed(v.page.URL, cause.Error())
}

// note adds to the result's notes, where there is a result.
func (v *visit) note(notes ...string) {
	if v != nil && v.result != nil {
		v.result.Notes = append(slices.Clip(v.result.Notes), notes...)
	}
}
