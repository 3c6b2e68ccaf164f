package layout

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/reweave/reweave/internal/document/outline"
	"github.com/reweave/reweave/internal/tree"
)

// Sheet is a page whose glyphs have been made into words and framed tables. It is far smaller than the Page.
type Sheet struct {
	marks
	number  int
	height  float64
	doubt   string
	scanned bool
	framed  []*table
	lines   []line // the upright text outside the frames
	// asides are turned text and running feet, which follow the page's other text.
	asides []line
}

// Read does the part of the work that needs no other page, so that pages can be read side by side.
func Read(p *Page) *Sheet {
	s := &Sheet{number: p.Number, height: p.Height, doubt: p.Doubt, scanned: p.Scanned}
	s.across, s.down = splitRules(p.Rules)
	s.edges = shadeEdges(p.Shades)
	runs := runsOf(wordsOf(p.Glyphs, s.down))
	for _, f := range framesOf(s.across, s.down) {
		runs = s.takeFrame(f, runs)
	}
	for _, t := range s.framed {
		if t.framed {
			runs = s.takeHeaderAbove(t, runs)
		}
	}
	runs = slices.DeleteFunc(runs, func(run phrase) bool {
		if run.words[0].Turned {
			s.asides = append(s.asides, linesOf([]phrase{run})...)
		}
		return run.words[0].Turned
	})
	s.lines = linesOf(runs)
	slices.SortStableFunc(s.framed, func(a, b *table) int { return cmp.Compare(a.box.Top, b.box.Top) })
	return s
}

// takeFrame makes a table of the text in a frame, if it is one, and returns the other text.
func (s *Sheet) takeFrame(f *frame, runs []phrase) []phrase {
	var inside, outside []phrase
	for _, run := range runs {
		if f.holds(run) {
			inside = append(inside, run)
		} else {
			outside = append(outside, run)
		}
	}
	if len(inside) == 0 {
		return runs
	}
	t, partlyRuled := f.table(inside)
	if partlyRuled {
		var parts []phrase
		for _, run := range inside {
			parts = append(parts, f.cutAtRules(run)...)
		}
		lines := linesOf(parts)
		var from int
		if t, from, _ = s.openTable(lines, max(0, slices.IndexFunc(lines, line.split)), len(lines), f.xs); t != nil {
			for _, title := range lines[:from] {
				outside = append(outside, title.phrases...)
			}
		}
	}
	if t == nil {
		return runs
	}
	s.framed = append(s.framed, t)
	return outside
}

// takeHeaderAbove gives a frame that starts with a record the labels that stand over its columns, and returns the other text.
func (s *Sheet) takeHeaderAbove(t *table, runs []phrase) []phrase {
	if start, end := outline.FindHeader(t.rows); start < end {
		return runs
	}
	g := &grid{marks: &s.marks, walls: t.cuts, shapes: outline.ProfileOf(t.rows)}
	for c := range t.width() {
		g.columns = append(g.columns, span{t.cuts[c] + snap, t.cuts[c+1] - snap})
	}
	lines := linesOf(slices.DeleteFunc(slices.Clone(runs), func(p phrase) bool { return p.base() > t.box.Top+snap }))
	if len(lines) == 0 || t.box.Top-lines[len(lines)-1].base > 1.5*lines[len(lines)-1].size {
		return runs
	}
	start := len(lines) - 1
	for start > 0 && len(lines)-start < maxHeaderLines && g.beginsHeader(lines[start-1], lines[start:]) {
		start--
	}
	header := g.headerRows(lines[start:])
	if labels, values := g.shapes.Against(&header[len(header)-1]); values > labels || 3*header[len(header)-1].Filled() < 2*t.width() {
		return runs
	}
	t.rows = append(header, t.rows...)
	top := lines[start].base - 0.5*lines[start].size
	return slices.DeleteFunc(runs, func(p phrase) bool { return top < p.base() && p.base() <= t.box.Top+snap })
}

// pieces returns the page's tables and prose from top to bottom.
func (s *Sheet) pieces() []piece {
	var pieces []piece
	lines := s.lines
	for _, t := range s.framed {
		above := count(lines, func(l line) bool { return l.base < t.box.Top+snap })
		// Text that flows beside a table comes before it, so that its paragraph stays whole.
		for above < len(lines) && lines[above].base < t.box.Bottom {
			above++
		}
		pieces, lines = append(append(pieces, s.piecesOf(lines[:above])...), piece{table: t}), lines[above:]
	}
	return append(pieces, s.piecesOf(lines)...)
}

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

// marginLine identifies a line near the top or bottom of a page, whatever the numbers in it.
type marginLine struct {
	text string
	at   int
}

func (s *Sheet) marginLine(l line) marginLine {
	if l.base > 0.22*s.height && l.base < 0.86*s.height {
		return marginLine{}
	}
	return marginLine{cmp.Or(maskDigits(l.text()), l.text()), int(l.base / 4)}
}

func maskDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, tree.Fold(text))
}

func recurringLines(sheets []*Sheet) map[marginLine]int {
	pages := map[marginLine]int{}
	for _, s := range sheets {
		for _, l := range s.lines {
			if key := s.marginLine(l); key.text != "" {
				pages[key]++
			}
		}
	}
	return pages
}

// dropFooter removes the page's number, and sets aside a running foot so that it cannot pass for a table's last row.
func (w *writer) dropFooter(s *Sheet) {
	if len(s.lines) > 0 && s.number > 0 && s.lines[0].base < 0.12*s.height && !s.lines[0].split() && isPageNumber(s.lines[0].text(), s.number) {
		s.lines = s.lines[1:]
	}
	for n := len(s.lines); n > 0 && s.number > 0 && s.lines[n-1].base > 0.86*s.height; n-- {
		l := s.lines[n-1]
		apart := n == 1 || l.base-s.lines[n-2].base > 1.7*l.size
		numbered := len(l.phrases) <= 3 && slices.ContainsFunc(l.phrases, func(p phrase) bool {
			return isPageNumber(p.text(), s.number) && (!l.split() && apart || len(p.words) > 1 && maskDigits(p.text()) != "")
		})
		running := w.recurring[s.marginLine(l)] > 1 && apart && len(l.phrases) <= 3 && (n == 1 || aligned(l, s.lines[n-2]) < 2)
		if !numbered && !running {
			return
		}
		if key := maskDigits(l.text()); !w.written[key] && (l.split() || !numbered) {
			s.asides, w.written[key] = append(s.asides, l), true
		}
		s.lines = s.lines[:n-1]
	}
}

func isPageNumber(text string, number int) bool {
	switch maskDigits(text) {
	case "":
		return len(text) <= 9 && strings.ContainsAny(text, "0123456789") && (len(tree.Fold(text)) <= 3 || slices.Contains(strings.FieldsFunc(text, unicode.IsPunct), fmt.Sprint(number)))
	case "page", "pageof", "of", "seite", "seitevon", "página", "páginade", "pagina", "paginadi", "pagesur":
		return strings.ContainsAny(text, "0123456789")
	}
	return false
}
