package api

import (
	"context"
	"errors"
	"slices"

	"github.com/reweave/reweave"
)

const mostProbes = 2

// CheckInput names the URLs to check.
type CheckInput struct {
	URL    string   `json:"url,omitempty" jsonschema:"The URL to check. It wins over urls."`
	URLs   []string `json:"urls,omitempty" jsonschema:"Up to 1000 URLs to check."`
	Render *bool    `json:"render,omitempty" jsonschema:"Load the page in a browser, as is the default. Without that the verdict cannot be clear."`
	Agent  string   `json:"agent,omitempty" jsonschema:"Answer by this crawler's robots.txt group."`
}

// CheckReply has a report for each URL, in order.
type CheckReply struct {
	Reports  []*reweave.CheckReport `json:"reports"`
	Warnings []string               `json:"warnings,omitempty"`
	Errors   []entryError           `json:"errors,omitempty" jsonschema:"The entries that hold no URL."`
}

// Check tells whether URLs can be scraped.
func (s *Service) Check(ctx context.Context, in CheckInput) (*CheckReply, error) {
	reply := &CheckReply{Reports: []*reweave.CheckReport{}}
	options := reweave.CheckOptions{Agent: in.Agent, NoRender: in.Render != nil && !*in.Render, Untrusted: true}
	if options.NoRender {
		reply.Warnings = []string{"The page was not rendered, so the antibot and auth checks are partial and the verdict cannot be clear."}
	} else {
		if err := s.probes.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer s.probes.Release(1)
	}
	if in.URL != "" {
		in.URLs = []string{in.URL}
	}
	switch {
	case len(in.URLs) == 0:
		return nil, invalid("url or urls is required")
	case len(in.URLs) > mostURLs:
		return nil, invalid("urls may have at most %d items; call again for the rest", mostURLs)
	case len(in.URLs) == 1:
		report, err := s.engine.Check(ctx, in.URLs[0], options)
		if err != nil {
			return nil, err
		}
		reply.Reports = append(reply.Reports, report)
	default:
		for report, err := range s.engine.CheckAll(ctx, in.URLs, options) {
			if _, badEntry := errors.AsType[*reweave.CheckEntryError](err); badEntry {
				reply.Errors = append(reply.Errors, entryError{err.Error()})
			} else if err != nil {
				return nil, err
			} else {
				reply.Reports = append(reply.Reports, report)
			}
		}
		slices.SortFunc(reply.Reports, func(a, b *reweave.CheckReport) int { return *a.Index - *b.Index })
	}
	for _, report := range reply.Reports {
		for _, warning := range report.Warnings {
			if !slices.Contains(reply.Warnings, warning) {
				reply.Warnings = append(reply.Warnings, warning)
			}
		}
	}
	return reply, nil
}
