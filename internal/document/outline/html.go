package outline

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// Doc lays the outline out as HTML, and empties it.
func (o *Outline) Doc() *tree.Doc {
	rows := 0
	for _, b := range o.blocks {
		if b.table != nil {
			rows += len(b.table.rows)
		}
	}
	w := writer{numberMark: []html.Attribute{tree.NumberMark()}, doc: &tree.Doc{
		Root:    &html.Node{Type: html.DocumentNode},
		Kind:    tree.Document,
		Scanned: o.Scanned,
		Origins: make(map[*html.Node]tree.Origin, rows+len(o.blocks)),
		Doubts:  map[*html.Node]string{},
	}}
	body := w.element(w.element(w.doc.Root, atom.Html), atom.Body)
	if o.doubt != "" {
		w.doc.Doubts[w.doc.Root] = o.doubt
	}
	tags := [...]atom.Atom{atom.P, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}
	for _, b := range o.blocks {
		var n *html.Node
		if b.table == nil {
			n = w.element(body, tags[b.level])
			w.text(n, b.text)
		} else {
			n = w.table(body, b.table)
			if b.table.width > tree.MaxColumns {
				b.table.doubt = fmt.Sprintf("the table has %d columns, and only the first %d are read", b.table.width, tree.MaxColumns)
			}
			if doubt := joinDoubts(b.table.doubt, o.doubt); doubt != "" {
				w.doc.Doubts[n] = doubt
			}
		}
		w.place(n, b.origin)
	}
	*o = Outline{}
	return w.doc
}

type writer struct {
	doc        *tree.Doc
	spare      []html.Node
	made       int
	numberMark []html.Attribute
}

// node takes nodes from slabs, since a large sheet needs millions.
func (w *writer) node(parent *html.Node, kind html.NodeType, data string) *html.Node {
	if len(w.spare) == 0 {
		w.spare = make([]html.Node, min(64+w.made, 4096))
	}
	n := &w.spare[0]
	w.spare, w.made = w.spare[1:], w.made+1
	n.Type, n.Data = kind, data
	parent.AppendChild(n)
	return n
}

func (w *writer) element(parent *html.Node, tag atom.Atom) *html.Node {
	n := w.node(parent, html.ElementNode, tag.String())
	n.DataAtom = tag
	return n
}

func (w *writer) text(parent *html.Node, text string) {
	for text != "" {
		line, rest, more := strings.Cut(text, "\n")
		w.node(parent, html.TextNode, line)
		if text = rest; more {
			w.element(parent, atom.Br)
		}
	}
}

func (w *writer) place(n *html.Node, origin tree.Origin) {
	if origin != (tree.Origin{}) {
		w.doc.Origins[n] = origin
	}
}

func (w *writer) table(parent *html.Node, t *table) *html.Node {
	n := w.element(parent, atom.Table)
	if len(t.header) > 0 {
		head := w.element(n, atom.Thead)
		for i := range t.header {
			w.row(head, &t.header[i], atom.Th, t.width)
		}
	}
	body := w.element(n, atom.Tbody)
	var foot *html.Node
	for i := range t.rows {
		group := body
		if t.rows[i].kind == totalRow {
			if foot == nil {
				foot = w.element(n, atom.Tfoot)
			}
			group = foot
		}
		w.row(group, &t.rows[i], atom.Td, t.width)
		t.rows[i] = Row{} // so that a large sheet is not held twice
	}
	return n
}

func (w *writer) row(group *html.Node, row *Row, tag atom.Atom, width int) {
	tr := w.element(group, atom.Tr)
	if row.kind == sectionRow {
		w.place(tr, row.origin())
		w.cell(tr, tag, row.Cells[row.first()], width)
		return
	}
	origin := tree.Origin{Sheet: row.sheet, Page: row.Page}
	expected := int(row.Cell(0).column)
	if row.Line > 0 {
		origin.Cell = tree.CellName(expected, row.Line)
	}
	w.place(tr, origin)
	for c := 0; c < width; {
		cell, span := row.Cell(c), 1
		for span <= int(cell.Across) && c+span < width && row.Cell(c+span).Text == "" {
			span++
		}
		if cell.Hanging && tag == atom.Th {
			cell.Text = ""
		}
		n := w.cell(tr, tag, cell, span)
		if row.Line > 0 && cell.Text != "" && int(cell.column) != expected {
			expected = int(cell.column)
			w.place(n, tree.Origin{Cell: tree.CellName(expected, row.Line)})
		}
		c, expected = c+span, expected+span
	}
}

func (w *writer) cell(tr *html.Node, tag atom.Atom, cell Cell, span int) *html.Node {
	n := w.element(tr, tag)
	if cell.Number {
		n.Attr = w.numberMark
	}
	if span > 1 {
		n.Attr = append([]html.Attribute{{Key: "colspan", Val: strconv.Itoa(span)}}, n.Attr...)
	}
	holder := n
	if cell.Link != nil {
		holder = w.element(n, atom.A)
		holder.Attr = []html.Attribute{{Key: "href", Val: *cell.Link}}
	}
	w.text(holder, cell.Text)
	return n
}
