// Package replay runs a recipe on a page. It does no I/O and changes neither.
package replay

import (
	"fmt"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// Program is a compiled recipe. Many goroutines may run it at once.
type Program struct {
	Recipe *recipe.Recipe
	rows   *RowFinder
	fields []field
	cues   *tree.Cues
}

type field struct {
	*recipe.Field
	locators []*Locator
	rows     *RowFinder
	parts    []field
}

// Compile checks a recipe's selectors, paths and patterns, and makes it ready to run.
func Compile(r *recipe.Recipe) (p *Program, err error) {
	p = &Program{Recipe: r}
	if r.Rows != nil {
		if p.rows, err = CompileRows(*r.Rows); err != nil {
			return nil, fmt.Errorf("rows: %w", err)
		}
	}
	if p.fields, err = compileFields(r.Fields); err == nil {
		p.cues = p.findCues()
	}
	return p, err
}

func compileFields(sources []recipe.Field) ([]field, error) {
	fields := make([]field, len(sources))
	for i := range sources {
		if err := fields[i].compile(&sources[i]); err != nil {
			return nil, fmt.Errorf("field %q: %w", sources[i].Name, err)
		}
	}
	return fields, nil
}

func (f *field) compile(source *recipe.Field) (err error) {
	f.Field = source
	for _, locator := range source.Locators {
		compiled, err := CompileLocator(locator)
		if err != nil {
			return err
		}
		f.locators = append(f.locators, compiled)
	}
	if source.Rows != nil {
		if f.rows, err = CompileRows(*source.Rows); err != nil {
			return err
		}
	}
	f.parts, err = compileFields(source.Fields)
	return err
}

// Run reads a page's records.
func (p *Program) Run(doc *tree.Doc) *Reading {
	doc.KeepFoldsFor(p.cues)
	reading := &Reading{Program: p, Doc: doc}
	minFields := 0
	if p.rows == nil {
		reading.Rows = []Row{{Scope: At(doc.Root)}}
	} else {
		reading.Listing, minFields = p.rows.Find(doc, At(doc.Root)), max(1, p.rows.MinFields)
	}
	if reading.read(p.fields, minFields); len(reading.Rows) == 0 {
		doc.Unfold() // all of the page has a say in why there are none
	}
	return reading
}

// Fills returns how many of the recipe's fields a row would fill. It tells a look-alike from a row of another sort.
func (p *Program) Fills(doc *tree.Doc, row Row) int {
	trial := &Reading{Program: p, Doc: doc, Listing: Listing{Rows: []Row{row}}}
	trial.find(p.fields)
	return trial.ownFields(0)
}

// IsNested reports whether a type's values are records.
func IsNested(t schema.Type) bool { return t == schema.Object || t == schema.Objects }
