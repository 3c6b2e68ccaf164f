package reweave

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// Source says where a page comes from, and how to ask for it.
type Source struct {
	// Location is a URL or a file's path.
	Location string
	// Content is the page itself, for a caller who has it already. Location, if it is set, then says where it is from.
	Content []byte
	// Method, Header and Body make the request. With a Body the method is POST unless it is set.
	Method string
	Header http.Header
	Body   []byte
	// Driver names a built-in driver or one of Options.Drivers. Empty is page.Auto.
	Driver string
	// Render says what a browser does with the page.
	Render page.Render
	// Timeout replaces the limit for one page.
	Timeout time.Duration
	// Untrusted says that the location comes from someone else, such as a client of a server. It may then be neither
	// a file nor a private address.
	Untrusted bool
}

// At returns the source at a URL or a file's path.
func At(location string) Source { return Source{Location: location} }

// unnamed is the address of content that comes with no location.
const unnamed = "stdin:"

// address returns the source's location as a URL.
func (s Source) address() (*url.URL, error) {
	location := strings.TrimSpace(s.Location)
	if location == "" {
		if s.Content == nil {
			return nil, invalid(errors.New("no source: give a URL or a file"))
		}
		return url.Parse(unnamed)
	}
	if scheme, _, isURL := strings.Cut(location, "://"); !isURL || strings.ContainsAny(scheme, `/\?`) {
		path, err := filepath.Abs(s.Location)
		if err != nil {
			return nil, err
		}
		return s.permitted(&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")})
	}
	address, err := url.Parse(location)
	if err != nil {
		// The error quotes the URL, password and all.
		return nil, invalid(fmt.Errorf("%s is not a URL: %w", web.Redact(location), errors.Unwrap(err)))
	}
	if address.Scheme != "file" && address.Hostname() == "" {
		return nil, invalid(fmt.Errorf("%s names no host", address.Redacted()))
	}
	return s.permitted(address)
}

func (s Source) permitted(address *url.URL) (*url.URL, error) {
	if s.Untrusted && address.Scheme == "file" {
		return nil, invalid(fmt.Errorf("%q is not an http:// or https:// URL", s.Location))
	}
	return address, nil
}

// public is an address as it may be shown and stored.
func public(address *url.URL) string {
	bare := *address
	bare.User = nil
	return bare.String()
}

// key is equal for two fetches that should show much the same records. It is empty where there is no telling.
func (s Source) key(address *url.URL) string {
	key := public(address)
	if key == unnamed {
		return ""
	}
	if len(s.Body) > 0 || s.Render.Interacts() {
		key += "\n" + store.Hash(fmt.Append(nil, string(s.Body), s.Render.Steps, s.Render.Scroll, s.Render.LoadMore))
	}
	return key
}

// request is the source as a driver takes it.
func (s Source) request(address *url.URL) page.Request {
	request := page.Request{
		URL: address.String(), Method: s.Method, Header: s.Header, Body: s.Body, Driver: s.Driver, Render: s.Render, Timeout: s.Timeout,
	}
	if request.Method == "" && s.Body != nil {
		request.Method = http.MethodPost
	}
	if !s.Untrusted {
		request.Trusted = address.Host
	}
	return request
}
