package web

import (
	"context"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"
)

// Session holds the cookies that sites have set for one caller.
type Session struct {
	// Jar starts with the cookie file's. A browser reads it, and adds what a page earned.
	Jar func() http.CookieJar
}

type sessionKey struct{ client *Client }

// WithSession returns a context whose requests share their cookies with each other, and with no other.
func (c *Client) WithSession(ctx context.Context) context.Context {
	return context.WithValue(ctx, sessionKey{c}, c.newSession())
}

// Session returns the context's session, or else the one that lasts as long as the client.
func (c *Client) Session(ctx context.Context) *Session {
	if session, ok := ctx.Value(sessionKey{c}).(*Session); ok {
		return session
	}
	return c.session
}

func (c *Client) newSession() *Session {
	return &Session{Jar: sync.OnceValue(func() http.CookieJar {
		jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // it has no way to fail
		for _, cookie := range c.imported {
			stored := *cookie
			host, subdomains := strings.CutPrefix(cookie.Domain, ".")
			if !subdomains {
				stored.Domain = "" // which the jar takes for this host alone
			}
			jar.SetCookies(&url.URL{Scheme: "https", Host: host}, []*http.Cookie{&stored})
		}
		return jar
	})}
}
