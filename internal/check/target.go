package check

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/reweave/reweave/internal/web"
)

// ParseTarget reads a URL as a person types it: a bare host gains https://.
func ParseTarget(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errors.New("the URL is empty")
	}
	if hasWebScheme(text) {
		return web.ParseURL(text)
	}
	// With a prefix, mailto:x@y.test and x@y.test would both fetch y.test.
	host := text[:strings.IndexAny(text+"/", "/?#")]
	scheme, port, _ := strings.Cut(host, ":")
	if !strings.HasPrefix(host, "[") && (strings.Trim(port, "0123456789") != "" || strings.HasPrefix(text[len(scheme):], "://")) {
		return nil, fmt.Errorf("the scheme %.20q is not supported; give an http or https URL", scheme)
	}
	if strings.ContainsAny(host, "@ \t") || host == "" {
		return nil, fmt.Errorf("%.100q is not a URL", text)
	}
	return web.ParseURL("https://" + text)
}

// ParseEntry reads an entry of a batch, which may also be prose with a URL in it.
func ParseEntry(text string) (*url.URL, error) {
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || r == '<' || r == '>' || r == '"' }
	for word := range strings.FieldsFuncSeq(text, isBreak) {
		for at := range word {
			// Not after a letter or an equals sign, where it is a part of another URL.
			if hasWebScheme(word[at:]) && (at == 0 || strings.Contains("([{':*", word[at-1:at]) && !strings.Contains(word[:at], "/")) {
				return web.ParseURL(word[at:])
			}
		}
	}
	return ParseTarget(text)
}

func hasWebScheme(text string) bool {
	start := strings.ToLower(text[:min(len(text), len("https://"))])
	return start == "https://" || strings.HasPrefix(start, "http://")
}
