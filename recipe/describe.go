package recipe

import (
	"fmt"
	"reflect"
	"strings"
)

// DescribeRows says in one line how the recipe finds its records.
func (r *Recipe) DescribeRows() string {
	if r.Rows == nil {
		return "the whole page"
	}
	return describe(reflect.ValueOf(r.Rows))
}

// Describe says in one line where the field stands.
func (f Field) Describe() string {
	var ways []string
	for _, locator := range f.Locators {
		ways = append(ways, describe(reflect.ValueOf(locator)))
	}
	where := strings.Join(ways, ", or ")
	f.Name, f.Type, f.Locators = "", "", nil
	rest := describe(reflect.ValueOf(f))
	switch {
	case len(ways) == 0 && len(f.Fields) == 0:
		return "not located"
	case rest == nothingSet:
		return where
	case where == "":
		return rest
	}
	return where + "; " + rest
}

const nothingSet = "own text"

// describe lists the parts of a value that are set, under the names that they have in a recipe file.
func describe(value reflect.Value) string {
	var parts []string
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.String:
		return fmt.Sprintf("%q", value)
	case reflect.Slice:
		for i := range value.Len() {
			parts = append(parts, describe(value.Index(i)))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case reflect.Struct:
		for field, part := range value.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			switch {
			case part.IsZero(), part.Kind() == reflect.Slice && part.Len() == 0:
			case part.Kind() == reflect.Bool:
				parts = append(parts, name)
			default:
				parts = append(parts, name+" "+describe(part))
			}
		}
		if len(parts) == 0 {
			return nothingSet
		}
		return strings.Join(parts, " ")
	default:
		return fmt.Sprint(value)
	}
}
