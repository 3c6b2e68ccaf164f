package learn

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// trial is one region tried for all the fields.
type trial struct {
	*search
	region *region
	// pairs has, for a node in a labelled value, that label.
	pairs map[*html.Node]replay.Pair
	// labelCounts says in how many of the sampled rows each label stands.
	labelCounts map[string]int
	sheet       *replay.Sheet
	// steadyShare is, in discovery, how much of the rows' text is in columns that nearly all of them fill.
	steadyShare float64
	// exampleRows has, for each example, the sampled row that it stands in, or -1.
	exampleRows []int
	survived    [][]survivor // by field

	ranked [][]*candidate // by field
	chosen []*candidate   // by field; nil where no column will do
	// In a repair, kept marks the fields that stay as they were, and lacked those that this page has in another place.
	kept, lacked map[int]bool
	// confirmed says that the page has only been restyled, and that the fields were found where they stood.
	confirmed bool
	// records marks the sampled rows that hold at least leastFields of the chosen columns.
	leastFields int
	records     []bool
	total       float64
}

const (
	// A region is scouted in a few rows, and only a likely one is tried in many.
	scoutedRows = 7
	sampledRows = 48
	// leastScore is what a column needs to be even a guess.
	leastScore = 1.2
)

// try chooses columns in a sample of the region's rows.
func (s *search) try(r *region, rows int) *trial {
	t := &trial{search: s, exampleRows: slices.Repeat([]int{-1}, len(s.targets))}
	r.sample, r.columns = s.sampleOf(r, rows), nil
	t.region, t.pairs = r, s.harvest(r, slices.ContainsFunc(s.wants, (*want).isList))
	for e := range s.targets {
		t.exampleRows[e] = t.findExample(e)
	}
	t.survived, t.ranked = make([][]survivor, len(s.wants)), make([][]*candidate, len(s.wants))
	for f, w := range s.wants {
		if w.old != nil {
			t.survived[f] = t.runOldLocators(w)
		}
		t.ranked[f] = t.candidates(f)
	}
	t.assign()
	// Rows that are no records, such as adverts, must not count against a column's fill.
	t.markRecords()
	t.creditKin()
	for f := range t.ranked {
		for _, c := range t.ranked[f] {
			c.fill = t.fillOf(c)
		}
		sortCandidates(t.ranked[f])
	}
	t.assign()
	t.markRecords()
	t.total = t.sumUp()
	return t
}

// sampleOf picks the rows to learn from, among them those in which the examples seem to stand.
func (s *search) sampleOf(r *region, rows int) []replay.Row {
	size := s.sum(r.rows[len(r.rows)/2].Span).size
	sample := spread(r.rows, min(rows, max(4, 50*rows/max(1, size))))
	if len(sample) == len(r.rows) {
		return sample
	}
	for _, seen := range s.sightings {
		most, added := mostSighted(seen, r), 0
		for _, row := range r.rows {
			if most > 0 && added < 3 && seen.in(row) == most {
				if added++; !slices.Contains(sample, row) {
					sample = append(sample, row)
				}
			}
		}
	}
	return sample
}

func mostSighted(seen sightings, r *region) (most int) {
	for _, row := range r.rows {
		most = max(most, seen.in(row))
	}
	return most
}

// findExample returns the sampled row that has the most of an example's values, or -1 if none has half.
func (t *trial) findExample(e int) int {
	given := 0.0
	points := make([]float64, len(t.region.sample))
	most := mostSighted(t.sightings[e], t.region)
	for _, target := range t.targets[e] {
		if target == nil {
			continue
		}
		given++
		for row := range points {
			if t.sightings[e].in(t.region.sample[row]) < most-1 {
				continue
			}
			best := 0.0
			for _, c := range t.region.columns {
				if value := c.values[row]; value != "" && best < 1 {
					if best = max(best, target.fit(t.doc, value)); best < 0.8 && len(value) < 3*longestCut && target.standsIn(t.doc, value) {
						best = 0.8
					}
				}
			}
			points[row] += best
		}
	}
	best := slices.Max(points)
	if best == 0 || best < t.enoughOfExample*given {
		return -1
	}
	return slices.Index(points, best)
}

// taught reports whether an example that stands in the region has a value for the field.
func (t *trial) taught(f int) bool {
	for e, targets := range t.targets {
		if t.exampleRows[e] >= 0 && targets[f] != nil {
			return true
		}
	}
	return false
}

func (t *trial) dateOrder(w *want) schema.DateOrder {
	if w.old != nil {
		return cmp.Or(t.schema.DateOrder, w.old.DateOrder)
	}
	return t.schema.DateOrder
}

// isAt reports whether two columns read the same part of the page.
func (c *column) isAt(other *column) bool {
	for row, match := range c.matches {
		if theirs := other.matches[row]; !match.IsZero() && !theirs.IsZero() {
			return tree.Contains(match.First, theirs.First) || tree.Contains(theirs.First, match.First)
		}
	}
	return false
}

// isOwn reports whether a column stands in the row itself, and not in a heading above it.
func (c *column) isOwn() bool { return replay.IsOwn(c.ways[0].locator(nil)) }

func (t *trial) filledIn(row int) (filled int) {
	for _, c := range t.chosen {
		if c != nil && c.isOwn() && c.keys[row] != "" {
			filled++
		}
	}
	return filled
}

func (t *trial) markRecords() {
	most := 0
	for row := range t.region.sample {
		most = max(most, t.filledIn(row))
	}
	t.records = make([]bool, len(t.region.sample))
	for row := range t.records {
		t.records[row] = t.filledIn(row) >= min(max(1, (most+1)/2), 2)
	}
	t.leastFields = max(1, t.minFields(t.steadyFields()))
	for row := range t.records {
		t.records[row] = t.filledIn(row) >= t.leastFields
	}
}

// steadyFields counts the chosen columns that nearly every record fills.
func (t *trial) steadyFields() (count int) {
	for _, c := range t.chosen {
		count += int(is(c != nil && c.isOwn() && t.fillOf(c) >= 0.7))
	}
	return count
}

// minFields is how many of its steady fields a row needs. A table's grid has already set most other rows aside.
func (t *trial) minFields(steady int) int {
	if t.region.grids != nil || t.region.locator.Data != "" {
		return min(2, (steady+1)/2)
	}
	return min(steady, max(2, (steady+1)/2))
}

func (t *trial) recordCount() (count int) {
	for _, isRecord := range t.records {
		count += int(is(isRecord))
	}
	return count
}

func (t *trial) estimatedRecords() float64 {
	return float64(t.recordCount()) / float64(len(t.records)) * float64(len(t.region.rows))
}

func (t *trial) fillOf(c *candidate) float64 {
	filled := 0
	for row, isRecord := range t.records {
		filled += int(is(isRecord && c.keys[row] != ""))
	}
	return float64(filled) / float64(max(1, t.recordCount()))
}

// density is the mean fill of the two fullest columns that were chosen.
func (t *trial) density() float64 {
	var fills []float64
	for _, c := range t.chosen {
		if c != nil && c.isOwn() {
			fills = append(fills, t.fillOf(c))
		}
	}
	slices.SortFunc(fills, descending)
	if len(fills) < 2 {
		return is(len(fills) == 1)
	}
	return (fills[0] + fills[1]) / 2
}

// sumUp scores the region as a whole.
func (t *trial) sumUp() float64 {
	total := 0.0
	for _, c := range t.chosen {
		if c != nil {
			total += c.score()
		}
	}
	if t.region.single {
		return total
	}
	if t.recordCount() == 0 || t.region.beheaded && t.namedByHeader() < 2 {
		return math.Inf(-1)
	}
	share := float64(t.recordCount()) / float64(len(t.records))
	records := t.estimatedRecords()
	// A few large rows offer so many columns that some fit by chance.
	total -= 0.6 * float64(t.found()) * math.Log(max(1, float64(len(t.region.columns))/30)) / max(1, records-1)
	total -= 3 * is(t.startsWithHeader())
	// Where each row has only some of the fields, the rows are parts of records.
	return total + t.region.prior - 5*max(0, 0.85-t.density()) + 0.9*math.Log(min(records, 2000)) + 0.7*math.Log(share) - 0.3*(1-share) - 3*is(records < 1.5 && t.region.locator.Headers == nil)
}
