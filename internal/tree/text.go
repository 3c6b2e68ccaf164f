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
		n := Opened(s.First)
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
	case n.DataAtom == atom.Sup && isFootnoteMark(Text(n)):
	case n.DataAtom == atom.Sup && isFigure(Text(n)):

		w.write(Raised(Text(n)), false)
	default:
		block := IsBlock(n)
		if block {
			w.gap(w.newline)
		}
		for c := Opened(n).FirstChild; c != nil; c = c.NextSibling {
			w.node(c, keepLines || KeepsLines(n))
		}
		if block {
			w.gap(w.newline)
		}
	}
}

// Raised writes digits as superscripts, which keeps a footnote's number from becoming one more digit of the figure before it.
func Raised(text string) string { return raise.Replace(text) }

var raise = strings.NewReplacer("0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹")

// isFootnoteMark reports a raised text such as "[4]" or "[citation needed]".
func isFootnoteMark(text string) bool {
	return strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]")
}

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
