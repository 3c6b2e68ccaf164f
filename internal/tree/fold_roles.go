package tree

// role says how the parser treats a tag, as far as folding has to know.
type role uint32

const (
	void role = 1 << iota
	// raw content is text, whatever it looks like.
	raw
	// A block closes a paragraph, and no end tag of an inline element reaches past it.
	block
	// holder marks the elements that may be folded.
	holder
	paragraph
	heading
	list
	item
	entry
	// transparent blocks let an item or an entry close one that stands around them.
	transparent
	// A lasting element acts on later content unless its own end tag closes it.
	lasting
	link
	button
	unbroken
	menu
	option
	form
	drawing
	table
	section
	row
	column
	cell
	caption
	template
	// unruly tags may change what stands around them, but nothing beyond their cell.
	unruly
	// irregular tags may change anything.
	irregular

	// scaffold holds the parts of a table and nothing else.
	scaffold  = table | section | row
	tablePart = section | row | column | cell | caption
	// Nothing in a seal acts on what is outside it, but for the tags of tables and the brittle ones.
	seal = cell | caption | template
	// brittle elements that are not closed in order leave a state that outlasts a seal.
	brittle = form | drawing | caption
	// An exclusive element closes another of its kind.
	exclusive = link | button | unbroken | menu
)

func roleOf(name string) role {
	switch name {
	case "div":
		return block | holder | transparent
	case "nav", "section", "article", "aside", "header", "footer", "main", "figure", "blockquote", "center", "details", "fieldset", "dl":
		return block | holder
	case "ul", "ol":
		return block | holder | list
	case "li":
		return block | holder | item
	case "dd", "dt":
		return block | holder | entry
	case "p":
		return block | holder | transparent | paragraph
	case "address":
		return block | transparent
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return block | heading
	case "dir", "figcaption", "hgroup", "listing", "menu", "pre", "summary":
		return block
	case "form":
		return block | form
	case "hr":
		return block | void
	case "area", "base", "basefont", "bgsound", "br", "embed", "img", "input", "keygen", "link", "meta", "param", "source", "track", "wbr":
		return void
	case "script", "style", "noscript", "iframe", "noembed", "noframes", "title", "textarea":
		return void | raw
	case "xmp":
		return void | raw | unruly
	case "a":
		return lasting | link
	case "button":
		return lasting | button
	case "nobr":
		return lasting | unbroken
	case "b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u":
		return lasting
	case "select":
		return lasting | menu | holder
	case "option", "optgroup":
		return option | unruly
	case "svg":
		return drawing
	case "table":
		return table | holder
	case "thead", "tbody", "tfoot":
		return section | holder
	case "tr":
		return row | holder
	case "td", "th":
		return cell | holder
	case "col", "colgroup":
		return column | void
	case "caption":
		return caption
	case "template":
		return template
	case "dialog", "search", "rb", "rp", "rt", "rtc":
		return unruly
	case "math":
		return drawing | irregular
	case "html", "head", "body", "frame", "image", "applet", "marquee", "object":
		return irregular
	}
	return 0
}

// isShape reports the tags that neither end a drawing nor have HTML in them.
func isShape(name string) bool {
	switch name {
	case "path", "g", "use", "circle", "rect", "polygon", "polyline", "line", "ellipse", "defs", "symbol", "clippath", "mask", "stop",
		"lineargradient", "radialgradient", "pattern", "filter", "text", "tspan":
		return true
	}
	return false
}
