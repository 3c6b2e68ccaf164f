package browser

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reweave/reweave/page"
)

// extent is how much a page holds, and how far it goes.
type extent struct {
	Elements int     `json:"elements"`
	Height   int     `json:"height"`
	Born     float64 `json:"born"` // tells one document from the next
	// Pages counts the sets of rows that presses have swapped for others. Lost says that one could not be kept.
	Pages int  `json:"pages"`
	Lost  bool `json:"lost"`
}

// loadAll scrolls, and presses "load more", until neither brings anything. A list that breaks off or has no end is
// an error: part of one would pass for all of it.
func (v *visit) loadAll(p *page.Page) error {
	err := v.exhaust(p)
	if blocked, ok := errors.AsType[*page.Blocked](err); ok && v.timeLeft() <= 0 {
		detail := fmt.Sprintf("the page was still loading more after %s; --timeout sets the limit", v.req.Timeout)
		return &page.Blocked{Cause: page.TooLarge, Detail: detail, Err: blocked}
	}
	return err
}

func (v *visit) exhaust(p *page.Page) error {
	var most extent
	if _, err := v.grown(&most, patience{}); err != nil {
		return err
	}
	start, pressed := v.requestCount(), false
	for {
		round := v.requestCount()
		moved, err := v.scrollOn()
		if err != nil {
			return err
		}
		// Only a round that seems to be the last has to sit out the page's timers, or one that may swap the rows.
		wait := patience{weak: lookAgain, most: longPatience}
		if !moved {
			more, err := invoke[*spot](v.ctx, v.tab, "aimAtMore", v.req.Render.LoadMore)
			if more != nil {
				if !pressed || most.Pages > 0 {
					wait.weak = usualPatience
				}
				pressed, err = true, v.press(more)
			}
			if err != nil {
				return err
			}
		}
		grew, err := v.grown(&most, wait)
		if err == nil && !grew && !moved && wait.weak < usualPatience {
			grew, err = v.grown(&most, patience{weak: usualPatience, most: longPatience})
		}
		if err != nil {
			return err
		}
		if !grew && !moved {
			break
		}
		// A round that calls the site is a page to it, and is paced like one.
		if slices.ContainsFunc(v.since(round), func(r request) bool { return r.kind == callKind && sameSite(r.url, v.target) }) {
			if err := v.pace(); err != nil {
				return err
			}
		}
	}
	if name := v.req.Render.LoadMore; name != "" && !pressed {
		p.Notes = append(p.Notes, fmt.Sprintf("the page has no %q to press", name))
	}
	if failed := v.failedCall(start); failed != nil {
		return failed
	}
	return nil
}

func (v *visit) scrollOn() (moved bool, err error) {
	if !v.req.Render.Scroll {
		return false, nil
	}
	return invoke[bool](v.ctx, v.tab, "scrollOn")
}

// grown waits for the page, and reports whether it has gone beyond the most that it was.
func (v *visit) grown(most *extent, p patience) (bool, error) {
	if _, err := v.rest(p); err != nil {
		return false, err
	}
	now, err := invoke[extent](v.ctx, v.tab, "extent")
	if err != nil {
		return false, err
	}
	if now.Lost || (most.Born != 0 && now.Born != most.Born) {
		return false, errors.New("load more: the control leads to another page, and does not add to this one; try --pages all")
	}
	grew := now.Elements > most.Elements || now.Height > most.Height || now.Pages > most.Pages
	*most = extent{Elements: max(most.Elements, now.Elements), Height: max(most.Height, now.Height), Pages: now.Pages, Born: now.Born}
	return grew, nil
}
