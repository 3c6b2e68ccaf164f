package read

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/form"
	"github.com/reweave/reweave/internal/tree"
)

// formKey is the entry that describes a form itself, beside its controls.
const formKey = "_form"

// Action is a control that can be operated, or a form.
type Action struct {
	Type string `json:"type"`
	// Values are the choices of a select, a datalist or a group of boxes; a button's value; a textarea's text;
	// or an input's other attributes, as "k=v".
	Values []string `json:"values"`
	Label  string   `json:"label,omitempty"`
	// Selector is CSS that matches this control alone; for a group of boxes, the first.
	Selector string `json:"selector"`
	// Labels go with Values, where the choices are shown in other words.
	Labels []string `json:"labels,omitempty"`
	// Selectors go with Values in a group of radio buttons or checkboxes.
	Selectors []string `json:"selectors,omitempty"`
	// URL and Method say where and how a form is sent.
	URL    string `json:"action,omitempty"`
	Method string `json:"method,omitempty"`
}

// actionsOf lists the controls that a person could operate, but for those in the site's frame.
func actionsOf(doc *tree.Doc, chrome nodeSet) map[string]map[string]Action {
	actions := map[string]map[string]Action{}
	if doc.Kind != tree.HTML {
		return actions
	}
	selectors := newSelectors(doc.Root)
	operable := func(c *form.Control) bool { return c.Type != "hidden" && !c.Disabled && isOperable(c.Node, chrome) }
	for _, f := range form.Forms(doc.Root, doc.Base) {
		entries := map[string]Action{}
		for _, control := range f.Controls {
			if operable(control) {
				key := cmp.Or(control.Name, tree.Attr(control.Node, "id"), control.Node.Data+"_"+strconv.Itoa(len(entries)))
				if action := selectors.action(control); !join(entries, key, action) {
					entries[freeKey(entries, key)] = action
				}
			}
		}
		if len(entries) > 0 {
			entries[freeKey(entries, formKey)] = Action{Type: "form", Values: []string{}, Selector: selectors.of(f.Node), URL: f.Action, Method: f.Method}
			actions[freeKey(actions, cmp.Or(f.ID, "form_"+strconv.Itoa(len(actions))))] = entries
		}
	}
	addLoose := func(key, tag string, action Action) {
		if key = cmp.Or(key, tag+"_"+strconv.Itoa(len(actions))); !join(actions[key], tag, action) {
			actions[freeKey(actions, key)] = map[string]Action{tag: action}
		}
	}
	for _, control := range form.Controls(doc.Root) {
		if control.Owner == nil && operable(control) {
			key := cmp.Or(control.Name, tree.Attr(control.Node, "id"))
			if control.Node.DataAtom == atom.Button {
				key = cmp.Or(key, tree.Text(control.Node))
			}
			addLoose(key, control.Node.Data, selectors.action(control))
		}
	}
	for _, n := range selectors.commands {
		if label := cmp.Or(tree.Attr(n, "label"), tree.Text(n)); isOperable(n, chrome) {
			addLoose(cmp.Or(tree.Attr(n, "name"), tree.Attr(n, "id"), label), n.Data, Action{
				Type: cmp.Or(tree.Attr(n, "type"), n.Data), Values: listOf(cmp.Or(tree.Attr(n, "value"), label)), Label: label, Selector: selectors.of(n),
			})
		}
	}
	return actions
}

func isOperable(n *html.Node, chrome nodeSet) bool {
	if chrome[n] || tree.Hidden(n) {
		return false
	}
	for outer := range n.Ancestors() {
		if outer.Type == html.ElementNode && outer.DataAtom != atom.Body && outer.DataAtom != atom.Html && (chrome[outer] || !shows(outer)) {
			return false
		}
	}
	return true
}

// join adds a box to the group that already stands under key, and reports whether there is one.
func join(entries map[string]Action, key string, box Action) bool {
	group, found := entries[key]
	if !found || group.Type != box.Type || box.Type != "radio" && box.Type != "checkbox" {
		return false
	}
	if group.Selectors == nil {
		group.Labels, group.Selectors, group.Label = []string{group.Label}, []string{group.Selector}, key
	}
	group.Values = append(group.Values, box.Values...)
	group.Labels, group.Selectors = append(group.Labels, box.Label), append(group.Selectors, box.Selector)
	entries[key] = group
	return true
}

// freeKey numbers a key that is taken, so that no control overwrites another.
func freeKey[V any](entries map[string]V, key string) string {
	for number := len(entries); ; number++ {
		if _, taken := entries[key]; !taken {
			return key
		}
		key += "_" + strconv.Itoa(number)
	}
}

func listOf(value string) []string {
	if value == "" {
		return []string{}
	}
	return []string{value}
}

func (s *selectors) action(control *form.Control) Action {
	n := control.Node
	action := Action{Type: control.Type, Label: control.Label, Selector: s.of(n)}
	datalist := s.byID[tree.Attr(n, "list")]
	switch {
	case n.DataAtom == atom.Select:
		action.Values = []string{}
		reworded := false
		for _, option := range control.Options {
			if !option.Disabled {
				action.Values, action.Labels = append(action.Values, option.Value), append(action.Labels, option.Label)
				reworded = reworded || option.Value != option.Label
			}
		}
		if !reworded {
			action.Labels = nil
		}
	case control.Type == "radio" || control.Type == "checkbox":
		action.Values = []string{cmp.Or(control.Value, "on")}
	case control.IsButton():
		action.Values = listOf(cmp.Or(tree.Attr(n, "value"), tree.Text(n)))
	case n.DataAtom == atom.Textarea:
		action.Values = listOf(strings.TrimSpace(control.Value))
	case datalist != nil:
		action.Values = []string{}
		for option := range datalist.Descendants() {
			if option.DataAtom == atom.Option {
				action.Values = append(action.Values, cmp.Or(tree.Attr(option, "value"), tree.Text(option)))
			}
		}
	default:
		action.Values = listOf(constraints(control))
	}
	return action
}

// constraints spells the attributes that say what an input holds and takes.
func constraints(control *form.Control) string {
	var pairs []string
	for _, a := range control.Node.Attr {
		switch a.Key {
		case "value", "placeholder", "min", "max", "step", "pattern", "minlength", "maxlength", "required", "readonly", "accept":
			if a.Key != "value" || control.Type != "password" && a.Val != "" {
				pairs = append(pairs, a.Key+"="+a.Val)
			}
		}
	}
	return strings.Join(pairs, " ")
}
