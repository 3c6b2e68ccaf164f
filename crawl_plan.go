package reweave

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/crawl"
	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/read"
	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// crawlDefinition is a CrawlRequest as workers find it in the database. It holds no credentials.
type crawlDefinition struct {
	Starts    []string       `json:"starts,omitempty"`
	Crawl     CrawlOptions   `json:"crawl"`
	Schema    schema.Schema  `json:"schema,omitzero"`
	Options   SourceOptions  `json:"options,omitzero"`
	Recipe    *recipe.Recipe `json:"recipe,omitempty"`
	Format    ReadFormat     `json:"format,omitempty"`
	Main      bool           `json:"main,omitempty"`
	Explain   bool           `json:"explain,omitempty"`
	Enrich    bool           `json:"enrich,omitempty"`
	Untrusted bool           `json:"untrusted,omitempty"`
	Lanes     int            `json:"lanes,omitempty"`
	PauseMS   int64          `json:"pause_ms,omitempty"`
}

func (r *CrawlRequest) starts() []string {
	return slices.DeleteFunc(append([]string{r.Location}, r.MoreLocations...), func(location string) bool {
		return location == "" || slices.Contains(r.Crawl.Sitemaps, location)
	})
}

func (r *CrawlRequest) definition() crawlDefinition {
	d := crawlDefinition{
		Starts: r.starts(), Crawl: r.Crawl, Schema: r.Schema, Options: r.Options, Recipe: r.Recipe,
		Explain: r.Explain, Enrich: r.Enrich, Untrusted: r.Untrusted,
	}
	o := &d.Options
	o.Driver, o.TimeoutSeconds = cmp.Or(o.Driver, r.Driver), cmp.Or(o.TimeoutSeconds, r.Timeout.Seconds())
	if r.Render.NeedsBrowser() {
		o.Steps, o.WaitFor, o.Scroll, o.LoadMore = r.Render.Steps, r.Render.WaitFor, r.Render.Scroll, r.Render.LoadMore
	}
	if r.Read != nil {
		d.Format, _ = read.ParseFormat(string(r.Read.Format)) // plan has checked it
		d.Main = r.Read.Main
	}
	return d
}

// id is equal for definitions that ask the same of the same pages, however far and by whatever means.
func (d crawlDefinition) id() string {
	d.Crawl.MaxDepth, d.Crawl.MaxPages, d.Options.TimeoutSeconds, d.Options.Headers = 0, 0, 0, nil
	text, _ := json.Marshal(d) // plain data
	return store.Hash(text)[:10]
}

func (r *CrawlRequest) validate() error {
	switch o := r.Options; {
	case !r.Crawl.Crawls():
		return errors.New("a crawl needs a sitemap, a pattern or a topic")
	case len(r.starts())+len(r.Crawl.Sitemaps) == 0:
		return errors.New("no source: give the URL to start from, or a sitemap")
	case r.Content != nil || r.Body != nil || o.Body != "" || len(o.Form) > 0 || strings.EqualFold(cmp.Or(o.Method, r.Method), "POST"):
		return errors.New("a crawl only gets pages by their URLs, and takes no content, body or form")
	case r.Render.Screenshot || r.Render.PDF:
		return errors.New("a screenshot or a PDF is of one page, not of a crawl")
	case r.Sample > 0 && (r.Resume || r.OnWorkers):
		return errors.New("a sample is neither resumed nor left to workers")
	case r.Sample < 0:
		return errors.New("a sample cannot be negative")
	case r.Read != nil:
		_, err := read.ParseFormat(string(r.Read.Format))
		return err
	case r.Recipe != nil:
		if _, err := replaying(r.Request); err != nil {
			return err
		}
	}
	return cmp.Or(r.Schema.Validate(), r.Render.Validate(), source.Job{Options: r.Options, Schema: r.Schema.Typed()}.Validate())
}

func (e *Engine) plan(request CrawlRequest) (*crawl.Plan, error) {
	if err := request.validate(); err != nil {
		return nil, invalid(err)
	}
	o := request.Options
	plan := &crawl.Plan{
		ID: request.definition().id(), Options: request.Crawl, Schema: request.Schema.Typed(), Sample: request.Sample, MaxBody: e.MaxBody(),
		Learns:   request.Read == nil && request.Recipe == nil && o.Strategy != PerDocument && o.Strategy != MultiRowVision,
		Compound: o.HasDetails() || o.Pages > 1 || o.Pages == AllPages || len(o.Follow) > 0 || o.FollowAll != "" || o.LinkSelector != "",
	}
	starts := request.starts()
	for i, location := range slices.Concat(starts, request.Crawl.Sitemaps) {
		from := request.Source
		from.Location = location
		address, err := from.address()
		if err != nil {
			return nil, err
		}
		if own := o.Apply(from.request(address)); i < len(starts) {
			plan.Starts = append(plan.Starts, own)
		} else {
			plan.Sitemaps = append(plan.Sitemaps, own)
		}
	}
	if options := request.Read; options != nil {
		plan.Text = func(p *page.Page, doc *tree.Doc) (*read.Reading, error) {
			reading, err := e.readPage(p, doc, *options, nil)
			if err != nil {
				return nil, err
			}
			return &reading.Reading, nil
		}
	}
	// Each page gets its headers from the request for its own site, and from no other.
	each := request.Request
	each.Crawl, each.Options.Headers, each.Untrusted, each.Scheduled, each.Seen = CrawlOptions{}, nil, true, false, nil
	plan.Site = crawlSite{e, each, request.Untrusted}
	return plan, invalid(plan.Validate())
}

func (e *Engine) startCrawl(ctx context.Context, crawler *crawl.Crawler, request CrawlRequest, plan *crawl.Plan) error {
	for _, own := range slices.Concat(plan.Starts, plan.Sitemaps) {
		if len(own.Header) > 0 || web.Redact(own.URL) != own.URL {
			return invalid(errors.New("headers and passwords are not stored with a crawl; give them to the workers"))
		}
		if !strings.HasPrefix(own.URL, "http") {
			return invalid(errors.New("workers cannot read this machine's files; give the sitemap's URL"))
		}
	}
	d := request.definition()
	d.Lanes, d.PauseMS = e.options.HTTP.PerHost, max(0, e.options.HTTP.Delay.Milliseconds())
	text, err := json.Marshal(d)
	if err != nil {
		return err
	}
	plan.Definition, plan.Lanes = string(text), d.Lanes
	return crawler.Start(ctx, plan, request.Resume)
}

// planOf makes the plan that another process has left to the workers.
func (e *Engine) planOf(definition string) (*crawl.Plan, error) {
	var d crawlDefinition
	if err := json.Unmarshal([]byte(definition), &d); err != nil {
		return nil, fmt.Errorf("read the crawl's definition: %w", err)
	}
	request := CrawlRequest{MoreLocations: d.Starts, Request: Request{
		Source: Source{Untrusted: d.Untrusted}, Crawl: d.Crawl, Schema: d.Schema, Options: d.Options, Recipe: d.Recipe, Explain: d.Explain, Enrich: d.Enrich,
	}}
	if d.Format != "" {
		request.Read = &ReadOptions{Format: d.Format, Main: d.Main}
	}
	plan, err := e.plan(request)
	if err != nil {
		return nil, err
	}
	if d.Untrusted {
		plan.Begin = e.WithSession
	}
	if plan.Lanes = d.Lanes; time.Duration(d.PauseMS)*time.Millisecond > e.web.Options().Delay {
		plan.Pause = time.Duration(d.PauseMS) * time.Millisecond
	}
	return plan, nil
}

// crawlSite gets and reads a crawl's pages with an engine.
type crawlSite struct {
	engine *Engine
	// each is the request for any one page.
	each      Request
	untrusted bool
}

func (s crawlSite) Fetch(ctx context.Context, request page.Request) (*page.Page, error) {
	if strings.HasPrefix(request.URL, "file:") {
		return s.engine.Fetch(ctx, Source{Location: request.URL, Untrusted: s.untrusted})
	}
	if _, custom := s.engine.options.Drivers[request.Driver]; !custom {
		request.Driver = ""
	}
	request.Render = page.Render{} // a browser would show a sitemap through its style sheet
	return s.engine.drive(ctx, request)
}

func (s crawlSite) Reader() *source.Reader { return s.engine.sourceReader(s.each.Source, &url.URL{}) }

func (s crawlSite) Session(ctx context.Context) (*model.Session, error) {
	return s.engine.modelSession(ctx)
}

func (s crawlSite) Extract(ctx context.Context, address string, visit *crawl.Visit) (*record.Result, error) {
	request := s.each
	request.Location, request.visit = address, visit
	return s.engine.Extract(ctx, request)
}
