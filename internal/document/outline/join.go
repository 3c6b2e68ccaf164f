package outline

import (
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/tree"
)

// addTable adds a table, or joins it to an earlier one that it continues.
func (o *Outline) addTable(t *table, sheet string) {
	var between []block
	for i := len(o.blocks) - 1; i >= 0 && len(t.header) > 0; i-- {
		earlier := o.blocks[i]
		if earlier.table == nil {
			between = append(between, earlier)
			if sheet == "" && (len(between) > 2 || len(earlier.text) > 80 || IsCaption(earlier.text)) {
				break
			}
			continue
		}
		if earlier.table.absorb(t, between, sheet != "") {
			if last := len(o.blocks) - 1; sheet != "" && o.blocks[last].text == sheet {
				o.blocks = o.blocks[:last] // it would head nothing
			}
			return
		}
		if sheet == "" {
			break
		}
	}
	o.blocks = append(o.blocks, block{table: t, origin: tree.Origin{Sheet: sheet}})
}

// IsCaption reports whether a text numbers a table or a figure, and so starts a new one.
func IsCaption(text string) bool {
	word, rest, _ := strings.Cut(strings.ToLower(text), " ")
	switch strings.TrimSuffix(word, ".") {
	case "table", "tab", "tabelle", "tableau", "tabla", "tabella", "tabela", "tabel", "cuadro", "exhibit", "figure", "fig":
		number, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
		return (strings.ContainsAny(number, "0123456789") || len(strings.Trim(number, "ivx.:")) <= 1) && !strings.Contains(rest, "cont")
	}
	return false
}

// absorb appends the rows of a table that has the same header. Sheets may differ by a few columns, and in their order.
func (t *table) absorb(next *table, between []block, isSheet bool) bool {
	if len(t.header) == 0 {
		return false
	}
	own, theirs := labelsOf(t.header, t.width), labelsOf(next.header, next.width)
	if !slices.Equal(own, theirs) && (!isSheet || !t.align(next, own, theirs)) {
		return false
	}
	if len(between) > 0 && !isSheet && between[0].level > 0 {
		t.rows = append(t.rows, Row{Cells: []Cell{{Text: between[0].text}}, Page: between[0].origin.Page, kind: sectionRow})
	}
	t.rows = append(t.rows, next.rows...)
	t.doubt = joinDoubts(t.doubt, next.doubt)
	return true
}

// align moves next's cells under t's labels, and gives t the columns that it lacks, if most labels are shared.
func (t *table) align(next *table, own, theirs []string) bool {
	places := make([]int, len(theirs))
	shared, width := 0, t.width
	for c, label := range theirs {
		places[c] = slices.Index(own, label)
		if places[c] < 0 && c < len(own) && !slices.Contains(theirs, own[c]) && own[c] != "" && (strings.HasPrefix(label, own[c]) || strings.HasPrefix(own[c], label)) {
			places[c] = c // the same column, with a word more or less in its label
		}
		if label == "" || places[c] < 0 || slices.Contains(places[:c], places[c]) {
			places[c], width = width, width+1
		} else {
			shared++
		}
	}
	labelled := func(labels []string) int {
		return len(slices.DeleteFunc(slices.Clone(labels), func(l string) bool { return l == "" }))
	}
	if shared < 2 || 4*shared < 3*max(labelled(own), labelled(theirs)) || len(t.header) > 1 || len(next.header) > 1 {
		return false
	}
	if shared < labelled(own) && shared < labelled(theirs) {
		t.doubt = joinDoubts(t.doubt, "sheet \""+next.header[0].sheet+"\" names some of the table's columns differently")
	}
	next.eachRow(func(row *Row) {
		if row.kind == sectionRow {
			return
		}
		moved := make([]Cell, width)
		for c, cell := range row.Cells {
			cell.Across = 0
			moved[places[c]] = cell
		}
		row.Cells = moved
	})
	header := &t.header[0]
	header.Cells = append(slices.Clip(header.Cells), make([]Cell, t.width-len(header.Cells))...)
	header.Cells = append(header.Cells, next.header[0].Cells[t.width:]...)
	t.width = width
	return true
}
