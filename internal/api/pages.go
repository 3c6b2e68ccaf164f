package api

import (
	"context"
	"errors"
	"slices"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/read"
	"github.com/reweave/reweave/page"
)

func (s *Service) pageOperations() []*Operation {
	return []*Operation{
		Define(Operation{
			Name: "read", Route: "POST /v1/read", Fetches: true,
			Description: "Get a page or a document as Markdown, plain text, HTML or compact text for a model. It can also save a screenshot and a PDF, for get_media.",
			Example:     `{"url": "https://example.org/article", "main": true}`,
		}, s.read),
		Define(Operation{
			Name: "get_media", Route: "GET /v1/media/{request_id}/{kind}",
			Description: "Get the screenshot or the PDF that a request saved.",
		}, s.media),
		Define(Operation{
			Name: "check", Route: "POST /v1/check", Fetches: true, NoTool: true,
			Description: "Tell whether URLs can be scraped, from robots.txt and one page load. Clear describes one load at one moment, and is not permission.",
			Example:     `{"url": "https://example.org/"}`,
		}, s.Check),
		Define(Operation{
			Name: "capture", Route: "POST /v1/capture", Fetches: true,
			Description: "Load a page in a browser and list its own API calls, with their bodies.",
			Example:     `{"url": "https://example.org/app"}`,
		}, s.capture),
		Define(Operation{
			Name: "find", Route: "POST /v1/find", Fetches: true,
			Description: "Search the web for the page that holds some data, and verify that it has a table, JSON or a document.",
			Example:     `{"query": "Ohio layoff notices"}`,
		}, s.find),
	}
}

// fetching says how to get one page.
type fetching struct {
	Driver         string            `json:"driver_backend,omitempty"`
	Steps          []page.Step       `json:"nav_steps,omitempty"`
	WaitFor        string            `json:"wait_for,omitempty"`
	Scroll         bool              `json:"scroll,omitempty"`
	LoadMore       string            `json:"load_more,omitempty"`
	Body           string            `json:"body,omitempty"`
	Headers        map[string]string `json:"headers,omitempty"`
	TimeoutSeconds float64           `json:"timeout_seconds,omitempty"`
}

func (f fetching) sourceAt(from origin) (reweave.Source, error) {
	source, err := from.source()
	if err != nil {
		return source, err
	}
	options := reweave.SourceOptions{
		Driver: f.Driver, Steps: f.Steps, WaitFor: f.WaitFor, Scroll: f.Scroll, LoadMore: f.LoadMore,
		Body: f.Body, Headers: f.Headers, TimeoutSeconds: f.TimeoutSeconds,
	}
	if err := options.Validate(); err != nil {
		return source, invalid("%w", err)
	}
	r := options.Apply(page.Request{})
	source.Driver, source.Render, source.Method, source.Header, source.Body, source.Timeout = r.Driver, r.Render, r.Method, r.Header, r.Body, r.Timeout
	return source, checkSeconds(f.TimeoutSeconds)
}

type readInput struct {
	origin
	Format     reweave.ReadFormat `json:"format,omitempty" jsonschema:"markdown (the default), text, html, or model: compact text with the page's links and controls."`
	Main       bool               `json:"main,omitempty" jsonschema:"Keep only the main content."`
	Screenshot bool               `json:"screenshot,omitempty" jsonschema:"Save a picture of the whole page."`
	PDF        bool               `json:"pdf,omitempty" jsonschema:"Save the page as a PDF."`
	fetching
}

type reading struct {
	read.Reading
	Notes []string `json:"notes,omitempty"`
	saved
}

func (s *Service) read(ctx context.Context, in readInput) (*reading, error) {
	source, err := in.sourceAt(in.origin)
	if err != nil {
		return nil, err
	}
	if source.Content != nil && (in.Screenshot || in.PDF) {
		return nil, invalid("a screenshot or a PDF needs a url; content that is handed in is not rendered")
	}
	source.Render.Screenshot, source.Render.PDF = in.Screenshot, in.PDF
	got, err := s.engine.Read(ctx, source, reweave.ReadOptions{Format: in.Format, Main: in.Main})
	if err != nil {
		return nil, ofPage(err)
	}
	media, err := s.savePictures(ctx, got.Screenshot, got.PDF)
	return &reading{got.Reading, got.Notes, media}, err
}

const mostProbes = 2

// CheckInput names the URLs to check.
type CheckInput struct {
	URL    string   `json:"url,omitempty" jsonschema:"The URL to check. It wins over urls."`
	URLs   []string `json:"urls,omitempty" jsonschema:"Up to 1000 URLs to check."`
	Render *bool    `json:"render,omitempty" jsonschema:"Load the page in a browser, as is the default. Without that the verdict cannot be clear."`
	Agent  string   `json:"agent,omitempty" jsonschema:"Answer by this crawler's robots.txt group."`
}

// CheckReply has a report for each URL, in order.
type CheckReply struct {
	Reports  []*reweave.CheckReport `json:"reports"`
	Warnings []string               `json:"warnings,omitempty"`
	Errors   []entryError           `json:"errors,omitempty" jsonschema:"The entries that hold no URL."`
}

// Check tells whether URLs can be scraped.
func (s *Service) Check(ctx context.Context, in CheckInput) (*CheckReply, error) {
	reply := &CheckReply{Reports: []*reweave.CheckReport{}}
	options := reweave.CheckOptions{Agent: in.Agent, NoRender: in.Render != nil && !*in.Render, Untrusted: true}
	if options.NoRender {
		reply.Warnings = []string{"The page was not rendered, so the antibot and auth checks are partial and the verdict cannot be clear."}
	} else {
		if err := s.probes.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer s.probes.Release(1)
	}
	if in.URL != "" {
		in.URLs = []string{in.URL}
	}
	switch {
	case len(in.URLs) == 0:
		return nil, invalid("url or urls is required")
	case len(in.URLs) > mostURLs:
		return nil, invalid("urls may have at most %d items; call again for the rest", mostURLs)
	case len(in.URLs) == 1:
		report, err := s.engine.Check(ctx, in.URLs[0], options)
		if err != nil {
			return nil, err
		}
		reply.Reports = append(reply.Reports, report)
	default:
		for report, err := range s.engine.CheckAll(ctx, in.URLs, options) {
			if _, badEntry := errors.AsType[*reweave.CheckEntryError](err); badEntry {
				reply.Errors = append(reply.Errors, entryError{err.Error()})
			} else if err != nil {
				return nil, err
			} else {
				reply.Reports = append(reply.Reports, report)
			}
		}
		slices.SortFunc(reply.Reports, func(a, b *reweave.CheckReport) int { return *a.Index - *b.Index })
	}
	for _, report := range reply.Reports {
		for _, warning := range report.Warnings {
			if !slices.Contains(reply.Warnings, warning) {
				reply.Warnings = append(reply.Warnings, warning)
			}
		}
	}
	return reply, nil
}

type captureInput struct {
	URL string `json:"url"`
	fetching
}

func (s *Service) capture(ctx context.Context, in captureInput) (*reweave.Capture, error) {
	source, err := in.sourceAt(origin{URL: in.URL})
	if err != nil {
		return nil, err
	}
	calls, err := s.engine.Capture(ctx, source)
	return calls, ofPage(err)
}

type findInput struct {
	Query string `json:"query" jsonschema:"The data to look for, in plain words."`
}

func (s *Service) find(ctx context.Context, in findInput) (*reweave.Finding, error) {
	finding, err := s.engine.Find(ctx, in.Query)
	return finding, ofPage(err)
}
