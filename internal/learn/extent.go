package learn

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
)

// extends reports whether a trial has all of another's records, and more of the same build beside them,
// as a forum's whole list has those that are not pinned.
func (t *trial) extends(other *trial) bool {
	mine, theirs := t.anchorNodes(), other.anchorNodes()
	if len(mine) == 0 || len(theirs) == 0 || t.fullFields() < other.fullFields() || t.density() < 0.9 || t.estimatedRecords() <= other.estimatedRecords() ||
		t.total < other.total-1-0.5*float64(len(t.wants)) || len(t.region.rows) <= len(other.region.rows) {
		return false
	}
	if t.startsWithHeader() {
		return false
	}
	if t.region.locator.Headers != nil && other.region.locator.Headers != nil {
		return false // each is all the tables that have its header
	}
	theirs = slices.DeleteFunc(theirs, func(n *html.Node) bool { return n == nil })
	model := theirs[0]
	lineage, inTheirs, inMine := blocksAbove(model), other.region.members(), t.region.members()
	for row, n := range mine {
		if n != nil && !slices.Contains(theirs, n) && (blocksAbove(n) != lineage && row >= t.region.leaders || t.of(n).zone != t.of(model).zone || t.filledIn(row) < t.steadyFields() && !isWithin(n, inTheirs)) {
			return false
		}
	}
	return !slices.ContainsFunc(theirs, func(n *html.Node) bool { return !isWithin(n, inMine) })
}

// fullFields counts the chosen columns that most records fill, headings above them included.
func (t *trial) fullFields() (count int) {
	for _, c := range t.chosen {
		count += int(is(c != nil && c.fill >= 0.7 && (c.isOwn() || c.doubt < 2)))
	}
	return count
}

// anchorNodes returns where the first of the full columns stands in each sampled row, or nil for a row that is no record.
func (t *trial) anchorNodes() (nodes []*html.Node) {
	if f := slices.IndexFunc(t.chosen, func(c *candidate) bool { return c != nil && c.isOwn() && c.fill > 0.9 }); f >= 0 {
		nodes = make([]*html.Node, len(t.records))
		for row, match := range t.chosen[f].matches {
			if t.records[row] {
				nodes[row] = match.First
			}
		}
	}
	return nodes
}

func blocksAbove(n *html.Node) string {
	var tags strings.Builder
	for ; n != nil; n = n.Parent {
		if n.Type == html.ElementNode && tree.IsBlock(n) {
			tags.WriteString(n.Data + " ")
		}
	}
	return tags.String()
}

// members returns the nodes that the region's rows are made of.
func (r *region) members() map[*html.Node]bool {
	members := make(map[*html.Node]bool, len(r.rows))
	for _, row := range r.rows {
		for n := row.First; n != nil; n = row.Next(n) {
			members[n] = true
		}
	}
	return members
}

func isWithin(n *html.Node, members map[*html.Node]bool) bool {
	for n != nil && !members[n] {
		n = n.Parent
	}
	return n != nil
}

// subdivides reports whether a trial reads the same places as another whose rows are groups of records, as the days of
// a calendar are. The other has only the first record of each group.
func (t *trial) subdivides(groups *trial) bool {
	if t.steadyFields() < 2 || t.density() < 0.9 || t.estimatedRecords() <= groups.estimatedRecords() || t.region.locator.Span || groups.region.locator.Headers != nil {
		return false
	}
	for f, theirs := range groups.chosen {
		mine := t.chosen[f]
		if theirs != nil && (mine == nil || mine.node != theirs.node || mine.firstValue() != theirs.firstValue() || mine.fill < theirs.fill || !mine.isOwn() && t.wants[f].kind == titleKind) {
			return false
		}
	}
	own := slices.DeleteFunc(slices.Clone(t.chosen), func(c *candidate) bool { return c == nil || !c.isOwn() })
	if !slices.ContainsFunc(own, func(c *candidate) bool { return !c.isAt(own[0].column) }) {
		return false // a link and its words are one thing, of which a record may have several
	}
	inGroups := groups.region.members()
	return !slices.ContainsFunc(t.region.rows, func(row replay.Row) bool { return !isWithin(row.First, inGroups) })
}

// adoptHeadings drops the misgivings about values above the rows, which groups of those rows have shown to be theirs.
func (t *trial) adoptHeadings(groups *trial) {
	for f, c := range t.chosen {
		if c != nil && !c.isOwn() && groups.chosen[f] != nil {
			c.doubt, c.prominence = groups.chosen[f].doubt, groups.chosen[f].prominence
		}
	}
}

// readsOneOfManyTables reports rows that run through tables of unrelated headers, and are read by the first one's alone.
// That table's own region has the same records.
func (t *trial) readsOneOfManyTables() bool {
	rows := t.region.rows
	first := rows[0].Grid
	isUnrelated := func(row replay.Row) bool {
		return row.Grid != nil && !slices.ContainsFunc(first.Labels, func(label string) bool { return row.Grid.Column(label) >= 0 })
	}
	isReadOtherwise := func(c *candidate) bool {
		return c != nil && (c.ways[0].basis() != "header" || first.Column(c.ways[0].column) < 0)
	}
	return first != nil && first.Labels != nil && isUnrelated(rows[len(rows)/2]) && isUnrelated(rows[len(rows)-1]) && !slices.ContainsFunc(t.chosen, isReadOtherwise)
}
