// Package page holds what was fetched, what to fetch, and the Driver that gets from one to the other.
package page

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// Driver fetches pages. A reply with an error status is a Page; a page that never arrived is a *Blocked error.
type Driver interface {
	Fetch(ctx context.Context, req Request) (*Page, error)
}

// Request says what to fetch.
type Request struct {
	URL    string
	Method string // GET when empty
	Header http.Header
	Body   []byte
	// Trusted is the host (with its port) that the user typed. It alone may be a private address.
	// A request for a link that a page names inherits the Trusted of that page's request.
	Trusted string
	// Timeout replaces the driver's own limit for one page.
	Timeout time.Duration
	// Driver names the driver to use. Empty is Auto.
	Driver string
	Render Render
}

// Page is one fetched page or file.
type Page struct {
	// URL is the address that was asked for, or a file's absolute path as a file: URL.
	URL string
	// FinalURL is the address after redirects. Links resolve against it.
	FinalURL string
	// Status is the HTTP status, and 200 for a file.
	Status int
	Header http.Header
	// Body is decompressed, but still in the page's own character set. Results share its memory: copy it to change it.
	Body      []byte
	FetchedAt time.Time
	// Rendered says that Body is what a browser made of the page.
	Rendered bool
	// Calls, EvalResults, Screenshot (a PNG), PDF and Observed are there when the request's Render asked for them.
	Calls       []Call
	EvalResults []json.RawMessage
	Screenshot  []byte
	PDF         []byte
	Observed    *Observation
	// Missed is a call of the page's own that was refused or failed. It may be why records are not there.
	Missed *Blocked
	// Pending says that the page still had a timer set, so that a Patient render may find more.
	Pending bool
	// Notes are worth telling the user.
	Notes []string
}
