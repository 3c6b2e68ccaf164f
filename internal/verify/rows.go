package verify

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

var saysEmpty = sync.OnceValue(func() *regexp.Regexp {
	const things = `(?:results?|records?|items?|entries|matches|data|rows|notices|listings?|posts?|products?|events?|jobs?|documents?|meetings?|opinions?|articles?)`
	return regexp.MustCompile(`(?i)\b(?:no|0|zero) (?:\w+ ){0,2}` + things + `\b|\bno \w+ (?:\w+ )?(?:found|available|yet|listed|scheduled|to (?:show|display)|at this time)` +
		`|there (?:are|were) (?:currently )?no \w|nothing (?:was )?(?:found|to show|matched)|did not (?:match|return) any` +
		`|keine (?:\w+ )?(?:ergebnisse|treffer|einträge|daten|gefunden)|aucune? (?:résultat|donnée|élément|article)|sin resultados|no (?:hay|se (?:han )?encontr\w+) (?:resultados|datos|registros)` +
		`|nessun risultato|nenhum (?:resultado|registro)|geen resultaten|brak wyników|inga resultat|ingen resultater|ничего не найдено|暂无|没有找到|見つかりません`)
})

// SaysEmpty reports whether a page's own words say that its listing has nothing in it.
func SaysEmpty(doc *tree.Doc) bool {
	// A page that says so after this many phrases is hardly empty.
	found, phrases := false, 2000
	tree.Walk(doc.Root, func(n *html.Node) bool {
		switch {
		case found || phrases == 0:
			return false
		case n.Type == html.TextNode && len(n.Data) < 400:
			if text := tree.Collapse(n.Data); strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || r > unicode.MaxLatin1 }) {
				found, phrases = saysEmpty().MatchString(text), phrases-1
			}
		case n.DataAtom == atom.Nav, n.DataAtom == atom.Header, n.DataAtom == atom.Footer, n.DataAtom == atom.Aside, n.DataAtom == atom.A:
			return false
		}
		return !tree.Unseen(n)
	})
	return found
}

// checkEmpty tells a listing that is honestly empty from a recipe that no longer matches.
func (c *checker) checkEmpty() {
	r := c.reading
	switch {
	case slices.ContainsFunc(r.Skipped, func(row replay.SkippedRow) bool { return !saysEmpty().MatchString(row.Text()) }):
		c.doubt(NoRows, "", "the recipe's rows are there, but they hold none of its fields")
	case slices.ContainsFunc(r.Grids, hasRowsOfOneCell):
		c.doubt(NoRows, "", "the table has rows, but each is one cell across its columns")
	case c.knownValuesOutside() > 0:
		c.doubt(NoRows, "", "the recipe finds no rows, though earlier records are still on the page")
	case r.EmptyList:
	case len(r.Grids) > 0 && (r.Doc.Kind == tree.Document || c.history == nil || c.history.Rows == 0) && r.Grids[0].Labels != nil && !hasListing(r.Doc, c.profile):
	case SaysEmpty(r.Doc) && (len(r.Grids) > 0 || Resemblance(r.Doc, c.profile) >= SameTemplate || len(tree.Text(r.Doc.Root)) < 600) && !hasListing(r.Doc, c.profile):
	default:
		c.doubt(NoRows, "", "the recipe finds no rows, and the page does not say that it is empty")
	}
}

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
		if _, lost := lookAlikes(r); 25*lost > len(r.Rows) && r.Program.Recipe.Rows.MinFields > 0 {
			c.doubt(RowsLost, "", "%d rows that have all the fields were not read, beside the %d that were", lost, len(r.Rows))
		}
		return
	}
	for _, header := range newHeaders(r, c.profile) {
		if len(r.Program.Recipe.Rows.Headers) > 0 {
			c.Notes = append(c.Notes, fmt.Sprintf("the table has a new column, %q", header))
		}
	}
	if lost, _ := lookAlikes(r); lost > 0 && float64(lost) > 1.5*c.profile.Unclaimed*float64(len(r.Rows))+0.04*float64(len(r.Rows)) {
		c.doubt(RowsLost, "", "%d rows that look like records were not read, beside the %d that were", lost, len(r.Rows))
	} else if c.history != nil && c.isAllNew() && r.Doc.Kind == tree.HTML && !c.profile.SaysEmpty && SaysEmpty(r.Doc) {
		c.doubt(NoRows, "", "the page now says that it has no results, so its %d rows may be suggestions", len(r.Rows))
	} else if c.history != nil && len(r.Rows) < c.history.Rows {
		if left := c.knownValuesOutside(); left > 1 && 10*left >= min(c.history.Rows, keptRecords) {
			c.doubt(RowsLost, "", "%d earlier records are still on the page, but outside the %d rows that were read", left, len(r.Rows))
		}
	}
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
	if model.Loose || model.Grid != nil || rows.CSS == "" {
		return count, 0
	}
	claimed := make(map[*html.Node]bool, len(r.Rows)+len(r.Skipped))
	for _, row := range r.Rows {
		claimed[row.First] = true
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

// builtAlike compares the tags within two rows, whatever their classes.
func builtAlike(a, b tree.Span) bool {
	counts, total, shared := map[string]int{}, 0, 0
	a.Walk(func(n *html.Node) bool {
		if n.Type == html.ElementNode {
			counts[n.Data]++
			total++
		}
		return true
	})
	b.Walk(func(n *html.Node) bool {
		if n.Type == html.ElementNode {
			if total++; counts[n.Data] > 0 {
				counts[n.Data]--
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

// hasListing reports a page with a run of rows outside its menus.
// Its "no results" is then more likely a message that waits to be shown.
func hasListing(doc *tree.Doc, profile *recipe.Profile) bool {
	if profile == nil {
		return false
	}
	found := false
	tree.Walk(doc.Root, func(n *html.Node) bool {
		if found || n.DataAtom == atom.Nav || n.DataAtom == atom.Header || n.DataAtom == atom.Footer || n.DataAtom == atom.Aside || tree.Unseen(n) {
			return false
		}
		run := 0
		for child := range n.ChildNodes() {
			if child.Type == html.ElementNode && child.FirstChild != child.LastChild {
				if lines := tree.Whole(child).Lines(); len(lines) >= max(2, len(profile.Fields)-1) && strings.ContainsAny(strings.Join(lines, ""), "0123456789") {
					run++
				}
			}
		}
		found = run >= 4
		return true
	})
	return found
}
