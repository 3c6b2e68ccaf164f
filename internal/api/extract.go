package api

import (
	"cmp"
	"context"
	"errors"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

const (
	mostURLs = 1000
	// mostSeconds keeps one page from holding a worker for good.
	mostSeconds = 600
)

func (s *Service) extractOperations() []*Operation {
	return []*Operation{
		Define(Operation{
			Name: "extract", Route: "POST /v1/extract", Effect: Adds, Fetches: true,
			Description: "Get typed records from a page or a document (HTML, JSON, PDF, XLSX, CSV, DOCX). Name the fields, and give an example " +
				"if you have one. A template is learned once, then replayed and repaired. Trust the records only if status is validated; " +
				"for needs_review, doubts say what would settle it.",
			Example: `{"url": "https://example.org/notices", "fields": ["employer", "workers:int"]}`,
		}, s.extract),
		Define(Operation{
			Name: "extract_many", Route: "POST /v1/batch", Effect: Adds, Fetches: true,
			Description: "Get the same fields from many URLs, several hosts at a time. Each page has its own result and status. For more than a few dozen, use start_job.",
			Example:     `{"urls": ["https://example.org/a", "https://example.org/b"], "fields": ["title", "price:float"]}`,
		}, s.extractMany),
		Define(Operation{
			Name: "discover", Route: "POST /v1/discover", Effect: Adds, Fetches: true,
			Description: "Get a page's main table without naming any field. The reply has the names and types that were chosen, ready to use in extract.",
			Example:     `{"url": "https://example.org/notices"}`,
		}, s.discover),
	}
}

type extractInput struct {
	origin
	wanted
	StrategyType string `json:"strategy_type,omitempty" jsonschema:"3tears-scrape's css or regex. reweave chooses by itself."`
	TargetID     string `json:"target_id,omitempty" jsonschema:"3tears-scrape's name for the request, which the reply repeats."`
}

// Extraction is a result as the command line prints it. It has more keys for a caller who gave a field_schema.
type Extraction struct {
	record.Result
	threeTears
}

func (e *Extraction) MarshalJSON() ([]byte, error) { return Join(e.Result, e.threeTears) }

// Succeeded is true of validated records alone.
func (e *Extraction) Succeeded() bool { return e.Status == record.Validated }

func (s *Service) extract(ctx context.Context, in extractInput) (*Extraction, error) {
	source, err := in.source()
	if err != nil {
		return nil, err
	}
	in.Strategy = cmp.Or(in.Strategy, in.StrategyType)
	request, err := in.request(source)
	if err != nil {
		return nil, err
	}
	isThreeTears := isSet(in.FieldSchema.RawMessage)
	request.Scheduled = isThreeTears && source.Content == nil // its callers expect a failing source to be left alone
	result, err := s.engine.Extract(ctx, request)
	if err != nil {
		return nil, err
	}
	s.options.Observe(result)
	reply := &Extraction{Result: *result}
	if isThreeTears || in.TargetID != "" {
		reply.threeTears = s.threeTearsOf(ctx, in.TargetID, request, result)
	}
	return reply, nil
}

type manyInput struct {
	URLs []string `json:"urls" jsonschema:"Up to 1000 http:// or https:// addresses."`
	wanted
}

type manyReply struct {
	Results []*record.Result `json:"results"`
	Errors  []entryError     `json:"errors,omitempty" jsonschema:"The entries that are no URL to fetch."`
}

type entryError struct {
	Message string `json:"message"`
}

func (s *Service) extractMany(ctx context.Context, in manyInput) (*manyReply, error) {
	if len(in.URLs) == 0 || len(in.URLs) > mostURLs {
		return nil, invalid("urls takes from 1 to %d items", mostURLs)
	}
	request, err := in.request(reweave.Source{})
	if err != nil {
		return nil, err
	}
	requests := func(yield func(reweave.Request) bool) {
		for _, address := range in.URLs {
			if request.Source = untrusted(address); !yield(request) {
				return
			}
		}
	}
	reply := &manyReply{}
	for result, err := range s.engine.ExtractAll(ctx, requests) {
		switch {
		case errors.Is(err, reweave.ErrInvalid):
			reply.Errors = append(reply.Errors, entryError{err.Error()})
		case err != nil:
			return nil, err
		default:
			s.options.Observe(result)
			reply.Results = append(reply.Results, result)
		}
	}
	if len(reply.Results) == 0 && len(reply.Errors) > 0 {
		return nil, invalid("%s", reply.Errors[0].Message)
	}
	return reply, nil
}

type discoverInput struct {
	origin
	Table string `json:"table,omitempty" jsonschema:"Text of the caption, heading, header or sheet of the table to read."`
	fetching
}

type discovery struct {
	record.Result
	discoveredFields
}

type discoveredFields struct {
	Found []schema.Field `json:"fields"`
}

func (d *discovery) MarshalJSON() ([]byte, error) { return Join(d.Result, d.discoveredFields) }

func (d *discovery) Succeeded() bool { return d.Status == record.Validated }

func (s *Service) discover(ctx context.Context, in discoverInput) (*discovery, error) {
	source, err := in.sourceAt(in.origin)
	if err != nil {
		return nil, err
	}
	result, err := s.engine.Extract(ctx, reweave.Request{Source: source, Schema: schema.Schema{Table: in.Table}})
	if err != nil {
		return nil, err
	}
	s.options.Observe(result)
	return &discovery{*result, discoveredFields{append([]schema.Field{}, result.Fields...)}}, nil
}
