package learn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reweave/reweave/recipe"
)

func describeSteps(steps []recipe.Step) string {
	var parts []string
	for _, step := range steps {
		switch {
		case step.Attribute != "":
			parts = append(parts, "@"+step.Attribute)
		case step.Regex != "":
			parts = append(parts, "/"+step.Regex+"/")
		case step.Key:
			parts = append(parts, "its key")
		case step.Own:
			parts = append(parts, "own text")
		case step.Line != 0:
			parts = append(parts, fmt.Sprintf("line %d", step.Line))
		case step.Number != 0:
			parts = append(parts, fmt.Sprintf("number %d", step.Number))
		case step.Date != 0:
			parts = append(parts, fmt.Sprintf("date %d", step.Date))
		case step.Split != "":
			parts = append(parts, fmt.Sprintf("split at %q", step.Split))
		case step.Join != "":
			parts = append(parts, fmt.Sprintf("joined by %q", step.Join))
		case step.Case != "":
			parts = append(parts, step.Case+" case")
		}
	}
	return strings.Join(parts, " ")
}

// Describe says in a few words where a locator leads.
func Describe(l recipe.Locator) string {
	var parts []string
	for _, part := range [][2]string{{"column %q", l.Column}, {"the %s above", l.Above}, {"the next %s", l.Sibling}, {"%s", l.Data}, {"after %q", l.Label}, {"%s", l.CSS}, {"%s", l.Path}, {"%s", describeSteps(l.Steps)}} {
		if part[1] != "" {
			parts = append(parts, fmt.Sprintf(part[0], part[1]))
		}
	}
	if l.Section {
		parts = slices.Insert(parts, 0, "the section row")
	}
	return cmp.Or(strings.Join(parts, " "), "the row's text")
}

func (c *column) describe() string { return Describe(c.ways[0].locator(c.steps)) }
