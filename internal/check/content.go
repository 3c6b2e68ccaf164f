package check

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// JavaScript says whether the page needs a browser.
type JavaScript struct {
	Required bool    `json:"required"`
	Reason   string  `json:"reason"`
	Served   Amount  `json:"served"`
	Rendered *Amount `json:"rendered,omitempty"`
}

// Amount is how much a page shows.
type Amount struct {
	Text  int `json:"text"` // in characters
	Links int `json:"links"`
}

func amountOf(doc *tree.Doc) Amount {
	amount := Amount{Text: utf8.RuneCountInString(tree.Text(doc.Root))}
	tree.Walk(doc.Root, func(n *html.Node) bool {
		if n.DataAtom == atom.A && tree.Attr(n, "href") != "" {
			amount.Links++
		}
		return !tree.Unseen(n)
	})
	return amount
}

// javaScript is nil where there is no telling: for a wall, and for an unrendered page that is no empty shell.
func (l *load) javaScript() *JavaScript {
	const isShell = "the served HTML is an empty shell"
	switch {
	case l.wall.Cause != "" && l.wall.Cause != page.Shell:
		return nil
	case l.Observed == nil && l.wall.Cause == page.Shell:
		return &JavaScript{Required: true, Reason: isShell, Served: amountOf(l.doc)}
	case l.Observed == nil || l.Observed.Served == nil:
		return nil
	}
	served := parse(&page.Page{URL: l.URL, FinalURL: l.FinalURL, Status: l.Status, Header: l.Header, Body: l.Observed.Served})
	if served.doc == nil {
		return nil
	}
	before, after := amountOf(served.doc), amountOf(l.doc)
	// A cookie banner or a few widgets add some text to most pages. Content that scripts bring adds half again.
	const someText, someLinks = 200, 10
	grew := func(from, to, some int) bool {
		return to-from >= some && 2*to >= 3*from || to > 4*from && to-from >= some/4
	}
	answer := &JavaScript{Required: true, Served: before, Rendered: &after}
	switch {
	case served.wall.Cause == page.Shell:
		answer.Reason = isShell
	case grew(before.Text, after.Text, someText):
		answer.Reason = fmt.Sprintf("scripts take the text from %d to %d characters", before.Text, after.Text)
	case after.Links-before.Links >= someLinks && grew(before.Links, after.Links, someLinks):
		answer.Reason = fmt.Sprintf("scripts take the links from %d to %d", before.Links, after.Links)
	default:
		answer.Required, answer.Reason = false, "the served HTML has about as much text and as many links as the rendered page"
	}
	return answer
}

// honeypotLinks lists the addresses that only hidden links lead to. A closed menu or dialog is no trap.
func (l *load) honeypotLinks() (traps []string) {
	const most = 100
	// unseen counts down the links to each address that the browser found hidden.
	unseen := map[string]int{}
	if l.Observed != nil {
		for _, link := range l.Observed.HiddenLinks {
			unseen[link]++
		}
	}
	var suspects []*html.Node
	cleared := map[string]bool{}
	for n := range l.doc.Root.Descendants() {
		href := tree.Attr(n, "href")
		if n.DataAtom != atom.A || href == "" || strings.HasPrefix(href, "#") {
			continue
		}
		link, ok := l.doc.Resolve(href)
		switch unseen[link]--; {
		case !ok:
		case unseen[link] >= 0 || l.Observed == nil && isHidden(n):
			suspects = append(suspects, n)
		default:
			cleared[link] = true
		}
	}
	// Judging a link's place costs a look at what surrounds it, so only so many are judged.
	for _, n := range suspects[:min(len(suspects), 10*most)] {
		link, _ := l.doc.Resolve(tree.Attr(n, "href"))
		if !cleared[link] && len(traps) < most && (tree.Hidden(n) || !detect.InFrame(n)) {
			traps, cleared[link] = append(traps, link), true
		}
	}
	return traps
}
