package reweave_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/browser/browsertest"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

// renderer is an engine with a browser, and the means to ask it for notices.
type renderer struct {
	*reweave.Engine
	db string
}

func newRenderer(tb testing.TB, options reweave.Options) renderer {
	tb.Helper()
	if options.DB == "" {
		options.DB = filepath.Join(tb.TempDir(), "reweave.db")
	}
	options.HTTP.Delay, options.HTTP.Timeout = reweave.NoDelay, 3*time.Minute
	engine, err := reweave.New(options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = engine.Close() })
	return renderer{engine, options.DB}
}

func (r renderer) notices(tb testing.TB, source reweave.Source) *record.Result {
	tb.Helper()
	fields, err := reweave.Fields("employer", "town", "workers:int")
	if err != nil {
		tb.Fatal(err)
	}
	result, err := r.Extract(tb.Context(), reweave.Request{Source: source, Schema: fields})
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func (r renderer) want(tb testing.TB, source reweave.Source, want []browsertest.Notice) *record.Result {
	tb.Helper()
	result := r.notices(tb, source)
	same := func(got record.Record, want browsertest.Notice) bool {
		return got.Get("employer") == want.Employer && got.Get("town") == want.Town && fmt.Sprint(got.Get("workers")) == fmt.Sprint(want.Workers)
	}
	if result.Status != record.Validated || !slices.EqualFunc(result.Records, want, same) {
		tb.Fatalf("got %s (%s) with %d records, want %d: %v", result.Status, result.Reason, len(result.Records), len(want), result.Records)
	}
	return result
}

// paths returns what a site was asked for since the last call.
func paths(site *browsertest.Site) string {
	var asked []string
	for _, request := range site.Requests("") {
		if request.URL.Path != "/robots.txt" {
			asked = append(asked, request.URL.Path)
		}
	}
	site.Forget()
	return strings.Join(asked, " ")
}

var search = page.Render{Steps: []page.Step{
	{Action: page.Fill, Selector: "#year", Value: "2026"},
	{Action: page.Fill, Selector: "#state", Value: "Ohio"},
	{Action: page.Click, Selector: "#go"},
}}

func TestRecordsFromChromium(t *testing.T) {
	browsertest.Need(t, page.Chromium)
	r, ten := newRenderer(t, reweave.Options{}), browsertest.Notices(0, 10)
	story := func(name string, run func(*testing.T, *browsertest.Site)) {
		t.Run(name, func(t *testing.T) { run(t, browsertest.NewSite(t)) })
	}

	story("a client-rendered list leaves the browser behind, and comes back to it", func(t *testing.T, site *browsertest.Site) {
		list := reweave.At(site.URL + "/list")
		first := r.want(t, list, ten)
		paths(site)
		// Another process, which has no browser at all.
		again := newRenderer(t, reweave.Options{DB: r.db, NoRender: true}).want(t, list, ten)
		if asked := paths(site); asked != "/api/notices" || *again.Recipe != *first.Recipe || again.Action != record.Reused {
			t.Errorf("the poll asked for %q, and was %s by %v", asked, again.Action, again.Recipe)
		}

		site.Handle("/api/notices", http.NotFound)
		site.Handle("/api/v2", func(w http.ResponseWriter, _ *http.Request) { browsertest.JSON(w, browsertest.Notices(0, 11)) })
		site.Page("/list", `<div id=app></div><script>load("/api/v2")</script>`)
		r.want(t, list, browsertest.Notices(0, 11))
		paths(site)
		r.want(t, list, browsertest.Notices(0, 11))
		if asked := paths(site); asked != "/api/v2" {
			t.Errorf("after the move the poll asked for %q", asked)
		}
	})

	story("a call whose keys change meaning is not believed", func(t *testing.T, site *browsertest.Site) {
		list := reweave.At(site.URL + "/list")
		r.want(t, list, ten)
		swapped := slices.Clone(ten)
		for i, n := range swapped {
			swapped[i].Employer, swapped[i].Town = n.Town, n.Employer
		}
		site.Handle("/api/notices", func(w http.ResponseWriter, _ *http.Request) { browsertest.JSON(w, swapped) })
		site.Page("/list", `<div id=app></div><script>fetch("/api/notices").then(r => r.json())
			.then(data => show(data.notices.map(n => ({...n, employer: n.town, town: n.employer}))))</script>`)
		r.want(t, list, ten)
		r.want(t, list, ten)
	})

	story("a search form", func(t *testing.T, site *browsertest.Site) {
		source := reweave.Source{Location: site.URL + "/search", Render: search}
		r.want(t, source, browsertest.Notices(20, 6))
		paths(site)
		r.want(t, source, browsertest.Notices(20, 6))
		if asked := paths(site); asked != "/api/search" {
			t.Errorf("the poll asked for %q", asked)
		}
		r.want(t, reweave.At(site.URL+"/search"), browsertest.Notices(0, 3))
	})

	story("infinite scroll", func(t *testing.T, site *browsertest.Site) {
		for _, driver := range []string{page.Auto, page.NetworkCapture} {
			r.want(t, reweave.Source{Location: site.URL + "/feed", Driver: driver, Render: page.Render{Scroll: true}}, browsertest.Notices(0, 30))
		}
	})

	story("a cookie-bound call keeps the browser", func(t *testing.T, site *browsertest.Site) {
		r.want(t, reweave.At(site.URL+"/members"), ten)
		site.Forget()
		r.want(t, reweave.At(site.URL+"/members"), ten)
		if pages, calls := len(site.Requests("/members")), len(site.Requests("/api/members")); pages != 1 || calls != 1 {
			t.Errorf("the poll asked for the page %d times, and made its call %d times", pages, calls)
		}
	})

	story("a download behind an interstitial", func(t *testing.T, site *browsertest.Site) {
		r.want(t, reweave.At(site.URL+"/report.csv"), ten)
	})

	story("no token is stored", func(t *testing.T, site *browsertest.Site) {
		address := site.Page("/keyed", `<div id=app></div><script>document.cookie = "s=hush"; load("/api/notices?nonce=hush", {headers: {"X-Token": "hush"}})</script>`)
		result := r.want(t, reweave.At(address), ten)
		stored, err := r.ExportRecipe(t.Context(), result.Recipe.ID, 0)
		if text := fmt.Sprintf("%+v", stored.Fetch); err != nil || strings.Contains(text, "hush") || !strings.Contains(text, "/api/notices") {
			t.Errorf("stored %s, %v", text, err)
		}
		text, err := json.Marshal(stored)
		if err == nil {
			stored, err = recipe.Parse(text)
		}
		if err != nil {
			t.Fatal(err)
		}
		site.Forget()
		given, err := r.Extract(t.Context(), reweave.Request{Source: reweave.At(address), Recipe: stored})
		if err != nil || len(given.Records) != 10 || paths(site) != "/keyed /api/notices" {
			t.Errorf("the exported recipe gave %+v, %v, or started a browser", given, err)
		}
	})

	story("records that only a call or a script has", func(t *testing.T, site *browsertest.Site) {
		address := site.Page("/map", `<h1>Map of notices</h1><canvas></canvas><script>fetch("/api/menu");
			fetch("/api/notices").then(r => r.json()).then(data => self.pins = data.notices)</script>`)
		r.want(t, reweave.At(address), ten)
		steps := []page.Step{{Action: page.Evaluate, Value: "pins.slice(0, 5)"}}
		r.want(t, reweave.Source{Location: address, Render: page.Render{Steps: steps}}, ten[:5])
	})

	story("a page that says it is empty until its script has run", func(t *testing.T, site *browsertest.Site) {
		r.want(t, reweave.At(site.Page("/soon", `<h1>Notices</h1><div id=app><p>No results found.</p></div><script>load("/api/notices")</script>`)), ten)
	})

	story("nothing is learned from a template or a bare header", func(t *testing.T, site *browsertest.Site) {
		const table = `<h1>Notices</h1><div id=app><table><thead><tr><th>Employer<th>Town<th>Workers</thead><tbody>%s</tbody></table></div>
			<script>document.querySelector("tbody").innerHTML = ""; load("/api/notices")</script>`
		for i, rows := range []string{"", "<tr><td>{{ n.employer }}<td>{{ n.town }}<td>{{ n.workers }}"} {
			result, err := newRenderer(t, reweave.Options{}).Discover(t.Context(), reweave.At(site.Page(fmt.Sprint("/table", i), fmt.Sprintf(table, rows))))
			if err != nil || len(result.Records) != 10 || result.Recipe.Version != 1 {
				t.Errorf("got %+v, %v", result, err)
			}
		}
	})

	story("a call that is put off for seconds", func(t *testing.T, site *browsertest.Site) {
		address := site.Page("/slow", `<h1>Notices</h1><canvas></canvas><script>fetch("/api/menu"); setTimeout(fetch, 2500, "/api/notices")</script>`)
		r.want(t, reweave.Source{Location: address, Driver: page.NetworkCapture}, ten)
	})

	story("a call that robots.txt forbids", func(t *testing.T, site *browsertest.Site) {
		site.Serve("/robots.txt", "text/plain", "User-agent: *\nDisallow: /api/notices")
		if result := r.notices(t, reweave.At(site.URL+"/list")); !strings.HasPrefix(result.Reason, "robots: ") || !strings.Contains(result.Reason, "/api/notices") {
			t.Errorf("got %s: %s", result.Status, result.Reason)
		}
	})

	story("pages that simply lack the fields are soon left alone", func(t *testing.T, site *browsertest.Site) {
		for i := range 4 {
			if result := r.notices(t, reweave.At(site.Page(fmt.Sprint("/news/", i), essay))); result.Status == record.Validated {
				t.Errorf("got %s: %s", result.Status, result.Reason)
			}
		}
		if renders := len(site.Requests("/rows.js")); renders > 2 {
			t.Errorf("%d pages were rendered", renders)
		}
	})

	story("a step that cannot be done", func(t *testing.T, site *browsertest.Site) {
		steps := []page.Step{{Action: page.Fill, Selector: "#state", Value: "Utah"}}
		if result := r.notices(t, reweave.Source{Location: site.URL + "/search", Render: page.Render{Steps: steps}}); result.Status != record.Failed || !strings.HasPrefix(result.Reason, "step 1 (fill)") {
			t.Errorf("got %s: %s", result.Status, result.Reason)
		}
	})

	story("read", func(t *testing.T, site *browsertest.Site) {
		if reading, err := r.Read(t.Context(), reweave.At(site.URL+"/list"), reweave.ReadOptions{}); err != nil || !strings.Contains(reading.Text, "Larch Freight") {
			t.Errorf("got %+v, %v", reading, err)
		}
	})

	story("capture", func(t *testing.T, site *browsertest.Site) {
		capture, err := r.Capture(t.Context(), reweave.At(site.URL+"/members"))
		if err != nil || len(capture.Calls) != 2 {
			t.Fatalf("got %+v, %v", capture, err)
		}
		if call := capture.Calls[1]; string(call.RequestBodyShape) != `{"list":"notices"}` || !strings.HasPrefix(string(call.BodyShape), `{"notices":[`) {
			t.Errorf("got %+v", call)
		}
	})
}

func TestRecordsFromFirefox(t *testing.T) {
	browsertest.Need(t, page.Firefox)
	r, site := newRenderer(t, reweave.Options{}), browsertest.NewSite(t)
	r.want(t, reweave.Source{Location: site.URL + "/list", Driver: page.Firefox}, browsertest.Notices(0, 10))
	r.want(t, reweave.Source{Location: site.URL + "/search", Driver: page.Camoufox, Render: search}, browsertest.Notices(20, 6))
}

var essay = "<h1>On rivers</h1>" + strings.Repeat("<p>The river rose in the night, and by morning the lower fields lay under a foot of slow brown water.</p>", 8)

func TestWithoutABrowser(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("browsers are found without PATH here")
	}
	for _, variable := range []string{"PATH", "CHROME", "FIREFOX", "REWEAVE_BROWSER_URL"} {
		t.Setenv(variable, "")
	}
	r, site := newRenderer(t, reweave.Options{}), browsertest.NewSite(t)
	if result := r.notices(t, reweave.At(site.Page("/essay", essay))); result.Status == record.Validated || result.Status == record.Blocked || strings.Contains(result.Reason, "browser") || paths(site) != "/essay" {
		t.Errorf("a page without the fields is %s: %s", result.Status, result.Reason)
	}
	if result := r.notices(t, reweave.At(site.URL+"/list")); !strings.HasPrefix(result.Reason, "shell: ") || !strings.Contains(result.Reason, "install Chromium") {
		t.Errorf("a shell is %s: %s", result.Status, result.Reason)
	}
	if _, err := r.Extract(t.Context(), reweave.Request{Source: reweave.Source{Location: site.URL + "/search", Render: search}}); !errors.Is(err, page.ErrNoBrowser) {
		t.Errorf("steps gave %v", err)
	}
}

// BenchmarkPoll polls one client-rendered list through a warm browser, and by the call that was learned from it.
func BenchmarkPoll(b *testing.B) {
	browsertest.Need(b, page.Chromium)
	for _, way := range [][2]string{{"rendered", page.Chromium}, {"by its call", page.Auto}} {
		b.Run(way[0], func(b *testing.B) {
			r, site := newRenderer(b, reweave.Options{}), browsertest.NewSite(b)
			source := reweave.Source{Location: site.URL + "/list", Driver: way[1]}
			r.want(b, source, browsertest.Notices(0, 10))
			for b.Loop() {
				r.want(b, source, browsertest.Notices(0, 10))
				site.Forget()
			}
		})
	}
}
