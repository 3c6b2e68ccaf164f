package detect

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// Sighting is the strongest sign of one vendor in a reply.
type Sighting struct {
	Key, Label string
	Signal
}

// String names the vendor and where it showed, as in "Cloudflare (cf-ray header)".
func (s Sighting) String() string {
	where := map[Source]string{
		Header: s.Value + " header", Script: "script src", Selector: "DOM element",
		Global: "window global", Cookie: s.Value + " cookie", Body: "body text",
	}
	return s.Label + " (" + where[s.Source] + ")"
}

// Probe lists what a browser must look for in the live page.
func (s Signatures) Probe() *page.Probe {
	probe := &page.Probe{}
	for _, signature := range s {
		for _, signal := range signature.Signals {
			switch signal.Source {
			case Global:
				probe.Globals = append(probe.Globals, signal.Value)
			case Selector:
				probe.Selectors = append(probe.Selectors, signal.Value)
			}
		}
	}
	return probe
}

// Match returns a sighting for each vendor that shows in a reply, those in headers first. doc may be nil.
func (s Signatures) Match(p *page.Page, doc *tree.Doc) []Sighting {
	return s.match(p, doc, outlineOf(doc))
}

func (s Signatures) match(p *page.Page, doc *tree.Doc, o *outline) []Sighting {
	reply := tracesOf(p, doc)
	var inHeaders, inPage []Sighting
	for _, signature := range s {
		var best Signal
		for _, signal := range signature.Signals {
			if signal.Claim == RequestBlocked && signal.Source != Header && p.Status < 400 && o.hasContent() {
				// A page full of content only quotes the words of a block, or keeps its markup at hand.
				if signal.Source == Body {
					continue
				}
				signal.Claim = ChallengePresent
			}
			if signal.Claim.strength() > best.Claim.strength() && reply.show(signal) {
				best = signal
			}
		}
		switch sighting := (Sighting{signature.Key, signature.Label, best}); best.Source {
		case "":
		case Header:
			inHeaders = append(inHeaders, sighting)
		default:
			inPage = append(inPage, sighting)
		}
	}
	return append(inHeaders, inPage...)
}

// traces is what a reply offers to signals.
type traces struct {
	page.Observation
	headers map[string]string // in lower case
	urls    []string
	root    *html.Node
	body    []byte
}

func tracesOf(p *page.Page, doc *tree.Doc) *traces {
	t := &traces{headers: map[string]string{}, body: p.Body}
	if p.Observed != nil {
		t.Observation = *p.Observed
	}
	t.urls = slices.Concat(t.Scripts, t.Requests)
	t.Cookies = slices.Clone(t.Cookies)
	for name, values := range p.Header {
		name = strings.ToLower(name)
		t.headers[name] = strings.ToLower(strings.TrimSpace(strings.Join(values, " ")))
		if name == "set-cookie" {
			for line := range strings.Lines(strings.Join(values, "\n")) {
				cookie, _, _ := strings.Cut(line, "=")
				t.Cookies = append(t.Cookies, strings.TrimSpace(cookie))
			}
		}
	}
	if doc != nil && doc.Kind == tree.HTML {
		t.root = doc.Root
		for n := range doc.Root.Descendants() {
			if src := tree.Attr(n, "src"); src != "" && (n.DataAtom == atom.Script || n.DataAtom == atom.Iframe) {
				t.urls = append(t.urls, src)
			}
		}
	}
	// A page's own address may name a vendor, as that of an article about it does.
	t.urls = slices.DeleteFunc(t.urls, func(u string) bool { return u == p.URL })
	return t
}

func (t *traces) show(s Signal) bool {
	named := func(name string) bool {
		matched, _ := path.Match(s.Value, name)
		return matched
	}
	switch s.Source {
	case Header:
		for name, value := range t.headers {
			if value != "" && named(name) && strings.Contains(value, s.Contains) {
				return true
			}
		}
	case Script:
		return slices.ContainsFunc(t.urls, func(u string) bool { return strings.Contains(u, s.Value) })
	case Selector:
		return slices.Contains(t.Selectors, s.Value) || t.root != nil && cascadia.Query(t.root, s.selector) != nil
	case Global:
		return slices.Contains(t.Globals, s.Value)
	case Cookie:
		return slices.ContainsFunc(t.Cookies, named)
	case Body:
		return bytes.Contains(t.body, []byte(s.Value))
	}
	return false
}
