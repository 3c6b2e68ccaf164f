package form

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// labelElements returns the first label element of each control that has one.
func (x *index) labelElements() map[*html.Node]*html.Node {
	labels := map[*html.Node]*html.Node{}
	for _, label := range x.labels {
		control := x.ids[tree.Attr(label, "for")]
		if control == nil {
			tree.Walk(label, func(n *html.Node) bool {
				if control == nil && isControl(n) && typeOf(n) != "hidden" {
					control = n
				}
				return control == nil
			})
		}
		if labels[control] == nil {
			labels[control] = label
		}
	}
	return labels
}

// label follows the order in which assistive technology names a control, and then looks at the text beside it.
func (x *index) label(c *Control, element *html.Node) string {
	if c.Type == "hidden" {
		return ""
	}
	var named, own string
	for id := range strings.FieldsSeq(tree.Attr(c.Node, "aria-labelledby")) {
		named += " " + x.textOfID(id)
	}
	switch {
	case c.Node.DataAtom == atom.Button:
		own = labelText(c.Node)
	case c.Type == "image":
		own = cmp.Or(tree.Attr(c.Node, "alt"), c.Value)
	case c.IsButton():
		own = c.Value
	}
	for _, text := range []string{
		named, tree.Attr(c.Node, "aria-label"), labelText(element), own,
		tree.Attr(c.Node, "placeholder"), tree.Attr(c.Node, "title"),
	} {
		if text = trimLabel(text); text != "" {
			return text
		}
	}
	switch {
	case c.IsButton():
		return ""
	case c.isTickable():
		return cmp.Or(textBeside(c.Node, after), textBeside(c.Node, tree.Before))
	}
	return textBeside(c.Node, tree.Before)
}

// textOfID remembers a short text for each element, since every control of a long table may name the same one.
func (x *index) textOfID(id string) string {
	text, ok := x.texts[id]
	if !ok {
		text = fmt.Sprintf("%.200s", tree.Collapse(labelText(x.ids[id])))
		x.texts[id] = text
	}
	return text
}

func trimLabel(text string) string { return strings.TrimRight(tree.Collapse(text), " :*：") }

// labelText is the text of n, with that of images and without that of the controls within. Text for screen
// readers counts, which is why it is not tree.Text.
func labelText(n *html.Node) string {
	if n == nil {
		return ""
	}
	var text strings.Builder
	tree.Walk(n, func(inner *html.Node) bool {
		switch {
		case inner.Type == html.TextNode:
			text.WriteString(inner.Data)
		case inner.DataAtom == atom.Img || inner.DataAtom == atom.Br || tree.IsBlock(inner):
			text.WriteString(" " + tree.Attr(inner, "alt") + " ")
		}
		return !tree.IsCode(inner) && (inner == n || !isControl(inner))
	})
	return text.String()
}

// textBeside returns the nearest short text in one direction, unless another control or the form's edge comes first.
func textBeside(control *html.Node, step func(*html.Node) *html.Node) string {
	const reach, longest = 16, 80
	n := control
	for range reach {
		if n = step(n); n == nil || n.DataAtom == atom.Form || isControl(n) && typeOf(n) != "hidden" {
			return ""
		}
		if n.Type != html.TextNode || n.Parent == nil || tree.IsCode(n.Parent) {
			continue
		}
		if n.Parent.DataAtom == atom.Option || isControl(n.Parent) || len(n.Data) > 20*longest {
			return ""
		}
		if text := trimLabel(n.Data); len(text) > longest {
			return ""
		} else if tree.Fold(text) != "" {
			return text
		}
	}
	return ""
}

// after returns the node that starts after n in page order, as far as the end of a table row or a form.
func after(n *html.Node) *html.Node {
	if n.FirstChild != nil {
		return n.FirstChild
	}
	for ; n != nil && n.DataAtom != atom.Tr && n.DataAtom != atom.Form; n = n.Parent {
		if n.NextSibling != nil {
			return n.NextSibling
		}
	}
	return nil
}
