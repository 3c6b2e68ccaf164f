package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/robots"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

const (
	listing  = `<title>Ships</title><table><tr><th>Ship<th>Berth<tr><td>Petrel<td>4<tr><td>Gannet<td>9</table>`
	loginBox = `<form action="/session"><input name="user"><input type="password"></form>`
)

// rendered is the evidence of a page that a browser loaded, on a site without a robots.txt. A header is "Name: value".
func rendered(status int, body string, headers ...string) Evidence {
	const address = "https://harbour.test/ships"
	header, _ := web.ParseHeaders(headers)
	return Evidence{
		URL: address, Robots: []RobotsReading{reading(address, "", "")},
		Page: &page.Page{
			URL: address, FinalURL: address, Status: status, Header: header, Body: []byte(body), FetchedAt: time.Unix(2e9, 0),
			Observed: &page.Observation{Served: []byte(body)},
		},
	}
}

func reading(address, text, agent string) RobotsReading {
	u, _ := url.Parse(address)
	file := robots.Parse([]byte(text))
	return RobotsReading{URL: u, File: &web.RobotsFile{Exists: text != "", Policy: file.For(agent), Sitemaps: file.Sitemaps}}
}

func (e Evidence) with(change func(*page.Page)) Evidence {
	change(e.Page)
	return e
}

func unrendered(p *page.Page) { p.Observed = nil }

func passwordShows(p *page.Page) { p.Observed.VisiblePasswords = []int{0} }

func judge(e Evidence) *Report { return Judge(e, detect.Builtin()) }

func TestVerdicts(t *testing.T) {
	tests := []struct {
		name     string
		evidence Evidence
		verdict  Verdict
		findings string
	}{
		{"an open page", rendered(200, listing), Clear, ""},
		{"without a render", rendered(200, listing).with(unrendered), Inconclusive, ""},
		{"a CDN alone", rendered(200, listing, "CF-Ray: 1"), Clear, "antibot info Cloudflare (cf-ray header)"},
		{"a captcha behind the CDN", rendered(200, listing+`<div class="cf-turnstile">`, "CF-Ray: 1"), Restricted, "antibot warns Cloudflare (DOM element)"},
		{"a script, without a render", rendered(200, listing+`<script src="//hcaptcha.com/a.js"></script>`).with(unrendered), Restricted, "antibot warns hCaptcha (script src)"},
		{"a bot wall's 403", rendered(403, "", "CF-Mitigated: challenge"), Restricted, "antibot blocks Cloudflare (cf-mitigated header)"},
		{"a wall of no known vendor", rendered(403, "<h1>Are you a robot?</h1>"), Restricted, "antibot blocks Challenge page (body text)"},
		{"a plain 403", rendered(403, "No."), Restricted, "auth blocks Authentication required"},
		{"a 404", rendered(404, listing), Restricted, "fetch blocks error_page: HTTP 404 Not Found"},
		{"a soft 404", rendered(200, "<h1>Page not found</h1>"), Restricted, `fetch blocks error_page: the page says "Page not found"`},
		{"a 429", rendered(429, ""), Restricted, "rate_limit blocks HTTP 429: rate limited right now"},
		{"limits", rendered(200, listing, "RateLimit-Remaining: 3"), Restricted, "rate_limit warns Rate-limit headers advertised"},
		{"an empty limit", rendered(200, listing, "X-RateLimit-Limit: "), Clear, ""},
		{"a login box that shows", rendered(200, listing+loginBox).with(passwordShows), Restricted, "auth blocks Authentication required"},
		{"a login box that does not", rendered(200, listing+loginBox), Clear, ""},
		{"a login form, without a render", rendered(200, loginBox).with(unrendered), Restricted, "auth blocks Authentication required"},
		{"a login dialog, without a render", rendered(200, listing+`<div class="modal">`+loginBox).with(unrendered), Inconclusive, ""},
		{"a keyword alone", rendered(200, listing).with(func(p *page.Page) { p.Observed.Text = "Sign in" }), Clear, ""},
		{"a dead host", Evidence{Failure: errors.New("refused; --timeout sets the limit")}, Blocked, "fetch blocks refused"},
	}
	for _, test := range tests {
		report := judge(test.evidence)
		var findings []string
		for _, f := range report.Findings {
			findings = append(findings, fmt.Sprint(f.Kind, " ", f.Severity, " ", f.Detail))
		}
		if got := strings.Join(findings, "; "); report.Verdict != test.verdict || got != test.findings {
			t.Errorf("%s: %s with %q", test.name, report.Verdict, got)
		}
	}
}

func TestReportJSON(t *testing.T) {
	evidence := rendered(401, `<title>Staff</title><p>Please log in</p><div class="g-recaptcha"></div>`+loginBox, "X-RateLimit-Limit: 100;w=3600", "X-RateLimit-Remaining: 14")
	evidence.Page.FinalURL, evidence.Page.Observed.Text = "https://harbour.test/Auth/start", "Please log in"
	evidence.Robots = append(evidence.Robots, reading(evidence.Page.FinalURL, "User-agent: *\nDisallow: /Auth\nCrawl-delay: 2\nSitemap: /map.xml", ""))
	got, _ := json.Marshal(judge(evidence.with(passwordShows)))
	want := `{"schema":1,"url":"https://harbour.test/ships","final_url":"https://harbour.test/Auth/start","status":401,"title":"Staff","verdict":"restricted","findings":[` +
		`{"kind":"antibot","severity":"warns","detail":"reCAPTCHA (DOM element)","evidence":{"signal":".g-recaptcha","source":"dom-element","vendor":"recaptcha","claim":"challenge-present"}},` +
		`{"kind":"rate_limit","severity":"warns","detail":"Rate-limit headers advertised","evidence":{"limit":"100;w=3600","remaining":"14","reset":null,"retry_after":null,"status":401,` +
		`"budget":{"limit":100,"window_seconds":3600,"remaining":14,"summary":"100/hour, 14 remaining"}}},` +
		`{"kind":"robots","severity":"blocks","detail":"Disallow: /Auth for User-agent: *","evidence":{"rule":"Disallow: /Auth","agent":"*"}},` +
		`{"kind":"auth","severity":"blocks","detail":"Authentication required","evidence":{"indicators":["HTTP 401 Unauthorized","Login form detected (username + password fields)",` +
		`"Authentication keyword: \"log in\"","URL contains auth path segment: /auth"],"type":"form","login_url":"https://harbour.test/session","paired_username":true}}],` +
		`"checks":{"antibot":"ran","rate_limit":"ran","robots":"ran","auth":"ran"},"checks_skipped":[],` +
		`"robots":{"exists":true,"allows_crawling":false,"agent":"*","crawl_delay":2,"disallowed_paths":["/Auth"],"sitemaps":["/map.xml"]},` +
		`"console_errors":[],"crawl_delay_ignored":false,"timing_ms":{"fetch":0,"total":0}}`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestClearNeedsEveryCheck(t *testing.T) {
	cleared := 0
	rapid.Check(t, func(t *rapid.T) {
		e := rendered(
			rapid.SampledFrom([]int{200, 200, 200, 401, 404, 429, 500}).Draw(t, "status"),
			rapid.SampledFrom([]string{listing, listing, loginBox, "", `{"a":1}`}).Draw(t, "body"),
			rapid.SampledFrom([]string{"Server: nginx", "CF-Ray: 1", "X-DD-B: 1", "Retry-After: 5"}).Draw(t, "header"),
		)
		gap := rapid.SampledFrom([]string{"", "", "render", "robots", "unreadable", "page", "failure"}).Draw(t, "gap")
		status := e.Page.Status
		switch gap {
		case "render":
			unrendered(e.Page)
		case "robots":
			e.Robots = nil
		case "unreadable":
			e.Robots[0].File, e.Robots[0].Unreadable = nil, errors.New("HTTP 500")
		case "page":
			e.Page = nil
		case "failure":
			e.Failure = errors.New("refused")
		}
		report := judge(e)
		if report.Verdict != Clear {
			return
		}
		cleared++
		if gap != "" || status != http.StatusOK || report.Checks != (Checks{Ran, Ran, Ran, Ran}) || len(report.ChecksSkipped) > 0 ||
			slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.Severity != Informs }) {
			t.Fatalf("clear: %+v", report)
		}
	})
	t.Logf("%d reports were clear", cleared)
}

func TestBudgets(t *testing.T) {
	for headers, want := range map[string]string{
		"X-RateLimit-Limit: 60|X-RateLimit-Remaining: 0.0|X-RateLimit-Reset: 2000000090": "60 requests, 0 remaining, resets in 90 s",
		"X-Rate-Limit-Limit: 5|X-RateLimit-Window: 15m|X-RateLimit-Reset: 2000000009000": "5 per 900 s, resets in 9 s",
		"X-RateLimit-Limit: 5|X-RateLimit-Interval: 1 day":                               "5/day",
		"RateLimit-Limit: 10|RateLimit-Policy: 1000;w=3600, 10;w=1|RateLimit-Reset: 1":   "10/second, resets in 1 s",
		`RateLimit-Policy: "basic";q=100;w=60|RateLimit: "basic";r=14;t=30`:              "100/minute, 14 remaining, resets in 30 s",
		"RateLimit: limit=9, remaining=8, reset=7":                                       "9 requests, 8 remaining, resets in 7 s",
		"X-RateLimit-Limit-Hour: 100|X-RateLimit-Remaining-Hour: 14":                     "100/hour, 14 remaining",
	} {
		if got := judge(rendered(200, listing, strings.Split(headers, "|")...)).Findings[0].Evidence.(RateLimitEvidence).Budget.Summary; got != want {
			t.Errorf("%s: got %q", headers, got)
		}
	}
}

func TestJavaScriptRequirement(t *testing.T) {
	const shell = `<div id="root"></div><script src="/app.js"></script>`
	article := strings.Repeat("<p>The board met on Tuesday to weigh the cost of dredging.</p>", 20)
	for _, test := range []struct {
		served, rendered string
		required         bool
	}{
		{listing, listing, false},
		{article, article + "<p>We use cookies to count visits.</p>", false},
		{shell, listing, true},
		{listing, listing + article, true},
		{article, article + strings.Repeat(`<a href="/a">1</a>`, 12), true},
	} {
		report := judge(rendered(200, test.rendered).with(func(p *page.Page) { p.Observed.Served = []byte(test.served) }))
		if report.JavaScript.Required != test.required || report.Verdict != Clear {
			t.Errorf("%.40q: %s, %+v", test.served, report.Verdict, report.JavaScript)
		}
	}
	if js := judge(rendered(200, shell).with(unrendered)).JavaScript; js == nil || !js.Required {
		t.Errorf("an unrendered shell: %+v", js)
	}
	if js := judge(rendered(200, listing).with(unrendered)).JavaScript; js != nil {
		t.Errorf("with nothing to compare: %+v", js)
	}
}

func TestHoneypotLinks(t *testing.T) {
	body := listing + `<a href="/trap" style="display:none">x</a><nav><ul hidden><li><a href="/menu">Menu</a></ul></nav>` +
		`<a href="/twice" hidden>x</a><a href="/twice">Twice</a><a class="sr-only" href="#main">Skip</a>`
	for _, e := range []Evidence{
		rendered(200, body).with(unrendered),
		rendered(200, body).with(func(p *page.Page) {
			p.Observed.HiddenLinks = []string{"https://harbour.test/trap", "https://harbour.test/menu", "https://harbour.test/twice"}
		}),
	} {
		if report := judge(e); !slices.Equal(report.HoneypotLinks, []string{"https://harbour.test/trap"}) || len(report.Findings) > 0 {
			t.Errorf("got %v and %v", report.HoneypotLinks, report.Findings)
		}
	}
}

func FuzzRateLimitHeaders(f *testing.F) {
	f.Add("100, 100;w=60", `"a";q=1;w=9`, "99999999999999999999")
	f.Fuzz(func(t *testing.T, limit, policy, reset string) {
		e := rendered(200, listing)
		e.Page.Header = http.Header{"Ratelimit-Limit": {limit}, "Ratelimit-Policy": {policy}, "Ratelimit-Reset": {reset}}
		if report := judge(e); strings.TrimSpace(limit) != "" && report.Verdict != Restricted {
			t.Errorf("an advertised limit gives %s", report.Verdict)
		}
	})
}
