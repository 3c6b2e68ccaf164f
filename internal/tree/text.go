package tree

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Span is a run of sibling nodes, from First to Last. A record or a value is often more than one element.
type Span struct{ First, Last *html.Node }

// Whole is the span of one node.
func Whole(n *html.Node) Span { return Span{n, n} }

// IsZero reports whether the span holds nothing.
func (s Span) IsZero() bool { return s.First == nil }

// Next returns the node after n in the span, or nil.
func (s Span) Next(n *html.Node) *html.Node {
	if n == s.Last {
		return nil
	}
	return n.NextSibling
}

// Inside returns the nodes that a step down from the span leads to: a lone element's children, else its own nodes.
func (s Span) Inside() Span {
	if s.First != nil && s.First == s.Last && s.First.Type != html.TextNode {
		n := opened(s.First)
		return Span{n.FirstChild, n.LastChild}
	}
	return s
}

// Text returns the span's visible text on one line, with white space collapsed.
// A hidden element's text is read only when it is asked for by itself, as a closed tab's is.
func (s Span) Text() string { return s.render(' ') }

// Lines returns the span's visible text, split where a browser would start a new line.
func (s Span) Lines() []string {
	text := s.render('\n')
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

// OwnText returns the text that stands directly in the span, without that of the elements in it.
func (s Span) OwnText() string {
	w := textWriter{newline: ' '}
	inside := s.Inside()
	for n := inside.First; n != nil; n = inside.Next(n) {
		if n.Type == html.TextNode {
			w.write(n.Data, false)
		}
		w.gap(' ')
	}
	return w.out.String()
}

// Text returns a node's visible text on one line.
func Text(n *html.Node) string { return Whole(n).Text() }

// Collapse trims text and makes each run of white space one space.
func Collapse(text string) string {
	if isCollapsed(text) {
		return text
	}
	w := textWriter{newline: ' '}
	w.write(text, false)
	return w.out.String()
}

func isCollapsed(text string) bool {
	afterSpace := true
	for i := range len(text) {
		c := text[i]
		if c < ' ' || c >= utf8.RuneSelf || c == ' ' && afterSpace {
			return false
		}
		afterSpace = c == ' '
	}
	return !afterSpace || text == ""
}

func (s Span) render(newline byte) string {
	if s.First == nil {
		return ""
	}
	inside := s.Inside()
	if only := inside.First; only != nil && only == inside.Last && only.Type == html.TextNode && newline == ' ' {
		return Collapse(only.Data)
	}
	w := textWriter{newline: newline}
	for n := inside.First; n != nil; n = inside.Next(n) {
		w.node(n, KeepsLines(n.Parent))
	}
	return w.out.String()
}

type textWriter struct {
	out     strings.Builder
	newline byte
	pending byte
}

func (w *textWriter) gap(separator byte) {
	if w.pending != '\n' {
		w.pending = separator
	}
}

func (w *textWriter) node(n *html.Node, keepLines bool) {
	switch {
	case n.Type == html.TextNode:
		w.write(n.Data, keepLines)
	case n.Type != html.ElementNode || Unseen(n):
	case n.DataAtom == atom.Sup && isFigure(Text(n)):
		// Raised, a footnote's number or a price's cents cannot run into the number before.
		w.write(raise.Replace(Text(n)), false)
	default:
		block := IsBlock(n)
		if block {
			w.gap(w.newline)
		}
		for c := opened(n).FirstChild; c != nil; c = c.NextSibling {
			w.node(c, keepLines || KeepsLines(n))
		}
		if block {
			w.gap(w.newline)
		}
	}
}

var raise = strings.NewReplacer("0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹")

func isFigure(text string) bool {
	return text != "" && len(text) <= 2 && strings.Trim(text, "0123456789") == ""
}

func (w *textWriter) write(text string, keepLines bool) {
	start := -1
	flush := func(end int) {
		if start < 0 {
			return
		}
		if w.pending != 0 && w.out.Len() > 0 {
			w.out.WriteByte(w.pending)
		}
		w.out.WriteString(text[start:end])
		w.pending, start = 0, -1
	}
	for i, r := range text {
		switch {
		case r > ' ' && r < 0x7f:
		case start < 0 && w.pending != 0 && (r == ' ' || r == '\t'):
			continue
		case r == '\n' && keepLines:
			flush(i)
			w.gap(w.newline)
			continue
		case unicode.IsSpace(r):
			flush(i)
			w.gap(' ')
			continue
		case r == '\u200b' || r == '\ufeff' || r == '\u00ad' || r == 0:
			flush(i)
			continue
		}
		if start < 0 {
			start = i
		}
	}
	flush(len(text))
}

// IsBlank reports whether a node shows no text.
func IsBlank(n *html.Node) bool {
	if n.Type == html.TextNode {
		start := skipSpace(n.Data, 0)
		return start == len(n.Data) || !isLetter(n.Data[start]) && strings.TrimLeftFunc(n.Data[start:], func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }) == ""
	}
	if n.Type != html.ElementNode || Unseen(n) {
		return true
	}
	for c := opened(n).FirstChild; c != nil; c = c.NextSibling {
		if !IsBlank(c) {
			return false
		}
	}
	return true
}

// KeepsLines reports whether the line ends in an element's text are shown.
func KeepsLines(n *html.Node) bool {
	return n != nil && (n.DataAtom == atom.Pre || n.DataAtom == atom.Textarea || IsData(n))
}

// IsBlock reports whether an element starts a new line.
func IsBlock(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Br, atom.Caption, atom.Center,
		atom.Dd, atom.Details, atom.Dialog, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure,
		atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup,
		atom.Hr, atom.Legend, atom.Li, atom.Main, atom.Nav, atom.Ol, atom.Option, atom.P, atom.Pre, atom.Section,
		atom.Summary, atom.Table, atom.Tbody, atom.Td, atom.Tfoot, atom.Th, atom.Thead, atom.Title, atom.Tr, atom.Ul:
		return true
	}
	return IsData(n)
}

// HeadingLevel returns 1 to 6 for a heading, and 0 for any other node.
func HeadingLevel(n *html.Node) int {
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return int(n.Data[1] - '0')
	}
	return 0
}

// IsCode reports whether an element holds no text for a reader, as a script or a drawing does.
func IsCode(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Noscript, atom.Svg, atom.Iframe, atom.Noembed, atom.Noframes:
		return true
	}
	return false
}

// Unseen reports whether an element, by its own tag and attributes, shows no text.
func Unseen(n *html.Node) bool { return IsCode(n) || n.DataAtom == atom.Head || Hidden(n) }

// Hidden reports whether an element's own attributes hide it.
func Hidden(n *html.Node) bool {
	if IsData(n) {
		return false
	}
	for _, a := range n.Attr {
		switch a.Key {
		case "hidden":
			return true
		case "style":
			if hidingStyle(a.Val) {
				return true
			}
		case "class":
			if strings.Contains(a.Val, "sr-only") || strings.Contains(a.Val, "screen-reader") ||
				strings.Contains(a.Val, "visually-hidden") || strings.Contains(a.Val, "visuallyhidden") {
				return true
			}
		}
	}
	return false
}

func hidingStyle(style string) bool {
	for declaration := range strings.SplitSeq(style, ";") {
		name, value, _ := strings.Cut(declaration, ":")
		name = strings.TrimSpace(name)
		value, _, _ = strings.Cut(value, "!")
		value = strings.TrimSpace(value)
		if strings.EqualFold(name, "display") && strings.EqualFold(value, "none") ||
			strings.EqualFold(name, "visibility") && strings.EqualFold(value, "hidden") {
			return true
		}
	}
	return false
}

// Shorten cuts text to at most limit characters, and marks the cut.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
