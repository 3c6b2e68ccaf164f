package check

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/robots"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// Evidence is all that was gathered about one URL.
type Evidence struct {
	URL string
	// Robots has what was read for the URL and then, after a redirect, for its destination.
	Robots []RobotsReading
	// Page is nil when robots.txt kept it from being asked for, or with a Failure.
	Page    *page.Page
	Failure error
}

// RobotsReading is the robots.txt for one address, or why it is Unreadable.
type RobotsReading struct {
	URL        *url.URL
	File       *web.RobotsFile
	Unreadable error
}

// Judge makes the report. It does no I/O and leaves the evidence unchanged.
func Judge(evidence Evidence, signatures detect.Signatures) *Report {
	r := &Report{
		Schema: 1, URL: evidence.URL, FinalURL: evidence.URL, Findings: []Finding{}, ConsoleErrors: []string{},
		Checks: Checks{Skipped, Skipped, Skipped, Skipped},
	}
	if evidence.Failure != nil {
		r.Verdict, r.ChecksSkipped = Blocked, r.Checks.incomplete()
		r.Findings = append(r.Findings, Finding{Kind: Fetch, Severity: Blocks, Detail: reason(evidence.Failure)})
		_, unknownHost := errors.AsType[*net.DNSError](evidence.Failure)
		r.Unanswered = unknownHost || errors.Is(evidence.Failure, context.DeadlineExceeded)
		return r
	}

	var refusal []Finding
	for _, reading := range evidence.Robots {
		r.Checks.Robots, r.FinalURL = Ran, web.Redact(reading.URL.String())
		if r.Robots, refusal = reading.judge(); refusal != nil {
			break
		}
	}
	if evidence.Page == nil {
		r.Findings = append(r.Findings, refusal...)
	} else {
		r.describe(evidence.Page, signatures, refusal)
	}

	r.ChecksSkipped = r.Checks.incomplete()
	switch {
	case slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity != Informs }):
		r.Verdict = Restricted
	case len(r.ChecksSkipped) > 0:
		r.Verdict = Inconclusive
	default:
		r.Verdict = Clear
	}
	return r
}

// reason words a failure without its hint at a flag, since a report reads the same on every surface.
func reason(err error) string {
	text, _, _ := strings.Cut(err.Error(), "; --")
	return text
}

// load is a page that arrived, parsed once for all checks.
type load struct {
	*page.Page
	doc  *tree.Doc // nil unless it is HTML
	wall page.Blocked
}

func parse(p *page.Page) *load {
	l := &load{Page: p}
	doc, err := tree.Parse(p)
	if err != nil {
		doc = nil
	}
	if wall := detect.Wall(p, doc); wall != nil {
		l.wall = *wall
	}
	if doc != nil && doc.Kind == tree.HTML {
		l.doc = doc
	}
	return l
}

func (r *Report) describe(p *page.Page, signatures detect.Signatures, refusal []Finding) {
	l := parse(p)
	r.FinalURL, r.Status = cmp.Or(p.FinalURL, r.URL), p.Status
	r.Checks.AntiBot, r.Checks.RateLimit, r.Checks.Auth = Partial, Ran, Partial
	if p.Observed != nil {
		r.Checks.AntiBot, r.Checks.Auth = Ran, Ran
		r.ConsoleErrors = append(r.ConsoleErrors, p.Observed.Console...)
	}
	if l.doc != nil {
		r.Title, r.JavaScript, r.HoneypotLinks = l.doc.Title(), l.javaScript(), l.honeypotLinks()
	}

	antiBot := l.antiBot(signatures)
	r.Findings = append(r.Findings, slices.Concat(antiBot, l.rateLimit(), refusal, l.auth(anyBlocks(antiBot)))...)
	// A wall that no check has accounted for still keeps the page from being clear.
	if l.wall.Cause != "" && l.wall.Cause != page.Shell && !anyBlocks(slices.DeleteFunc(slices.Clone(r.Findings), isOnRobots)) {
		r.Findings = append(r.Findings, Finding{Kind: Fetch, Severity: Blocks, Detail: l.wall.Error()})
	}
}

func anyBlocks(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Blocks })
}

func isOnRobots(f Finding) bool { return f.Kind == RobotsRules }

func (l *load) antiBot(signatures detect.Signatures) (findings []Finding) {
	for _, s := range signatures.Match(l.Page, l.doc) {
		severity := Warns
		switch s.Claim {
		case detect.FrontsSite:
			severity = Informs
		case detect.RequestBlocked:
			severity = Blocks
		}
		findings = append(findings, Finding{AntiBot, severity, s.String(), AntiBotEvidence{s.Value, s.Source, s.Key, s.Claim}})
	}
	if l.wall.Cause == page.Challenge && !anyBlocks(findings) {
		evidence := AntiBotEvidence{Signal: l.wall.Detail, Source: detect.Body, Claim: detect.RequestBlocked}
		findings = append(findings, Finding{AntiBot, Blocks, "Challenge page (body text)", evidence})
	}
	return findings
}

func (r RobotsReading) judge() (*Robots, []Finding) {
	if r.File == nil {
		detail := "robots.txt could not be read (" + reason(r.Unreadable) + "), so everything is assumed disallowed"
		return &Robots{Agent: robots.Everyone, DisallowedPaths: []string{}, Sitemaps: []string{}},
			[]Finding{{RobotsRules, Blocks, detail, RobotsEvidence{Source: "robots.txt", Agent: robots.Everyone}}}
	}
	return judgePath(r.File, r.URL.RequestURI())
}

func judgePath(file *web.RobotsFile, path string) (*Robots, []Finding) {
	policy := file.Policy
	rule, forbidden := policy.Forbids(path)
	summary := &Robots{
		Exists: file.Exists, AllowsCrawling: !forbidden, Agent: policy.Agent, CrawlDelay: (*Seconds)(policy.CrawlDelay),
		DisallowedPaths: policy.Disallowed(), Sitemaps: append([]string{}, file.Sitemaps...),
	}
	if !forbidden {
		return summary, nil
	}
	line := "Disallow: " + rule.Pattern
	return summary, []Finding{{RobotsRules, Blocks, line + " for User-agent: " + policy.Agent, RobotsEvidence{Rule: line, Agent: policy.Agent}}}
}

// JudgeRobots answers for a path from the text of a robots.txt, by the rules for everyone.
func JudgeRobots(text, path string) *Robots {
	file := robots.Parse([]byte(text))
	summary, _ := judgePath(&web.RobotsFile{Exists: true, Policy: file.For(robots.Everyone), Sitemaps: file.Sitemaps}, path)
	return summary
}
