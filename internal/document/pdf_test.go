package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os/exec"
	"strings"
	"testing"

	"github.com/reweave/reweave/page"
)

var (
	edges   = []float64{50, 200, 300, 380, 440}
	notices = []string{"*Company|City|Notice~date|Jobs", "Bolt and Rivet~Works|Erie|03/04/2021|1,200", "Crane Foods|San Juan|05/16/2021|40", "Delta Mills|Reno|07/28/2021|315"}
)

const (
	noticesHeader = "[Company|City|Notice date|Jobs]\n"
	noticesRows   = "Bolt and Rivet Works|Erie|03/04/2021|1,200\nCrane Foods|San Juan|05/16/2021|40\nDelta Mills|Reno|07/28/2021|315"
)

func TestPDFLayouts(t *testing.T) {
	title, folio := textAt("B", 18, 50, 800, "Notices"), func(n int) string { return textAt("R", 9, 280, 30, fmt.Sprintf("Page %d of 2", n)) }
	for _, ruled := range []bool{true, false} {
		table := drawTable(760, edges, ruled, notices...)
		next := func(rows ...string) string { return title + drawTable(760, edges, ruled, rows...) + folio(2) }
		for name, test := range map[string]struct {
			pages []string
			want  string
		}{
			"wrapped cells": {[]string{table}, noticesHeader + noticesRows},
			"sideways":      {[]string{"0 1 -1 0 842 0 cm " + table}, noticesHeader + noticesRows},
			"watermark":     {[]string{table + "BT /B 60 Tf 0.7 0.7 -0.7 0.7 100 640 Tm (DRAFT) Tj ET"}, noticesHeader + noticesRows},
			"repeated header and a total": {
				[]string{title + table + folio(1), next(notices[0], "Elm Paper|Ames|09/01/2021|5", "Total|||1,560")},
				"# Notices\n" + noticesHeader + noticesRows + "\nElm Paper|Ames|09/01/2021|5\n= Total|||1,560",
			},
			"a record cut by the page's end": {
				[]string{title + table + folio(1), next("of Nevada|||", "Elm Paper|Ames|09/01/2021|5", "Fir Tools|Troy|09/02/2021|6")},
				"# Notices\n" + noticesHeader + strings.Replace(noticesRows, "Mills", "Mills of Nevada", 1) + "\nElm Paper|Ames|09/01/2021|5\nFir Tools|Troy|09/02/2021|6",
			},
			"another table next": {
				[]string{table, drawTable(760, edges, ruled, "*County|Seat|First|Last", "Erie|Erie|3|4", "Polk|Ames|5|6")},
				noticesHeader + noticesRows + "\n[County|Seat|First|Last]\nErie|Erie|3|4\nPolk|Ames|5|6",
			},
			"another table right below": {
				[]string{drawTable(760, edges, ruled, append(notices[:4:4], "*County|Seat|First|Last", "Erie|Erie|3|4", "Polk|Ames|5|6")...)},
				noticesHeader + noticesRows + "\n[County|Seat|First|Last]\nErie|Erie|3|4\nPolk|Ames|5|6",
			},
			"a footnote's mark": {
				[]string{table + textAt("R", 6, 399.5, 685.5, "2")},
				noticesHeader + noticesRows + "²",
			},
		} {
			t.Run(fmt.Sprintf("%s, ruled %t", name, ruled), func(t *testing.T) {
				expect(t, parse(t, file("a", "text/html", pdfOf("", test.pages...))), test.want)
			})
		}
	}
}

func TestPDFProseInTwoColumns(t *testing.T) {
	content := textAt("B", 18, 50, 800, "Report")
	var want [2][]string
	for line := range 6 {
		for side, name := range []string{"left", "right"} {
			text := fmt.Sprintf("this is line %d of the column that is on the %s", line, name)
			content, want[side] = content+textAt("R", 10, 50+250*float64(side), 760-12*float64(line), text), append(want[side], text)
		}
	}
	doc := parse(t, file("a", "", pdfOf("", "", content)))
	expect(t, doc, "# Report\n"+strings.Join(want[0], " ")+"\n"+strings.Join(want[1], " "))
	if got := originOf(doc, "Report"); got.Page != 2 {
		t.Errorf("got %+v, want page 2", got)
	}
}

// scanOf returns a PDF that holds only a picture of a page.
func scanOf(t *testing.T, content string) []byte {
	var parser Parser
	defer parser.Close()
	var grey *image.Gray
	must(t, parser.PageImages(t.Context(), file("a", "", pdfOf("", content)), func(encoded []byte) bool {
		picture, err := png.Decode(bytes.NewReader(encoded))
		must(t, err)
		grey = image.NewGray(picture.Bounds())
		draw.Draw(grey, grey.Rect, picture, image.Point{}, draw.Src)
		return true
	}))
	return pdfOf("", fmt.Sprintf("595 0 0 842 0 0 cm BI /W %d /H %d /CS /G /BPC 8 ID %s EI", grey.Rect.Dx(), grey.Rect.Dy(), grey.Pix))
}

func TestScan(t *testing.T) {
	scan := file("a", "", scanOf(t, "1.3 0.013 -0.013 1.3 0 -250 cm "+drawTable(760, edges, true, notices...)))
	t.Run("with tesseract", func(t *testing.T) {
		if _, err := exec.LookPath("tesseract"); err != nil {
			t.Skip(err)
		}
		if got := sketch(parse(t, scan)); !strings.HasPrefix(got, noticesHeader+noticesRows) {
			t.Errorf("got\n%s", got)
		}
	})
	t.Run("without", func(t *testing.T) {
		t.Setenv("PATH", "")
		var parser Parser
		defer parser.Close()
		if _, err := parser.Parse(t.Context(), scan); err == nil || !strings.Contains(err.Error(), "is a scan") || !strings.Contains(err.Error(), "tesseract") {
			t.Errorf("got %v", err)
		}
	})
}

func TestUnreadablePDFs(t *testing.T) {
	parser := Parser{MaxPages: 2}
	defer parser.Close()
	whole := pdfOf("", drawTable(760, edges, true, notices...))
	key := "(" + strings.Repeat("k", 32) + ")"
	for want, body := range map[string][]byte{
		"cut short": whole[:len(whole)/2],
		"damaged":   []byte("%PDF-1.4 nothing else %%EOF"),
		"encrypted": pdfOf("/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O"+key+"/U"+key+">>", ""),
		string(page.TooLarge) + ": the PDF has 3 pages": pdfOf("", "", "", ""),
	} {
		if _, err := parser.Parse(t.Context(), file("a", "", body)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := parser.Parse(ended, file("a", "", whole)); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: got %v", err)
	}
}

func longPDF(pages int, ruled bool) []byte {
	contents := make([]string, pages)
	for p := range contents {
		rows := []string{"*Ref|Company|City|Date|Jobs|Amount|Kind"}
		for r := range 48 {
			rows = append(rows, fmt.Sprintf("%d|Northern Valley Steel and Foods|San Juan|03/04/2021|%d|1,234.50|Permanent layoff", 48*p+r, r))
		}
		contents[p] = drawTable(800, []float64{30, 70, 230, 300, 370, 410, 470, 570}, ruled, rows...)
	}
	return pdfOf("", contents...)
}

func TestLongPDFKeepsItsOrder(t *testing.T) {
	const pages = 17
	lines := strings.Split(sketch(parse(t, file("a", "", longPDF(pages, false)))), "\n")
	if len(lines) != 1+48*pages {
		t.Fatalf("got %d lines", len(lines))
	}
	for i, line := range lines[1:] {
		if !strings.HasPrefix(line, fmt.Sprint(i, "|Northern")) {
			t.Fatalf("row %d is %q", i, line)
		}
	}
}

func BenchmarkPDF(b *testing.B) {
	for name, ruled := range map[string]bool{"ruled": true, "open": false} {
		source := file("a", "", longPDF(100, ruled))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				parse(b, source)
			}
		})
	}
}
