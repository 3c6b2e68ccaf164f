package learn

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

// cellRuns makes regions of tables that have no rows: a style sheet deals one run of cells into columns.
func (s *survey) cellRuns() (regions []*region) {
	const fewestRows, mostColumns = 3, 12
	for _, parent := range s.elements {
		cells := s.plainCells(parent)
		for width := 2; width <= mostColumns && width*fewestRows <= len(cells); width++ {
			skipped, isTable := s.dealInto(cells, width)
			if !isTable {
				continue
			}
			if width == 2 && skipped == 0 {
				break // labels and their values
			}
			r := &region{locator: recipe.Rows{CSS: fmt.Sprintf(":nth-child(%dn+%d)", width, skipped+1), Span: true}, header: cells[:skipped]}
			r.beheaded = skipped > 0 && tree.Attr(cells[0], "class") == tree.Attr(cells[skipped], "class")
			for i := skipped; i < len(cells); i += width {
				r.starts = append(r.starts, cells[i])
			}
			r.rows, regions = replay.RowsAt(s.doc, r.starts, true, false), append(regions, r)
			break
		}
	}
	return regions
}

// plainCells returns an element's children, if they are small blocks of one tag with no text between them.
func (s *survey) plainCells(parent *html.Node) (cells []*html.Node) {
	const largest = 4
	for n := range parent.ChildNodes() {
		if n.Type != html.ElementNode {
			if n.Type == html.TextNode && !tree.IsBlank(n) {
				return nil
			}
		} else if cells = append(cells, n); n.Data != cells[0].Data || n.Data != "div" && n.Data != "span" || s.of(n).size > largest {
			return nil
		}
	}
	return cells
}

// dealInto reports whether the cells make rows of this width, in which some columns are all figures and some all words.
// Skipped counts the cells of a first row that is all words, and so the header.
func (s *survey) dealInto(cells []*html.Node, width int) (skipped int, isTable bool) {
	if len(cells)%width != 0 {
		return 0, false
	}
	if !slices.ContainsFunc(cells[:width], s.hasDigits) {
		skipped = width
	}
	body := cells[skipped:min(len(cells), skipped+sampledRows*width)]
	figures, words := 0, 0
	for column := range width {
		count := 0
		for i := column; i < len(body); i += width {
			count += int(is(s.hasDigits(body[i])))
		}
		figures, words = figures+int(is(10*count*width >= 8*len(body))), words+int(is(10*count*width <= 2*len(body)))
	}
	return skipped, figures > 0 && words > 0 && figures+words == width
}

func (s *survey) hasDigits(n *html.Node) bool { return strings.ContainsAny(s.text(n), "0123456789") }

// headerOf returns the header cell over a node in a run of cells, or nil.
func (r *region) headerOf(n *html.Node) *html.Node {
	for n != nil && n.Parent != r.header[0].Parent {
		n = n.Parent
	}
	if n == nil {
		return nil
	}
	return r.header[(positionOf(n)-1)%len(r.header)]
}

// declaresHeader reports a row whose markup says that it is the header of a table built of other elements.
func declaresHeader(row *html.Node) bool {
	for cell := range row.ChildNodes() {
		if cell.Type == html.ElementNode {
			return tree.Attr(cell, "role") == "columnheader"
		}
	}
	return false
}

// mayBeHeader reports a first row of a few words in several cells, over rows that have figures.
func (s *survey) mayBeHeader(rows []*html.Node) bool {
	first := s.of(rows[0])
	return len(rows) > 3 && first.size > 2 && first.linkText == 0 && first.text < 25*first.size && rows[0].Parent == rows[len(rows)-1].Parent &&
		!s.hasDigits(rows[0]) && s.hasDigits(rows[1]) && s.hasDigits(rows[2])
}

// namedByHeader counts the fields that a header built of other elements than table cells has a name for.
func (t *trial) namedByHeader() (count int) {
	for _, c := range t.chosen {
		count += int(is(c != nil && c.naming > 0.7 && t.headerAbove(c.node) != ""))
	}
	return count
}

// startsWithHeader reports a trial whose first record only names the fields.
func (t *trial) startsWithHeader() bool {
	names := 0
	for f, c := range t.chosen {
		if c != nil && c.isOwn() && c.values[0] != "" {
			if m := t.wants[f].match(t.survey, c.values[0]); m.phrase == 0 && m.precision < 0.8 {
				return false
			}
			names++
		}
	}
	return names > 1 && t.records[0]
}
