package recipe

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/andybalholm/cascadia"
)

// Validate reports the first part of the recipe that could not be replayed: a bad field name or type, selector,
// regular expression or step.
func (r *Recipe) Validate() error {
	if len(r.Fields) == 0 {
		return errors.New("it has no fields")
	}
	if err := r.Schema().Validate(); err != nil {
		return err
	}
	return validateScope(r.Rows, r.Fields)
}

func validateScope(rows *Rows, fields []Field) error {
	if rows != nil {
		if err := validateSelectors(rows.Table, rows.CSS); err != nil {
			return fmt.Errorf("rows: %w", err)
		}
	}
	for _, field := range fields {
		if err := field.validate(); err != nil {
			return fmt.Errorf("field %q: %w", field.Name, err)
		}
	}
	return nil
}

func (f Field) validate() error {
	for _, locator := range f.Locators {
		if err := validateSelectors(locator.Above, locator.Sibling, locator.CSS); err != nil {
			return err
		}
		for _, step := range locator.Steps {
			if err := step.validate(); err != nil {
				return err
			}
		}
	}
	return validateScope(f.Rows, f.Fields)
}

func validateSelectors(selectors ...string) error {
	for _, selector := range selectors {
		if selector == "" {
			continue
		}
		if _, err := cascadia.ParseGroup(selector); err != nil {
			return fmt.Errorf("CSS selector %q: %w", selector, err)
		}
	}
	return nil
}

func (s Step) validate() error {
	if s.Case != "" && s.Case != "lower" && s.Case != "upper" {
		return fmt.Errorf("case %q is neither lower nor upper", s.Case)
	}
	if s.Regex == "" {
		return nil
	}
	pattern, err := regexp.Compile(s.Regex)
	if err != nil {
		return fmt.Errorf("regex %q: %w (RE2 syntax has no look-around and no back-references)", s.Regex, err)
	}
	if s.Group != nil && (*s.Group < 0 || *s.Group > pattern.NumSubexp()) {
		return fmt.Errorf("regex %q has no group %d", s.Regex, *s.Group)
	}
	return nil
}
