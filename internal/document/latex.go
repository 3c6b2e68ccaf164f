package document

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/reweave/reweave/internal/document/outline"
	"github.com/reweave/reweave/internal/tree"
)

// latexReader reads the sections, paragraphs and tables of a LaTeX source. It expands no macros:
// a command that it does not know is dropped, and its arguments stay as text.
type latexReader struct {
	rest string
	out  *outline.Outline
	text []byte
	// tables counts the tabular environments that are open. An inner one only stacks the lines of a cell.
	tables int
	rows   []outline.Row
	row    outline.Row
	cell   outline.Cell
	// hanging counts, by column, the further rows that a \multirow covers.
	hanging map[int]int
	depth   int
}

const (
	maxLaTeXDepth = 16
	maxLaTeXSpan  = 64
)

func readLaTeX(source string, out *outline.Outline) {
	if preamble, body, found := strings.Cut(source, `\begin{document}`); found {
		source, _, _ = strings.Cut(body, `\end{document}`)
		if _, title, found := strings.Cut(preamble, `\title{`); found {
			r := latexReader{rest: "{" + title}
			out.Heading(1, r.plainArgument(), 0)
		}
	}
	r := latexReader{rest: source, out: out}
	r.read()
	if r.tables > 0 {
		out.Doubt("a table in the LaTeX source never ends")
		r.endTable()
	}
	r.endParagraph()
}

func (r *latexReader) read() {
	for r.rest != "" {
		c := r.rest[0]
		r.rest = r.rest[1:]
		switch {
		case c == '\\':
			r.command(r.commandName())
		case c == '%':
			_, r.rest, _ = strings.Cut(r.rest, "\n")
		case c == '&' && r.tables == 1:
			r.endCell()
		case c == '\n' && r.tables == 0 && strings.HasPrefix(strings.TrimLeft(r.rest, " \t"), "\n"):
			r.endParagraph()
		case c == '~' || c == '\n' || c == '&':
			r.text = append(r.text, ' ')
		case c == '^':
			r.text = append(r.text, " ("+r.plainArgument()+")"...)
		case c != '{' && c != '}' && c != '$':
			r.text = append(r.text, c)
		}
	}
}

func (r *latexReader) commandName() string {
	end := strings.IndexFunc(r.rest, func(c rune) bool { return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') })
	if end < 0 {
		end = len(r.rest)
	}
	name := r.rest[:end]
	if end == 0 {
		_, size := utf8.DecodeRuneInString(r.rest)
		name, r.rest = r.rest[:size], r.rest[size:]
		return name
	}
	r.rest = strings.TrimLeft(strings.TrimPrefix(r.rest[end:], "*"), " ")
	return name
}

// argument cuts the next argument: a group in braces, or one character. Options in brackets before it are dropped.
func (r *latexReader) argument() string {
	r.skipOption('[', ']')
	r.rest = strings.TrimLeft(r.rest, " \n")
	_, end := utf8.DecodeRuneInString(r.rest)
	if strings.HasPrefix(r.rest, "{") {
		for depth := 1; depth > 0 && end < len(r.rest); end++ {
			switch r.rest[end] {
			case '\\':
				end++
			case '{':
				depth++
			case '}':
				depth--
			}
		}
	}
	end = min(end, len(r.rest))
	argument := r.rest[:end]
	r.rest = r.rest[end:]
	return argument
}

func (r *latexReader) skipOption(open, shut byte) {
	const longest = 200
	if r.rest != "" && r.rest[0] == open {
		r.rest = r.rest[1+strings.IndexByte(r.rest[:min(len(r.rest), longest)], shut):]
	}
}

func (r *latexReader) plainArgument() string {
	inner := latexReader{rest: r.argument(), out: &outline.Outline{}, tables: 2, depth: r.depth + 1}
	if inner.depth < maxLaTeXDepth {
		inner.read()
	}
	return inner.takeText()
}

func (r *latexReader) takeText() string {
	text := string(r.text)
	for _, pair := range [][2]string{{"---", "—"}, {"--", "–"}, {"``", "“"}, {"''", "”"}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	r.text = r.text[:0]
	return tree.Collapse(text)
}

func (r *latexReader) skipArguments(count int) {
	for range count {
		r.argument()
	}
}

func (r *latexReader) command(name string) {
	switch name {
	case "begin", "end":
		r.environment(strings.Trim(r.argument(), "{}*"), name == "begin")
	case "title", "chapter", "section", "subsection", "subsubsection", "paragraph", "caption":
		r.endParagraph()
		r.out.Heading(max(1, slices.Index([]string{"title", "chapter", "section", "subsection", "subsubsection", "paragraph", "caption"}, name)), r.plainArgument(), 0)
	case "item", "par":
		r.endParagraph()
	case `\`, "tabularnewline":
		if r.skipOption('[', ']'); r.tables == 1 {
			r.endRow()
		}
		r.text = append(r.text, ' ')
	case "multicolumn", "multirow":
		r.span(name == "multirow")
	case "textbf", "bfseries", "bf":
		r.cell.Bold = true
	case "href":
		link := strings.ReplaceAll(strings.Trim(r.argument(), "{}"), `\`, "")
		r.cell.Link = &link
	case "url":
		r.text = append(r.text, strings.Trim(r.argument(), "{}")...)
	case "footnote", "textsuperscript", "tnote":
		r.text = append(r.text, " ("+r.plainArgument()+")"...)
	case "cmidrule", "cline":
		r.skipOption('(', ')')
		r.argument()
	case "toprule", "midrule", "bottomrule", "addlinespace":
		r.skipOption('[', ']')
	case "label", "vspace", "hspace", "includegraphics", "rowcolor", "cellcolor", "color", "textcolor", "phantom", "parbox", "rotatebox", "scalebox",
		"usepackage", "documentclass", "bibliography", "bibliographystyle", "pagestyle", "thispagestyle", "noalign":
		r.skipArguments(1)
	case "setlength", "newcommand", "renewcommand", "resizebox", "rule", "setcounter":
		if strings.HasPrefix(r.rest, `\`) {
			r.rest = r.rest[1:]
			r.commandName()
		} else {
			r.argument()
		}
		r.argument()
	default:
		r.symbol(name)
	}
}

func (r *latexReader) symbol(name string) {
	const accents, marks = "'`^\"~=.cvuHkr", "\u0301\u0300\u0302\u0308\u0303\u0304\u0307\u0327\u030c\u0306\u030b\u0328\u030a"
	const symbols = " ss=ß o=ø O=Ø l=ł L=Ł ae=æ AE=Æ oe=œ aa=å AA=Å i=i euro=€ texteuro=€ pounds=£ pm=± times=× leq=≤ le=≤ geq=≥ ge=≥ approx=≈ sim=~" +
		" ldots=… dots=… textendash=– textemdash=— textless=< textgreater=> textdegree=° circ=° checkmark=✓ dagger=† mu=µ alpha=α beta=β sigma=σ LaTeX=LaTeX TeX=TeX "
	switch accent := strings.Index(accents, name); {
	case len(name) == 1 && accent >= 0:
		r.text = append(r.text, norm.NFC.String(r.plainArgument()+string([]rune(marks)[accent]))...)
	case len(name) == 1 && strings.Contains("&%$#_{}", name):
		r.text = append(r.text, name...)
	case len(name) == 1 && strings.Contains(",;: \n", name), name == "quad", name == "qquad", name == "newline":
		r.text = append(r.text, ' ')
	default:
		if _, after, known := strings.Cut(symbols, " "+name+"="); known {
			r.text = append(r.text, after[:strings.IndexByte(after, ' ')]...)
		}
	}
}

func (r *latexReader) environment(name string, begins bool) {
	isTable := slices.Contains([]string{"tabular", "tabularx", "tabulary", "longtable", "supertabular"}, name)
	switch {
	case !isTable:
		r.endParagraph()
		if r.skipOption('[', ']'); begins && name == "minipage" {
			r.argument()
		}
	case begins:
		r.endParagraph()
		// A width may come before the columns' specification.
		if first := r.argument(); strings.Contains(first, "width}") && strings.Count(first, "{") == 1 || name == "tabularx" || name == "tabulary" {
			r.argument()
		}
		if r.tables++; r.tables == 1 {
			r.cell, r.hanging = outline.Cell{}, map[int]int{}
		}
	case r.tables == 1:
		r.endTable()
	case r.tables > 1:
		r.tables--
	}
}

func (r *latexReader) span(down bool) {
	count, err := strconv.Atoi(r.plainArgument())
	r.argument()
	switch {
	case err != nil || count < 1 || r.tables != 1:
	case down:
		r.hanging[len(r.row.Cells)] = count
	default:
		r.cell.Across = uint16(min(count, maxLaTeXSpan) - 1)
	}
}

func (r *latexReader) endParagraph() {
	if r.tables == 0 {
		r.out.Paragraph(r.takeText(), 0)
	}
}

func (r *latexReader) endCell() {
	r.cell.Text = r.takeText()
	column, above := len(r.row.Cells), len(r.rows)-1
	if r.hanging[column] > 0 {
		if r.hanging[column]--; r.cell.Text == "" && above >= 0 {
			r.cell.Text, r.cell.Hanging = r.rows[above].Cell(column).Text, true
		}
	}
	if column < tree.MaxColumns+maxLaTeXSpan {
		r.row.Cells = append(append(r.row.Cells, r.cell), make([]outline.Cell, r.cell.Across)...)
	}
	r.cell = outline.Cell{}
}

func (r *latexReader) endRow() {
	r.endCell()
	r.rows, r.row = append(r.rows, r.row), outline.Row{}
}

func (r *latexReader) endTable() {
	r.endRow()
	r.out.Grid(outline.Grid{Rows: r.rows})
	r.rows, r.tables = nil, 0
}
