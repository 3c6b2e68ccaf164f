package robots

import (
	"encoding/json"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestForbids(t *testing.T) {
	tests := []struct{ name, file, agent, path, rule string }{
		{"no rules", "", "bot", "/a", ""},
		{"prefix", "User-agent: *\nDisallow: /a", "bot", "/ab", "/a"},
		{"the query counts", "User-agent: *\nDisallow: /*?sort=", "bot", "/list?sort=up", "/*?sort="},
		{"byte-order mark", "\ufeffUser-agent: *\nDisallow: /", "bot", "/a", "/"},
		{"bare CR", "User-agent: *\rDisallow: /a\r", "bot", "/a", "/a"},
		{"allow wins a tie", "User-agent: *\nDisallow: /a\nAllow: /a", "bot", "/a", ""},
		{"a sitemap ends no group", "User-agent: bot\nSitemap: /s\nUser-agent: other\nDisallow: /", "Bot/2", "/a", "/"},
		{"own group beats everyone's", "User-agent: *\nDisallow: /\nUser-agent: bot\nDisallow:", "bot", "/a", ""},
		{"two spellings of a path", "User-agent: *\nDisallow: /süß", "bot", "/s%c3%bc%C3%9F", "/süß"},
		{"a space", "User-agent: *\nDisallow: /my files", "bot", "/my%20files/a", "/my files"},
		{"the file itself", "User-agent: *\nDisallow: /", "bot", "/robots.txt", ""},
		{"many stars", "User-agent: *\nDisallow: /" + strings.Repeat("*a", 500) + "b$", "bot", "/" + strings.Repeat("a", 5000), ""},
	}
	for _, test := range tests {
		rule, forbidden := Parse([]byte(test.file)).For(test.agent).Forbids(test.path)
		if forbidden != (test.rule != "") || forbidden && rule.Pattern != test.rule {
			t.Errorf("%s: forbidden %t by %q, want rule %q", test.name, forbidden, rule.Pattern, test.rule)
		}
	}
}

func TestCrawlDelay(t *testing.T) {
	tests := []struct {
		value    string
		declared float64 // -1 for none
		wait     time.Duration
	}{
		{"10s", 10, 10 * time.Second}, {"1e2", 100, 100 * time.Second}, {".5", 0.5, time.Second / 2},
		{"2e", 2, 2 * time.Second}, {"86400", 86400, MaxWait}, {"Infinity", math.Inf(1), 0},
		{"inf", -1, 0}, {"nan", -1, 0}, {"-3", -1, 0}, {"0x10", 0, 0},
	}
	for _, test := range tests {
		policy := Parse([]byte("User-agent: *\nCrawl-delay: " + test.value)).For("bot")
		declared := -1.0
		if policy.CrawlDelay != nil {
			declared = *policy.CrawlDelay
		}
		if declared != test.declared || policy.Wait() != test.wait {
			t.Errorf("%q: declared %v, wait %v", test.value, declared, policy.Wait())
		}
	}
}

func TestMatchesAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`[ab*]{0,6}\$?`).Draw(t, "pattern")
		path := rapid.StringMatching(`[ab]{0,8}`).Draw(t, "path")
		want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*")).MatchString(path)
		if matches(pattern, path) != want {
			t.Fatalf("want %t", want)
		}
	})
}

func TestGoogleSuite(t *testing.T) {
	data, err := os.ReadFile("../../../shared/corpus/check/robots-rfc9309.json")
	if err != nil {
		t.Skip("no corpus")
	}
	var cases []struct {
		ID, Robots, URL, Agent, Expected, Type string
		Bytes                                  []byte `json:"robots_base64"`
	}
	if err := json.Unmarshal(data, &cases); err != nil {
		t.Fatal(err)
	}
	againstTheRFC := []string{
		"correctness/non-ascii-paths/1/1", "correctness/non-ascii-paths/2/1",
		"stress/327748/0/5", "stress/369883/0/5", "stress/369883/0/9", "stress/860237/0/9",
	}
	origin := regexp.MustCompile(`^(\w+://)?[^/?]*/?`)
	for _, c := range cases {
		if c.Type != "standard" || slices.Contains(againstTheRFC, c.ID) {
			continue
		}
		_, forbidden := Parse(append(c.Bytes, c.Robots...)).For(c.Agent).Forbids(origin.ReplaceAllString(c.URL, "/"))
		if forbidden != (c.Expected == "disallowed") {
			t.Errorf("%s: %s for %q should be %s", c.ID, c.URL, c.Agent, c.Expected)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("User-agent: *\nDisallow: /a*b$\nAllow: /%e\nCrawl-delay: 1e999\nSitemap: x"), "/a%fb")
	f.Add([]byte("\xef\xbbuser-agent bot\rdisallow /\xff"), "/\xff")
	f.Fuzz(func(t *testing.T, body []byte, path string) {
		policy := Parse(body).For("bot")
		if rule, forbidden := policy.Forbids(path); forbidden && !slices.Contains(policy.Disallowed(), rule.Pattern) {
			t.Errorf("forbidden by %q, which is no Disallow rule", rule.Pattern)
		}
		if wait := policy.Wait(); wait < 0 || wait > MaxWait {
			t.Errorf("wait %v", wait)
		}
	})
}
