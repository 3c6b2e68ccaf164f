package reweave

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/reweave/reweave/internal/browser"
	"github.com/reweave/reweave/internal/check"
	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/page"
)

type (
	// CheckReport says whether a URL can be scraped. docs/check.md describes its fields.
	CheckReport = check.Report
	// CheckEntryError says which entry of a batch holds no URL to check.
	CheckEntryError = check.EntryError
)

// CheckOptions say how URLs are checked. A check also has the Engine's HTTPOptions, but for their defaults:
// it waits 20 s for a page, pauses only for a Crawl-delay, and never retries.
type CheckOptions struct {
	// Agent chooses another crawler's robots.txt group. The User-Agent header stays as it is.
	Agent string
	// SignatureFiles are TOML files that add or replace anti-bot vendors.
	SignatureFiles []string
	// Concurrency is how many hosts CheckAll works on at once. Zero is 4.
	Concurrency int
	// IgnoreCrawlDelay skips the pause that robots.txt asks for, and says so in each report.
	IgnoreCrawlDelay bool
	// NoRender checks over plain HTTP, so that no verdict is clear.
	NoRender bool
	// ScreenshotDir gets a picture of each page.
	ScreenshotDir string
	// Untrusted says that the URLs come from someone else. They may then not name a private address.
	Untrusted bool
}

// Check tells whether a URL can be scraped, from robots.txt and one page load. A bare host gains https://.
// A page that cannot be fetched has a report too.
func (e *Engine) Check(ctx context.Context, address string, options CheckOptions) (*CheckReport, error) {
	target, err := check.ParseTarget(address)
	if err != nil {
		return nil, invalid(err)
	}
	checker, done, err := e.checker(options)
	if err != nil {
		return nil, invalid(err)
	}
	defer done()
	return checker.Check(ctx, target)
}

// CheckAll yields a report for each entry as it finishes, with the entry's Index. An entry may be prose with a URL in it.
// One without a URL yields a *CheckEntryError, and the rest go on; any other error is the last thing yielded.
func (e *Engine) CheckAll(ctx context.Context, entries []string, options CheckOptions) iter.Seq2[*CheckReport, error] {
	return func(yield func(*CheckReport, error) bool) {
		checker, done, err := e.checker(options)
		if err != nil {
			yield(nil, invalid(err))
			return
		}
		defer done()
		checker.CheckAll(ctx, entries, cmp.Or(options.Concurrency, check.DefaultConcurrency))(yield)
	}
}

// checker starts afresh, so that no cookie or robots.txt of an earlier call shapes a verdict.
func (e *Engine) checker(options CheckOptions) (checker *check.Checker, done func(), err error) {
	checker = &check.Checker{ScreenshotDir: options.ScreenshotDir, Untrusted: options.Untrusted}
	if checker.Signatures, err = readSignatures(options.SignatureFiles); err != nil {
		return nil, nil, err
	}
	renders := !options.NoRender && !e.options.NoRender
	if err := e.prepareCheck(options, renders); err != nil {
		return nil, nil, err
	}

	settings := e.options.HTTP.forClient()
	settings.Delay, settings.Timeout = max(e.options.HTTP.Delay, 0), cmp.Or(settings.Timeout, check.DefaultTimeout)
	settings.NoRetry, settings.RobotsAgent, settings.IgnoreCrawlDelay = true, options.Agent, options.IgnoreCrawlDelay
	if checker.Web, err = e.web.Sibling(settings); err != nil {
		return nil, nil, err
	}
	renderer := browser.New(browser.Options{Web: checker.Web, Paths: e.options.Browser.paths(), Tabs: e.options.Browser.Tabs})
	if renders {
		checker.Browser = renderer
	}
	return checker, func() {
		_ = renderer.Close() // the reports stand, however the browser ends
		checker.Web.Close()
	}, nil
}

// prepareCheck finds what would spoil every report before the first page is asked for.
func (e *Engine) prepareCheck(options CheckOptions, renders bool) error {
	if options.Concurrency < 0 {
		return errors.New("concurrency cannot be negative")
	}
	if _, err := e.BrowserPath(page.Browser); renders && err != nil && !errors.Is(err, page.ErrNoBrowser) {
		return err
	}
	if options.ScreenshotDir == "" {
		return nil
	}
	if !renders {
		return errors.New("a screenshot needs a render")
	}
	return os.MkdirAll(options.ScreenshotDir, 0o777)
}

func readSignatures(paths []string) (detect.Signatures, error) {
	signatures := detect.Builtin()
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("signatures: %w", err)
		}
		if signatures, err = signatures.With(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return signatures, nil
}
