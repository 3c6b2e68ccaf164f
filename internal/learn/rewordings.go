package learn

import (
	"slices"
	"strings"
	"unicode"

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

// sayTheSame reports two headers of which one has all of the other's words or their synonyms, and no word, figure or
// sign that makes it another thing.
func (s *survey) sayTheSame(a, b string) bool {
	if strings.ContainsFunc(a+b, func(r rune) bool { return unicode.IsDigit(r) || unicode.IsSymbol(r) || r == '%' || r == '(' }) {
		return false
	}
	covers := func(short, long string) bool {
		w := wantsOf([]schema.Field{{Name: short}}, nil)[0]
		m := w.match(s, long)
		return len(w.name) > 0 && slices.Min(m.covers[:len(w.name)]) >= 0.8 && m.precision >= 0.5 && m.clash == 0
	}
	return covers(a, b) || covers(b, a)
}
