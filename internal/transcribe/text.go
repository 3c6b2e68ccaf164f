package transcribe

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/tree"
)

// passage is the text of a table's row or of a line of prose, or several of those in a run.
type passage struct {
	text string
	// key is the text as quotes are sought in it, and offsets has the place in text of each of its bytes.
	key     string
	offsets []int
	// parts are the cells or lines.
	parts []part
}

type part struct {
	node       *html.Node
	start, end int
}

// line is a table's row, or a line of prose.
type line struct {
	node *html.Node
	page int
	// cells has a row's texts by column, and a line's one text.
	cells []cell
	// table is set for a row that could be a record.
	table *html.Node
}

type cell struct {
	node *html.Node
	text string
}

// linesOf returns all that a document shows, in order.
func linesOf(doc *tree.Doc) (lines []line) {
	tree.Walk(doc.Root, func(n *html.Node) bool {
		switch {
		case n.Type == html.ElementNode && tree.Unseen(n) && !tree.IsData(n):
			return false
		case n.DataAtom == atom.Table:
			for _, row := range doc.Grid(n).Rows {
				l := line{node: row.Node, page: doc.OriginOf(row.Node).Page}
				if row.Kind == tree.BodyRow {
					l.table = n
				}
				for _, c := range row.Cells {
					if l.cells = append(l.cells, cell{node: c}); c != nil {
						l.cells[len(l.cells)-1].text = tree.Text(c)
					}
				}
				lines = append(lines, l)
			}
			return false
		case n.Type == html.TextNode || n.Type == html.ElementNode && !holdsBlocks(n):
			for _, text := range tree.Whole(n).Lines() {
				lines = append(lines, line{node: n, page: doc.OriginOf(n).Page, cells: []cell{{n, text}}})
			}
			return false
		}
		return true
	})
	return lines
}

func holdsBlocks(n *html.Node) bool {
	for inner := range n.Descendants() {
		if inner.Type == html.ElementNode && (tree.IsBlock(inner) && inner.DataAtom != atom.Br || tree.IsData(inner)) {
			return true
		}
	}
	return false
}

func cellsOf(lines []line) (cells []cell) {
	for _, l := range lines {
		cells = append(cells, l.cells...)
	}
	return cells
}

func newPassage(cells []cell) *passage {
	p := &passage{}
	var text strings.Builder
	for _, c := range cells {
		if c.text != "" {
			p.parts = append(p.parts, part{c.node, text.Len(), text.Len() + len(c.text)})
			text.WriteString(c.text + " ")
		}
	}
	p.text = text.String()
	p.key, p.offsets = keyOf(p.text)
	return p
}

// keyOf drops what a model cannot be trusted to copy: spacing, letter case and the shapes of quotes and dashes.
func keyOf(text string) (key string, offsets []int) {
	var out []byte
	for at, r := range text {
		switch {
		case unicode.IsSpace(r) || unicode.Is(unicode.Cf, r):
			continue
		case unicode.Is(unicode.Pd, r) || r == '−':
			r = '-'
		case unicode.In(r, unicode.Pi, unicode.Pf) || r == '"':
			r = '\''
		}
		for out = utf8.AppendRune(out, unicode.ToLower(r)); len(offsets) < len(out); {
			offsets = append(offsets, at)
		}
	}
	return string(out), offsets
}

// sighting is where a quote stands, with the document's own spelling of it.
type sighting struct {
	node *html.Node
	text string
	// start and end are its place in the passage.
	start, end int
}

// find returns the first place where a quote stands whole and that no other has taken. One that fills its cell goes
// before one that is only a part of a text.
func (p *passage) find(quote string, taken []*sighting) (found *sighting) {
	key, _ := keyOf(quote)
	for from := 0; key != ""; {
		at := strings.Index(p.key[from:], key)
		if at < 0 {
			break
		}
		from += at + 1
		start, last := p.offsets[from-1], p.offsets[from-1+len(key)-1]
		_, size := utf8.DecodeRuneInString(p.text[last:])
		s := &sighting{text: p.text[start : last+size], start: start, end: last + size}
		if !learn.IsWhole(p.text, s.start, s.end) || joinsNumbers(s.text, quote) || slices.ContainsFunc(taken, s.overlaps) {
			continue
		}
		index, _ := slices.BinarySearchFunc(p.parts, start, func(in part, start int) int { return in.end - start - 1 })
		in := p.parts[index]
		if s.node = in.node; in.start == s.start && in.end == s.end {
			return s
		}
		if found == nil {
			found = s
		}
	}
	return found
}

// begins reports whether one of the passage's cells is the first line of a quote.
func (p *passage) begins(quote string) bool {
	return slices.ContainsFunc(p.parts, func(in part) bool { return strings.HasPrefix(quote, p.text[in.start:in.end]+" ") })
}

func (s *sighting) overlaps(other *sighting) bool { return s.start < other.end && other.start < s.end }

// joinsNumbers reports a quote such as "125" that was found as two numbers side by side, "12 5".
func joinsNumbers(found, quote string) bool {
	numbers := func(text string) int {
		return len(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }))
	}
	return numbers(found) != numbers(quote)
}
