package dashboard_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/reweave/reweave"
)

const ok = http.StatusOK

// link returns where the first link with that text leads.
func (r reply) link(text string) string {
	r.Helper()
	found := regexp.MustCompile(`href="([^"]*)"[^>]*>` + text + `<`).FindStringSubmatch(r.body)
	if found == nil {
		r.Fatalf("%s has no link %q:\n%s", r.path, text, r.body)
	}
	return html.UnescapeString(found[1])
}

func TestSavingTheFoundColumnsAsTheyAre(t *testing.T) {
	f := newFixture(t)
	f.publish(noticesURL, "table", notices(0, 5))
	lesson := f.post("/teach", "url", " labor.northfield.example/notices ").has(ok, `value="labor-northfield-notices"`)
	if recipes := must(f.engine.Recipes(t.Context())); len(recipes) != 0 {
		t.Fatalf("a lesson stored %d recipes", len(recipes))
	}
	f.watch("taken", noticesURL)
	f.post(lesson.path, "step", "save", "label", "taken").has(http.StatusUnprocessableEntity, "named “taken” already")
	f.post(lesson.path, "step", "save", "label", "..").has(http.StatusUnprocessableEntity, "Give the target a name")
	f.post(lesson.path, "step", "save", "label", "ohio/2026 #1?", "schedule", "weekly", "pages", "all").has(ok, "<h1>ohio/2026 #1?</h1>")
	saved := must(f.engine.Target(t.Context(), "ohio/2026 #1?"))
	if len(saved.Fields) != 0 || !saved.Untrusted || saved.Schedule != "weekly" || saved.Pages != reweave.AllPages {
		t.Errorf("saved %+v", saved)
	}
	f.settle("/targets/ohio%2F2026%20%231%3F").has(ok, "Healthy", "Alder Tool Works", "Closure")
}

// settle returns a page once no poll is under way on it.
func (f *fixture) settle(path string) reply {
	f.Helper()
	for ; ; time.Sleep(20 * time.Millisecond) {
		if page := f.get(path); !strings.Contains(page.body, "Checking…") {
			return page
		}
	}
}

func TestAMistakeInALessonLosesNothing(t *testing.T) {
	f := newFixture(t)
	f.publish(noticesURL, "table", notices(0, 5))
	lesson := f.post("/teach", "url", noticesURL).path
	f.post(lesson, "step", "take:employer")
	for want, form := range map[string][]string{
		"has no name":        {"step", "edit", "rows", "", "name", " ", "type", "string"},
		"Alder|Elm|not a":    {"step", "edit", "rows", "", "name", "employer", "type", "int"},
		"another window":     {"step", "edit", "rows", ""},
		"given twice":        {"step", "name", "field", "employer"},
		"no part of":         {"step", "point:99999"},
		"no longer there":    {"step", "remove:x"},
		"doubt is no longer": {"step", "settle:3:-1"},
	} {
		page := f.post(lesson, form...).has(http.StatusUnprocessableEntity, `value="employer"`, "5 records")
		if toast := regexp.MustCompile(`toast bad">[^<]*`).FindString(page.body); !regexp.MustCompile(want).MatchString(toast) {
			t.Errorf("%v: %q lacks %q", form, toast, want)
		}
	}
	f.get("/teach/unknown").has(http.StatusNotFound, "no longer open")
}

func TestTeachingReachesNoPrivateAddressOrFile(t *testing.T) {
	var requests atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, `[{"town":"Ashby","workers":4},{"town":"Carver","workers":9},{"town":"Denton","workers":7}]`)
	}))
	defer site.Close()
	f := serve(t, reweave.Options{})
	f.post("/teach", "url", site.URL).has(http.StatusUnprocessableEntity, "private network", `value="`+site.URL)
	f.post("/teach", "url", "file://"+t.TempDir()+"/page.html").has(http.StatusUnprocessableEntity, "is not an http")
	if requests.Load() != 0 {
		t.Fatal("the private host was reached")
	}
	allowed := serve(t, reweave.Options{HTTP: reweave.HTTPOptions{AllowHosts: []string{site.Listener.Addr().String()}, Delay: reweave.NoDelay}})
	allowed.post("/teach", "url", site.URL).has(ok, "3 records", "Carver")
}

func TestALessonKeepsNoCookieForTheNext(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/notices" {
			http.NotFound(w, r)
			return
		}
		if cookies := r.Cookies(); len(cookies) > 0 {
			t.Errorf("the request has the cookies %v", cookies)
		}
		http.SetCookie(w, &http.Cookie{Name: "visitor", Value: "1"})
		fmt.Fprint(w, `[{"town":"Ashby","workers":4},{"town":"Carver","workers":9},{"town":"Denton","workers":7}]`)
	}))
	defer site.Close()
	f := serve(t, reweave.Options{HTTP: reweave.HTTPOptions{AllowHosts: []string{site.Listener.Addr().String()}, Delay: reweave.NoDelay}})
	f.watch("layoffs", site.URL+"/notices")
	for range 2 {
		f.post("/targets/layoffs/teach").has(ok)
		f.post("/teach", "url", site.URL+"/notices").has(ok)
	}
}

func TestPagesNeedTheKeyAndFormsTheirOwnOrigin(t *testing.T) {
	f := newFixture(t)
	f.watch("layoffs", noticesURL)
	f.read(http.Get(f.server.URL + "/targets/layoffs")).has(http.StatusUnauthorized)
	f.read(http.Get(f.server.URL + "/assets/dashboard.css")).has(ok)
	request := must(http.NewRequest(http.MethodPost, f.server.URL+"/targets/layoffs/remove", nil))
	request.Header.Set("Sec-Fetch-Site", "same-site")
	f.read(f.client.Do(request)).has(http.StatusForbidden)
	f.get("/targets/layoffs/remove").has(http.StatusNotFound)
	if page := f.post("/targets/layoffs/run", "back", "//elsewhere.example/"); page.path != "/targets/layoffs" {
		t.Errorf("led to %s", page.Request.URL)
	}
	f.settle("/").has(ok, "Blocked", "The site answered with an error")
	f.post("/targets/layoffs/pause", "paused", "true").has(ok, ">paused<", "Resume")
	f.post("/targets/layoffs/pause", "paused", "false").has(ok, "Pause").lacks(">paused<")
	f.post("/targets/layoffs/schedule", "schedule", "never").has(ok, "when asked")
	f.post("/targets/layoffs/remove").has(ok, "are deleted", "Follow your first page")
}

func TestRecordsAndChanges(t *testing.T) {
	f := newFixture(t)
	target, list := f.watch("layoffs", noticesURL), notices(0, 70)
	list[5].Town = "=1+1"
	f.publish(noticesURL, "table", list)
	f.pollAt(target, time.Hour)
	was := list[0].Workers
	list[0].Workers = 9999
	f.publish(noticesURL, "table", list[:69])
	f.pollAt(target, time.Minute)

	first := f.get("/targets/layoffs")
	second := f.get(first.link("Next")).lacks(`rel="next"`)
	for _, n := range list[:69] {
		if count := strings.Count(first.body+second.body, ">"+n.Employer+"<"); count != 1 {
			t.Errorf("%s stands %d times in the two pages", n.Employer, count)
		}
	}
	f.get("/targets/layoffs?q=FOUNDRY+kestrel").has(ok, "Kestrel Foundry").lacks("Kestrel Glass")
	f.get("/targets/layoffs?q=%25").has(ok, "Nothing matches")
	f.get("/targets/layoffs/changes").has(ok, fmt.Sprintf("<del>%d</del><ins>9999</ins>", was), "Removed")
	f.get("/targets/layoffs/runs").has(ok, "70 added", "1 amended", "1 removed")

	rows := func(path string) [][]string {
		return must(csv.NewReader(strings.NewReader(f.get(path).has(ok).lacks(",=1+1").body)).ReadAll())
	}
	if all := rows(first.link("CSV")); len(all) != 70 {
		t.Errorf("%d lines of records", len(all))
	}
	if found := rows("/targets/layoffs/changes/download?format=csv&q=9999"); len(found) != 2 || found[1][4] != "amended" || found[1][6] != fmt.Sprint("workers: ", was) {
		t.Errorf("changes: %q", found)
	}
	book := must(excelize.OpenReader(bytes.NewReader([]byte(f.get(first.link("Excel")).body))))
	if sheet := must(book.GetRows(book.GetSheetName(0))); len(sheet) != 70 {
		t.Errorf("%d rows in the sheet", len(sheet))
	}
	if name := f.get("/targets/layoffs/download?format=jsonl&q=nothing").has(ok).Header.Get("Content-Disposition"); name != "attachment; filename=layoffs.jsonl" {
		t.Errorf("an empty download is %q", name)
	}
}

func TestTheOverviewFiltersAndPages(t *testing.T) {
	f := newFixture(t)
	for n := range 60 {
		f.watch(fmt.Sprint("site-", 100+n), fmt.Sprintf("https://user:hunter2@site%d.example/", n))
	}
	f.pollAt(must(f.engine.Target(t.Context(), "site-159")), 0)
	first := f.get("/").has(ok, "1–50 of 60", "site-159").lacks("site-158", "hunter2")
	f.get(first.link("Next")).has(ok, "site-158").lacks("site-159")
	f.get("/?show=attention").has(ok, "site-159").lacks("site-100")
	f.get("/?q=SITE7.example&page=9").has(ok, "site-107").lacks("site-100")
}

func TestRejectingAndCorrectingARepair(t *testing.T) {
	f := newFixture(t)
	target := f.watch("layoffs", noticesURL)
	f.publish(noticesURL, "table", notices(0, 8))
	f.pollAt(target, time.Hour)
	list := notices(30, 9)
	f.publish(noticesURL, "unclear", list)
	f.pollAt(target, time.Minute)

	review := "/reviews/" + must(f.engine.Reviews(t.Context()))[0].ID
	f.get(review).has(ok, "Two parts of the page could be “workers”", "Also possible")
	f.post(review+"/reject").has(ok, "Rejected.", "Nothing waits for you")
	f.post(review+"/accept").has(http.StatusBadRequest, "rejected already")

	lesson := f.post("/targets/layoffs/teach").has(ok, `value="workers"`, "Save the fields").path
	f.post(lesson, "step", "aim:2").has(ok, "Click a value for “workers”")
	element := regexp.MustCompile(`<i data-n="(\d+)"`).FindStringSubmatch(f.get(lesson + "/page").body)[1]
	f.post(lesson, "step", "point:"+element).has(ok).lacks("Not sure")
	f.post(lesson, "step", "save")
	f.settle("/targets/layoffs?q="+url.QueryEscape(list[4].Employer)).has(ok, "Healthy", fmt.Sprintf(">%d<", list[4].Staff))
	if !must(f.engine.Target(t.Context(), "layoffs")).Fields[0].Key {
		t.Error("the key was lost")
	}
}

func TestRollingARecipeBack(t *testing.T) {
	f := newFixture(t)
	target := f.watch("layoffs", noticesURL)
	for _, layout := range []string{"table", "cards"} {
		f.publish(noticesURL, layout, notices(0, 8))
		f.pollAt(target, 0)
	}
	history := f.get(f.get("/recipes?q=workers").link("labor.northfield.example")).has(ok, "Roll back to this").lacks("Rolled back")
	f.get(history.link("See its page")).has(ok, "Version 2", "8 records")
	f.post(history.path + "/x/rollback").has(http.StatusNotFound)
	f.post(history.path+"/1/rollback").has(ok, "Rolled back", "Restore")
	if current := must(f.engine.Recipes(t.Context()))[0].Current(); current.Number != 1 {
		t.Errorf("version %d is in use", current.Number)
	}
}
