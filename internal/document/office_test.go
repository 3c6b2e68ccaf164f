package document

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func saved(t testing.TB, book *excelize.File, options ...excelize.Options) []byte {
	var body bytes.Buffer
	must(t, book.Write(&body, options...))
	return body.Bytes()
}

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	day := time.Date(2021, time.March, 4, 0, 0, 0, 0, time.UTC)
	_, second := book.NewSheet("South")
	_, hidden := book.NewSheet("Lists")
	must(t, second, hidden, book.SetSheetVisible("Lists", false), book.SetCellValue("Lists", "A1", "secret"),
		book.SetCellValue("Sheet1", "B1", "Notices"), book.MergeCell("Sheet1", "B1", "E1"),
		book.SetSheetRow("Sheet1", "B3", &[]any{"Name", "City", "Notice\ndate", "Rate"}),
		book.SetSheetRow("Sheet1", "B4", &[]any{"Bolt", "Erie", day, 1.234}),
		book.SetSheetRow("Sheet1", "B5", &[]any{"Nut", nil, day, 2}), book.MergeCell("Sheet1", "C4", "C5"),
		book.SetCellHyperLink("Sheet1", "B4", "https://example.org/bolt", "External"),
		book.SetSheetRow("South", "A1", &[]any{"City", "Name", "Notice date", "Rate"}),
		book.SetSheetRow("South", "A2", &[]any{"Reno", "Pin", day, 3}))
	doc := parse(t, file("a", "text/html", saved(t, book)))
	expect(t, doc, "# Notices\n[Name|City|Notice date|Rate]\nBolt|Erie|2021-03-04|1.234\nNut|Erie|2021-03-04|2\nPin|Reno|2021-03-04|3")
	for text, want := range map[string]tree.Origin{"1.234": {Sheet: "Sheet1", Cell: "E4"}, "Reno": {Sheet: "South", Cell: "A2"}, "3": {Sheet: "South", Cell: "D2"}} {
		if got := originOf(doc, text); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
	first := doc.Grid(tree.Find(doc.Root, atom.Table)).Rows[1]
	if !tree.IsNumber(first.Cell(3)) || tree.Attr(tree.Find(first.Node, atom.A), "href") != "https://example.org/bolt" {
		t.Error("the first record has lost its number mark or its link")
	}
}

func TestNumberFormats(t *testing.T) {
	for _, test := range []struct {
		format string
		value  float64
		want   string
	}{
		{`d\.m\.yy`, 44259, "2021-03-04"},
		{"[$-409]mmmm d, yyyy", 44259.5, "2021-03-04"},
		{"yyyy-mm-dd hh:mm", 44259.5, "2021-03-04 12:00:00"},
		{"h:mm AM/PM", 0.75, "18:00:00"},
		{"[h]:mm", 1.5, "36:00:00"},
		{`#,##0 "days"`, 44259, "44259"},
		{"[Red]0.0", 1.2345, "1.2345"},
		{"0.0%", 0.07, "7%"},
		{"00000", 501, "00501"},
		{"General", 0.30000000000000004, "0.3"},
		{"0.00E+00", 1e21, "1000000000000000000000"},
		{"m/d/yy", 99, "99"},
	} {
		book := excelize.NewFile()
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &test.format})
		must(t, err, book.SetSheetCol("Sheet1", "A1", &[]any{"Value", test.value}), book.SetCellStyle("Sheet1", "A2", "A2", style))
		expect(t, parse(t, file("a", "", saved(t, book))), "# Sheet1\n[Value]\n"+test.want)
	}
}

func TestOldWorkbook(t *testing.T) {
	body, err := os.ReadFile("testdata/notices.xls")
	must(t, err)
	// The note runs over several records, and turns from one byte a character to two.
	note := "Note: " + strings.Repeat("é", 6000) + strings.Repeat("ł", 3000) + "."
	expect(t, parse(t, file("a", "", body)), "# Notices\n[Name|Date|Jobs|Rate]\nŁódź Works|2021-03-04|40|1.234\nBolt|2021-12-31|-7|0.25\n"+note)
}

const wordBody = `<w:document xmlns:w="w"><w:body>
<w:p><w:pPr><w:pStyle w:val="Titre1"/></w:pPr><w:r><w:t>Notices</w:t></w:r></w:p>
<w:p><w:r><w:t xml:space="preserve">R&amp;D is </w:t></w:r><w:del><w:r><w:delText>not</w:delText></w:r></w:del><w:r><w:t>cut.</w:t></w:r></w:p>
<w:tbl><w:tr><w:tc><w:p><w:r><w:t>City</w:t></w:r></w:p></w:tc><w:tc><w:p><w:r><w:t>Jo</w:t></w:r><w:r><w:t>bs</w:t></w:r></w:p></w:tc></w:tr>
<w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr><w:p><w:r><w:t>North</w:t></w:r></w:p></w:tc></w:tr>
<w:tr><w:tc><w:tcPr><w:vMerge w:val="restart"/></w:tcPr><w:p><w:r><w:t>Erie</w:t></w:r></w:p></w:tc><w:tc><w:p><w:r><w:t>4</w:t></w:r></w:p></w:tc></w:tr>
<w:tr><w:tc><w:tcPr><w:vMerge/></w:tcPr><w:p/></w:tc><w:tc><w:p><w:r><w:t>5</w:t></w:r></w:p></w:tc></w:tr></w:tbl>
</w:body></w:document>`

func wordFile(t testing.TB, body string) []byte {
	return zipOf(t, "word/document.xml", body,
		"word/_rels/document.xml.rels", `<Relationships><Relationship Id="1" Type="r/styles" Target="styles.xml"/></Relationships>`,
		"word/styles.xml", `<styles><style styleId="Titre1"><name val="heading 1"/></style></styles>`)
}

func TestWord(t *testing.T) {
	expect(t, parse(t, file("a", "", wordFile(t, wordBody))), "# Notices\nR&D is cut.\n[City|Jobs]\n§ North\nErie|4\nErie|5")
}

func TestARaisedNoteDoesNotJoinItsNumber(t *testing.T) {
	const run = `<w:r><w:rPr><w:vertAlign w:val="%s"/></w:rPr><w:t>%s</w:t></w:r>`
	word := "<w:p>" + fmt.Sprintf(run+run+"<w:r><w:t>, 7</w:t></w:r>", "baseline", "480", "superscript", "3") + "</w:p>"
	expect(t, parse(t, file("a", "", wordFile(t, word))), "480³, 7")

	book := excelize.NewFile()
	must(t, book.SetCellValue("Sheet1", "A1", "Jobs"), book.SetCellRichText("Sheet1", "A2", []excelize.RichTextRun{
		{Text: "480"}, {Text: "3", Font: &excelize.Font{VertAlign: "superscript"}}, {Text: ", 7"},
	}))
	expect(t, parse(t, file("a", "", saved(t, book))), "# Sheet1\n[Jobs]\n480³, 7")
}

func sheetFile(t testing.TB, sheet string) []byte {
	return zipOf(t, "xl/workbook.xml", `<workbook><workbookPr date1904="1"/><sheets><sheet name="A" id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="1" Target="/xl/a.xml"/><Relationship Id="2" Type="r/styles" Target="s.xml"/></Relationships>`,
		"xl/s.xml", `<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>`, "xl/a.xml", sheet)
}

const terseSheet = `<x:worksheet><x:row><x:c t="inlineStr"><x:is><x:t>Day</x:t></x:is></x:c><x:c t="str"><x:v>Due</x:v></x:c></x:row>
<x:row><x:c s="1"><x:v>42797</x:v></x:c><x:c><x:f>A2+1</x:f></x:c></x:row><x:mergeCell ref="C1:D2"/></x:worksheet>`

func TestSheetFromAScript(t *testing.T) {
	expect(t, parse(t, file("a", "", sheetFile(t, terseSheet))),
		"# A\n[Day|Due]\n2021-03-04|\n? the formula in B2 was saved without its result; open the file in a spreadsheet and save it again")
}

func TestUnreadableFiles(t *testing.T) {
	old, err := os.ReadFile("testdata/notices.xls")
	must(t, err)
	whole := saved(t, excelize.NewFile())
	for name, test := range map[string]struct {
		body []byte
		want string
	}{
		"half an XLSX":   {whole[:len(whole)/2], "damaged or cut short"},
		"half an XLS":    {old[:len(old)/2], "damaged or cut short"},
		"half a sheet":   {sheetFile(t, terseSheet[:100]), "damaged"},
		"half a DOCX":    {wordFile(t, wordBody[:400]), "damaged"},
		"password":       {saved(t, excelize.NewFile(), excelize.Options{Password: "x"}), "encrypted"},
		"vast and empty": {sheetFile(t, "<a>"+strings.Repeat(`<row><c r="ZZZZ1"><v>1</v></c></row>`, 9)+"</a>"), "too_large"},
		"many files":     {zipOf(t, "a.csv", "", "b.csv", ""), "zip archive of 2 files"},
		"picture":        {[]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"), "image/png"},
	} {
		if _, err := new(Parser).Parse(t.Context(), file("a", "", test.body)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}

func FuzzOfficeXML(f *testing.F) {
	f.Add(wordBody)
	f.Add(terseSheet)
	f.Fuzz(func(t *testing.T, part string) {
		for _, body := range [][]byte{wordFile(t, part), sheetFile(t, part)} {
			survive(t, file("a", "", body))
		}
	})
}

func FuzzXLS(f *testing.F) {
	body, err := os.ReadFile("testdata/notices.xls")
	must(f, err)
	f.Add(body)
	f.Fuzz(func(t *testing.T, body []byte) {
		if formatOf(body) != compound {
			t.Skip()
		}
		survive(t, file("a", "", body))
	})
}

func BenchmarkXLSX(b *testing.B) {
	book := excelize.NewFile()
	rows, err := book.NewStreamWriter("Sheet1")
	must(b, err, rows.SetRow("A1", []any{"Ref", "Name", "City", "Date", "Jobs", "Amount", "Kind", "Trade", "Zip", "Note"}))
	for i := range 200_000 {
		day := time.Date(2020, time.January, 1+i%900, 0, 0, 0, 0, time.UTC)
		must(b, rows.SetRow(tree.CellName(0, i+2), []any{i, fmt.Sprint("Bolt Works ", i), "Erie", day, i % 999, float64(i) / 8, "Layoff", "Steel", "16501", "None"}))
	}
	must(b, rows.Flush())
	source := file("a", "", saved(b, book))
	for b.Loop() {
		parse(b, source)
	}
}
