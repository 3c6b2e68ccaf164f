package browser

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reweave/reweave/page"
)

// spot is an element that was found. With Mouse, it is still to be clicked at X, Y.
type spot struct {
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Mouse bool    `json:"mouse"`
}

// step does one step, and adds what it evaluates to p.
func (v *visit) step(step page.Step, p *page.Page) error {
	var err error
	switch step.Action {
	case page.WaitFor:
		_, err = v.find("exists", step.Selector)
		return err
	case page.WaitMS:
		return v.sleep(time.Duration(step.MS) * time.Millisecond)
	case page.Click:
		var found *spot
		if found, err = v.find("aim", step.Selector); err == nil {
			err = v.press(found)
		}
	case page.Fill:
		_, err = v.find("fill", step.Selector, step.Value)
	case page.ScrollIntoView:
		_, err = v.find("reveal", step.Selector)
	case page.ScrollPage:
		percent, _ := step.Percent() // it has been validated
		_, err = invoke[spot](v.ctx, v.tab, "scrollPage", percent)
	case page.Evaluate:
		var result jsontext.Value
		result, err = invoke[jsontext.Value](v.ctx, v.tab, "evaluate", step.Value)
		if pageLeft(err) { // which is what some scripts are for
			result, err = jsontext.Value("null"), nil
		}
		if int64(len(result)) > v.options.maxBody() {
			return v.tooLarge()
		}
		p.EvalResults = append(p.EvalResults, json.RawMessage(result))
	}
	if err != nil {
		return err
	}
	_, err = v.rest(v.patience())
	return err
}

// pageLeft reports whether a call failed only because the page gave way to another.
func pageLeft(err error) bool {
	_, thrown := errors.AsType[scriptError](err)
	return err != nil && !thrown && !errors.Is(err, errCrashed)
}

// find calls a function until its selector matches. Finding and acting are one call, so no element goes stale
// between them.
func (v *visit) find(function, selector string, args ...any) (*spot, error) {
	limit := v.timeLeft() * 9 / 10
	for start := time.Now(); time.Since(start) < limit; {
		found, err := invoke[*spot](v.ctx, v.tab, function, append([]any{selector}, args...)...)
		if found != nil || (err != nil && !pageLeft(err)) {
			return found, err
		}
		if err := v.sleep(lookAgain); err != nil {
			return nil, err
		}
	}
	if hidden, _ := invoke[*spot](v.ctx, v.tab, "exists", selector); hidden != nil {
		return nil, fmt.Errorf("%q stayed hidden or disabled for %s", selector, limit.Round(time.Second))
	}
	return nil, fmt.Errorf("nothing matched %q within %s", selector, limit.Round(time.Second))
}

func (v *visit) press(found *spot) error {
	if !found.Mouse {
		return nil
	}
	if err := v.tab.click(v.ctx, found.X, found.Y); !pageLeft(err) {
		return err
	}
	return nil
}
