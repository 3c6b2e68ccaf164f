package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

const (
	// maxRequests and maxLogLines bound what a page can make us remember.
	maxRequests, maxLogLines = 20000, 200
)

var errVisitOver = errors.New("the render is over")

// visit is one render. The browser's events come in through its methods, which never block.
type visit struct {
	ctx     context.Context
	end     context.CancelCauseFunc
	options *Options
	req     page.Request
	target  *url.URL
	proxy   *proxy
	tab     tab
	// pending says that the page had a timer set when it was last looked at.
	pending bool
	// opened is set once the page's first request has left.
	opened atomic.Bool
	// unreadable has the errors of origins whose robots.txt could not be had.
	unreadable sync.Map

	turnMu sync.Mutex
	turn   *web.Turn

	mu      sync.Mutex
	changed chan struct{}
	// requests are in the order of their start. open has those that have not ended, by id.
	requests []*request
	open     map[string]*request
	// document is the request of the page that the tab shows.
	document  *request
	redirects int
	refusals  map[string]*page.Blocked
	// withCookies has the addresses of the calls that carried cookies.
	withCookies map[string]bool
	log         []string
	download    *download
}

func newVisit(ctx context.Context, options *Options, req page.Request, target *url.URL, proxy *proxy) *visit {
	v := &visit{
		options: options, req: req, target: target, proxy: proxy,
		changed: make(chan struct{}), open: map[string]*request{}, refusals: map[string]*page.Blocked{}, withCookies: map[string]bool{},
	}
	v.ctx, v.end = context.WithCancelCause(ctx)
	return v
}

// update changes the visit's state and wakes whoever waits on it.
func (v *visit) update(change func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change()
	close(v.changed)
	v.changed = make(chan struct{})
}

// await returns once ready holds, or the time is up. Ready runs under the lock, and now and then without an event.
func (v *visit) await(limit time.Duration, ready func() bool) error {
	deadline := time.Now().Add(limit)
	for {
		v.mu.Lock()
		done, changed := ready(), v.changed
		v.mu.Unlock()
		if done || !time.Now().Before(deadline) {
			return context.Cause(v.ctx)
		}
		select {
		case <-changed:
		case <-time.After(min(time.Until(deadline), 100*time.Millisecond)):
		case <-v.ctx.Done():
			return context.Cause(v.ctx)
		}
	}
}

// began notes a request, or the next hop of one that was redirected.
func (v *visit) began(r *request) {
	if !isWeb(r.url) && r.kind != socketKind {
		return
	}
	v.update(func() {
		r.began = time.Now()
		earlier, redirected := v.open[r.id]
		if redirected {
			earlier.done = true
			earlier.kind = otherKind
		}
		if r.kind == documentKind {
			if v.redirects++; !redirected {
				v.redirects = 0
			}
			if limit := v.options.Web.Options().MaxRedirects; v.redirects > limit {
				v.end(&page.Blocked{Cause: page.Unreachable, Detail: fmt.Sprintf("more than %d redirects, the limit that --max-redirects sets", limit)})
			}
		}
		if len(v.requests) == maxRequests {
			v.end(&page.Blocked{Cause: page.TooLarge, Detail: fmt.Sprintf("the page made more than %d requests", maxRequests)})
			return
		}
		v.requests = append(v.requests, r)
		v.open[r.id] = r
	})
}

func (v *visit) answered(id string, status int, header http.Header) {
	v.update(func() {
		if r := v.open[id]; r != nil {
			r.status, r.replyHeader = status, header
			if size, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64); size > v.options.maxBody() && r.kind == documentKind {
				v.end(v.tooLarge())
			}
		}
	})
}

// committed notes that the tab shows a new page. What the last one had under way will never end.
func (v *visit) committed() {
	v.update(func() {
		var latest *request
		for _, r := range v.requests {
			if r.kind == documentKind {
				latest = r
			}
		}
		if latest == nil || latest == v.document {
			return
		}
		for _, r := range v.requests {
			// Before the first page, the calls are those of the session's last visit.
			if r != latest && (v.open[r.id] == r || v.document == nil) && (r.began.Before(latest.began) || r.kind == callKind) {
				r.kind = otherKind
			}
		}
		v.document = latest
	})
}

func (v *visit) received(id string, bytes int64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if r := v.open[id]; r != nil {
		if r.received += bytes; r.received > v.options.maxBody() && (r.kind == documentKind || r.kind == callKind) {
			v.end(v.tooLarge())
		}
	}
}

func (v *visit) tooLarge() error {
	return &page.Blocked{Cause: page.TooLarge, Detail: fmt.Sprintf("over %d bytes; --max-body sets the limit", v.options.maxBody())}
}

// ended notes the end of a request. One that the page or the browser called off has not failed.
func (v *visit) ended(id, failure string, cancelled bool) {
	v.update(func() {
		r := v.open[id]
		if r == nil {
			return
		}
		delete(v.open, id)
		r.done = true
		if cancelled {
			return
		}
		r.failure = failure
		if failure != "" && r.kind == documentKind && !r.gotErrorPage() {
			v.end(v.unreachable(r.url, failure))
		}
	})
}

// unreachable prefers the proxy's reason for a failure to the browser's.
func (v *visit) unreachable(u *url.URL, failure string) *page.Blocked {
	return asBlocked(u, cmp.Or(v.proxy.failure(u), errors.New(failure)))
}

func asBlocked(u *url.URL, err error) *page.Blocked {
	if blocked, ok := errors.AsType[*page.Blocked](err); ok {
		return blocked
	}
	return &page.Blocked{Cause: page.Unreachable, Detail: u.Host + ": " + err.Error(), Err: err}
}

func (v *visit) logged(line string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.log) < maxLogLines {
		v.log = append(v.log, line[:min(len(line), 1000)])
	}
}

// shown returns a copy of the request of the page that the tab shows.
func (v *visit) shown() request {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.document == nil {
		return request{url: v.target}
	}
	return *v.document
}

// since returns copies of the requests from the nth on.
func (v *visit) since(n int) []request {
	v.mu.Lock()
	defer v.mu.Unlock()
	copies := make([]request, 0, len(v.requests)-n)
	for _, r := range v.requests[n:] {
		copies = append(copies, *r)
	}
	return copies
}

func (v *visit) requestCount() int {
	v.mu.Lock()
	defer v.mu.Unlock()
	return len(v.requests)
}
