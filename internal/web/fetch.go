package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/reweave/reweave/page"
)

const (
	DefaultRetries = 2
	DefaultBackoff = 250 * time.Millisecond
	// redirectBodyMax is how much of a redirect's body is read to keep its connection.
	redirectBodyMax = 64 << 10
)

// errand is one request, with all that is settled before it is sent.
type errand struct {
	url       *url.URL // without credentials
	method    string
	header    http.Header
	body      []byte
	trusted   string
	timeout   time.Duration
	maxBody   int64
	forRobots bool
}

// Fetch gets a page. A reply with an error status is a Page; a page that never arrived is a *page.Blocked.
// Any other error is the context's, or says what is wrong with the request.
func (c *Client) Fetch(ctx context.Context, req page.Request) (*page.Page, error) {
	u, err := ParseURL(req.URL)
	if err != nil {
		return nil, err
	}
	header := c.headerFor(u, req)
	if err := validateHeader(header); err != nil {
		return nil, err
	}
	u.User = nil
	p, err := c.retry(ctx, &errand{
		url: u, method: strings.ToUpper(cmp.Or(req.Method, http.MethodGet)), header: header, body: req.Body,
		trusted: req.Trusted, timeout: cmp.Or(req.Timeout, c.opts.Timeout), maxBody: c.opts.MaxBody,
	})
	if err != nil {
		return nil, err
	}
	p.URL = Redact(req.URL)
	return p, nil
}

func (c *Client) retry(ctx context.Context, e *errand) (*page.Page, error) {
	retries, firstBackoff := *cmp.Or(c.opts.Retries, new(DefaultRetries)), cmp.Or(c.opts.Backoff, DefaultBackoff)
	pauses := backoff.ExponentialBackOff{InitialInterval: firstBackoff, RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: longestRetryAfter}
	for try := 0; ; try++ {
		p, err := c.follow(ctx, *e)
		if c.opts.NoRetry || try == retries || !worthRetrying(e.method, p, err) {
			return p, err
		}
		pause := pauses.NextBackOff()
		if p != nil {
			pause = max(pause, RetryAfter(p.Header))
		}
		if pause > longestRetryAfter {
			return p, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func worthRetrying(method string, p *page.Page, err error) bool {
	// A POST that may have been acted on is not sent twice.
	repeatable := method == http.MethodGet || method == http.MethodHead
	if err != nil {
		return repeatable && isPassing(err)
	}
	switch p.Status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusRequestTimeout:
		return true
	case http.StatusInternalServerError, http.StatusBadGateway, http.StatusGatewayTimeout:
		return repeatable
	}
	return false
}

// follow makes one try at a page, through its redirects.
func (c *Client) follow(ctx context.Context, e errand) (*page.Page, error) {
	turn := Turn{client: c, trusted: e.trusted, exempt: e.forRobots}
	defer turn.leave()
	left := e.timeout
	for range c.opts.MaxRedirects + 1 {
		if err := turn.move(ctx, e.url); err != nil {
			return nil, err
		}
		start := time.Now()
		hop, cancel := context.WithTimeout(ctx, left)
		p, err := c.exchange(hop, &e, turn.slot)
		timedOut := hop.Err() != nil
		cancel()
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil && timedOut:
			return nil, timeoutError(&e)
		case err != nil:
			return nil, err
		case !isRedirect(p.Status, p.Header):
			return p, nil
		}
		left -= time.Since(start)
		if err := e.redirect(p); err != nil {
			return nil, err
		}
	}
	return nil, &page.Blocked{
		Cause: page.Unreachable, Err: errTooManyRedirects,
		Detail: fmt.Sprintf("more than %d redirects; --max-redirects sets the limit", c.opts.MaxRedirects),
	}
}

// exchange sends one request and reads its reply.
func (c *Client) exchange(ctx context.Context, e *errand, slot *slot) (*page.Page, error) {
	req, err := http.NewRequestWithContext(ctx, e.method, "", bytes.NewReader(e.body))
	if err != nil {
		return nil, err
	}
	jar := c.Session(ctx).Jar()
	req.URL, req.Host, req.Header = e.url, e.header.Get("Host"), c.wireHeader(e, jar)

	start := time.Now()
	reply, err := c.Transport(e.trusted).RoundTrip(req)
	if err != nil {
		return nil, unreachable(e.url, err)
	}
	defer reply.Body.Close()
	if !e.forRobots {
		slot.observe(reply.StatusCode, reply.Header, time.Since(start))
	}
	if cookies := reply.Cookies(); len(cookies) > 0 {
		jar.SetCookies(e.url, cookies)
	}

	p := &page.Page{FinalURL: e.url.String(), Status: reply.StatusCode, Header: reply.Header, FetchedAt: time.Now()}
	if isRedirect(p.Status, p.Header) {
		_, _ = io.CopyN(io.Discard, reply.Body, redirectBodyMax)
		return p, nil
	}
	if reply.ContentLength > e.maxBody && reply.Body != http.NoBody && !e.forRobots {
		return nil, tooLarge(e.maxBody)
	}
	if p.Body, err = readBody(reply, e.maxBody); err != nil {
		return nil, cutOff(e.url, err)
	}
	if int64(len(p.Body)) > e.maxBody && !e.forRobots {
		return nil, tooLarge(e.maxBody)
	}
	return p, nil
}

func isRedirect(status int, header http.Header) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return header.Get("Location") != ""
	}
	return false
}

// redirect points the errand at where a reply leads.
func (e *errand) redirect(reply *page.Page) error {
	next, err := e.url.Parse(reply.Header.Get("Location"))
	if err == nil {
		next.User = nil
		next, err = ParseURL(next.String())
	}
	if err != nil {
		return &page.Blocked{Cause: page.Unreachable, Detail: fmt.Sprintf("%s redirects to %.100q, which is no http or https URL", e.url.Host, Redact(reply.Header.Get("Location")))}
	}
	if !keepsCredentials(e.url, next) {
		e.header = harmless(e.header)
	}
	if reply.Status < http.StatusTemporaryRedirect && e.method != http.MethodHead {
		e.method, e.body = http.MethodGet, nil
	}
	e.url = next
	return nil
}
