package learn

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
)

// hasSubstance reports whether a trial found anything worth showing, rather than a few columns that merely parse.
func (t *trial) hasSubstance() bool {
	found, convinced := 0, 0
	for f, c := range t.chosen {
		if c != nil {
			found++
			convinced += int(is(c.score() >= convincing || t.convinces(f, c)))
		}
	}
	return t.recordCount() > 0 && (convinced > 0 && 3*found >= len(t.chosen) || found == len(t.chosen))
}

func (t *trial) found() (count int) {
	for _, c := range t.chosen {
		count += int(is(c != nil))
	}
	return count
}

// isPlainlyListing reports a listing that has most of the fields, and that no reading as one record could beat:
// a table with a header, or a long run of rows that is most of the page.
func isPlainlyListing(trials []*trial) bool {
	if len(trials) == 0 {
		return false
	}
	if t := trials[0]; t.region.locator.Headers == nil && (t.estimatedRecords() < 200 || 4*t.textInRows() < 3*t.of(t.doc.Root).text) {
		return false
	}
	named := 0
	for _, c := range trials[0].chosen {
		named += int(is(c != nil && (c.naming > 0.6 || c.example > 0 || c.prominence > 2)))
	}
	return 3*named >= 2*len(trials[0].chosen)
}

// holdsHeadline reports rows of which one has the page's only h1, or that all borrow it for a field.
func (t *trial) holdsHeadline() bool {
	if t.headline == nil || tree.HeadingLevel(t.headline) != 1 || !isWithin(t.headline, t.region.members()) && (!t.borrowsHeadline() || t.steadyFields() > 1) {
		return false
	}
	return !slices.ContainsFunc(t.elements, func(n *html.Node) bool { return n != t.headline && tree.HeadingLevel(n) == 1 })
}

func (t *trial) borrowsHeadline() bool {
	return slices.ContainsFunc(t.chosen, func(c *candidate) bool { return c != nil && tree.Contains(t.headline, c.node) })
}

// examplesHeld counts the chosen columns in which the example stands.
func (t *trial) examplesHeld() (count int) {
	for _, c := range t.chosen {
		count += int(is(c != nil && c.example > 0))
	}
	return count
}

// isOfTeasers reports rows that the page offers beside its subject, and that no example has asked for.
func (t *trial) isOfTeasers() bool {
	first := t.region.rows[0].First
	if tree.IsData(first) || slices.ContainsFunc(t.chosen, func(c *candidate) bool { return c != nil && c.example > 0 }) {
		return false
	}
	// Where "Recommended" is all that stands between the headline and the rows, the page has no other subject.
	var texts []string
	for n := tree.Before(first); n != nil && !tree.Contains(t.headline, n) && len(texts) < 2; n = tree.Before(n) {
		if n.Type == html.TextNode && !tree.IsBlank(n) {
			texts = append(texts, tree.Fold(n.Data))
		}
	}
	return (len(texts) != 1 || !strings.HasPrefix(texts[0], "recommend") || tree.Enclosing(first, atom.Aside) != nil) && verify.IsAmongOthers(first)
}

// explains reports rows that each have a heading and all the fields, and that hold all that the page as one record
// would take but its headline.
func (t *trial) explains(page *trial) bool {
	title := slices.IndexFunc(t.wants, func(w *want) bool { return w.kind == titleKind })
	if title < 0 || t.chosen[title] == nil || len(t.wants) < 2 || t.recordCount() < 3 || t.steadyFields() < len(t.wants) || t.subject() != nil {
		return false
	}
	heading, _, bold := t.emphasis(t.chosen[title].node)
	inside := t.region.members()
	fillsPage := t.recordCount() >= 6 && page.valuesOutside(inside) < 2 && 4*t.textInRows() > 3*t.of(t.doc.Root).text // what else it says only introduces them
	return (heading || bold) && t.isWhatThePageIsFor() && !slices.ContainsFunc(page.chosen, func(c *candidate) bool {
		return c != nil && (c.example > 0 || c != page.chosen[title] && !isWithin(c.node, inside) && !fillsPage)
	})
}

// valuesOutside counts the page's values, but for its title, that stand in none of the nodes.
func (t *trial) valuesOutside(nodes map[*html.Node]bool) (count int) {
	for f, c := range t.chosen {
		count += int(is(c != nil && t.wants[f].kind != titleKind && !isWithin(c.node, nodes)))
	}
	return count
}

// crowdsOut reports rows that are much of the page, and that each offer what the page as one record would take:
// its values stand in the rows, or tie with ones that do.
func (t *trial) crowdsOut(page *trial) bool {
	if t.recordCount() < 5 || t.subject() != nil || t.found() < page.found()-1 || 3*t.steadyFields() < 2*len(t.wants) || len(t.wants) < 2 ||
		t.borrowsHeadline() || t.examplesHeld() < page.examplesHeld() || 10*t.textInRows() < 3*t.of(t.doc.Root).text {
		return false
	}
	inside := t.region.members()
	contested, others := 0, 0
	for f, c := range page.chosen {
		if c == nil || page.wants[f].kind == titleKind && !isWithin(c.node, inside) {
			continue
		}
		rival, lead := page.rival(f)
		if isWithin(c.node, inside) && rival != nil && lead < 2*clearLead || rival != nil && lead < clearLead && isWithin(rival.node, inside) {
			contested++
		} else {
			others++
		}
	}
	return contested > 0 && contested >= others && page.valuesOutside(inside) < 2 // with more, it has a subject beside the rows
}

// outweighs decides between the page as one record and its best listing, for a caller who did not say.
// When the page's values are simply those of one of the listing's rows, it is a listing.
func (t *trial) outweighs(listing *trial) bool {
	inRows, found := 0, 0
	lead := 0.0
	for f, c := range t.chosen {
		theirs := listing.chosen[f]
		lead += scoreOf(c) - scoreOf(theirs)

		if c != nil {
			found++
			inRows += int(is(theirs != nil && theirs.isOwn() && slices.Contains(theirs.keys, c.keys[0])))
		}
	}
	if r := listing.region; len(r.locator.Headers) > 1 && len(r.rows) > 2 && 2*t.of(r.grids[0].Table).text > t.of(t.doc.Root).text {
		return false // the page is little but this table
	}
	if len(t.chosen) > 1 && listing.namedByHeader() == len(t.chosen) && listing.recordCount() > 2 {
		return false // a header names every field
	}
	isHeadlined := func(c *candidate) bool {
		return c != nil && c.example > 0.9 && tree.HeadingLevel(t.headline) == 1 && tree.Contains(t.headline, c.node)
	}
	if t.headline != nil && t.shareOfTitle(tree.Fold(t.text(t.headline))) > 0.5 && slices.ContainsFunc(t.chosen, isHeadlined) && t.examplesHeld() >= listing.examplesHeld() &&
		!listing.borrowsHeadline() && t.valuesOutside(listing.region.members()) > 0 {
		return true // the example is what the page is about, and also one of its teasers or variants
	}
	if t.headline != nil && listing.isOfTeasers() {
		return true
	}
	if listing.holdsHeadline() {
		return true // one of the rows is the page's own subject, and the others are teasers
	}
	if listing.borrowsHeadline() && listing.examplesHeld() < t.examplesHeld() {
		return true // the rows are the sections of one record
	}
	if listing.explains(t) || listing.crowdsOut(t) {
		return false
	}
	if listing.recordCount() >= 2 && 2*inRows >= found && listing.region.prior > 1.5 {
		return false
	}
	return lead > 0.5*(listing.region.prior-2)
}
