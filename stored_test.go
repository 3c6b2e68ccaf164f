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
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

var storeAs = flag.String("store", "", "write testdata/stored/`RELEASE` with this build")

const (
	storedURL     = "https://example.org/notices"
	storedTargets = `ohio:
  url: ` + storedURL + `
  fields: [{name: employer, key: true}, city, "workers:int", "filed:date"]
  schedule: "0 6 * * 1-5"
`
	tornPage = `<table><tr><th>Plant city<th>Head office city<tr><td>Akron<td>Cleveland<tr><td>Lima<td>Columbus<tr><td>Kent<td>Toledo</table>`
)

// month is a site that shows one of the example pages.
type month struct{ name string }

func (m *month) Fetch(context.Context, page.Request) (*page.Page, error) {
	body, err := os.ReadFile("examples/notices/" + m.name + ".html")
	return &page.Page{Header: http.Header{}, Body: body}, err
}

func sure[T any](value T, err error) T {
	check(err)
	return value
}

func openStored(folder string, site *month) (*reweave.Engine, *reweave.Target) {
	options := reweave.Options{DB: filepath.Join(folder, "reweave.sqlite"), NoRender: true, Drivers: map[string]page.Driver{page.HTTP: site}}
	return sure(reweave.New(options)), sure(reweave.LoadTargets(filepath.Join(folder, "targets.yaml")))[0]
}

// writeStored leaves a target that was polled through a redesign, its recipe, and an open review.
func writeStored(ctx context.Context, folder string) {
	check(os.Mkdir(folder, 0o777))
	check(os.WriteFile(filepath.Join(folder, "targets.yaml"), []byte(storedTargets), 0o666))
	site := &month{}
	engine, target := openStored(folder, site)
	check(engine.SaveTarget(ctx, target))
	var run *reweave.Run
	for _, site.name = range []string{"2026-01", "2026-03"} {
		run = sure(engine.Poll(ctx, target))
	}
	check(os.WriteFile(filepath.Join(folder, "recipe.json"), sure(sure(engine.ExportRecipe(ctx, run.Recipe.ID, 0)).Marshal()), 0o666))
	torn := reweave.Source{Location: "https://example.net/plants", Content: []byte(tornPage)}
	sure(engine.Extract(ctx, reweave.Request{Source: torn, Schema: sure(reweave.Fields("city"))}))
	check(engine.Close())
	check(os.Remove(filepath.Join(folder, "reweave.sqlite-lock")))
}

func TestWhatWasStoredByEachReleaseStillWorks(t *testing.T) {
	if *storeAs != "" {
		writeStored(t.Context(), "testdata/stored/"+*storeAs)
	}
	for _, release := range sure(os.ReadDir("testdata/stored")) {
		t.Run(release.Name(), func(t *testing.T) {
			ctx, folder, site := t.Context(), t.TempDir(), &month{"2026-03"}
			check(os.CopyFS(folder, os.DirFS("testdata/stored/"+release.Name())))
			engine, target := openStored(folder, site)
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

			exported := sure(recipe.Parse(sure(os.ReadFile(filepath.Join(folder, "recipe.json")))))
			result := sure(engine.Extract(ctx, reweave.Request{Source: reweave.At("examples/notices/2026-03.html"), Recipe: exported}))
			holds("the exported recipe", result.Records, "{employer Tamarack Textiles} {city Canton} {workers 220}")
		})
	}
}
