package api

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/check"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// InputSchema describes the operation's arguments.
func (o *Operation) InputSchema() *jsonschema.Schema {
	s := schemaOf(o.Input)
	if _, anyKey := reflect.New(o.Input).Interface().(lenient); anyKey {
		s.AdditionalProperties = nil
	}
	descriptions := borrowedDescriptions()
	eachSchema(s, func(name string, s *jsonschema.Schema) {
		if s.Description == "" {
			s.Description = descriptions[name]
		}
		if len(s.Types) == 2 && s.Types[0] == "null" { // some clients take no list of types
			s.Type, s.Types = s.Types[1], nil
		}
	})
	return s
}

// OutputSchema describes the operation's reply. It forbids no key, so that a later release may add one.
func (o *Operation) OutputSchema() *jsonschema.Schema {
	s := schemaOf(o.Output)
	eachSchema(s, func(name string, s *jsonschema.Schema) {
		isMap := s.Type == "object" && s.Properties == nil
		if s.Required = nil; s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil {
			s.AdditionalProperties = nil
		}
		if s.Type != "" && (name == "reason" || isMap) {
			s.Type, s.Types = "", []string{"null", s.Type}
		}
	})
	s.Type, s.Types = "object", nil
	return s
}

func schemaOf(t reflect.Type) *jsonschema.Schema {
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: ownSchemas()})
	if err != nil {
		panic(fmt.Sprintf("describe %v: %v", t, err)) // a mistake in a type, which any test of the server meets
	}
	return s
}

func eachSchema(s *jsonschema.Schema, visit func(name string, s *jsonschema.Schema)) {
	var walk func(string, *jsonschema.Schema)
	walk = func(name string, s *jsonschema.Schema) {
		if s != nil {
			visit(name, s)
			walk("", s.Items)
			for name, property := range s.Properties {
				walk(name, property)
			}
		}
	}
	walk("", s)
}

// ownSchemas describes the types whose JSON is not that of their Go fields, and those that contain themselves.
func ownSchemas() map[reflect.Type]*jsonschema.Schema {
	type described = jsonschema.Schema
	object := func(description string) *described { return &described{Type: "object", Description: description} }
	text := func(description string) *described { return &described{Type: "string", Description: description} }
	field := &described{Type: "object", Required: []string{"name"}, Properties: map[string]*described{
		"name":        {Type: "string"},
		"type":        text("string (the default), int, float, bool, date, url, strings, object or objects"),
		"description": text("What the field means."),
		"required":    {Type: "boolean", Description: "Leave out a record that lacks it."},
		"key":         {Type: "boolean", Description: "It is part of a record's identity."},
		"labels":      {Type: "array", Items: &described{Type: "string"}, Description: "The headers that its column may have."},
		"fields":      {Type: "array", Items: object("A field."), Description: "The parts of an object or objects field."},
	}}
	return map[reflect.Type]*described{
		reflect.TypeFor[json.RawMessage](): {Description: "Any JSON value."},
		reflect.TypeFor[any]():             {Description: "Any JSON value."},
		reflect.TypeFor[jsonObject]():      {Type: "object"},
		reflect.TypeFor[fieldList]():       {Type: "array", Items: &described{AnyOf: []*described{text("name[:type][=example]"), field.CloneSchemas()}}},
		reflect.TypeFor[schema.Field]():    field,
		reflect.TypeFor[schema.Example]():  object("Field names with their values, as they stand on the page."),
		reflect.TypeFor[record.Record]():   object("Field names with their typed values."),
		reflect.TypeFor[recipe.Recipe]():   object("A recipe, as a recipe file holds it."),
		reflect.TypeFor[reweave.Target]():  object("An entry of a targets file."),
		reflect.TypeFor[check.Seconds]():   {Types: []string{"null", "number"}},
		reflect.TypeFor[reweave.Pages]():   {AnyOf: []*described{{Type: "integer"}, text("all")}},
		reflect.TypeFor[record.Status]():   text("validated: the records are right. needs_review: a guess. failed: the fields are not on the page. blocked: it never arrived."),
		reflect.TypeFor[page.Action](): {Type: "string", Enum: []any{
			page.Click, page.Fill, page.WaitFor, page.ScrollIntoView, page.WaitMS, page.ScrollPage, page.Evaluate,
		}},
	}
}

// jsonObject and fieldList are arguments that go to a file's parser as they came, which keeps the order of their keys.
type (
	jsonObject struct{ json.RawMessage }
	fieldList  struct{ json.RawMessage }
)

// borrowedDescriptions are for the arguments that several operations share, or that the engine's own types declare.
func borrowedDescriptions() map[string]string {
	return map[string]string{
		"url":                      "An http:// or https:// address.",
		"cursor":                   "The next_cursor of the reply before.",
		"limit":                    "The most items to list: 100 unless set, 1000 at most.",
		"driver_backend":           "How to get the page: http, browser, chromium, firefox, camoufox, document, api and others. Unset, a browser starts only if the page needs one.",
		"timeout_seconds":          "The limit for each page.",
		"nav_steps":                "What to do in a browser before the page is read.",
		"wait_for":                 "A CSS selector to await in a browser.",
		"scroll":                   "Scroll until no more loads.",
		"load_more":                "The text or selector of a control to press until no more loads.",
		"method":                   "GET or POST.",
		"body":                     "A request body, JSON or a form.",
		"headers":                  "Request headers, for the URL's own origin alone.",
		"api_results_path":         "Dotted keys to the JSON array of records.",
		"api_fragment_field":       "The key under which each result holds its HTML or URL.",
		"form":                     "Fill in the page's form and send it. Each entry is NAME=VALUE.",
		"follow":                   "Go to the link with these words. Each entry is one more hop.",
		"follow_all":               "Read every link with these words.",
		"link_selector":            "Read every link that this CSS selector matches.",
		"pages":                    "How many pages of a listing to read, or all.",
		"detail":                   "The url field that leads from each row to a page with more of its fields.",
		"detail_fields":            "The fields to read from the detail pages.",
		"detail_field_labels":      "Detail fields, with the label that each has there.",
		"detail_link_column":       "The table column, from 0, with the link to the details.",
		"listing_field_columns":    "The field in each table column, from 0.",
		"pace_delay_seconds":       "A pause before each detail page.",
		"row_selector":             "Keep only these elements of the page.",
		"sitemap":                  "Sitemaps, indexes of them, feeds or a robots.txt that list the pages.",
		"crawl":                    "Patterns of the URLs to read, such as /product/*. Without a sitemap they are found by following links.",
		"via":                      "Patterns of the URLs to fetch only for their links.",
		"exclude":                  "Patterns of the URLs never to fetch.",
		"about":                    "Keep to the links that bear on this topic.",
		"max_depth":                "How many links a page may lie from the start.",
		"max_pages":                "The most pages to fetch.",
		"max_rows":                 "Keep only the first rows of each listing page.",
		"extraction_strategy_type": "per_document or multi_row_vision has a model read each document, with no recipe.",
	}
}
