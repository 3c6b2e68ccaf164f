package reweave

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/internal/transcribe"
	"github.com/reweave/reweave/record"
)

// The defaults of ModelOptions.
const (
	DefaultMaxModelCalls = model.DefaultMaxCalls
	DefaultModelTimeout  = model.DefaultTimeout
)

// NoModelCalls is the ModelOptions.MaxCalls that allows none. Answers that were paid for earlier still serve.
const NoModelCalls = -1

// The strategies of SourceOptions that have a model read each document, with no recipe.
const (
	PerDocument    = source.PerDocument
	MultiRowVision = source.MultiRowVision
)

// ModelOptions name a language model to ask where the built-in learner is unsure. The zero value is no model.
type ModelOptions struct {
	// Name is provider/name. The providers are openai, anthropic, gemini, openrouter, groq and ollama.
	Name string
	// URL and Key replace that provider's usual address, and the key in its usual variable.
	URL, Key string
	// Propose, Judge and Vision name another model for one role.
	Propose, Judge, Vision string
	// JudgeAlways has the judge confirm every new recipe, and not only those in doubt.
	JudgeAlways bool
	// MaxCalls is the most requests that the Engine sends in any 24 hours. Zero is DefaultMaxModelCalls.
	MaxCalls int
	// Timeout limits one question, with its retries. Zero is DefaultModelTimeout.
	Timeout time.Duration
}

func (o ModelOptions) client() (*model.Client, error) {
	return model.New(model.Options{
		Model: o.Name, Propose: o.Propose, Judge: o.Judge, Vision: o.Vision, URL: o.URL, Key: o.Key,
		JudgeAlways: o.JudgeAlways, MaxCalls: o.MaxCalls, Timeout: o.Timeout, Getenv: os.Getenv,
	})
}

type lentModel struct{}

// WithModel returns a context whose requests ask this model in place of the Engine's, as for a server's client who
// brings a key. Only that key is used, and only at the provider's own public address.
func WithModel(ctx context.Context, name, key string) (context.Context, error) {
	client, err := model.Hosted(name, key)
	if err != nil {
		return nil, invalid(err)
	}
	return context.WithValue(ctx, lentModel{}, client), nil
}

// modelsFor returns nil where there is no model to ask.
func (e *Engine) modelsFor(ctx context.Context) *model.Client {
	lent, _ := ctx.Value(lentModel{}).(*model.Client)
	return cmp.Or(lent, e.models)
}

// modelSession returns nil where there is no model to ask.
func (e *Engine) modelSession(ctx context.Context) (*model.Session, error) {
	if e.modelsFor(ctx) == nil {
		return nil, nil
	}
	state, err := e.state(ctx)
	if err != nil {
		return nil, err
	}
	return e.modelsFor(ctx).Session(state.store), nil
}

// assist has a job's pages read with the model's help. It returns what to do with each before it is given out.
func (e *Engine) assist(ctx context.Context, request Request, job *source.Job) (finish func(PageResult), err error) {
	models, strategy := e.modelsFor(ctx), request.Options.Strategy
	transcribes := strategy == PerDocument || strategy == MultiRowVision
	switch {
	case transcribes && request.Recipe != nil:
		return nil, invalid(fmt.Errorf("the strategy %s uses no recipe", strategy))
	case models == nil && transcribes:
		return nil, invalid(fmt.Errorf("the strategy %s needs a model; name one with --model", strategy))
	case models == nil && request.Enrich:
		return nil, invalid(errors.New("--enrich needs a model; name one with --model"))
	case models == nil, request.Recipe != nil && !request.Enrich:
		return func(PageResult) {}, nil
	}
	state, err := e.state(ctx)
	if err != nil {
		return nil, err
	}
	session, read := models.Session(state.store), job.Extract
	if transcribes {
		if err := transcribe.Check(request.Schema); err != nil {
			return nil, invalid(fmt.Errorf("the strategy %s %w", strategy, err))
		}
		reader := &transcribe.Reader{Store: state.store, Images: e.parser.PageImages}
		if job.Routes, read = nil, reader.PerDocument; strategy == MultiRowVision {
			read = reader.MultiRowVision
		}
	}
	job.Extract = func(ctx context.Context, job loop.Job) (*record.Result, error) {
		job.Model = session
		return read(ctx, job)
	}
	return func(p PageResult) {
		if request.Enrich && p.Result.Status == record.Validated && p.Fetched != nil && !p.Unchanged {
			if doc, err := e.parser.Parse(ctx, p.Fetched); err == nil {
				p.Result.Enrichment = session.Enrich(ctx, doc, p.Result.Records)
			}
		}
		charge(p.Result, session)
	}, nil
}

// charge puts on a result what a session has spent since the last one, also on copies of the page that were of no use.
func charge(result *record.Result, session *model.Session) {
	if result != nil && session != nil {
		usage := session.Drain()
		result.ModelCalls, result.ModelTokens, result.Notes = usage.Calls, usage.Tokens, append(result.Notes, usage.Notes...)
	}
}

// readingOf returns the result that the review of a model's reading is about.
func readingOf(review *Review) *record.Result {
	result := &record.Result{URL: review.Page.URL, Status: record.NeedsReview, Action: record.None, Doubts: review.Doubts, Fields: review.Fields}
	for _, r := range review.Reading {
		result.Records = append(result.Records, r.Typed(review.Fields))
	}
	result.Reason = review.Doubts[0].Message
	return result
}
