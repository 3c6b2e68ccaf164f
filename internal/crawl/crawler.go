package crawl

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/read"
	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Crawler does the crawls of one store. It is safe for concurrent use.
type Crawler struct {
	Store *store.Store
	Loop  *loop.Loop
	// Width is how many pages of a lane are under way at once, and Concurrency how many lanes.
	Width, Concurrency int
	// Rests are how long a failing host is left alone, one after another, before its circuit opens. Nil is the usual ones.
	Rests []time.Duration
}

// Site gets and reads a crawl's pages.
type Site interface {
	// Fetch gets a sitemap.
	Fetch(ctx context.Context, request page.Request) (*page.Page, error)
	// Reader returns a Reader that is the caller's to change.
	Reader() *source.Reader
	// Session returns nil where there is no model.
	Session(ctx context.Context) (*model.Session, error)
	// Extract reads a page's records, with the job and the reader that the visit has adapted.
	Extract(ctx context.Context, address string, visit *Visit) (*record.Result, error)
}

// Plan is one crawl.
type Plan struct {
	// ID is equal for the passes of one crawl.
	ID      string
	Options Options
	// Label, if it is set, is shown in place of the sources.
	Label string
	// Starts are the requests for the sources, and Sitemaps those for Options.Sitemaps.
	Starts, Sitemaps []page.Request
	Site             Site
	Schema           schema.Schema
	// Text, if it is set, reads each page as text, and no records are extracted.
	Text func(*page.Page, *tree.Doc) (*read.Reading, error)
	// Learns says that recipes are learned, and Compound that a page's records are also drawn from other pages.
	Learns, Compound bool
	MaxBody          int64
	// Sample, if it is above zero, reads only so many pages, from all over the site.
	Sample int
	// KeepPages gives out the pages that were fetched with their results.
	KeepPages bool

	// Definition is what a worker makes this plan from. Lanes is how many workers may share a host, and Pause is
	// the least that each waits between its pages.
	Definition string
	Lanes      int
	Pause      time.Duration
	// Begin, if it is set, prepares the context of each of a worker's jobs.
	Begin func(context.Context) context.Context
}

// run is one process's part in one pass.
type run struct {
	*Crawler
	*Plan
	scope
	// queue is nil where the process does the crawl by itself.
	queue  *store.Queue
	starts map[string]address
	// sites has, for each site that the user named, the request that its pages take their trust and headers from.
	sites map[string]*page.Request

	mu sync.Mutex
	// offered has the keys that the frontier is known to have seen, so that a site's menu is not looked up for each page.
	offered map[string]bool
	fetched map[string]*page.Page
}

func (c *Crawler) newRun(plan *Plan, queue *store.Queue) (*run, error) {
	scope, err := newScope(&plan.Options)
	if err != nil {
		return nil, err
	}
	r := &run{
		Crawler: c, Plan: plan, scope: scope, queue: queue,
		starts: map[string]address{}, sites: map[string]*page.Request{}, offered: map[string]bool{}, fetched: map[string]*page.Page{},
	}
	for i, request := range slices.Concat(plan.Starts, plan.Sitemaps) {
		a, err := normalise(request.URL)
		switch isStart := i < len(plan.Starts); {
		case err != nil && isStart:
			return nil, fmt.Errorf("a crawl starts from a web page: %w", err)
		case err != nil: // a sitemap may be a file
			continue
		case isStart:
			r.starts[a.key] = a
		}
		r.sites[a.site] = cmp.Or(r.sites[a.site], &request)
	}
	return r, nil
}

// Validate names what keeps a plan from being crawled.
func (p *Plan) Validate() error {
	_, err := new(Crawler).newRun(p, nil)
	return cmp.Or(p.Options.Validate(), err)
}

// requestFor makes the request for a URL that a page or a sitemap names. It has the trust of the user's own URL
// on that site, and that one's headers only within its origin.
func (r *run) requestFor(link string) page.Request {
	from := slices.Concat(r.Starts[:min(1, len(r.Starts))], r.Sitemaps)[0]
	if a, err := normalise(link); err == nil && r.sites[a.site] != nil {
		from = *r.sites[a.site]
	}
	return web.Follow(from, link)
}

// seedLane's job lists the pages. No other lane gets a job before it is done.
const seedLane = ""

func (r *run) laneOf(a address) string {
	if r.Lanes <= 1 {
		return a.host
	}
	return a.host + " " + strconv.Itoa(int(crc32.ChecksumIEEE([]byte(a.key))%uint32(r.Lanes)))
}

// prefix starts the lane keys and identities of a pass.
func (r *run) prefix(pass int64) string { return r.ID + " " + strconv.FormatInt(pass, 10) + " " }

func (r *run) pageKey(a address) string { return r.ID + " " + a.key }
