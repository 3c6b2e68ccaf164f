package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

// Merge makes one result of a source's pages. It is validated only if every page is. Where some pages gave records
// and others were lost, it needs review.
func Merge(pages []*record.Result) *record.Result {
	if len(pages) == 1 {
		return pages[0]
	}
	merged := &record.Result{URL: pages[0].URL, Status: record.Validated, Action: record.None}
	var lost []*record.Result
	for _, p := range pages {
		merged.Recipe = cmp.Or(merged.Recipe, p.Recipe)
		if len(merged.Records) == 0 && p.Fields != nil {
			merged.Fields = p.Fields
		}
		for _, problem := range p.Problems {
			problem.Message += " (" + p.URL + ")"
			merged.Problems = append(merged.Problems, problem)
		}
		merged.Records, merged.Places = append(merged.Records, p.Records...), append(merged.Places, p.Places...)
		absorb(merged, p)
		if isLost(p) {
			lost = append(lost, p)
		}
	}
	if len(lost) == len(pages) {
		merged.Status, merged.Reason = lost[0].Status, lost[0].Reason
	} else if lost != nil {
		addDoubt(merged, record.Doubt{Kind: "lost_page", Message: fmt.Sprintf("%d of %d pages gave nothing, first %s: %s",
			len(lost), len(pages), lost[0].URL, lost[0].Reason)})
	}
	return merged
}

func isLost(result *record.Result) bool {
	return result.Status == record.Blocked || result.Status == record.Failed
}

// absorb takes over a part's doubts, notes, model calls and action.
func absorb(whole, part *record.Result) {
	whole.ModelCalls += part.ModelCalls
	whole.ModelTokens.Add(part.ModelTokens)
	if whole.Enrichment == nil && part.Enrichment != nil {
		whole.Enrichment = map[string]string{}
	}
	maps.Copy(whole.Enrichment, part.Enrichment)
	order := []record.Action{record.None, record.Reused, record.Learned, record.Healed}
	if slices.Index(order, part.Action) > slices.Index(order, whole.Action) {
		whole.Action = part.Action
	}
	for _, note := range part.Notes {
		if len(whole.Notes) < mostRemarks && !slices.Contains(whole.Notes, note) {
			whole.Notes = append(whole.Notes, note)
		}
	}
	if part.Status != record.NeedsReview {
		return
	}
	if len(part.Doubts) == 0 {
		addDoubt(whole, record.Doubt{Kind: "page", Message: part.Reason})
	}
	for _, doubt := range part.Doubts {
		if len(whole.Doubts) < mostRemarks {
			addDoubt(whole, doubt)
		}
	}
}

// mostRemarks keeps the doubts and notes of a thousand pages readable.
const mostRemarks = 20

// addDoubt makes a result that has records need review.
func addDoubt(result *record.Result, doubt record.Doubt) {
	if isLost(result) || slices.ContainsFunc(result.Doubts, func(d record.Doubt) bool { return d.Message == doubt.Message }) {
		return
	}
	if result.Reason != "" {
		result.Reason += "; "
	}
	result.Status, result.Reason = record.NeedsReview, result.Reason+doubt.Message
	result.Doubts = append(slices.Clip(result.Doubts), doubt)
}

// annotate tells a result what was noticed on the way to its page.
func (s stop) annotate(result *record.Result) {
	result.Notes = append(slices.Clip(result.Notes), s.notes...)
	for _, doubt := range s.doubts {
		addDoubt(result, doubt)
	}
}

// refused is the result for a link that may not, or cannot, be followed.
func refused(address string, cause error) *record.Result {
	var wall *page.Blocked
	if errors.As(cause, &wall) {
		return loop.Blocked(address, wall)
	}
	return loop.Failed(address, cause.Error())
}

func (r *run) emptyResult(url string, notes ...string) *record.Result {
	return &record.Result{URL: url, Status: record.Validated, Action: record.None, Fields: r.Schema.Fields, Notes: notes}
}
