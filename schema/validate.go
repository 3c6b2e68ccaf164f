package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/reweave/reweave/internal/yamlfile"
)

// Validate reports the first thing that is wrong with the schema: a field with no name, a repeated name, an
// unknown type, or an example that does not fit its field. A field with no type is a String.
func (s Schema) Validate() error {
	if err := validateFields(s.Fields); err != nil {
		return err
	}
	if s.DateOrder != "" && s.DateOrder != DayFirst && s.DateOrder != MonthFirst {
		return fmt.Errorf("date order %q is neither dmy nor mdy", s.DateOrder)
	}
	if s.Decimal != "" && s.Decimal != Point && s.Decimal != Comma {
		return fmt.Errorf("decimal mark %q is neither point nor comma", s.Decimal)
	}
	for _, example := range s.Examples {
		if err := validateExample(example, s.Fields); err != nil {
			return err
		}
	}
	return nil
}

func validateFields(fields []Field) error {
	seen := make(map[string]bool, len(fields))
	for _, field := range fields {
		if seen[field.Name] {
			return fmt.Errorf("field %q is given twice", field.Name)
		}
		seen[field.Name] = true
		if err := field.validate(); err != nil {
			return err
		}
	}
	return nil
}

func (f Field) validate() error {
	if strings.TrimSpace(f.Name) == "" {
		return errors.New("a field has no name")
	}
	t, err := ParseType(string(f.typeOrDefault()))
	switch nested := t == Object || t == Objects; {
	case err != nil:
	case t != f.typeOrDefault():
		err = fmt.Errorf("write type %q as %q", f.Type, t)
	case strings.ContainsFunc(f.Name, unicode.IsControl):
		err = errors.New("the name holds a control character")
	case nested && len(f.Fields) == 0:
		err = fmt.Errorf("type %s needs fields of its own", t)
	case !nested && len(f.Fields) > 0:
		err = fmt.Errorf("type %s has no fields of its own; use object or objects", t)
	default:
		err = validateFields(f.Fields)
	}
	if err != nil {
		return fmt.Errorf("field %q: %w", f.Name, err)
	}
	return nil
}

func validateExample(example Example, fields []Field) error {
	for _, name := range slices.Sorted(maps.Keys(example)) {
		field := fieldNamed(fields, name)
		if field == nil {
			return fmt.Errorf("an example has %q, which is not a field%s", name, yamlfile.Hint(name, Names(fields)))
		}
		if err := example[name].validate(*field); err != nil {
			return fmt.Errorf("field %q: %w", name, err)
		}
	}
	return nil
}

func (s Sample) validate(field Field) error {
	t := field.typeOrDefault()
	switch {
	case s.IsEmpty():
		return nil
	case t == Object || t == Objects:
		if len(s.Objects) == 0 || t == Object && len(s.Objects) > 1 {
			return fmt.Errorf("the example does not fit type %s: give its fields' names with values", t)
		}
		for _, object := range s.Objects {
			if err := validateExample(object, field.Fields); err != nil {
				return err
			}
		}
		return nil
	case len(s.Objects) > 0:
		return fmt.Errorf("the example has fields of its own, but the type is %s; use object or objects", t)
	case len(s.List) > 0 && t != Strings:
		return fmt.Errorf("the example is a list, but the type is %s; use strings", t)
	case !spells(s.Text, t):
		return fmt.Errorf("example %q is not one %s; correct it or change the type", s.Text, t)
	}
	return nil
}

// spells reports whether text can be read as a value of type t.
func spells(text string, t Type) (ok bool) {
	switch t {
	case Int:
		_, ok = ParseInt(text, "")
	case Float:
		_, ok = ParseFloat(text, "")
	case Date:
		_, ok = ParseDate(text, "")
	case Bool:
		_, ok = ParseBool(text)
	default:
		ok = true
	}
	return ok
}
