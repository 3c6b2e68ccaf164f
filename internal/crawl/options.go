// Package crawl reads many pages of a site, which sitemaps list or links lead to. Its frontier and its results are
// in the store, so a crawl outlives its process, can be shared among workers, and knows what changed since its last pass.
package crawl

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/web"
)

// The defaults for a crawl that follows links. One that only reads sitemaps has no limit.
const (
	DefaultMaxPages = 100_000
	// DefaultTopicDepth holds where About alone says which links to follow.
	DefaultTopicDepth = 3
)

// Options say which pages a crawl reads. The tags are the keys of a targets file.
type Options struct {
	// Sitemaps list the pages. Each is a sitemap, an index of them, a feed, a robots.txt, or a site's front page.
	Sitemaps []string `json:"sitemap,omitempty" yaml:"sitemap,omitempty"`
	// Patterns are the URLs to read. Without Sitemaps they are found by following links; with them, they filter.
	Patterns []string `json:"crawl,omitempty" yaml:"crawl,omitempty"`
	// Via are the URLs to fetch only for their links, and Exclude those never to fetch.
	Via     []string `json:"via,omitempty" yaml:"via,omitempty"`
	Exclude []string `json:"exclude,omitempty" yaml:"exclude,omitempty"`
	// About keeps to the links that bear on a topic.
	About string `json:"about,omitempty" yaml:"about,omitempty"`
	// MaxDepth is how many links a page may lie from a source or a listed page, and MaxPages how many are fetched.
	MaxDepth int `json:"max_depth,omitempty" yaml:"max_depth,omitempty"`
	MaxPages int `json:"max_pages,omitempty" yaml:"max_pages,omitempty"`
}

// Crawls reports whether the options ask for a crawl.
func (o *Options) Crawls() bool { return len(o.Sitemaps)+len(o.Patterns) > 0 || o.About != "" }

// Validate names the first option that cannot work.
func (o *Options) Validate() error {
	switch {
	case o.MaxDepth < 0 || o.MaxPages < 0:
		return errors.New("a crawl's limits cannot be negative")
	case !o.Crawls() && len(o.Via)+len(o.Exclude)+o.MaxDepth+o.MaxPages > 0:
		return errors.New("via, exclude, max depth and max pages need a crawl: give a sitemap, a crawl pattern or a topic")
	case o.About != "" && len(termsOf(o.About)) == 0:
		return fmt.Errorf("the topic %q has no word to go by", o.About)
	}
	_, err := compileAll(slices.Concat(o.Patterns, o.Via, o.Exclude))
	return err
}

func (o *Options) followsLinks() bool {
	return len(o.Sitemaps) == 0 || len(o.Via) > 0 || o.MaxDepth > 0
}

func (o *Options) pageLimit() int {
	if o.followsLinks() {
		return cmp.Or(o.MaxPages, DefaultMaxPages)
	}
	return o.MaxPages
}

func (o *Options) followsFrom(depth int) bool {
	limit := o.MaxDepth
	if limit == 0 && o.About != "" {
		limit = DefaultTopicDepth
	}
	return o.followsLinks() && (limit == 0 || depth < limit)
}

// pattern matches URLs.
type pattern struct {
	*regexp.Regexp
	// namesHost says that it may lead off the crawl's own sites.
	namesHost bool
}

type patterns []pattern

func compileAll(texts []string) (all patterns, err error) {
	for _, text := range texts {
		p, err := compile(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("pattern %q: %w", text, err)
		}
		all = append(all, p)
	}
	return all, nil
}

// compile makes an expression that matches a whole URL, as decoded gives it.
func compile(text string) (pattern, error) {
	if expression, is := strings.CutPrefix(text, "re:"); is {
		compiled, err := regexp.Compile(expression)
		return pattern{Regexp: compiled}, err
	}
	if text == "" {
		return pattern{}, errors.New("it is empty; * is every page")
	}
	if strings.ContainsAny(text, `\^`) || strings.HasSuffix(text, "$") || strings.Contains(text, "/.*") || strings.Contains(text, ".+") || strings.Contains(text, "]+") {
		return pattern{}, errors.New("* is the only wildcard; for a regular expression put re: in front")
	}
	text = strings.ToValidUTF8(decoded(text), "\uFFFD")
	glob := func(part, wildcard string) string { return strings.ReplaceAll(regexp.QuoteMeta(part), `\*`, wildcard) }
	p, start := pattern{}, `^https?://.*`
	if _, rest, isURL := strings.Cut(text, "://"); isURL && !strings.HasPrefix(text, "/") {
		host, path, _ := strings.Cut(rest, "/")
		host = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(host), "www."), ":443"), ":80")
		p.namesHost, start, text = true, `^https?://(?:www\.)?`+glob(host, `[^/]*`), "/"+path
	} else if text[0] == '/' {
		start = `^https?://[^/]+`
	}
	end := ""
	if strings.Contains(text, "*") {
		end = `(?:\?.*)?$`
	}
	var err error
	p.Regexp, err = regexp.Compile(start + glob(text, ".*") + end)
	return p, err
}

func decoded(address string) string {
	if plain, err := url.PathUnescape(address); err == nil {
		return plain
	}
	return address
}

// match reports whether any pattern takes in a URL.
func (all patterns) match(address string, onSite bool) bool {
	return slices.ContainsFunc(all, func(p pattern) bool { return (onSite || p.namesHost) && p.MatchString(decoded(address)) })
}

// siteOf is equal for URLs of one site.
func siteOf(u *url.URL) string { return strings.TrimPrefix(web.HostName(u), "www.") + ":" + u.Port() }
