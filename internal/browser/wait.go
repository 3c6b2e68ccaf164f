package browser

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"
)

// How long to wait for each sign that a page is not ready. A page that shows no such sign is not waited for at all.
const (
	// usualPatience is for timers, changes and other sites' requests, counted from when the page last grew.
	usualPatience = 2 * time.Second
	// longPatience is for a page that is blank, says that it is loading, or is a challenge, and for its own calls.
	longPatience = 20 * time.Second
	// grace is for work that gives no sign, such as a worker's or a websocket's.
	grace = time.Second
	// lookAgain is the pause between looks at a page that is being waited for.
	lookAgain = 25 * time.Millisecond
)

// pulse is a page's state, as js/watch.js reports it.
type pulse struct {
	Arriving bool `json:"arriving"` // it is being parsed, or is about to give way to another
	Working  bool `json:"working"`  // its scripts have not paused, as when a framework draws a long list in slices
	Busy     bool `json:"busy"`     // it has just changed, or has a short timer pending
	Loading  bool `json:"loading"`  // it is blank, or tells people to wait
	Alive    bool `json:"alive"`    // it has a timer of any length pending
	Calls    int  `json:"calls"`    // it waits for this many replies, by its own count
	Size     int  `json:"size"`
	Text     int  `json:"text"`
}

// patience says how long to wait for weak signs of more to come, and how long at most.
type patience struct{ weak, most time.Duration }

// rest waits until the page has nothing left to do.
func (v *visit) rest(p patience) (pulse, error) {
	start := time.Now()
	p.most = min(p.most, v.timeLeft()*2/3)
	grew, size := start, 0
	for first := true; ; first = false {
		quiet := func() bool { return v.download != nil || !v.loading(grew.Add(p.weak)) }
		if err := v.await(p.most-time.Since(start), quiet); err != nil {
			return pulse{}, err
		}
		state, err := v.pulse(p.weak, first)
		if err != nil {
			return state, err
		}
		if state.Size > size {
			grew, size = time.Now(), state.Size
		}
		v.mu.Lock()
		loading, navigating := v.loading(grew.Add(p.weak)), v.underWay(documentKind) > 0
		unreported := state.Calls > v.underWay(callKind)
		v.mu.Unlock()
		waited, stalled := time.Since(start), time.Since(grew)
		switch {
		case navigating || state.Size == 0: // half a page is no page, however long it takes
		case waited >= p.most:
			return state, nil
		case loading:
			continue
		case state.Arriving, (unreported || state.Working) && stalled < longPatience/2, state.Busy && stalled < p.weak:
		case state.Loading && (state.Alive || stalled < grace):
		default:
			return state, nil
		}
		if err := v.sleep(min(waited/20, 4*lookAgain)); err != nil {
			return state, err
		}
	}
}

// pulse looks at the page once. A page that is just giving way to another has no size.
func (v *visit) pulse(timers time.Duration, newWait bool) (pulse, error) {
	if err := v.interruption(); err != nil {
		return pulse{}, err
	}
	state, err := invoke[pulse](v.ctx, v.tab, "pulse", timers.Milliseconds(), newWait)
	v.pending = state.Alive
	if errors.Is(err, errCrashed) {
		return state, err
	}
	return state, v.interruption()
}

// errNotHTML interrupts the work on a page that has led to JSON, text or a bare error, in which no script runs.
var errNotHTML = errors.New("the page is not HTML")

// interruption says why there is no more to do in the page.
func (v *visit) interruption() error {
	if err := context.Cause(v.ctx); err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	switch document := v.document; {
	case v.download != nil:
		return errDownload
	case document != nil && document.done && (document.failure != "" || !isHTML(document.replyHeader)):
		return errNotHTML
	}
	return nil
}

func isHTML(header http.Header) bool {
	contentType := strings.ToLower(header.Get("Content-Type"))
	return contentType == "" || strings.Contains(contentType, "html")
}

// underWay counts the open requests of a kind. The caller holds the lock.
func (v *visit) underWay(k kind) (count int) {
	for _, r := range v.open {
		if r.kind == k {
			count++
		}
	}
	return count
}

// loading reports whether a request is under way that the content may hang on. Other sites' requests count only
// if they began before the cutoff, or advertisements would keep a page from ever being ready.
func (v *visit) loading(cutoff time.Time) bool {
	for _, r := range v.open {
		age, own := time.Since(r.began), v.own(r)
		var wait bool
		switch r.kind {
		case documentKind:
			wait = true
		case callKind, codeKind:
			wait = !staysOpen(r) && (own || (r.began.Before(cutoff) && age < longPatience/2))
		case frameKind, imageKind, fontKind:
			wait = (r.kind == frameKind || v.wantsPictures()) && r.began.Before(cutoff) && (age < usualPatience || (own && age < longPatience/2))
		case socketKind:
			wait = r.began.Before(cutoff) && age < grace
		case otherKind, iconKind, mediaKind:
		}
		if wait {
			return true
		}
	}
	return false
}

// own reports whether a request goes to the page's own site. The caller holds the lock.
func (v *visit) own(r *request) bool {
	return sameSite(r.url, v.target) || (v.document != nil && sameSite(r.url, v.document.url))
}

// staysOpen reports whether a call is a stream or a long poll, which is not meant to end.
func staysOpen(r *request) bool {
	if time.Since(r.began) < grace {
		return false
	}
	address := strings.ToLower(r.url.Path + "?" + r.url.RawQuery + " " + r.replyHeader.Get("Content-Type"))
	for _, sign := range []string{"event-stream", "poll", "socket.io", "sockjs", "signalr", "cometd", "/channel"} {
		if strings.Contains(address, sign) {
			return true
		}
	}
	return false
}

func (v *visit) timeLeft() time.Duration {
	deadline, _ := v.ctx.Deadline()
	return time.Until(deadline)
}

func (v *visit) sleep(d time.Duration) error {
	if err := v.await(d, func() bool { return v.download != nil }); err != nil {
		return err
	}
	return v.interruption()
}
