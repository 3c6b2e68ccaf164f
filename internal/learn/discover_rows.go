package learn

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
)

// isPartOf reports rows that are each a part of the other's row, as the second line of a two-line record is.
func (t *trial) isPartOf(whole *trial) bool {
	mine, theirs := t.region, whole.region
	if len(mine.rows) != len(theirs.rows) || len(mine.rows) < 3 || mine.grids != nil || mine.locator.Data != "" || theirs.locator.Data != "" || theirs.straddles() ||
		whole.steadyFields() <= t.steadyFields() || whole.recordCount() < len(whole.records) || whole.steadyShare < 0.6 || 10*whole.textInRows() < 13*t.textInRows() {
		return false
	}
	for i, row := range theirs.rows {
		part := t.of(mine.rows[i].First).order
		if part < t.of(row.First).order || part >= t.of(row.First).order+t.sum(row.Span).size {
			return false
		}
	}
	return true
}

// addsOnlyBoxesTo reports rows that are the other's and a few invitations among them, such as one to a newsletter.
// These have a control and no link, where each record has a link.
func (t *trial) addsOnlyBoxesTo(records *trial) bool {
	mine, theirs := t.region, records.region
	if len(theirs.rows) >= len(mine.rows) || 4*len(theirs.rows) < 3*len(mine.rows) || mine.locator.Span || theirs.locator.Span || mine.locator.Data != "" {
		return false
	}
	kept, found := theirs.members(), 0
	for _, row := range mine.rows {
		isRecord := kept[row.First]
		if found += int(is(isRecord)); isRecord != hasElement(row, atom.A) || !isRecord && !hasElement(row, atom.Button, atom.Input) {
			return false
		}
	}
	return found == len(theirs.rows) && slices.ContainsFunc(t.sharedHooks(theirs.starts), func(h hook) bool { return h.strength > byTag })
}

func hasElement(row replay.Row, tags ...atom.Atom) (found bool) {
	row.Walk(func(n *html.Node) bool {
		found = found || slices.Contains(tags, n.DataAtom)
		return !found
	})
	return found
}
