// Package source reads one source: it gets from the address that a user gave to every page that holds its records,
// through years, forms, links, paging and detail pages, in that order, and has each page read.
package source

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Reader reads sources. It is safe for concurrent use.
type Reader struct {
	Driver page.Driver
	Parse  func(context.Context, *page.Page) (*tree.Doc, error)
	// PerHost is how many detail pages to ask for at once. Zero is one.
	PerHost int
	Futile  *Futile
}

// Job is one source to read.
type Job struct {
	// Request is for the address that the user gave, which may hold {year}.
	Request page.Request
	Options Options
	Schema  schema.Schema
	Explain bool
	// Extract reads the records of one page.
	Extract func(context.Context, loop.Job) (*record.Result, error)
	// Routes, if set, remembers which pages need a browser.
	Routes Routes
	// Seen, if set, says whether the records of a listed document with this Digest are stored already.
	Seen func(ctx context.Context, digest string) (bool, error)
	// Now settles {year}.
	Now time.Time
}

// Page is the outcome for one page of a source.
type Page struct {
	Result *record.Result
	// Fetched is the page that the records are from, if one arrived.
	Fetched *page.Page
	// Details are the detail pages that added to its rows.
	Details []*page.Page
	// Digest is set for a validated one of the documents that an index lists. It stands for the content, whatever
	// the address. Record it as seen together with the records, and no sooner.
	Digest string
	// Unchanged marks a document that was seen before. It was not read, and its stored records still hold.
	Unchanged bool
}

// Read gives yield each page's outcome, in order, and at least one. A page that was lost is there too, as blocked
// or failed. An error is from bad options, the store, the context or yield.
func (r *Reader) Read(ctx context.Context, job Job, yield func(Page) error) error {
	years, shaped, err := job.prepare()
	if err != nil {
		return err
	}
	job.Schema = shaped
	if years == nil {
		return r.newRun(job, yield).read(ctx)
	}
	return r.readYears(ctx, job, years, yield)
}

// Validate names the first thing that is wrong with the options, by themselves or beside the schema and the address.
func (j Job) Validate() error {
	_, _, err := j.prepare()
	return err
}

func (j Job) prepare() (years []int, shaped schema.Schema, err error) {
	if err = j.Options.Validate(); err == nil {
		years, err = yearsOf(j)
	}
	if err == nil {
		shaped, err = j.Options.shape(j.Schema)
	}
	return years, shaped, err
}

// Open returns the one page at an address, parsed. A wall in its place is a *page.Blocked error.
func (r *Reader) Open(ctx context.Context, req page.Request) (*page.Page, *tree.Doc, error) {
	req.URL = exportOf(req.URL)
	v, err := r.newRun(Job{Request: req}, nil).visit(ctx, req, func(v *visit) error {
		if wall := detect.Wall(v.page, v.doc); wall != nil {
			v.lacks(wall)
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, nil, err
	case v.result == nil:
		return v.page, v.doc, nil
	case v.result.Status == record.Blocked:
		cause, detail, _ := strings.Cut(v.result.Reason, ": ")
		return nil, nil, &page.Blocked{Cause: page.Cause(cause), Detail: detail}
	}
	return nil, nil, errors.New(v.result.Reason)
}

// run is one pass through a source, for one year.
type run struct {
	*Reader
	Job
	yield func(Page) error
	// documents has the addresses and digests of the listed documents that were read.
	documents map[string]bool
	details   *details
	// ofYears says that the address was made from a year, so that a fault in it is not the caller's.
	ofYears bool
	// lastDoc is the page that was last read for records.
	lastDoc *tree.Doc
}

func (r *Reader) newRun(job Job, yield func(Page) error) *run {
	return &run{Reader: r, Job: job, yield: yield, documents: map[string]bool{}}
}

// errEnded unwinds a run that has reported why it cannot go on.
var errEnded = errors.New("the source ended early")

func (r *run) read(ctx context.Context) error {
	req := r.Options.Apply(r.Request)
	req.URL = exportOf(req.URL)
	start, err := r.navigate(ctx, req)
	switch {
	case errors.Is(err, errEnded):
		return nil
	case err != nil:
		return err
	case r.Options.listsDocuments():
		return r.readDocuments(ctx, start)
	}
	return r.readListing(ctx, start, r.Options.Pages, r.yield)
}

// stop is a request on the way, with what was noticed in choosing it.
type stop struct {
	req page.Request
	// key is equal for two fetches that should show much the same records.
	key    string
	doubts []record.Doubt
	notes  []string
}

// navigate takes the form and the links that lead to the first page of records.
func (r *run) navigate(ctx context.Context, req page.Request) (stop, error) {
	at := stop{req: req, key: keyOf(req)}
	entries, hops := r.Options.Form, r.Options.Follow
	if len(hops) > 0 || r.Options.listsDocuments() {
		at.req = forIndex(req)
	}
	for len(entries) > 0 || len(hops) > 0 {
		var next stop
		var entriesLeft, hopsLeft []string
		v, err := r.visit(ctx, at.req, func(v *visit) error {
			var lacks error
			if entriesLeft, hopsLeft = entries, hops; len(entries) > 0 {
				next, entriesLeft, lacks = submit(v, at.key, entries)
			}
			if len(hops) > 0 && (len(entries) == 0 || errors.Is(lacks, errNoForm)) {
				next, lacks = r.follow(v, hops[0])
				entriesLeft, hopsLeft = entries, hops[1:]
			}
			v.lacks(lacks)
			return nil
		})
		if err != nil {
			return stop{}, err
		}
		if v.result != nil {
			return stop{}, r.end(v.result)
		}
		next.doubts, next.notes = append(at.doubts, next.doubts...), append(at.notes, next.notes...)
		at, entries, hops = next, entriesLeft, hopsLeft
	}
	return at, nil
}

func (r *run) end(result *record.Result) error {
	if err := r.yield(Page{Result: result}); err != nil {
		return err
	}
	return errEnded
}

func keyOf(req page.Request) string {
	key := web.Redact(req.URL)
	if len(req.Body) > 0 || req.Render.Interacts() {
		key += "\n" + store.Hash(fmt.Append(nil, string(req.Body), req.Render.Steps, req.Render.Scroll, req.Render.LoadMore))
	}
	return key
}

// extract reads a page's records, or those of the part of it that the options name.
func (r *run) extract(ctx context.Context, v *visit, key string, wanted schema.Schema) (*record.Result, error) {
	r.lastDoc = v.doc
	part, doc, result := r.narrow(v)
	if result != nil {
		return result, nil
	}
	return r.Extract(ctx, r.loopJob(part, doc, key, wanted))
}

func (r *run) loopJob(p *page.Page, doc *tree.Doc, key string, wanted schema.Schema) loop.Job {
	if strings.HasPrefix(key, "stdin:") { // one piped page says nothing about the next
		key = ""
	}
	return loop.Job{Page: p, Doc: doc, Schema: wanted, Source: key, Explain: r.Explain}
}
