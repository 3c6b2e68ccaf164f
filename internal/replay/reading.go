package replay

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Reading is what a recipe found on a page, with the evidence that verification weighs.
type Reading struct {
	Program *Program
	Doc     *tree.Doc
	// Listing holds the rows that are records.
	Listing
	// Columns has an entry for each of the recipe's fields.
	Columns []Column
	// Skipped are the rows that show text and fill too few fields to be records.
	Skipped []SkippedRow

	// numbers has each record's place among the page's rows, from 1.
	numbers []int
}

// SkippedRow is a row that is no record.
type SkippedRow struct {
	Row
	Number, Filled int
	// Unparsed says that it also has figures in a field's place, which are not of the field's type.
	Unparsed bool
}

// Column is one field's cells, by record.
type Column struct {
	Field *recipe.Field
	Cells []Cell
	// Spelling is how the cells were parsed.
	Spelling
}

// Cell is one value with its source.
type Cell struct {
	Found
	// Value is nil when nothing was found, or when the text is not of the field's type.
	Value any
	// Placed says that a locator led to a place, even if there is no value in it.
	Placed bool
	// Locator is the index of the locator that supplied the value.
	Locator uint8
	// Agreed and Differed are bit sets of the other locators, by what they found. One that found nothing is in neither.
	Agreed, Differed uint16
}

// Raw returns the text that the value was read from.
func (c *Cell) Raw() string {
	if len(c.Texts) == 1 {
		return c.Texts[0]
	}
	return strings.Join(c.Texts, "\n")
}

// Column returns the named field's column, or nil.
func (r *Reading) Column(name string) *Column {
	for i := range r.Columns {
		if r.Columns[i].Field.Name == name {
			return &r.Columns[i]
		}
	}
	return nil
}

func (r *Reading) read(fields []field, minFields int) {
	r.find(fields)
	kept := 0
	for i, row := range r.Rows {
		if row.Grid != nil && row.Cells.Kind == tree.HeaderRow && !row.Loose {
			continue
		}
		if filled := r.ownFields(i); filled < minFields {
			if row.Text() != "" {
				r.Skipped = append(r.Skipped, SkippedRow{row, i + 1, filled, slices.ContainsFunc(r.Columns, func(c Column) bool {
					return c.Cells[i].Value == nil && strings.ContainsAny(c.Cells[i].Raw(), "0123456789")
				})})
			}
			continue
		}
		r.Rows[kept], r.numbers = row, append(r.numbers, i+1)
		for c := range r.Columns {
			r.Columns[c].Cells[kept] = r.Columns[c].Cells[i]
		}
		kept++
	}
	r.Rows = r.Rows[:kept]
	for c := range r.Columns {
		column := &r.Columns[c]
		column.Cells = column.Cells[:kept]
		if fallback := column.Field.Default; fallback != nil {
			for i := range column.Cells {
				if cell := &column.Cells[i]; cell.Value == nil {
					cell.Value = column.Parse(r.Doc, column.Field.Type, Found{Texts: []string{*fallback}})
				}
			}
		}
	}
}

// ownFields counts the values that a row holds itself. A heading above it makes no record of it.
func (r *Reading) ownFields(row int) int {
	filled, strict := 0, r.Program.rows != nil && r.Program.rows.MinFields > 0
	for c := range r.Columns {
		column := &r.Columns[c]
		cell := &column.Cells[row]
		if cell.Value == nil && (strict || len(cell.Texts) == 0) {
			continue
		}
		if locators := column.Field.Locators; len(locators) == 0 || IsOwn(locators[cell.Locator]) {
			filled++
		}
	}
	return filled
}

// IsOwn reports whether a locator reads the row itself, and not a heading or a parent that many rows share.
func IsOwn(l recipe.Locator) bool {
	return l.Above == "" && !l.Section && !strings.HasPrefix(l.Path, "..")
}

func (r *Reading) find(fields []field) {
	sheet := &Sheet{Doc: r.Doc, Rows: r.Rows}
	r.Columns = make([]Column, len(fields))
	for c := range fields {
		r.Columns[c] = Column{Field: fields[c].Field, Cells: make([]Cell, len(r.Rows))}
		for _, l := range fields[c].locators {
			if l.Label != "" {
				sheet.labels = append(sheet.labels, l.label)
			}
		}
	}
	if slices.Contains(sheet.labels, "") { // a label of punctuation alone starts with no letter
		sheet.labels = nil
	}
	for i := range r.Rows {
		for c := range fields {
			if f := &fields[c]; IsNested(f.Type) {
				r.Columns[c].Cells[i] = r.nested(sheet, &r.Rows[i], f)
			} else {
				r.Columns[c].Cells[i] = f.vote(sheet, &r.Rows[i])
			}
		}
	}
	for c := range r.Columns {
		if column := &r.Columns[c]; !IsNested(column.Field.Type) {
			column.parse(r.Doc)
		}
	}
}

// maxLocators is the width of a cell's bit sets.
const maxLocators = 16

// vote takes the first locator that finds a value, unless it stands alone against others that agree.
func (f *field) vote(sheet *Sheet, row *Row) Cell {
	var buffer [maxLocators]Found
	found := buffer[:min(len(f.locators), maxLocators)]
	for i := range found {
		found[i] = f.locators[i].Find(sheet, row, f.Type == schema.Strings)
	}
	var best Cell
	bestBacking, placed := -1, false
	for i := range found {
		placed = placed || found[i].Node != nil && !f.locators[i].CheckOnly
		if len(found[i].Texts) == 0 || f.locators[i].CheckOnly {
			continue
		}
		cell, backing := Cell{Found: found[i], Locator: uint8(i)}, 0
		for j := range found {
			switch {
			case j == i || len(found[j].Texts) == 0:
			case f.alike(sheet.Doc, found[i], found[j]):
				cell.Agreed |= 1 << j
				backing++
			default:
				cell.Differed |= 1 << j
			}
		}
		if bestBacking < 0 || backing > bestBacking && bestBacking == 0 {
			best, bestBacking = cell, backing
		}
	}
	best.Placed = placed
	return best
}

// alike reports whether two locators found the same value, in whatever spelling.
func (f *field) alike(doc *tree.Doc, a, b Found) bool {
	if slices.Equal(a.Texts, b.Texts) {
		return true
	}
	switch f.Type {
	case schema.String:
		return SameText(a.Texts[0], b.Texts[0]) || shareWords(a.Texts[0], b.Texts[0])
	case schema.Strings:
		few, many := min(len(a.Texts), len(b.Texts)), max(len(a.Texts), len(b.Texts))
		return 5*few >= 4*many && shareWords(strings.Join(a.Texts, " "), strings.Join(b.Texts, " "))
	}
	spelling := Spelling{DateOrder: f.DateOrder, Decimal: f.Decimal}
	value := spelling.Parse(doc, f.Type, a)
	return value != nil && value == spelling.Parse(doc, f.Type, b)
}

// SameText reports whether two texts say the same, but for case, punctuation and a short label or suffix.
func SameText(a, b string) bool {
	short, long := tree.Fold(a), tree.Fold(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	return short == long || len(short) > 7 && 3*len(short) >= 2*len(long) && strings.Contains(long, short)
}

// shareWords reports two wordings of one thing, as a page's heading and its title are. Their numbers must be the same.
func shareWords(a, b string) bool {
	words := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text[:min(len(text), 2000)]), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	few, many := words(a), words(b)
	if len(few) > len(many) {
		few, many = many, few
	}
	shared := 0
	for _, word := range few {
		switch {
		case slices.Contains(many, word):
			shared++
		case unicode.IsDigit(rune(word[0])) && len(few) < 8:
			return false
		}
	}
	return shared > 0 && 2*shared >= len(few) && 4*len(few) >= len(many)
}

// nested reads an Object or Objects field.
func (r *Reading) nested(sheet *Sheet, row *Row, f *field) Cell {
	within := *row
	if len(f.locators) > 0 {
		within = Row{}
		f.locators[0].each(sheet, row, func(match Scope) bool {
			within.Scope = match
			return false
		})
		if within.IsZero() {
			return Cell{}
		}
	}
	inner := &Reading{Program: &Program{rows: f.rows}, Doc: r.Doc, Listing: Listing{Rows: []Row{within}}}
	minFields := 1
	if f.rows != nil {
		inner.Listing, minFields = f.rows.Find(r.Doc, within.Scope), max(1, f.rows.MinFields)
	}
	if inner.read(f.parts, minFields); len(inner.Rows) == 0 {
		return Cell{}
	}
	items := make([]record.Record, len(inner.Rows))
	cell := Cell{Found: Found{Node: inner.Rows[0].First}, Value: items}
	for i := range items {
		for c := range inner.Columns {
			part := &inner.Columns[c].Cells[i]
			items[i] = append(items[i], record.Cell{Name: inner.Columns[c].Field.Name, Value: part.Value})
			cell.Texts = append(cell.Texts, part.Texts...)
		}
	}
	if f.Type == schema.Object {
		cell.Value = items[0]
	}
	return cell
}

// Element returns the element that holds the cell's text.
func (c *Cell) Element() *html.Node {
	if c.Node != nil && c.Node.Type == html.TextNode {
		return c.Node.Parent
	}
	return c.Node
}
