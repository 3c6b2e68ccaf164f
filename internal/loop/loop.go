// Package loop turns one fetched page into a result: it replays the site's recipes, has a new one learned where
// none holds, and saves what it finds out. decide.go holds the policy; the other files serve it.
package loop

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Loop reads pages with the recipes of one store. It is safe for concurrent use.
type Loop struct {
	store   *store.Store
	backlog *backlog

	mu    sync.Mutex
	sites map[string]*site
}

// New returns a Loop over s. Close it before s.
func New(s *store.Store) *Loop {
	return &Loop{store: s, backlog: newBacklog(s), sites: map[string]*site{}}
}

// Close saves what replays have taught since the last batch.
func (l *Loop) Close(ctx context.Context) error { return l.backlog.close(ctx) }

// Job is one page to read.
type Job struct {
	Page   *page.Page
	Doc    *tree.Doc
	Schema schema.Schema
	// Source is equal for two fetches that should show much the same records: the URL, with whatever else was
	// sent. A page with no source is compared with no earlier one.
	Source string
	// Explain adds each value's place to the result.
	Explain bool
	// Mixed says that no one has claimed that the page holds the fields: a crawl came upon it. One of another
	// template is then passed over, and changes no recipe.
	Mixed bool
	// Model, if it is set, is asked where the learner is unsure.
	Model *model.Session
}

// Read gives a page's records. An error is the store's or the context's; all else is in the result's status.
func (l *Loop) Read(ctx context.Context, job Job) (*record.Result, error) {
	if wall := errorStatus(job); wall != nil {
		return Blocked(job.Page.URL, wall), nil
	}
	site := l.site(SiteOf(job.Page.URL))
	known, err := site.recent(ctx)
	if err != nil {
		return nil, err
	}
	v, err := l.newVisit(ctx, job, site, known)
	if err != nil {
		return nil, err
	}
	if result := v.reuse(); result != nil {
		return result, nil
	}
	if result := v.knownFailure(); result != nil {
		return result, nil
	}
	job.Doc.Unfold()

	// One page of a site learns at a time, so those that arrive together find the first one's recipe.
	latest, unlock, err := site.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if latest != known {
		seeking := v.seeking
		if v, err = l.newVisit(ctx, job, site, latest); err != nil {
			return nil, err
		}
		v.seeking = seeking
		if result := v.reuse(); result != nil {
			return result, nil
		}
	}
	if v.suspect != nil {
		return v.vet(ctx)
	}
	return v.learn(ctx)
}

// errorStatus returns the wall that an HTTP error status stands for, whatever came with it.
func errorStatus(job Job) *page.Blocked {
	if job.Page.Status < http.StatusMultipleChoices {
		return nil
	}
	if job.Doc != nil {
		if wall := detect.Wall(job.Page, job.Doc); wall != nil && wall.Cause != page.Shell {
			return wall
		}
	}
	status := "HTTP " + strconv.Itoa(job.Page.Status) + " " + http.StatusText(job.Page.Status)
	return &page.Blocked{Cause: page.ErrorPage, Detail: strings.TrimSpace(status)}
}

// Blocked is the result for a page that never arrived.
func Blocked(url string, wall *page.Blocked) *record.Result {
	return &record.Result{URL: url, Status: record.Blocked, Reason: wall.Error(), Action: record.None}
}

// Failed is the result for a page that arrived without the fields.
func Failed(url, reason string) *record.Result {
	return &record.Result{URL: url, Status: record.Failed, Reason: reason, Action: record.None}
}

// Unreadable is the result for a page that could not be parsed.
func Unreadable(p *page.Page, cause error) *record.Result {
	if wall := errorStatus(Job{Page: p}); wall != nil {
		return Blocked(p.URL, wall)
	}
	if wall, ok := errors.AsType[*page.Blocked](cause); ok {
		return Blocked(p.URL, wall)
	}
	return Failed(p.URL, cause.Error())
}
