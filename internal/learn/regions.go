package learn

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

// region is a candidate table: rows that could be one record each.
type region struct {
	rows []replay.Row
	// locator finds the rows. Its selector is worked out from starts only for the region that is chosen.
	locator recipe.Rows
	starts  []*html.Node
	grids   []*tree.Grid
	// header has the cells that name the columns of a table without rows.
	header []*html.Node
	// prior says how much the region looks like what a page is for, whatever the fields.
	prior float64
	// single marks the whole page as one record.
	single bool
	// beheaded marks rows that are offered without the first. That is their header only if it names the fields.
	beheaded bool
	// leaders counts the first rows that stand before the list proper.
	leaders int

	sample  []replay.Row
	columns []*column
}

func (r *region) embedded(doc *tree.Doc) bool {
	return r.locator.Data != "" && doc.Kind == tree.HTML
}

// regions lists the page's candidate tables.
func (s *survey) regions() []*region {
	regions := s.tables()
	if s.doc.Kind != tree.Document || len(regions) == 0 {
		// Read as plain rows, tables that word a header in two ways would give half of its column.
		isReworded := func(r *region) bool {
			return slices.ContainsFunc(regions, func(tables *region) bool {
				return tables.locator.Wordings != nil && len(tables.rows) == len(r.rows) && tables.rows[0].First == r.rows[0].First
			})
		}
		lists := slices.DeleteFunc(s.siblings(), isReworded)
		regions = slices.Concat(regions, lists, s.ledRegions(lists), s.lines(), s.cellRuns())
	}
	s.dataRegions(s.doc.Data(""), func(r *region) { regions = append(regions, r) })
	for _, r := range regions {
		r.prior = s.prior(r)
	}
	return regions
}

// lines makes regions of the elements whose lines could be records.
func (s *survey) lines() []*region {
	var regions []*region
	byParent := map[*html.Node]*region{}
	for _, n := range s.elements {
		breaks := 0
		for c := range n.ChildNodes() {
			if c.DataAtom == atom.Br {
				breaks++
			} else if c.Type == html.TextNode && n.DataAtom == atom.Pre {
				breaks += strings.Count(c.Data, "\n")
			}
		}
		if breaks < 2 {
			continue
		}
		starts := []*html.Node{n}
		rows := replay.RowsAt(s.doc, starts, false, true)
		if len(rows) < 3 {
			continue
		}
		regions = append(regions, &region{locator: recipe.Rows{Lines: true}, starts: starts, rows: rows})
		all := byParent[n.Parent]
		if all == nil {
			byParent[n.Parent] = &region{locator: recipe.Rows{Lines: true}, starts: slices.Clone(starts), rows: slices.Clone(rows)}
		} else if all.starts[0].Data == n.Data {
			if all.starts, all.rows = append(all.starts, n), append(all.rows, rows...); len(all.starts) == 2 {
				regions = append(regions, all)
			}
		}
	}
	return regions
}

// prior weighs a region by its mass, the richness and likeness of its rows, and its place on the page.
func (s *survey) prior(r *region) float64 {
	sample := spread(r.rows, 24)
	var texts, sizes []float64
	var total facts
	away := 0.0
	for _, row := range sample {
		f := s.sum(row.Span)
		if r.embedded(s.doc) {
			f = facts{text: len(row.Text()), size: 8}
		}
		texts, sizes = append(texts, float64(f.text)), append(sizes, float64(f.size))
		total.text, total.linkText = total.text+f.text, total.linkText+f.linkText
		away += zonePenalty(f.zone) / float64(len(sample))
	}
	slices.Sort(texts)
	slices.Sort(sizes)
	text, size, count := texts[len(texts)/2], sizes[len(sizes)/2], float64(len(r.rows))
	prior := 0.7*math.Log(min(count, 300)) + 0.6*math.Log(min(max(text, 1), 300)) + 0.3*math.Log(min(max(size, 1), 12)) - away
	// Rows of one template are of about one size, and no record is a whole part of a page.
	prior -= 0.5 * math.Log((sizes[len(sizes)*3/4]+1)/(sizes[len(sizes)/4]+1))
	prior -= 0.7 * math.Log(max(1, size/150, text/3000))
	if total.linkText >= total.text*19/20 && text < 40 {
		prior-- // a menu
	}
	if r.locator.Span && (r.straddles() || r.rows[0].First.DataAtom == atom.Dd) {
		prior -= 2
	}
	if len(r.locator.Headers) > 1 {
		prior++
	}
	if r.embedded(s.doc) {
		prior -= 1.5
	}
	return prior
}

// straddles reports rows that each join the end of one record to the start of the next. They have a heading within
// them, whose like stands before the first row and is missing from the last.
func (r *region) straddles() bool {
	levelIn := func(row replay.Row) int {
		for n := row.First; n != nil; n = row.Next(n) {
			if level := tree.HeadingLevel(n); level > 0 {
				return level
			}
		}
		return 0
	}
	first, last := r.rows[0], r.rows[len(r.rows)-1]
	level := levelIn(first)
	if level == 0 || tree.HeadingLevel(first.First) > 0 || levelIn(last) == level || levelIn(r.rows[len(r.rows)/2]) != level {
		return false
	}
	const near = 20
	for n, steps := first.First.PrevSibling, 0; n != nil && steps < near; n, steps = n.PrevSibling, steps+1 {
		if tree.HeadingLevel(n) == level {
			return true
		}
	}
	return false
}

func zonePenalty(z zone) (penalty float64) {
	if z&inChrome != 0 {
		penalty += 2
	}
	if z&inAside != 0 {
		penalty++
	}
	if z&inHidden != 0 {
		penalty++
	}
	return penalty
}

// spread returns up to limit items: the first ones, and then others at even steps to the end.
func spread[T any](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	head := limit / 2
	picked := slices.Clone(items[:head])
	for i := 1; i <= limit-head; i++ {
		picked = append(picked, items[head-1+i*(len(items)-head)/(limit-head)])
	}
	return picked
}

// rowsLocator completes the region's locator with its selector.
func (s *survey) rowsLocator(r *region) *recipe.Rows {
	if r.single {
		return nil
	}
	rows := r.locator
	switch {
	case r.starts == nil:
	case r.grids != nil:
		rows.Table = s.selectorFor(r.starts)
	case r.leaders > 0:
		rows.CSS = s.ledSelector(r)
	case rows.CSS != "":
		rows.CSS = tagOf(r.starts[0]) + rows.CSS
		if !s.selectsJust(rows.CSS, r.starts) {
			rows.CSS = s.selectorFor(parentsOf(r.starts)) + " > " + rows.CSS
		}
	default:
		rows.CSS = s.selectorFor(r.starts)
	}
	return &rows
}
