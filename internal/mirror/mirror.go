// Package mirror writes a copy of a page that is safe to show: it holds no script, and names nothing to load.
// Each element of the copy has a number, by which a value is traced to its place and a click to its value.
package mirror

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// maxElements is as much as a browser lays out in a moment.
const maxElements = 30_000

// blankImage stands in for a picture that is not loaded, so that there is still something to point at.
const blankImage = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='28' height='28'/%3E"

//go:embed mirror.css
var baseStyle string

// Mirror numbers the elements of one page, from 1 in page order. Equal pages get equal numbers.
type Mirror struct {
	doc      *tree.Doc
	elements []*html.Node
	numbers  map[*html.Node]int
	cut      bool
}

// Of returns a page's mirror.
func Of(doc *tree.Doc) *Mirror {
	m := &Mirror{doc: doc, numbers: map[*html.Node]int{}}
	tree.Walk(doc.Root, func(n *html.Node) bool {
		if n.Type != html.ElementNode {
			return true
		}
		if len(m.elements) == maxElements {
			m.cut = true
			return false
		}
		if isLeftOut(n) {
			return false
		}
		m.elements = append(m.elements, n)
		m.numbers[n] = len(m.elements)
		return true
	})
	return m
}

// Number returns the number of the element that shows n, or 0 where the copy does not show it.
func (m *Mirror) Number(n *html.Node) int {
	if n != nil && n.Type == html.TextNode {
		n = n.Parent
	}
	return m.numbers[n]
}

// Element returns the element with that number, or nil.
func (m *Mirror) Element(number int) *html.Node {
	if number < 1 || number > len(m.elements) {
		return nil
	}
	return m.elements[number-1]
}

// HTML returns the copy. An element's number is its data-n attribute.
func (m *Mirror) HTML() []byte {
	var out bytes.Buffer
	out.WriteString(`<!DOCTYPE html><meta charset="utf-8"><title>Copy of the page</title><style>` + baseStyle + `</style>`)
	m.writeChildren(&out, m.doc.Root)
	if m.cut {
		fmt.Fprintf(&out, `<p class="reweave-cut">This copy ends after %d elements. The whole page is read.</p>`, maxElements)
	}
	return out.Bytes()
}

func (m *Mirror) writeChildren(out *bytes.Buffer, parent *html.Node) {
	for n := range parent.ChildNodes() {
		switch number := m.numbers[n]; {
		case n.Type == html.TextNode:
			out.WriteString(html.EscapeString(n.Data))
		case number == 0:
		case tree.IsData(n):
			m.writeData(out, n, number)
		case n.DataAtom == atom.Style && n.FirstChild != nil:
			// With its "<" as a CSS escape, a sheet cannot end its own element.
			fmt.Fprintf(out, `<style media="%s">%s</style>`, html.EscapeString(tree.Attr(n, "media")), strings.ReplaceAll(n.FirstChild.Data, "<", `\3c `))
		default:
			m.writeElement(out, n, number)
		}
	}
}

// writeData shows a part of JSON or XML as its key and its value.
func (m *Mirror) writeData(out *bytes.Buffer, n *html.Node, number int) {
	fmt.Fprintf(out, `<div class="reweave-data"><b>%s</b><div data-n="%d">`, html.EscapeString(n.Data), number)
	for _, a := range n.Attr {
		if !strings.HasPrefix(a.Key, "#") {
			fmt.Fprintf(out, `<i>%s="%s"</i> `, html.EscapeString(a.Key), html.EscapeString(a.Val))
		}
	}
	m.writeChildren(out, n)
	out.WriteString(`</div></div>`)
}

func (m *Mirror) writeElement(out *bytes.Buffer, n *html.Node, number int) {
	tag := shownTag(n)
	fmt.Fprintf(out, `<%s data-n="%d"`, tag, number)
	for _, a := range n.Attr {
		if isInert(a.Key) {
			fmt.Fprintf(out, ` %s="%s"`, a.Key, html.EscapeString(a.Val))
		}
	}
	if tag == "img" {
		if source := tree.Attr(n, "src"); strings.HasPrefix(source, "data:image/") {
			fmt.Fprintf(out, ` src="%s"`, html.EscapeString(source))
		} else {
			fmt.Fprintf(out, ` src="%s" title="%s" data-blank`, blankImage, html.EscapeString(tree.Attr(n, "alt")))
		}
	}
	out.WriteByte('>')
	if tag != "img" && tag != "br" && tag != "hr" && tag != "col" && tag != "wbr" {
		m.writeChildren(out, n)
		out.WriteString("</" + tag + ">")
	}
}

// isLeftOut reports an element that is code, or that has only what it would load to show.
func isLeftOut(n *html.Node) bool {
	if tree.IsData(n) {
		return false
	}
	switch n.DataAtom {
	case atom.Title, atom.Meta, atom.Link, atom.Base, atom.Object, atom.Embed, atom.Audio, atom.Video, atom.Canvas,
		atom.Source, atom.Frameset, atom.Input, atom.Select, atom.Datalist, atom.Textarea:
		return true
	}
	return n.Namespace != "" || tree.IsCode(n) && n.DataAtom != atom.Style
}

// shownTag keeps the tags that only lay out text. Any other becomes a plain box.
func shownTag(n *html.Node) string {
	switch n.DataAtom {
	case atom.Form, atom.Dialog:
		return "div"
	case atom.Html, atom.Head, atom.A, atom.Abbr, atom.B, atom.Bdi, atom.Cite, atom.Code, atom.Col, atom.Colgroup, atom.Del,
		atom.Em, atom.Font, atom.I, atom.Img, atom.Ins, atom.Label, atom.Mark, atom.Q, atom.S, atom.Small, atom.Strike,
		atom.Strong, atom.Sub, atom.Sup, atom.Time, atom.U, atom.Wbr:
		return n.Data
	}
	if tree.IsBlock(n) {
		return n.Data
	}
	return "span"
}

// isInert reports an attribute that can neither run nor load anything. What a style loads, the frame's policy refuses.
func isInert(name string) bool {
	switch name {
	case "class", "id", "style", "lang", "dir", "hidden", "open", "alt", "colspan", "rowspan", "span", "start", "scope",
		"align", "valign", "width", "height", "bgcolor", "color", "border", "cellpadding", "cellspacing":
		return true
	}
	return false
}
