package layout

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/document/outline"
)

// Write adds the pages to an outline, without their running heads and page numbers, and with tables joined across pages.
func Write(ctx context.Context, sheets []*Sheet, out *outline.Outline) error {
	w := writer{out: out, bodySize: bodySize(sheets), recurring: recurringLines(sheets), written: map[string]bool{}}
	for _, s := range sheets {
		if err := ctx.Err(); err != nil {
			return err
		}
		w.page(s)
	}
	w.flush()
	return nil
}

type writer struct {
	out      *outline.Outline
	bodySize float64
	// recurring counts the pages that have a line in their margin, and written holds the texts that are out already.
	recurring map[marginLine]int
	written   map[string]bool
	// open is the last table, which the next page may continue, and waiting the texts since.
	open     *table
	openPage int
	waiting  []text
}

func (w *writer) page(s *Sheet) {
	w.dropFooter(s)
	if w.open != nil {
		s.earlier = w.open.columns
	}
	var prose []line
	settle := func() {
		for _, t := range textsOf(prose, w.bodySize, s.number) {
			if key := cmp.Or(maskDigits(t.words), t.words); w.recurring[s.marginLine(t.first)] < 2 || !w.written[key] {
				w.waiting, w.written[key] = append(w.waiting, t), true
			}
		}
		prose = nil
	}
	for _, p := range s.pieces() {
		if p.table == nil || w.isRunningHead(s, p.lines) {
			if len(prose) > 0 && p.lines[0].base < prose[len(prose)-1].base {
				settle() // the next column
			}
			prose = append(prose, p.lines...)
			continue
		}
		p.table.locate(s)
		if p.table.slight && (w.open == nil || w.openPage != s.number-1) {
			prose = append(prose, p.lines...)
			continue
		}
		settle()
		switch {
		case w.join(p.table, s.number):
		case p.table.slight:
			prose = append(prose, p.lines...)
		default:
			w.flush()
			w.open, w.openPage = p.table, s.number
		}
	}
	settle()
	for _, l := range s.asides {
		w.waiting = append(w.waiting, text{page: s.number, words: l.text(), passed: true})
	}
}

func (w *writer) isRunningHead(s *Sheet, lines []line) bool {
	return len(lines) > 0 && len(lines) <= 4 && count(lines, func(l line) bool { return w.recurring[s.marginLine(l)] > 1 }) == len(lines)
}

// locate writes the page's number into a table's rows and doubt.
func (t *table) locate(s *Sheet) {
	for i := range t.rows {
		t.rows[i].Page = s.number
	}
	if s.scanned {
		if i := slices.IndexFunc(t.rows, hasGap); i >= 0 {
			t.doubtf("OCR may have missed a cell of the row %.40q", t.rows[i].Text())
		}
	}
	if t.doubt = cmp.Or(t.doubt, s.doubt); t.doubt != "" && s.number > 0 {
		t.doubt += fmt.Sprintf(" (page %d)", s.number)
	}
}

func hasGap(row outline.Row) bool {
	covered := 0
	for _, cell := range row.Cells {
		if cell.Text != "" {
			covered += 1 + int(cell.Across)
		}
	}
	return covered < len(row.Cells) && !row.Header && !outline.MentionsTotal(row.Text())
}

// join adds a table to the open one if it continues it.
func (w *writer) join(next *table, page int) bool {
	if w.open == nil || page > w.openPage+1 {
		return false
	}
	var before []text // on this page, between the two
	for _, t := range w.waiting {
		if t.page == page && !t.passed {
			before = append(before, t)
		}
	}
	if len(before) > 3 || slices.ContainsFunc(before, func(t text) bool { return outline.IsCaption(t.words) || len(t.words) > 200 }) {
		return false
	}
	rows, repeatsHeader, ok := w.open.continuation(next)
	if !ok || page == w.openPage && !repeatsHeader && (next.slight || !next.linesUpWith(w.open) || next.width() != w.open.width()) {
		if start, end := outline.FindHeader(next.rows); start == end && len(before) == 0 && 3*next.width() > 2*w.open.width() && next.width() > 2 {
			w.open.doubtf("the table may go on in rows that could not be joined to it (page %d)", page)
		}
		return false
	}
	if i := slices.IndexFunc(before, func(t text) bool { return t.level > 0 }); i >= 0 && !strings.Contains(strings.ToLower(before[i].words), "cont") {
		title := outline.Row{Cells: make([]outline.Cell, w.open.width()), Page: page}
		title.Cells[0] = outline.Cell{Text: before[i].words, Across: uint16(w.open.width() - 1)}
		rows, w.waiting = slices.Insert(rows, 0, title), slices.DeleteFunc(w.waiting, func(t text) bool { return t.page == page && t.words == before[i].words })
	}
	if page == w.openPage {
		w.open.rows = append(w.open.rows, rows...)
	} else {
		w.open.extend(rows)
	}
	w.open.doubt, w.openPage = cmp.Or(w.open.doubt, next.doubt), page
	for i := range w.waiting {
		w.waiting[i].passed = true
	}
	return true
}

func (w *writer) flush() {
	if w.open != nil {
		w.out.Grid(outline.Grid{Rows: w.open.rows, Doubt: w.open.doubt})
	}
	for _, t := range w.waiting {
		if t.level > 0 {
			w.out.Heading(t.level, t.words, t.page)
		} else {
			w.out.Paragraph(t.words, t.page)
		}
	}
	w.open, w.waiting = nil, nil
}

// bodySize returns the size of most of the text.
func bodySize(sheets []*Sheet) float64 {
	words := map[float64]int{}
	usual := 0.0
	for _, s := range sheets {
		for _, l := range s.lines {
			size := math.Round(2*l.size) / 2
			if words[size] += len(l.phrases[0].words); words[size] > words[usual] {
				usual = size
			}
		}
	}
	return max(usual, 1)
}
