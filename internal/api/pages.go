package api

import (
	"context"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/read"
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
