package tree

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// folder finds the content that can be folded: that which parses alike wherever it stands, and leaves the parser as it
// found it. So every tag in it is closed in order, and none is one that makes the parser mend or remember anything.
type folder struct {
	cues *Cues
	// open has the elements whose content has been that orderly so far. The first kept of them hold a cue.
	open []openElement
	kept int
	// lasting counts the unclosed elements that act on later content, such as b, but for a link, which the next one
	// closes. Both are guesses that spare isSafeFold a refusal.
	lasting int
	inLink  bool
}

type openElement struct {
	name string
	role role
	// bars has the roles that would close this element or one around it.
	bars role
	// cued says that the element is a cue or stands in one, so that all of it is likely to be read.
	cued bool
	// content is where its content starts, and before is how far lifting had come by then.
	content int
	before  progress
}

// role says how the parser treats a tag.
type role uint16

const (
	void role = 1 << iota
	block
	// holder is a block that may be folded.
	holder
	paragraph
	heading
	link
	button
	lasting
	list
	item
	glossary
	entry
	drawing
	irregular
)

func roleOf(name string) role {
	switch name {
	case "div", "nav", "section", "article", "aside", "header", "footer", "main", "figure":
		return block | holder
	case "ul", "ol":
		return block | holder | list
	case "li":
		return block | holder | item
	case "dl":
		return block | holder | glossary
	case "dd", "dt":
		return block | entry
	case "p":
		return block | paragraph
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return block | heading
	case "address", "blockquote", "center", "details", "dialog", "dir", "fieldset", "figcaption", "hgroup", "listing", "menu", "pre", "search", "summary":
		return block
	case "hr":
		return block | void
	case "area", "base", "basefont", "bgsound", "br", "embed", "img", "input", "keygen", "link", "meta", "param", "source", "track", "wbr":
		return void
	case "a":
		return lasting | link
	case "button":
		return lasting | button
	case "b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u":
		return lasting
	case "nobr":
		return lasting | irregular
	case "svg":
		return drawing
	case "html", "head", "body", "frame", "form", "template", "title", "textarea", "xmp", "image", "math", "applet", "marquee", "object",
		"table", "caption", "colgroup", "col", "thead", "tbody", "tfoot", "tr", "th", "td", "select", "optgroup", "option", "ruby", "rb", "rp", "rt", "rtc":
		return irregular
	}
	return 0
}

// isShape reports the tags that keep a drawing orderly.
func isShape(name string) bool {
	switch name {
	case "path", "g", "use", "title", "circle", "rect", "polygon", "polyline", "line", "ellipse", "defs", "symbol", "clippath", "mask", "stop", "lineargradient", "style":
		return true
	}
	return false
}

const (
	// deepestFold and the depth at which a fold may stand add up to less than the parser's limit.
	deepestFold, deepestHolder = 100, 400
	smallestFold               = 128
)

// disorder rules out every fold around the present place.
func (f *folder) disorder() { f.open, f.kept = f.open[:0], 0 }

func (f *folder) count(r role, change int) {
	if r&link != 0 {
		f.inLink = change > 0
	} else if r&lasting != 0 {
		f.lasting = max(0, f.lasting+change)
	}
}

func (f *folder) enter(t *tag, before progress) {
	e, parent := openElement{name: t.name, role: roleOf(t.name), content: t.end, before: before}, &openElement{}
	if len(f.open) > 0 {
		parent = &f.open[len(f.open)-1]
	}
	f.count(e.role, 1)
	e.bars, e.cued = parent.bars|e.role&(heading|link|button), parent.cued
	if e.role&paragraph != 0 {
		e.bars |= block
	}
	switch {
	case parent.role&drawing != 0 && isShape(t.name):
		e.role = drawing
	case parent.role&drawing != 0, e.role&(irregular|parent.bars) != 0,
		e.role&item != 0 && parent.role&list == 0, e.role&entry != 0 && parent.role&glossary == 0:
		f.disorder()
	}
	if len(f.open) == deepestFold {
		f.disorder()
	}
	isCue := false
	for i := range f.cues.Elements {
		isCue = isCue || f.cues.Elements[i].matches(t.name, t.attributes)
	}
	if e.cued = e.cued || isCue; e.role&void == 0 && (e.role&drawing == 0 || !t.selfClosing) {
		f.open = append(f.open, e)
	}
	if isCue || t.unusual { // attributes that were not read may hold a cue
		f.kept = len(f.open)
	}
}

// text looks for labels in the source between two tags.
func (f *folder) text(source string) {
	if f.kept == len(f.open) || f.cues.Labels == nil {
		return
	}
	// What stands before a reference rules out most texts, and spares decoding them.
	if plain, _, found := strings.Cut(source, "&"); found && (MayStartLabel(plain, f.cues.Labels) || !strings.ContainsFunc(plain, func(r rune) bool { return foldRune(r) >= 0 })) {
		source = html.UnescapeString(source)
	}
	if MayStartLabel(source, f.cues.Labels) {
		f.kept = len(f.open)
	}
}

// leave takes an end tag that starts at end. It returns the element if its content is to be folded.
func (f *folder) leave(name string, end int) *openElement {
	last := len(f.open) - 1
	if last < 0 || f.open[last].name != name {
		f.count(roleOf(name), -1)
		f.disorder()
		return nil
	}
	e, isKept := &f.open[last], f.kept > last
	f.open, f.kept = f.open[:last], min(f.kept, last)
	f.count(e.role, -1)
	if e.role&holder == 0 || isKept || e.cued || f.lasting > 0 || f.inLink || end-e.content < smallestFold {
		return nil
	}
	return e
}

// isSafeFold checks what only the parser knew: that a fold is all that its holder has, in a place where its content
// would have been parsed as anywhere else. Its ticket is text, which the parser wraps in any formatting left unclosed.
func isSafeFold(fold *html.Node, holder string) bool {
	if fold.Parent.Data != holder || fold.PrevSibling != nil || fold.NextSibling != nil {
		return false
	}
	depth := 0
	for n := fold.Parent; n != nil; n = n.Parent {
		if depth++; depth > deepestHolder || n.Namespace != "" || n.DataAtom == atom.Select || roleOf(n.Data)&lasting != 0 {
			return false
		}
	}
	return true
}
