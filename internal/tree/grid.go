package tree

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// MaxColumns bounds what spans can make of a few bytes.
const MaxColumns = 1000

// RowKind says what a table row is for.
type RowKind int

// The kinds of row.
const (
	BodyRow    RowKind = iota
	HeaderRow          // the header, or a repeat of it
	SectionRow         // one cell across the table: a title, a section's heading or a note
	FooterRow          // in tfoot, or a total
	BlankRow
)

// Grid is a table with its spans resolved.
type Grid struct {
	Table *html.Node
	Width int
	// Labels has each column's header, stacked ones joined, repeated ones numbered. It is nil without a header.
	Labels []string
	Rows   []Row
}

// Row is one row of a Grid.
type Row struct {
	Node *html.Node
	Kind RowKind
	// Cells is by column, and may be shorter than the grid. A cell that spans rows stands in each of them.
	// One that spans columns stands in the first alone, so that its text is not taken for its neighbours'.
	Cells []*html.Node
	// Section is the cell of the nearest section row above, or nil.
	Section *html.Node
}

// Cell returns the cell in a column, or nil.
func (r *Row) Cell(column int) *html.Node {
	if column < 0 || column >= len(r.Cells) {
		return nil
	}
	return r.Cells[column]
}

// Column returns the index of the column with this header, whatever its spacing, case and punctuation, or -1.
// "#3" is the third column.
func (g *Grid) Column(label string) int {
	if i := slices.Index(g.Labels, label); i >= 0 {
		return i
	}
	if digits, ok := strings.CutPrefix(label, "#"); ok {
		if position, err := strconv.Atoi(digits); err == nil {
			return position - 1
		}
	}
	key := Fold(label)
	return slices.IndexFunc(g.Labels, func(l string) bool { return key != "" && FoldsTo(l, key) })
}

// Grid returns the grid of a table element.
func (d *Doc) Grid(table *html.Node) *Grid {
	if grid := d.grids[table]; grid != nil {
		return grid
	}
	if d.grids == nil {
		d.grids = map[*html.Node]*Grid{}
	}
	grid := NewGrid(table)
	d.grids[table] = grid
	if grid.Labels == nil {
		// A scrolling table keeps its header in a table of its own, and a long one may be broken in two.
		if above := tableJustBefore(table); above != nil {
			if header := d.Grid(above); header.Labels != nil && grid.continues(header) {
				grid.Labels = header.Labels
			}
		}
	}
	return grid
}

func (g *Grid) continues(above *Grid) bool {
	if !slices.ContainsFunc(above.Rows, func(r Row) bool { return r.Kind == BodyRow }) {
		return g.Width == above.Width
	}
	return above.Width > 2 && len(g.Rows) > 0 && len(g.Rows[len(g.Rows)/2].Cells) == above.Width && Attr(g.Table, "class") == Attr(above.Table, "class")
}

func tableJustBefore(table *html.Node) *html.Node {
	for n, steps := Before(table), 0; n != nil && steps < 50; n, steps = Before(n), steps+1 {
		if n.Type == html.TextNode && !IsBlank(n) {
			if above := Enclosing(n, atom.Table); above != nil && !Contains(above, table) {
				return above
			}
			break
		}
	}
	return nil
}

// NewGrid lays out a table and tells its header, section and footer rows from its body.
func NewGrid(table *html.Node) *Grid {
	Unfold(table)
	g := &Grid{Table: table}
	for part := range table.ChildNodes() {
		switch part.DataAtom {
		case atom.Thead, atom.Tbody, atom.Tfoot:
			g.layOut(part)
		}
	}
	g.layOut(table)
	g.classify()
	return g
}

// layOut adds the rows that are children of group. A span ends with its group.
func (g *Grid) layOut(group *html.Node) {
	type hanging struct {
		cell *html.Node
		rows int
	}
	var above []hanging
	for tr := range group.ChildNodes() {
		if tr.DataAtom != atom.Tr {
			continue
		}
		cells := make([]*html.Node, 0, min(g.Width, 32))
		put := func(column int, cell *html.Node) {
			if cell != nil {
				cells = append(cells, make([]*html.Node, max(0, column+1-len(cells)))...)
				cells[column] = cell
			}
		}
		column := 0
		for cell := range tr.ChildNodes() {
			if !isCell(cell) {
				continue
			}
			for column < len(above) && above[column].rows > 0 {
				column++
			}
			if column >= MaxColumns {
				break
			}
			across := spanOf(cell, "colspan")
			put(column, cell)
			if down := spanOf(cell, "rowspan"); down > 1 {
				above = append(above, make([]hanging, max(0, column+across-len(above)))...)
				for i := range across {
					above[column+i] = hanging{rows: down}
				}
				above[column].cell = cell
			}
			column += across
		}
		for i := range above {
			if above[i].rows > 0 {
				put(i, above[i].cell)
				above[i].rows--
			}
		}
		g.Width = max(g.Width, len(cells))
		g.Rows = append(g.Rows, Row{Node: tr, Cells: cells})
	}
}

func isCell(n *html.Node) bool { return n.DataAtom == atom.Td || n.DataAtom == atom.Th }

func spanOf(cell *html.Node, name string) int {
	if len(cell.Attr) == 0 {
		return 1
	}
	value := strings.TrimSpace(Attr(cell, name))
	if value == "" {
		return 1
	}
	span, err := strconv.Atoi(value)
	switch {
	case err != nil || span < 0 || span == 0 && name == "colspan":
		return 1
	case name == "colspan":
		return min(span, MaxColumns)
	case span == 0: // to the end of the group
		return 1 << 30
	}
	return span
}

// Heading returns what titles a table: its caption, or else the nearest heading before it.
func (g *Grid) Heading() string {
	if caption := Child(g.Table, "caption"); caption != nil {
		return Text(caption)
	}
	for n, steps := Before(g.Table), 0; n != nil && steps < 400; n, steps = Before(n), steps+1 {
		if HeadingLevel(n) > 0 {
			return Text(n)
		}
	}
	return ""
}
