package verify

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
)

func (c *checker) checkRows() {
	r := c.reading
	if doubt := r.Doc.Doubts[r.Doc.Root]; doubt != "" {
		c.doubt(Layout, "", "%s", doubt)
	}
	if r.Program.Recipe.Rows == nil {
		return
	}
	for _, grid := range r.Grids {
		if doubt := r.Doc.Doubts[grid.Table]; doubt != "" {
			c.doubt(Layout, "", "%s", doubt)
		}
	}
	c.checkHalves()
	c.checkShortRows()
	for i := 0; i < len(r.Columns) && !c.checkTotal(&r.Columns[i]); i++ {
	}
	if c.profile == nil || c.profile.Runs == 0 {
		c.checkRenamed()
		if _, lost := lookAlikes(r); 25*lost > len(r.Rows) && r.Program.Recipe.Rows.MinFields > 0 {
			c.doubt(RowsLost, "", "%d rows that have all the fields were not read, beside the %d that were", lost, len(r.Rows))
		}
		if row := slices.IndexFunc(r.Rows, func(row replay.Row) bool { return holdsAnother(r, row) }); row >= 0 {
			c.doubt(RowsLost, "", "record %d has its fields again under another heading, and these were not read", row+1)
		}
		if at := slices.IndexFunc(r.Skipped, func(row replay.SkippedRow) bool {
			return row.Unparsed && row.Filled > 0 && row.Filled == len(r.Columns)-1 && builtAlike(r.Rows[len(r.Rows)/2].Span, row.Span)
		}); at >= 0 {
			c.doubt(RowsLost, "", "row %d was left out, as one of its values is not of its field's type", r.Skipped[at].Number)
		}
		for row := range min(len(r.Rows), keptRecords) {
			if holdsSeveral(r, row) {
				c.doubt(RowsLost, "", "record %d is the first of several in its part of the page, and the others were not read", row+1)
				break
			}
		}
		return
	}
	c.checkLists()
	for _, header := range newHeaders(r, c.profile) {
		if len(r.Program.Recipe.Rows.Headers) > 0 {
			c.Notes = append(c.Notes, fmt.Sprintf("the table has a new column, %q", header))
		}
	}
	if lost, _ := lookAlikes(r); lost > 0 && float64(lost) > 1.5*c.profile.Unclaimed*float64(len(r.Rows))+0.04*float64(len(r.Rows)) {
		c.doubt(RowsLost, "", "%d rows that look like records were not read, beside the %d that were", lost, len(r.Rows))
	} else if c.isNew(c.profile.Quirks, led) && leadersLost(r) > 0 {
		c.doubt(RowsLost, "", "entries that have all the fields stand before the %d rows, and were not read", len(r.Rows))
	} else if c.history != nil && c.isAllNew() && r.Doc.Kind == tree.HTML && !c.profile.SaysEmpty && SaysEmpty(r.Doc) {
		c.doubt(NoRows, "", "the page now says that it has no results, so its %d rows may be suggestions", len(r.Rows))
	} else if c.history != nil && 5*len(r.Rows) <= 4*c.history.Rows && c.profile.ShowedAll && !c.isAllNew() && showsOnlyPart(r.Doc, len(r.Rows)) {
		c.doubt(Partial, "", "the page now shows %d rows where it had %d, and says that there are more", len(r.Rows), c.history.Rows)
	} else if c.history != nil && len(r.Rows) < c.history.Rows {
		if left := c.knownValuesOutside(); left > 1 && 10*left >= min(c.history.Rows, keptRecords) {
			c.doubt(RowsLost, "", "%d earlier records are still on the page, but outside the %d rows that were read", left, len(r.Rows))
		}
	}
}

// holdsAnother reports a run of siblings with a lesser heading in it, after which the fields come again.
func holdsAnother(r *replay.Reading, row replay.Row) bool {
	for n := row.Next(row.First); n != nil && row.Loose; n = row.Next(n) {
		if tree.HeadingLevel(n) == 0 || n == row.Last {
			continue
		}
		fills := func(first, last *html.Node) int {
			return r.Program.Fills(r.Doc, replay.Row{Scope: replay.Scope{Span: tree.Span{First: first, Last: last}, Loose: true}})
		}
		return fills(row.First, n.PrevSibling) == len(r.Columns) && fills(n, row.Last) >= max(2, len(r.Columns)-1)
	}
	return false
}

// isAllNew reports a source that shows none of the records that it showed before.
func (c *checker) isAllNew() bool {
	first := &c.reading.Columns[0]
	known := c.history.Columns[first.Field.Name]
	return len(known) > 0 && !slices.ContainsFunc(texts(first, keptRecords), func(text string) bool { return slices.Contains(known, text) })
}

// lookAlikes counts the rows that were left out and the rows' siblings that are built as the records are.
// Of those, complete counts the ones that would fill every field.
func lookAlikes(r *replay.Reading) (count, complete int) {
	rows := r.Program.Recipe.Rows
	if rows == nil || len(r.Rows) == 0 {
		return 0, 0
	}
	model := r.Rows[len(r.Rows)/2]
	for _, skipped := range r.Skipped {
		if skipped.Filled > 0 || builtAlike(model.Span, skipped.Span) {
			count++
		}
	}
	for _, grid := range r.Reworded {
		count += len(replay.BodyRows(grid))
	}
	if model.Loose || model.Grid != nil || rows.CSS == "" {
		return count, 0
	}
	claimed := make(map[*html.Node]bool, len(r.Rows)+len(r.Skipped))
	for _, row := range r.Rows {
		// What holds rows is none, though it stands beside a lead entry and would fill every field.
		for n := row.First; n != nil && !claimed[n]; n = n.Parent {
			claimed[n] = true
		}
	}
	for _, row := range r.Skipped {
		claimed[row.First] = true
	}
	var parent *html.Node
	for _, row := range r.Rows {
		if row.First.Parent == parent {
			continue
		}
		parent = row.First.Parent
		for sibling := range parent.ChildNodes() {
			if sibling.Type != html.ElementNode || claimed[sibling] || tree.IsBlank(sibling) {
				continue
			}
			claimed[sibling] = true
			alike := builtAlike(model.Span, tree.Whole(sibling))
			full := len(r.Columns) > 1 && r.Program.Fills(r.Doc, replay.Row{Scope: replay.At(sibling)}) == len(r.Columns)
			if alike || full {
				count++
			}
			if alike && full {
				complete++
			}
		}
	}
	return count, complete
}

// builtAlike compares the tags within two rows, whatever their classes and their headings' levels.
func builtAlike(a, b tree.Span) bool {
	counts, total, shared := map[string]int{}, 0, 0
	tag := func(n *html.Node) string {
		if tree.HeadingLevel(n) > 0 {
			return "h"
		}
		return n.Data
	}
	a.Walk(func(n *html.Node) bool {
		if n.Type == html.ElementNode {
			counts[tag(n)]++
			total++
		}
		return true
	})
	b.Walk(func(n *html.Node) bool {
		if n.Type == html.ElementNode {
			if total++; counts[tag(n)] > 0 {
				counts[tag(n)]--
				shared++
			}
		}
		return true
	})
	return shared > 1 && 20*shared >= 8*total
}

// knownValuesOutside counts the source's last records that stand on the page and were not read.
func (c *checker) knownValuesOutside() int {
	if c.history == nil {
		return 0
	}
	text, most := tree.Text(c.reading.Doc.Root), 0
	for name, known := range c.history.Columns {
		if look := LookOf(known); look.Variety < 0.9 || look.Sorts[Date]+look.Sorts[Number] > 0.5 {
			continue // such values turn up anywhere
		}
		read := map[string]bool{}
		if column := c.reading.Column(name); column != nil {
			for i := range column.Cells {
				read[Sample(column.Cells[i].Texts)] = true
			}
		}
		count := 0
		for _, value := range known {
			if len(value) >= 5 && !read[value] && strings.Contains(text, value) {
				count++
			}
		}
		most = max(most, count)
	}
	return most
}
