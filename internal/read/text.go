package read

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// gap is what separates two pieces of text. A wider gap swallows a narrower one.
type gap int

const (
	noGap gap = iota
	spaceGap
	lineGap
	paragraphGap
)

// textWriter lays out a visible copy as lines of text: plain, or with a tagger for a model.
type textWriter struct {
	out     bytes.Buffer
	pending gap
	// marker is a heading's or an item's mark. It waits for the first text, so that an empty one leaves nothing.
	marker string
	grids  *tree.Doc
	tags   *tagger
}

func toText(body *html.Node, tags *tagger) string {
	w := textWriter{grids: &tree.Doc{Root: body}, tags: tags}
	w.children(body)
	return w.out.String()
}

// apart returns the text that write makes by itself.
func (w *textWriter) apart(write func(*textWriter)) string {
	inner := textWriter{grids: w.grids, tags: w.tags}
	write(&inner)
	return inner.out.String()
}

func (w *textWriter) gap(g gap) { w.pending = max(w.pending, g) }

// put writes text as it is, after the gap that is due.
func (w *textWriter) put(text string) {
	if text == "" {
		return
	}
	switch {
	case w.out.Len() == 0:
	case w.pending == spaceGap:
		w.out.WriteByte(' ')
	case w.pending == paragraphGap && w.tags == nil:
		w.out.WriteString("\n\n")
	case w.pending >= lineGap:
		w.out.WriteByte('\n')
	}
	w.out.WriteString(w.marker)
	w.out.WriteString(text)
	w.pending, w.marker = noGap, ""
}

func (w *textWriter) words(text string) {
	if first, _ := utf8.DecodeRuneInString(text); unicode.IsSpace(first) {
		w.gap(spaceGap)
	}
	w.put(w.tags.defuse(tree.Collapse(text)))
	if last, _ := utf8.DecodeLastRuneInString(text); unicode.IsSpace(last) {
		w.gap(spaceGap)
	}
}

func (w *textWriter) children(n *html.Node) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		w.node(child)
	}
}

func (w *textWriter) node(n *html.Node) {
	if n.Type == html.TextNode {
		w.words(n.Data)
		return
	}
	around := gapAround(n)
	if n.DataAtom == atom.Br && w.pending == lineGap {
		around = paragraphGap
	}
	w.gap(around)
	switch {
	case w.tags != nil && w.tagged(n):
	case n.DataAtom == atom.Pre:
		w.put(w.tags.defuse(strings.Trim(verbatim(n), "\n")))
	case n.DataAtom == atom.Table:
		w.table(n)
	case n.DataAtom == atom.Ul || n.DataAtom == atom.Ol:
		w.list(n)
	default:
		w.children(n)
	}
	w.gap(around)
}

func gapAround(n *html.Node) gap {
	switch n.DataAtom {
	case atom.P, atom.Pre, atom.Table, atom.Blockquote, atom.Hr, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return paragraphGap
	case atom.Button:
		return spaceGap
	}
	if tree.IsBlock(n) {
		return lineGap
	}
	return noGap
}

// verbatim returns code with its own spacing.
func verbatim(pre *html.Node) string {
	var out strings.Builder
	for n := range pre.Descendants() {
		switch {
		case n.Type == html.TextNode:
			out.WriteString(n.Data)
		case n.DataAtom == atom.Br || n.DataAtom == atom.Div && !strings.HasSuffix(out.String(), "\n"):
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// longestListLine keeps a model's line short enough to be passed on whole.
const longestListLine = 1000

// list writes a line an item. For a model every list is numbered, and short items share a line, between tabs.
func (w *textWriter) list(n *html.Node) {
	number, err := strconv.Atoi(tree.Attr(n, "start"))
	if err != nil {
		number = 1
	}
	line := 0 // the length of the line that the next item may join
	for item := range n.ChildNodes() {
		text := w.apart(func(inner *textWriter) { inner.node(item) })
		if text == "" {
			continue
		}
		w.gap(lineGap)
		if item.DataAtom != atom.Li {
			w.put(text)
			line = 0
			continue
		}
		mark := "- "
		if w.tags != nil || n.DataAtom == atom.Ol {
			mark = strconv.Itoa(number) + ". "
		}
		number++
		switch {
		case w.tags == nil || strings.Contains(text, "\n"):
			line = 0
			if w.tags == nil {
				text = strings.ReplaceAll(text, "\n", "\n  ")
			}
		case line > 0 && line+len(text) < longestListLine:
			w.pending, mark = noGap, "\t"+mark
			line += len(text)
		default:
			line = len(text)
		}
		w.put(mark + text)
	}
}

// table writes a line a row, with tabs between the cells, or bars for a model.
func (w *textWriter) table(n *html.Node) {
	grid := dataGrid(w.grids, n)
	if grid == nil {
		w.children(n)
		return
	}
	separator := "\t"
	if w.tags != nil {
		separator = "|"
	}
	flat := flatten(grid, func(cell *html.Node) string {
		text := tree.Collapse(w.apart(func(inner *textWriter) { inner.node(cell) }))
		if w.tags != nil {
			return strings.ReplaceAll(text, "|", `\|`)
		}
		return text
	})
	for _, title := range flat.titles {
		w.put(title)
		w.gap(lineGap)
	}
	for _, row := range append([][]string{flat.header}, flat.rows...) {
		w.put(strings.TrimRight(strings.Join(row, separator), "\t"))
		w.gap(lineGap)
	}
}
