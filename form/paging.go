package form

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// ErrLastPage is the error of [Form.NextPage] when the form offers no further page.
var ErrLastPage = errors.New("the form has no next page")

// NextPage returns the request for the page after the current one, counted from 1, where a listing is paged by
// postbacks or by submit buttons. Each reply carries new state, so parse it and ask its form in turn.
func (f *Form) NextPage(current int) (page.Request, error) {
	number := strconv.Itoa(current + 1)
	postbacks := slices.DeleteFunc(f.Postbacks(), func(p Postback) bool { return isInert(p.Node) })
	buttons := filter(f.Controls, func(c *Control) bool { return c.submits() && !c.Disabled && !isInert(c.Node) })

	for _, isNext := range []func(Postback) bool{
		func(p Postback) bool { return p.Argument == "Page$"+number },
		func(p Postback) bool { return p.Argument == "Page$Next" },
		// A calendar's days have numbers too, and other arguments.
		func(p Postback) bool {
			return p.Label == number && !isControl(p.Node) && (p.Argument == "" || p.Argument == number)
		},
		func(p Postback) bool { return saysNext(p.Node, p.Label) },
	} {
		if i := slices.IndexFunc(postbacks, isNext); i >= 0 {
			if j := slices.IndexFunc(buttons, func(c *Control) bool { return c.Node == postbacks[i].Node }); j >= 0 {
				return f.Press(buttons[j])
			}
			return f.Post(postbacks[i])
		}
	}
	if i := slices.IndexFunc(buttons, func(c *Control) bool { return c.Label == number || saysNext(c.Node, c.Label) }); i >= 0 {
		return f.Press(buttons[i])
	}
	// At the end of a run of numbers, an ellipsis leads to the next run.
	for i := 1; i < len(postbacks); i++ {
		before, _ := strconv.Atoi(postbacks[i-1].Label)
		if p := postbacks[i]; (p.Label == "..." || p.Label == "…") && before > 0 && (before == current || before == current-1) {
			return f.Post(p)
		}
	}
	return page.Request{}, ErrLastPage
}

// isInert spots the ways in which pagers switch off a link or button that they still show.
func isInert(n *html.Node) bool {
	saysDisabled := func(n *html.Node) bool { return strings.Contains(strings.ToLower(tree.Attr(n, "class")), "disabled") }
	return has(n, "disabled") || tree.Attr(n, "aria-disabled") == "true" || saysDisabled(n) || saysDisabled(n.Parent) ||
		strings.HasPrefix(strings.TrimSpace(tree.Attr(n, "onclick")), "return false")
}

func saysNext(n *html.Node, label string) bool {
	title := tree.Attr(n, "title")
	for _, text := range []string{label, title} {
		switch tree.Fold(text) {
		case "next", "nextpage", "gotonextpage", "gotothenextpage", "weiter", "nächste", "nächsteseite", "suivant", "suivante",
			"pagesuivante", "siguiente", "páginasiguiente", "successiva", "avanti", "próxima", "próximo",
			"seguinte", "volgende", "następna", "nästa", "næste", "neste", "seuraava", "další", "далее", "следующая":
			return true
		}
	}
	// An arrow with a title of its own is for something else, such as a calendar's next month.
	return title == "" && (label == ">" || label == "›" || label == "→")
}
