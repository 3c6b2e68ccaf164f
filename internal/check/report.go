// Package check answers "can I scrape this URL?" from robots.txt and one page load. It extracts nothing.
//
// A Checker gathers the Evidence, and Judge, a pure function, makes the Report.
package check

import (
	"encoding/json"
	"math"

	"github.com/reweave/reweave/internal/detect"
)

// Verdict is a check's answer.
type Verdict string

// The verdicts.
const (
	Clear        Verdict = "clear"        // every check ran, and nothing warns or blocks
	Restricted   Verdict = "restricted"   // a finding warns or blocks
	Blocked      Verdict = "blocked"      // the page could not be fetched
	Inconclusive Verdict = "inconclusive" // nothing warns or blocks, but a check did not run in full
)

// Report is the result for one URL. Its JSON is a published format.
type Report struct {
	Schema int `json:"schema"`
	// Index is the URL's position in a batch, from 0.
	Index         *int      `json:"index,omitempty"`
	URL           string    `json:"url"`
	FinalURL      string    `json:"final_url"`
	Status        int       `json:"status,omitempty"`
	Title         string    `json:"title,omitempty"`
	Verdict       Verdict   `json:"verdict"`
	Findings      []Finding `json:"findings"`
	Checks        Checks    `json:"checks"`
	ChecksSkipped []Kind    `json:"checks_skipped"`
	Robots        *Robots   `json:"robots,omitempty"`
	// JavaScript is there when the evidence tells whether plain HTTP is enough.
	JavaScript        *JavaScript `json:"javascript,omitempty"`
	HoneypotLinks     []string    `json:"honeypot_links,omitempty"`
	ConsoleErrors     []string    `json:"console_errors"`
	Screenshot        string      `json:"screenshot,omitempty"`
	CrawlDelayIgnored bool        `json:"crawl_delay_ignored"`
	RobotsIgnored     bool        `json:"robots_ignored,omitempty"`
	Timing            Timing      `json:"timing_ms"`

	// Warnings say what was asked for and could not be done, such as the render.
	Warnings []string `json:"-"`
	// Unanswered says that the host was not found or did not answer in time, which tells nothing about the page.
	Unanswered bool `json:"-"`
}

// Kind names a check.
type Kind string

// The kinds, in the order of a report's findings.
const (
	AntiBot     Kind = "antibot"
	RateLimit   Kind = "rate_limit"
	RobotsRules Kind = "robots"
	Auth        Kind = "auth"
	Fetch       Kind = "fetch" // the page did not arrive, or an error came in its place
)

// Severity is what a finding means for the verdict.
type Severity string

// The severities.
const (
	Informs Severity = "info" // leaves the verdict as it is
	Warns   Severity = "warns"
	Blocks  Severity = "blocks"
)

// Finding is one thing that a check found.
type Finding struct {
	Kind     Kind     `json:"kind"`
	Severity Severity `json:"severity"`
	Detail   string   `json:"detail"`
	// Evidence is the kind's own type, and nil for Fetch.
	Evidence any `json:"evidence"`
}

// AntiBotEvidence is the signal that gave a vendor away.
type AntiBotEvidence struct {
	Signal string        `json:"signal"`
	Source detect.Source `json:"source"`
	Vendor string        `json:"vendor,omitempty"`
	Claim  detect.Claim  `json:"claim"`
}

// RateLimitEvidence has the headers as they came, and the budget that they describe.
type RateLimitEvidence struct {
	Limit      *string `json:"limit"`
	Remaining  *string `json:"remaining"`
	Reset      *string `json:"reset"`
	RetryAfter *string `json:"retry_after"`
	Status     int     `json:"status"`
	Budget     *Budget `json:"budget,omitempty"`
}

// RobotsEvidence has the Rule that forbids the page, or the Source that could not be read.
type RobotsEvidence struct {
	Rule   string `json:"rule,omitempty"`
	Source string `json:"source,omitempty"`
	Agent  string `json:"agent"`
}

// AuthEvidence says why the page seems to need a login.
type AuthEvidence struct {
	Indicators     []string `json:"indicators"`
	Type           *string  `json:"type"`
	LoginURL       *string  `json:"login_url"`
	PairedUsername bool     `json:"paired_username"`
}

// Coverage is how much of a check ran.
type Coverage string

// The coverages.
const (
	Ran     Coverage = "ran"
	Partial Coverage = "partial"
	Skipped Coverage = "skipped"
)

// Checks has each check's coverage.
type Checks struct {
	AntiBot   Coverage `json:"antibot"`
	RateLimit Coverage `json:"rate_limit"`
	Robots    Coverage `json:"robots"`
	Auth      Coverage `json:"auth"`
}

func (c Checks) incomplete() []Kind {
	kinds := []Kind{}
	for i, coverage := range []Coverage{c.AntiBot, c.RateLimit, c.Robots, c.Auth} {
		if coverage != Ran {
			kinds = append(kinds, []Kind{AntiBot, RateLimit, RobotsRules, Auth}[i])
		}
	}
	return kinds
}

// Robots is what robots.txt says to the agent.
type Robots struct {
	Exists          bool     `json:"exists"`
	AllowsCrawling  bool     `json:"allows_crawling"`
	Agent           string   `json:"agent"`
	CrawlDelay      *Seconds `json:"crawl_delay,omitempty"`
	DisallowedPaths []string `json:"disallowed_paths"`
	Sitemaps        []string `json:"sitemaps"`
}

// Seconds is a Crawl-delay as declared.
type Seconds float64

// MarshalJSON writes an infinite delay, which JSON has no number for, as null.
func (s Seconds) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(s), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(s))
}

// Timing is in milliseconds. Fetch is 0 for a page that was rendered.
type Timing struct {
	Fetch  int64  `json:"fetch"`
	Render *int64 `json:"render,omitempty"`
	Total  int64  `json:"total"`
}
