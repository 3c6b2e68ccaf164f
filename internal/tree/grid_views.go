package tree

import (
	"slices"

	"golang.org/x/net/html"
)

// Reworded returns the grid with each header that a list has under that list's first wording.
func (g *Grid) Reworded(wordings [][]string) *Grid {
	view := g
	for _, list := range wordings {
		for _, wording := range list {
			if at := view.Column(wording); at >= 0 && at < len(g.Labels) && view.Column(list[0]) < 0 {
				view = &Grid{Table: g.Table, Width: g.Width, Labels: slices.Clone(view.Labels), Rows: g.Rows}
				view.Labels[at] = list[0]
			}
		}
	}
	return view
}

// mostAcross bounds the fields of a table whose records stand side by side.
const mostAcross = 200

// Turned returns the grid of a table whose first column is its header, and whose other columns are its rows.
// It has no rows where a cell is missing or spans others, since it is then unclear whose that cell is.
func (g *Grid) Turned() *Grid {
	turned := &Grid{Table: g.Table}
	if g.Width == 0 || len(g.Rows) > mostAcross {
		return turned
	}
	columns := make([]Row, g.Width)
	for _, row := range g.Rows {
		if row.Kind == SectionRow || row.Kind == BlankRow {
			continue
		}
		if len(row.Cells) < g.Width || slices.ContainsFunc(row.Cells, func(cell *html.Node) bool { return cell == nil || cell.Parent != row.Node }) {
			return turned
		}
		for i, cell := range row.Cells {
			columns[i].Cells = append(columns[i].Cells, cell)
		}
	}
	if turned.Width = len(columns[0].Cells); turned.Width > 0 {
		for i := range columns {
			columns[i].Node = columns[i].Cells[0]
		}
		columns[0].Kind, turned.Rows = HeaderRow, columns
		turned.label(columns[:1])
	}
	return turned
}

// ChangedFrom returns the columns in which the grid's headers are not the given ones. It returns none for another
// table altogether: one of another width, with most of them changed, or with one of them in another place.
func (g *Grid) ChangedFrom(labels []string) (changed []int) {
	if len(g.Labels) != len(labels) {
		return nil
	}
	for i, label := range labels {
		switch at := g.Column(label); {
		case at == i || label == g.Labels[i]:
		case at >= 0 || 2*len(changed)+2 > len(labels):
			return nil
		default:
			changed = append(changed, i)
		}
	}
	return changed
}
