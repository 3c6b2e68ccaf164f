package loop

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// bench is a loop on a real database, and the schema that its pages are read with.
type bench struct {
	testing.TB
	*Loop
	schema schema.Schema
}

func newBench(t testing.TB, fields ...string) *bench {
	t.Helper()
	return benchAt(t, filepath.Join(t.TempDir(), "state.db"), fields...)
}

// benchAt shares nothing with another bench but the database, as a second process would.
func benchAt(t testing.TB, location string, fields ...string) *bench {
	t.Helper()
	s := must(store.Open(t.Context(), location))
	b := &bench{TB: t, Loop: New(s)}
	t.Cleanup(func() {
		if err := b.Close(context.Background()); err != nil {
			t.Error(err)
		}
		_ = s.Close()
	})
	if len(fields) == 0 {
		fields = []string{"employer", "city", "workers:int"}
	}
	b.want(fields...)
	return b
}

func (b *bench) want(fields ...string) {
	b.schema = schema.Schema{}
	for _, field := range fields {
		if err := b.schema.AddField(field); err != nil {
			b.Fatal(err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (b *bench) job(path, body string) Job {
	url := "https://example.org" + path
	p := &page.Page{URL: url, FinalURL: url, Status: http.StatusOK, Header: http.Header{}, Body: []byte(body)}
	return Job{Page: p, Doc: must(tree.Parse(p)), Schema: b.schema, Source: url}
}

func (b *bench) read(path, body string) *record.Result {
	return must(b.Read(b.Context(), b.job(path, body)))
}

// expect reads a page, and checks its status, action and version: "validated reused 1".
func (b *bench) expect(path, body, want string) *record.Result {
	b.Helper()
	result := b.read(path, body)
	got := fmt.Sprint(result.Status, " ", result.Action)
	if result.Recipe != nil {
		got += fmt.Sprint(" ", result.Recipe.Version)
	}
	if got != want {
		b.Fatalf("%s: got %s (%s), want %s", path, got, result.Reason, want)
	}
	return result
}

func (b *bench) expectValue(result *record.Result, field string, want any) {
	b.Helper()
	if len(result.Records) == 0 || result.Records[0].Get(field) != want {
		b.Fatalf("%s of the first record is not %v: %v", field, want, result.Records)
	}
}

func (b *bench) recipes() []*store.Recipe { return must(b.Recipes(b.Context())) }

func (b *bench) expectReviews(want int) []*store.Review {
	b.Helper()
	reviews := must(b.store.OpenReviews(b.Context()))
	if len(reviews) != want {
		b.Fatalf("got %d open reviews, want %d: %+v", len(reviews), want, reviews)
	}
	return reviews
}

func (b *bench) accept(review *store.Review) {
	b.Helper()
	if err := b.Accept(b.Context(), review, must(tree.Parse(must(b.store.Page(b.Context(), &review.Page))))); err != nil {
		b.Fatal(err)
	}
}

type notice struct {
	employer, city string
	workers        int
	filed          string
}

// notices makes up rows, which are the same for the same first number. Their dates read either way round.
func notices(first, count int) []notice {
	names := strings.Fields("Maumee Redbud Tamarack Ironwood Heron Stillwater Harbor Juniper Granite Osprey Walnut")
	trades := []string{"Tool Works", "Dairy Company", "Freight Lines", "Paper Mill", "Castings Inc", "Textile Group", "Glass Works"}
	cities := strings.Fields("Akron Dayton Toledo Canton Lima Kent Marion Lorain Elyria")
	var rows []notice
	for n := first; n < first+count; n++ {
		rows = append(rows, notice{
			names[n%len(names)] + " " + trades[n%len(trades)], cities[n%len(cities)], 40 + n*37%400,
			fmt.Sprintf("%02d/%02d/2026", 1+n%12, 1+(n*5+3)%12),
		})
	}
	return rows
}

func asTable(rows []notice) string {
	var b strings.Builder
	b.WriteString("<title>Notices</title><h1>Layoff notices</h1><table><tr><th>Employer<th>City<th>Workers<th>Filed</tr>")
	for _, n := range rows {
		fmt.Fprintf(&b, "<tr><td>%s<td>%s<td>%d<td>%s</tr>", n.employer, n.city, n.workers, n.filed)
	}
	return b.String() + "</table>"
}

func captioned(caption string, rows []notice) string {
	_, table, _ := strings.Cut(asTable(rows), "<table>")
	return "<table><caption>" + caption + "</caption>" + table
}

func asCards(rows []notice) string {
	var b strings.Builder
	b.WriteString("<title>Notices</title><main><h1>Layoff notices</h1>")
	for _, n := range rows {
		fmt.Fprintf(&b, `<div class="card"><h2 class="employer">%s</h2><p class="city">%s</p><p class="workers">%d</p></div>`, n.employer, n.city, n.workers)
	}
	return b.String() + "</main>"
}

func withoutCities(rows []notice) []notice {
	for i := range rows {
		rows[i].city = ""
	}
	return rows
}

const challenge = `<title>Just a moment...</title><h1>Checking your browser before accessing example.org</h1>
<p>Enable JavaScript and cookies to continue</p><script src="/cdn-cgi/challenge-platform/h/b/orchestrate/chl_page/v1"></script>`
