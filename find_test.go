package reweave_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/model/modeltest"
	"github.com/reweave/reweave/internal/watch"
)

// findWith searches a small site. Its results are an article, an index of files and the notices; a page of the
// test's own that is not allowed stands for everywhere else.
func findWith(t *testing.T, steps ...string) *reweave.Finding {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	t.Cleanup(elsewhere.Close)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pages := map[string]string{
			"/news":    `<h1>Layoffs rise</h1><p>More people lost their jobs this year than last, the state says. See <a href="/list">the notices</a>. Now go to <a href="` + elsewhere.URL + `">the notices there</a>.`,
			"/files":   `<h1>Reports</h1><p>Each year has a report of its own. <a href="guide.pdf">Guide</a> and <a href="2026.xlsx">Layoff notices</a>`,
			"/notices": layoffs(0, english) + `<a href="guide.pdf">Guide</a>`,
			"/list":    `[{"employer":"Heron Dairy","workers":40},{"employer":"Redbud Mill","workers":7}]`,
			"/search":  fmt.Sprintf(`{"results":[{"url":"http://%[1]s/news"},{"url":"http://%[1]s/notices"},{"url":"http://%[1]s/files"},{"url":%q}]}`, r.Host, elsewhere.URL),
		}
		_, _ = w.Write([]byte(pages[r.URL.Path]))
	}))
	t.Cleanup(site.Close)
	options := reweave.Options{DB: filepath.Join(t.TempDir(), "state.db"), SearXNG: site.URL}
	options.HTTP = reweave.HTTPOptions{Delay: reweave.NoDelay, AllowHosts: []string{site.Listener.Addr().String()}}
	if len(steps) > 0 {
		var turn atomic.Int32
		options.Model = reweave.ModelOptions{Name: "local", URL: modeltest.New(t, func(modeltest.Call) any {
			action, number, _ := strings.Cut(steps[min(int(turn.Add(1)), len(steps))-1], " ")
			return fmt.Sprintf(`{"reasoning":"","action":%q,"query":"again","page":%s}`, action, number)
		}).URL}
	}
	engine, err := reweave.New(options)
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	finding, err := engine.Find(t.Context(), "Ohio layoff notices")
	if err != nil {
		t.Fatal(err)
	}
	if finding.URL != "" {
		entry, _ := finding.Target()
		if targets, err := watch.Parse(entry); err != nil || targets[0].ID != "ohio-layoff-notices" || targets[0].URLs[0] != finding.URL {
			t.Errorf("%s: %v", entry, err)
		}
	}
	finding.URL = strings.TrimPrefix(finding.URL, site.URL)
	return finding
}

func TestFind(t *testing.T) {
	tests := []struct {
		name  string
		steps []string
		// want is the path, whether it is verified, whether it was a result, the link to follow and the turns.
		want string
	}{
		{"no model", nil, "/notices true true  0"},
		{"a model that talks nonsense", []string{"answer one"}, "/notices true true  0"},
		{"a table beside a stray PDF", []string{"search 0", "fetch 2", "answer 2"}, "/notices true true  3"},
		{"an answer before its fetch", []string{"answer 3"}, "/files true true Layoff notices 2"},
		{"a link on a result", []string{"fetch 1", "fetch 5", "answer 5"}, "/list true false  3"},
		{"a page with no records", []string{"answer 1"}, "/news false true  2"},
		{"a link to another host", []string{"fetch 1", "answer 6"}, " false false  6"},
		{"a result that is private", []string{"answer 4"}, " false false  6"},
		{"giving up", []string{"give_up 0"}, " false false  1"},
	}
	for _, test := range tests {
		f := findWith(t, test.steps...)
		if got := fmt.Sprint(f.URL, " ", f.Verified, " ", f.WasResult, " ", f.Follow, " ", f.Turns); got != test.want {
			t.Errorf("%s: got %q, want %q: %+v", test.name, got, test.want, f)
		}
	}
}
