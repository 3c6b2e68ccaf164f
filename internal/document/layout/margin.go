package layout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/reweave/reweave/internal/tree"
)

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
