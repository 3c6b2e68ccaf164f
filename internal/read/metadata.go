package read

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// Metadata is what a page says about itself. What it does not say stays empty.
type Metadata struct {
	Title  string `json:"title,omitempty" yaml:"title,omitempty"`
	Author string `json:"author,omitempty" yaml:"author,omitempty"`
	// Date is the day of publication, as YYYY-MM-DD.
	Date     string `json:"date,omitempty" yaml:"date,omitempty"`
	Language string `json:"language,omitempty" yaml:"language,omitempty"`
	// Images are the pictures that a host's reader takes for content.
	Images []string `json:"images,omitempty" yaml:"images,omitempty"`
}

// or fills the gaps in m from other, and tidies the result.
func (m Metadata) or(other Metadata) Metadata {
	tidy := func(first, second string) string { return cmp.Or(tree.Collapse(printable(first)), second) }
	m.Title, m.Author, m.Language = tidy(m.Title, other.Title), tidy(m.Author, other.Author), tidy(m.Language, other.Language)
	m.Date = cmp.Or(dayOf(m.Date, m.Language), other.Date)
	return m
}

// dayOf reads a date. One such as 03/04/2026 is left unread unless the page's language settles it.
func dayOf(text, language string) string {
	order, ambiguous := schema.DateOrderOf([]string{text})
	if ambiguous {
		if order = schema.OrderOfLanguage(language); order == "" {
			return ""
		}
	}
	day, _ := schema.ParseDate(text, order) // no date, no day
	return day
}

// clues are the parts of a page that may tell its metadata.
type clues struct {
	meta     map[string]string // by name, property or itemprop, in lower case
	headings []string          // of the first level
	byline   string
	times    []*html.Node
}

func metadataOf(doc *tree.Doc) Metadata {
	if doc.Kind == tree.JSON || doc.Kind == tree.XML {
		return Metadata{}
	}
	c := clues{meta: map[string]string{}}
	tree.Walk(doc.Root, c.note)
	linked := linkedArticle(doc)
	found := Metadata{
		Title:    c.title(doc.Title(), cmp.Or(linkedText(linked, "headline"), c.meta["og:title"], c.meta["twitter:title"])),
		Language: cmp.Or(c.meta["lang"], c.meta["content-language"], linkedText(linked, "inLanguage"), c.meta["og:locale"], c.meta["dc.language"]),
	}
	found.Language = strings.ReplaceAll(found.Language, "_", "-")
	for _, author := range []string{linkedText(linked, "author"), c.meta["author"], c.meta["article:author"], c.meta["dc.creator"],
		c.meta["citation_author"], c.meta["parsely-author"], c.meta["byl"], c.byline} {
		if found.Author == "" && !strings.Contains(author, "://") {
			found.Author = strings.TrimPrefix(strings.TrimPrefix(author, "By "), "by ")
		}
	}
	for _, date := range []string{linkedText(linked, "datePublished"), c.meta["article:published_time"], c.meta["datepublished"],
		c.meta["date"], c.meta["dc.date"], c.meta["dc.date.issued"], c.meta["dcterms.date"], c.meta["pubdate"], c.meta["publishdate"],
		c.meta["citation_publication_date"], c.meta["parsely-pub-date"], c.meta["sailthru.date"], c.onlyTime()} {
		if found.Date == "" {
			found.Date = dayOf(date, found.Language)
		}
	}
	return found.or(Metadata{})
}

func (c *clues) note(n *html.Node) bool {
	if n.Type != html.ElementNode {
		return true
	}
	keep := func(name, value string) {
		if name = strings.ToLower(name); c.meta[name] == "" {
			c.meta[name] = value
		}
	}
	switch itemprop := tree.Attr(n, "itemprop"); {
	case n.DataAtom == atom.Html:
		keep("lang", cmp.Or(tree.Attr(n, "lang"), tree.Attr(n, "xml:lang")))
	case n.DataAtom == atom.Meta:
		keep(cmp.Or(tree.Attr(n, "property"), tree.Attr(n, "name"), itemprop, tree.Attr(n, "http-equiv")), tree.Attr(n, "content"))
	case n.DataAtom == atom.H1 && !tree.IsBlank(n):
		c.headings = append(c.headings, tree.Text(n))
	case itemprop == "datePublished":
		keep(itemprop, cmp.Or(tree.Attr(n, "datetime"), tree.Attr(n, "content"), tree.Text(n)))
	case n.DataAtom == atom.Time:
		c.times = append(c.times, n)
	case c.byline == "" && (itemprop == "author" || tree.Attr(n, "rel") == "author" || tree.Attr(n, "class") == "byline"):
		if text := tree.Text(n); len(text) < 80 {
			c.byline, _, _ = strings.Cut(strings.NewReplacer(" | ", " · ", " • ", " · ").Replace(text), " · ") // the date follows
		}
	}
	return n.DataAtom != atom.Aside && !tree.IsCode(n)
}

// title prefers the visible heading that the page's titles confirm, since those add the site's name.
func (c *clues) title(window, declared string) string {
	best := ""
	for _, heading := range c.headings {
		folded := tree.Fold(heading)
		confirms := func(title string) bool {
			title = tree.Fold(title)
			return strings.Contains(title, folded) && (3*len(folded) > len(title) || strings.HasPrefix(title, folded))
		}
		if len(heading) > len(best) && folded != "" && (confirms(window) || confirms(declared)) {
			best = heading
		}
	}
	if best = cmp.Or(best, declared, window); best == "" && len(c.headings) > 0 {
		return c.headings[0]
	}
	return best
}

// onlyTime returns a time that is marked as the publication's, or that is the page's only one.
func (c *clues) onlyTime() string {
	for _, n := range c.times {
		if len(c.times) == 1 || slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "pubdate" }) ||
			len(c.times) <= 3 && strings.Contains(tree.Attr(n, "class"), "publish") {
			return cmp.Or(tree.Attr(n, "datetime"), tree.Text(n))
		}
	}
	return ""
}

// linkedArticle returns the JSON-LD item that describes the page's own content, or nil.
func linkedArticle(doc *tree.Doc) *html.Node {
	things := tree.Child(doc.Data(tree.LinkedData), tree.LinkedData)
	if things == nil {
		return nil
	}
	var dated *html.Node
	for thing := range things.ChildNodes() {
		if tree.Child(thing, "headline") != nil {
			return thing
		}
		if dated == nil && tree.Child(thing, "datePublished") != nil {
			dated = thing
		}
	}
	return dated
}

// linkedText joins the values under a key, reading an object by its name.
func linkedText(thing *html.Node, key string) string {
	if thing == nil {
		return ""
	}
	var values []string
	for member := range thing.ChildNodes() {
		if member.Data != key {
			continue
		}
		if name := tree.Child(member, "name"); name != nil {
			member = name
		}
		if text := tree.Text(member); text != "" && isScalar(member) && !slices.Contains(values, text) {
			values = append(values, text)
		}
	}
	return strings.Join(values, ", ")
}
