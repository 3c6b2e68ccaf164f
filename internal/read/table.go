package read

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// longestRepeat bounds the text that a spanning cell repeats, so that spans cannot multiply a page's size.
const longestRepeat = 300

// flatTable is a table without spans: every row has a text for every column.
type flatTable struct {
	titles []string // the caption, and the rows above the header
	header []string // nil without one
	rows   [][]string
}

// dataGrid returns the grid of a table of data, and nil for a table that only lays out a page.
func dataGrid(grids *tree.Doc, table *html.Node) *tree.Grid {
	if tree.Attr(table, "role") == "presentation" {
		return nil
	}
	grid := grids.Grid(table)
	cells, pageParts := 0, 0
	for _, row := range grid.Rows {
		for _, cell := range row.Cells {
			if cell == nil || cell.Parent != row.Node {
				continue
			}
			cells++
			if tree.Find(cell, atom.Pre) != nil {
				return nil // a table's row has no room for code
			}
			if isPagePart(cell) {
				pageParts++
			}
		}
	}
	marked := grid.Labels != nil && len(grid.Rows) > 2
	if cells == 0 || !marked && (pageParts > 0 || len(grid.Rows) < 2 || grid.Width < 2) && tree.Find(table, atom.Th) == nil ||
		3*pageParts > cells || pageParts > 0 && cells < 8 {
		return nil
	}
	return grid
}

// isPagePart tells a cell that holds a table or many blocks of its own.
func isPagePart(cell *html.Node) bool {
	blocks := 0
	tree.Walk(cell, func(n *html.Node) bool {
		switch n.DataAtom {
		case atom.Tr, atom.H1:
			blocks += 6
		case atom.P, atom.Li, atom.H2, atom.H3:
			blocks++
		}
		return blocks <= 10
	})
	return blocks > 10
}

// flatten resolves a grid's spans. render gives the text of a cell, a caption or a text node on one line.
func flatten(grid *tree.Grid, render func(*html.Node) string) flatTable {
	var flat flatTable
	if caption := tree.Child(grid.Table, "caption"); caption != nil {
		flat.titles = append(flat.titles, render(caption))
	}
	rows := grid.Rows
	for _, label := range grid.Labels {
		flat.header = append(flat.header, render(textNode(label)))
	}
	if start := slices.IndexFunc(rows, func(r tree.Row) bool { return r.Kind == tree.HeaderRow || r.Kind == tree.BodyRow }); start >= 0 {
		for _, row := range rows[:start] {
			flat.titles = append(flat.titles, strings.TrimSpace(strings.Join(rowTexts(row, grid.Width, nil, render), " ")))
		}
		rows = rows[start:]
	}
	for grid.Labels != nil && len(rows) > 0 && rows[0].Kind == tree.HeaderRow {
		rows = rows[1:]
	}
	spanning := map[*html.Node]string{}
	for _, row := range rows {
		texts := rowTexts(row, grid.Width, spanning, render)
		if !slices.Equal(texts, flat.header) && slices.ContainsFunc(texts, isFilled) {
			flat.rows = append(flat.rows, texts)
		}
	}
	flat.titles = slices.DeleteFunc(flat.titles, func(title string) bool { return title == "" })
	flat.dropEmptyColumns(grid.Width)
	return flat
}

func isFilled(text string) bool { return text != "" }

// rowTexts gives each column its cell's text. spanning remembers the cells that reach into later rows.
func rowTexts(row tree.Row, width int, spanning map[*html.Node]string, render func(*html.Node) string) []string {
	texts := make([]string, width)
	for column, cell := range row.Cells {
		if cell == nil {
			continue
		}
		text, above := spanning[cell]
		switch {
		case !above:
			text = render(cell)
			if spanning != nil && tree.Attr(cell, "rowspan") != "" {
				spanning[cell] = text
			}
		case len(text) > longestRepeat:
			text = "(as above)"
		}
		texts[column] = text
		if across := tree.Attr(cell, "colspan"); across != "" && row.Kind == tree.BodyRow && len(text) <= longestRepeat {
			span, _ := strconv.Atoi(strings.TrimSpace(across)) // no number, no span
			for i := 1; i < min(span, width-column); i++ {
				texts[column+i] = text
			}
		}
	}
	return texts
}

// dropEmptyColumns takes out the columns that only space the others apart.
func (t *flatTable) dropEmptyColumns(width int) {
	var used []int
	for column := range width {
		if t.header != nil && t.header[column] != "" || slices.ContainsFunc(t.rows, func(row []string) bool { return row[column] != "" }) {
			used = append(used, column)
		}
	}
	if len(used) == width {
		return
	}
	narrow := func(row []string) []string {
		for i, column := range used {
			row[i] = row[column]
		}
		return row[:len(used)]
	}
	if t.header != nil {
		t.header = narrow(t.header)
	}
	for i, row := range t.rows {
		t.rows[i] = narrow(row)
	}
}
