package tree

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// classify gives each row its kind and section, and the grid its labels.
func (g *Grid) classify() {
	for i := range g.Rows {
		if g.Rows[i].Kind = g.kindByShape(&g.Rows[i]); i > 0 && g.Rows[i].Kind == BodyRow && isBoldHeading(&g.Rows[i-1], &g.Rows[i]) {
			g.Rows[i-1].Kind = SectionRow
		}
	}
	g.findHeader()
	var section *html.Node
	var header *Row
	for i := range g.Rows {
		row := &g.Rows[i]
		switch {
		case row.Kind == HeaderRow:
			header = row
		case row.Kind == SectionRow:
			section = row.Cells[slices.IndexFunc(row.Cells, hasText)]
		case row.Kind != BodyRow:
		case header != nil && sameTexts(row, header):
			row.Kind = HeaderRow
		case i >= len(g.Rows)-3 && i > 2 && totalLabel.MatchString(firstText(row)) && !g.isAmongRecords(i), i > 1 && isSubtotal(firstText(row)),
			i == len(g.Rows)-1 && i > 2 && isStamp(row, &g.Rows[i/2]):
			row.Kind = FooterRow
		}
		row.Section = section
	}
}

// isBoldHeading reports a row that is empty but for a first cell in bold, over a row whose first cell is plain.
func isBoldHeading(row, below *Row) bool {
	if row.Kind != BodyRow || len(row.Cells) < 2 || slices.ContainsFunc(row.Cells[1:], hasText) || !hasText(row.Cells[0]) || !hasText(below.Cell(0)) {
		return false
	}
	return lookOf(row.Cells[0]).bold && !lookOf(below.Cells[0]).bold
}

func hasText(cell *html.Node) bool { return cell != nil && !IsBlank(cell) }

func (g *Grid) kindByShape(row *Row) RowKind {
	filled, own, headers := 0, 0, 0
	var last *html.Node
	for _, cell := range row.Cells {
		if cell == nil {
			continue
		}
		own++
		if hasText(cell) {
			filled++
			last = cell
			if cell.DataAtom == atom.Th {
				headers++
			}
		}
	}
	switch {
	case filled == 0 && Find(row.Node, atom.A) == nil && Find(row.Node, atom.Img) == nil:
		return BlankRow
	case filled == 1 && g.Width > 1 && (own == 1 || spanOf(last, "colspan") > max(1, g.Width/2)):
		return SectionRow
	case row.Node.Parent.DataAtom == atom.Thead && !g.allInHead():
		return HeaderRow
	case row.Node.Parent.DataAtom == atom.Tfoot:
		return FooterRow
	case filled > 0 && headers == filled && (filled > 1 || Child(row.Node, "td") == nil):
		return HeaderRow
	}
	return BodyRow
}

// allInHead reports a table whose author never closed the head.
func (g *Grid) allInHead() bool {
	return len(g.Rows) > 3 && g.Rows[len(g.Rows)-1].Node.Parent.DataAtom == atom.Thead
}

func (g *Grid) findHeader() {
	first := slices.IndexFunc(g.Rows, func(r Row) bool { return r.Kind == HeaderRow || r.Kind == BodyRow })
	if first < 0 {
		return
	}
	if g.Rows[first].Kind == BodyRow {
		marked := slices.IndexFunc(g.Rows[:min(len(g.Rows), first+3)], func(r Row) bool { return r.Kind == HeaderRow })
		switch {
		case marked >= 0 && len(g.Rows[marked].Cells) > len(g.Rows[first].Cells):
			for ; first < marked; first++ {
				g.Rows[first].Kind = BlankRow // a toolbar or a title in several cells
			}
		case g.readsAsHeader(first):
			g.Rows[first].Kind = HeaderRow
		default:
			return
		}
	}
	end := first
	for end < len(g.Rows) && g.Rows[end].Kind == HeaderRow {
		end++
	}
	if end-first > 5 { // a table made of header cells alone
		for i := first + 1; i < end; i++ {
			g.Rows[i].Kind = BodyRow
		}
		end = first + 1
	}
	g.label(g.Rows[first:end])
}

func (g *Grid) label(header []Row) {
	g.Labels = make([]string, g.Width)
	for r, row := range header {
		for column, cell := range row.Cells {
			if cell == nil || r > 0 && header[r-1].Cell(column) == cell {
				continue
			}
			text := headerText(cell)
			for i := column; i < min(g.Width, column+spanOf(cell, "colspan")); i++ {
				if g.Labels[i] != text {
					g.Labels[i] = strings.TrimSpace(g.Labels[i] + " " + text)
				}
			}
		}
	}
	seen := map[string]int{}
	for i, label := range g.Labels {
		if seen[label]++; label != "" && seen[label] > 1 {
			g.Labels[i] = label + " (" + strconv.Itoa(seen[label]) + ")"
		}
	}
}

// headerText reads a header cell, without its sort arrows, or else the words that stand for its icon.
func headerText(cell *html.Node) string {
	var text string
	Walk(cell, func(n *html.Node) bool {
		if text == "" && n.Type == html.ElementNode && n.DataAtom != atom.Select {
			for _, candidate := range []string{Text(n), Attr(n, "title"), Attr(n, "alt"), Attr(n, "aria-label")} {
				if text == "" {
					text = strings.Trim(Collapse(candidate), " ▲▼△▽↑↓⇅↕▴▾")
				}
			}
		}
		return text == "" && !IsCode(n)
	})
	return text
}

// readsAsHeader judges a first row of plain cells: it is a header when it is short words, and unlike the rows below.
func (g *Grid) readsAsHeader(first int) bool {
	row := &g.Rows[first]
	var below []*Row
	for i := first + 1; i < len(g.Rows) && len(below) < 12; i++ {
		if g.Rows[i].Kind == BodyRow {
			below = append(below, &g.Rows[i])
		}
	}
	filled, unlike, alike := 0, 0, 0
	for column, cell := range row.Cells {
		if !hasText(cell) {
			continue
		}
		filled++
		text, look := Text(cell), lookOf(cell)
		if len(text) > 80 || Find(cell, atom.Table) != nil || strings.HasSuffix(text, ":") && column == 0 && len(row.Cells) == 2 {
			return false
		}
		others, same := 0, 0
		for _, other := range below {
			if under := other.Cell(column); hasText(under) {
				others++
				if lookOf(under) == look {
					same++
				}
			}
		}
		switch {
		case others == 0:
		case 4*same <= others && !look.numeric:
			unlike++
		case look.numeric:
			alike++
		}
	}
	return filled >= 2 && unlike > 0 && alike == 0 || unlike >= 3*alike && unlike >= 3
}

// cellLook is what tells a header from the values under it.
type cellLook struct{ numeric, bold, linked, marked bool }

func lookOf(cell *html.Node) cellLook {
	text := Text(cell)
	digits := 0
	for _, r := range text {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	style := strings.ToLower(Attr(cell, "class") + Attr(cell.Parent, "class"))
	return cellLook{
		numeric: digits > 0 && 8*digits >= len(text),
		bold:    cell.DataAtom == atom.Th || Find(cell, atom.B) != nil || Find(cell, atom.Strong) != nil,
		linked:  Find(cell, atom.A) != nil,
		marked:  strings.Contains(style, "head") || strings.Contains(style, "label"),
	}
}

func sameTexts(a, b *Row) bool {
	return slices.EqualFunc(a.Cells, b.Cells, func(x, y *html.Node) bool {
		return x == y || x != nil && y != nil && Text(x) == Text(y)
	})
}

var totalLabel = regexp.MustCompile(`(?i)^(?:(?:grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt|insgesamt|suma|razem|итого|всего|合计|合計)\s*:?$`)

var subtotalLabel = regexp.MustCompile(`(?i)^(?:sub-? ?tota+le?s?|sous-total|zwischensumme)\b`)

var (
	stampLabel = regexp.MustCompile(`(?i)^(?:(?:report|data|file|list) )?(?:generated|exported|printed|extracted|downloaded|last updated)(?:$|:| on\b| at\b| by\b| \d)`)
	stampTime  = regexp.MustCompile(`\b20\d\d\b|\d:\d\d`)
)

// isStamp reports a row that says when a file was made, and lacks cells that a record has.
func isStamp(row, record *Row) bool {
	gaps := 0
	for i, cell := range record.Cells {
		if hasText(cell) && !hasText(row.Cell(i)) {
			gaps++
		}
	}
	return gaps > 1 && stampLabel.MatchString(firstText(row)) && stampTime.MatchString(Text(row.Node))
}

// isAmongRecords reports a row that has words in several cells, as the record after it has: a firm called Total.
func (g *Grid) isAmongRecords(i int) bool {
	isWordy := func(row *Row) bool {
		words := 0
		for _, cell := range row.Cells {
			if hasText(cell) && !lookOf(cell).numeric {
				words++
			}
		}
		return row.Kind == BodyRow && words > 1
	}
	return i+1 < len(g.Rows) && isWordy(&g.Rows[i]) && isWordy(&g.Rows[i+1]) && !totalLabel.MatchString(firstText(&g.Rows[i+1]))
}

func isSubtotal(text string) bool {
	return len(text) >= len("subtotal") && strings.Contains("sSzZ", text[:1]) && subtotalLabel.MatchString(text) // it is asked of every row
}

func firstText(row *Row) string {
	if first := slices.IndexFunc(row.Cells, hasText); first >= 0 {
		return Text(row.Cells[first])
	}
	return ""
}
