package learn

import (
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// flatten lists the fields that have one place in a record. An object's parts are such fields, named "object part".
func flatten(fields []schema.Field, examples []schema.Example) ([]schema.Field, []schema.Example) {
	var flat []schema.Field
	flatExamples := make([]schema.Example, len(examples))
	for e := range examples {
		flatExamples[e] = schema.Example{}
	}
	for _, f := range fields {
		switch f.Type {
		case schema.Objects:
		case schema.Object:
			inner := make([]schema.Example, len(examples))
			for e, example := range examples {
				if objects := example[f.Name].Objects; len(objects) > 0 {
					inner[e] = objects[0]
				}
			}
			parts, partExamples := flatten(f.Fields, inner)
			for _, part := range parts {
				for e := range examples {
					flatExamples[e][f.Name+" "+part.Name] = partExamples[e][part.Name]
				}
				part.Name = f.Name + " " + part.Name
				flat = append(flat, part)
			}
		default:
			flat = append(flat, f)
			for e, example := range examples {
				flatExamples[e][f.Name] = example[f.Name]
			}
		}
	}
	return flat, flatExamples
}

// nest undoes flatten on the located fields, and learns each list of objects as a listing within the outer rows.
func (s *survey) nest(p *Proposal, task Task, outer *trial, fields []schema.Field, located []recipe.Field) []recipe.Field {
	var build func(fields []schema.Field) []recipe.Field
	build = func(fields []schema.Field) (nested []recipe.Field) {
		for _, f := range fields {
			field := recipe.Field{Name: f.Name, Type: f.Type}
			switch f.Type {
			case schema.Object:
				field.Fields = build(f.Fields)
			case schema.Objects:
				field.Rows, field.Fields = s.locateItems(p, task, outer.region, f)
			default:
				field, located = located[0], located[1:]
				field.Name = f.Name
			}
			nested = append(nested, field)
		}
		return nested
	}
	return build(fields)
}

func (s *survey) locateItems(p *Proposal, task Task, outer *region, f schema.Field) (*recipe.Rows, []recipe.Field) {
	inner := Task{Schema: schema.Schema{MultiRow: new(true), Fields: f.Fields, DateOrder: task.Schema.DateOrder, Decimal: task.Schema.Decimal}}
	for _, example := range task.Schema.Examples {
		inner.Schema.Examples = append(inner.Schema.Examples, example[f.Name].Objects...)
	}
	if task.Old != nil {
		if at := slices.IndexFunc(task.Old.Fields, func(old recipe.Field) bool { return old.Name == f.Name && old.Rows != nil }); at >= 0 {
			inner.Old = &recipe.Recipe{Rows: task.Old.Fields[at].Rows, Fields: task.Old.Fields[at].Fields, Taught: lessonOf(inner.Schema)}
		}
	}
	rows, parts, err := s.locate(p, inner, func() []*region {
		return slices.DeleteFunc(s.regions(), func(r *region) bool { return !outer.single && !outer.encloses(r.rows[0]) })
	})
	if err != nil {
		for _, part := range f.Fields {
			parts = append(parts, recipe.Field{Name: part.Name, Type: part.Type})
		}
		return nil, parts
	}
	if outer.locator.Data != "" {
		rows.Data = strings.TrimPrefix(rows.Data, outer.locator.Data+"/")
	}
	return rows, parts
}

func (r *region) encloses(inner replay.Row) bool {
	return slices.ContainsFunc(r.rows, func(row replay.Row) bool {
		for n := row.First; n != nil; n = row.Next(n) {
			if tree.Contains(n, inner.First) && (n != inner.First || row.Loose) {
				return true
			}
		}
		return false
	})
}
