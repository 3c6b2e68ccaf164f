package watch

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/reweave/reweave/schema"
)

const olderFormat = `
harbour:
  url: https://example.org/notices
  cadence: "86400"
  rate_limit_key: example
  multi_row: true
  driver_backend: nodriver
  extraction_strategy_type: regex
  timeout_seconds: 45
  field_schema: {employer: str, workers: int}
  nav_steps:
    - {action: fill, selector: "#year", value: 2026}
    - {action: evaluate, value: "` + "`${location}`" + `"}
plant:
  url: https://example.org/api
  cadence: whenever the moon is full
  driver_backend: api
  api_results_path: ""
  field_schema: {status: str}
`

const ownFormat = `
x-shared: &shared
  schedule: "0 6 * * 1-5"
  sinks: [{file: "out/{target}.csv"}, {webhook: "${HOOK}", send: [changes, health]}]
ohio:
  <<: *shared
  url: [https://example.org/a, https://example.org/b]
  list: append
  pages: all
  keep_pages: 90d
  fields: [{name: employer, key: true}, "workers:int=40", {city: string}]
`

func mustParse(t *testing.T, text string) []*Target {
	t.Helper()
	targets, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return targets
}

func TestA3tearsScrapeFileReadsAsItIs(t *testing.T) {
	targets := mustParse(t, olderFormat)
	harbour, plant := targets[0], targets[1]
	want := []schema.Field{{Name: "employer", Type: schema.String, Required: true}, {Name: "workers", Type: schema.Int, Required: true}}
	if !reflect.DeepEqual(harbour.Fields, want) || harbour.Schedule != "86400" || harbour.Steps[0].Value != "2026" || harbour.CheckVariables() != nil {
		t.Errorf("harbour is %+v", harbour)
	}
	if *plant.MultiRow || plant.Schedule != "" {
		t.Errorf("plant is %+v", plant)
	}
	if targets := mustParse(t, "# none yet\n"); len(targets) > 0 {
		t.Error("an empty file has targets")
	}
}

func TestAFaultNamesItsLineAndCause(t *testing.T) {
	const start = "a:\n  url: https://example.org\n"
	for text, want := range map[string]string{
		start + "  shedule: 1h":                          `line 3: unknown key "shedule"; did you mean "schedule"?`,
		start + "  sinks:\n    - webhok: x":              `line 4: unknown key "webhok"; did you mean "webhook"?`,
		start + "  nav_steps: [{action: click, css: a}]": `line 3: unknown key "css"`,
		start + "  list: apend":                          `line 3: unknown kind of list "apend"; did you mean "append"?`,
		start + "  schedule: often":                      `line 3: schedule "often" is neither`,
		start + "  schedule: 0 0 30 2 *":                 `never comes`,
		start + "  keep_pages: 3 moons":                  `line 3: "3 moons" is not a length of time`,
		start + "  field_schema: {when: moment}":         `line 3: `,
		start + "  sinks: {file: out.txt}":               `a file ends in .jsonl`,
		start + "  sinks: {file: a.jsonl, secret: s}":    `are for a webhook`,
		start + "  sinks: {webhook: example.org}":        `starts with https://`,
		start + start:                                      `line 3: target "a" is given twice, first on line 1`,
		"a:\n  fields: [x]":                                `line 1: target "a": it needs a url`,
		"url: https://example.org":                         `line 1: "url" is taken for a target's id`,
		"targets:\n  a:\n    url: https://example.org":     `no key above them`,
		"- url: https://example.org":                       `line 1: a targets file is ids`,
		"a: &a {url: x.html, sinks: {file: o.csv}}\nb: *a": `would overwrite each other's records`,
		"a: {url: x.csv, sinks: {file: ./x.csv}}":          `would overwrite its own source`,
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

func TestSchedules(t *testing.T) {
	friday := time.Date(2026, time.March, 6, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Duration{
		"": day, "Hourly": time.Hour, "3600": time.Hour, "1h30m": 90 * time.Minute, "every 2 weeks": 14 * day, "@every 5m": 5 * time.Minute,
		"every day": day, "CRON_TZ=UTC 0 6 * * 1-5": 66 * time.Hour, "CRON_TZ=Asia/Tokyo 0 22 * * *": time.Hour,
	} {
		if s, err := ParseSchedule(text); err != nil || s.Next(friday).Sub(friday) != want {
			t.Errorf("%q is next at %v, %v", text, s.Next(friday), err)
		}
	}
}

func TestAppendLeavesTheFileAsItWas(t *testing.T) {
	added := &Target{ID: "new one", URLs: []string{"https://ann:pass-word@example.org/${x}"}}
	added.Headers = map[string]string{"Authorization": "Bearer pass-word", "Accept-Language": "de"}
	added.Body = "${kept}"
	for _, before := range []string{"", ownFormat, "# mine\r\na: {url: x.html}", "{a: {url: x.html}}\n", "  a: {url: x.html}\n"} {
		path := filepath.Join(t.TempDir(), "targets.yaml")
		if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		variables, err := AppendTo(path, added)
		after, _ := os.ReadFile(path)
		if err != nil || !strings.HasPrefix(string(after), before) || strings.Contains(string(after), "pass-word") ||
			!slices.Equal(variables, []string{"LOGIN_NEW_ONE", "AUTHORIZATION_NEW_ONE"}) {
			t.Fatalf("%v, %v: %s", variables, err, after)
		}
		targets := mustParse(t, string(after))
		if body := new(secrets).fill(targets[len(targets)-1].Body); body != added.Body {
			t.Errorf("the body is %q", body)
		}
		if _, err := AppendTo(path, added); err == nil {
			t.Error("an id was added twice")
		}
	}
}

func TestTheJSONSchemaAgreesWithTheParser(t *testing.T) {
	var described jsonschema.Schema
	if err := json.Unmarshal([]byte(JSONSchema), &described); err != nil {
		t.Fatal(err)
	}
	for name, kind := range map[string]reflect.Type{"target": reflect.TypeFor[settings](), "sink": reflect.TypeFor[Sink](), "field": reflect.TypeFor[schema.Field]()} {
		var keys []string
		for _, field := range reflect.VisibleFields(kind) {
			if key, _, _ := strings.Cut(cmp.Or(field.Tag.Get("yaml"), field.Tag.Get("json")), ","); key != "" && key != "-" {
				keys = append(keys, key)
			}
		}
		slices.Sort(keys)
		if got := slices.Sorted(maps.Keys(described.Definitions[name].Properties)); !slices.Equal(got, slices.Compact(keys)) {
			t.Errorf("targets.schema.json gives a %s the keys\n%v, want\n%v", name, got, keys)
		}
	}
	resolved, err := described.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, isValid := range map[string]bool{olderFormat: true, ownFormat: true, "a: {url: x, shedule: 1h}": false, "a: {list: append}": false} {
		var file any
		if err := yaml.Unmarshal([]byte(text), &file); err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(file); (err == nil) != isValid {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// FuzzParse checks that whatever parses is the same target after it has been stored.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{olderFormat, ownFormat, `{"a": {"url": "x.html", "stale_after": "1.5 days", "schedule": "TZ=UTC * * * * *"}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		targets, _ := Parse(data)
		for _, target := range targets {
			text, err := json.Marshal(target)
			var again Target
			if err = cmp.Or(err, json.Unmarshal(text, &again)); err != nil || again.question() != target.question() {
				t.Errorf("%s does not read back: %v", text, err)
			}
		}
	})
}

func FuzzSchedule(f *testing.F) {
	for _, seed := range []string{"6h", "every 2 weeks", "CRON_TZ=UTC 0 6 * * 1-5", "@daily", "never"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		now := time.Now()
		if s, err := ParseSchedule(text); err == nil && !s.Next(now).IsZero() && !s.Next(now).After(now) {
			t.Errorf("%q is next due in the past", text)
		}
	})
}
