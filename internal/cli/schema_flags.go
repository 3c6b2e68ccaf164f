package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave/internal/yamlfile"
	"github.com/reweave/reweave/schema"
)

// schemaFlags say what to extract. They add to a schema file and overrule it.
type schemaFlags struct {
	file, table, dateOrder, decimal string
	fields, columns                 []string
	one, many                       bool
}

func (f *schemaFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.fields, "field", "f", nil, "a `field`, as name[:type][=example] (repeatable)")
	flags.StringVar(&f.file, "schema", "", "read the fields from this JSON or YAML `file`")
	flags.BoolVar(&f.one, "one", false, "a page holds one record")
	flags.BoolVar(&f.many, "many", false, "a page holds many records")
	flags.StringArrayVar(&f.columns, "column", nil, "read a field from the column with this header, as `NAME=LABEL` (repeatable)")
	flags.StringVar(&f.table, "table", "", "read the table whose caption, heading, header or sheet has this `text`")
	flags.StringVar(&f.dateOrder, "date-order", "", "read 03/04/2026 as `dmy|mdy`")
	flags.StringVar(&f.decimal, "decimal", "", "the mark before a number's fraction: `point|comma`")
	completeWith(cmd, "date-order", schema.DayFirst, schema.MonthFirst)
	completeWith(cmd, "decimal", schema.Point, schema.Comma)
}

func (f *schemaFlags) schema(cmd *cobra.Command) (s schema.Schema, err error) {
	if f.file != "" {
		if s, err = schema.Load(f.file); err != nil {
			return s, err
		}
	}
	for _, spec := range f.fields {
		if err := s.AddField(spec); err != nil {
			return s, fmt.Errorf("--field: %w", err)
		}
	}
	for _, column := range f.columns {
		if err := setLabel(s.Fields, column); err != nil {
			return s, fmt.Errorf("--column: %w", err)
		}
	}
	if f.table != "" {
		s.Table = f.table
	}
	if f.dateOrder != "" {
		if s.DateOrder, err = schema.ParseDateOrder(f.dateOrder); err != nil {
			return s, fmt.Errorf("--date-order: %w", err)
		}
	}
	if f.decimal != "" {
		if s.Decimal, err = schema.ParseDecimal(f.decimal); err != nil {
			return s, fmt.Errorf("--decimal: %w", err)
		}
	}
	one, many := f.one, f.many
	if one && many { // the one that was typed beats the other's variable
		if one, many = cmd.Flags().Changed("one"), cmd.Flags().Changed("many"); one == many {
			return s, errors.New("give --one or --many, not both")
		}
	}
	if one || many {
		s.MultiRow = &many
	}
	return s, s.Validate()
}

func setLabel(fields []schema.Field, column string) error {
	name, label, _ := strings.Cut(column, "=")
	if name, label = strings.TrimSpace(name), strings.TrimSpace(label); label == "" {
		return fmt.Errorf("%q is not NAME=LABEL", column)
	}
	i := slices.IndexFunc(fields, func(f schema.Field) bool { return f.Name == name })
	if i < 0 {
		return fmt.Errorf("%q is not one of the fields%s", name, yamlfile.Hint(name, schema.Names(fields)))
	}
	fields[i].Labels = []string{label}
	return nil
}
