package rest

import (
	"encoding/json"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/api"
	"github.com/reweave/reweave/internal/store/storetest"
)

const notices = `{"url": "SITE/notices", "fields": ["employer", "workers:int"]}`

func TestBadRequests(t *testing.T) {
	f := start(t, "", Options{})
	f.site.Serve("/robots.txt", "text/plain", "User-agent: *\nDisallow: /closed")
	f.stall()
	for _, test := range []struct {
		status            int
		route, body, says string
	}{
		{422, "POST /v1/extract", ``, "url is required"},
		{422, "POST /v1/extract", `{"url": `, "not JSON"},
		{422, "POST /v1/extract", `[]`, "must be an object"},
		{422, "POST /v1/extract", `{} {}`, "one JSON object"},
		{422, "POST /v1/extract", `{"url": 5}`, "url must be a string"},
		{422, "POST /v1/extract", `{"url": "SITE", "feilds": []}`, `did you mean \"fields\"`},
		{422, "POST /v1/extract", `{"url": "SITE", "fields": ["a:colour"]}`, "unknown type"},
		{422, "POST /v1/extract", `{"url": "SITE", "field_schema": {}}`, "at least one field"},
		{422, "POST /v1/extract", `{"url": "SITE", "fields": ["a"], "schema": {"fields": ["b"]}}`, "not both"},
		{422, "POST /v1/extract", `{"url": "SITE", "timeout_seconds": 1e9}`, "600 seconds"},
		{422, "POST /v1/extract", `{"url": "SITE", "enrich": true}`, "name one with REWEAVE_MODEL"},
		{422, "POST /v1/read", `{"url": "SITE", "format": "braille"}`, "unknown format"},
		{403, "POST /v1/read", `{"url": "SITE/closed"}`, "robots"},
		{502, "POST /v1/read", `{"url": "SITE/gone"}`, "error_page"},
		{504, "POST /v1/read", `{"url": "SITE/slow", "timeout_seconds": 0.05}`, "REWEAVE_TIMEOUT"},
		{422, "POST /scrape", `{"url": "SITE", "crawl_type": "song"}`, "crawl_type"},
		{502, "POST /scrape", `{"url": "SITE/gone", "crawl_type": "structured"}`, "error_page"},
		{422, "POST /v1/jobs", `{"operation": "start_job", "arguments": {}}`, "one of"},
		{422, "POST /v1/jobs", `{"operation": "read", "arguments": {"uri": "a"}}`, "unknown argument"},
		{422, "GET /v1/recipes?limit=many", "", "limit must be an integer"},
		{422, "GET /v1/recipes?limit=1001", "", "from 1 to 1000"},
		{422, "GET /v1/recipes?cursor=*", "", "cursor"},
		{404, "GET /v1/targets/none/changes", "", "not found"},
		{404, "DELETE /schemas/7", "", "not found"},
		{404, "GET /v1/songs", "", "/docs"},
		{405, "GET /scrape", "", "POST"},
	} {
		f.want(test.status, test.route, test.body, test.says, `"success":false`)
	}
}

func TestRecipes(t *testing.T) {
	f := start(t, "", Options{})
	id := f.want(200, "POST /v1/extract", notices, `"action":"learned"`, `{"employer":"Alder Tool Works","workers":40}`).at("recipe", "id")
	f.want(200, "POST /v1/discover", `{"content": "<meta charset=latin1><table><tr><th>Name<th>Age<tr><td>Zoë<td>7<tr><td>Al<td>9</table>"}`, "Zoë", `{"name":"age","type":"int"}`)
	first := f.want(200, "GET /v1/recipes?limit=1", "", id)
	if second := f.want(200, "GET /v1/recipes?cursor="+first.at("next_cursor"), "", `"age"`); strings.Contains(second.body, id) || second.at("next_cursor") != "" {
		t.Errorf("the second page is %s", second.body)
	}
	f.site.Serve("/notices", "text/html", strings.NewReplacer("<table>", "<ul>", "<tr><th>Employer<th>Town<th>Workers", "", "<tr>", "<li>", "<td>", "<p>").Replace(table(0, 5)))
	f.want(200, "POST /v1/extract", notices, `"action":"healed"`)
	f.want(200, "POST /v1/recipes/"+id+"/rollback", "", `"version":1`)
	exported := f.want(200, "GET /v1/recipes/"+id+"/export", "").body
	f.want(200, "DELETE /v1/recipes/"+id, "")
	f.want(404, "GET /v1/recipes/"+id, "")
	f.want(200, "POST /v1/recipes", `{"recipe": `+exported+`}`)
	f.site.Serve("/notices", "text/html", table(5, 5))
	f.want(200, "POST /v1/batch", `{"urls": ["SITE/notices", "nowhere", "SITE/gone"], "fields": ["employer", "workers:int"]}`, `"action":"reused"`, `"blocked"`, `nowhere`)
	f.want(200, "GET /metrics", "", `reweave_extractions_total{action="healed",status="validated"} 1`, `route="DELETE /v1/recipes/{id}"`)
}

func TestReviews(t *testing.T) {
	f := start(t, "", Options{})
	f.site.Serve("/filed", "text/html", "<table><tr><th>Employer<th>Filed<tr><td>Alder<td>03/04/2026<tr><td>Birch<td>05/06/2026<tr><td>Cedar<td>01/02/2026</table>")
	const request = `{"url": "SITE/filed", "fields": ["employer", "filed:date"]}`
	f.want(200, "POST /v1/extract", request, `"needs_review"`, `"setting":"date_order"`)
	id := f.want(200, "GET /v1/reviews", "").at("reviews", "id")
	f.want(200, "GET /v1/reviews/"+id, "", "Alder")
	f.want(200, "POST /v1/reviews/"+id+"/accept", "")
	f.want(422, "POST /v1/reviews/"+id+"/reject", "", "already")
	f.want(200, "POST /v1/extract", request, `"validated"`)
}

func TestTargets(t *testing.T) {
	f := start(t, "", Options{})
	saved := f.want(200, "PUT /v1/targets/ohio", "url: SITE/notices\nfields: [employer, 'workers:int']\nheaders: {Authorization: hush}", `"waiting"`)
	if strings.Contains(saved.body, "hush") {
		t.Errorf("a secret is shown: %s", saved.body)
	}
	f.want(200, "POST /v1/targets/ohio/runs", "", `"added":5`)
	f.site.Serve("/notices", "text/html", table(0, 7))
	f.want(200, "POST /v1/targets/ohio/runs", "", `"added":2`)
	seen := 0
	for cursor, more := "", true; more; more = cursor != "" {
		got := f.want(200, "GET /v1/targets/ohio/changes?limit=3&cursor="+cursor, "")
		seen, cursor = seen+strings.Count(got.body, `"change":"added"`), got.at("next_cursor")
	}
	if seen != 7 {
		t.Errorf("%d changes", seen)
	}
	f.want(200, "GET /v1/targets/ohio/changes?cursor=7", "", `{"changes":[]}`)
	f.want(200, "GET /v1/targets/ohio/records?search=birch", "", "Birch Paper Mill")
	f.want(200, "GET /v1/targets/ohio/runs?limit=1", "", `"run":2`, `"next_cursor":2`)
	f.want(200, "POST /v1/targets/ohio/pause", "")
	f.want(200, "GET /v1/targets/ohio", "", `"paused":true`)
	f.want(200, "GET /metrics", "", `reweave_targets{health="ok"} 1`)
	f.want(200, "DELETE /v1/targets/ohio", "")
	f.want(200, "GET /v1/targets", "", `{"targets":[]}`)
}

func TestScrapeForge(t *testing.T) {
	f := start(t, "", Options{API: api.Options{MaxEmpty: new(0.1)}})
	content := func(a answer) string { return answer{body: a.at("data")}.at("content") }
	got := f.want(200, "POST /scrape", `{"url": "SITE/notices", "crawl_type": "structured", "stealth": true}`, `"success":true`, `"cache_hit":false`, `"fill_rate":1`)
	if first := (answer{body: content(got)}).at("employer"); first != "Alder Tool Works" {
		t.Errorf("three decodings give %q", first)
	}
	f.want(200, "POST /scrape", `{"url": "SITE/notices", "crawl_type": "structured", "model_provider": "gemini/gemini-2.0-flash"}`, `"cache_hit":true`)
	f.want(200, "POST /schemas/refresh", `{"url": "SITE/notices"}`, `"cache_hit":false`, got.at("schema_id"))
	for body, want := range map[string]string{`{"url": "SITE/notices"}`: "# Notices", `{"url": "SITE/notices", "crawl_type": "html"}`: "<h1>Notices</h1>"} {
		if text := content(f.want(200, "POST /scrape", body)); !strings.Contains(text, want) {
			t.Errorf("no %s in %s", want, text)
		}
	}
	f.want(200, "GET /schemas?domain=127.0.0.1", "", `"url_pattern":"/notices"`, f.site.URL+"/notices")
	f.want(200, "GET /schemas?domain=a.test", "", `"schemas":[]`)
	f.want(200, "DELETE /schemas/"+got.at("schema_id"), "", `"success":true`)

	f.site.Serve("/sparse", "text/html", strings.NewReplacer("Akron", "", "Lima", "").Replace(table(0, 5)))
	f.want(200, "POST /scrape", `{"url": "SITE/sparse", "crawl_type": "structured"}`, `"success":false`, "13% of the values are empty")
}

func TestMedia(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db string) {
		for _, folder := range []string{"", t.TempDir()} {
			options := Options{API: api.Options{MediaDir: folder, MaxMedia: 1200}}
			f, replica := start(t, db, options), start(t, db, options)
			id := f.want(200, "POST /scrape", `{"url": "SITE/notices", "crawl_type": "structured", "screenshot": true}`).at("request_id")
			if got := replica.want(200, "GET /download/"+id+"/screenshot", "", "\x89PNG\x00"); got.header.Get("Content-Type") != "image/png" || len(id) < 26 {
				t.Errorf("%s is %s", id, got.header.Get("Content-Type"))
			}
			for _, path := range []string{id + "/pdf", id + "/result", "..%2F" + id + "/screenshot"} {
				f.want(404, "GET /download/"+path, "")
			}
			var newest string
			for range 2 {
				time.Sleep(2 * time.Millisecond)
				newest = f.want(200, "POST /v1/read", `{"url": "SITE/notices", "screenshot": true, "pdf": true}`).at("request_id")
			}
			f.want(404, "GET /download/"+id+"/screenshot", "", "expired")
			f.want(200, "GET /v1/media/"+newest+"/pdf", "", "%PDF")
			if files, _ := os.ReadDir(folder); folder != "" && len(files) != 4 {
				t.Errorf("%d files are left", len(files))
			}
		}
		f := start(t, db, Options{API: api.Options{Keep: time.Nanosecond}})
		f.want(404, "GET /download/"+f.want(200, "POST /scrape", `{"url": "SITE/notices", "pdf": true}`).at("request_id")+"/pdf", "")
		if err := f.service.Sweep(t.Context()); err != nil {
			t.Error(err)
		}
	})
}

func TestJobs(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db string) {
		t.Parallel()
		f, replica := start(t, db, Options{}), start(t, db, Options{})
		reaches := func(id, state string) (got answer) {
			eventually(t, "the job is "+state, func() bool { got = replica.want(200, "GET /v1/jobs/"+id, ""); return got.at("state") == state })
			return got
		}
		begin := func(arguments string) string {
			return f.want(202, "POST /v1/jobs", `{"operation": "extract", "arguments": `+arguments+`}`).at("id")
		}
		reaches(begin(notices), "done").is(t, 200, `"result":{"url"`, "Alder Tool Works")
		reaches(begin(`{"url": "notes.txt"}`), "failed").is(t, 200, "not an http")

		asked, left := make(chan struct{}, 10), make(chan struct{}, 10)
		f.site.Handle("/endless", func(_ http.ResponseWriter, r *http.Request) {
			asked <- struct{}{}
			<-r.Context().Done()
			left <- struct{}{}
		})
		id := begin(`{"url": "SITE/endless"}`)
		<-asked
		replica.want(200, "DELETE /v1/jobs/"+id, "", "cancelled")
		<-left

		f.stall()
		var got answer
		for got.status = 202; got.status == 202; {
			id = got.at("id")
			got = f.send("POST /v1/jobs", `{"operation": "read", "arguments": {"url": "SITE/slow"}}`, "X-API-Key: "+testKey)
		}
		got.is(t, 503, "jobs")
		f.stop()
		reaches(id, "failed").is(t, 200, "the server stopped")
	})
}

func TestDocsDescribeEveryOperation(t *testing.T) {
	f := start(t, "", Options{})
	var document openAPI
	if err := json.Unmarshal([]byte(f.want(200, "GET /openapi.json", "").body), &document); err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../docs/api.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, operation := range f.service.Operations() {
		method, path, _ := strings.Cut(operation.Route, " ")
		described := document.Paths[path][strings.ToLower(method)]
		if described.ID != operation.Name || len(described.Parameters) < len(pathArguments(path)) {
			t.Errorf("%s is described as %+v", operation.Route, described)
		}
		if !strings.Contains(string(manual), "`"+operation.Route+"`") {
			t.Errorf("docs/api.md lacks %s", operation.Route)
		}
		if _, err := operation.Bind(json.RawMessage(operation.Example)); err != nil && operation.Example != "" && operation.Body == "" {
			t.Errorf("the example of %s: %v", operation.Name, err)
		}
	}
	for _, path := range []string{"/docs", "/docs/docs.js", "/docs/docs.css", "/login"} {
		if outside := regexp.MustCompile(`https?://\S+`).FindString(f.want(200, "GET "+path, "").body); outside != "" {
			t.Errorf("%s names %s", path, outside)
		}
	}
}
