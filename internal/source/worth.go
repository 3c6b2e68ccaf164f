package source

import (
	"slices"

	"github.com/reweave/reweave/record"
)

// lacksFields reports whether a page arrived, and some field was not found on it.
func lacksFields(result *record.Result) bool {
	return result.Status == record.Failed || result.Status == record.NeedsReview && filledFields(result) < max(1, len(result.Fields))
}

// filledFields counts the fields that have a value in some record.
func filledFields(result *record.Result) (count int) {
	for _, field := range result.Fields {
		if slices.ContainsFunc(result.Records, func(r record.Record) bool { return r.Get(field.Name) != nil }) {
			count++
		}
	}
	return count
}

// worth orders the results for two copies of a page. A nil one is of a page on the way that had what was sought.
func worth(result *record.Result) int {
	const tier = 1 << 16
	switch {
	case result == nil:
		return 4 * tier
	case result.Status == record.Blocked:
		return 0
	case result.Status == record.Failed:
		return 1
	case len(result.Records) == 0:
		return tier
	case result.Status == record.NeedsReview:
		return 2*tier + filledFields(result)
	}
	return 3*tier + filledFields(result)
}
