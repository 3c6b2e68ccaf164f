package reweave

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/reweave/reweave/internal/crawl"
	"github.com/reweave/reweave/internal/store"
)

type (
	// CrawlOptions say which pages a crawl reads: Sitemaps, Patterns, Via, Exclude, About, MaxDepth and MaxPages.
	// docs/crawling.md has each.
	CrawlOptions = crawl.Options
	// CrawlStatus says how a crawl's latest pass stands: its Phase, and how many URLs are Found and Done, by Outcomes.
	CrawlStatus = crawl.Status
	// CrawlPage is what became of one URL: its Outcome, its Result or Reading, and its Change since the last pass.
	CrawlPage = crawl.Page
)

// CrawlRequest says what to crawl. Two requests for the same pages and fields are passes of one crawl.
type CrawlRequest struct {
	// Request's Crawl says which pages to read. Its Location is where to start, and may be empty beside a sitemap.
	Request
	// MoreLocations are further pages to start from.
	MoreLocations []string
	// Read, if it is set, has each page read as text in place of records.
	Read *ReadOptions
	// Resume goes on with the latest pass, if there is one, and tries its blocked pages again.
	Resume bool
	// Sample, if it is above zero, reads only so many pages, from all over the site. That counts as no pass.
	Sample int
	// OnWorkers leaves the fetching to the processes that Work on the database.
	OnWorkers bool
	// Progress, if it is set, hears how the pass stands, ahead of the pages that it counts.
	Progress func(*CrawlStatus)
	// Flush, if it is set, is called after the last page. If it fails, the next pass reports these changes again.
	Flush func() error
}

// Crawl does a pass, and gives the outcome for each of its URLs once; after a Resume, the earlier ones too. An error
// ends it, and all that was done is kept. The next pass counts its changes from the last that was taken to its end.
func (e *Engine) Crawl(ctx context.Context, request CrawlRequest) iter.Seq2[*CrawlPage, error] {
	return func(yield func(*CrawlPage, error) bool) {
		left := errors.New("the loop was left")
		plan, err := e.plan(request)
		if err == nil {
			err = e.crawl(ctx, request, plan, func(p *CrawlPage) error {
				if !yield(p, nil) {
					return left
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, left) {
			yield(nil, err)
		}
	}
}

func (e *Engine) crawl(ctx context.Context, request CrawlRequest, plan *crawl.Plan, yield func(*CrawlPage) error) (err error) {
	crawler, err := e.crawler(ctx)
	if err != nil {
		return err
	}
	var pass int64
	observer := crawl.Observer{Page: yield, Progress: func(status *CrawlStatus) {
		if pass = status.Pass; request.Progress != nil {
			request.Progress(status)
		}
	}}
	switch {
	case request.Sample > 0:
		plan.ID = "sample-" + store.NewID()
		defer func() { err = cmp.Or(err, crawler.Remove(context.WithoutCancel(ctx), plan.ID)) }()
		err = crawler.Run(ctx, plan, false, observer)
	case request.OnWorkers:
		if err = e.startCrawl(ctx, crawler, request, plan); err == nil {
			err = crawler.Follow(ctx, plan.ID, observer)
		}
	default:
		err = crawler.Run(ctx, plan, request.Resume, observer)
	}
	if err == nil && request.Flush != nil {
		err = request.Flush()
	}
	if err != nil {
		return err
	}
	return crawler.Delivered(ctx, plan.ID, pass)
}

func (e *Engine) crawler(ctx context.Context) (*crawl.Crawler, error) {
	state, err := e.state(ctx)
	if err != nil {
		return nil, err
	}
	return &crawl.Crawler{Store: state.store, Loop: state.loop, Width: e.hostWidth(), Concurrency: e.options.Concurrency}, nil
}

// StartCrawl leaves a pass to the processes that Work on the database, and returns at once. They fetch with their own
// HTTPOptions, but no faster than this Engine's Delay, if that is set, and PerHost allow.
func (e *Engine) StartCrawl(ctx context.Context, request CrawlRequest) (*CrawlStatus, error) {
	if request.Sample > 0 {
		return nil, invalid(errors.New("a sample is not left to workers"))
	}
	plan, err := e.plan(request)
	if err != nil {
		return nil, err
	}
	crawler, err := e.crawler(ctx)
	if err != nil {
		return nil, err
	}
	if err := e.startCrawl(ctx, crawler, request, plan); err != nil {
		return nil, err
	}
	return crawler.Status(ctx, plan.ID)
}

// CrawlStatus returns how a crawl's latest pass stands, or ErrNotFound.
func (e *Engine) CrawlStatus(ctx context.Context, id string) (*CrawlStatus, error) {
	crawler, err := e.crawler(ctx)
	if err != nil {
		return nil, err
	}
	return crawler.Status(ctx, id)
}

// Crawls returns how every stored crawl stands, the latest first.
func (e *Engine) Crawls(ctx context.Context) ([]*CrawlStatus, error) {
	crawler, err := e.crawler(ctx)
	if err != nil {
		return nil, err
	}
	return crawler.Statuses(ctx)
}

// CrawlPages returns up to limit outcomes of a crawl's latest pass, from after a page's Cursor, or 0. Once the end of a
// finished pass has been asked for, the next one counts its changes from it.
func (e *Engine) CrawlPages(ctx context.Context, id string, after int64, limit int) ([]*CrawlPage, error) {
	crawler, err := e.crawler(ctx)
	if err != nil {
		return nil, err
	}
	if limit < 1 {
		return nil, invalid(errors.New("the limit is 1 or more"))
	}
	return crawler.Pages(ctx, id, after, limit)
}

// StopCrawl ends a crawl's pass in whatever process is at it. A request with Resume goes on from there.
func (e *Engine) StopCrawl(ctx context.Context, id string) error {
	crawler, err := e.crawler(ctx)
	if err != nil {
		return err
	}
	return crawler.Stop(ctx, id, "it was told to")
}

// RemoveCrawl deletes a crawl's frontier and results. Its next pass is a first one.
func (e *Engine) RemoveCrawl(ctx context.Context, id string) error {
	crawler, err := e.crawler(ctx)
	if err != nil {
		return err
	}
	return crawler.Remove(ctx, id)
}
