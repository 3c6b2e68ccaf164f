// Package transcribe reads documents that no recipe fits: letters that differ each time, and tables that only a
// picture shows properly. A model says what it sees, and a value counts only where the document's own text has it.
package transcribe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// The kinds of doubt.
const (
	Unconfirmed = "unconfirmed"
	RowsUnread  = "rows_unread"
)

// Reader reads documents with the model of each job.
type Reader struct {
	Store *store.Store
	// Images passes each page of a PDF to visit as a PNG, until that reports false.
	Images func(ctx context.Context, p *page.Page, visit func(png []byte) bool) error
}

// Check says why a schema cannot be read this way.
func Check(s schema.Schema) error {
	if !slices.ContainsFunc(s.Fields, func(f schema.Field) bool { return !f.IsOrigin() }) {
		return errors.New("needs fields")
	}
	if at := slices.IndexFunc(s.Fields, func(f schema.Field) bool { return replay.IsNested(f.Type) }); at >= 0 {
		return fmt.Errorf("cannot read the nested field %q", s.Fields[at].Name)
	}
	return nil
}

// failure is the result for a document that the model could not be asked about. An error is the context's.
func failure(ctx context.Context, job loop.Job, cause error) (*record.Result, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return loop.Failed(job.Page.URL, cause.Error()), nil
}

func walled(job loop.Job) *record.Result {
	if wall := detect.Wall(job.Page, job.Doc); wall != nil {
		return loop.Blocked(job.Page.URL, wall)
	}
	return nil
}

// conclude has a draft judged, and puts it up for review if anything speaks against it.
func (r *Reader) conclude(ctx context.Context, job loop.Job, d *draft) (*record.Result, error) {
	result, read := d.result(false), d.result(true)
	if len(read.Records) == 0 || !d.hasValues() {
		failed := loop.Failed(job.Page.URL, "the fields are not in the document")
		failed.Problems = result.Problems
		return failed, nil
	}
	reviewable := true
	if len(result.Doubts) == 0 {
		verdict, err := job.Model.Judge(ctx, job.Doc, d.fields, []model.Reading{{Records: result.Records, Places: result.Places}})
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			result.Doubts = []record.Doubt{{Kind: model.Doubted, Message: "no judge has confirmed the records"}}
			result.Status, result.Reason = record.NeedsReview, record.ReasonOf(result.Doubts)
			reviewable = errors.Is(err, model.ErrNonsense) // a judge that was not reached is asked again next time
		} else {
			result.Doubts = verdict.Doubts(d.fields)
		}
	}
	if len(result.Doubts) > 0 && reviewable {
		reading, _ := json.Marshal(read.Records) // records always marshal
		key := store.Hash(append(reading, store.Hash(job.Page.Body)...))
		review, err := r.Store.ReviewReading(ctx, key, job.Page, store.ReviewDetails{Doubts: result.Doubts, Reading: read.Records, Fields: d.fields})
		if err != nil {
			return nil, err
		}
		switch review.State {
		case store.ReviewAccepted:
			result, read.Doubts, read.Notes = read, nil, []string{"accepted in review " + review.ID}
		case store.ReviewRejected:
			return loop.Failed(job.Page.URL, "the model's reading was rejected in review "+review.ID), nil
		default:
			result.Status, result.Reason = record.NeedsReview, record.ReasonOf(result.Doubts)
			result.Notes = []string{"to accept or reject the reading, see: reweave review show " + review.ID}
		}
	}
	if !job.Explain {
		result.Places = nil
	}
	return result, nil
}
