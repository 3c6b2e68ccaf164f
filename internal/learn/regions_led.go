package learn

import (
	"slices"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/verify"
)

// ledRegions joins lists with the lead stories and featured entries that stand before them under other markup.
func (s *survey) ledRegions(lists []*region) (regions []*region) {
	for _, r := range lists {
		if len(r.starts) < 3 || r.locator.Span || r.locator.CSS != "" || r.beheaded || r.starts[0].Parent != r.starts[len(r.starts)-1].Parent {
			continue
		}
		leaders := verify.Leaders(r.starts[0], r.starts[len(r.starts)/2])
		if len(leaders) == 0 || leaders[0].Parent == r.starts[0].Parent && leaders[0].Data == r.starts[0].Data || s.of(leaders[0]).zone != s.of(r.starts[0]).zone {
			continue // the same tag under the same parent is a region already
		}
		starts := slices.Concat(leaders, r.starts)
		regions = append(regions, &region{starts: starts, leaders: len(leaders), rows: replay.RowsAt(s.doc, starts, false, false)})
	}
	return regions
}

// ledSelector selects the leaders and the list, each by its own markup.
func (s *survey) ledSelector(r *region) string {
	leaders, list := r.starts[:r.leaders], r.starts[r.leaders:]
	return s.selectorFor(leaders) + ", " + s.selectorFor(list)
}

// isLedByRecords reports that the leaders, if there are any, hold all that the other rows do.
func (t *trial) isLedByRecords() bool {
	for row := range min(t.region.leaders, len(t.records)) {
		if t.filledIn(row) < max(2, t.steadyFields()) {
			return false
		}
	}
	return true
}
