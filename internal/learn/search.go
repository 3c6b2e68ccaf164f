package learn

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// search looks for a set of fields on one page.
type search struct {
	*survey
	schema  schema.Schema
	old     *recipe.Recipe
	profile *recipe.Profile
	wants   []*want
	// targets has each example's values by field, and sightings where they stand.
	targets   [][]*target
	sightings []sightings
	// enoughOfExample is the share of an example's values that must stand in a row for it to be that example's.
	enoughOfExample float64
	// sameRecord says, from 0 to 1, how surely a page of one record shows the record that it showed before.
	sameRecord float64
}

func newSearch(s *survey, task Task, fields []schema.Field, examples []schema.Example) *search {
	search := &search{survey: s, schema: task.Schema, old: task.Old, profile: task.Profile, wants: wantsOf(fields, examples), enoughOfExample: 0.4}
	s.taught, s.asked = len(examples) > 0 || task.Old != nil, fields
	for _, w := range search.wants {
		if task.Old != nil {
			w.recall(task)
		}
	}
	// An example that the recipe was learned from is only one of its known records, and may be long gone.
	if task.Old != nil && task.Old.Taught == lessonOf(task.Schema) {
		search.enoughOfExample = 0.85
	}
	if search.enoughOfExample > 0.8 && task.Profile != nil && task.Profile.Runs > 0 {
		examples = nil
	}
	for e := range examples {
		targets := make([]*target, len(search.wants))
		for f, w := range search.wants {
			targets[f] = newTarget(s.doc, w, w.samples[e], task.Schema.DateOrder)
		}
		search.targets, search.sightings = append(search.targets, targets), append(search.sightings, s.sight(targets))
	}
	return search
}

const (
	// triedRegions is how many regions get the full treatment.
	triedRegions = 12
	// clearLead is the number of points by which a choice must beat a rival that would give other records.
	clearLead = 0.75
)

// listings tries the likeliest of the regions, and returns the trials, the best first.
func (s *search) listings(regions []*region) []*trial {
	promise := map[*region]float64{}
	for _, r := range regions {
		promise[r] = r.prior + s.promise(r)
	}
	regions = s.withoutOtherLists(regions)
	slices.SortStableFunc(regions, func(a, b *region) int { return descending(promise[a], promise[b]) })
	var trials []*trial
	elements := 0
	for i, r := range regions {
		if i >= 2*triedRegions || i >= triedRegions && elements > 3000 || promise[r] < promise[regions[0]]-5 {
			break
		}
		if t := s.try(r, scoutedRows); (!r.locator.Across || t.readsAcross()) && !t.readsOneOfManyTables() && t.isLedByRecords() {
			trials = append(trials, t)
		}
		for _, row := range r.sample {
			elements += s.sum(row.Span).size
		}
	}
	byTotal := func(a, b *trial) int { return descending(a.total, b.total) }
	slices.SortStableFunc(trials, byTotal)
	if len(trials) == 0 {
		return nil
	}
	// The best few, and any that would add rows to the best, get a closer look.
	scouted, trials := trials, nil
	for i, t := range scouted {
		if i < 5 && t.total >= scouted[0].total-3 || len(trials) < 8 && (t.extends(scouted[0]) || t.subdivides(scouted[0])) {
			if len(t.region.sample) < len(t.region.rows) {
				t = s.try(t.region, sampledRows)
			}
			trials = append(trials, t)
		}
	}
	slices.SortStableFunc(trials, byTotal)
	for i, t := range trials {
		isFiner := t.subdivides(trials[0])
		if isFiner {
			t.adoptHeadings(trials[0])
		}
		if isFiner || t.extends(trials[0]) {
			t.total = trials[0].total + clearLead
			trials[0], trials[i] = t, trials[0]
		}
	}
	slices.SortStableFunc(trials, byTotal)
	return trials
}

// promise is a cheap guess at how well a region fits the fields, from its headers or keys and the examples.
func (s *search) promise(r *region) (points float64) {
	for e, seen := range s.sightings {
		given := len(slices.DeleteFunc(slices.Clone(s.targets[e]), func(t *target) bool { return t == nil }))
		// One of the values may stand in a heading above the rows.
		if share := float64(mostSighted(seen, r)) / float64(max(1, given)); share >= s.enoughOfExample {
			share = min(1, share+0.7/float64(given))
			points += 10 * share / float64(len(s.sightings))
		}
	}
	labels := slices.Clone(r.locator.Headers)
	if r.locator.Data != "" {
		tree.Walk(r.rows[0].First, func(n *html.Node) bool {
			if tree.IsData(n) && len(labels) < 200 {
				labels = append(labels, n.Data)
			}
			return len(labels) < 200
		})
	}
	for _, w := range s.wants {
		best := 0.0
		for _, text := range labels {
			best = max(best, w.naming(s.survey, []label{{text: text, weight: 1}}, false))
		}
		points += 3 * best / float64(len(s.wants))
	}
	return points
}

// wholePage tries the page as one record.
func (s *search) wholePage() *trial {
	s.sameRecord = s.knownOnPage()
	return s.try(&region{single: true, rows: []replay.Row{{Scope: replay.At(s.doc.Root)}}}, 1)
}

// knownOnPage weighs a known value's sighting by how many of the fields have one. One alone may be a link to an earlier page.
func (s *search) knownOnPage() float64 {
	if s.old == nil {
		return 0
	}
	text := s.foldedText()
	found, known := 0.0, 0.0
	for _, w := range s.wants {
		if w.isText() && len(w.recalled) > 0 {
			known++
			found += is(slices.ContainsFunc(w.recalled, func(value string) bool { return strings.Contains(text, w.keyOf(value)) }))
		}
	}
	return 0.3 + 0.7*found*found/max(1, known*known)
}

// titled keeps the regions that the schema's table setting allows.
func (s *survey) titled(regions []*region, title string) []*region {
	if title == "" {
		return regions
	}
	var kept []*region
	for _, r := range regions {
		if r.grids == nil {
			if r.rows[0].Grid != nil {
				continue // its table answers for it
			}
			if strings.Contains(tree.Fold(s.titleOf(r)), tree.Fold(title)) {
				kept = append(kept, r)
			}
			continue
		}
		narrowed := &region{locator: r.locator, starts: r.starts, prior: r.prior, grids: []*tree.Grid{}}
		narrowed.locator.Titled = title
		for _, grid := range r.grids {
			if replay.IsTitled(s.doc, grid, title) {
				narrowed.grids, narrowed.rows = append(narrowed.grids, grid), append(narrowed.rows, replay.BodyRows(grid)...)
			}
		}
		if len(narrowed.rows) > 0 {
			kept = append(kept, narrowed)
		}
	}
	return kept
}

// titleOf returns the words that a person would pick a region by.
func (s *survey) titleOf(r *region) string {
	switch {
	case r.locator.Data != "":
		return r.locator.Data
	case r.grids != nil:
		grid := r.grids[0]
		return cmp.Or(s.doc.OriginOf(grid.Table).Sheet, grid.Heading(), strings.Join(r.locator.Headers[:min(1, len(r.locator.Headers))], ""))
	}
	return s.headingOver(r.rows[0].First)
}

// emptyTable returns a trial of a table that has no rows yet, if its header names all the fields.
func (s *search) emptyTable() *trial {
	for _, n := range s.elements {
		if n.DataAtom != atom.Table {
			continue
		}
		grid := s.doc.Grid(n)
		at := slices.IndexFunc(grid.Rows, func(r tree.Row) bool { return r.Kind == tree.HeaderRow })
		if at < 0 || len(replay.BodyRows(grid)) > 0 || !replay.IsTitled(s.doc, grid, s.schema.Table) {
			continue
		}
		header := []replay.Row{{Scope: replay.At(grid.Rows[at].Node), Grid: grid, Cells: &grid.Rows[at]}}
		r := &region{locator: recipe.Rows{Headers: namedHeaders(grid), Titled: s.schema.Table}, grids: []*tree.Grid{grid}, rows: header, sample: header}
		t := &trial{search: s, region: r, exampleRows: slices.Repeat([]int{-1}, len(s.targets)), ranked: make([][]*candidate, len(s.wants))}
		for _, text := range r.locator.Headers {
			cell := replay.At(header[0].First)
			c := &column{source: &source{ways: []way{{route{column: text}, byHeader}}, node: cell.First, matches: []replay.Scope{cell}, labelled: true}, values: []string{text}, filled: 1}
			for f, w := range s.wants {
				if naming := max(w.naming(s.survey, []label{{text: text, weight: 1, own: true}}, false), 2.5*is(slices.Contains(w.Labels, text))); naming > 0.7 {
					t.ranked[f] = append(t.ranked[f], &candidate{column: c, keys: []string{text}, evidence: evidence{naming: naming, fill: 1, sturdiness: byHeader}})
					sortCandidates(t.ranked[f])
				}
			}
		}
		if t.assign(); len(s.wants) > 0 && t.found() == len(s.wants) {
			t.markRecords()
			return t
		}
	}
	return nil
}

// withoutOtherLists drops the regions that are set apart, or run on into such a list, where the template is as it was
// and its rows never did. Tables with one header cannot be parted so, and are left to verification.
func (s *search) withoutOtherLists(regions []*region) []*region {
	regions = slices.Clone(regions)
	if s.profile == nil || !verify.HadNoneSetApart(s.profile) || verify.Resemblance(s.doc, s.profile) < verify.SameTemplate {
		return regions
	}
	return slices.DeleteFunc(regions, func(r *region) bool {
		first, last := r.rows[0], r.rows[len(r.rows)-1]
		return first.Grid == nil && !tree.IsData(first.First) && (verify.IsSetApart(first.First) || verify.IsSetApart(last.First))
	})
}
