package tree

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// IsBlank reports whether a node shows no text.
func IsBlank(n *html.Node) bool {
	if n.Type == html.TextNode {
		start := skipSpace(n.Data, 0)
		return start == len(n.Data) || !isLetter(n.Data[start]) && strings.TrimLeftFunc(n.Data[start:], func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }) == ""
	}
	if n.Type != html.ElementNode || Unseen(n) {
		return true
	}
	for c := Opened(n).FirstChild; c != nil; c = c.NextSibling {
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
