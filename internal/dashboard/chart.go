package dashboard

import (
	"fmt"
	"strings"

	"github.com/reweave/reweave"
)

// chart is a target's count of records over time, as points in a box of 100 by 100.
type chart struct{ Points, Summary string }

// chartOf draws from the first count that is kept to the last poll. The scale starts at none, so that a small
// change looks small.
func chartOf(s *reweave.TargetStatus) *chart {
	if len(s.Counts) == 0 || s.LastRun == nil {
		return nil
	}
	first, most := s.Counts[0], 1
	for _, c := range s.Counts {
		most = max(most, c.Records)
	}
	span := max(s.LastRun.StartedAt.Sub(first.At), 1)
	var points strings.Builder
	y := 0.0
	for _, c := range s.Counts {
		// A count holds until the next, and the last one gets a little room of its own.
		x := 96 * float64(c.At.Sub(first.At)) / float64(span)
		if c != first {
			fmt.Fprintf(&points, "%.1f,%.0f ", x, y)
		}
		y = 100 - 100*float64(c.Records)/float64(most)
		fmt.Fprintf(&points, "%.1f,%.0f ", x, y)
	}
	fmt.Fprintf(&points, "100,%.0f", y)
	return &chart{points.String(), fmt.Sprintf("%s on %s, %s now", count(first.Records, "record", "records"), first.At.Local().Format("2 Jan"), number(s.Records))}
}
