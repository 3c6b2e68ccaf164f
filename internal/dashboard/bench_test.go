package dashboard_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reweave/reweave"
)

// BenchmarkPages asks a server for each page, with 500 targets and a million records. One target has half of them.
func BenchmarkPages(b *testing.B) {
	const targets, pageRows, largePages = 500, 1000, 501
	f := newFixture(b)
	fill := func(address string, page int) {
		var rows strings.Builder
		rows.WriteString("<table><tr><th>Employer<th>Town<th>Workers<th>Filed")
		for i, n := range notices(0, pageRows) {
			fmt.Fprintf(&rows, "<tr><td>%s %d<td>%s<td>%d<td>%s", n.Employer, page*pageRows+i, n.Town, n.Workers, n.Filed.Format(time.DateOnly))
		}
		f.sites.pages.Store(address, rows.String())
	}
	for n := range targets - 1 {
		address := fmt.Sprintf("https://site%d.example/notices", n)
		fill(address, 0)
		f.pollAt(f.watch(fmt.Sprint("site-", n), address), 0)
	}
	large := f.watch("large", "https://large.example/0")
	for page := 1; page < largePages; page++ {
		large.URLs = append(large.URLs, fmt.Sprint("https://large.example/", page))
	}
	for page, address := range large.URLs {
		fill(address, page)
	}
	f.pollAt(large, 0)
	f.get("/").has(http.StatusOK, "<b>500</b>", "<b>1,000,000</b>")
	var recordID string
	for r, err := range f.engine.Records(b.Context(), "large", reweave.Query{Limit: 1}) {
		recordID = must(r, err).ID
	}

	for _, page := range []option{
		{"targets", "/"}, {"targets-search", "/?q=site49"}, {"recipes", "/recipes"},
		{"records", "/targets/large"}, {"records-last-page", "/targets/large?after=50"}, {"record", "/targets/large/records/" + recordID},
		{"records-search-common", "/targets/large?q=kestrel"}, {"records-search-none", "/targets/large?q=nowhere"},
		{"changes", "/targets/large/changes"}, {"changes-search-none", "/targets/large/changes?q=nowhere"},
		{"download-csv", "/targets/large/download?format=csv"},
	} {
		b.Run(page.name, func(b *testing.B) {
			for b.Loop() {
				response := must(f.client.Get(f.server.URL + page.path))
				must(io.Copy(io.Discard, response.Body))
				if response.Body.Close(); response.StatusCode != http.StatusOK {
					b.Fatal(response.Status)
				}
			}
		})
	}
}
