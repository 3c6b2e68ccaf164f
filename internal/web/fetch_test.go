package web

import (
	"context"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/reweave/reweave/page"
)

func TestFetchFollowsRedirectsWithCookies(t *testing.T) {
	s := newSite(t)
	s.HandleFunc("/start", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "7"})
		http.Redirect(w, r, "/list?town=São Paulo", http.StatusSeeOther)
	})
	s.serve("/list", "rows")
	req := s.typed("/start")
	req.Method, req.Body = "post", []byte(`{"q":1}`)
	p := mustFetch(t, newClient(t, Options{Version: "1.2"}), req)

	if string(p.Body) != "rows" || p.URL != req.URL || !strings.EqualFold(p.FinalURL, s.URL+"/list?town=S%C3%A3o%20Paulo") {
		t.Errorf("got %q from %s", p.Body, p.FinalURL)
	}
	if first := s.got("/start")[0]; first.Header.Get("Content-Type") != "application/json" || !strings.HasPrefix(first.UserAgent(), "reweave/1.2 ") {
		t.Errorf("sent %v", first.Header)
	}
	if last := s.got("/list")[0]; last.Method != http.MethodGet || last.Header.Get("Cookie") != "session=7" || last.Header.Get("Content-Type") != "" {
		t.Errorf("sent %s with %v", last.Method, last.Header)
	}
}

func TestBadRedirects(t *testing.T) {
	s, other := newSite(t), newSite(t)
	s.redirect("/loop", "/loop", http.StatusFound)
	s.redirect("/file", "file:///notes.txt", http.StatusFound)
	s.redirect("/private", other.URL+"/", http.StatusFound)
	c := newClient(t, Options{})

	_, err := c.Fetch(t.Context(), s.typed("/loop"))
	wantBlocked(t, err, page.Unreachable, "more than 10 redirects")
	_, err = c.Fetch(t.Context(), s.typed("/file"))
	wantBlocked(t, err, page.Unreachable, "no http or https URL")
	_, err = c.Fetch(t.Context(), s.typed("/private"))
	wantBlocked(t, err, page.PrivateAddress, other.host())
	if len(s.got("/loop")) != 11 || len(other.requests) != 0 {
		t.Errorf("%d requests in the loop, %d at the second server", len(s.got("/loop")), len(other.requests))
	}
}

func TestCredentialsStayWithTheirOrigin(t *testing.T) {
	s, other := newSite(t), newSite(t)
	s.redirect("/away", other.URL+"/there", http.StatusFound)
	c := newClient(t, Options{
		AllowHosts: []string{other.host()}, CookieFile: tempFile(t, "Cookie: id=secret"),
		Header: http.Header{"x-api-key": {"secret"}, "Accept-Language": {"cy"}},
	})
	req := page.Request{URL: "http://ann:secret@" + s.host() + "/away", Trusted: s.host(), Header: http.Header{"X-Own": {"secret"}}}
	if p := mustFetch(t, c, req); strings.Contains(p.URL+p.FinalURL, "secret") {
		t.Errorf("the page is at %s", p.URL)
	}
	mustFetch(t, c, Follow(req, other.URL+"/there"))
	mustFetch(t, c, Follow(req, s.URL+"/here"))

	for _, name := range []string{"X-Api-Key", "X-Own", "Authorization", "Cookie"} {
		if s.got("/away")[0].Header.Get(name) == "" || s.got("/here")[0].Header.Get(name) == "" {
			t.Errorf("%s did not reach its origin", name)
		}
		for _, r := range other.requests {
			if r.Header.Get(name) != "" || r.Header.Get("Accept-Language") != "cy" {
				t.Errorf("%s of the other origin got %v", r.URL, r.Header)
			}
		}
	}
}

func TestHeadersAreNotSentInTheClearAfterTLS(t *testing.T) {
	c := newClient(t, Options{Header: http.Header{"X-Key": {"secret"}}})
	if c.Header(page.Request{URL: "https://shop.test/", Trusted: "shop.test"}).Get("X-Key") == "" {
		t.Error("the typed host got no key")
	}
	if c.Header(page.Request{URL: "http://shop.test/next", Trusted: "shop.test"}).Get("X-Key") != "" {
		t.Error("a link took the key to plain HTTP")
	}
}

func TestErrorsHoldNoSecrets(t *testing.T) {
	s := newSite(t)
	s.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	c := newClient(t, Options{NoRetry: true})
	var errs []error
	for _, req := range []page.Request{
		{URL: "http://ann:secret@" + s.host() + "/drop?key=secret", Trusted: s.host()},
		{URL: "http://ann:sec/secret@" + s.host()},
		{URL: "ftp://ann:secret@" + s.host()},
		{URL: s.URL, Header: http.Header{"X-Key": {"secret\r\nX-More: 1"}}},
	} {
		_, err := c.Fetch(t.Context(), req)
		errs = append(errs, err)
	}
	_, proxyErr := New(Options{Proxy: "gopher://ann:secret@proxy.test"})
	_, headerErr := ParseHeaders([]string{"Bearer secret"})
	_, cookieErr := New(Options{CookieFile: tempFile(t, "a secret")})
	for _, err := range append(errs, proxyErr, headerErr, cookieErr) {
		if err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v", err)
		}
	}
}

func TestRetries(t *testing.T) {
	tests := []struct {
		name, method string
		statuses     []int // 0 drops the connection
		retryAfter   string
		opts         Options
		requests     int
	}{
		{name: "a passing fault", statuses: []int{502, 200}, requests: 2},
		{name: "a dropped connection", statuses: []int{0, 0, 200}, requests: 3},
		{name: "a lasting fault", statuses: []int{503}, requests: 3},
		{name: "a refusal", statuses: []int{403}, requests: 1},
		{name: "a post", method: "POST", statuses: []int{500}, requests: 1},
		{name: "a short Retry-After", statuses: []int{429, 200}, retryAfter: "0.1", requests: 2},
		{name: "a long Retry-After", statuses: []int{503}, retryAfter: "3600", requests: 1},
		{name: "switched off", statuses: []int{503}, opts: Options{NoRetry: true}, requests: 1},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) {
				status := test.statuses[min(len(s.got("/page")), len(test.statuses))-1]
				if status == 0 {
					panic(http.ErrAbortHandler)
				}
				w.Header().Set("Retry-After", test.retryAfter)
				w.WriteHeader(status)
			})
			req := s.typed("/page")
			req.Method = test.method
			p := mustFetch(t, newClient(t, test.opts), req)
			if got := len(s.got("/page")); got != test.requests || p.Status != test.statuses[len(test.statuses)-1] {
				t.Errorf("HTTP %d after %d requests", p.Status, got)
			}
		})
	}
}

func TestRobots(t *testing.T) {
	s := newSite(t)
	s.serve("/robots.txt", "User-agent: *\nDisallow: /\nUser-agent: reweave\nDisallow: /staff\nDisallow: /*?print")
	s.redirect("/moved", "/staff/list", http.StatusMovedPermanently)
	c := newClient(t, Options{PerHost: 4})
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			if _, err := c.Fetch(t.Context(), s.typed("/open")); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	for path, rule := range map[string]string{"/staff": "/staff", "/moved": "/staff", "/open?print=1": "/*?print"} {
		_, err := c.Fetch(t.Context(), s.typed(path))
		wantBlocked(t, err, page.Robots, rule)
	}
	if files, forbidden := len(s.got("/robots.txt")), len(s.got("/staff"))+len(s.got("/staff/list")); files != 1 || forbidden != 0 {
		t.Errorf("robots.txt was fetched %d times, forbidden pages %d times", files, forbidden)
	}
	mustFetch(t, newClient(t, Options{IgnoreRobots: true}), s.typed("/staff"))
}

func TestRobotsOfARedirectsOrigin(t *testing.T) {
	s, other := newSite(t), newSite(t)
	s.redirect("/away", other.URL+"/page", http.StatusFound)
	other.redirect("/robots.txt", "/rules.txt", http.StatusFound)
	other.serve("/rules.txt", "User-agent: *\nDisallow: /page\n"+strings.Repeat("# padding\n", robotsMaxBody/9))
	_, err := newClient(t, Options{AllowHosts: []string{other.host()}}).Fetch(t.Context(), s.typed("/away"))
	wantBlocked(t, err, page.Robots, other.host())
}

func TestUnreadableRobotsForbidsUntilItIsRead(t *testing.T) {
	s := newSite(t)
	s.HandleFunc("/robots.txt", func(w http.ResponseWriter, _ *http.Request) {
		if len(s.got("/robots.txt")) == 1 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	c := newClient(t, Options{NoRetry: true})
	_, err := c.Fetch(t.Context(), s.typed("/page"))
	wantBlocked(t, err, page.Robots, "HTTP 500")
	mustFetch(t, c, s.typed("/page"))
}

func TestDeadHostIsUnreachable(t *testing.T) {
	s := newSite(t)
	s.Close()
	_, err := newClient(t, Options{}).Fetch(t.Context(), s.typed("/"))
	wantBlocked(t, err, page.Unreachable, "refused the connection")
}

func TestCancelIsNoWall(t *testing.T) {
	s := newSite(t)
	ctx, cancel := context.WithCancel(t.Context())
	s.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	c := newClient(t, Options{})
	if _, err := c.Fetch(ctx, s.typed("/slow")); !errors.Is(err, context.Canceled) || isBlocked(err) {
		t.Errorf("got %v", err)
	}
	mustFetch(t, c, s.typed("/next"))
}

func TestCAFile(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Proto) }))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	req := page.Request{URL: server.URL, Trusted: server.Listener.Addr().String()}

	_, err := newClient(t, Options{}).Fetch(t.Context(), req)
	wantBlocked(t, err, page.Unreachable, "--ca-file")
	authority := tempFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	if p := mustFetch(t, newClient(t, Options{CAFile: authority}), req); string(p.Body) != "HTTP/2.0" {
		t.Errorf("spoke %s", p.Body)
	}
	if _, err := New(Options{CAFile: tempFile(t, "text")}); err == nil {
		t.Error("a file without a certificate was accepted")
	}
}
