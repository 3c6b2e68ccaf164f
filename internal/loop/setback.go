package loop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

const (
	// askAgainAfter is how long a setback keeps a template's other pages from the model.
	askAgainAfter = 7 * 24 * time.Hour
	// sameMarkup is the resemblance at which two pages are of one template.
	sameMarkup  = 0.5
	maxSetbacks = 50
)

// setback is a consultation that was paid for and gave no trusted recipe. With no recipe to replay, each of the
// template's pages would pay for it again.
type setback struct {
	Markup *recipe.Profile `json:"markup"`
	At     time.Time       `json:"at"`
	// Notice is the model's word that the page is a wall or is empty. It holds for the pages that have its evidence.
	Notice *model.Proposals `json:"notice,omitempty"`
	// Doubts are the judge's, of a proposal that the learner was sure of.
	Doubts []record.Doubt `json:"doubts,omitempty"`
}

// setbackOf counts nonsense as an answer. A model that was not reached may be asked again.
func setbackOf(err error) *setback {
	if errors.Is(err, model.ErrNonsense) {
		return &setback{}
	}
	return nil
}

// onceForTemplate runs ask, unless that came to nothing on a page like this one.
func (c *consultation) onceForTemplate(ctx context.Context, question string, ask func(context.Context) *setback) error {
	key := store.Hash(asText([]any{question, c.site.name, hintsOf(c.Schema), c.modelsName(), c.task.Old}))
	text, _, err := c.loop.store.Answer(ctx, key)
	if err != nil {
		return err
	}
	var known []*setback
	_ = json.Unmarshal([]byte(text), &known) // with none kept the text is empty
	known = slices.DeleteFunc(known, func(s *setback) bool { return time.Since(s.At) > askAgainAfter })
	if at := slices.IndexFunc(known, c.repeats); at >= 0 && !c.refreshing {
		if known[at].Notice == nil {
			c.Model.Note("the model was not asked: it could not settle a page like this one on " + known[at].At.Format(time.DateOnly))
		}
		c.apply(known[at])
		return nil
	}
	met := ask(ctx)
	if met == nil || ctx.Err() != nil {
		return nil //nolint:nilerr // a call that was cancelled is no setback to remember
	}
	c.apply(met)
	met.Markup, met.At = verify.Sketch(c.Doc), time.Now().UTC()
	return c.loop.store.SaveAnswer(ctx, key, string(asText(append(known[max(0, len(known)-maxSetbacks):], met))))
}

func (c *consultation) repeats(s *setback) bool {
	return verify.Resemblance(c.Doc, s.Markup) >= sameMarkup && (s.Notice == nil || s.Notice.Wall(c.Doc) != nil || s.Notice.SaysEmpty(c.Doc))
}

func (c *consultation) apply(s *setback) {
	switch {
	case len(s.Doubts) > 0:
		c.own.Doubts = append(c.own.Doubts, s.Doubts...)
	case s.Notice == nil:
	case s.Notice.Wall(c.Doc) != nil:
		c.own, c.lack = nil, s.Notice.Wall(c.Doc)
	default:
		// A model's word alone never validates a listing as empty, which would remove every stored record.
		c.own, c.lack = nil, fmt.Errorf("%w; a model takes it for an empty listing, as it says %.120q", learn.ErrNotFound, s.Notice.Evidence)
	}
}
