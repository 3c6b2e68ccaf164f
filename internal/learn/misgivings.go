package learn

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/schema"
)

// misgivings sums the points that speak against a column, whatever its name.
func (t *trial) misgivings(w *want, c *candidate) (points float64) {
	named := min(1, max(0, c.naming))
	switch attribute := c.attribute(); {
	case w.Type == schema.URL || attribute == "" || tree.IsData(c.node):
	case attribute == "content" || attribute == "datetime":
		points += 0.15
	case attribute == "href" || attribute == "src":
		points += 1.3
	default:
		points += 0.8
	}
	if len(c.steps) > 0 && (c.steps[0].Own || c.steps[0].Line != 0) {
		points += 0.35
	}
	if c.base != nil && !c.list {
		// Where the page has set a value apart itself, cutting it from a run of elements is the worse way.
		points += 0.3*math.Log(float64(max(1, t.sum(tree.Whole(c.node)).size))) + 0.7*c.example
	}
	if c.base != nil && w.isText() && w.kind != dateKind && w.kind != timeKind && w.kind != yearKind && c.example == 0 {
		points += 2 * c.base.looks().Sorts[verify.Date] // a part of a date is nothing else
	}
	if !c.isOwn() {
		points += t.borrowing(w, c.column)
	}
	if c.visible() && w.isText() && t.doc.Kind != tree.Document {
		points += t.jumble(w, c.column)
	}
	points += t.lookalike(w, c)
	if struck := t.struckShare(w, c.column); !w.mentions("former") {
		points += 3 * max(math.Sqrt(struck), is(struck > 0 && w.kind == moneyKind))
	} else if w.isNumber() && (struck > 0 || c.naming < 0.9) {
		points += 3 * (1 - struck) * (0.3 + is(struck > 0))
	}
	if t.region.single && c.node.DataAtom == atom.Th && tree.Child(c.node.Parent, "td") == nil && c.example == 0 {
		points += 2 * is(len(t.cellsOf(c.node.Parent)) > 1) // one of a table's headers
	}
	if c.node.DataAtom == atom.Sup || t.region.single && !w.isList() && t.isUnderTeaserHeading(c.column) {
		points += 2
	}
	if w.Type == schema.URL && tree.IsData(c.node) && c.example == 0 && len(w.name) == 1 && w.name[0].means("link") {
		// Of a feed entry's links, the one that is called the alternate is its own page.
		rel := tree.Attr(c.node, "rel")
		points += 2.5 * is(rel != "" && rel != "alternate")
	}
	if t.isOneOfParagraphs(w, c.column) {
		points += 1.5
	}
	if t.isMixed(c.source) {
		points++
	}
	if zone := t.of(c.node).zone; t.region.single && c.node.DataAtom != atom.Meta {
		points += 0.8 * zonePenalty(zone)
	} else if zone&inHidden != 0 && t.of(t.region.sample[0].First).zone&inHidden == 0 {
		points += 0.5
	}
	if !t.region.single && !c.list && verify.GoesByPosition(c.ways[0].locator(nil)) && hasSlipped(w, c) || t.hasStray(w, c) {
		points += 2
	}
	if t.region.single {
		return points + foreignData(c.column) + 2*is(c.example == 0 && t.isCaption(w, c.column))
	}
	if c.filled >= 3 && !c.list && c.looks().Variety*float64(c.filled) < 1.5 {
		points += (1.6 + 1.5*is(w.kind == titleKind || w.Type == schema.URL)) * (1 - 0.7*named*is(!t.isCaption(w, c.column)))
		points += 2 * is(t.isCaption(w, c.column))
	} else if w.kind == titleKind && c.example == 0 && c.filled > 5 && c.node.DataAtom == atom.A && c.looks().Variety < 0.35 && len(strings.Fields(c.firstValue())) < 3 && !t.isOnlyLinkInLine(c.column) {
		points += 2 // what sort of thing each link leads to, such as "Agenda"
	}
	return points
}

// isOnlyLinkInLine reports a link in a line of running text that has no other link, and no words but dates and notes, to be called by.
func (t *trial) isOnlyLinkInLine(c *column) bool {
	line := c.node.Parent
	if c.node.DataAtom != atom.A || !t.isRecord(line) || t.of(line).size > t.of(c.node).size+1 {
		return false
	}
	rest, _, _ := strings.Cut(strings.Replace(t.text(line), c.firstValue(), "", 1), "(")
	for _, date := range slices.Backward(schema.FindDates(rest)) {
		rest = rest[:date.Start] + rest[date.End:]
	}
	return tree.Fold(rest) == ""
}

func hasSlipped(w *want, c *candidate) bool {
	elements := make([]*html.Node, len(c.matches))
	for row, match := range c.matches {
		if c.keys[row] != "" {
			elements[row] = match.First
		}
	}
	return verify.Slipped(w.Type, elements, c.values) >= 0
}

// isUnderTeaserHeading reports a value under a heading such as "Related" or "You may also like".
func (t *trial) isUnderTeaserHeading(c *column) bool {
	pair := t.pairs[c.node]
	return pair.Marked && !pair.Firm && slices.ContainsFunc(t.tokenize(pair.Label), func(word token) bool { return word.stem == "also" || zoneOfWord(word.stem) == inAside })
}

// shareOf is the share of the matches whose element passes the test.
func shareOf(matches []replay.Scope, test func(*html.Node) bool) float64 {
	passed, count := 0.0, 0.0
	for _, match := range matches {
		if !match.IsZero() {
			passed, count = passed+is(test(match.First)), count+1
		}
	}
	return passed / max(1, count)
}

// isMixed reports a source whose elements all have classes, and not one in common: it is another thing in some rows.
func (t *trial) isMixed(src *source) bool {
	if len(src.matches) == 1 {
		return isMixedList(src)
	}
	if css := src.ways[0].css; css != "" && css != anyBold && shareOf(src.matches, func(n *html.Node) bool { return n.Data != src.node.Data }) > 0 {
		return true
	}
	first := strings.Fields(tree.Attr(src.node, "class"))
	if len(first) == 0 || src.ways[0].column != "" || src.ways[0].label != "" || t.classHook(first[0]).strength < byClass {
		return false
	}
	return shareOf(src.matches, func(n *html.Node) bool {
		class := tree.Attr(n, "class")
		return class != "" && !slices.ContainsFunc(first, func(name string) bool { return strings.Contains(class, name) })
	}) > 0
}

// isMixedList reports a list whose first and last items stand in lists of different sorts.
func isMixedList(src *source) bool {
	items := src.firstList()
	if len(items) < 2 || src.node.DataAtom != atom.Li {
		return false
	}
	first, last := src.node.Parent, items[len(items)-1].First.Parent
	return first.Data != last.Data || tree.Attr(first, "class") != tree.Attr(last, "class")
}

// borrowing gives points against a value that stands above the rows. A true heading has several rows under it.
func (t *trial) borrowing(w *want, c *column) float64 {
	changes := 0.0
	head := c.matches[:min(len(c.matches), max(4, len(c.matches)/2))] // the sample's head is of rows that follow each other
	for row := 1; row < len(head); row++ {
		changes += is(head[row] != head[row-1])
	}
	rate := changes / float64(max(1, len(head)-1))
	return 0.5 + 4*is(rate > 0.8) + 1.5*is(rate > 0.45) + 2*is(w.kind == titleKind || w.isNumber() || w.isList() || w.Type == schema.URL)*is(!w.mentions("heading"))
}

// isCaption reports a column whose text is the field's label rather than its value.
func (t *trial) isCaption(w *want, c *column) bool { return t.isCaptionText(w, c.firstValue()) }

func (t *trial) isCaptionText(w *want, value string) bool {
	if !w.isText() || len(value) > 40 || strings.ContainsAny(value, "0123456789") {
		return false
	}
	m := w.match(t.survey, value)
	return strings.HasSuffix(value, ":") || strings.HasSuffix(value, "：") || m.phrase > 0 || m.precision > 0.8 && w.kind != classKind && len(value) < 20 && !isIdeographic(value)
}

// jumble gives points against a text that runs several things together.
func (t *trial) jumble(w *want, c *column) float64 {
	if len(c.steps) > 0 && (c.steps[0].Own || c.steps[0].Line != 0 || c.steps[0].Split != "") || c.base != nil && c.looks().Length < c.base.looks().Length-0.7 {
		return 0
	}
	if !c.measured {
		count := 0.0
		for _, match := range spread(c.matches, 4) {
			if !match.IsZero() {
				if count++; t.sum(match.Span).size > 1 {
					c.lines += math.Log(float64(max(1, len(match.Lines()))))
				}
			}
		}
		c.lines, c.measured = c.lines/max(1, count), true
	}
	points := 1.1*c.lines + 0.4*is(w.kind != titleKind && c.node.FirstChild != c.node.LastChild && strings.Contains(c.firstValue(), ": "))
	if w.kind == addressKind || w.kind == proseKind || w.kind == placeKind || w.kind == stepsKind || w.kind == itemsKind {
		points *= 0.4
	}
	return points
}

// foreignData gives points against metadata that is about something other than the page's own subject.
func foreignData(c *column) (points float64) {
	path := c.ways[0].data
	if path == "" {
		switch tree.Attr(c.node, "name") + tree.Attr(c.node, "property") {
		case "twitter:creator", "twitter:site", "og:site_name", "og:type", "application-name", "generator":
			return 2
		}
		return 0
	}
	steps := strings.Split(path, "/")
	if strings.HasPrefix(steps[len(steps)-1], "@") {
		return 3
	}
	if steps[0] != tree.LinkedData {
		points += 0.5 + 0.08*float64(len(steps))
	}
	for _, step := range steps[:len(steps)-1] {
		name, _, _ := strings.Cut(step, "[")
		switch name {
		case "BreadcrumbList", "WebSite", "Organization", "ImageObject", "VideoObject", "ItemList", "SiteNavigationElement", "Review", "Comment",
			"review", "reviews", "comment", "video", "image", "logo", "isPartOf", "isRelatedTo", "isSimilarTo", "potentialAction", "breadcrumb":
			return points + 1.5
		}
		for _, word := range splitWords(name) {
			if zoneOfWord(word) != 0 {
				return points + 1.5
			}
		}
	}
	return points
}
