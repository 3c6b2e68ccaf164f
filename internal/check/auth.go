package check

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// auth finds a need to log in. botWall says that the status is a bot wall's, and so proves none.
func (l *load) auth(botWall bool) []Finding {
	var evidence AuthEvidence
	indicate := func(indicator string) { evidence.Indicators = append(evidence.Indicators, indicator) }

	if (l.Status == http.StatusUnauthorized || l.Status == http.StatusForbidden) && !botWall && l.wall.Cause != page.RateLimit {
		indicate(fmt.Sprintf("HTTP %d %s", l.Status, http.StatusText(l.Status)))
	}
	if password := l.shownPassword(); password != nil {
		if form := tree.Enclosing(password, atom.Form); form == nil {
			indicate("Password input detected")
		} else {
			indicate("Login form detected (username + password fields)")
			evidence.Type, evidence.PairedUsername = new("form"), hasUsername(form)
			evidence.LoginURL = new(l.FinalURL)
			if action, ok := l.doc.Resolve(tree.Attr(form, "action")); ok {
				evidence.LoginURL = &action
			}
		}
	}
	if segment := l.authSegment(); segment != "" {
		if keyword := l.authKeyword(); keyword != "" {
			indicate(fmt.Sprintf("Authentication keyword: %q", keyword))
			indicate("URL contains auth path segment: /" + segment)
		}
	}
	if evidence.Indicators == nil && l.wall.Cause == page.Login {
		indicate("Login wall: " + l.wall.Detail)
	}
	if evidence.Indicators == nil {
		return nil
	}
	return []Finding{{Auth, Blocks, "Authentication required", evidence}}
}

// shownPassword returns the first password input that a person sees.
func (l *load) shownPassword() *html.Node {
	if l.doc == nil {
		return nil
	}
	var passwords []*html.Node
	tree.Walk(l.doc.Root, func(n *html.Node) bool {
		if n.DataAtom == atom.Input && strings.EqualFold(tree.Attr(n, "type"), "password") {
			passwords = append(passwords, n)
		}
		return n.DataAtom != atom.Template
	})
	for i, input := range passwords {
		if l.Observed != nil {
			if slices.Contains(l.Observed.VisiblePasswords, i) {
				return input
			}
			continue
		}
		// Without a browser the style sheets are unknown, and they mostly keep a box in a menu or a dialog closed.
		if !isHidden(input) && (l.wall.Cause == page.Login || !detect.InFrame(input)) {
			return input
		}
	}
	return nil
}

func isHidden(n *html.Node) bool {
	for ; n != nil; n = n.Parent {
		if tree.Unseen(n) {
			return true
		}
	}
	return false
}

func hasUsername(form *html.Node) bool {
	for n := range form.Descendants() {
		kind, name := strings.ToLower(tree.Attr(n, "type")), strings.ToLower(tree.Attr(n, "name"))
		if n.DataAtom == atom.Input && kind != "password" &&
			(kind == "" || kind == "text" || kind == "email" || strings.Contains(name, "user") || strings.Contains(name, "email")) {
			return true
		}
	}
	return false
}

func (l *load) authSegment() string {
	final, err := url.Parse(l.FinalURL)
	if err != nil {
		return ""
	}
	for segment := range strings.SplitSeq(strings.ToLower(final.Path), "/") {
		if slices.Contains([]string{"login", "signin", "sign-in", "auth", "authenticate"}, segment) {
			return segment
		}
	}
	return ""
}

func (l *load) authKeyword() string {
	var text string
	if l.Observed != nil {
		text = l.Observed.Text
	} else if l.doc != nil {
		text = tree.Text(l.doc.Root)
	}
	text = strings.ToLower(tree.Collapse(text))
	for _, keyword := range []string{
		"sign in", "log in", "login required", "authentication required", "access denied", "unauthorized access", "members only",
	} {
		if strings.Contains(text, keyword) {
			return keyword
		}
	}
	return ""
}
