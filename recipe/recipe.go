// Package recipe holds recipes: plain data that says where a template's records and fields stand.
package recipe

import "github.com/reweave/reweave/schema"

// Format is the version of the recipe file format.
const Format = 1

// Recipe says how to read the pages of one template.
type Recipe struct {
	Format int `json:"format"`
	// ID is permanent and opaque. Version counts from 1.
	ID      string `json:"id,omitempty"`
	Version int    `json:"version,omitempty"`
	// Site is a host, or a file's folder.
	Site string `json:"site,omitempty"`
	// Patterns are the URL paths that the recipe has read; * stands for one segment.
	Patterns []string `json:"patterns,omitempty"`
	// Taught is a hash of the examples, labels and table that the recipe was learned from.
	Taught string `json:"taught,omitempty"`
	// Rows finds the records. Without it the whole page is one record.
	Rows   *Rows   `json:"rows,omitempty"`
	Fields []Field `json:"fields"`
	Fetch  *Fetch  `json:"fetch,omitempty"`
}

// Rows finds the parts of a page that hold one record each.
type Rows struct {
	// Headers takes the rows of every table that has most of these headers.
	Headers []string `json:"headers,omitempty"`
	// Wordings has the headers that some of those tables word otherwise. Each list starts with the one that locators use.
	Wordings [][]string `json:"wordings,omitempty"`
	// Table takes the rows of the tables that this CSS selects.
	Table string `json:"table,omitempty"`
	// Titled keeps only the tables whose caption, heading, header or sheet holds this text.
	Titled string `json:"titled,omitempty"`
	// Across turns the tables, so that the first column is the header and each other column a row.
	Across bool `json:"across,omitempty"`
	// CSS selects the rows themselves.
	CSS string `json:"css,omitempty"`
	// Data is a path into JSON or XML, or into the JSON that a page embeds.
	Data string `json:"data,omitempty"`
	// Span makes a row take in the siblings that follow it, up to the next row.
	Span bool `json:"span,omitempty"`
	// Lines makes each line of the selected elements a row.
	Lines bool `json:"lines,omitempty"`
	// MinFields is how many fields a row must fill to be a record; at least one.
	MinFields int `json:"min_fields,omitempty"`
}

// Field says where one value stands and how it is spelt.
type Field struct {
	Name string      `json:"name"`
	Type schema.Type `json:"type"`
	// Locators rest on different evidence, the best first. A field that was never located has none.
	Locators  []Locator        `json:"locators,omitempty"`
	DateOrder schema.DateOrder `json:"date_order,omitempty"`
	Decimal   schema.Decimal   `json:"decimal,omitempty"`
	// Default stands in for a missing value. Only imported recipes have one.
	Default *string `json:"default,omitempty"`
	// Rows finds the items of an Objects field within the record.
	Rows *Rows `json:"rows,omitempty"`
	// Fields are the parts of an Object or Objects field. They are read within the first locator's match, if
	// there is a locator, and else within the record.
	Fields []Field `json:"fields,omitempty"`
}

// Locator leads from a record to a value. Its parts apply in the order in which they are declared, each within
// the result of the one before. With none set it reads the record's own text.
type Locator struct {
	// Column is the header of the table column that holds the value.
	Column string `json:"column,omitempty"`
	// Section takes the table's nearest section row above the record.
	Section bool `json:"section,omitempty"`
	// Above selects the nearest element before the record, such as a section's heading.
	Above string `json:"above,omitempty"`
	// Sibling selects the first sibling after the record that matches.
	Sibling string `json:"sibling,omitempty"`
	// Data is a path into the JSON that the page embeds.
	Data string `json:"data,omitempty"`
	// Label is the text that stands before the value, such as "Price".
	Label string `json:"label,omitempty"`
	// CSS selects among descendants.
	CSS string `json:"css,omitempty"`
	// Path steps through children by tag or key: "div[2]/a", "offers/price". A step takes the first such child;
	// [2] takes the second, [-1] the last and [*] all. "*" is any key and ".." the parent.
	Path string `json:"path,omitempty"`
	// Steps cut the value out of the match.
	Steps []Step `json:"steps,omitempty"`
	// Weak marks a locator that rests on position, or on words that may be one record's own. When it finds
	// nothing, that does not show that the page has no such value.
	Weak bool `json:"weak,omitempty"`
	// CheckOnly marks a locator that confirms the others and never supplies a value.
	CheckOnly bool `json:"check_only,omitempty"`
}

// Step is one move from a match towards its value. Exactly one part is set, but for Group, which goes with Regex.
type Step struct {
	// Attribute reads an attribute in place of the text.
	Attribute string `json:"attribute,omitempty"`
	// Key reads the JSON key in place of its value.
	Key bool `json:"key,omitempty"`
	// HTML reads the outer HTML in place of the text.
	HTML bool `json:"html,omitempty"`
	// Own reads the text that stands directly in the element, leaving out its children's.
	Own bool `json:"own,omitempty"`
	// Line keeps one line of the text, counted from 1, or from -1 at the end.
	Line int `json:"line,omitempty"`
	// Regex keeps a group of the first match: Group, or else the first, or else the whole match.
	Regex string `json:"regex,omitempty"`
	Group *int   `json:"group,omitempty"`
	// Number and Date keep the nth number or date in the text, counted from 1, or from -1 at the end.
	Number int `json:"number,omitempty"`
	Date   int `json:"date,omitempty"`
	// Split makes a list of the text; "\n" splits it into lines. Join makes one text of all matches.
	Split string `json:"split,omitempty"`
	Join  string `json:"join,omitempty"`
	// Case is "lower" or "upper".
	Case string `json:"case,omitempty"`
}
