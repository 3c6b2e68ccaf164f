package check

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/web"
)

func corpusFile(t *testing.T, name string) []byte {
	data, err := os.ReadFile("../../../shared/corpus/check/scrape-le/" + name)
	if err != nil {
		t.Skip("no corpus")
	}
	return data
}

func corpusCases[T any](t *testing.T, name string) (cases T) {
	if err := json.Unmarshal(corpusFile(t, name), &cases); err != nil {
		t.Fatal(err)
	}
	return cases
}

func TestScrapeLEHeaders(t *testing.T) {
	for _, c := range corpusCases[[]struct {
		Name              string
		Headers, Expected map[string]string
	}](t, "antibot-headers.json") {
		e := rendered(200, listing)
		for name, value := range c.Headers {
			e.Page.Header.Set(name, value)
		}
		got := map[string]string{}
		for _, finding := range judge(e).Findings {
			got[finding.Evidence.(AntiBotEvidence).Vendor] = finding.Detail
		}
		for vendor, want := range c.Expected {
			if got[vendor] != want {
				t.Errorf("%s: %s gives %q", c.Name, vendor, got[vendor])
			}
		}
	}
}

func TestScrapeLERobots(t *testing.T) {
	type summary struct {
		Exists, AllowsCrawling    bool
		CrawlDelay                *Seconds
		DisallowedPaths, Sitemaps []string
	}
	for _, c := range corpusCases[[]struct {
		Name, File, Path string
		Expected         summary
		Divergence       struct{ CLI *struct{ Agent string } }
	}](t, "robots/cases.json") {
		text := string(corpusFile(t, "robots/"+c.File))
		r := JudgeRobots(text, c.Path)
		if got := (summary{r.Exists, r.AllowsCrawling, r.CrawlDelay, r.DisallowedPaths, r.Sitemaps}); !reflect.DeepEqual(got, c.Expected) {
			t.Errorf("%s: got %+v", c.Name, got)
		}
		if cli := c.Divergence.CLI; cli != nil {
			if named, _ := reading("https://a.test"+c.Path, text, cli.Agent).judge(); named.AllowsCrawling == r.AllowsCrawling {
				t.Errorf("%s: %s gets everyone's answer", c.Name, cli.Agent)
			}
		}
	}
}

func TestScrapeLEURLs(t *testing.T) {
	type text struct{ Input, Expected string }
	cases := corpusCases[struct {
		Validate []struct {
			Input    string
			Expected bool
		}
		Normalize, Extract []text
	}](t, "url.json")
	for _, c := range cases.Validate {
		if _, err := web.ParseURL(c.Input); (err == nil) != c.Expected {
			t.Errorf("validate %q: %v", c.Input, err)
		}
	}
	for _, c := range append(cases.Normalize, cases.Extract...) {
		if strings.HasPrefix(c.Input, "ftp:") {
			c.Expected = "" // the case pins a step that comes after other schemes are refused
		}
		if u, err := ParseEntry(c.Input); (err != nil) != (c.Expected == "") || err == nil && u.String() != c.Expected {
			t.Errorf("%q: got %v, %v", c.Input, u, err)
		}
	}
}
