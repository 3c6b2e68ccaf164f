package loop

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWiden(t *testing.T) {
	for paths, want := range map[string]string{
		"/p/1 /p/1":                     "/p/1",
		"/p/1 /p/2 /p/kettle":           "/p/*",
		"/2025/01/fair /2026/02/strike": "/*/*/*",
		"/shop/kettle /blog/spring":     "/shop/kettle /blog/spring",
		"/ /notices /notices/2":         "/ /notices /notices/2",
	} {
		if got := strings.Join(widen(nil, strings.Fields(paths)...), " "); got != want {
			t.Errorf("%s: got %s, want %s", paths, got, want)
		}
	}
}

func TestPatternsCoverEveryPathAndStayFew(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		paths := rapid.SliceOfN(rapid.StringMatching(`(/[a-h1-2]{1,2}){1,4}`), 1, 100).Draw(t, "paths")
		patterns := widen(nil, paths...)
		for _, path := range paths {
			if !slices.ContainsFunc(patterns, func(pattern string) bool { return covers(pattern, path) }) {
				t.Fatalf("%v leave out %s", patterns, path)
			}
		}
		if len(patterns) > maxPatterns+4 {
			t.Fatalf("got %d patterns", len(patterns))
		}
	})
}

func TestSiteAndPath(t *testing.T) {
	for address, want := range map[string]string{
		"https://Example.org:8443/a/b/?q=1": "example.org:8443 /a/b",
		"https://example.org":               "example.org /",
		"file:///data/my%20pages/1.html":    "/data/my pages /1.html",
	} {
		if got := SiteOf(address) + " " + pathOf(address); got != want {
			t.Errorf("%s: got %s", address, got)
		}
	}
}
