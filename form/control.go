package form

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// Control is an input, select, textarea or button, with what it holds now.
type Control struct {
	Node *html.Node
	// Owner is the form element that submits the control, or nil.
	Owner *html.Node
	// Type is an input's or button's type in lower case, or else "select" or "textarea".
	Type string
	Name string
	// Label is what a person would call the control.
	Label string
	// Value is empty for a select; see Options.
	Value    string
	Checked  bool
	Disabled bool
	Required bool
	Multiple bool
	Options  []Option
}

// Option is one choice of a select.
type Option struct {
	Value, Label       string
	Selected, Disabled bool
}

// IsButton reports whether the control is pressed rather than filled.
func (c *Control) IsButton() bool { return c.submits() || c.Type == "button" || c.Type == "reset" }

func (c *Control) submits() bool { return c.Type == "submit" || c.Type == "image" }

func (c *Control) isTickable() bool { return c.Type == "checkbox" || c.Type == "radio" }

// Values returns what the control holds: nothing for a button or a box that is not ticked, and any number of
// values for a select.
func (c *Control) Values() []string {
	switch {
	case c.IsButton() || c.isTickable() && !c.Checked:
		return nil
	case c.Type != "select":
		return []string{c.Value}
	}
	var values []string
	for _, option := range c.Options {
		if option.Selected && !option.Disabled {
			values = append(values, option.Value)
		}
	}
	return values
}

// Controls returns every control below root in page order, inside a form or not.
func Controls(root *html.Node) []*Control { return newIndex(root).controls(nil) }

// index is what one walk finds of a page's forms.
type index struct {
	forms, fields, labels []*html.Node
	ids                   map[string]*html.Node
	texts                 map[string]string
}

func newIndex(root *html.Node) *index {
	x := &index{ids: map[string]*html.Node{}, texts: map[string]string{}}
	tree.Walk(root, func(n *html.Node) bool {
		if id := tree.Attr(n, "id"); id != "" && x.ids[id] == nil {
			x.ids[id] = n
		}
		switch {
		case isControl(n):
			x.fields = append(x.fields, n)
		case n.Namespace != "":
		case n.DataAtom == atom.Form:
			x.forms = append(x.forms, n)
		case n.DataAtom == atom.Label:
			x.labels = append(x.labels, n)
		}
		return n.DataAtom != atom.Template
	})
	return x
}

func isControl(n *html.Node) bool { return n.Namespace == "" && isControlTag(n.DataAtom) }

func isControlTag(tag atom.Atom) bool {
	return tag == atom.Input || tag == atom.Select || tag == atom.Textarea || tag == atom.Button
}

// controls reads the controls. openForms has the form whose tag was open at each, where the source is known.
func (x *index) controls(openForms map[*html.Node]*html.Node) []*Control {
	type group struct {
		owner *html.Node
		name  string
	}
	ticked := map[group]*Control{}
	labels := x.labelElements()
	controls := make([]*Control, len(x.fields))
	for i, n := range x.fields {
		c := newControl(n)
		c.Owner, c.Label = x.owner(n, openForms[n]), x.label(c, labels[n])
		if g := (group{c.Owner, c.Name}); c.Type == "radio" && c.Checked && c.Name != "" {
			if earlier := ticked[g]; earlier != nil {
				earlier.Checked = false
			}
			ticked[g] = c
		}
		controls[i] = c
	}
	return controls
}

func (x *index) owner(control, open *html.Node) *html.Node {
	if id, ok := attribute(control, "form"); ok {
		if named := x.ids[id]; named != nil && named.DataAtom == atom.Form {
			return named
		}
		return nil
	}
	if open != nil {
		return open
	}
	return tree.Enclosing(control, atom.Form)
}

func newControl(n *html.Node) *Control {
	c := &Control{
		Node: n, Type: typeOf(n), Name: tree.Attr(n, "name"),
		Disabled: isDisabled(n), Required: has(n, "required"), Multiple: has(n, "multiple"),
	}
	value, given := attribute(n, "value")
	switch {
	case c.Type == "select":
		c.Options = optionsOf(n, c.Multiple)
	case c.Type == "textarea":
		c.Value = rawText(n)
	case !given && c.isTickable():
		c.Value = "on"
	case !given && c.Type == "submit" && n.DataAtom == atom.Input:
		c.Value = "Submit"
	default:
		c.Value = c.sanitize(value)
	}
	c.Checked = c.isTickable() && has(n, "checked")
	return c
}

func typeOf(n *html.Node) string {
	kind := strings.ToLower(tree.Attr(n, "type"))
	switch {
	case n.DataAtom == atom.Select || n.DataAtom == atom.Textarea:
		return n.Data
	case kind == "submit" || kind == "reset" || kind == "button":
		return kind
	case n.DataAtom == atom.Button:
		return "submit"
	}
	switch kind {
	case "hidden", "search", "tel", "url", "email", "password", "date", "month", "week", "time", "datetime-local",
		"number", "range", "color", "checkbox", "radio", "file", "image":
		return kind
	}
	return "text"
}

// isDisabled also looks for a disabled fieldset, which spares the controls in its first legend.
func isDisabled(control *html.Node) bool {
	for n := control; n.Parent != nil; n = n.Parent {
		if set := n.Parent; set.DataAtom == atom.Fieldset && has(set, "disabled") &&
			(n.DataAtom != atom.Legend || n != tree.Child(set, "legend")) {
			return true
		}
	}
	return has(control, "disabled")
}

func optionsOf(list *html.Node, multiple bool) []Option {
	var options []Option
	chosen := -1
	tree.Walk(list, func(n *html.Node) bool {
		if n.DataAtom != atom.Option {
			return n.DataAtom != atom.Template
		}
		text := strings.Join(strings.FieldsFunc(rawText(n), isHTMLSpace), " ")
		option := Option{Value: text, Label: tree.Collapse(text), Selected: multiple && has(n, "selected")}
		option.Disabled = has(n, "disabled") || n.Parent.DataAtom == atom.Optgroup && has(n.Parent, "disabled")
		if value, ok := attribute(n, "value"); ok {
			option.Value = value
		}
		if label := tree.Attr(n, "label"); label != "" {
			option.Label = tree.Collapse(label)
		}
		if has(n, "selected") {
			chosen = len(options)
		}
		options = append(options, option)
		return false
	})
	if multiple {
		return options
	}
	// A drop-down always shows a choice. A list box need not.
	if size, _ := strconv.Atoi(strings.TrimSpace(tree.Attr(list, "size"))); chosen < 0 && size <= 1 {
		chosen = slices.IndexFunc(options, func(o Option) bool { return !o.Disabled })
	}
	if chosen >= 0 {
		options[chosen].Selected = true
	}
	return options
}

func rawText(n *html.Node) string {
	var text strings.Builder
	tree.Walk(n, func(n *html.Node) bool {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
		return n.DataAtom != atom.Script
	})
	return text.String()
}

func isHTMLSpace(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\f' || r == '\r' }

func attribute(n *html.Node, name string) (string, bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func has(n *html.Node, name string) bool {
	_, ok := attribute(n, name)
	return ok
}
