package learn

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// discover reads the page's main table, or else its own facts, with names and types of their own.
func (s *survey) discover(wanted schema.Schema) (*Proposal, error) {
	var trials []*trial
	if wanted.MultiRow == nil || *wanted.MultiRow {
		trials = s.mainListings(wanted)
	}
	if len(trials) == 0 && wanted.Table != "" {
		return nil, noSuchTable(wanted.Table)
	}
	var doubts []record.Doubt
	if wanted.MultiRow == nil && wanted.Table == "" {
		trials, doubts = s.listingOrSubject(trials, wanted)
	} else if wanted.MultiRow != nil && !*wanted.MultiRow {
		page, _ := s.outline().ownRecord(wanted)
		trials = []*trial{page}
	}
	if len(trials) == 0 || len(trials[0].chosen) == 0 {
		return nil, ErrNotFound
	}
	best := trials[0]
	if rival := regionDoubt(trials); rival != nil {
		doubts = rival
	}
	best.addExtras()
	best.nameFields()
	p := &Proposal{Recipe: &recipe.Recipe{Format: recipe.Format, Taught: lessonOf(wanted), Rows: best.rows()}, Doubts: doubts}
	for f, w := range best.wants {
		p.Fields, p.Recipe.Fields = append(p.Fields, w.Field), append(p.Recipe.Fields, best.field(f))
		p.Evidence = append(p.Evidence, fmt.Sprintf("%s: %s, named and typed from the page", w.Name, best.chosen[f].describe()))
	}
	p.Fields = append(p.Fields, wanted.Fields...)
	return p, p.try(s.doc)
}

// mainListings takes stock of the likeliest regions, and returns them, the best first.
func (s *survey) mainListings(wanted schema.Schema) []*trial {
	regions := slices.DeleteFunc(s.titled(s.regions(), wanted.Table), func(r *region) bool { return r.beheaded || r.locator.Across })
	slices.SortStableFunc(regions, func(a, b *region) int { return descending(a.prior, b.prior) })
	var trials []*trial
	for _, r := range regions[:min(len(regions), 2*triedRegions)] {
		trials = append(trials, s.inventory(r, wanted, 2*scoutedRows))
	}
	for _, t := range trials {
		if slices.ContainsFunc(trials, t.isGroupOf) {
			t.total -= 4
		}
	}
	slices.SortStableFunc(trials, func(a, b *trial) int { return descending(a.total, b.total) })
	if len(trials) > 0 {
		total := trials[0].total
		if all := slices.IndexFunc(trials, trials[0].isPickedFrom); all > 0 {
			trials[0], trials[all] = trials[all], trials[0]
			total += clearLead
		}
		if whole := slices.IndexFunc(trials, trials[0].isPartOf); whole > 0 {
			trials[0], trials[whole] = trials[whole], trials[0]
		}
		if records := slices.IndexFunc(trials, trials[0].addsOnlyBoxesTo); records > 0 {
			trials[0] = trials[records]
			trials = slices.Delete(trials, records, records+1)
		}
		trials[0] = s.inventory(trials[0].region, wanted, sampledRows)
		trials[0].total = total
	}
	return trials
}

// isPickedFrom reports rows that are only some of the other's, which all have a class in common: the products on sale.
func (t *trial) isPickedFrom(all *trial) bool {
	if len(all.region.starts) <= len(t.region.starts) || t.region.starts == nil || all.region.locator.Span || t.region.locator.Span || t.region.grids != nil || all.region.grids != nil ||
		all.density() < 0.95 || all.steadyFields() < max(2, min(4, t.steadyFields()-1)) || all.recordCount() < len(all.records) {
		return false
	}
	members := all.region.members()
	return !slices.ContainsFunc(t.region.starts, func(n *html.Node) bool { return !members[n] }) &&
		slices.ContainsFunc(t.sharedHooks(all.region.starts), func(h hook) bool { return h.strength >= byClass })
}

// isGroupOf reports rows that only gather the other's, as the lines of a grid of cards do.
func (t *trial) isGroupOf(inner *trial) bool {
	if t.region.locator.Headers != nil || t.region.locator.Data != "" && t.steadyFields() > 3 || inner.alternates() {
		return false
	}
	return inner.density() > 0.9 && 2*len(inner.region.rows) > 3*len(t.region.rows) && inner.region.locator.Lines == t.region.locator.Lines &&
		10*inner.textInRows() > 6*t.textInRows() && isWithin(inner.region.rows[len(inner.region.rows)/2].First, t.region.members()) &&
		inner.steadyFields() > 1 && inner.steadyShare > 0.7-0.2*is(t.region.locator.Span && tree.HeadingLevel(t.region.rows[0].First) > 0)
}

// alternates reports rows of which each is built unlike the one before, as the parts of a record are.
func (t *trial) alternates() bool {
	build := func(row replay.Row) string {
		var names []string
		for _, h := range t.hooksOf(row.First) {
			names = append(names, h.css)
		}
		if t.sum(row.Span).size < 8 {
			row.Walk(func(n *html.Node) bool {
				names = append(names, n.DataAtom.String())
				return true
			})
		}
		if pairs := replay.Pairs(row.Scope); len(pairs) == 1 && pairs[0].Firm {
			names = append(names, pairs[0].Label)
		}
		return strings.Join(names, " ")
	}
	rows, changes, returns := t.region.rows[:min(len(t.region.rows), 12)], 0, 0
	for i := 1; i < len(rows); i++ {
		changes += int(is(build(rows[i]) != build(rows[i-1])))
		returns += int(is(slices.ContainsFunc(rows[:i-1], func(r replay.Row) bool { return build(r) == build(rows[i]) })))
	}
	return len(rows) > 3 && 10*changes >= 9*(len(rows)-1) && 2*returns >= len(rows)
}

func (t *trial) textInRows() (length int) {
	for _, row := range t.region.sample {
		length += t.sum(row.Span).text
	}
	return length * len(t.region.rows) / len(t.region.sample)
}

// isWhatThePageIsFor tells a page's main listing from a list that stands beside its subject, such as its comments.
func (t *trial) isWhatThePageIsFor() bool {
	r, content := t.region, 0
	for _, n := range t.elements {
		if f := t.facts[n]; f.zone&(inChrome|inHidden) != 0 && t.of(n.Parent).zone&(inChrome|inHidden) == 0 {
			content -= f.text
		}
	}
	share := float64(t.textInRows()) / float64(max(1, content+t.of(t.doc.Root).text))
	switch {
	case t.doc.Kind != tree.HTML:
		return share > 0.3 || r.grids != nil
	case t.isFactSheet() || len(t.chosen) < 2 && share < 0.6:
		return false
	case t.subject() != nil:
		return share > 0.6 && t.of(r.rows[0].First).zone&inAside == 0
	}
	return len(r.locator.Headers) > 1 || r.embedded(t.doc) && content+t.of(t.doc.Root).text < 500 || share > 0.12 && len(r.rows) > 2 || share > 0.5
}

// isFactSheet reports a table of two columns whose rows are the labels and values of one thing.
func (t *trial) isFactSheet() bool {
	if len(t.chosen) != 2 || t.region.locator.Headers != nil || t.region.locator.Data != "" {
		return false
	}
	labels, values := t.chosen[0], t.chosen[1]
	return t.pairs[values.node].Marked && labels.looks().Variety > 0.9 && labels.looks().Digits < 0.1 && values.looks().Uniformity() < 0.7 && len(t.region.rows) < 60
}

// inventory makes a trial of a region with no fields given: each distinct thing in its rows becomes one.
func (s *survey) inventory(r *region, wanted schema.Schema, rows int) *trial {
	search := &search{survey: s, schema: wanted}
	r.sample, r.columns = search.sampleOf(r, rows), nil
	t := &trial{search: search, region: r, pairs: s.harvest(r, r.grids == nil)}
	steady, all := 0.0, 0.0
	for _, c := range t.distinctColumns() {
		w := newWant(schema.Field{})
		cand := &candidate{column: c, keys: t.keysOf(w, c)}
		search.wants, t.chosen, t.ranked = append(search.wants, w), append(t.chosen, cand), append(t.ranked, []*candidate{cand})
		for _, value := range c.values {
			steady += float64(len(value)) * is(c.visible() && 10*c.filled >= 7*len(c.values))
		}
	}
	for _, row := range r.sample {
		all += float64(len(s.textOf(row.Scope)))
	}
	t.markRecords()
	if r.locator.Data != "" || s.doc.Kind == tree.Document {
		t.leastFields = 1
	}
	// The rows of a true listing are made of the same things, so most of their text is in columns that all of them fill.
	t.steadyShare = min(1, steady/max(1, all))
	t.total = r.prior + 1.2*math.Log(float64(min(5, max(1, t.steadyFields())))/2) + 1.5*math.Log(float64(max(1, t.recordCount()))/float64(len(t.records))) +
		1.5*is(len(r.locator.Headers) > 1) - 2*is(r.embedded(s.doc) && s.of(s.doc.Root).text > 500)
	if r.locator.Data == "" && r.locator.Headers == nil && !r.single {
		t.total += 2*(t.steadyShare-1) - 4/float64(len(r.rows)) - 2*is(t.alternates())
	}
	return t
}

// nameFields gives the discovered columns their names and types.
func (t *trial) nameFields() {
	taken := map[string]int{}
	for f, c := range t.chosen {
		name, typ := t.wants[f].Name, t.wants[f].Type
		if typ == schema.String {
			typ = t.typeOf(c.column)
		}
		if name == "" {
			name = t.nameFor(c.column, typ)
		}
		if taken[name]++; taken[name] > 1 {
			name += "_" + strconv.Itoa(taken[name])
		}
		t.wants[f] = newWant(schema.Field{Name: name, Type: typ})
	}
}
