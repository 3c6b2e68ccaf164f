package learn

import (
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// rewordings finds the tables that are a table's other parts, such as earlier years, with some headers in other words.
// It returns each such header's wordings, the table's own first.
func (s *survey) rewordings(table *tree.Grid, grids []*tree.Grid) (wordings [][]string) {
	const mostTables = 100 // each is compared with each
	if len(grids) > mostTables {
		return nil
	}
	others := make([][]string, len(table.Labels))
	for _, other := range grids {
		changed := other.ChangedFrom(table.Labels)
		isAnotherThing := func(i int) bool {
			return !s.sayTheSame(table.Labels[i], other.Labels[i]) || slices.ContainsFunc(others[i], func(known string) bool { return !s.sayTheSame(known, other.Labels[i]) })
		}
		if slices.ContainsFunc(changed, isAnotherThing) {
			continue
		}
		for _, i := range changed {
			if !slices.Contains(others[i], other.Labels[i]) {
				others[i] = append(others[i], other.Labels[i])
			}
		}
	}
	for i, label := range table.Labels {
		if others[i] != nil {
			wordings = append(wordings, append([]string{label}, others[i]...))
		}
	}
	return wordings
}

// reworded returns the tables that the locator will read.
func reworded(grids []*tree.Grid, locator recipe.Rows) (members []*tree.Grid) {
	for _, grid := range grids {
		if grid = grid.Reworded(locator.Wordings); replay.HasHeaders(grid, locator.Headers) {
			members = append(members, grid)
		}
	}
	return members
}

// sayTheSame reports two headers that are both labels of one field, or that differ only in words which add nothing.
// Most words do add something: "Price change" is no price.
func (s *survey) sayTheSame(a, b string) bool {
	essence := func(header string) string {
		words := slices.DeleteFunc(strings.Fields(strings.ToLower(header)), func(word string) bool {
			return slices.Contains([]string{"name", "affected", "impacted", "number", "no.", "#", "of", "the"}, word)
		})
		return strings.TrimSuffix(strings.Join(words, " "), "s")
	}
	return essence(a) != "" && essence(a) == essence(b) || slices.ContainsFunc(s.asked, func(f schema.Field) bool {
		isLabel := func(header string) bool {
			return slices.ContainsFunc(f.Labels, func(label string) bool { return tree.Fold(label) == tree.Fold(header) })
		}
		return isLabel(a) && isLabel(b)
	})
}
