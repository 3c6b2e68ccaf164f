package reweave

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/crawl"
	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Request says what to extract, and from where.
type Request struct {
	Source
	// Schema lists the fields. With none, the page's main table is discovered.
	Schema schema.Schema
	// Options lead from the source to the pages that hold the records. The zero value reads the source's own page.
	Options SourceOptions
	// Crawl, if it asks for one, reads the many pages of a site that a sitemap lists or links lead to. Engine.Crawl
	// has more to say about each.
	Crawl CrawlOptions
	// Seen, if it is set, says whether the records of a listed document are stored already, by its PageResult.Digest.
	Seen func(ctx context.Context, digest string) (bool, error)
	// Recipe, if it is set, is replayed. Nothing is then learned or stored.
	Recipe *recipe.Recipe
	// Explain adds each value's place to the result.
	Explain bool
	// Enrich adds a model's notes on each validated page to its result, apart from the records.
	Enrich bool
	// Scheduled says that no person is waiting. Such a request leaves a failing source alone for a while.
	Scheduled bool
	// mask, if it is set, takes a target's secrets out of what is stored.
	mask func(string) string
	// target is the one that is polled, and visit the crawl's that the request is for. Either may be nil.
	target *Target
	visit  *crawl.Visit
}

// Fields makes a schema of fields in their short form, name[:type][=example].
func Fields(specs ...string) (schema.Schema, error) {
	var s schema.Schema
	for _, spec := range specs {
		if err := s.AddField(spec); err != nil {
			return schema.Schema{}, invalid(err)
		}
	}
	return s, invalid(s.Validate())
}

// Discover extracts a page's main table. The result's Fields have the names and types that were chosen for it.
func (e *Engine) Discover(ctx context.Context, from Source) (*record.Result, error) {
	return e.Extract(ctx, Request{Source: from})
}

// Extract reads a source's records. It learns or repairs the template's recipe where it has to. Where the options lead
// to several pages their records come as one result, which is validated only if every page is.
func (e *Engine) Extract(ctx context.Context, request Request) (*record.Result, error) {
	results, err := e.extractEach(ctx, request)
	if err != nil {
		return nil, err
	}
	return source.Merge(results), nil
}

// extractEach returns a result for each page, and with an error those that came before it.
func (e *Engine) extractEach(ctx context.Context, request Request) ([]*record.Result, error) {
	var results []*record.Result
	err := e.extract(ctx, request, func(p PageResult) error {
		results = append(results, p.Result)
		return nil
	})
	return results, err
}

// ExtractPages gives the outcome for each page of a source as it comes, a lost page included. An error ends it.
func (e *Engine) ExtractPages(ctx context.Context, request Request) iter.Seq2[PageResult, error] {
	return func(yield func(PageResult, error) bool) {
		left := errors.New("the loop was left")
		err := e.extract(ctx, request, func(p PageResult) error {
			if !yield(p, nil) {
				return left
			}
			return nil
		})
		if err != nil && !errors.Is(err, left) {
			yield(PageResult{}, err)
		}
	}
}

func (e *Engine) extract(ctx context.Context, request Request, yield func(PageResult) error) error {
	if request.Crawl.Crawls() {
		return e.extractSite(ctx, request, yield)
	}
	address, err := request.address()
	if err != nil {
		return err
	}
	job := source.Job{
		Request: request.request(address), Options: request.Options, Schema: request.Schema.Typed(),
		Explain: request.Explain, Seen: request.Seen, Now: time.Now(),
	}
	if err := cmp.Or(request.Schema.Validate(), request.Crawl.Validate(), job.Validate()); err != nil {
		return invalid(err)
	}
	observe := func(*page.Page, *record.Result) {}
	var cuesOf func(context.Context, *page.Page, schema.Schema) *tree.Cues
	if request.Recipe != nil {
		given, err := replaying(request)
		if err != nil {
			return invalid(err)
		}
		job.Extract = func(_ context.Context, job loop.Job) (*record.Result, error) { return given.Read(job), nil }
		job.Routes, cuesOf = given, given.Cues
	} else {
		state, err := e.state(ctx)
		if err != nil {
			return err
		}
		key := request.key(address)
		if request.Scheduled {
			if err := state.loop.Circuit(ctx, key, job.Now); err != nil {
				result, err := blockedBy(public(address), err)
				if err != nil {
					return err
				}
				return yield(PageResult{Result: result})
			}
		}
		job.Routes, cuesOf = state.loop, state.loop.Cues
		if job.Extract = state.loop.Read; key != "" && request.visit == nil { // a crawl keeps its pages' health itself
			observe = func(p *page.Page, result *record.Result) { state.loop.Observe(key, p, result) }
		}
	}
	if request.Content != nil {
		job.Routes = nil // no call can stand for a page that is handed in
	}
	finish, err := e.assist(ctx, request, &job)
	if err != nil {
		return err
	}
	if request.mask != nil {
		job.Extract = masking(request.mask, job.Extract)
	}
	reader, first := e.sourceReader(request.Source, address), true
	if request.visit != nil {
		request.visit.Adapt(&job, reader)
	} else if request.Options.OnlyReplays() && !request.Explain {
		reader.Parse = func(ctx context.Context, p *page.Page) (*tree.Doc, error) {
			if p.Rendered { // its calls are searched for the page's values
				return e.parser.Parse(ctx, p)
			}
			return e.parser.ParseFolded(ctx, p, cuesOf(ctx, p, job.Schema))
		}
	}
	return reader.Read(ctx, job, func(p PageResult) error {
		if e.options.HTTP.IgnoreRobots && strings.HasPrefix(p.Result.URL, "http") {
			p.Result.Notes = append(p.Result.Notes, "robots.txt was ignored")
		}
		finish(p)
		if first { // the first page stands for the source's health
			first = false
			observe(p.Fetched, p.Result)
		}
		return yield(p)
	})
}

// visit has read make a result of a source's own page.
func (e *Engine) visit(ctx context.Context, from Source, read func(context.Context, loop.Job) (*record.Result, error)) (result *record.Result, err error) {
	address, err := from.address()
	if err != nil {
		return nil, err
	}
	job := source.Job{Request: from.request(address), Extract: read, Now: time.Now()}
	err = e.sourceReader(from, address).Read(ctx, job, func(p PageResult) error {
		result = p.Result
		return nil
	})
	return result, err
}

// replaying returns what reads pages with the request's own recipe.
func replaying(request Request) (*loop.Given, error) {
	given, err := loop.NewGiven(request.Recipe)
	if err != nil {
		return nil, err
	}
	if request.Options.HasDetails() {
		return nil, errors.New("a given recipe reads one template, and detail pages need a second; import the recipes instead")
	}
	for _, field := range request.Schema.Fields {
		matches := func(f recipe.Field) bool { return f.Name == field.Name }
		if !field.IsOrigin() && !slices.ContainsFunc(request.Recipe.Fields, matches) {
			return nil, fmt.Errorf("the recipe has no field %q", field.Name)
		}
	}
	return given, nil
}

// blockedBy makes a result of an error that says why a page never arrived, and passes on any other.
func blockedBy(url string, err error) (*record.Result, error) {
	if wall, ok := errors.AsType[*page.Blocked](err); ok {
		return loop.Blocked(url, wall), nil
	}
	return nil, err
}
