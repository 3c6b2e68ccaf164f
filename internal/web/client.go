// Package web fetches pages over HTTP, politely and without letting a page steer a request into a private network.
//
// A Client is a page.Driver. It also lends its parts, so that all outbound traffic obeys the same rules:
// Dial and Transport are the address guard, and Begin is robots.txt and the pacing.
package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
)

// The defaults. All but DefaultDelay stand in for a zero option.
const (
	DefaultDelay        = 500 * time.Millisecond
	DefaultTimeout      = 60 * time.Second
	DefaultMaxBody      = 64 << 20
	DefaultMaxRedirects = 10
	// Agent is the name under which robots.txt addresses reweave.
	Agent = "reweave"
)

// Options are a Client's settings.
type Options struct {
	// UserAgent replaces the honest one, which names reweave and Version.
	UserAgent, Version string
	// Header goes only to the host that a request names as Trusted. A request's own Header goes to its URL's origin.
	Header http.Header
	// CookieFile is a cookies.txt, a JSON export, or one Cookie header line, which is treated like Header.
	CookieFile string
	// Proxy is an http, https, socks5 or socks5h URL. When empty, HTTP_PROXY, HTTPS_PROXY and NO_PROXY hold.
	Proxy string
	// CAFile holds PEM certificates to trust besides the system's.
	CAFile string
	// AllowHosts lists the private hosts that any request may reach: name, name:port, *.domain, address or CIDR range.
	AllowHosts []string

	// Delay is the least pause between two pages of a host. Zero is none.
	Delay time.Duration
	// PerHost is how many requests a host gets at once.
	PerHost int
	// SharedPacer, if set, holds the pace across processes.
	SharedPacer SharedPacer

	IgnoreRobots, IgnoreCrawlDelay bool
	// RobotsAgent chooses another crawler's robots.txt groups.
	RobotsAgent string
	// NoRetry asks for each page once, and never turns one away for an earlier reply's Retry-After.
	NoRetry bool
	// Retries and Backoff, the first pause, replace their defaults.
	Retries *int
	Backoff time.Duration

	// Timeout bounds the time that one try at a page spends on the network. Waiting for its turn is not counted.
	Timeout      time.Duration
	MaxBody      int64
	MaxRedirects int
}

// Client fetches pages. It is safe for concurrent use, and one serves a whole process.
type Client struct {
	opts     Options
	network  *network
	pacer    *pacer
	robots   robotsCache
	session  *Session
	imported []*http.Cookie
	// secured has the hosts that got Options.Header over TLS, and so never get it in the clear.
	secured sync.Map
}

// New checks the options and reads the files that they name. It opens no connection.
func New(opts Options) (*Client, error) {
	if opts.Delay < 0 || opts.PerHost < 0 || opts.Timeout < 0 || opts.MaxBody < 0 || opts.MaxRedirects < 0 ||
		opts.Retries != nil && *opts.Retries < 0 {
		return nil, errors.New("a delay, a timeout or a limit cannot be negative")
	}
	opts.UserAgent = cmp.Or(opts.UserAgent, Agent+"/"+cmp.Or(opts.Version, "dev")+" (+https://github.com/reweave/reweave)")
	opts.RobotsAgent = cmp.Or(opts.RobotsAgent, Agent)
	opts.PerHost = cmp.Or(opts.PerHost, 1)
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	opts.MaxBody = cmp.Or(opts.MaxBody, DefaultMaxBody)
	opts.MaxRedirects = cmp.Or(opts.MaxRedirects, DefaultMaxRedirects)
	opts.Header = mergeHeaders(opts.Header)

	network, err := newNetwork(opts)
	if err != nil {
		return nil, err
	}
	c := &Client{opts: opts, network: network, pacer: newPacer(opts)}
	c.session = c.newSession()
	if opts.CookieFile != "" {
		if err := c.importCookies(opts.CookieFile); err != nil {
			return nil, fmt.Errorf("cookie file %s: %w", opts.CookieFile, err)
		}
	}
	return c, nil
}

// Sibling returns a client with settings, cookies and robots.txt files of its own, which keeps one pace with c.
func (c *Client) Sibling(opts Options) (*Client, error) {
	sibling, err := New(opts)
	if err == nil {
		sibling.pacer = c.pacer
	}
	return sibling, err
}

// Close drops the connections that are kept for reuse.
func (c *Client) Close() { c.network.closeIdle() }

// Options returns the client's settings, with the defaults filled in.
func (c *Client) Options() Options { return c.opts }

// UserAgent returns the User-Agent that the user chose, if any.
func (c *Client) UserAgent() string {
	if strings.HasPrefix(c.opts.UserAgent, Agent+"/") {
		return ""
	}
	return c.opts.UserAgent
}
