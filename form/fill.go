package form

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/yamlfile"
	"github.com/reweave/reweave/schema"
)

// ErrNoControl is the error for a name that no control has.
var ErrNoControl = errors.New("no form control")

// Find returns the first form that has a control for each of names, as [Form.Set] reads them.
func Find(forms []*Form, names ...string) (*Form, error) {
	if len(forms) == 0 {
		return nil, errors.New("the page has no form")
	}
	var all []*Control
	for _, f := range forms {
		if !slices.ContainsFunc(names, func(name string) bool { return len(controlsNamed(f.Controls, name)) == 0 }) {
			return f, nil
		}
		all = append(all, f.Controls...)
	}
	for _, name := range names {
		if len(controlsNamed(all, name)) == 0 {
			return nil, noControl(all, name)
		}
	}
	return nil, fmt.Errorf("no one form has all of %s", strings.Join(names, ", "))
}

// controlsNamed returns the controls that name stands for, by the first way of naming that finds any.
func controlsNamed(controls []*Control, name string) []*Control {
	folded := tree.Fold(name)
	alike := func(text string) bool { return text == name || folded != "" && tree.Fold(text) == folded }
	for _, matches := range []func(*Control) bool{
		func(c *Control) bool { return c.Name == name },
		func(c *Control) bool { return !c.IsButton() && alike(c.Label) },
		func(c *Control) bool { return tree.Attr(c.Node, "id") == name },
		func(c *Control) bool { return alike(c.Name) || alike(shortName(c.Name)) },
		func(c *Control) bool { return alike(c.Label) },
	} {
		if found := filter(controls, matches); name != "" && len(found) > 0 {
			return found
		}
	}
	return nil
}

// shortName drops the containers from an ASP.NET or JSF name, such as ctl00$Main$year.
func shortName(name string) string { return name[strings.LastIndexAny(name, "$:")+1:] }

func filter(controls []*Control, keep func(*Control) bool) []*Control {
	var kept []*Control
	for _, c := range controls {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

func noControl(controls []*Control, name string) error {
	var known []string
	for _, c := range controls {
		if c.Type != "hidden" && c.Name != "" {
			known = append(known, shortName(c.Name))
		}
	}
	return fmt.Errorf("%w is named or labelled %q%s", ErrNoControl, name, hint(name, known))
}

// hint suggests among texts that come from the page, and so may be many and hold anything.
func hint(word string, known []string) string {
	const most = 30
	for i, text := range known {
		quoted := fmt.Sprintf("%.60q", text)
		known[i] = quoted[1 : len(quoted)-1]
	}
	known = slices.Compact(known)
	advice := yamlfile.Hint(word, known)
	if strings.HasSuffix(advice, `"?`) || len(known) <= most {
		return advice
	}
	return fmt.Sprintf("%s and %d more", yamlfile.Hint(word, known[:most]), len(known)-most)
}

// Set fills a control. name is its name, its label, its id, or the last part of an ASP.NET name.
//
// A select, a radio group and a group of checkboxes take the values or labels of the choices to make, and drop the
// others. One checkbox also takes yes or no. Naming a button makes it the one that [Form.Submit] presses.
func (f *Form) Set(name string, values ...string) error {
	found := controlsNamed(f.Controls, name)
	if len(found) == 0 {
		return noControl(f.Controls, name)
	}
	// Frameworks put a hidden twin beside a checkbox, to send when it is not ticked.
	if visible := filter(found, func(c *Control) bool { return c.Type != "hidden" }); len(visible) > 0 {
		found = visible
	}
	if found = filter(found, func(c *Control) bool { return !c.Disabled }); len(found) == 0 {
		return fmt.Errorf("form control %q is disabled", name)
	}
	if other := filter(found, func(c *Control) bool { return c.Name != found[0].Name }); len(other) > 0 {
		return fmt.Errorf("%q stands for both %q and %q; use one of those names", name, found[0].Name, other[0].Name)
	}
	if err := f.fill(found, values); err != nil {
		return fmt.Errorf("form control %q: %w", name, err)
	}
	if c := found[0]; c.Type != "hidden" && slices.Index(f.Controls, c) > slices.Index(f.Controls, f.filled) {
		f.filled = c
	}
	return nil
}

// Add adds a value that has no control, as a page's script might.
func (f *Form) Add(name, value string) { f.added = append(f.added, entry{name: name, value: value}) }

func (f *Form) fill(controls []*Control, values []string) error {
	switch first := controls[0]; {
	case first.IsButton():
		return f.chooseButton(controls, values)
	case first.Name == "":
		return errors.New("it has no name, so only the page's script can send it; use a browser")
	case first.Type == "file":
		return errors.New("files cannot be uploaded")
	case first.isTickable():
		return f.tick(controls, values)
	case first.Type == "select" && len(controls) == 1:
		return first.selectOptions(values)
	case len(values) > len(controls):
		return fmt.Errorf("it takes %d values at most, not %d", len(controls), len(values))
	case len(values) == 0:
		values = []string{""}
	}
	for i, value := range values {
		if err := controls[i].enter(value); err != nil {
			return err
		}
	}
	return nil
}

func (c *Control) enter(value string) error {
	if c.Type == "select" {
		return c.selectOptions([]string{value})
	}
	held := c.sanitize(value)
	if held == "" && strings.TrimSpace(value) != "" {
		if c.Type == "date" {
			return fmt.Errorf("write %q as YYYY-MM-DD", value)
		}
		return fmt.Errorf("%q is not a valid %s", value, c.Type)
	}
	c.Value = held
	return nil
}

func (f *Form) chooseButton(buttons []*Control, values []string) error {
	chosen := 0
	if len(buttons) > 1 && len(values) > 0 && values[0] != "" {
		var err error
		if chosen, err = choose(asOptions(buttons), values[0]); err != nil {
			return err
		}
	}
	f.chosen = buttons[chosen]
	return nil
}

func (c *Control) selectOptions(values []string) error {
	chosen, err := chooseAll(c.Options, values, c.Multiple)
	if err != nil {
		return err
	}
	for i := range c.Options {
		c.Options[i].Selected = slices.Contains(chosen, i)
	}
	return nil
}

func (f *Form) tick(boxes []*Control, values []string) error {
	isRadio := boxes[0].Type == "radio"
	chosen, err := chooseAll(asOptions(boxes), values, !isRadio)
	if err != nil && len(boxes) == 1 && len(values) == 1 {
		if yes, ok := schema.ParseBool(values[0]); ok {
			if chosen, err = nil, nil; yes {
				chosen = []int{0}
			}
		}
	}
	if err != nil {
		return err
	}
	if isRadio && len(chosen) > 0 {
		for _, c := range f.Controls {
			c.Checked = c.Checked && (c.Type != "radio" || c.Name != boxes[0].Name)
		}
	}
	for i, box := range boxes {
		box.Checked = slices.Contains(chosen, i)
	}
	return nil
}

func asOptions(controls []*Control) []Option {
	options := make([]Option, len(controls))
	for i, c := range controls {
		options[i] = Option{Value: c.Value, Label: c.Label}
	}
	return options
}

func chooseAll(options []Option, values []string, multiple bool) ([]int, error) {
	if len(values) > 1 && !multiple {
		return nil, fmt.Errorf("it takes one choice, not %d", len(values))
	}
	chosen := make([]int, len(values))
	for i, value := range values {
		var err error
		if chosen[i], err = choose(options, value); err != nil {
			return nil, err
		}
	}
	return chosen, nil
}

// choose returns the option that a value or a label names.
func choose(options []Option, wanted string) (int, error) {
	for _, matches := range []func(Option) bool{
		func(o Option) bool { return o.Value == wanted },
		func(o Option) bool { return strings.EqualFold(o.Label, tree.Collapse(wanted)) },
		func(o Option) bool { return strings.EqualFold(strings.TrimSpace(o.Value), wanted) },
	} {
		if i := slices.IndexFunc(options, func(o Option) bool { return !o.Disabled && matches(o) }); i >= 0 {
			return i, nil
		}
	}
	var known []string
	for _, option := range options {
		if !option.Disabled {
			known = append(known, cmp.Or(option.Label, option.Value))
		}
	}
	return 0, fmt.Errorf("%q is not one of its choices%s", wanted, hint(wanted, known))
}
