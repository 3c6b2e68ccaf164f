package learn

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

const (
	// A page says something of its own from someText on, and is a text in its own right from longText on.
	someText, longText = 200, 800

	noMainListing = "no listing stands out as the page's main one; name the fields, or give an example"
	noSubject     = "little says that the page is about one thing; name the fields, or give an example"
	eitherWay     = "the page could be one record or a listing; say which, or name the fields"
)

// listingOrSubject decides, for a caller who did not say, between the best listing and the page as one record.
func (s *survey) listingOrSubject(listings []*trial, wanted schema.Schema) ([]*trial, []record.Doubt) {
	o := s.outline()
	if len(listings) == 0 {
		page, _ := o.ownRecord(wanted)
		return []*trial{page}, nil
	}
	best := listings[0]
	isPart := o.isPartOfSubject(best)
	if isPart && o.headline != nil && (best.isOfTeasers() || o.standsAside(best.region)) {
		if at := slices.IndexFunc(listings, func(t *trial) bool { return o.fillsContent(t, best) }); at > 0 {
			listings[0], listings[at] = s.inventory(listings[at].region, wanted, sampledRows), best
			return listings, thinEvidence(noMainListing)
		}
	}
	if !isPart && best.isWhatThePageIsFor() {
		if o.overshadows(best) {
			return listings, thinEvidence(eitherWay)
		}
		return listings, nil
	}
	page, stated := o.ownRecord(wanted)
	_, text := o.body(nil)
	isSubject := stated > 2 || len(page.chosen) > 1 && (o.declaresSubject() || text >= someText && (isPart || text >= longText && o.mayBeArticle()))
	switch {
	case isSubject && o.doc.Kind == tree.HTML && (slices.ContainsFunc(listings, o.isLargeTable) || o.opensContent(best)):
		return []*trial{page}, thinEvidence(eitherWay)
	case isSubject:
		return []*trial{page}, nil
	case isPart && len(page.chosen) > 1:
		return []*trial{page}, thinEvidence(noSubject)
	}
	return listings, thinEvidence(noMainListing)
}

func thinEvidence(message string) []record.Doubt {
	return []record.Doubt{{Kind: ThinEvidence, Message: message}}
}

// isPartOfSubject reports rows that belong to a page about one thing: its paragraphs, facts, teasers or comments.
func (o *outline) isPartOfSubject(t *trial) bool {
	r := t.region
	if o.doc.Kind != tree.HTML || r.embedded(o.doc) {
		return false
	}
	if t.hasRowHeaders() {
		return true
	}
	if o.headline == nil {
		return false
	}
	before, outside := o.textAround(r)
	rows, isTable := t.textInRows(), len(r.locator.Headers) > 1
	switch {
	case t.isOfTeasers() && (!isTable || o.declaresSubject()):
		return true
	case o.declaresSubject() && o.subject() == nil:
		return rows < 2*outside
	case isTable:
		return false
	case o.standsAside(r):
		return outside >= someText || o.declaresSubject() || o.of(o.headline).zone&^o.of(r.rows[0].First).zone&inMain != 0 && outside > 0
	case t.isOfHeadedLists():
		return before > 0
	case t.isProse():
		return o.mayBeArticle() || t.region.rows[0].First.DataAtom != atom.Li
	case t.isOfSections():
		return o.mayBeArticle()
	case isComment(r.rows[0].First):
		return before >= longText
	}
	_, text := o.body(r.members())
	return o.mayBeArticle() && text >= max(longText, rows) && before >= longText
}

// standsAside reports rows in a menu or a sidebar, or ones that end before the page's titled headline.
func (o *outline) standsAside(r *region) bool {
	last := r.rows[len(r.rows)-1].Last
	return o.of(r.rows[len(r.rows)/2].First).zone&o.away&^inHidden != 0 || o.isInAside(last) ||
		o.isTitled() && o.of(last).order+o.of(last).size <= o.of(o.headline).order
}

// fillsContent reports a listing that is most of what the page shows under its headline, teasers apart.
func (o *outline) fillsContent(t, teasers *trial) bool {
	if t.region.embedded(o.doc) || t.steadyFields() < 2 || t.steadyShare < 0.6 || t.textInRows() > longText*len(t.region.rows) || o.declaresSubject() || o.isPartOfSubject(t) {
		return false
	}
	before, outside := o.textAround(t.region, teasers.region)
	return before < someText && t.textInRows() > outside && !t.holdsHeadline() && !t.isOfLabels()
}

// overshadows reports a page with signs of a subject that its listing only accompanies.
func (o *outline) overshadows(t *trial) bool {
	r := t.region
	if o.doc.Kind != tree.HTML || r.embedded(o.doc) || o.headline == nil {
		return false
	}
	before, outside := o.textAround(r)
	rows := t.textInRows()
	if len(r.locator.Headers) > 1 {
		return before > someText && outside > 20*rows
	}
	return o.declaresSubject() && !o.opensContent(t) || o.isTitled() && before > max(longText, rows) || before > someText && isComment(r.rows[0].First) ||
		t.isOfSections() || len(r.rows) < 6 && t.steadyShare < 0.5
}

// opensContent reports a long listing of links straight under the headline. Shops also declare a category to be a product.
func (o *outline) opensContent(t *trial) bool {
	r := t.region
	if o.headline == nil || len(r.rows) < 6 || r.embedded(o.doc) || t.steadyFields() < 2 || t.steadyShare < 0.6 || o.standsAside(r) ||
		t.isOfTeasers() || t.isProse() || t.isOfSections() || t.isFactSheet() || t.hasRowHeaders() || t.isOfLabels() {
		return false
	}
	before, outside := o.textAround(r)
	isLink := func(c *candidate) bool { return c.attribute() == "href" }
	return before < someText && 2*t.textInRows() > outside && slices.ContainsFunc(t.chosen, isLink)
}

// isLargeTable reports a table with a header that a caller may have come for, whatever else the page is about.
func (o *outline) isLargeTable(t *trial) bool {
	r := t.region
	return len(r.locator.Headers) > 2 && len(r.rows) > 4 && !o.standsAside(r) && 5*t.textInRows() > o.of(o.doc.Root).text
}

// isProse reports rows that are paragraphs of one text: long, and with no short value that each of them has.
func (t *trial) isProse() bool {
	sample, ended := t.region.sample, 0
	for _, row := range sample {
		ended += int(is(endsSentence(t.textOf(row.Scope))))
	}
	isValue := func(c *candidate) bool {
		isInSentence := func(n *html.Node) bool {
			before := beside(n, false)
			return before != nil && before.Type == html.TextNode && !strings.HasSuffix(tree.Collapse(before.Data), ":")
		}
		heading, link, _ := t.emphasis(c.node)
		return c.visible() && !c.list && t.fillOf(c) > 0.85 && (t.pairs[c.node].Firm && t.isSteady(t.pairs[c.node].Label) ||
			len(c.steps) == 0 && (meanLength(c.values) < 100 || heading || link) && shareOf(c.matches, isInSentence) < 0.5 && len(t.chosen) > 1)
	}
	return t.region.grids == nil && t.textInRows() >= shortestParagraph*len(t.region.rows) && 2*ended > len(sample) && !slices.ContainsFunc(t.chosen, isValue)
}

func endsSentence(text string) bool {
	return strings.TrimRight(text, `.!?:"”’»)。！？`) != text
}

func meanLength(values []string) int {
	length, count := 0, 0
	for _, value := range values {
		length, count = length+len(value), count+int(is(value != ""))
	}
	return length / max(1, count)
}

// isOfSections reports rows that are each a subheading and the paragraphs under it.
func (t *trial) isOfSections() bool {
	paragraphs, linked := 0, 0
	for _, row := range t.region.sample {
		linked += int(is(t.of(row.First).linkText > 0))
		for n := row.First; n != nil; n = row.Next(n) {
			paragraphs += int(is(n.DataAtom == atom.P && t.isRunningText(n)))
		}
	}
	rows := len(t.region.sample)
	return t.region.locator.Span && paragraphs >= 2*rows && 2*linked < rows && !slices.ContainsFunc(t.chosen, func(c *candidate) bool {
		return t.fillOf(c) > 0.85 && (isBareDate(c.firstValue()) || t.pairs[c.node].Firm && t.isSteady(t.pairs[c.node].Label))
	})
}

// isOfHeadedLists reports a few rows that are each a subheading and a list, as a recipe's parts are.
func (t *trial) isOfHeadedLists() bool {
	return t.region.locator.Span && len(t.region.rows) < 4 && !slices.ContainsFunc(t.region.rows, func(row replay.Row) bool {
		list := beside(row.First, true)
		return tree.HeadingLevel(row.First) == 0 || t.sum(row.Span).linkText > 0 || list == nil || list.DataAtom != atom.Ul && list.DataAtom != atom.Ol
	})
}

// isOfLabels reports rows that each start with a label of their own, as the facts about one thing do.
func (t *trial) isOfLabels() bool {
	labels := map[string]bool{}
	for _, row := range t.region.sample {
		if pairs := replay.Pairs(row.Scope); len(pairs) > 0 && pairs[0].Firm {
			labels[pairs[0].Label] = true
		}
	}
	return len(labels) > 1 && 3*len(labels) > 2*len(t.region.sample)
}

func isComment(n *html.Node) bool {
	return slices.Contains(splitWords(tree.Attr(n, "class")), "comment")
}

// hasRowHeaders reports a table of two columns in which each row, the first too, is a header and a value of another sort.
func (t *trial) hasRowHeaders() bool {
	if len(t.region.grids) == 0 || len(t.region.rows) >= 60 {
		return false
	}
	var values []string
	for _, grid := range t.region.grids {
		for _, row := range grid.Rows {
			label, value := row.Cell(0), row.Cell(1)
			if value == nil {
				continue
			}
			if grid.Width != 2 || label == nil || label.DataAtom != atom.Th || value.DataAtom != atom.Td {
				return false
			}
			values = append(values, t.text(value))
		}
	}
	return len(values) > 2 && verify.LookOf(values).Uniformity() < 0.7
}
