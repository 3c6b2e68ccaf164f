package learn

import (
	"math"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// prominence gives points for where a column stands: a title stands out, and a page's own facts stand near its headline.
func (t *trial) prominence(w *want, c *column) float64 {
	switch {
	case t.region.single:
		return t.prominenceOnPage(w, c)
	case w.kind == titleKind:
		return t.standsOut(c) + 0.25*min(max(c.looks().Length-2.3, -2), 1.5)
	case w.kind == proseKind && c.visible() && c.isOwn() && !tree.IsData(c.node):
		heading, link, _ := t.emphasis(c.node)
		return 0.3*min(c.looks().Length-3, 2) + 0.5*is(c.node.DataAtom == atom.P) + 0.5*is(!heading && !link)
	case w.Type == schema.URL && w.kind != imageKind:
		return 0.35 * t.standsOut(c)
	}
	return 0
}

func (t *trial) standsOut(c *column) float64 {
	points, count := 0.0, 0.0
	for row, match := range c.matches {
		if match.IsZero() || count == 6 {
			continue
		}
		count++
		heading, link, bold := t.emphasis(match.First)
		points += 1.3*is(heading) + 0.8*is(link) + 0.4*is(bold && !heading)
		if first := t.region.sample[row].First; !tree.IsData(first) && first.Type == html.ElementNode {
			points += 0.7 * math.Exp(-math.Abs(float64(t.of(match.First).offset-t.of(first).offset))/30)
		}
	}
	return points/count + 0.5*c.looks().Variety
}

// emphasis looks at the elements that show the same text as n.
func (t *trial) emphasis(n *html.Node) (heading, link, bold bool) {
	if n.Type == html.TextNode {
		return false, false, false
	}
	text := t.of(n).text
	heading = tree.HeadingLevel(n) > 0 // a link around it may hold the rest of a card too
	for n.Parent != nil && (t.of(n.Parent).text == text || tree.HeadingLevel(n.Parent) > 0 && t.of(n.Parent).text < 2*text+10 || n.Parent.DataAtom == atom.A) && t.facts[n.Parent] != nil {
		n = n.Parent
		heading, link = heading || tree.HeadingLevel(n) > 0, link || n.DataAtom == atom.A
	}
	for ; n != nil && text > 0; n = soleChild(n, t.survey) {
		heading, link, bold = heading || tree.HeadingLevel(n) > 0, link || n.DataAtom == atom.A, bold || n.DataAtom == atom.B || n.DataAtom == atom.Strong
	}
	return heading, link, bold
}

func (t *trial) prominenceOnPage(w *want, c *column) float64 {
	if w.kind == titleKind {
		folded := tree.Fold(c.values[0])
		points := 0.8 * t.shareOfTitle(folded)
		if heading, _, _ := t.emphasis(c.node); points == 0 && !heading && t.title != "" && t.ownLabel(c) == "" {
			points = -1.5 // what a page is about stands in its title or a heading
		}
		switch {
		case t.headline == nil:
			heading, _, bold := t.emphasis(c.node)
			return points + is(c.visible())*(2*t.shareOfTitle(folded)+0.5*is(heading || bold))
		case c.visible() && tree.Contains(t.headline, c.node) && 2*len(folded) > len(tree.Fold(t.text(t.headline))):
			return points + 3.6 - 1.2*is(c.base != nil)
		case tree.FoldsTo(t.text(t.headline), folded):
			return points + 1.8
		}
		return points
	}
	switch {
	case strings.HasPrefix(c.ways[0].data, tree.LinkedData):
		return 1.1 // the site's own statement of what the page is about
	case c.ways[0].data != "" || tree.Enclosing(c.node, atom.Head) != nil || t.headline == nil:
		return 0.5
	}
	distance := float64(t.of(c.node).offset - t.of(t.headline).offset)
	if distance < 0 {
		distance *= -4
	}
	if w.isList() {
		distance /= 4
	}
	return 1.2 * math.Pow(1+distance/400, -0.7)
}
