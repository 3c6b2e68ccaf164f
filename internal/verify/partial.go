package verify

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

var (
	rangeShown = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|[^\d.,/-])1 ?(?:-|–|to|bis|à|a|tot) ?(\d+) (?:\pL+ )?(?:of|von|sur|de|di|van) (\d[\d,.]*\d|\d)\b`)
	})
	moreOffered = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:load|show) more(?: results)?$|^next page\b|\bremaining \d+\b|\b\d+ more (?:results|records|items)\b`)
	})
)

// offersMore looks for the pattern's words first, as it is asked of every text on a page.
func offersMore(text string) bool {
	text = strings.ToLower(text)
	return (strings.Contains(text, "more") || strings.Contains(text, "next") || strings.Contains(text, "remaining")) && moreOffered().MatchString(tree.Collapse(text))
}

// TotalOf returns how many records a listing's first page says that there are, as "1–10 of 40" does, or zero.
func TotalOf(doc *tree.Doc, shown int) int {
	count := strconv.Itoa(shown)
	for _, line := range tree.Whole(doc.Root).Lines() {
		if len(line) > 200 || !strings.Contains(line, count) {
			continue
		}
		if match := rangeShown().FindStringSubmatch(line); match != nil {
			last, _ := schema.ParseInt(match[1], "")
			if total, _ := schema.ParseInt(match[2], ""); int(last) == shown && total >= last {
				return int(total)
			}
		}
	}
	return 0
}

// showsOnlyPart reports a listing that says, or offers, that there are more records than it shows.
func showsOnlyPart(doc *tree.Doc, shown int) bool {
	doc.Unfold()
	found := TotalOf(doc, shown) > shown
	tree.Walk(doc.Root, func(n *html.Node) bool {
		found = found || n.DataAtom == atom.A && tree.Attr(n, "rel") == "next" ||
			n.Type == html.TextNode && len(n.Data) < 200 && offersMore(n.Data)
		return !found && !tree.Unseen(n)
	})
	return found
}
