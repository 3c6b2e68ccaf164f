package reweave_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/browser/browsertest"
	"github.com/reweave/reweave/page"
)

func TestCheckInABrowser(t *testing.T) {
	browsertest.Need(t, page.Chromium)
	const listing = `<table><tr><th>Ship<th>Berth<tr><td>Petrel<td>4<tr><td>Gannet<td>9</table>`
	const loginBox = `<form class="box"><input name="user"><input type="password"></form>`
	site := browsertest.NewSite(t)
	site.Handle("/refused", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "No.", http.StatusForbidden) })
	site.Handle("/missing", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotFound) })
	entries := []string{
		site.Page("/open", `<style>.box {display: none}</style>`+listing+loginBox+`<a class="box" href="/trap">x</a><iframe src="/refused"></iframe>`),
		site.Page("/app", `<div id="root"></div><script>root.innerHTML = "`+listing+`"; window.KPSDK = {}; console.error("oh dear")</script>`),
		site.Page("/door", loginBox),
		site.URL + "/missing",
		site.Serve("/ships.json", "application/json", `[{"ship": "Petrel"}]`),
	}
	engine, err := reweave.New(reweave.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()

	var reports []*reweave.CheckReport
	var got []string
	for report, err := range engine.CheckAll(t.Context(), entries, reweave.CheckOptions{ScreenshotDir: t.TempDir() + "/new"}) {
		if err != nil {
			t.Fatal(err)
		}
		line := fmt.Sprint(report.Status, " ", report.Verdict)
		for _, finding := range report.Findings {
			line += ", " + finding.Detail
		}
		reports, got = append(reports, report), append(got, line)
	}
	want := []string{
		"200 clear", "200 restricted, Kasada (window global)", "200 restricted, Authentication required",
		"404 restricted, error_page: HTTP 404 Not Found", "200 clear",
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}

	open, app := reports[0], reports[1]
	if open.JavaScript.Required || !slices.Equal(open.HoneypotLinks, []string{site.URL + "/trap"}) || open.Timing.Fetch != 0 || len(site.Requests("/open")) != 1 {
		t.Errorf("%+v, after %d loads", open, len(site.Requests("/open")))
	}
	if !app.JavaScript.Required || !strings.Contains(fmt.Sprint(app.ConsoleErrors), "oh dear") {
		t.Errorf("%+v", app)
	}
	if picture, err := os.ReadFile(open.Screenshot); !bytes.HasPrefix(picture, []byte("\x89PNG")) {
		t.Errorf("screenshot %q: %v", open.Screenshot, err)
	}
}
