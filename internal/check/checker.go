package check

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// The defaults that a check has apart from extraction.
const (
	DefaultConcurrency = 4
	DefaultTimeout     = 20 * time.Second
)

// Checker gathers evidence. It is safe for concurrent use.
type Checker struct {
	// Web reads robots.txt, and loads the page where Browser is nil or fails. It must not retry.
	Web        *web.Client
	Browser    page.Driver
	Signatures detect.Signatures
	// ScreenshotDir, if set, gets a picture of each page that is rendered.
	ScreenshotDir string
	// Untrusted says that the URLs come from someone else, and may not name a private address.
	Untrusted bool
}

// Check reports on one URL. Its only error is the context's.
func (c *Checker) Check(ctx context.Context, target *url.URL) (*Report, error) {
	start := time.Now()
	v := &visit{Checker: c, request: page.Request{URL: target.String()}, evidence: Evidence{URL: web.Redact(target.String())}}
	if !c.Untrusted {
		v.request.Trusted = target.Host
	}
	v.gather(ctx, target)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	report := Judge(v.evidence, c.Signatures)
	if p := v.evidence.Page; p != nil && c.ScreenshotDir != "" {
		var err error
		if report.Screenshot, err = c.saveScreenshot(target, p); err != nil {
			v.warnings = append(v.warnings, "no screenshot: "+err.Error())
		}
	}
	options := c.Web.Options()
	report.CrawlDelayIgnored, report.RobotsIgnored = options.IgnoreCrawlDelay || options.IgnoreRobots, options.IgnoreRobots
	report.Warnings, report.Timing = v.warnings, v.timing
	report.Timing.Total = time.Since(start).Milliseconds()
	return report, nil
}

// visit is the gathering for one URL.
type visit struct {
	*Checker
	request  page.Request
	evidence Evidence
	timing   Timing
	warnings []string
}

func (v *visit) gather(ctx context.Context, target *url.URL) {
	reading, err := v.readRobots(ctx, target)
	if err != nil {
		v.evidence.Failure = err
		return
	}
	v.evidence.Robots = append(v.evidence.Robots, reading)
	if _, refusal := reading.judge(); refusal != nil && !v.Web.Options().IgnoreRobots {
		return
	}

	p, err := v.load(ctx)
	destination := target
	if refused, ok := errors.AsType[*web.RobotsError](err); ok {
		destination = refused.URL
		if refused.Err != nil {
			v.evidence.Robots = append(v.evidence.Robots, RobotsReading{URL: destination, Unreadable: refused.Err})
			return
		}
	} else if err != nil {
		v.evidence.Failure = err
		return
	} else if final, err := web.ParseURL(p.FinalURL); err == nil {
		destination = final
	}
	v.evidence.Page = p
	if web.Redact(destination.String()) != v.evidence.URL {
		reading, v.evidence.Failure = v.readRobots(ctx, destination)
		v.evidence.Robots = append(v.evidence.Robots, reading)
	}
}

// readRobots fails only where the host as a whole is out of reach.
func (v *visit) readRobots(ctx context.Context, u *url.URL) (RobotsReading, error) {
	file, err := v.Web.Robots(ctx, u, v.request.Trusted)
	if unreadable, ok := errors.AsType[*web.RobotsError](err); ok {
		return RobotsReading{URL: u, Unreadable: unreadable.Err}, nil
	}
	return RobotsReading{URL: u, File: file}, err
}

func (v *visit) load(ctx context.Context) (*page.Page, error) {
	if v.Browser != nil {
		start, request := time.Now(), v.request
		request.Render = page.Render{Probe: v.Signatures.Probe(), Screenshot: v.ScreenshotDir != ""}
		p, err := v.Browser.Fetch(ctx, request)
		_, forbidden := errors.AsType[*web.RobotsError](err)
		blocked, isBlocked := errors.AsType[*page.Blocked](err)
		if err == nil || forbidden || isBlocked && blocked.Cause != page.Unreachable {
			v.timing.Render = new(time.Since(start).Milliseconds())
			return p, err
		}
		v.warnings = append(v.warnings, "checked over plain HTTP, without a render: "+reason(err))
	}
	start := time.Now()
	defer func() { v.timing.Fetch = time.Since(start).Milliseconds() }()
	return v.Web.Fetch(ctx, v.request)
}

func (c *Checker) saveScreenshot(target *url.URL, p *page.Page) (string, error) {
	if p.Screenshot == nil {
		return "", errors.New("the page was not rendered")
	}
	hash := fnv.New32a()
	hash.Write([]byte(web.Redact(target.String())))
	host := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, web.HostName(target))
	path := filepath.Join(c.ScreenshotDir, fmt.Sprintf("reweave-%s-%s-%08x.png", host, time.Now().Format(time.DateOnly), hash.Sum32()))
	if err := os.WriteFile(path, p.Screenshot, 0o666); err != nil {
		return "", err
	}
	return path, nil
}
