package source

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// What a next link says, folded: English, German, French, Spanish, Portuguese, Italian, Dutch, the Nordic languages,
// Polish, Czech, Hungarian, Romanian, Turkish, Russian, Ukrainian, Greek, Indonesian, Vietnamese, Arabic, Hebrew,
// Hindi, Chinese, Japanese and Korean.
//
//nolint:misspell // the words are not English
const (
	nextWords = "next nextpage gotonextpage nextresults older olderposts olderentries " +
		"weiter nächste nächsteseite vor vorwärts suivant suivante suivants pagesuivante siguiente siguientes páginasiguiente " +
		"próximo próxima próximapágina seguinte successivo successiva paginasuccessiva avanti prossima volgende volgendepagina " +
		"nästa nästasida neste næste seuraava następna następny dalej další következő următoarea înainte sonraki ileri " +
		"далее дальше следующая следующаястраница вперед вперёд наступна далі επόμενη επόμενο berikutnya selanjutnya trangsau tiếp " +
		"التالي הבא अगल 下一页 下一頁 下页 后页 次へ 次 次のページ 다음 다음페이지"
	loadWords = "loadmore loadmoreresults moreresults showmoreresults mehrladen cargarmás chargerplus 加载更多"
	// These may also unfold a text.
	moreWords = "showmore viewmore mehranzeigen voirplus vermás"
)

// Words in the classes and ids of pagers, and of things that only look like them.
const (
	pagerNames  = "pager paging pagination paginator paginate pagenav pagenavi pages pagelinks pgr"
	sliderNames = "carousel slider slick swiper slideshow gallery calendar cal datepicker owl"
)

// control is a link or a button that may turn the page.
type control struct {
	node  *html.Node
	label string
	// number is the page number that it shows, or 0.
	number int
}

// findInHTML returns the step that the page's pager offers, and whether the page has a pager.
func (p *pager) findInHTML(v *visit) (next *step, hasPager bool) {
	controls := controlsOf(v.doc.Root)
	numbered, current := p.nextNumber(controls)
	hasPager, current = current > 0, cmp.Or(current, p.pages)
	type candidate struct {
		node  *html.Node
		score int
	}
	var candidates []candidate
	for _, c := range controls {
		if score := c.nextScore(); score > 0 {
			if hasPager = true; !isDisabled(c.node) {
				candidates = append(candidates, candidate{c.node, score})
			}
		}
	}
	if numbered != nil {
		candidates = append(candidates, candidate{numbered, numberScore})
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return b.score - a.score })
	scripted := false
	for _, c := range candidates {
		next := byLink(v, c.node)
		if next == nil && !scripted {
			next = nextByForm(v, current)
		}
		if next == nil {
			scripted = scripted || c.score >= wordScore && (p.pages == 1 || numbered != nil) || c.score == moreScore
			continue
		}
		// On the last page, "Next" often leads to the page itself.
		if next.promised = numbered != nil; next.unable != nil || !p.asked[keyOf(next.req)] && next.req.URL != v.page.FinalURL || next.req.Body != nil {
			return next, true
		}
	}
	if scripted && v.req.Render.LoadMore == "" && !v.req.Render.Scroll {
		return &step{unable: errors.New("only a script turns to it; press it in a browser with --load-more TEXT, or capture the page's own API call")}, true
	}
	return nil, hasPager
}

func controlsOf(root *html.Node) []control {
	var controls []control
	tree.Walk(root, func(n *html.Node) bool {
		var label string
		switch n.DataAtom {
		case atom.A, atom.Button, atom.Link:
			label = labelOf(n)
		case atom.Input:
			if !isOneOf(tree.Attr(n, "type"), "submit image button") {
				return false
			}
			label = cmp.Or(strings.TrimSpace(tree.Attr(n, "value")), labelOf(n))
		default:
			return !tree.IsCode(n)
		}
		controls = append(controls, control{n, label, pageNumber(label)})
		return false
	})
	return controls
}

func pageNumber(label string) int {
	number, _ := strconv.Atoi(strings.Trim(strings.TrimPrefix(strings.ToLower(label), "page"), " []()|.")) // no number is 0
	return max(number, 0)
}

// How sure it is that a control leads to the next page.
const (
	arrowScore = iota + 1
	moreScore
	wordScore
	numberScore
	pagerWordScore
	relScore
)

func (c control) nextScore() int {
	n := c.node
	if slices.Contains(strings.Fields(strings.ToLower(tree.Attr(n, "rel"))), "next") {
		return relScore
	}
	if n.DataAtom == atom.Link || len(c.label) > 60 || c.number > 0 {
		return 0
	}
	says := func(words string) bool {
		return slices.ContainsFunc([]string{c.label, tree.Attr(n, "aria-label"), tree.Attr(n, "title")}, func(text string) bool {
			return isOneOf(strings.Trim(tree.Fold(text), "0123456789"), words) // "Next 20"
		})
	}
	isIcon, href := tree.Fold(c.label) == "", tree.Attr(n, "href")
	saysNext := says(nextWords) || strings.Contains(href, "Page$Next")
	if !isIcon && !saysNext && !says(loadWords) && !says(moreWords) || isWithinNamed(n, sliderNames) {
		return 0
	}
	inPager, isNamedNext := isWithinNamed(n, pagerNames), isIcon && (hasName(n, "next") || hasName(n.Parent, "next"))
	switch {
	case (saysNext || isNamedNext) && inPager:
		return pagerWordScore
	case saysNext:
		return wordScore
	case says(loadWords) || says(moreWords) && (inPager || strings.Contains(href, "page")):
		return moreScore
	case isNamedNext || slices.Contains([]string{">", "›", "→", "⟩", "❯", "▶", "►"}, c.label):
		return arrowScore
	case inPager && (c.label == "»" || c.label == ">>") && !hasName(n, "last") && !hasName(n.Parent, "last") && !says("last lastpage"):
		return arrowScore
	}
	return 0
}

// hasName reports whether one of the words in an element's class, id or name is in the list.
func hasName(n *html.Node, list string) bool {
	for _, a := range n.Attr {
		if (a.Key == "class" || a.Key == "id" || a.Key == "name" || a.Key == "aria-label") &&
			slices.ContainsFunc(wordsOf(a.Val), func(word string) bool { return isOneOf(word, list) }) {
			return true
		}
	}
	return false
}

func isWithinNamed(n *html.Node, list string) bool {
	for steps := 0; n != nil && n.DataAtom != atom.Body && steps < 4; n, steps = n.Parent, steps+1 {
		if hasName(n, list) {
			return true
		}
	}
	return false
}

func isDisabled(n *html.Node) bool {
	if n.DataAtom == atom.A && !isControl(n) && tree.Attr(n, "data-href")+tree.Attr(n, "data-url") == "" {
		return true
	}
	for _, n := range [...]*html.Node{n, n.Parent} {
		if hasName(n, "disabled inactive") || tree.Attr(n, "aria-disabled") == "true" || tree.Hidden(n) ||
			strings.HasPrefix(tree.Attr(n, "onclick"), "return false") ||
			slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "disabled" }) {
			return true
		}
	}
	return false
}

// nextNumber returns the control for the page after the current one, in a row of page numbers, and the current
// number, which is 0 without such a row. Where the numbers end in "…", that is the way on.
func (p *pager) nextNumber(controls []control) (next *html.Node, number int) {
	seen := map[*html.Node]bool{}
	for _, c := range controls {
		if c.number == 0 {
			continue
		}
		for row, steps := c.node.Parent, 0; row != nil && steps < 3 && !seen[row]; row, steps = row.Parent, steps+1 {
			seen[row] = true
			marks := pageMarks(row)
			if len(marks) < 2 {
				continue
			}
			current := slices.IndexFunc(marks, func(m control) bool { return m.number > 0 && isCurrent(m.node) })
			if current < 0 && isWithinNamed(row, pagerNames) {
				current = slices.IndexFunc(marks, func(m control) bool { return m.number == p.pages })
			}
			if current < 0 {
				break
			}
			if number = marks[current].number; current+1 == len(marks) {
				break
			}
			if after := marks[current+1]; isControl(after.node) && (after.number == marks[current].number+1 || after.number == 0) {
				return after.node, number
			}
			break
		}
	}
	return nil, number
}

// pageMarks lists the numbers and ellipses in a row. It is nil unless they rise, and little else is there.
func pageMarks(row *html.Node) []control {
	const longestPager = 2000
	if !isShort(row, longestPager) {
		return nil
	}
	var marks []control
	last, other, rising, consecutive := 0, 0, true, false
	add := func(n *html.Node, text string) {
		switch number := pageNumber(text); {
		case number > 0:
			rising, consecutive = rising && number > last, consecutive || last > 0 && number == last+1
			last, marks = number, append(marks, control{n, text, number})
		case last > 0 && (text == "..." || text == "…") && isControl(n):
			marks = append(marks, control{node: n})
		default:
			other += len(tree.Fold(text))
		}
	}
	tree.Walk(row, func(n *html.Node) bool {
		switch {
		case isControl(n):
			add(n, cmp.Or(tree.Text(n), tree.Attr(n, "value")))
		case n.Type == html.TextNode && !strings.Contains(n.Data, " of "):
			for word := range strings.FieldsSeq(n.Data) {
				add(n.Parent, word)
			}
		default:
			return n.Type == html.ElementNode && !tree.Unseen(n) && n.DataAtom != atom.Select
		}
		return false
	})
	// A row of years, or of a calendar's days, is no pager.
	if !rising || !consecutive || other > 60 || marks[0].number >= 1900 && marks[0].number <= 2100 || isWithinNamed(row, sliderNames) {
		return nil
	}
	return marks
}

func isControl(n *html.Node) bool {
	return n.DataAtom == atom.A && (tree.Attr(n, "href") != "" || tree.Attr(n, "onclick") != "") || n.DataAtom == atom.Button ||
		n.DataAtom == atom.Input && tree.Attr(n, "type") == "submit"
}

func isCurrent(n *html.Node) bool {
	const current = "active current selected on cur disabled"
	return !isControl(n) || isDisabled(n) || hasName(n, current) || hasName(n.Parent, current) ||
		tree.Attr(n, "aria-current")+tree.Attr(n.Parent, "aria-current") != ""
}

// byLink returns the step to a control's address, or nil where it has none.
func byLink(v *visit, n *html.Node) *step {
	for _, attribute := range [...]string{"href", "data-href", "data-url"} {
		if link := tree.Attr(n, attribute); !strings.HasPrefix(link, "#") {
			if address, ok := v.doc.Resolve(link); ok {
				return stepTo(v, address, false)
			}
		}
	}
	return nil
}
