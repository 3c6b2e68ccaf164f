package learn

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

// tables makes a region of each table, together with those that have its header or, lacking one, its build.
func (s *survey) tables() []*region {
	var regions []*region
	var grids []*tree.Grid
	for _, n := range s.elements {
		if n.DataAtom == atom.Table {
			grids = append(grids, s.doc.Grid(n))
		}
	}
	add := func(locator recipe.Rows, members []*tree.Grid) {
		r := &region{locator: locator, grids: members}
		for _, grid := range members {
			r.rows = append(r.rows, replay.BodyRows(grid)...)
			if locator.Headers == nil {
				r.starts = append(r.starts, grid.Table)
			}
		}
		if len(r.rows) > 1 || len(r.rows) == 1 && locator.Headers != nil {
			regions = append(regions, r)
		}
	}
	// byTrait has the tables with a folded header, or with no header and a build.
	byTrait := map[string][]*tree.Grid{}
	for _, grid := range grids {
		for _, trait := range s.traitsOf(grid) {
			byTrait[trait] = append(byTrait[trait], grid)
		}
	}
	const mostRegions = 20 // of one table; without a limit, many that differ in one header would take quadratic time
	seen, joined := map[string]bool{}, map[*tree.Grid]int{}
	for _, grid := range grids {
		headers := namedHeaders(grid)
		key := strings.Join(headers, "\n")
		if len(headers) == 0 {
			headers, key = nil, s.buildOf(grid)
			add(recipe.Rows{}, []*tree.Grid{grid})
		}
		if seen[key] || joined[grid] >= mostRegions {
			continue
		}
		seen[key] = true
		locator, members := recipe.Rows{Headers: headers}, byTrait[key]
		if headers != nil {
			members = s.sharingHeaders(headers, byTrait)
		}
		for _, member := range members {
			joined[member]++
		}
		if locator.Wordings = s.rewordings(grid, grids); locator.Wordings != nil {
			members = reworded(grids, locator)
			for _, member := range members {
				seen[strings.Join(namedHeaders(s.doc.Grid(member.Table)), "\n")] = true
			}
		}
		if headers != nil || len(members) > 1 {
			add(locator, members)
		}
	}
	return append(regions, s.turnedTables(grids)...)
}

func (s *survey) traitsOf(grid *tree.Grid) (traits []string) {
	if grid.Labels == nil {
		return []string{s.buildOf(grid)}
	}
	for _, label := range grid.Labels {
		traits = append(traits, tree.Fold(label))
	}
	slices.Sort(traits)
	return slices.Compact(traits)
}

// sharingHeaders returns the tables that have most of the headers, in page order. Each has one of the rarest third.
func (s *survey) sharingHeaders(headers []string, byTrait map[string][]*tree.Grid) []*tree.Grid {
	holders := make([][]*tree.Grid, len(headers))
	for i, header := range headers {
		holders[i] = byTrait[tree.Fold(header)]
	}
	slices.SortFunc(holders, func(a, b []*tree.Grid) int { return len(a) - len(b) })
	members := slices.Concat(holders[:len(headers)/3+1]...)
	slices.SortFunc(members, func(a, b *tree.Grid) int { return s.of(a.Table).order - s.of(b.Table).order })
	return slices.DeleteFunc(slices.Compact(members), func(grid *tree.Grid) bool { return !replay.HasHeaders(grid, headers) })
}

func namedHeaders(grid *tree.Grid) []string {
	return slices.DeleteFunc(slices.Clone(grid.Labels), func(label string) bool { return tree.Fold(label) == "" })
}

func (s *survey) buildOf(grid *tree.Grid) string {
	return strconv.Itoa(grid.Width) + " " + strconv.Itoa(depthOf(grid.Table)) + " " + tree.Attr(grid.Table, "class")
}

func depthOf(n *html.Node) (depth int) {
	for ; n != nil; n = n.Parent {
		depth++
	}
	return depth
}
