package reweave

import (
	"context"
	"iter"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/internal/watch"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

// Backfill says how many records were Filled from the archive, how many stay Unfilled, and for what Reasons.
type Backfill = watch.Backfill

// Backfill gives a target's records the fields that it has gained since they were read, from their archived pages.
// It fetches no page, and adds nothing to the change feed.
func (e *Engine) Backfill(ctx context.Context, t *Target) (*Backfill, error) {
	if err := e.ValidateTarget(t); err != nil {
		return nil, err
	}
	return watching(ctx, e, func(w *watch.Watcher) (*Backfill, error) { return w.Backfill(ctx, t) })
}

// readArchived reads a page of the past. That says nothing of its source's health or history today.
func (e *Engine) readArchived(ctx context.Context, request Request, archive page.Driver) iter.Seq2[PageResult, error] {
	return func(yield func(PageResult, error) bool) {
		state, err := e.state(ctx)
		if err != nil {
			yield(PageResult{}, err)
			return
		}
		job := source.Job{Request: page.Request{URL: request.Location}, Options: request.Options, Schema: request.Schema.Typed(), Now: e.now()}
		job.Extract = func(ctx context.Context, job loop.Job) (*record.Result, error) {
			job.Source = ""
			return state.loop.Read(ctx, job)
		}
		var only PageResult
		if _, err = e.assist(ctx, request, &job); err == nil {
			job.Extract = masking(request.mask, job.Extract)
			reader := &source.Reader{Driver: archive, Parse: e.parser.Parse, Futile: &source.Futile{}}
			err = reader.Read(ctx, job, func(p PageResult) error {
				only = p
				return nil
			})
		}
		yield(only, err)
	}
}
