package crawl

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// scope says which URLs are a crawl's.
type scope struct {
	wanted, via, excluded patterns
	topic                 []string
}

func newScope(o *Options) (s scope, err error) {
	if s.wanted, err = compileAll(o.Patterns); err != nil {
		return s, err
	}
	if s.via, err = compileAll(o.Via); err != nil {
		return s, err
	}
	s.topic = termsOf(o.About)
	s.excluded, err = compileAll(o.Exclude)
	return s, err
}

// admits reports whether a URL is to be fetched.
func (s *scope) admits(a address, onSite bool) bool {
	wanted := len(s.wanted) == 0 && onSite || s.wanted.match(a.url, onSite) || s.via.match(a.url, onSite)
	return wanted && !s.excluded.match(a.url, true)
}

// reads reports whether a page that is fetched is also read, rather than only a way to others.
func (r *run) reads(a address) bool {
	_, isStart := r.starts[a.key]
	if len(r.wanted) > 0 {
		return r.wanted.match(a.url, true) || isStart && !r.Options.followsLinks()
	}
	return !r.via.match(a.url, true) && (!isStart || !r.Options.followsLinks() || r.Options.About == "")
}

// links returns the URLs that the crawl takes from a visit's page.
func (v *Visit) links(ctx context.Context) []string {
	if v.found != nil || v.doc == nil || !v.run.Options.followsFrom(v.row.Depth) {
		return v.found
	}
	final, _ := normalise(v.doc.URL) // one that is no URL is of no site
	seen := map[string]bool{v.address.key: true}
	v.found = []string{}
	admit := func(link string) (address, bool) {
		a, err := normalise(link)
		onSite := a.site == v.address.site || v.run.sites[a.site] != nil ||
			a.site == final.site && v.row.Depth == 0 // a start may redirect to the site's present address
		return a, err == nil && !seen[a.key] && !a.isAsset() && v.run.admits(a, onSite)
	}
	take := func(a address) { seen[a.key], v.found = true, append(v.found, a.url) }
	picked, byModel := v.modelsLinks(ctx)
	for _, link := range picked {
		if a, ok := admit(link); ok {
			take(a)
		}
	}
	if forbidsFollowing(v.doc) {
		return v.found
	}
	for link, words := range source.Links(v.doc) {
		a, ok := admit(link)
		if ok && (len(v.run.topic) == 0 || v.run.via.match(a.url, true) || !byModel && bearsOn(v.run.topic, words()+" "+decoded(a.path()))) {
			take(a)
		}
	}
	return v.found
}

// modelsLinks returns the links that a model picks, if there is one and it answers.
func (v *Visit) modelsLinks(ctx context.Context) (links []string, answered bool) {
	about := v.run.Options.About
	if about == "" || v.session == nil || forbidsFollowing(v.doc) {
		return nil, false
	}
	links, steps, err := askModel(ctx, v.session, about, v.doc, true)
	if err != nil {
		v.session.Note("links were chosen by their words")
		return nil, false
	}
	if steps == nil {
		return links, true
	}
	request := v.request()
	request.Driver, request.Render.Steps = page.Auto, slices.Concat(request.Render.Steps, steps)
	_, doc, err := v.run.Site.Reader().Open(ctx, request)
	if err != nil {
		v.session.Note("the control that the model picked was not operated: " + err.Error())
		return links, true
	}
	more, _, _ := askModel(ctx, v.session, about, doc, false) // the session notes a failure
	return append(links, more...), true
}

// inHead returns an attribute of the first element in a page's head that has another with the given value.
func inHead(doc *tree.Doc, tag atom.Atom, key, value, wanted string) (found string) {
	head := tree.Find(doc.Root, atom.Head)
	if head == nil || doc.Kind != tree.HTML {
		return ""
	}
	tree.Walk(head, func(n *html.Node) bool {
		if found == "" && n.DataAtom == tag && strings.EqualFold(tree.Attr(n, key), value) {
			found = tree.Attr(n, wanted)
		}
		return n == head
	})
	return found
}

func forbidsFollowing(doc *tree.Doc) bool {
	rules := strings.ToLower(inHead(doc, atom.Meta, "name", "robots", "content"))
	return strings.Contains(rules, "nofollow") || strings.TrimSpace(rules) == "none"
}

// canonicalOf returns the key of the URL that a page says is its own, or else of the one that it came from.
func canonicalOf(doc *tree.Doc) string {
	if link := inHead(doc, atom.Link, "rel", "canonical", "href"); link != "" {
		link, _ = doc.Resolve(link)
		if a, err := normalise(link); err == nil && a.path() != "/" { // some sites name their front page on every page
			return a.key
		}
	}
	a, _ := normalise(doc.URL) // empty for one that is no URL
	return a.key
}
