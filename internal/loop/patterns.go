package loop

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// maxPatterns is how many patterns a recipe keeps apart. Past it, all of one length become one.
const maxPatterns = 16

// SiteOf returns what a page's recipes are filed under: its host, or a file's folder.
func SiteOf(address string) string {
	u, err := url.Parse(address)
	switch {
	case err != nil:
		return address
	case u.Scheme == "file":
		return path.Dir(u.Path)
	case u.Host == "":
		return address
	}
	return strings.ToLower(u.Host)
}

// pathOf returns the part of an address that patterns describe.
func pathOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "/"
	}
	if u.Scheme == "file" {
		return "/" + path.Base(u.EscapedPath())
	}
	return "/" + strings.Trim(u.EscapedPath(), "/")
}

// match is zero where no pattern covers the path, and else the higher the more of it a pattern spells out.
func (t *template) match(path string) int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	best := 0
	for _, pattern := range t.patterns {
		if covers(pattern, path) {
			best = max(best, 1+strings.Count(pattern, "/")-strings.Count(pattern, "/*"))
		}
	}
	return best
}

// cover widens the template's patterns to take in the path, and reports whether they had to be.
func (t *template) cover(path string) bool {
	if t.match(path) > 0 {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.patterns = widen(t.patterns, path)
	return true
}

func (t *template) currentPatterns() []string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.patterns
}

func covers(pattern, path string) bool {
	return slices.EqualFunc(strings.Split(pattern, "/"), strings.Split(path, "/"),
		func(want, got string) bool { return want == got || want == "*" && got != "" })
}

// widen returns patterns that also cover the added paths or patterns.
func widen(patterns []string, added ...string) []string {
	patterns = slices.Clone(patterns)
	for _, path := range added {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return covers(pattern, path) }) {
			continue
		}
		for _, pattern := range patterns {
			if joined, near := join(pattern, path); joined != "" && (near || len(patterns) >= maxPatterns) {
				path = joined
				break
			}
		}
		patterns = append(slices.DeleteFunc(patterns, func(pattern string) bool { return covers(path, pattern) }), path)
	}
	return patterns
}

// join returns the pattern that covers both, if they are of one length. They are near if they differ in numbered
// segments only, or in one segment only.
func join(a, b string) (joined string, near bool) {
	left, right := strings.Split(a, "/"), strings.Split(b, "/")
	if len(left) != len(right) || a == "/" || b == "/" {
		return "", false
	}
	varies := func(segment string) bool { return segment == "*" || strings.ContainsAny(segment, "0123456789") }
	differing, worded := 0, 0
	for i := range left {
		if left[i] == right[i] {
			continue
		}
		differing++
		// A section's name comes first, and tells templates apart; a page's own name comes later.
		if (!varies(left[i]) || !varies(right[i])) && (i == 1 || i < len(left)-1) {
			worded++
		}
		left[i] = "*"
	}
	return strings.Join(left, "/"), worded == 0 || differing == 1
}
