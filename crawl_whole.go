package reweave

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/crawl"
	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/record"
)

// extractSite is extract for a request that crawls. It gives the pages that hold records, changed or not, and those
// whose records may be missing. A target's poll that was killed goes on where it was.
func (e *Engine) extractSite(ctx context.Context, from Request, yield func(PageResult) error) error {
	request := CrawlRequest{Request: from}
	if from.target != nil {
		request.MoreLocations = from.target.URLs[1:]
		for _, start := range request.starts() {
			if _, path, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(web.Redact(start), "https://"), "http://"), "/"); from.mask(path) != path {
				return invalid(errors.New("a crawl stores its URLs, so the variable in this one must go in a header"))
			}
		}
	}
	plan, err := e.plan(request)
	if err != nil {
		return err
	}
	plan.KeepPages = true
	if plan.ID = "whole-" + plan.ID; from.target != nil {
		plan.ID, plan.Label = crawlsOf(from.target.ID)+request.definition().id(), "target "+from.target.ID
		if err := e.removeCrawls(ctx, from.target.ID, plan.ID); err != nil {
			return err
		}
		last, err := e.CrawlStatus(ctx, plan.ID)
		request.Resume = err == nil && !last.IsOver()
	}
	var status *CrawlStatus
	request.Progress = func(s *CrawlStatus) { status = s }
	given := 0
	err = e.crawl(ctx, request, plan, func(p *CrawlPage) error {
		if !p.MayHoldRecords() {
			return nil
		}
		given++
		return yield(PageResult{Result: p.Result, Fetched: p.Fetched})
	})
	start := web.Redact(cmp.Or(slices.Concat(request.starts(), from.Crawl.Sitemaps)...))
	switch {
	case err != nil:
		return err
	case given == 0:
		return yield(PageResult{Result: loop.Failed(start, fmt.Sprintf("none of the crawl's %d pages holds the fields", status.Found))})
	case status.Limited && from.Crawl.MaxPages == 0:
		reason := fmt.Sprintf("the crawl stopped at %d pages; raise max_pages", crawl.DefaultMaxPages)
		return yield(PageResult{Result: &record.Result{URL: start, Status: record.NeedsReview, Reason: reason, Action: record.None}})
	}
	return nil
}

// crawlsOf starts the id of each of a target's crawls.
func crawlsOf(target string) string { return "target-" + store.Hash([]byte(target))[:10] + "-" }

// removeCrawls deletes a target's crawls, but for one.
func (e *Engine) removeCrawls(ctx context.Context, target, keep string) error {
	all, err := e.Crawls(ctx)
	for _, c := range all {
		if strings.HasPrefix(c.ID, crawlsOf(target)) && c.ID != keep {
			err = errors.Join(err, e.RemoveCrawl(ctx, c.ID))
		}
	}
	return err
}
