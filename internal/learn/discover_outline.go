package learn

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// outline is what a page says of itself, apart from any listing.
type outline struct {
	*survey
	// away has the zones that are beside the page's content. The headline's own are not.
	away zone
	// item is the microdata item that holds the headline.
	item *html.Node
	// sort is the page's Open Graph type.
	sort string
}

func (s *survey) outline() *outline {
	o := &outline{survey: s, away: inChrome | inAside | inHidden}
	if s.doc.Kind != tree.HTML {
		return o
	}
	items := map[string][]*html.Node{}
	for _, n := range s.elements {
		if n.DataAtom == atom.Meta && tree.Attr(n, "property") == "og:type" {
			o.sort = strings.ToLower(tree.Attr(n, "content"))
		}
		if kind := itemType(n); isSubjectType(kind) && s.of(n).zone&inAside == 0 {
			items[kind] = append(items[kind], n)
		}
	}
	if s.headline == nil {
		return o
	}
	o.away &^= s.of(s.headline).zone
	for n := s.headline; n != nil && o.item == nil; n = n.Parent {
		// Several of a sort are a listing, unless this one has the page's title.
		if alike := items[itemType(n)]; slices.Contains(alike, n) && (len(alike) == 1 || o.isTitled()) {
			o.item = n
		}
	}
	return o
}

func itemType(n *html.Node) string {
	address := tree.Attr(n, "itemtype")
	return address[strings.LastIndex(address, "/")+1:]
}

// isSubjectType reports a schema.org type that a page can be about.
func isSubjectType(name string) bool {
	switch name {
	case "Product", "Recipe", "Article", "NewsArticle", "BlogPosting", "JobPosting", "Event", "Book", "Movie", "TVSeries", "Restaurant", "Hotel", "Course", "Dataset":
		return true
	}
	return false
}

// isTitled reports a headline that the page's title repeats.
func (o *outline) isTitled() bool {
	return o.headline != nil && o.shareOfTitle(tree.Fold(o.text(o.headline))) > 0.5
}

// declaresSubject reports a page whose metadata says that it is about one thing.
// Publishing systems wrap any page as an article, so only JSON-LD is believed in that.
func (o *outline) declaresSubject() bool {
	if o.subject() != nil || o.item != nil && !isArticleType(itemType(o.item)) {
		return true
	}
	return o.isTitled() && slices.Contains([]string{"product", "product.item", "og:product", "book", "books.book", "video.movie", "video.tv_show"}, o.sort)
}

func isArticleType(name string) bool {
	return strings.HasSuffix(name, "Article") || name == "BlogPosting"
}

// mayBeArticle reports a page whose metadata calls it one.
func (o *outline) mayBeArticle() bool {
	return o.headline != nil && (o.sort == "article" || o.item != nil || o.subject() != nil)
}

// walkContent visits what follows the headline, but for links, the page's furniture and the given nodes.
func (o *outline) walkContent(except map[*html.Node]bool, visit func(*html.Node)) {
	if o.headline == nil || o.doc.Kind != tree.HTML {
		return
	}
	passed := false
	tree.Walk(o.doc.Root, func(n *html.Node) bool {
		if !passed {
			passed = n == o.headline
			return !passed
		}
		if except[n] || n.Type == html.ElementNode && (o.facts[n] == nil || n.DataAtom == atom.A || o.of(n).zone&o.away != 0) {
			return false
		}
		visit(n)
		return true
	})
}

// textAround measures the page's own words: those between the headline and a region's rows, and all outside the rows.
func (o *outline) textAround(r *region, ignored ...*region) (before, outside int) {
	except := r.members()
	for _, other := range ignored {
		maps.Copy(except, other.members())
	}
	start, at := o.of(r.rows[0].First).order, 0
	o.walkContent(except, func(n *html.Node) {
		switch n.Type {
		case html.ElementNode:
			at = o.of(n).order
		case html.TextNode:
			length := len(strings.TrimSpace(n.Data))
			before, outside = before+length*int(is(at < start)), outside+length
		}
	})
	return before, outside
}

// body returns the elements whose paragraphs are the page's running text, and how long that text is.
func (o *outline) body(except map[*html.Node]bool) (blocks []*html.Node, length int) {
	held := map[*html.Node]int{}
	var holders []*html.Node
	o.walkContent(except, func(n *html.Node) {
		if n.DataAtom == atom.P && o.isRunningText(n) {
			if held[n.Parent] == 0 {
				holders = append(holders, n.Parent)
			}
			held[n.Parent] += o.of(n).text
		}
	})
	if len(holders) == 0 {
		return nil, 0
	}
	largest := slices.MaxFunc(holders, func(a, b *html.Node) int { return held[a] - held[b] })
	// A text that pictures or adverts break up goes on in other blocks of the same make.
	depth := depthOf(largest)
	for _, n := range holders {
		if n.Data == largest.Data && tree.Attr(n, "class") == tree.Attr(largest, "class") && depthOf(n) == depth {
			blocks, length = append(blocks, n), length+held[n]
		}
	}
	return blocks, length
}

const shortestParagraph = 60

func (s *survey) isRunningText(n *html.Node) bool {
	f := s.of(n)
	return f.text >= shortestParagraph && 2*f.linkText < f.text
}
