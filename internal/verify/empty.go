package verify

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

// phrasing is a way to say that there is nothing. Its pattern is tried only on a text that holds its mark, which is far quicker to find.
type phrasing struct {
	mark    string
	pattern *regexp.Regexp
}

var phrasings = sync.OnceValue(func() (all []phrasing) {
	const things = `(?:\w+ ){0,2}(?:results?|records?|items?|entries|matches|data|rows|notices|listings?|posts?|products?|events?|jobs?|documents?|meetings?|opinions?|articles?)\b`
	for mark, pattern := range map[string]string{
		"no ": `\bno ` + things + `|\bno \w+ (?:\w+ )?(?:found|available|yet|listed|scheduled|to (?:show|display)|at this time)|there (?:are|were) (?:currently )?no \w` +
			`|no (?:hay|se (?:han )?encontr\w+) (?:resultados|datos|registros)`,
		"0 ": `\b0 ` + things, "zero ": `\bzero ` + things,
		"nothing ": `nothing (?:was )?(?:found|to show|matched)`, "did not ": `did not (?:match|return) any`,
		"keine ": `keine (?:\w+ )?(?:ergebnisse|treffer|einträge|daten|gefunden)`, "aucun": `aucune? (?:résultat|donnée|élément|article)`,
		"nenhum ": `nenhum (?:resultado|registro)`, "sin resultados": ``, "nessun risultato": ``, "geen resultaten": ``, "brak wyników": ``,
		"inga resultat": ``, "ingen resultater": ``, "ничего не найдено": ``, "暂无": ``, "没有找到": ``, "見つかりません": ``,
	} {
		all = append(all, phrasing{mark, regexp.MustCompile(pattern)})
	}
	return all
})

func saysEmpty(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrasings(), func(p phrasing) bool { return strings.Contains(text, p.mark) && p.pattern.MatchString(text) })
}

// SaysEmpty reports whether a page's own words say that its listing has nothing in it.
func SaysEmpty(doc *tree.Doc) bool {
	const shortest, longest = len("暂无"), 400
	found := false
	tree.Walk(doc.Root, func(n *html.Node) bool {
		switch {
		case n.Type == html.TextNode:
			found = found || len(n.Data) >= shortest && len(n.Data) < longest && saysEmpty(tree.Collapse(n.Data))
		case n.DataAtom == atom.Nav, n.DataAtom == atom.Header, n.DataAtom == atom.Footer, n.DataAtom == atom.Aside, n.DataAtom == atom.A:
			return false
		}
		return !found && !tree.Unseen(n)
	})
	return found
}

// checkEmpty tells a listing that is honestly empty from a recipe that no longer matches.
func (c *checker) checkEmpty() {
	r := c.reading
	switch {
	case slices.ContainsFunc(r.Skipped, func(row replay.SkippedRow) bool { return !saysEmpty(row.Text()) }):
		c.doubt(NoRows, "", "the recipe's rows are there, but they hold none of its fields")
	case slices.ContainsFunc(r.Grids, hasRowsOfOneCell):
		c.doubt(NoRows, "", "the table has rows, but each is one cell across its columns")
	case r.Doc.Kind == tree.HTML && messageIn(r.Grids) != "":
		c.doubt(NoRows, "", "in place of its rows the table says %q", tree.Shorten(messageIn(r.Grids), 80))
	case r.Doc.Kind == tree.HTML && (c.profile == nil || !c.profile.SaysTrouble) && detect.Trouble(r.Doc) != "":
		c.doubt(NoRows, "", "there are no rows, and the page says %q", tree.Shorten(detect.Trouble(r.Doc), 80))
	case c.knownValuesOutside() > 0:
		c.doubt(NoRows, "", "the recipe finds no rows, though earlier records are still on the page")
	case r.EmptyList:
	case len(r.Grids) > 0 && (r.Doc.Kind == tree.Document || c.history == nil || c.history.Rows == 0) && r.Grids[0].Labels != nil && !hasListing(r.Doc, c.profile):
	case SaysEmpty(r.Doc) && (len(r.Grids) > 0 || Resemblance(r.Doc, c.profile) >= SameTemplate || len(tree.Text(r.Doc.Root)) < 600) && !hasListing(r.Doc, c.profile):
	default:
		c.doubt(NoRows, "", "the recipe finds no rows, and the page does not say that it is empty")
	}
}

// messageIn returns what stands across a table under its header, unless that says that it is empty.
func messageIn(grids []*tree.Grid) (message string) {
	for _, grid := range grids {
		for _, row := range grid.Rows[slices.IndexFunc(grid.Rows, func(r tree.Row) bool { return r.Kind == tree.HeaderRow })+1:] {
			if text := tree.Text(row.Node); row.Kind == tree.SectionRow && saysEmpty(text) {
				return ""
			} else if row.Kind == tree.SectionRow && !IsPlaceholder(text) {
				message = text
			}
		}
	}
	return message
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
