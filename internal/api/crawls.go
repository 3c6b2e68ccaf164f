package api

import (
	"context"

	"github.com/reweave/reweave"
)

func (s *Service) crawlOperations() []*Operation {
	return []*Operation{
		Define(Operation{
			Name: "start_crawl", Route: "POST /v1/crawls", Effect: Adds, Starts: true,
			Description: "Have the workers read a site's pages, by its sitemap, by URL patterns or by topic, as records or as text. " +
				"The same request later is the crawl's next pass, which tells what has changed.",
			Example: `{"url": "https://shop.example.org/", "crawl": ["/product/*"], "fields": ["title", "price:float"], "max_pages": 500}`,
		}, s.startCrawl),
		Define(Operation{Name: "list_crawls", Route: "GET /v1/crawls", Description: "List the crawls, each with how its latest pass stands."}, s.listCrawls),
		Define(Operation{Name: "get_crawl", Route: "GET /v1/crawls/{id}", Description: "Get a crawl's phase, and how many of its URLs are found and done."},
			func(ctx context.Context, in byID) (*reweave.CrawlStatus, error) {
				return s.engine.CrawlStatus(ctx, in.ID)
			}),
		Define(Operation{
			Name: "list_crawl_pages", Route: "GET /v1/crawls/{id}/pages",
			Description: "List the outcomes of a crawl's latest pass so far. Pass the last page's cursor later to get only what is new.",
		}, s.listCrawlPages),
		Define(Operation{Name: "stop_crawl", Route: "POST /v1/crawls/{id}/stop", Effect: Adds, Description: "Stop a crawl's pass. start_crawl with resume goes on from there."},
			func(ctx context.Context, in byID) (Done, error) { return done(s.engine.StopCrawl(ctx, in.ID)) }),
		Define(Operation{Name: "delete_crawl", Route: "DELETE /v1/crawls/{id}", Effect: Destroys, Description: "Delete a crawl with its results."},
			func(ctx context.Context, in byID) (Done, error) { return done(s.engine.RemoveCrawl(ctx, in.ID)) }),
	}
}

type crawlInput struct {
	URL string `json:"url,omitempty" jsonschema:"The page to start from. A sitemap can stand in its place."`
	reweave.CrawlOptions
	schemaKeys
	Recipe jsonObject         `json:"recipe,omitzero" jsonschema:"A recipe to replay without learning."`
	Format reweave.ReadFormat `json:"format,omitempty" jsonschema:"markdown, text, html or model: get each page as text, in place of records."`
	Main   bool               `json:"main,omitempty" jsonschema:"Get each page's main content as text."`
	Driver string             `json:"driver_backend,omitempty"`
	Resume bool               `json:"resume,omitempty" jsonschema:"Go on with the latest pass, and try its blocked pages again."`
}

func (s *Service) startCrawl(ctx context.Context, in crawlInput) (*reweave.CrawlStatus, error) {
	request, err := wanted{schemaKeys: in.schemaKeys, Recipe: in.Recipe, SourceOptions: reweave.SourceOptions{Driver: in.Driver}}.request(untrusted(in.URL))
	if err != nil {
		return nil, err
	}
	request.Crawl = in.CrawlOptions
	crawl := reweave.CrawlRequest{Request: request, Resume: in.Resume}
	if in.Format != "" || in.Main {
		if len(request.Schema.Fields) > 0 || request.Recipe != nil {
			return nil, invalid("a crawl gives text or records: leave out format and main, or the fields")
		}
		crawl.Read = &reweave.ReadOptions{Format: in.Format, Main: in.Main}
	}
	return s.engine.StartCrawl(ctx, crawl)
}

type crawlsReply struct {
	Crawls     []*reweave.CrawlStatus `json:"crawls"`
	NextCursor string                 `json:"next_cursor,omitempty"`
}

func (s *Service) listCrawls(ctx context.Context, in paging) (*crawlsReply, error) {
	crawls, err := s.engine.Crawls(ctx)
	if err != nil {
		return nil, err
	}
	crawls, next, err := pageOf(crawls, func(c *reweave.CrawlStatus) string { return c.ID }, in)
	return &crawlsReply{crawls, next}, err
}

type crawlPagesReply struct {
	Pages      []*reweave.CrawlPage `json:"pages"`
	NextCursor int64                `json:"next_cursor,omitempty"`
}

// listCrawlPages does not look ahead: to ask for the end of a pass is to have been given it.
func (s *Service) listCrawlPages(ctx context.Context, in feed) (*crawlPagesReply, error) {
	limit, err := paging{Limit: in.Limit}.limit()
	if err != nil {
		return nil, err
	}
	pages, err := s.engine.CrawlPages(ctx, in.ID, in.Cursor, limit)
	reply := &crawlPagesReply{Pages: append([]*reweave.CrawlPage{}, pages...)}
	if len(pages) == limit {
		reply.NextCursor = pages[limit-1].Cursor
	}
	return reply, err
}
