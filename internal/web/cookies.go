package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/reweave/reweave/internal/tree"
)

// ImportedCookies are those of the cookie file that name their site. A Domain with a leading dot includes subdomains.
func (c *Client) ImportedCookies() []*http.Cookie { return c.imported }

func (c *Client) importCookies(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	cookies, err := parseCookies(data)
	if err != nil {
		return err
	}
	var siteless []*http.Cookie
	for _, cookie := range cookies {
		switch {
		case !cookie.Expires.IsZero() && cookie.Expires.Before(time.Now()):
		case cookie.Domain == "":
			siteless = append(siteless, cookie)
		default:
			c.imported = append(c.imported, cookie)
		}
	}
	if len(siteless) > 0 {
		c.opts.Header.Set("Cookie", cookieLine(c.opts.Header.Values("Cookie"), siteless))
	} else if len(c.imported) == 0 {
		return errors.New("all its cookies have expired; export them again")
	}
	return nil
}

// cookieLine adds cookies to Cookie header lines, replacing those of the same name.
// It leaves values as they are, where net/http would drop the quotes and commas that real ones have.
func cookieLine(lines []string, cookies []*http.Cookie) string {
	var pairs []string
	for pair := range strings.SplitSeq(strings.Join(lines, ";"), ";") {
		pair = strings.TrimSpace(pair)
		if pair != "" && !slices.ContainsFunc(cookies, func(c *http.Cookie) bool { return strings.HasPrefix(pair, c.Name+"=") }) {
			pairs = append(pairs, pair)
		}
	}
	for _, cookie := range cookies {
		if cookie.Quoted {
			pairs = append(pairs, cookie.Name+`="`+cookie.Value+`"`)
		} else {
			pairs = append(pairs, cookie.Name+"="+cookie.Value)
		}
	}
	return strings.Join(pairs, "; ")
}

// parseCookies reads a cookie file of any kind. Its errors never quote the file.
func parseCookies(data []byte) ([]*http.Cookie, error) {
	data, err := tree.Decode(data, "text/plain")
	if err != nil {
		return nil, err
	}
	parse := parseCookieLines
	if start := bytes.TrimSpace(data); bytes.HasPrefix(start, []byte("[")) || bytes.HasPrefix(start, []byte("{")) {
		parse = parseCookieJSON
	}
	cookies, err := parse(data)
	if err != nil {
		return nil, err
	}
	if len(cookies) == 0 {
		return nil, errors.New("it holds no cookie")
	}
	for i, cookie := range cookies {
		if pair := cookie.Name + cookie.Value; !httpguts.ValidHeaderFieldValue(pair) || strings.Contains(pair, ";") {
			return nil, fmt.Errorf("cookie %d holds a semicolon or a control character", i+1)
		}
	}
	return cookies, nil
}

// parseCookieLines reads Netscape's cookies.txt, and the value of a Cookie header with or without its name.
func parseCookieLines(data []byte) ([]*http.Cookie, error) {
	var cookies []*http.Cookie
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n") {
		line, httpOnly := strings.CutPrefix(strings.TrimSpace(line), "#HttpOnly_")
		if line == "" || line[0] == '#' {
			continue
		}
		if cookie := parseNetscapeLine(line); cookie != nil {
			cookie.HttpOnly = httpOnly
			cookies = append(cookies, cookie)
			continue
		}
		if name, value, _ := strings.Cut(line, ":"); strings.EqualFold(name, "cookie") {
			line = value
		}
		for pair := range strings.SplitSeq(strings.TrimRight(line, "; "), ";") {
			name, value, found := strings.Cut(pair, "=")
			if name = strings.TrimSpace(name); !found || name == "" || strings.ContainsAny(name, " \t") {
				return nil, fmt.Errorf("line %d is neither a cookies.txt line of seven columns nor name=value pairs", i+1)
			}
			cookies = append(cookies, &http.Cookie{Name: name, Value: strings.TrimSpace(value)})
		}
	}
	return cookies, nil
}

func parseNetscapeLine(line string) *http.Cookie {
	columns := strings.Split(line, "\t")
	if len(columns) < 6 {
		columns = strings.Fields(line) // copying and pasting turns tabs into spaces
	}
	if len(columns) < 6 || !slices.Contains([]string{"TRUE", "FALSE"}, strings.ToUpper(columns[1])) {
		return nil
	}
	seconds, _ := strconv.ParseFloat(columns[4], 64)
	return &http.Cookie{
		Domain: cookieDomain(columns[0], strings.EqualFold(columns[1], "TRUE")), Path: columns[2],
		Secure: strings.EqualFold(columns[3], "TRUE"), Expires: cookieExpiry(seconds),
		Name: columns[5], Value: strings.Join(columns[6:], " "),
	}
}

// exportedCookie has the keys of browser extensions, Playwright, Puppeteer, Selenium and HAR.
type exportedCookie struct {
	Name, Value, Domain, URL, Path  string
	Secure, HTTPOnly                bool
	HostOnly                        *bool
	Expires, Expiry, ExpirationDate any
}

func parseCookieJSON(data []byte) ([]*http.Cookie, error) {
	var cookies []*http.Cookie
	var exported []exportedCookie
	var state struct{ Cookies []exportedCookie }
	var pairs map[string]string
	switch {
	case json.Unmarshal(data, &exported) == nil:
	case json.Unmarshal(data, &state) == nil && state.Cookies != nil:
		exported = state.Cookies
	case json.Unmarshal(data, &pairs) == nil:
		for _, name := range slices.Sorted(maps.Keys(pairs)) {
			cookies = append(cookies, &http.Cookie{Name: name, Value: pairs[name]})
		}
		return cookies, nil
	case !json.Valid(data):
		return nil, errors.New("it is not valid JSON")
	default:
		return nil, errors.New("its JSON is not a list of cookies, each with a name and a value")
	}
	for i, e := range exported {
		if e.Name == "" && e.Value == "" {
			return nil, fmt.Errorf("cookie %d has no name and no value", i+1)
		}
		if u, err := url.Parse(e.URL); e.Domain == "" && err == nil {
			e.Domain = u.Hostname()
		}
		cookie := &http.Cookie{Name: e.Name, Value: e.Value, Path: cmp.Or(e.Path, "/"), Secure: e.Secure, HttpOnly: e.HTTPOnly}
		cookie.Domain = cookieDomain(e.Domain, e.HostOnly != nil && !*e.HostOnly)
		for _, expiry := range []any{e.Expires, e.Expiry, e.ExpirationDate} {
			switch expiry := expiry.(type) {
			case float64:
				cookie.Expires = cookieExpiry(expiry)
			case string:
				cookie.Expires, _ = time.Parse(time.RFC3339, expiry)
			}
		}
		cookies = append(cookies, cookie)
	}
	return cookies, nil
}

func cookieDomain(domain string, subdomains bool) string {
	if subdomains && domain != "" && domain[0] != '.' {
		return "." + domain
	}
	return domain
}

// cookieExpiry reads Unix time. Zero and below mark a session cookie.
func cookieExpiry(seconds float64) time.Time {
	const farOff = 1 << 36 // some exporters count in milliseconds
	if seconds > 0 {
		return time.Unix(int64(min(seconds, farOff)), 0)
	}
	return time.Time{}
}
