package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
)

var (
	words  = strings.Fields("Amber Birch Cedar Delta Ember Fjord Garnet Harbor Indigo Juniper Kestrel Lumen Meadow Nimbus Onyx Prairie Quarry")
	cities = strings.Fields("Akron Boise Camden Dayton Eugene Fresno Gary")
)

// rows writes the records from first up to end. The format takes an employer, a city, a number of workers and a date.
func rows(format string, first, end int) (text string) {
	var out strings.Builder
	for i := first; i < end; i++ {
		employer := ""
		for n := i + len(words); n > 0; n /= len(words) {
			employer += words[n%len(words)] + " "
		}
		fmt.Fprintf(&out, format, employer+"Works", cities[i%len(cities)], 40+i*37%900, fmt.Sprintf("2026-%02d-%02d", 1+i%12, 1+i%28))
	}
	return out.String()
}

func page(body string) []byte {
	return []byte(`<!doctype html><html lang="en"><title>Notices</title><nav><a href="/">Home</a></nav><main><h1>Notices</h1>` + body + "</main>")
}

func tableFrom(first, size int) []byte {
	return page("<table><tr><th>Employer</th><th>City</th><th>Workers</th><th>Date</th></tr>" +
		rows("<tr><td>%s</td><td>%s</td><td>%d</td><td>%s</td></tr>\n", first, first+size) + "</table>")
}

func table(size int) []byte { return tableFrom(0, size) }

const card = `<div class="notice"><h2 class="employer">%s</h2><p class="city">%s</p><p>Workers: <b>%d</b></p><time class="date">%s</time></div>` + "\n"

func cards(size int) []byte { return page("<div>" + rows(card, 0, size) + "</div>") }

func article(size int) []byte {
	return page("<article>" + rows("<p>The firm of <em>%s</em>, which is based in %s, told the state that %d of its workers would leave on %s.</p>\n", 0, size) + "</article>")
}

func jsonArray(size int) []byte {
	return []byte("[" + strings.TrimSuffix(rows(`{"employer":%q,"city":%q,"workers":%d,"date":%q},`, 0, size), ",") + "]")
}

func xml(size int) []byte {
	return []byte(`<?xml version="1.0"?><notices>` + rows("<notice><employer>%s</employer><city>%s</city><workers>%d</workers><date>%s</date></notice>\n", 0, size) + "</notices>")
}

func csv(size int) []byte {
	return []byte("Employer,City,Workers,Date\n" + rows("%s,%s,%d,%s\n", 0, size))
}

func docx(size int) []byte {
	row := "<w:tr>" + strings.Repeat("<w:tc><w:p><w:r><w:t>%v</w:t></w:r></w:p></w:tc>", 4) + "</w:tr>"
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	_, _ = archive.Create("[Content_Types].xml") // a Buffer never fails
	part, _ := archive.Create("word/document.xml")
	fmt.Fprint(part, `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:tbl>`,
		fmt.Sprintf(row, "Employer", "City", "Workers", "Date"), rows(row, 0, size), "</w:tbl></w:body></w:document>")
	_ = archive.Close()
	return file.Bytes()
}

func pdf(size int) []byte {
	const row, rowsEach = "(%v) Tj 240 0 Td (%v) Tj 100 0 Td (%v) Tj 80 0 Td (%v) Tj -420 -14 Td\n", 50
	objects, pages := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"}, []string{}
	for first := 0; first < size; first += rowsEach {
		text := "BT /F 9 Tf 50 750 Td " + fmt.Sprintf(row, "Employer", "City", "Workers", "Date") + rows(row, first, min(size, first+rowsEach)) + "ET"
		objects = append(objects, fmt.Sprintf("<</Length %d>>stream\n%s\nendstream", len(text), text),
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>", len(objects)+1))
		pages = append(pages, fmt.Sprintf("%d 0 R", len(objects)))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), strings.Join(pages, " "))
	file, index := []byte("%PDF-1.4\n"), fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index = fmt.Appendf(index, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", index, len(objects)+1, len(file))
}
