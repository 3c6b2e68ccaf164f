// Package outline gathers a document's headings, paragraphs and rows, finds the tables among the rows,
// and lays it all out as plain HTML. Every format's reader writes to it, so that a title, a stacked header
// or a total means the same in a sheet, a Word file and a PDF.
package outline

import (
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// A small file can describe a vast grid, so a reader stops at these.
const (
	MaxCells = 20_000_000
	MaxWidth = 16_384 // as in Excel
)

// ErrTooManyCells is the error for a document past MaxCells or MaxWidth.
var ErrTooManyCells = &page.Blocked{Cause: page.TooLarge, Detail: "the document has over 20 million cells or 16,384 columns; split the file"}

// Cell is one cell of a Row.
type Cell struct {
	Text string
	Link *string
	// Across is how many further columns the cell covers. Their own cells are empty.
	Across uint16
	Bold   bool
	// Number says that the file holds a number here, so that the decimal mark in Text is a point.
	Number bool
	// Hanging says that the cell is the lower part of a merged one, whose text it repeats.
	Hanging bool

	column uint16 // where it stood before empty columns were dropped
}

// Row is one row of cells, by column.
type Row struct {
	Cells []Cell
	// Line is the row's number in its sheet, and Page its page in a PDF, where there is one.
	Line, Page int
	// Header says that the file itself marks the row as a header.
	Header bool

	kind  rowKind
	sheet string
}

// Grid is rows as a file has them: titles, headers, records, totals and notes, of one table or of several.
type Grid struct {
	// Sheet is the sheet's name, in a workbook.
	Sheet string
	Rows  []Row
	// Doubt is why the rows may have been misread.
	Doubt string
}

// Outline is a document in the making. The zero value is an empty one.
type Outline struct {
	// Scanned says that some of the text comes from OCR.
	Scanned bool

	blocks []block
	doubt  string
}

// block is a table, or else a heading or a paragraph.
type block struct {
	table  *table
	level  int // of a heading; 0 for a paragraph
	text   string
	origin tree.Origin
}

// Heading adds a heading of level 1 to 6. Its page is 0 in a document that has none.
func (o *Outline) Heading(level int, text string, page int) {
	o.addText(min(max(level, 1), 6), text, tree.Origin{Page: page})
}

// Paragraph adds a paragraph. Its line ends are kept.
func (o *Outline) Paragraph(text string, page int) { o.addText(0, text, tree.Origin{Page: page}) }

// Doubt casts a doubt on the whole document.
func (o *Outline) Doubt(doubt string) { o.doubt = joinDoubts(o.doubt, doubt) }

func (o *Outline) addText(level int, text string, origin tree.Origin) {
	if text = strings.TrimSpace(text); text != "" {
		o.blocks = append(o.blocks, block{level: level, text: text, origin: origin})
	}
}

// Grid adds the tables in a grid, and the titles and notes around them. It takes over the grid's rows.
func (o *Outline) Grid(g Grid) {
	for i := range g.Rows {
		row := &g.Rows[i]
		row.sheet = g.Sheet
		for c := range row.Cells {
			row.Cells[c].Text, row.Cells[c].column = strings.TrimSpace(row.Cells[c].Text), uint16(c)
		}
	}
	for _, rows := range sideBySide(g) {
		for len(rows) > 0 {
			rows = o.takeTable(rows, &g)
		}
	}
}

// takeTable adds the first table in rows, and returns the rows after it.
func (o *Outline) takeTable(rows []Row, g *Grid) []Row {
	start, end := FindHeader(rows)
	stop := end + tableLength(rows[start:end], rows[end:])
	t := &table{header: rows[start:end], rows: rows[end:stop], doubt: g.Doubt}
	notes := t.classify()
	t.dropEmptyColumns()

	titles := slices.DeleteFunc(slices.Clone(rows[:start]), func(r Row) bool { return r.Filled() == 0 })
	if len(titles) == 0 || titles[0].Filled() > 1 {
		o.addText(2, g.Sheet, tree.Origin{Sheet: g.Sheet})
	}
	for i, title := range titles {
		level := 0
		if i == 0 && title.Filled() == 1 {
			level = 2
		}
		o.addText(level, title.Text(), title.origin())
	}
	if len(t.header)+len(t.rows) > 0 {
		o.addTable(t, g.Sheet)
	}
	for _, note := range notes {
		o.addText(0, note.Text(), note.origin())
	}
	return rows[stop:]
}

func (r *Row) Cell(column int) Cell {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return Cell{}
}

func (r *Row) Filled() int {
	count := 0
	for i := range r.Cells {
		if r.Cells[i].Text != "" {
			count++
		}
	}
	return count
}

// first returns the column of the first cell with text, or -1.
func (r *Row) first() int {
	return slices.IndexFunc(r.Cells, func(c Cell) bool { return c.Text != "" })
}

func (r *Row) bold() bool {
	return r.first() >= 0 && !slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Text != "" && !c.Bold })
}

func (r *Row) Text() string {
	var parts []string
	for _, cell := range r.Cells {
		if cell.Text != "" && !cell.Hanging {
			parts = append(parts, cell.Text)
		}
	}
	return strings.Join(parts, " ")
}

func (r *Row) origin() tree.Origin {
	origin := tree.Origin{Sheet: r.sheet, Page: r.Page}
	if first := r.first(); first >= 0 && r.Line > 0 {
		origin.Cell = tree.CellName(int(r.Cells[first].column), r.Line)
	}
	return origin
}

func joinDoubts(a, b string) string {
	const enough = 300
	switch {
	case strings.Contains(a, b) || len(a) > enough:
		return a
	case a == "":
		return b
	}
	return a + "; " + b
}
