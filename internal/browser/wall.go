package browser

import (
	"errors"
	"time"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// challengeText is more characters than any challenge shows.
const challengeText = 2000

// wall returns what the tab shows in place of a page, or nil.
func (v *visit) wall() (*page.Blocked, error) {
	var p page.Page
	if _, err := v.snapshot(&p); err != nil {
		return nil, err
	}
	doc, _ := tree.Parse(&p) // a wall can be told without one
	return detect.Wall(&p, doc), nil
}

// outwait gives a challenge the time that it takes to clear by itself. It does nothing to solve one.
func (v *visit) outwait(state pulse) error {
	deadline := time.Now().Add(min(longPatience, v.timeLeft()/2))
	for state.Text < challengeText && time.Now().Before(deadline) {
		wall, err := v.wall()
		if _, blocked := errors.AsType[*page.Blocked](err); blocked || (err == nil && (wall == nil || wall.Cause != page.Challenge)) {
			return err
		}
		if err := v.sleep(4 * lookAgain); err != nil {
			return err
		}
		if state, err = v.rest(v.patience()); err != nil {
			return err
		}
	}
	return nil
}

// explain says whose fault it is that something could not be done on the page: a wall's, or the request's.
func (v *visit) explain(err error) error {
	_, blocked := errors.AsType[*page.Blocked](err)
	if err == nil || blocked || errors.Is(err, errCrashed) || v.interruption() != nil {
		return err
	}
	// Steps often start on a login or a consent page, and a shell is what they are there to fill.
	if wall, _ := v.wall(); wall != nil && wall.Cause != page.Shell && (len(v.req.Render.Steps) == 0 || (wall.Cause != page.Login && wall.Cause != page.Consent)) {
		return wall
	}
	return &page.Mismatch{Err: err}
}
