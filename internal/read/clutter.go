package read

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// removeClutter takes out what sites put in and around an article, as far as its markup says so. Nothing that
// holds much of the page's prose goes, whatever it is called.
func removeClutter(body *html.Node) {
	all := measure(body)
	remove(body, func(n *html.Node) bool {
		return isComments(n) && tree.Find(n, atom.H1) == nil && all[body].prose-all[n].prose > 5*proseRun && !holdsDeclaredBody(n)
	})
	all = measure(body)
	holdsArticle := func(n *html.Node) bool {
		own, page := all[n].prose, all[body].prose
		return own > 0 && (5*own > 4*page || holdsDeclaredBody(n)) ||
			own > 4*proseRun && (5*own > 2*page || tree.Find(n, atom.H1) != nil)
	}
	var visit func(*html.Node)
	visit = func(parent *html.Node) {
		for _, n := range slices.Collect(parent.ChildNodes()) {
			switch {
			case n.Type != html.ElementNode || n.DataAtom == atom.Pre || n.DataAtom == atom.Code:
			case wrapsQuotation(n, all):
				// As a div, its links and a name such as "social-embed" would count against it.
				rename(n, atom.Figure)
				n.Attr = nil
				visit(n)
			case isIllustration(n) && !holdsArticle(n):
				leaveImages(n)
			case isClutter(n) && !holdsArticle(n) && !isOneOfManyParagraphs(n, all):
				parent.RemoveChild(n)
			default:
				visit(n)
			}
		}
	}
	visit(body)
}

func holdsDeclaredBody(n *html.Node) bool {
	found := false
	tree.Walk(n, func(inner *html.Node) bool {
		found = found || tree.Attr(inner, "itemprop") == "articleBody"
		return !found
	})
	return found
}

// isOneOfManyParagraphs tells a paragraph whose class, whatever it says, is just that of the site's running text.
func isOneOfManyParagraphs(n *html.Node, all sizes) bool {
	if n.DataAtom != atom.P {
		return false
	}
	alike := 0
	for other, steps := n.Parent.FirstChild, 0; other != nil && steps < 60; other, steps = other.NextSibling, steps+1 {
		if other.DataAtom == atom.P && all[other].prose > 0 && tree.Attr(other, "class") == tree.Attr(n, "class") {
			alike++
		}
	}
	return alike >= 4
}

func isComments(n *html.Node) bool {
	return hasNameWord(n, func(word string) bool { return word == "comments" || word == "commentlist" || word == "disqus" })
}

// wrapsQuotation tells a mere wrapper around a quotation, a table or code, which belongs to the article.
func wrapsQuotation(n *html.Node, all sizes) bool {
	own := all[n]
	if n.DataAtom != atom.Div || own.text == 0 || own.mostlyLinks() && own.links > 5 || hasNameWord(n, namesClutter) {
		return false
	}
	for inner := n.FirstChild; inner != nil; {
		switch {
		case all[inner].text != own.text:
			inner = inner.NextSibling
		case inner.DataAtom == atom.Blockquote || inner.DataAtom == atom.Pre || inner.DataAtom == atom.Table && tree.Find(inner, atom.Th) != nil:
			return true
		default:
			inner = inner.FirstChild
		}
	}
	return false
}

func isIllustration(n *html.Node) bool {
	if n.DataAtom == atom.Figure {
		return tree.Find(n, atom.Table) == nil && tree.Find(n, atom.Pre) == nil && tree.Find(n, atom.Blockquote) == nil
	}
	return n.DataAtom == atom.Figcaption || n.DataAtom != atom.Img && hasNameWord(n, func(word string) bool {
		switch word {
		case "caption", "credit", "credits", "gallery", "slideshow", "carousel", "figcaption":
			return true
		}
		return false
	})
}

// leaveImages strips a figure down to its images. The caption becomes the first one's title, out of the text's way.
func leaveImages(figure *html.Node) {
	caption := tree.Text(figure)
	for _, image := range slices.Collect(figure.Descendants()) {
		if image.DataAtom != atom.Img {
			continue
		}
		if tree.Attr(image, "title") == "" && caption != "" && len(caption) < longestRepeat {
			image.Attr = append(image.Attr, html.Attribute{Key: "title", Val: caption})
		}
		caption = ""
		image.Parent.RemoveChild(image)
		figure.Parent.InsertBefore(element(atom.P, image), figure)
	}
	figure.Parent.RemoveChild(figure)
}

func isClutter(n *html.Node) bool {
	switch tree.Attr(n, "itemprop") {
	case "author", "datePublished", "dateModified", "publisher":
		return !inSentence(n)
	}
	switch n.DataAtom {
	case atom.Aside, atom.Button, atom.Footer:
		return tree.Enclosing(n, atom.Blockquote) == nil
	case atom.Time:
		return !inSentence(n) && tree.Enclosing(n, atom.Table) == nil && tree.Enclosing(n, atom.Li) == nil
	case atom.Td, atom.Th, atom.Tr:
		return false
	}
	return hasNameWord(n, namesClutter) && (tree.IsBlock(n) || !inSentence(n)) && !namedAfterHeading(n)
}

func namesClutter(word string) bool {
	switch word {
	case "newsletter", "newsletters", "subscribe", "subscription", "signup", "promo", "cta",
		"related", "recommended", "recommendations", "recirc", "recirculation", "trending", "popular", "outbrain", "taboola",
		"share", "sharing", "sharedaddy", "toolbar", "tools", "print",
		"byline", "author", "bio", "timestamp", "date", "published", "postmeta", "meta", "tags", "breadcrumb", "breadcrumbs",
		"ad", "ads", "advert", "advertisement", "advertising", "sponsor", "sponsored", "nocontent",
		"cookie", "cookies", "consent", "gdpr", "modal", "popup", "tooltip", "disclaimer", "copyright":
		return true
	}
	return false
}

// namedAfterHeading tells a section whose id was made from its heading, as in manuals: "date-formats".
func namedAfterHeading(n *html.Node) bool {
	id := tree.Fold(tree.Attr(n, "id"))
	heading := n
	if tree.HeadingLevel(n) == 0 {
		for heading = n.FirstChild; heading != nil && tree.IsBlank(heading); heading = heading.NextSibling {
		}
	}
	return id != "" && heading != nil && tree.HeadingLevel(heading) > 0 && strings.Contains(tree.Fold(tree.Text(heading)), id)
}

// inSentence reports whether an inline element has words beside it.
func inSentence(n *html.Node) bool {
	for ; n.Parent != nil && !tree.IsBlock(n); n = n.Parent {
		for _, beside := range [...]*html.Node{n.PrevSibling, n.NextSibling} {
			if beside != nil && beside.Type == html.TextNode && length(beside.Data) > 3 {
				return true
			}
		}
	}
	return false
}
