package form

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// Postback is a link or control of an ASP.NET page that submits the form by script.
type Postback struct {
	Target, Argument string
	// Label is the link's text or the control's label.
	Label string
	Node  *html.Node
	// action is the other page that a cross-page postback goes to.
	action string
}

// Postbacks returns the distinct postbacks within the form, in page order.
func (f *Form) Postbacks() []Postback {
	var postbacks []Postback
	seen := map[[2]string]bool{}
	labels := make(map[*html.Node]string, len(f.Controls))
	for _, c := range f.Controls {
		labels[c.Node] = c.Label
	}
	for n := range f.extent().Descendants() {
		p, ok := postbackOf(n)
		if key := [2]string{p.Target, p.Argument}; ok && !seen[key] {
			seen[key] = true
			p.Label = cmp.Or(labels[n], tree.Collapse(labelText(n)), tree.Attr(n, "title"), tree.Attr(n, "aria-label"))
			postbacks = append(postbacks, p)
		}
	}
	return postbacks
}

// extent is the part of the page whose postbacks go through the form. ASP.NET has one form a page, so for the form
// that holds its state that is all of it, wherever bad nesting has ended the element.
func (f *Form) extent() *html.Node {
	if slices.ContainsFunc(f.Controls, func(c *Control) bool { return c.Name == "__VIEWSTATE" }) {
		return f.source.doc.Root
	}
	return f.Node
}

// Post returns the request that a postback sends, with the controls as they are filled now.
func (f *Form) Post(p Postback) (page.Request, error) {
	entries := f.entries(nil)
	for _, event := range []entry{{name: "__EVENTTARGET", value: p.Target}, {name: "__EVENTARGUMENT", value: p.Argument}} {
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.name == event.name }); i >= 0 {
			entries[i] = event
		} else {
			entries = append(entries, event)
		}
	}
	action := f.Action
	if p.action != "" {
		action = f.source.resolve(p.action)
	}
	return f.request(action, f.Method, f.Enctype, entries)
}

// postbackCall matches __doPostBack(target, argument) and WebForm_PostBackOptions(target, argument, validate,
// group, action, …).
var postbackCall = sync.OnceValue(func() *regexp.Regexp {
	const text = `\s*('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\s*`
	return regexp.MustCompile(`(?:__doPostBack|WebForm_PostBackOptions)\(` + text + `,` + text +
		`(?:,\s*\w+\s*,` + text + `,` + text + `)?`)
})

func postbackOf(n *html.Node) (Postback, bool) {
	for _, name := range []string{"href", "onclick", "onchange"} {
		script := tree.Attr(n, name)
		if !strings.Contains(script, "PostBack") {
			continue
		}
		if unescaped, err := url.PathUnescape(script); name == "href" && err == nil {
			script = unescaped
		}
		if strings.Contains(script, "setTimeout(") {
			// The call then stands inside a string of its own.
			script = strings.NewReplacer(`\'`, `'`, `\"`, `"`, `\\`, `\`).Replace(script)
		}
		if call := postbackCall().FindStringSubmatch(script); call != nil {
			return Postback{Target: unquote(call[1]), Argument: unquote(call[2]), action: unquote(call[4]), Node: n}, true
		}
	}
	return Postback{}, false
}

// unquote reads a JavaScript string literal.
func unquote(literal string) string {
	if literal == "" {
		return ""
	}
	var text strings.Builder
	for rest := literal[1 : len(literal)-1]; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil {
			// JavaScript lets a backslash stand before any character.
			rest = rest[1:]
			continue
		}
		text.WriteRune(r)
		rest = tail
	}
	return text.String()
}
