package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/reweave/reweave/page"
)

const accept = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"

// ParseHeaders reads "Name: value" lines. Its errors never quote a value.
func ParseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		name, value, found := strings.Cut(line, ":")
		if name = strings.TrimSpace(name); !found || !httpguts.ValidHeaderFieldName(name) {
			return nil, fmt.Errorf("header %d is not of the form \"Name: value\"", i+1)
		}
		header.Add(name, strings.TrimSpace(value))
	}
	return header, validateHeader(header)
}

func validateHeader(header http.Header) error {
	for name, values := range header {
		if !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf("%.20q is no header name", name)
		}
		if slices.ContainsFunc(values, func(value string) bool { return !httpguts.ValidHeaderFieldValue(value) }) {
			return fmt.Errorf("the value of header %s holds a line break or a control character", name)
		}
	}
	return nil
}

// Header returns the user's headers that may go to the origin of a request's URL, and to no other.
func (c *Client) Header(req page.Request) http.Header {
	u, err := ParseURL(req.URL)
	if err != nil {
		return http.Header{}
	}
	return c.headerFor(u, req)
}

func (c *Client) headerFor(u *url.URL, req page.Request) http.Header {
	standing := c.opts.Header
	if len(standing) > 0 && !c.mayHaveStandingHeader(u, req.Trusted) {
		standing = harmless(standing)
	}
	header := mergeHeaders(standing, req.Header)
	if u.User != nil && header.Get("Authorization") == "" {
		header.Set("Authorization", basicAuth(u.User))
	}
	return header
}

func (c *Client) mayHaveStandingHeader(u *url.URL, trusted string) bool {
	to := endpointOf(u)
	if !to.is(trusted) {
		return false
	}
	if u.Scheme == "https" {
		c.secured.Store(to.host, true)
		return true
	}
	_, downgraded := c.secured.Load(to.host)
	return !downgraded
}

// Follow makes the GET request for a link that a page names. It inherits the trust, the driver and the timeout
// of the page's request, and its headers and credentials only within their origin.
func Follow(from page.Request, link string) page.Request {
	next := page.Request{URL: link, Trusted: from.Trusted, Timeout: from.Timeout, Driver: from.Driver, Header: harmless(from.Header)}
	source, sourceErr := ParseURL(from.URL)
	target, targetErr := ParseURL(link)
	if sourceErr == nil && targetErr == nil && keepsCredentials(source, target) {
		next.Header = mergeHeaders(from.Header)
		if source.User != nil && next.Header.Get("Authorization") == "" {
			next.Header.Set("Authorization", basicAuth(source.User))
		}
	}
	return next
}

// mergeHeaders copies headers under their canonical names. Later ones win.
func mergeHeaders(headers ...http.Header) http.Header {
	merged := http.Header{}
	for _, header := range headers {
		for name, values := range header {
			merged[http.CanonicalHeaderKey(name)] = values
		}
	}
	return merged
}

// harmless keeps the headers that may cross origins. Any other may be a key, whatever its name.
func harmless(header http.Header) http.Header {
	kept := http.Header{}
	for name, values := range header {
		switch name = http.CanonicalHeaderKey(name); name {
		case "Accept", "Accept-Language", "Content-Type", "User-Agent":
			kept[name] = values
		}
	}
	return kept
}

// wireHeader adds the defaults and the jar's cookies to an errand's header.
func (c *Client) wireHeader(e *errand, jar http.CookieJar) http.Header {
	header := mergeHeaders(http.Header{"User-Agent": {c.opts.UserAgent}, "Accept": {accept}, "Accept-Encoding": {acceptEncoding}}, e.header)
	if len(e.body) == 0 {
		header.Del("Content-Type")
	} else if header.Get("Content-Type") == "" {
		header.Set("Content-Type", BodyType(e.body))
	}
	if cookies := jar.Cookies(e.url); len(cookies) > 0 {
		header.Set("Cookie", cookieLine(header.Values("Cookie"), cookies))
	}
	return header
}

// BodyType is the Content-Type of a request's body that names none.
func BodyType(body []byte) string {
	if json.Valid(body) {
		return "application/json"
	}
	return "application/x-www-form-urlencoded"
}
