package learn

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// survey is what the learner has worked out about a page, knowing nothing of the fields.
type survey struct {
	doc      *tree.Doc
	facts    map[*html.Node]*facts
	elements []*html.Node // in page order
	headline *html.Node   // the heading that titles the page
	title    string       // folded
	folded   string
	// taught says that there are examples or known values, which may stand in any part of a cell.
	taught bool
	// asked are the fields that are sought, whose labels say which headers are the same.
	asked []schema.Field

	texts   map[*html.Node]string
	hooks   map[string]hook // by class
	tokens  map[string][]token
	cutters map[string]replay.Cutter
}

// zone says what part of a page an element is in.
type zone uint8

const (
	inChrome zone = 1 << iota // menus, masthead and footer
	inAside                   // sidebars, teasers, related items and comments
	inHidden
	inMain
)

// facts are an element's measures.
type facts struct {
	// offset is how much text the page shows before the element.
	order, offset, text, linkText, size int
	zone                                zone
}

func newSurvey(doc *tree.Doc) *survey {
	s := &survey{
		doc: doc, facts: map[*html.Node]*facts{}, title: tree.Fold(doc.Title()),
		texts: map[*html.Node]string{}, hooks: map[string]hook{}, tokens: map[string][]token{}, cutters: map[string]replay.Cutter{},
	}
	s.measure(doc.Root, 0)
	s.assignZones(doc.Root, 0)
	s.headline = s.findHeadline()
	return s
}

var noFacts facts

// of returns the facts of a node, or for a text those of its element.
func (s *survey) of(n *html.Node) *facts {
	if n.Type == html.TextNode {
		n = n.Parent
	}
	if f := s.facts[n]; f != nil {
		return f
	}
	return &noFacts
}

func (s *survey) measure(n *html.Node, offset int) *facts {
	f := &facts{order: len(s.elements), offset: offset, size: 1}
	s.facts[n], s.elements = f, append(s.elements, n)
	for c := range n.ChildNodes() {
		switch {
		case c.Type == html.TextNode:
			f.text += len(strings.TrimSpace(c.Data))
		case c.Type == html.ElementNode && !tree.IsCode(c) && c.DataAtom != atom.Select:
			inner := s.measure(c, offset+f.text)
			f.text, f.linkText, f.size = f.text+inner.text, f.linkText+inner.linkText, f.size+inner.size
		}
	}
	if n.DataAtom == atom.A {
		f.linkText = f.text
	}
	return f
}

func (s *survey) assignZones(n *html.Node, inherited zone) {
	f := s.facts[n]
	if f == nil {
		return
	}
	f.zone = inherited
	if !tree.IsData(n) && n.Type == html.ElementNode {
		own := zoneOf(n, f, inherited)
		// A wrapper around most of the page is no sidebar, whatever its class says of the layout.
		if 2*f.text > s.facts[s.doc.Root].text && n.DataAtom != atom.Nav {
			own &= inMain
		}
		f.zone |= own
	}
	for c := range n.ChildNodes() {
		if c.Type == html.ElementNode {
			s.assignZones(c, f.zone)
		}
	}
}

func zoneOf(n *html.Node, f *facts, inherited zone) (z zone) {
	switch n.DataAtom {
	case atom.Html, atom.Body:
		return 0
	case atom.Nav:
		return inChrome
	case atom.Header, atom.Footer:
		if inherited&inMain == 0 && tree.Find(n, atom.Nav) != nil || n.DataAtom == atom.Footer && inherited&inMain == 0 {
			return inChrome
		}
	case atom.Aside:
		z = inAside
	case atom.Main, atom.Article:
		z = inMain
	}
	if tree.Hidden(n) {
		z |= inHidden
	}
	for _, a := range n.Attr {
		// A canteen has a menu too. A site's is made of links.
		if (a.Key == "class" || a.Key == "id") && strings.Contains(strings.ToLower(a.Val), "menu") && 10*f.linkText > 7*f.text {
			z |= inChrome
		}
		if a.Key != "class" && a.Key != "id" && a.Key != "role" {
			continue
		}
		for name := range strings.FieldsSeq(a.Val) {
			if strings.HasPrefix(name, "has-") || strings.HasPrefix(name, "with") || strings.HasPrefix(name, "no-") {
				continue
			}
			for _, word := range splitWords(name) {
				z |= zoneOfWord(word)
			}
		}
	}
	return z
}

func zoneOfWord(word string) zone {
	switch word {
	case "nav", "navbar", "navigation", "navi", "submenu", "megamenu", "dropdown", "breadcrumb", "breadcrumbs",
		"pagination", "pager", "contentinfo", "cookie", "cookies", "masthead", "topbar", "minicart":
		return inChrome
	case "sidebar", "aside", "complementary", "related", "recommended", "recommendations", "recommendation", "similar",
		"upsell", "crosssell", "carousel", "popular", "trending", "promo", "newsletter", "modal", "share", "social",
		"advert", "sponsored", "comments", "footer", "accessories", "recent":
		return inAside
	}
	return 0
}

func (s *survey) findHeadline() *html.Node {
	var best *html.Node
	bestScore := 0.0
	for _, n := range s.elements {
		level := tree.HeadingLevel(n)
		if level == 0 || level > 3 {
			continue
		}
		folded := tree.Fold(s.text(n))
		if folded == "" {
			continue
		}
		score := 2*s.shareOfTitle(folded) + [...]float64{1: 1, 2: 0.1, 3: 0}[level]
		if s.of(n).zone&(inChrome|inAside|inHidden) != 0 || s.of(n).linkText > 0 {
			score *= 0.6
		}
		if score > bestScore && score > 0.5 {
			best, bestScore = n, score
		}
	}
	return best
}

// shareOfTitle says, from 0 to 1, how well a folded text matches the page's title.
func (s *survey) shareOfTitle(folded string) float64 {
	switch {
	case len(folded) < 2 || s.title == "":
		return 0
	case strings.HasPrefix(s.title, folded):
		return min(1, 0.45+float64(len(folded))/float64(len(s.title)))
	case strings.Contains(s.title, folded):
		return min(1, 0.1+float64(len(folded))/float64(len(s.title)))
	case strings.HasPrefix(folded, s.title):
		return float64(len(s.title)) / float64(len(folded))
	}
	return 0
}

// text returns a node's visible text.
func (s *survey) text(n *html.Node) string {
	if n.FirstChild == n.LastChild && (n.FirstChild == nil || n.FirstChild.Type == html.TextNode) {
		return tree.Text(n)
	}
	text, known := s.texts[n]
	if !known {
		text = replay.At(n).Text()
		s.texts[n] = text
	}
	return text
}

// foldedText returns all that the page shows, folded.
func (s *survey) foldedText() string {
	if s.folded == "" {
		s.folded = tree.Fold(s.text(s.doc.Root))
	}
	return s.folded
}

func (s *survey) textOf(scope replay.Scope) string {
	if scope == replay.At(scope.First) {
		return s.text(scope.First)
	}
	return scope.Text()
}

// sum adds up the facts of a span's nodes.
func (s *survey) sum(span tree.Span) facts {
	total := facts{zone: s.of(span.First).zone}
	for n := span.First; n != nil; n = span.Next(n) {
		if n.Type == html.TextNode {
			total.text += len(strings.TrimSpace(n.Data))
		} else if f := s.facts[n]; f != nil {
			total.text, total.linkText, total.size = total.text+f.text, total.linkText+f.linkText, total.size+f.size
		}
	}
	return total
}

// cutter compiles steps that the learner made itself.
func (s *survey) cutter(steps []recipe.Step) (replay.Cutter, bool) {
	if len(steps) == 0 {
		return replay.Cutter{}, true
	}
	key := describeSteps(steps)
	cutter, known := s.cutters[key]
	if !known {
		var err error
		if cutter, err = replay.NewCutter(steps); err != nil {
			return cutter, false
		}
		s.cutters[key] = cutter
	}
	return cutter, true
}
