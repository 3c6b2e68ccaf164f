package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/browser/browsertest"
	"github.com/reweave/reweave/page"
)

// agent calls tools, and holds each call and reply against the tool's schemas.
type agent struct {
	t       *testing.T
	session *sdk.ClientSession
	site    *browsertest.Site
	tools   map[string]*sdk.Tool
}

// camera stands in for a browser.
type camera struct{}

func (camera) Fetch(context.Context, page.Request) (*page.Page, error) {
	return &page.Page{
		Header: http.Header{}, Body: []byte("<h1>Ships</h1><p>Three are in port."), Rendered: true, Screenshot: []byte("PNG"), PDF: []byte("%PDF"),
		Calls: []page.Call{{URL: "/api", Method: "GET", Status: 200, Body: []byte(`{"ships": 3}`)}},
	}, nil
}

func newAgent(t *testing.T) *agent {
	a := &agent{t: t, site: browsertest.NewSite(t), tools: map[string]*sdk.Tool{}}
	a.session = connect(t, reweave.Options{
		Drivers: map[string]page.Driver{page.Browser: camera{}},
		HTTP:    reweave.HTTPOptions{AllowHosts: []string{a.site.Host()}, Delay: reweave.NoDelay, Retries: new(0)},
	})
	for tool, err := range a.session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		a.tools[tool.Name] = tool
	}
	a.serveShips(4)
	return a
}

func (a *agent) serveShips(count int) {
	var rows strings.Builder
	for n := range count {
		fmt.Fprintf(&rows, "<tr><td>Petrel %d<td>%d", n, 100+n)
	}
	a.site.Serve("/ships", "text/html", "<table><tr><th>Ship<th>Tons"+rows.String()+"</table>")
}

func (a *agent) fits(what string, schema any, value string) {
	a.t.Helper()
	var parsed jsonschema.Schema
	text, _ := json.Marshal(schema)
	err := json.Unmarshal(text, &parsed)
	if err == nil {
		var resolved *jsonschema.Resolved
		if resolved, err = parsed.Resolve(nil); err == nil {
			err = resolved.Validate(decoded(value))
		}
	}
	if err != nil {
		a.t.Errorf("%s: %v", what, err)
	}
}

func (a *agent) use(tool, arguments string, wantError bool, says ...string) string {
	a.t.Helper()
	arguments = strings.ReplaceAll(arguments, "SITE", a.site.URL)
	text, isError := call(a.t, a.session, tool, json.RawMessage(arguments))
	if isError != wantError {
		a.t.Errorf("%s: isError is %t: %.500s", tool, isError, text)
	}
	if json.Valid([]byte(text)) {
		a.fits("the arguments of "+tool, a.tools[tool].InputSchema, arguments)
		a.fits("the reply of "+tool, a.tools[tool].OutputSchema, text)
	}
	for _, want := range says {
		if !strings.Contains(text, want) {
			a.t.Errorf("%s: no %s in %.1000s", tool, want, text)
		}
	}
	if flag := regexp.MustCompile(`\s--[a-z]+`).FindString(text); flag != "" {
		a.t.Errorf("%s names the flag%s", tool, flag)
	}
	return text
}

// valueOf returns the first string under a key.
func valueOf(key, text string) string {
	_, rest, _ := strings.Cut(text, `"`+key+`":"`)
	value, _, _ := strings.Cut(rest, `"`)
	return value
}

func TestToolsAreDescribed(t *testing.T) {
	manual, err := os.ReadFile("../../docs/mcp.md")
	if err != nil {
		t.Fatal(err)
	}
	for name, tool := range newAgent(t).tools {
		text, _ := json.Marshal(tool)
		if tool.OutputSchema == nil || tool.Description == "" || strings.Contains(string(text), " --") {
			t.Errorf("%s is %s", name, text)
		}
		if reads := regexp.MustCompile(`^(get|list|read|export|scrape_le|analyze|capture|find)`).MatchString(name); tool.Annotations.ReadOnlyHint != reads {
			t.Errorf("%s: read-only is %t", name, !reads)
		}
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("docs/mcp.md lacks %s", name)
		}
	}
}

func TestRepliesFitTheirSchemas(t *testing.T) {
	a := newAgent(t)
	recipe := `{"id": "` + valueOf("id", a.use("extract", `{"url": "SITE/ships", "fields": ["ship", {"name": "tons", "type": "int"}], "explain": true, "pages": 2}`, false, `"tons":103`)) + `"}`
	a.use("extract", `{"url": "SITE/ships", "schema": {"fields": ["ship"], "examples": [{"ship": "Petrel 1"}]}, "pages": "all"}`, false, "Petrel 3")
	a.use("extract", `{"url": "SITE/gone"}`, true, `"status":"blocked"`)
	a.use("extract", `{"url": "SITE/ships", "multi_row": "yes"}`, true, "multi_row must be a boolean")
	a.site.Page("/paged", `<table><tr><th>Ship<th>Tons<tr><td>Tern<td>5<tr><td>Auk<td>6</table><a rel=next href="/paged?page=2">Next</a>`)
	a.use("discover", `{"url": "SITE/paged"}`, false, `"fields":[`, "pages all")
	a.use("extract_many", `{"urls": ["SITE/ships", "ships.html"], "fields": ["ship"]}`, false, `"errors"`)
	a.use("read", `{"url": "SITE/paged", "format": "model"}`, false, "link_dict")
	a.use("capture", `{"url": "SITE/list"}`, false, `"body_shape":{"ships":3}`)
	a.use("find", `{"query": "ships"}`, true, "REWEAVE_SEARXNG_URL")
	a.use(checkTool, `{"url": "SITE/ships", "render": false}`, false)
	for _, tool := range []string{"get_recipe", "export_recipe", "refresh_recipe"} {
		a.use(tool, recipe, false)
	}
	a.use("save_target", `{"id": "port", "target": {"url": "SITE/ships", "fields": ["ship", "tons:int"], "stale_after": "9d"}}`, false)
	for _, tool := range []string{"run_target", "get_target", "list_runs", "list_records", "list_changes"} {
		a.use(tool, `{"id": "port"}`, false)
	}
	a.site.Page("/filed", "<table><tr><th>Ship<th>Filed<tr><td>Tern<td>03/04/2026<tr><td>Auk<td>05/06/2026<tr><td>Skua<td>01/02/2026</table>")
	a.use("extract", `{"url": "SITE/filed", "fields": ["ship", "filed:date"]}`, true, "needs_review")
	a.use("get_review", `{"id": "`+valueOf("id", a.use("list_reviews", `{}`, false))+`"}`, false)
	crawl := `{"id": "` + valueOf("id", a.use("start_crawl", `{"url": "SITE/ships", "crawl": ["/ships/*"], "main": true}`, false)) + `"}`
	for _, tool := range []string{"get_crawl", "list_crawl_pages", "stop_crawl", "delete_crawl"} {
		a.use(tool, crawl, false)
	}
	a.use("list_recipes", `{}`, false)
	a.use("list_targets", `{}`, false)
	a.use("get_job", `{"id": "`+valueOf("id", a.use("start_job", `{"operation": "read", "arguments": {"url": "SITE/ships"}}`, false))+`"}`, false)
}

func TestThreeTearsArguments(t *testing.T) {
	a := newAgent(t)
	a.site.Serve("/robots.txt", "text/plain", "User-agent: *\nDisallow: /closed")
	const fields = `"field_schema": {"tons": "int", "ship": "str"}, "multi_row": true, "strategy_type": "css"`
	a.use("extract", `{"url": "SITE/ships", `+fields+`}`, false, `{"tons":100,"ship":"Petrel 0"}`, `"target_id":"adhoc_`, `"validation_status":"validated"`, `"record_count":4`)
	a.use("extract", `{"url": "SITE/closed", "target_id": "port", `+fields+`}`, true, `"target_id":"port"`, `"needs_human"`)
	a.site.Handle("/down", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	for range 3 {
		a.use("extract", `{"url": "SITE/down", `+fields+`}`, true, `"validation_status":"blocked"`)
	}
	a.use("extract", `{"url": "SITE/down", `+fields+`}`, true, `"backoff"`, `"retry_after_seconds":`, `"circuit_state":"open"`)
}

func TestLongReplyComesInParts(t *testing.T) {
	const ships = 3000
	a := newAgent(t)
	a.serveShips(ships)
	text, seen, parts := a.use("extract", `{"url": "SITE/ships", "fields": ["ship", "tons:int"]}`, false), 0, 1
	for {
		var part struct{ Records []struct{ Tons int } }
		if err := json.Unmarshal([]byte(text), &part); err != nil || len(text) > DefaultBudget {
			t.Fatalf("a part of %d bytes: %v", len(text), err)
		}
		for _, r := range part.Records {
			if seen++; r.Tons != 99+seen {
				t.Fatalf("record %d has %d tons", seen, r.Tons)
			}
		}
		if valueOf("cursor", text) == "" {
			break
		}
		text, parts = a.use("read_more", `{"cursor": "`+valueOf("cursor", text)+`"}`, false, `"status":"validated"`), parts+1
	}
	if fetches := len(a.site.Requests("/ships")); seen != ships || parts < 3 || fetches != 1 {
		t.Errorf("%d records in %d parts from %d fetches", seen, parts, fetches)
	}
	a.use("read_more", `{"cursor": "guess.1"}`, true, "not found")
}

func TestMediaComeAsContent(t *testing.T) {
	a := newAgent(t)
	id := valueOf("request_id", a.use("read", `{"url": "SITE/ships", "screenshot": true, "pdf": true}`, false))
	get := func(kind string) sdk.Content {
		result, err := a.session.CallTool(t.Context(), &sdk.CallToolParams{Name: "get_media", Arguments: map[string]string{"request_id": id, "kind": kind}})
		if err != nil || result.IsError {
			t.Fatal(result, err)
		}
		return result.Content[1]
	}
	if picture, file := get("screenshot").(*sdk.ImageContent), get("pdf").(*sdk.EmbeddedResource); string(picture.Data) != "PNG" || string(file.Resource.Blob) != "%PDF" {
		t.Errorf("got %q and %q", picture.Data, file.Resource.Blob)
	}
}
