package web

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"golang.org/x/net/idna"
)

// ParseURL accepts an absolute http or https URL. Its errors never quote a password.
func ParseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil {
		if strings.Contains(raw, "@") {
			return nil, fmt.Errorf("invalid URL %q", Redact(raw))
		}
		return nil, fmt.Errorf("invalid URL %q: %w", raw, errors.Unwrap(err))
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("invalid URL %q: only http and https are fetched", Redact(raw))
	}
	if u.Hostname() == "" {
		return nil, fmt.Errorf("invalid URL %q: it names no host", Redact(raw))
	}
	u.RawQuery = escapeQuery(u.RawQuery)
	return u, nil
}

// Redact returns a URL without its user name and password.
func Redact(raw string) string {
	scheme, rest, found := strings.Cut(raw, "://")
	if !found || !strings.Contains(rest, "@") {
		return raw
	}
	authority := rest
	// In a URL that does not parse, the password may be what holds the slash.
	if _, err := url.Parse(raw); err == nil {
		authority = rest[:strings.IndexAny(rest+"/", "/?#")]
	}
	return scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:]
}

// escapeQuery escapes what a browser would, since net/url sends a query as it was typed.
func escapeQuery(query string) string {
	unsafe := func(r rune) bool { return r <= ' ' || r >= 0x7f || r == '"' || r == '<' || r == '>' }
	if !strings.ContainsFunc(query, unsafe) {
		return query
	}
	var out strings.Builder
	for _, c := range []byte(query) {
		if unsafe(rune(c)) {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

// endpoint is where a connection goes.
type endpoint struct{ host, port string }

func endpointOf(u *url.URL) endpoint {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return endpoint{HostName(u), cmp.Or(u.Port(), port)}
}

// parseEndpoint reads a host with or without a port.
func parseEndpoint(hostPort string) endpoint {
	u := url.URL{Host: hostPort}
	if strings.Count(hostPort, ":") > 1 && !strings.HasPrefix(hostPort, "[") {
		u.Host = "[" + hostPort + "]"
	}
	return endpoint{HostName(&u), u.Port()}
}

// HostName is the one spelling of a URL's host, without its port, by which hosts are paced and compared.
func HostName(u *url.URL) string {
	host := strings.ToLower(u.Hostname())
	if strings.ContainsFunc(host, func(r rune) bool { return r >= 0x80 }) {
		if ascii, err := idna.Lookup.ToASCII(host); err == nil {
			host = ascii
		}
	}
	return strings.TrimSuffix(host, ".")
}

func (e endpoint) String() string { return net.JoinHostPort(e.host, e.port) }

// is reports whether e is the host that the user typed. The two standard ports count as one,
// so that a site may send its visitors on to https.
func (e endpoint) is(typed string) bool {
	if typed == "" {
		return false
	}
	standard := func(port string) bool { return port == "" || port == "80" || port == "443" }
	other := parseEndpoint(typed)
	return e.host == other.host && (e.port == other.port || standard(e.port) && standard(other.port))
}

func originOf(u *url.URL) string { return u.Scheme + "://" + endpointOf(u).String() }

// keepsCredentials reports whether what was meant for one URL may go to another: the same origin, or its https twin.
func keepsCredentials(from, to *url.URL) bool {
	a, b := endpointOf(from), endpointOf(to)
	if from.Scheme == to.Scheme {
		return a == b
	}
	return to.Scheme == "https" && a.host == b.host && a.port == "80" && b.port == "443"
}
