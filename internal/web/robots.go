package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/reweave/reweave/internal/robots"
	"github.com/reweave/reweave/page"
)

const (
	// robotsMaxBody is four times what RFC 9309 asks a crawler to read.
	robotsMaxBody  = 2 << 20
	robotsLifetime = time.Hour
	// robotsCacheSize bounds the bytes of the files that are kept; each counts for at least robotsEntrySize.
	robotsCacheSize, robotsEntrySize = 16 << 20, 4 << 10
)

// RobotsFile is an origin's robots.txt, as it applies to the client's agent.
type RobotsFile struct {
	Exists   bool
	Policy   robots.Policy
	Sitemaps []string

	expires time.Time
	size    int
}

// RobotsError stands within the *page.Blocked of a page that robots.txt kept from being asked for.
type RobotsError struct {
	URL *url.URL
	// Rule is the Disallow pattern, and Agent its group. Both are empty when the file could not be read.
	Rule, Agent string
	// Err is why the file could not be read.
	Err error
}

func (e *RobotsError) Error() string {
	if e.Err != nil {
		return fmt.Sprintf("robots.txt of %s could not be read (%v), so everything is assumed disallowed", e.URL.Host, e.Err)
	}
	return fmt.Sprintf("robots.txt of %s has %q for User-agent: %s", e.URL.Host, "Disallow: "+e.Rule, e.Agent)
}

func (e *RobotsError) Unwrap() error { return e.Err }

// checkPolicy returns the refusal of a URL that a policy forbids.
func checkPolicy(policy robots.Policy, u *url.URL) error {
	if rule, forbidden := policy.Forbids(u.RequestURI()); forbidden {
		return robotsRefusal(&RobotsError{URL: u, Rule: rule.Pattern, Agent: policy.Agent})
	}
	return nil
}

func robotsRefusal(err *RobotsError) error {
	return &page.Blocked{Cause: page.Robots, Detail: err.Error(), Err: err}
}

type robotsCache struct {
	flights singleflight.Group
	mu      sync.Mutex
	files   map[string]*RobotsFile
	size    int
}

// Robots returns the robots.txt of a URL's origin, fetched once however many ask. One that cannot be read
// is a *page.Blocked, and is tried again the next time.
func (c *Client) Robots(ctx context.Context, u *url.URL, trusted string) (*RobotsFile, error) {
	// What one caller was allowed to fetch must not answer for another.
	key := originOf(u) + " " + strconv.Itoa(int(c.network.guard.accessTo(endpointOf(u), trusted)))
	if file := c.robots.get(key); file != nil {
		return file, nil
	}
	flight := c.robots.flights.DoChan(key, func() (any, error) {
		if file := c.robots.get(key); file != nil {
			return file, nil
		}
		// Others may be waiting for the file after the first caller has given up.
		file, err := c.fetchRobots(context.WithoutCancel(ctx), u, trusted)
		if err == nil {
			c.robots.put(key, file)
		}
		return file, err
	})
	select {
	case result := <-flight:
		return result.Val.(*RobotsFile), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *Client) fetchRobots(ctx context.Context, u *url.URL, trusted string) (*RobotsFile, error) {
	address := &url.URL{Scheme: u.Scheme, Host: u.Host, Path: "/robots.txt"}
	reply, err := c.retry(ctx, &errand{
		url: address, method: http.MethodGet, header: c.Header(page.Request{URL: address.String(), Trusted: trusted}),
		trusted: trusted, timeout: c.opts.Timeout, maxBody: robotsMaxBody, forRobots: true,
	})

	var body []byte
	var blocked *page.Blocked
	exists := false
	switch {
	case errors.Is(err, errTooManyRedirects): // RFC 9309 counts this as no file
	case errors.As(err, &blocked) && (blocked.Cause == page.PrivateAddress || neverConnected(err)):
		return nil, err
	case blocked != nil:
		unread := &RobotsError{URL: u, Err: errors.New(blocked.Detail)}
		return nil, &page.Blocked{Cause: page.Unreachable, Detail: unread.Error(), Err: unread}
	case err != nil:
		return nil, err
	case reply.Status >= http.StatusInternalServerError:
		return nil, robotsRefusal(&RobotsError{URL: u, Err: fmt.Errorf("HTTP %d", reply.Status)})
	case reply.Status < http.StatusMultipleChoices:
		body, exists = reply.Body, true
		if len(body) > robotsMaxBody {
			body = body[:bytes.LastIndexAny(body, "\r\n")+1]
		}
	}
	parsed := robots.Parse(body)
	file := &RobotsFile{
		Exists: exists, Policy: parsed.For(c.opts.RobotsAgent), Sitemaps: parsed.Sitemaps,
		expires: time.Now().Add(robotsLifetime), size: max(len(body), robotsEntrySize),
	}
	if reply != nil && reply.Status == http.StatusTooManyRequests {
		file.expires = time.Now() // the file may well exist
	}
	return file, nil
}

func (r *robotsCache) get(key string) *RobotsFile {
	r.mu.Lock()
	defer r.mu.Unlock()
	if file := r.files[key]; file != nil && time.Now().Before(file.expires) {
		return file
	}
	return nil
}

func (r *robotsCache) put(key string, file *RobotsFile) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.files == nil {
		r.files = map[string]*RobotsFile{}
	}
	if old := r.files[key]; old != nil {
		r.size -= old.size
	}
	r.files[key] = file
	r.size += file.size
	for other, evicted := range r.files {
		if r.size <= robotsCacheSize {
			break
		}
		if other != key {
			delete(r.files, other)
			r.size -= evicted.size
		}
	}
}

// Allows puts a URL to robots.txt without taking a turn, as suits the parts of a page. It may have to fetch the
// file, so the caller must hold no Turn. A refusal is a *page.Blocked.
func (c *Client) Allows(ctx context.Context, u *url.URL, trusted string) error {
	if c.opts.IgnoreRobots {
		return nil
	}
	file, err := c.Robots(ctx, u, trusted)
	if err != nil {
		return err
	}
	return checkPolicy(file.Policy, u)
}
