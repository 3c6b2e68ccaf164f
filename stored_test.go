package reweave_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/store/storetest"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

var storeAs = flag.String("store", "", "write testdata/stored/`RELEASE` with this build")

const (
	storedURL     = "https://example.org/notices"
	storedArchive = "https://archive.example.org/"
	storedTargets = `ohio:
  url: ` + storedURL + `
  fields: [{name: employer, key: true}, city, "workers:int", "filed:date"]
  schedule: "0 6 * * 1-5"
`
	tornPage = `<table><tr><th>Plant city<th>Head office city<tr><td>Akron<td>Cleveland<tr><td>Lima<td>Columbus<tr><td>Kent<td>Toledo</table>`
)

// month is a site that shows one of the example pages. Its sitemap lists January's and February's.
type month struct{ name string }

func (m *month) Fetch(_ context.Context, request page.Request) (*page.Page, error) {
	name := m.name
	if archived, ok := strings.CutPrefix(request.URL, storedArchive); ok && archived == "sitemap.txt" {
		return &page.Page{Header: http.Header{}, Body: []byte(storedArchive + "2026-01\n" + storedArchive + "2026-02\n")}, nil
	} else if ok {
		name = archived
	}
	body, err := os.ReadFile("examples/notices/" + name + ".html")
	return &page.Page{Header: http.Header{}, Body: body}, err
}

func sure[T any](value T, err error) T {
	check(err)
	return value
}

func openStored(folder, database string, site *month) (*reweave.Engine, *reweave.Target) {
	options := reweave.Options{DB: database, HTTP: reweave.HTTPOptions{Delay: reweave.NoDelay}, NoRender: true, Drivers: map[string]page.Driver{page.HTTP: site}}
	return sure(reweave.New(options)), sure(reweave.LoadTargets(filepath.Join(folder, "targets.yaml")))[0]
}

// crawlArchive returns how the pass ended.
func crawlArchive(ctx context.Context, engine *reweave.Engine) (status *reweave.CrawlStatus) {
	request := reweave.CrawlRequest{Progress: func(s *reweave.CrawlStatus) { status = s }}
	request.Schema, request.Crawl.Sitemaps = sure(reweave.Fields("employer", "workers:int")), []string{storedArchive + "sitemap.txt"}
	for _, err := range engine.Crawl(ctx, request) {
		check(err)
	}
	return status
}

func writeStored(t *testing.T, folder string) {
	check(os.Mkdir(folder, 0o777))
	check(os.WriteFile(filepath.Join(folder, "targets.yaml"), []byte(storedTargets), 0o666))
	server, file := storetest.Postgres(t), filepath.Join(folder, "reweave.sqlite")
	fillStored(t.Context(), folder, server)
	check(os.WriteFile(filepath.Join(folder, "postgres.sql"), storetest.Dump(t, server), 0o666))
	fillStored(t.Context(), folder, file)
	check(os.Remove(file + "-lock"))
}

// fillStored leaves a target that was polled through a redesign, its recipe, an open review and a crawl.
func fillStored(ctx context.Context, folder, database string) {
	site := &month{}
	engine, target := openStored(folder, database, site)
	crawlArchive(ctx, engine)
	check(engine.SaveTarget(ctx, target))
	var run *reweave.Run
	for _, site.name = range []string{"2026-01", "2026-03"} {
		run = sure(engine.Poll(ctx, target))
	}
	check(os.WriteFile(filepath.Join(folder, "recipe.json"), sure(sure(engine.ExportRecipe(ctx, run.Recipe.ID, 0)).Marshal()), 0o666))
	torn := reweave.Source{Location: "https://example.net/plants", Content: []byte(tornPage)}
	sure(engine.Extract(ctx, reweave.Request{Source: torn, Schema: sure(reweave.Fields("city"))}))
	check(engine.Close())

}

func TestWhatWasStoredByEachReleaseStillWorks(t *testing.T) {
	if *storeAs != "" {
		writeStored(t, "testdata/stored/"+*storeAs)
	}
	for _, path := range sure(filepath.Glob("testdata/stored/*/*.sql*")) {
		t.Run(path, func(t *testing.T) {
			ctx, folder, site := t.Context(), t.TempDir(), &month{"2026-03"}
			check(os.CopyFS(folder, os.DirFS(filepath.Dir(path))))
			database := filepath.Join(folder, filepath.Base(path))
			if filepath.Ext(path) == ".sql" {
				database = storetest.Restore(t, sure(os.ReadFile(path)))
			}
			engine, target := openStored(folder, database, site)
			defer engine.Close()
			holds := func(what string, got any, want string) {
				t.Helper()
				if text := fmt.Sprint(got); !strings.Contains(text, want) {
					t.Errorf("%s: got %.300s, want %s", what, text, want)
				}
			}

			holds("the saved target", sure(engine.Target(ctx, "ohio")).URLs, storedURL)
			var kinds []any
			for change, err := range engine.Changes(ctx, "ohio", reweave.Query{}) {
				kinds = append(kinds, sure(change, err).Kind)
			}
			holds("its changes", kinds, "[added added added added added added removed removed removed]")
			for tracked, err := range engine.Records(ctx, "ohio", reweave.Query{}) {
				holds("a record's page", string(sure(engine.RecordPage(ctx, "ohio", sure(tracked, err).ID)).Body), "March 2026")
			}
			run := sure(engine.Poll(ctx, target))
			holds("the same page again", []any{run.Status, run.Records, run.Added, run.Amended, run.Removed}, "[validated 3 0 0 0]")
			site.name = "2026-02"
			run = sure(engine.Poll(ctx, target))
			holds("a page of the first design", []any{run.Status, run.Action, run.Recipe.Version, run.Added}, "[validated reused 1 3]")

			review, guess, err := engine.Review(ctx, sure(engine.Reviews(ctx))[0].ID)
			holds("the open review", sure(guess, err).Status, string(record.NeedsReview))
			check(engine.Accept(ctx, review.ID))

			if filepath.Base(filepath.Dir(path)) != "0.1" { // which has no crawl
				next := crawlArchive(ctx, engine)
				holds("the crawl's next pass", []any{next.Pass, next.Outcomes, next.Changes}, "[2 map[validated:2] map[]]")
			}

			exported := sure(recipe.Parse(sure(os.ReadFile(filepath.Join(folder, "recipe.json")))))
			result := sure(engine.Extract(ctx, reweave.Request{Source: reweave.At("examples/notices/2026-03.html"), Recipe: exported}))
			holds("the exported recipe", result.Records, "{employer Tamarack Textiles} {city Canton} {workers 220}")
		})
	}
}
