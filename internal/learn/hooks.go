package learn

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
)

// How well each sort of locator is expected to outlast other pages and restyling, from 0 to 1.
const (
	byHeader   = 1.0
	byLabel    = 0.95
	byKey      = 0.9  // a JSON key, an itemprop or a meta name
	byHeading  = 0.85 // a heading or bold words before the value
	byID       = 0.8
	byClass    = 0.7
	byWords    = 0.6 // plain words before the value, or a tag that has a meaning
	byTag      = 0.45
	byLinkForm = 0.44 // a part of the link's address
	byStyle    = 0.4  // a class that says how a thing looks, not what it is
	byPosition = 0.35
	byVariant  = 0.02 // a hashed class or an icon, which may change with the value or with the next build
)

// hook is a simple selector that an element can be caught by.
type hook struct {
	css      string
	strength float64
}

// hooksOf returns an element's selectors, other than its bare tag, the strongest first.
func (s *survey) hooksOf(n *html.Node) []hook {
	if tree.IsData(n) {
		return nil
	}
	var hooks []hook
	for _, a := range n.Attr {
		switch a.Key {
		case "class":
			classes := 0
			for class := range strings.FieldsSeq(a.Val) {
				if h := s.classHook(class); h.css != "" && classes < 5 && !slices.Contains(hooks, h) {
					hooks, classes = append(hooks, h), classes+1
				}
			}
		case "id":
			// In a counted id such as row_3_price, the part after the count is the same in each row.
			tail := a.Val[strings.LastIndexAny(a.Val, "0123456789")+1:]
			if tail == a.Val && isIdentifier(a.Val) && !isGenerated(a.Val) && strings.Count(a.Val, "-") < 5 {
				hooks = append(hooks, hook{"#" + a.Val, byID})
			} else if len(tail) > 4 && tail[0] == '_' && isIdentifier(tail) {
				hooks = append(hooks, hook{`[id$="` + tail + `"]`, byClass})
			}
		case "itemprop", "property", "data-testid", "data-test", "data-test-id", "data-qa", "data-cy", "data-field", "data-label", "data-th", "data-stat", "data-component", "headers":
			if isQuotable(a.Val) && !endsInNumber(a.Val) {
				hooks = append(hooks, hook{"[" + a.Key + `="` + a.Val + `"]`, byKey})
			}
		case "name", "rel":
			if isQuotable(a.Val) && (a.Key == "name" && n.DataAtom != atom.A || a.Val == "author" || a.Val == "tag" || a.Val == "canonical" || a.Val == "bookmark") {
				hooks = append(hooks, hook{n.Data + "[" + a.Key + `="` + a.Val + `"]`, byKey - 0.05})
			}
		case "href":
			if form := linkForm(a.Val); form != "" && n.DataAtom == atom.A {
				hooks = append(hooks, hook{"a[href" + form + "]", byLinkForm})
			}
		}
	}
	slices.SortStableFunc(hooks, func(a, b hook) int { return descending(a.strength, b.strength) })
	return hooks
}

// hashedClass returns a selector for the last of an element's classes that a build tool made up, or "".
func (s *survey) hashedClass(n *html.Node) (css string) {
	for class := range strings.FieldsSeq(tree.Attr(n, "class")) {
		if s.classHook(class).css == "" && isIdentifier(class) && isGenerated(class) && (!isStyle(class) || !strings.HasSuffix(class, "00")) {
			css = "." + class
		}
	}
	return css
}

// roleInXML returns a selector for an XML element by the attribute that tells it from its like, as with a feed's links.
func (h *harvester) roleInXML(n *html.Node) string {
	if !tree.IsData(n) || len(n.Attr) == 0 || tagOf(n) == "*" {
		return ""
	}
	for _, name := range []string{"rel", "name", "type"} {
		if value := tree.Attr(n, name); isQuotable(value) && (name == "rel" || h.repeats(n.Data)) {
			return n.Data + "[" + name + `="` + value + `"]`
		}
	}
	return ""
}

func (h *harvester) repeats(tag string) bool {
	if h.repeated == nil {
		h.repeated = map[string]bool{}
		for _, row := range h.region.sample {
			row.Walk(func(n *html.Node) bool {
				if n != row.First && n.Type == html.ElementNode && n.NextSibling != nil && n.NextSibling.Data == n.Data {
					h.repeated[n.Data] = true
				}
				return true
			})
		}
	}
	return h.repeated[tag]
}

func descending(a, b float64) int {
	switch {
	case a > b:
		return -1
	case a < b:
		return 1
	}
	return 0
}

func (s *survey) classHook(class string) hook {
	h, known := s.hooks[class]
	if known {
		return h
	}
	// CSS modules keep the author's name before a hash: Price_amount__x7K2p.
	stem := class[:max(0, strings.LastIndex(class, "__"), strings.LastIndex(class, "--"), strings.Index(class, "-sc-"))]
	switch {
	case !isIdentifier(class) || isState(class):
	case !isGenerated(class) && isStyle(class):
		h = hook{"." + class, byStyle}
	case !isGenerated(class):
		h = hook{"." + class, byClass}
	case len(stem) > 4 && !isGenerated(stem):
		h = hook{`[class*="` + class[:len(stem)+1] + `"]`, byClass - 0.05}
	}
	s.hooks[class] = h
	return h
}

func isIdentifier(name string) bool {
	for i := range len(name) {
		c := name[i]
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c != '-' && (c < '0' || c > '9')) {
			return false
		}
	}
	return name != ""
}

func isQuotable(value string) bool {
	return value != "" && len(value) < 60 && !strings.ContainsAny(value, "\"\\\n\r\f")
}

func endsInNumber(name string) bool { return unicode.IsDigit(rune(name[len(name)-1])) }

// isGenerated reports a name that a build tool or a database made up, and that will not be there next time.
func isGenerated(name string) bool {
	for _, prefix := range []string{"css-", "sc-", "jsx-", "svelte-", "astro-", "ng-", "emotion-"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	// CSS modules write Card_price__8ab3c.
	if stem, hash, found := strings.Cut(name, "__"); found && len(hash) == 5 && strings.Contains(stem, "_") && (strings.ContainsAny(hash, "0123456789") || unicode.IsUpper(rune(name[0]))) {
		return true
	}
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '_' }) {
		digits, runs, flips := 0, 0, 0
		for i := range len(part) {
			digit := unicode.IsDigit(rune(part[i]))
			if digit {
				digits++
			}
			if i > 0 && digit != unicode.IsDigit(rune(part[i-1])) {
				runs++
			}
			if i > 0 && unicode.IsUpper(rune(part[i])) {
				flips++
			}
		}
		mixedCase := flips >= 2 && flips < len(part)-1 && len(part) <= 8 && 3*flips >= len(part)
		if digits >= 3 || len(part) >= 5 && (runs >= 2 || digits > 0 && flips > 0 && len(part) <= 8 || mixedCase) {
			return true
		}
	}
	return false
}

func isState(class string) bool {
	words := splitWords(class)
	if len(words) == 0 {
		return true
	}
	switch words[len(words)-1] {
	case "odd", "even", "first", "last", "active", "selected", "current", "open", "hover", "alt", "loaded", "lazyload", "clearfix":
		return len(words) == 1 || words[0] != "price"
	}
	return false
}

func isStyle(class string) bool {
	head, rest, _ := strings.Cut(class, "-")
	switch head {
	case "col", "row", "flex", "grid", "pull", "float", "bg", "border", "rounded", "justify", "items", "align", "gap", "font", "leading",
		"block", "inline", "relative", "absolute", "hidden", "visible", "left", "right", "center", "bold", "small", "large", "medium",
		"container", "wrapper", "wrap", "inner", "clear", "is", "has", "u", "d", "overflow", "tracking", "space", "max", "min", "btn",
		"uppercase", "nowrap", "columns", "column", "transition", "cursor", "shadow", "no", "color", "tw":
		return true
	case "text":
		return rest != ""
	}
	return len(head) <= 2 && (rest != "" || len(class) == 1) || endsInNumber(class)
}

// linkForm returns the test for links of one sort, such as those to a PDF or to an author's page.
func linkForm(href string) string {
	if strings.HasPrefix(href, "mailto:") || strings.HasPrefix(href, "tel:") {
		return `^="` + href[:strings.Index(href, ":")+1] + `"`
	}
	address, _, _ := strings.Cut(href, "?")
	if _, rest, absolute := strings.Cut(address, "//"); absolute {
		address = rest[max(0, strings.Index(rest, "/")):]
	}
	switch extension := path.Ext(address); strings.ToLower(extension) {
	case ".pdf", ".doc", ".docx", ".xls", ".xlsx", ".csv", ".mp3", ".mp4", ".zip":
		return `*="` + extension + `"`
	}
	folders := strings.Split(strings.Trim(address, "/"), "/")
	for i := len(folders) - 2; i >= 0 && i >= len(folders)-3; i-- {
		if folder := folders[i]; len(folder) >= 3 && len(folder) <= 14 && isIdentifier(folder) && !strings.ContainsAny(folder, "0123456789") {
			return `*="` + folder + `/"`
		}
	}
	return ""
}

// tagStrength is how much an element's bare tag says.
func tagStrength(n *html.Node) float64 {
	switch n.DataAtom {
	case atom.H1:
		return byID
	case atom.Title:
		return byClass
	case atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Time, atom.Address, atom.Cite, atom.Blockquote, atom.Article, atom.Main, atom.Del, atom.Ins, atom.Caption:
		return byWords
	case atom.Div, atom.Span, atom.Td, atom.Tr, atom.Tbody, atom.Br, atom.Body, atom.Html, atom.Head, atom.Meta, atom.Link:
		return 0
	}
	if tree.IsData(n) || !isIdentifier(n.Data) {
		return 0
	}
	return byTag
}

// byIcon returns a selector that tells an element from its like by the picture before its text, as in a list of a phone,
// a pin and a clock, or "".
func byIcon(n *html.Node) string {
	icon := verify.IconOf(n)
	if icon == nil || tree.IsData(n) {
		return ""
	}
	for _, other := range []*html.Node{beside(n, false), beside(n, true)} {
		if other == nil || other.Data != n.Data || verify.IconOf(other) == nil {
			continue
		}
		theirs := strings.Fields(tree.Attr(verify.IconOf(other), "class"))
		for _, class := range slices.Backward(strings.Fields(tree.Attr(icon, "class"))) {
			if isIdentifier(class) && !isGenerated(class) && !slices.Contains(theirs, class) {
				return tagOf(n) + ":haschild(." + class + ")"
			}
		}
	}
	return ""
}
