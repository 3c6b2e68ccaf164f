package learn

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// maxSearched bounds, in elements, the pages that are searched a second time for facts that nobody asked for.
const maxSearched = 8000

// ownRecord reads the page as one record. It also counts the facts that the page states under names of its own.
func (o *outline) ownRecord(wanted schema.Schema) (t *trial, stated int) {
	t = o.inventory(&region{single: true, rows: []replay.Row{{Scope: replay.At(o.doc.Root)}}}, wanted, 1)
	if o.doc.Kind != tree.HTML || o.headline == nil {
		return t, len(t.chosen)
	}
	body, length := o.body(nil)
	o.addSharedLabels(t)
	o.dropRemarks(t, body, length)
	if o.item != nil && o.subject() == nil {
		o.addMicrodata(t)
	}
	stated = len(t.chosen)
	o.addHeadedLists(t)
	isText := length >= someText && (o.subject() == nil || isArticleType(o.subject().Data)) && (o.item == nil || isArticleType(itemType(o.item)))
	if o.subject() == nil && len(o.elements) <= maxSearched {
		o.addUsualFacts(t, isText)
	}
	if isText && o.isWholeText(body, length) {
		o.addParagraphs(t, body)
	}
	return t, stated
}

// add makes a field of a further column, unless one has its values already. An empty name is left to nameFields.
func (t *trial) add(c *column, field schema.Field) {
	if c == nil || len(t.chosen) >= maxDiscovered || slices.ContainsFunc(t.chosen, func(other *candidate) bool { return slices.Equal(other.values, c.values) }) {
		return
	}
	w := newWant(field)
	cand := &candidate{column: c, keys: t.keysOf(w, c)}
	t.insert(w, cand, []*candidate{cand})
}

// insert puts a field among the others in page order.
func (t *trial) insert(w *want, c *candidate, ranked []*candidate) {
	position := t.positionInRow(c.column)
	at := slices.IndexFunc(t.chosen, func(other *candidate) bool { return t.positionInRow(other.column) > position })
	if at < 0 {
		at = len(t.chosen)
	}
	t.wants, t.chosen, t.ranked = slices.Insert(t.wants, at, w), slices.Insert(t.chosen, at, c), slices.Insert(t.ranked, at, ranked)
}

func (o *outline) isContent(n *html.Node) bool {
	return o.of(n).zone&(inChrome|inAside|inHidden) == 0 && !o.isInAside(n) && !verify.IsAmongOthers(n)
}

// isInAside also knows a sidebar that is longer than the content, and so has no zone.
func (o *outline) isInAside(n *html.Node) bool {
	aside := tree.Enclosing(n, atom.Aside)
	return aside != nil && !tree.Contains(aside, o.headline)
}

// addSharedLabels adds the values whose label the page uses once for itself, and again only in teasers.
func (o *outline) addSharedLabels(t *trial) {
	if o.subject() != nil {
		return
	}
	const mostUses = 30
	uses := map[string][]*html.Node{}
	for _, pair := range replay.Pairs(replay.At(o.doc.Root)) {
		if pair.Marked {
			uses[pair.Label] = append(uses[pair.Label], pair.Value.First)
		}
	}
	isOwnOnce := func(label string) bool {
		values := uses[label]
		return len(values) > 1 && len(values) <= mostUses && o.isContent(values[0]) && !slices.ContainsFunc(values[1:], o.isContent)
	}
	for _, c := range t.region.columns {
		pair := t.pairs[c.node]
		at := slices.IndexFunc(c.ways, func(w way) bool { return w.route == route{label: pair.Label} })
		if at >= 0 && pair.Firm && !c.list && len(c.steps) == 0 && isOwnOnce(pair.Label) && t.isShortFact(c) &&
			!slices.ContainsFunc(t.chosen, func(other *candidate) bool { return t.overlap(other.column, c) }) {
			t.add(c, schema.Field{})
		}
	}
}

// dropRemarks takes out what only looks like a labelled fact: words after a colon in the headline, a sentence or a
// comment, and what stands far from a long text.
func (o *outline) dropRemarks(t *trial, body []*html.Node, length int) {
	isRemark := func(c *candidate) bool {
		label := t.pairs[c.node].Label
		if tree.IsData(c.node) || c.node == o.headline {
			return false
		}
		if tree.Contains(o.headline, c.node) || verify.NamesOthers(label) || verify.IsAmongOthers(c.node) || isInComment(c.node) {
			return true
		}
		if length < longText {
			return false
		}
		at, last := o.of(c.node).offset, o.of(body[len(body)-1])
		isInSentence := c.node.Type == html.TextNode && c.node.Parent.DataAtom == atom.P && strings.Contains(c.node.Data, ":") &&
			(o.of(c.node).text > 2*shortestParagraph || len(strings.Fields(label)) > 3)
		return isInSentence || o.mayBeArticle() && !o.declaresSubject() && (at < o.of(o.headline).offset-someText || at > last.offset+last.text+longText)
	}
	for f := len(t.chosen) - 1; f >= 0; f-- {
		if isRemark(t.chosen[f]) {
			t.wants, t.chosen, t.ranked = slices.Delete(t.wants, f, f+1), slices.Delete(t.chosen, f, f+1), slices.Delete(t.ranked, f, f+1)
		}
	}
	// A headline with a colon in it has lost its place to its own second half.
	at := slices.IndexFunc(t.region.columns, func(c *column) bool { return c.node == o.headline && !c.list && len(c.steps) == 0 })
	if at >= 0 && o.subject() == nil {
		t.add(t.region.columns[at], schema.Field{})
	}
}

func isInComment(n *html.Node) bool {
	for ; n != nil; n = n.Parent {
		if (n.DataAtom == atom.Li || n.DataAtom == atom.Div) && slices.Contains(strings.Fields(tree.Attr(n, "class")), "comment") {
			return true
		}
	}
	return false
}

// addMicrodata adds the properties of the page's item, and of the items that describe it.
func (o *outline) addMicrodata(t *trial) {
	type property struct{ name, css string }
	var order []property
	found := map[property][]*html.Node{}
	var collect func(item *html.Node, outer property)
	collect = func(item *html.Node, outer property) {
		tree.Walk(item, func(n *html.Node) bool {
			if n == item || n.Type != html.ElementNode {
				return true
			}
			name, isItem := tree.Attr(n, "itemprop"), tree.Attr(n, "itemtype") != ""
			p := property{outer.name + " " + name, outer.css + ` [itemprop="` + name + `"]`}
			switch {
			case isItem && slices.Contains([]string{"offers", "brand", "author", "aggregateRating"}, name) && outer.name == "":
				collect(n, p)
			case !isItem && isIdentifier(name):
				if found[p] = append(found[p], n); len(found[p]) == 1 {
					order = append(order, p)
				}
			}
			return !isItem
		})
	}
	collect(o.item, property{css: `[itemtype$="/` + itemType(o.item) + `"]`})
	for _, p := range order[:min(len(order), maxDiscovered)] {
		nodes := found[p]
		w := way{route{css: p.css}, byKey}
		c := t.follow(w.locator(microdataSteps(nodes[0])), w, len(nodes) > 1)
		// The selector also finds a property of that name in a review or a teaser.
		if c != nil && c.node == nodes[0] && len(c.texts()) == len(nodes) && !strings.HasPrefix(c.values[0], "data:") {
			t.add(c, schema.Field{Name: strings.Join(splitHumps(p.name), "_")})
		}
	}
}

func microdataSteps(n *html.Node) []recipe.Step {
	for _, name := range []string{"content", "datetime", "src"} {
		if tree.Attr(n, name) != "" {
			return []recipe.Step{{Attribute: name}}
		}
	}
	if n.DataAtom == atom.Link || tree.Attr(n, "itemprop") == "url" {
		return []recipe.Step{{Attribute: "href"}}
	}
	return nil
}

// addHeadedLists adds each list that is all that stands under a short heading, as ingredients or requirements do.
func (o *outline) addHeadedLists(t *trial) {
	// A longer heading is more often this page's own than its template's, so the next page would lack the field.
	const mostLists, longestName = 6, 2
	var headings []*html.Node
	o.walkContent(nil, func(n *html.Node) {
		if tree.HeadingLevel(n) > 1 && len(headings) < mostLists && len(strings.Fields(o.text(n))) <= longestName && o.headsList(n) {
			headings = append(headings, n)
		}
	})
	for _, heading := range headings {
		w := way{route{label: strings.TrimRight(o.text(heading), ": "), css: "li"}, byHeading}
		c := t.follow(w.locator(nil), w, true)
		if c != nil && len(c.texts()) > 1 && tree.Contains(beside(heading, true), c.node) && o.isContent(c.node) &&
			!slices.ContainsFunc(t.chosen, func(other *candidate) bool { return t.repeats(c, other.column) }) {
			t.add(c, schema.Field{Name: snakeCase(w.label)})
		}
	}
}

// repeats reports a list that another field has already, in parts or in its own spelling.
func (t *trial) repeats(list, other *column) bool {
	if other.list {
		first := tree.Fold(list.texts()[0])
		return slices.ContainsFunc(other.texts(), func(item string) bool { return tree.FoldsTo(item, first) })
	}
	return tree.Contains(list.node.Parent, other.node) || tree.Contains(other.node, list.node)
}

func (o *outline) headsList(heading *html.Node) bool {
	block := beside(heading, true)
	if block == nil || block.Type != html.ElementNode || 4*o.of(block).linkText > o.of(block).text {
		return false
	}
	inItems := 0
	tree.Walk(block, func(n *html.Node) bool {
		inItems += o.of(n).text * int(is(n.DataAtom == atom.Li))
		return n.DataAtom != atom.Li
	})
	// A list that goes on under a subheading would be cut short.
	after := beside(block, true)
	isWhole := after == nil || after.Data != block.Data && tree.HeadingLevel(after) <= tree.HeadingLevel(heading) && tree.Find(after, atom.Li) == nil
	return isWhole && 10*inItems > 8*o.of(block).text
}

// addUsualFacts seeks what pages show without a label: a text's author and date, or else a price.
// It keeps only what the markup names, and what would be validated had a caller asked for it.
func (o *outline) addUsualFacts(t *trial, isText bool) {
	fields := []schema.Field{{Name: "price", Type: schema.Float}}
	if isText && !o.declaresSubject() {
		fields = []schema.Field{{Name: "author", Type: schema.String}, {Name: "date", Type: schema.Date}}
	}
	asked := newSearch(o.survey, Task{Schema: t.schema}, fields, nil).wholePage()
	doubts := asked.doubts()
	for f, c := range asked.chosen {
		w := asked.wants[f]
		isKnown := func(other *candidate) bool {
			return !other.list && other.isAt(c.column) || strings.Contains(tree.Attr(other.node, "itemprop"), w.Name)
		}
		if c != nil && (w.isNumber() && c.naming > 0.5 && hasCurrency(o.text(c.node)) || !w.isNumber() && c.naming > 0.3) && c.prominence > 0.6 && o.isContent(c.node) && !slices.ContainsFunc(t.chosen, isKnown) &&
			!slices.ContainsFunc(doubts, func(d record.Doubt) bool { return d.Field == w.Name }) {
			t.insert(w, c, asked.ranked[f])
		}
	}
}

// isWholeText reports paragraphs that are most of what the page says from its headline to the end of their blocks.
func (o *outline) isWholeText(blocks []*html.Node, length int) bool {
	last := o.of(blocks[len(blocks)-1])
	said, at := 0, 0
	o.walkContent(nil, func(n *html.Node) {
		if n.Type == html.ElementNode {
			at = o.of(n).order
		} else if n.Type == html.TextNode && at < last.order+last.size {
			said += len(strings.TrimSpace(n.Data))
		}
	})
	return 2*length > said
}

// addParagraphs adds the text that stands in the blocks.
func (o *outline) addParagraphs(t *trial, blocks []*html.Node) {
	if slices.ContainsFunc(t.chosen, func(c *candidate) bool {
		return c.node.Data == "articleBody" || tree.Attr(c.node, "itemprop") == "articleBody"
	}) {
		return
	}
	// What stands deeper than a text's own paragraphs is a caption or a teaser.
	w := way{route: route{css: o.selectorFor(blocks) + " > p"}}
	w.strength = strengthOf(w.locator(nil), o.doc)
	t.add(t.follow(w.locator(nil), w, true), schema.Field{Name: "paragraphs"})
}
