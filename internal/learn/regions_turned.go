package learn

import (
	"slices"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
)

// turnedTables makes regions of the tables whose records may stand side by side, with the headers down the first column.
func (s *survey) turnedTables(grids []*tree.Grid) (regions []*region) {
	if len(grids) > triedRegions || s.subject() != nil { // a product's page compares it with others in such a table
		return nil
	}
	for _, grid := range grids {
		if grid.Width < 3 {
			continue
		}
		turned := grid.Turned()
		headers := namedHeaders(turned)
		if look := verify.LookOf(headers); len(headers) > 1 && len(headers) >= turned.Width-1 && look.Sorts[verify.Number]+look.Sorts[verify.Date] == 0 && haveLikeRows(turned) {
			regions = append(regions, &region{locator: recipe.Rows{Headers: headers, Across: true}, grids: []*tree.Grid{turned}, rows: replay.BodyRows(turned)})
		}
	}
	return regions
}

// haveLikeRows tells records from a fact sheet with units, links or further facts beside its values: some field is a
// figure in each of them, and few are a figure in one and words in another.
func haveLikeRows(grid *tree.Grid) bool {
	figures, mixed := 0, 0
	for column := range grid.Width {
		var texts []string
		for _, row := range spread(grid.Rows[1:], sampledRows) {
			if text := tree.Text(row.Cells[column]); text != "" && !verify.IsPlaceholder(text) {
				texts = append(texts, text)
			}
		}
		look := verify.LookOf(texts)
		share := look.Sorts[verify.Number] + look.Sorts[verify.Date]
		figures, mixed = figures+int(is(len(texts) > 1 && share > 0.8)), mixed+int(is(share > 0.2 && share <= 0.8))
	}
	return figures > 2*mixed
}

// readsAcross reports whether the fields show that a table is to be turned. Its first column names them, or one of its
// columns is the example. Only the top row, whose corner is often empty, may go without either.
func (t *trial) readsAcross() bool {
	shown, top := 0, 0
	for _, c := range t.chosen {
		switch {
		case c == nil:
		case c.example > 0 || c.naming > 0.7 && slices.ContainsFunc(c.ways, func(w way) bool { return w.basis() == "header" }):
			shown++
		case tree.Contains(t.region.rows[0].First, c.node):
			top++
		default:
			return false
		}
	}
	return shown > 1 && shown == len(t.chosen) || shown > 0 && shown+top == len(t.chosen) && top == 1 && 2*t.of(t.region.grids[0].Table).text > t.of(t.doc.Root).text
}
