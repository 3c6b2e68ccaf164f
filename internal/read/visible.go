package read

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// visibleCopy returns a body element with a copy of what the nodes show, but for those left out. In the copy links
// are absolute, lazy images have their src, and no script, handler or style is left. Later passes may change it.
func visibleCopy(doc *tree.Doc, nodes []*html.Node, leftOut nodeSet) *html.Node {
	body := element(atom.Body)
	c := copier{doc: doc, leftOut: leftOut}
	for _, n := range nodes {
		c.copy(body, n)
	}
	return body
}

type copier struct {
	doc     *tree.Doc
	leftOut nodeSet
}

func (c *copier) copy(into, n *html.Node) {
	switch {
	case n.Type == html.TextNode:
		into.AppendChild(textNode(printable(n.Data)))
	case n.Type == html.DocumentNode || n.DataAtom == atom.Html || n.DataAtom == atom.Body:
		// Pages hide their body until a script has run.
		c.copyChildren(into, n)
	case n.Type != html.ElementNode || c.leftOut[n] || !shows(n):
	case n.DataAtom == atom.Wbr:
	case n.Namespace == "math" && mathSign(n.Data) != "":
		c.copyOperands(into, n)
	case n.DataAtom == atom.Picture:
		if image := tree.Find(n, atom.Img); image != nil {
			c.copy(into, image)
		}
	default:
		twin := &html.Node{Type: html.ElementNode, Data: printable(n.Data), DataAtom: n.DataAtom, Attr: c.attributes(n)}
		switch n.DataAtom {
		case atom.Form, atom.Xmp, atom.Plaintext, atom.Listing:
			// A form may wrap a whole page, and the others would be written out unescaped.
			rename(twin, atom.Div)
		case atom.Button:
			if titlesSomething(n) {
				rename(twin, atom.Span)
			}
		case atom.Img:
			if tree.Attr(twin, "src") == "" && tree.Attr(twin, "alt") == "" {
				return
			}
		}
		into.AppendChild(twin)
		if n.DataAtom != atom.Iframe {
			c.copyChildren(twin, n)
		}
	}
}

// mathSign returns what stands between the parts of a formula that its layout alone sets apart.
func mathSign(tag string) string {
	return map[string]string{"mfrac": "/", "msup": "^", "msub": "_"}[tag]
}

func (c *copier) copyOperands(into, formula *html.Node) {
	sign := ""
	for operand := range formula.ChildNodes() {
		if operand.Type != html.ElementNode {
			continue
		}
		before, after := sign, ""
		if operand.FirstChild != operand.LastChild {
			before, after = sign+"(", ")"
		}
		into.AppendChild(textNode(before))
		c.copy(into, operand)
		into.AppendChild(textNode(after))
		sign = mathSign(formula.Data)
	}
}

func (c *copier) copyChildren(into, n *html.Node) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		c.copy(into, child)
	}
}

// shows reports whether an element has something for a reader. Controls are read apart from the text.
func shows(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Input, atom.Select, atom.Textarea, atom.Datalist, atom.Command, atom.Meta, atom.Link, atom.Base,
		atom.Title, atom.Param, atom.Track, atom.Rp, atom.Annotation, atom.AnnotationXml:
		return false
	case atom.Dialog:
		if !slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "open" }) {
			return false
		}
	case atom.Img, atom.Iframe:
		return !tree.Hidden(n) && !isSpeck(tree.Attr(n, "width")) && !isSpeck(tree.Attr(n, "height"))
	}
	return !tree.Unseen(n) || !tree.IsCode(n) && tree.Attr(n, "hidden") == "until-found" // a closed part of an accordion
}

// isSpeck tells the size of a spacer or a tracking pixel.
func isSpeck(size string) bool { return size == "0" || size == "1" }

// titlesSomething tells a button that is content: an accordion's title, a sortable header, a value in a table.
func titlesSomething(button *html.Node) bool {
	for n, steps := button.Parent, 0; n != nil && steps < 3; n, steps = n.Parent, steps+1 {
		if tree.HeadingLevel(n) > 0 || n.DataAtom == atom.Th || n.DataAtom == atom.Dt {
			return true
		}
	}
	return button.Parent != nil && button.Parent.DataAtom == atom.Td
}

func (c *copier) attributes(n *html.Node) []html.Attribute {
	if len(n.Attr) == 0 {
		return nil
	}
	kept := make([]html.Attribute, 0, len(n.Attr))
	keepLink := func(key, link string) {
		if link, ok := c.resolve(link); ok {
			kept = append(kept, html.Attribute{Key: key, Val: link})
		}
	}
	for _, a := range n.Attr {
		switch a.Key {
		case "class", "id", "role", "itemprop", "rel", "alt", "title", "aria-label", "lang", "dir", "colspan", "rowspan",
			"scope", "start", "datetime", "usemap", "name":
			kept = append(kept, html.Attribute{Key: a.Key, Val: printable(a.Val)})
		case "href":
			if !strings.HasPrefix(strings.TrimSpace(a.Val), "#") {
				keepLink(a.Key, a.Val)
			}
		case "data":
			keepLink(a.Key, a.Val)
		}
	}
	if isMedia(n) {
		keepLink("src", sourceOf(n))
	}
	return kept
}

func (c *copier) resolve(link string) (string, bool) {
	link, ok := c.doc.Resolve(link)
	return printable(link), ok
}

func isMedia(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Img, atom.Video, atom.Audio, atom.Source, atom.Embed, atom.Iframe, atom.Figure:
		return true
	}
	return false
}

// sourceOf returns the address of an image or a clip. A lazy one keeps a placeholder in src.
func sourceOf(n *html.Node) string {
	for _, name := range [...]string{"data-src", "data-lazy-src", "data-original", "src"} {
		if link := strings.TrimSpace(tree.Attr(n, name)); link != "" && link[0] != '#' && !strings.HasPrefix(link, "data:") {
			return link
		}
	}
	for candidate := range strings.FieldsSeq(cmp.Or(tree.Attr(n, "data-srcset"), tree.Attr(n, "srcset"))) {
		return strings.TrimSuffix(candidate, ",")
	}
	return ""
}

// raiseFigures spells superscripts as the tree's own text does, for the formats that have no tag for them. Else a
// footnote's number would run into the figure before it.
func raiseFigures(body *html.Node) {
	tree.Walk(body, func(n *html.Node) bool {
		if n.DataAtom != atom.Sup {
			return true
		}
		plain, raised := tree.Text(n), tree.Text(element(atom.Span, clone(n)))
		for inner := range n.Descendants() {
			if inner.Type == html.TextNode {
				inner.Data = strings.Replace(inner.Data, plain, raised, 1)
			}
		}
		return false
	})
}

// printable drops the control characters by which a page could drive a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			if unicode.IsSpace(r) {
				return ' '
			}
			return -1
		}
		return r
	}, text)
}
