package loop

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// maxCalls is how many sources of one recipe can leave the browser behind. It is meant for those that are polled,
// and a crawl must not fill the recipe.
const maxCalls = 32

// Destination is a page that is about to be fetched.
type Destination struct {
	URL string
	// Source is as in Job.
	Source string
	Schema schema.Schema
	// AnyFields says that the page is read for other fields than Schema's.
	AnyFields bool
}

// digest names the source and the schema: a new example may point to another column than a call reads.
func (d Destination) digest() string {
	return store.Hash([]byte(d.Source))[:16] + "/" + hintsOf(d.Schema)
}

// Route is what a template's recipe says about getting a page.
type Route struct {
	// Browser says that plain HTTP does not show the records.
	Browser bool
	// Call is the source's own, if it has been looked for.
	Call *recipe.Call
	// Full says that the recipe has no room for another call.
	Full bool

	version *version
	// backlog is nil for a recipe that is not stored.
	backlog *backlog
}

func newRoute(v *version, to Destination, b *backlog) *Route {
	route := &Route{version: v, backlog: b}
	if fetch := v.Recipe.Fetch; fetch != nil {
		route.Browser, route.Full = fetch.Browser, len(otherCalls(fetch, "")) >= maxCalls
		digest := to.digest()
		if b == nil { // a given recipe is replayed whatever the schema
			digest, _, _ = strings.Cut(digest, "/")
		}
		if i := slices.IndexFunc(fetch.Calls, func(c recipe.Call) bool { return strings.HasPrefix(c.Source, digest) }); i >= 0 && v.State == store.Trusted {
			route.Call = &fetch.Calls[i]
		}
	}
	return route
}

// otherCalls returns the calls that are still in use, but for one source's.
func otherCalls(fetch *recipe.Fetch, source string) []recipe.Call {
	const unused = 60 * 24 * time.Hour
	return slices.DeleteFunc(slices.Clone(fetch.Calls), func(c recipe.Call) bool { return c.Source == source || time.Since(c.Checked) > unused })
}

// Route returns the route of the recipe whose patterns fit a page best, or nil where there is none.
func (l *Loop) Route(ctx context.Context, to Destination) (*Route, error) {
	known, err := l.site(SiteOf(to.URL)).recent(ctx)
	if err != nil {
		return nil, err
	}
	var best *Route
	bestMatch, path, signature := 0, pathOf(to.URL), signatureOf(to.Schema.Fields)
	for _, t := range known.templates {
		match := t.match(path)
		if match == 0 {
			continue
		}
		for _, v := range slices.Backward(t.versions) {
			if !to.AnyFields && !v.serves(to.Schema, signature) {
				continue
			}
			route := newRoute(v, to, l.backlog)
			if route.Call != nil {
				return route, nil
			}
			if match > bestMatch || (match == bestMatch && route.Browser && v.template != best.version.template) {
				best, bestMatch = route, match
			}
		}
	}
	return best, nil
}

// Reroute notes that a recipe's pages need a browser, and with a call what stands for this one.
func (l *Loop) Reroute(ctx context.Context, to Destination, ref record.RecipeRef, call *recipe.Call) error {
	site := l.site(SiteOf(to.URL))
	latest, unlock, err := site.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return site.change(ctx, func(tx *store.Tx) error {
		for _, t := range latest.templates {
			for _, v := range t.versions {
				if t.id != ref.ID || (v.Number != ref.Version && v.Recipe.Fetch == nil) {
					continue
				}
				fetch := &recipe.Fetch{Browser: true}
				if v.Recipe.Fetch != nil {
					fetch.Calls = otherCalls(v.Recipe.Fetch, to.digest())
				}
				if call != nil && v.Number == ref.Version {
					call.Source = to.digest()
					fetch.Calls = append(fetch.Calls, *call)
				}
				if err := tx.SetFetch(ctx, t.id, v.Version, fetch); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Route returns what the given recipe says.
func (g *Given) Route(_ context.Context, to Destination) (*Route, error) {
	route := newRoute(g.version, to, nil)
	route.Full = true
	return route, nil
}

// Reroute does nothing, since a given recipe learns nothing.
func (g *Given) Reroute(context.Context, Destination, record.RecipeRef, *recipe.Call) error {
	return nil
}

// ReadCall reads the reply of the route's call. It returns nil unless nothing speaks against the records: a call
// is never repaired or doubted, since the browser can show what is right.
func (r *Route) ReadCall(ctx context.Context, job Job) (*record.Result, error) {
	program, err := replay.Compile(r.Call.Recipe())
	if err != nil {
		return nil, nil //nolint:nilerr // another release wrote it, and the browser will learn it again
	}
	// A call spells values otherwise than its page, so it has a history of its own, which starts anew at each comparison.
	source := job.Source + "\ncall " + r.Call.Source
	history := &store.History{RecipeID: r.version.template.id, History: &recipe.History{}}
	var before *recipe.History
	if r.backlog != nil {
		histories, err := r.backlog.histories(ctx, source)
		if err != nil {
			return nil, err
		}
		if len(histories) > 0 && !r.Call.Checked.After(histories[0].UpdatedAt) {
			before, history.History = histories[0].History, histories[0].History
		}
	}
	a := &attempt{version: r.version, reading: program.Run(job.Doc), fields: job.fieldsFor(r.version)}
	if verdict := verify.Check(a.reading, nil, before); len(verdict.Doubts) > 0 || len(verdict.Absent) > 0 || a.rows() == 0 {
		return nil, nil
	}
	if r.backlog != nil {
		verify.Remember(a.reading, nil, history.History)
		r.backlog.add(r.version, "", source, history)
	}
	return a.result(job, record.Reused), nil
}
