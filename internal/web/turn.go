package web

import (
	"context"
	"net/http"
	"net/url"

	"github.com/reweave/reweave/internal/robots"
)

// Turn is one page's place at a host: robots.txt allows the page, and the host's pace has been kept.
// It is used by one goroutine at a time.
type Turn struct {
	client  *Client
	trusted string
	// exempt is for robots.txt itself, which needs a free slot but neither leave nor a pause.
	exempt bool

	origin, host string
	policy       robots.Policy
	slot         *slot
}

// Begin waits for a page's turn, for a driver that loads the page itself. The caller must End it,
// and until then must not Fetch from the same host. A refusal is a *page.Blocked.
func (c *Client) Begin(ctx context.Context, address, trusted string) (*Turn, error) {
	turn := &Turn{client: c, trusted: trusted}
	if err := turn.Move(ctx, address); err != nil {
		turn.leave()
		return nil, err
	}
	return turn, nil
}

// Move takes the turn to where the page redirects or navigates, if robots.txt allows that.
func (t *Turn) Move(ctx context.Context, address string) error {
	u, err := ParseURL(address)
	if err != nil {
		return err
	}
	return t.move(ctx, u)
}

// End frees the host for the next page. The reply's status and header, where there was one, set the pace.
func (t *Turn) End(status int, header http.Header) {
	if t.slot != nil && status != 0 {
		t.slot.observe(status, header, 0)
	}
	t.leave()
}

func (t *Turn) move(ctx context.Context, u *url.URL) error {
	opts := &t.client.opts
	if origin := originOf(u); origin != t.origin {
		// Holding one slot while waiting for another could deadlock.
		t.leave()
		if !t.exempt && !opts.IgnoreRobots {
			file, err := t.client.Robots(ctx, u, t.trusted)
			if err != nil {
				return err
			}
			t.policy = file.Policy
		}
		t.origin = origin
	}
	if err := checkPolicy(t.policy, u); err != nil {
		return err
	}
	if t.slot != nil {
		return nil
	}

	host := HostName(u)
	var keep *pace
	if !t.exempt && host != t.host { // a redirect within a host is still the same page
		keep = &pace{gap: opts.Delay, insist: opts.NoRetry}
		if !opts.IgnoreCrawlDelay {
			keep.gap = max(keep.gap, t.policy.Wait())
		}
	}
	var err error
	t.slot, err = t.client.pacer.acquire(ctx, host, keep)
	t.host = host
	return err
}

func (t *Turn) leave() {
	if t.slot != nil {
		t.slot.release()
		t.slot = nil
	}
}
