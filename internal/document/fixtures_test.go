package document

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

func file(name, contentType string, body []byte) *page.Page {
	return &page.Page{FinalURL: "file:///" + name, Header: http.Header{"Content-Type": {contentType}}, Body: body}
}

func parse(t testing.TB, source *page.Page) *tree.Doc {
	t.Helper()
	var parser Parser
	defer parser.Close()
	doc, err := parser.Parse(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// survive reads a file that may be refused, but must cause no fault.
func survive(t *testing.T, source *page.Page) {
	if doc, err := new(Parser).Parse(t.Context(), source); err == nil {
		sketch(doc)
	} else if strings.Contains(err.Error(), "a fault in reweave") {
		t.Fatal(err)
	}
}

// sketch writes a document as the learner sees it: a line for each heading, paragraph, header and row.
func sketch(doc *tree.Doc) string {
	var lines []string
	tree.Walk(doc.Root, func(n *html.Node) bool {
		switch {
		case tree.HeadingLevel(n) > 0:
			lines = append(lines, "# "+tree.Text(n))
		case n.DataAtom == atom.P:
			lines = append(lines, tree.Text(n))
		case n.DataAtom == atom.Table:
			lines = append(lines, sketchTable(doc.Grid(n))...)
			if doubt := doc.Doubts[n]; doubt != "" {
				lines = append(lines, "? "+doubt)
			}
		default:
			return true
		}
		return false
	})
	return strings.Join(lines, "\n")
}

func sketchTable(grid *tree.Grid) []string {
	lines := []string{"[" + strings.Join(grid.Labels, "|") + "]"}
	for _, row := range grid.Rows {
		var cells []string
		for _, cell := range row.Cells {
			cells = append(cells, tree.Span{First: cell, Last: cell}.Text())
		}
		if mark, shown := map[tree.RowKind]string{tree.BodyRow: "", tree.SectionRow: "§ ", tree.FooterRow: "= "}[row.Kind]; shown {
			lines = append(lines, mark+strings.Join(cells, "|"))
		}
	}
	return lines
}

func expect(t *testing.T, doc *tree.Doc, want string) {
	t.Helper()
	if got, want := sketch(doc), strings.TrimSpace(want); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// originOf returns the place of the first text that reads so.
func originOf(doc *tree.Doc, text string) tree.Origin {
	for n := range doc.Root.Descendants() {
		if n.Type == html.TextNode && n.Data == text {
			return doc.OriginOf(n)
		}
	}
	return tree.Origin{}
}

// zipOf packs names and contents, given in turns.
func zipOf(t testing.TB, parts ...string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(parts); i += 2 {
		part, err := archive.Create(parts[i])
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(part, parts[i+1])
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

// pdfOf makes a PDF of A4 pages from their content streams. The fonts are /R and /B.
func pdfOf(trailer string, pages ...string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", ""}
	kids := ""
	for _, content := range pages {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents %d 0 R/Resources<</Font<<"+
			"/R<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/B<</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold>>>>>>>>", len(objects)+2),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), kids)
	out, table := []byte("%PDF-1.4\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(out))
		out = fmt.Appendf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	size := len(objects) + 1
	return fmt.Appendf(out, "xref\n0 %d\n%strailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n", size, table, size, trailer, len(out))
}

func textAt(font string, size, x, y float64, text string) string {
	return fmt.Sprintf("BT /%s %g Tf %g %g Td (%s) Tj ET\n", font, size, x, y, text)
}

// drawTable draws rows of "a|b|c" from the height top down, cell by cell. A "~" wraps a cell, and a leading "*" makes a row bold.
func drawTable(top float64, edges []float64, ruled bool, rows ...string) string {
	const size, leading, padding = 9, 11, 4
	var content strings.Builder
	for _, row := range rows {
		font, height := "R", 0.0
		if rest, bold := strings.CutPrefix(row, "*"); bold {
			font, row = "B", rest
		}
		for c, cell := range strings.Split(row, "|") {
			for i, line := range strings.Split(cell, "~") {
				content.WriteString(textAt(font, size, edges[c]+padding, top-leading*float64(i+1), line))
				height = max(height, leading*float64(i+1)+padding)
			}
		}
		top -= height
		for c := 0; c+1 < len(edges) && ruled; c++ {
			fmt.Fprintf(&content, "%g %g %g %g re S\n", edges[c], top, edges[c+1]-edges[c], height)
		}
	}
	return content.String()
}
