package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

// scrapeForgeOperations keep the paths and shapes that ScrapeForge documents.
func (s *Service) scrapeForgeOperations() []*Operation {
	return []*Operation{
		Define(Operation{
			Name: "scrape", Route: "POST /scrape", Effect: Adds, Fetches: true, NoTool: true,
			Description: "Get one page as Markdown, HTML or records, in ScrapeForge's shape: data is JSON for {content, type}, and structured content is JSON again.",
			Example:     `{"url": "https://example.org/notices", "crawl_type": "structured"}`,
		}, s.scrape),
		Define(Operation{Name: "list_schemas", Route: "GET /schemas", NoTool: true, Description: "List the learned recipes."}, s.listSchemas),
		Define(Operation{Name: "delete_schema", Route: "DELETE /schemas/{id}", Effect: Destroys, NoTool: true, Description: "Delete a recipe."}, s.deleteRecipe),
		Define(Operation{
			Name: "refresh_schema", Route: "POST /schemas/refresh", Effect: Adds, Fetches: true, NoTool: true,
			Description: "Learn a URL's recipe afresh, and answer as a structured scrape does.",
			Example:     `{"url": "https://example.org/notices"}`,
		}, func(ctx context.Context, in learnInput) (*scraped, error) {
			return s.scrape(ctx, scrapeInput{learnInput: in, CrawlType: structured, UpdateSchema: true})
		}),
		Define(Operation{
			Name: "download", Route: "GET /download/{request_id}/{kind}", NoTool: true, Description: "Get the screenshot or the PDF that a request saved.",
		}, s.media),
	}
}

const structured = "structured"

type learnInput struct {
	URL           string    `json:"url"`
	ModelProvider string    `json:"model_provider,omitempty" jsonschema:"provider/name of a model to ask where the built-in learner is unsure. It needs api_key."`
	APIKey        string    `json:"api_key,omitempty" jsonschema:"The caller's own key for that model. It is neither logged nor stored."`
	Fields        fieldList `json:"fields,omitzero" jsonschema:"The fields to get, as in extract. With none, they are discovered."`
}

// ScrapeForge's own options are not all documented, and its clients send them.
func (learnInput) takesAnyKey() {}

type scrapeInput struct {
	learnInput
	CrawlType    string `json:"crawl_type,omitempty" jsonschema:"markdown (the default), html or structured."`
	UpdateSchema bool   `json:"update_schema,omitempty" jsonschema:"Learn the recipe afresh."`
	Screenshot   bool   `json:"screenshot,omitempty" jsonschema:"Save a picture of the whole page."`
	PDF          bool   `json:"pdf,omitempty" jsonschema:"Save the page as a PDF."`
	ScanFullPage bool   `json:"scan_full_page,omitempty" jsonschema:"Scroll until no more loads."`
}

type scraped struct {
	Success bool   `json:"success"`
	Data    string `json:"data,omitempty"`
	Error   string `json:"error,omitempty"`
	saved
	Status     record.Status `json:"status,omitempty"`
	SchemaID   string        `json:"schema_id,omitempty"`
	CacheHit   *bool         `json:"cache_hit,omitempty"`
	FillRate   *float64      `json:"fill_rate,omitempty"`
	ModelCalls *int          `json:"model_calls,omitempty"`
	Notes      []string      `json:"notes,omitempty"`
}

func (r *scraped) setData(content, crawlType string) error {
	data, err := Marshal(struct {
		Content string `json:"content"`
		Type    string `json:"type"`
	}{content, crawlType})
	r.Data = string(data)
	return err
}

func (s *Service) scrape(ctx context.Context, in scrapeInput) (*scraped, error) {
	switch crawlType := cmp.Or(strings.ToLower(in.CrawlType), string(reweave.Markdown)); reweave.ReadFormat(crawlType) {
	case structured:
		return s.scrapeRecords(ctx, in)
	case reweave.Markdown, reweave.HTML:
		text, err := s.read(ctx, readInput{
			origin: origin{URL: in.URL}, Format: reweave.ReadFormat(crawlType), Screenshot: in.Screenshot, PDF: in.PDF, fetching: fetching{Scroll: in.ScanFullPage},
		})
		if err != nil {
			return nil, err
		}
		reply := &scraped{Success: true, saved: text.saved, Notes: text.Notes}
		return reply, reply.setData(text.Text, crawlType)
	}
	return nil, invalid("crawl_type is markdown, html or structured, not %q", in.CrawlType)
}

func (s *Service) scrapeRecords(ctx context.Context, in scrapeInput) (reply *scraped, err error) {
	reply = &scraped{}
	if in.ModelProvider != "" && in.APIKey != "" {
		if ctx, err = reweave.WithModel(ctx, in.ModelProvider, in.APIKey); err != nil {
			return nil, err
		}
	} else if in.ModelProvider != "" || in.APIKey != "" {
		reply.Notes = []string{"model_provider and api_key count only together; the server's own settings were used"}
	}
	result, fetched, err := s.scrapePage(ctx, in)
	if err != nil {
		return nil, err
	}
	s.options.Observe(result)
	switch result.Status {
	case record.Blocked:
		return nil, statusError{errors.New(result.Reason), statusOfReason(result.Reason)}
	case record.Failed:
		return nil, invalid("%s", result.Reason)
	}
	if fetched != nil {
		if reply.saved, err = s.savePictures(ctx, fetched.Screenshot, fetched.PDF); err != nil {
			return nil, err
		}
	}
	rate := fillRate(result.Records)
	reply.Status, reply.Error, reply.Notes = result.Status, result.Reason, append(reply.Notes, result.Notes...)
	reply.CacheHit, reply.FillRate, reply.ModelCalls = new(result.Action == record.Reused && !in.UpdateSchema), &rate, &result.ModelCalls
	if most := s.options.MaxEmpty; most != nil && 1-rate > *most+1e-9 && reply.Error == "" {
		reply.Error = fmt.Sprintf("%.0f%% of the values are empty, over SCHEMA_FAILURE_SCORE_THRESHOLD", 100*(1-rate))
	}
	if reply.Success = result.Status == record.Validated && reply.Error == ""; result.Recipe != nil {
		reply.SchemaID = result.Recipe.ID
	}
	return reply, reply.setData(string(record.AppendValue(nil, result.Records)), structured)
}

// scrapePage extracts from the URL's own page, which it also returns for its media.
func (s *Service) scrapePage(ctx context.Context, in scrapeInput) (result *record.Result, fetched *page.Page, err error) {
	source := untrusted(in.URL)
	source.Render = page.Render{Scroll: in.ScanFullPage, Screenshot: in.Screenshot, PDF: in.PDF}
	request, err := wanted{schemaKeys: schemaKeys{Fields: in.Fields}}.request(source)
	if err != nil {
		return nil, nil, err
	}
	for p, err := range s.engine.ExtractPages(ctx, request) {
		if err != nil {
			return nil, nil, err
		}
		if result != nil {
			return nil, nil, invalid("the url stands for several pages; /v1/extract reads them all")
		}
		result, fetched = p.Result, p.Fetched
	}
	if in.UpdateSchema && result.Action == record.Reused && result.Recipe != nil {
		source.Render.Screenshot, source.Render.PDF = false, false
		result, err = s.engine.RefreshRecipe(ctx, result.Recipe.ID, source)
	}
	return result, fetched, err
}

// fillRate is the share of all values that are not empty.
func fillRate(records []record.Record) float64 {
	filled, all := 0, 0
	for _, r := range records {
		for _, cell := range r {
			all++
			switch value := cell.Value.(type) {
			case nil:
			case string:
				filled += min(1, len(strings.TrimSpace(value)))
			case []string:
				filled += min(1, len(value))
			case record.Record:
				filled += min(1, len(value))
			case []record.Record:
				filled += min(1, len(value))
			default:
				filled++
			}
		}
	}
	return float64(filled) / float64(max(all, 1))
}

type schemasInput struct {
	Domain string `json:"domain,omitempty" jsonschema:"Only the recipes for this host."`
	paging
}

type listedSchema struct {
	ID          string         `json:"id"`
	Domain      string         `json:"domain"`
	URLPattern  string         `json:"url_pattern"`
	URLPatterns []string       `json:"url_patterns"`
	ExampleURLs []string       `json:"example_urls"`
	Schema      *recipe.Recipe `json:"schema"`
	CreatedAt   time.Time      `json:"created_at"`
	UpdatedAt   time.Time      `json:"updated_at"`
}

type schemasReply struct {
	Success    bool           `json:"success"`
	Schemas    []listedSchema `json:"schemas"`
	NextCursor string         `json:"next_cursor,omitempty"`
}

func (s *Service) listSchemas(ctx context.Context, in schemasInput) (*schemasReply, error) {
	in.Limit = cmp.Or(in.Limit, mostLimit) // ScrapeForge's clients know no cursor
	stored, next, err := s.recipesFor(ctx, in.Domain, in.paging)
	reply := &schemasReply{Success: true, Schemas: []listedSchema{}, NextCursor: next}
	for _, r := range stored {
		listed := listedSchema{
			ID: r.ID, Domain: r.Site, URLPattern: cmp.Or(r.Patterns...), URLPatterns: r.Patterns, ExampleURLs: []string{},
			Schema: r.Current().Recipe, CreatedAt: r.Versions[0].CreatedAt, UpdatedAt: r.Current().CreatedAt,
		}
		for _, version := range r.Versions {
			if version.Page != nil && !slices.Contains(listed.ExampleURLs, version.Page.URL) {
				listed.ExampleURLs = append(listed.ExampleURLs, version.Page.URL)
			}
		}
		reply.Schemas = append(reply.Schemas, listed)
	}
	return reply, err
}
