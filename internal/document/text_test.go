package document

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

var textTests = []struct{ name, file, body, want string }{
	{"semicolons and decimal commas", "a", "Name;Price;Tax\nBolt;1,5;0,2\nNut;2,5;0,4\n", "[Name|Price|Tax]\nBolt|1,5|0,2\nNut|2,5|0,4"},
	{"tabs and bare carriage returns", "a.xls", "Name\tN\rBolt, small\t1\rNut\t2", "[Name|N]\nBolt, small|1\nNut|2"},
	{"stated separator", "a.csv", "sep=;\nName;N\na,b;1\n", "[Name|N]\na,b|1"},
	{"guarded zeros", "a.csv", "Zip,N\n=\"007\",1\n", "[Zip|N]\n007|1"},
	{"one column", "a.csv", "Name\nBolt\nNut\n", "[Name]\nBolt\nNut"},
	{"no header", "a.csv", "Bolt,1\nNut,2\nPin,3\n", "[]\nBolt|1\nNut|2\nPin|3"},
	{"words alone", "a.csv", "Name,City\nAnn,Erie\nBob,Reno\n", "[Name|City]\nAnn|Erie\nBob|Reno"},
	{"years as labels", "a.csv", "Land,2020,2021\nChad,5,6\nMali,7,8\n", "[Land|2020|2021]\nChad|5|6\nMali|7|8"},
	{"dates as labels", "a.csv", "Land,1/22/20,1/23/20\nChad,5,6\nMali,7,8\n", "[Land|1/22/20|1/23/20]\nChad|5|6\nMali|7|8"},
	{"first record without its number", "a.csv", "Name,City,N\nBolt,Erie,pending\nNut,Reno,2\nPin,Ames,3\nCog,Troy,4\n", "[Name|City|N]\nBolt|Erie|pending\nNut|Reno|2\nPin|Ames|3\nCog|Troy|4"},
	{"title, preamble, gaps, repeated header and notes", "a.csv",
		"Notices,,\nPrinted:,3 May 2021,\n\nName,City,N\nBolt,Erie,1\n,,\nName,City,N\nNut,Reno,2\n\nSource: the state,,\n",
		"# Notices\nPrinted: 3 May 2021\n[Name|City|N]\nBolt|Erie|1\nNut|Reno|2\nSource: the state"},
	{"stacked header", "a.csv", ",Men,,Women,\nLand,N,Share,N,Share\nChad,1,2,3,4\nMali,5,6,7,8\n", "[Land|Men N|Men Share|Women N|Women Share]\nChad|1|2|3|4\nMali|5|6|7|8"},
	{"sections and subtotals", "a.csv", "Name,City,N\nNorth,,\nBolt,Erie,1\nNut,Reno,2\nSubtotal,,3\nSouth,,\nPin,Ames,4\nSubtotal,,4\nGrand total,,7\n",
		"[Name|City|N]\n§ North\nBolt|Erie|1\nNut|Reno|2\n§ South\nPin|Ames|4\n= Subtotal||3\n= Subtotal||4\n= Grand total||7"},
	{"records with only a first cell", "a.csv", "Name,City,N\nBolt,Erie,1\nNut,,\nPin,Ames,4\n", "[Name|City|N]\nBolt|Erie|1\nNut||\nPin|Ames|4"},
	{"losses in brackets", "a.csv", "Name,N\nBolt,90\nNut,(20)\nPin,5\nTotal,75\n", "[Name|N]\nBolt|90\nNut|(20)\nPin|5\n= Total|75"},
	{"total that disagrees", "a.csv", "Name,N\nBolt,1\nNut,2\nTotal,9\n", "[Name|N]\nBolt|1\nNut|2\n= Total|9\n? a total of 9 disagrees with its rows, which add up to 3 (row 4)"},
	{"total without a label, and an average", "a.csv", "Name,N,Rate\nBolt,1,2.5\nNut,2,3.5\n,3,3.1\n", "[Name|N|Rate]\nBolt|1|2.5\nNut|2|3.5\n= |3|3.1"},
	{"total first", "a.csv", "Land,N\nTotal,3\nChad,1\nMali,2\n", "[Land|N]\nChad|1\nMali|2\n= Total|3"},
	{"company named Total", "a.csv", "Name,City,N\nBolt,Erie,10\nNut,Ames,4\nTotal Wine,Reno,70\n", "[Name|City|N]\nBolt|Erie|10\nNut|Ames|4\nTotal Wine|Reno|70"},
	{"two tables", "a.csv", "Name,N\nBolt,1\nNut,2\n\nBy city\nCity,Plants,Jobs\nErie,3,4\n", "[Name|N]\nBolt|1\nNut|2\n# By city\n[City|Plants|Jobs]\nErie|3|4"},
	{"numbered columns", "a.csv", "Name,City,N\n(1),(2),(3)\nBolt,Erie,1\nNut,Reno,2\n", "[Name|City|N]\nBolt|Erie|1\nNut|Reno|2"},
	{"one list in two columns", "a.csv", "Name,N,,Name,N\nBolt,1,,Pin,3\nNut,2,,,\n", "[Name|N]\nBolt|1\nNut|2\nPin|3"},
	{"comma without quotes", "a.csv", "Name,N\nBolt,1\nNut, Inc,2\nPin,3\n",
		"[Name|N|]\nBolt|1|\nNut|Inc|2\nPin|3|\n? row 3 has 3 cells under a header of 2, so a separator in it may lack its quotes"},
	{"inches", "a.csv", "Name,N\n5\" bolt,1\nNut,2\n", "[Name|N]\n5\" bolt|1\nNut|2"},
	{"cut short", "a.csv", "Name,City,N\nBolt,Erie,1\nNut,Re", "[Name|City|N]\nBolt|Erie|1\nNut|Re|\n? the file stops within row 3"},
	{"prose", "a.txt", "Dear all, the plant shuts.\n\nWe are sorry.\nCall us, or write, soon.\n", "Dear all, the plant shuts.\nWe are sorry. Call us, or write, soon."},
	{"fixed width", "a.txt", "Name        City      Jobs\n----------  --------  ----\nBolt Works  Erie        12\nNut         San Juan  1200\nPin                      3\n",
		"[Name|City|Jobs]\nBolt Works|Erie|12\nNut|San Juan|1200\nPin||3"},
	{"a database's shell", "a.txt", " name | n \n------+---\n Bolt | 1\n Nut  | 2\n", "[name|n]\nBolt|1\nNut|2"},
	{"Markdown", "a", "# Parts\n\nIn *stock*.\n\n| Name | N |\n|---|--:|\n| Bolt | 1 |\n", "# Parts\nIn stock.\n[Name|N]\nBolt|1"},
	{"LaTeX", "a", `\documentclass{article}\title{Caf\'e}\begin{document}\section{Costs} Up 5\% % a remark
\begin{table}[h]\caption{Parts}\begin{tabular}{l|p{2cm}rr}\toprule
 & & \multicolumn{2}{c}{Price} \\ \cmidrule(lr){3-4} Kind & Name & Net & Gross \\ \midrule
\multirow{2}{*}{Steel} & \textbf{R\&D} & $-1.5$ & 2$^1$ \\[2pt] & Nut & 3 & 4 \\ \bottomrule
\end{tabular}\end{table}\end{document}`, "# Café\n# Costs\nUp 5%\n# Parts\n[Kind|Name|Price Net|Price Gross]\nSteel|R&D|-1.5|2 (1)\nSteel|Nut|3|4"},
}

func TestTextFiles(t *testing.T) {
	for _, test := range textTests {
		t.Run(test.name, func(t *testing.T) { expect(t, parse(t, file(test.file, "", []byte(test.body))), test.want) })
	}
}

func TestUnclosedQuoteIsADoubt(t *testing.T) {
	if got := sketch(parse(t, file("a.csv", "", []byte("Name,N\nBolt,1\n\"Nut,2\nPin,3\n")))); !strings.Contains(got, "? a quote on line 3 is not closed") {
		t.Errorf("got\n%s", got)
	}
}

func TestToldByContent(t *testing.T) {
	for _, test := range []struct {
		file, contentType, body string
		want                    tree.Kind
	}{
		{"a.csv", "text/csv", "<html><p>Sign in", tree.HTML},
		{"a.pdf", "application/pdf", `{"error": "gone"}`, tree.JSON},
		{"a", "text/html", "Name,N\nBolt,1\nNut,2\n", tree.Document},
		{"a", "text/plain", "Warning: slow, query\n<!DOCTYPE html><p>Hello, you", tree.HTML},
		{"a", "text/html", "Hello <b>you</b>", tree.HTML},
		{"a", "", "[Name],[N]\nBolt,1\n", tree.Document},
		{"a", "", "\xff\xfe<\x00p\x00>\x00a\x00", tree.HTML},
	} {
		if doc := parse(t, file(test.file, test.contentType, []byte(test.body))); doc.Kind != test.want || doc.URL != "file:///"+test.file {
			t.Errorf("%q: got %s at %q, want %s", test.body, doc.Kind, doc.URL, test.want)
		}
	}
}

func TestCellsAreNamedAsInASpreadsheet(t *testing.T) {
	doc := parse(t, file("a.csv", "", []byte("Title\n\nName,,City,N\n\"Bolt\nWorks\",,Erie,1\nNut,,Reno,2\n")))
	if got := originOf(doc, "2"); got.Cell != "D5" {
		t.Errorf("got %+v, want D5", got)
	}
}

func TestPackedFiles(t *testing.T) {
	content := "Name,N\n" + strings.Repeat("Bolt,1\n", 2)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	fmt.Fprint(writer, content)
	writer.Close()
	for _, body := range [][]byte{packed.Bytes(), zipOf(t, "../parts.csv", content)} {
		expect(t, parse(t, file("a", "", body)), "[Name|N]\nBolt|1\nBolt|1")
		var blocked *page.Blocked
		if _, err := (&Parser{MaxUnpacked: 10}).Parse(t.Context(), file("a", "", body)); !errors.As(err, &blocked) || blocked.Cause != page.TooLarge {
			t.Errorf("past the limit: got %v", err)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, test := range textTests {
		f.Add(test.file, test.body)
	}
	f.Fuzz(func(t *testing.T, name, body string) {
		if formatOf([]byte(body)) != unknown {
			t.Skip()
		}
		survive(t, file(name, "", []byte(body)))
	})
}

func BenchmarkCSV(b *testing.B) {
	source := file("a.csv", "", []byte("Name,City,Date,Jobs,Amount\n"+strings.Repeat("\"Bolt, Inc\",Erie,2021-03-04,12,1234.50\n", 200_000)))
	for b.Loop() {
		parse(b, source)
	}
}
