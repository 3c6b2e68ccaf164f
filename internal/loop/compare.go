package loop

import (
	"fmt"
	"slices"

	"github.com/reweave/reweave/recipe"
)

const (
	// sameTemplate is the agreement at which a new recipe is a version of an old one.
	sameTemplate = 0.5
	// sameRecipe is the agreement at which one recipe takes over another's pages.
	sameRecipe = 0.8
)

// agreement is the Jaccard index of two recipes' locators.
func agreement(a, b *recipe.Recipe) float64 {
	left, right := locatorsOf(a), locatorsOf(b)
	shared := 0
	for locator := range left {
		if right[locator] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(left)+len(right)-shared))
}

func locatorsOf(r *recipe.Recipe) map[string]bool {
	set := map[string]bool{}
	if r.Rows != nil {
		set[string(asText(r.Rows))] = true
	}
	var add func(prefix string, fields []recipe.Field)
	add = func(prefix string, fields []recipe.Field) {
		for _, field := range fields {
			for _, locator := range field.Locators {
				set[prefix+field.Name+string(asText(locator))] = true
			}
			add(prefix+field.Name+".", field.Fields)
		}
	}
	add("", r.Fields)
	return set
}

// changes says how one version differs from the one before, a line for each part.
func changes(before, after *recipe.Recipe) []string {
	var lines []string
	note := func(part, was, is string) {
		if was != is {
			lines = append(lines, fmt.Sprintf("%s: %s -> %s", part, was, is))
		}
	}
	note("rows", before.DescribeRows(), after.DescribeRows())
	for _, field := range after.Fields {
		note(field.Name, describeField(before, field.Name), field.Describe())
	}
	for _, field := range before.Fields {
		if describeField(after, field.Name) == absentField {
			note(field.Name, field.Describe(), absentField)
		}
	}
	return lines
}

const absentField = "not in the recipe"

func describeField(r *recipe.Recipe, name string) string {
	if i := slices.IndexFunc(r.Fields, func(f recipe.Field) bool { return f.Name == name }); i >= 0 {
		return r.Fields[i].Describe()
	}
	return absentField
}
