package crawl

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

// Visit is the getting and reading of one URL.
type Visit struct {
	run     *run
	row     *store.CrawlPage
	address address
	before  *memory
	session *model.Session
	// mayBeUnchanged says that the last pass's outcome stands if the page is as it was.
	mayBeUnchanged bool

	// plain and rendered are the page as it came, so that a scouted one is not fetched again. doc is the latest's tree.
	plain, rendered *page.Page
	doc             *tree.Doc
	found           []string
}

// outcome is a visit's result, ready to be stored.
type outcome struct {
	row     *store.CrawlPage
	history history
	// content is equal for copies of one page, and empty for a page that is nobody's copy.
	content string
	// leadsTo is the page that this one redirects to, if the crawl would read that.
	leadsTo *address
	links   []string
	// hostFailed says that the host was in trouble, and lost that the page may well have links.
	hostFailed, lost bool
	fetched          *page.Page
}

func (r *run) newVisit(ctx context.Context, row *store.CrawlPage) (v *Visit, err error) {
	v = &Visit{run: r, row: row}
	if v.address, err = normalise(row.URL); err != nil {
		return nil, err
	}
	if v.before, err = memoryOf(row); err != nil {
		return nil, err
	}
	if r.Options.About != "" {
		if v.session, err = r.Site.Session(ctx); err != nil {
			return nil, err
		}
	}
	v.mayBeUnchanged = v.before.Body != "" && (v.before.Links != nil || !r.Options.followsFrom(row.Depth))
	if v.mayBeUnchanged && r.Learns && v.before.Result.Recipe != nil {
		v.mayBeUnchanged, err = r.Loop.IsTrusted(ctx, row.URL, *v.before.Result.Recipe)
	}
	return v, err
}

func (v *Visit) request() page.Request {
	request := v.run.requestFor(v.row.URL)
	for _, own := range [][]page.Request{v.run.Sitemaps, v.run.Starts} {
		if len(own) > 0 {
			request.Render = own[0].Render
		}
	}
	return request
}

// Adapt has a job for the visit's URL fetch it as the crawl does, and read it as one page among strangers.
func (v *Visit) Adapt(job *source.Job, reader *source.Reader) {
	job.Request = v.request()
	extract := job.Extract
	job.Extract = func(ctx context.Context, job loop.Job) (*record.Result, error) {
		// A page that the options lead to from the crawled one is claimed to hold the fields.
		job.Mixed = job.Page.URL == v.row.URL
		return extract(ctx, job)
	}
	if job.Routes != nil {
		job.Routes = withoutCalls{job.Routes}
	}
	v.intercept(reader)
}

// withoutCalls keeps to the pages themselves: a call shows no links, and stands for one page of thousands.
type withoutCalls struct{ source.Routes }

func (r withoutCalls) Route(ctx context.Context, to loop.Destination) (*loop.Route, error) {
	route, err := r.Routes.Route(ctx, to)
	if route != nil {
		route.Call, route.Full = nil, true
	}
	return route, err
}

func (v *Visit) intercept(reader *source.Reader) {
	parse := reader.Parse
	reader.Driver = visitDriver{v, reader.Driver}
	reader.Parse = func(ctx context.Context, p *page.Page) (*tree.Doc, error) {
		doc, err := parse(ctx, p)
		if p.URL == v.row.URL && p.Status < http.StatusMultipleChoices && (p == v.plain || p == v.rendered) {
			v.doc = doc
		}
		return doc, err
	}
}

var errUnchanged = errors.New("the page is as it was")

type visitDriver struct {
	*Visit
	page.Driver
}

func (d visitDriver) Fetch(ctx context.Context, request page.Request) (*page.Page, error) {
	if request.URL != d.row.URL || len(request.Body) > 0 {
		return d.Driver.Fetch(ctx, request)
	}
	held := &d.plain
	if page.IsBrowser(request.Driver) || request.Render.NeedsBrowser() {
		held = &d.rendered
	}
	if *held != nil && !request.Render.Patient && !request.Render.Capture {
		return *held, nil
	}
	asks := d.mayBeUnchanged && held == &d.plain
	if asks {
		request.Header = d.conditional(request.Header)
	}
	p, err := d.Driver.Fetch(ctx, request)
	if err != nil {
		return nil, err
	}
	if asks && (p.Status == http.StatusNotModified || p.Status == http.StatusOK && digest(p.Body) == d.before.Body) {
		d.before.LeadsTo = d.redirectedTo(p.FinalURL)
		if p.Status == http.StatusOK {
			d.before.ETag, d.before.Modified = p.Header.Get("ETag"), p.Header.Get("Last-Modified")
		}
		return nil, errUnchanged
	}
	*held = p
	return p, nil
}

func (v *Visit) conditional(header http.Header) http.Header {
	if header = header.Clone(); header == nil {
		header = http.Header{}
	}
	if v.before.ETag != "" {
		header.Set("If-None-Match", v.before.ETag)
	} else if v.before.Modified != "" {
		header.Set("If-Modified-Since", v.before.Modified)
	}
	return header
}

// open gets the page without reading it.
func (v *Visit) open(ctx context.Context) (*page.Page, *tree.Doc, error) {
	reader := v.run.Site.Reader()
	v.intercept(reader)
	return reader.Open(ctx, v.request())
}

// read returns the page's outcome. An error is the store's, the context's, or one that every page would have.
func (v *Visit) read(ctx context.Context) (*outcome, error) {
	m, reads := &memory{history: v.before.history}, v.run.reads(v.address)
	var err error
	if reads && v.run.Text == nil {
		m.Result, err = v.run.Site.Extract(ctx, v.row.URL, v)
	} else {
		err = v.readText(ctx, m, reads)
	}
	switch {
	case errors.Is(err, errUnchanged):
		m = v.before
		if m.Result.ModelCalls, m.Result.ModelTokens = 0, (record.Tokens{}); m.Result.Recipe != nil {
			m.Result.Action = record.Reused
		}
	case err != nil:
		return nil, err
	default:
		v.remember(ctx, m, reads)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return v.conclude(m, reads)
}

func (v *Visit) readText(ctx context.Context, m *memory, reads bool) error {
	p, doc, err := v.open(ctx)
	if err == nil && reads {
		m.Reading, err = v.run.Text(p, doc)
	}
	m.Result = &record.Result{URL: v.row.URL, Status: record.Validated, Action: record.None}
	switch {
	case errors.Is(err, errUnchanged), errors.Is(err, page.ErrNoBrowser):
		return err
	case err != nil:
		m.Result = troubled(v.row.URL, err)
	case !reads:
		m.Result.Notes = []string{"followed: the page was fetched only for its links"}
	}
	return nil
}

func troubled(address string, cause error) *record.Result {
	if wall, ok := errors.AsType[*page.Blocked](cause); ok {
		return loop.Blocked(address, wall)
	}
	return loop.Failed(address, cause.Error())
}

// remember completes the memory of a page that has just been read.
func (v *Visit) remember(ctx context.Context, m *memory, reads bool) {
	result := m.Result
	result.URL, m.Fields = v.row.URL, result.Fields
	if result.Status != record.Blocked {
		m.Links = v.links(ctx)
	}
	if v.session != nil {
		usage := v.session.Drain()
		result.ModelCalls, result.Notes = result.ModelCalls+usage.Calls, append(result.Notes, usage.Notes...)
		result.ModelTokens.Add(usage.Tokens)
	}
	if isGone(result) {
		m.leave(v.row.Pass)
	}
	if result.Status != record.Validated {
		return
	}
	if reads {
		m.compare(v.row.Pass)
	}
	if v.doc != nil {
		m.Canonical = canonicalOf(v.doc)
		m.LeadsTo = v.redirectedTo(v.doc.URL)
	}
	// A page can stay as it is while what its scripts or its other pages show does not.
	if v.plain != nil && v.rendered == nil && !v.run.Compound {
		m.ETag, m.Modified, m.Body = v.plain.Header.Get("ETag"), v.plain.Header.Get("Last-Modified"), digest(v.plain.Body)
	}
}

// redirectedTo returns the URL that the page came from, if that is not the visit's own.
func (v *Visit) redirectedTo(finalURL string) string {
	if finalURL == v.row.URL {
		return ""
	}
	if final, err := normalise(finalURL); err == nil && final.key != v.address.key {
		return final.url
	}
	return ""
}

func (v *Visit) conclude(m *memory, reads bool) (o *outcome, err error) {
	row, result := *v.row, m.Result
	o = &outcome{row: &row, history: m.history, hostFailed: isHostFailure(result)}
	if v.run.Options.followsFrom(row.Depth) {
		o.links = m.Links
		o.lost = result.Status == record.Blocked && !isGone(result) && !isForbidden(result)
	}
	switch row.Status = string(result.Status); {
	case loop.IsStranger(result):
		row.Status = string(OtherTemplate)
	case result.Status != record.Validated:
	case !reads:
		row.Status = string(Followed)
	case m.Canonical != "" && len(m.Hashes) > 0:
		o.content = m.Canonical + " " + digest([]byte(strings.Join(m.Hashes, "")))
		if m.LeadsTo != "" {
			if final, err := normalise(m.LeadsTo); err == nil && v.run.reads(final) {
				o.leadsTo = &final
			}
		}
	}
	if v.run.KeepPages && !v.run.Compound {
		if o.fetched = v.rendered; o.fetched == nil {
			o.fetched = v.plain
		}
	}
	row.Memory, err = m.pack()
	return o, err
}

// isHostFailure tells trouble that will meet the host's next page too from one page's own.
func isHostFailure(result *record.Result) bool {
	says := func(text string) bool { return strings.Contains(result.Reason, text) }
	return result.BlockedBy(page.Unreachable) && !says("redirects") || result.BlockedBy(page.RateLimit) || result.BlockedBy(page.Challenge) ||
		result.BlockedBy(page.Robots) && says("could not be read") ||
		result.BlockedBy(page.ErrorPage) && (says("HTTP 502") || says("HTTP 503") || says("HTTP 504"))
}
