package transcribe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// draft is what a model read, matched to the document.
type draft struct {
	job    loop.Job
	fields []schema.Field
	rows   []row
	// seen says that the model was looking at pictures, so that it may be right where the text is not.
	seen     bool
	doubts   []record.Doubt
	problems []record.Problem
}

// row has one record's values by field.
type row map[string]*value

// value is one field of one record.
type value struct {
	// found has the document's own texts, and read what the model gave, those included.
	found, read []string
	node        *html.Node
}

func newDraft(job loop.Job) *draft { return &draft{job: job, fields: job.Schema.Fields} }

// accepts reports whether a row has room for a quote. A model cannot add a field, nor a second value.
func (d *draft) accepts(r row, field, quote string) bool {
	at := slices.IndexFunc(d.fields, func(f schema.Field) bool { return f.Name == field && !f.IsOrigin() })
	return at >= 0 && strings.TrimSpace(quote) != "" && (r[field] == nil || d.fields[at].Type == schema.Strings)
}

// add files a quote, with its sighting if it has one.
func (r row) add(field, quote string, at *sighting) {
	v := cmp.Or(r[field], &value{})
	if r[field] = v; at == nil {
		v.read = append(v.read, tree.Shorten(tree.Collapse(quote), 300))
		return
	}
	v.found, v.read, v.node = append(v.found, at.text), append(v.read, at.text), cmp.Or(v.node, at.node)
}

func (d *draft) hasValues() bool {
	return slices.ContainsFunc(d.rows, func(r row) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(r)), func(v *value) bool { return len(v.found) > 0 || d.seen })
	})
}

// result types the draft. Trusting takes the model's word for what no text confirms, as a person may after a look.
func (d *draft) result(trusting bool) *record.Result {
	result := &record.Result{
		URL: d.job.Page.URL, Status: record.Validated, Action: record.None, Fields: d.fields,
		Doubts: slices.Clone(d.doubts), Problems: slices.Clone(d.problems),
	}
	spellings := make([]replay.Spelling, len(d.fields))
	for i, f := range d.fields {
		spellings[i] = d.inspect(f, result)
	}
	for number, r := range d.rows {
		current, places := make(record.Record, len(d.fields)), []record.Place{}
		problem := func(field, raw, message string) {
			result.Problems = append(result.Problems, record.Problem{Row: number + 1, Field: field, Raw: raw, Message: message})
		}
		whole := true
		for i, f := range d.fields {
			current[i] = record.Cell{Name: f.Name, Value: d.origin(f, r)}
			if v := r[f.Name]; v != nil {
				texts, raw := v.found, strings.Join(v.read, "\n")
				if trusting && d.seen {
					texts = v.read
				}
				current[i].Value = spellings[i].Parse(d.job.Doc, f.Type, replay.Found{Texts: texts})
				if len(texts) < len(v.read) {
					problem(f.Name, raw, "a model read this, and the document's text does not confirm it")
				} else if current[i].Value == nil {
					problem(f.Name, raw, "not a valid "+string(f.Type))
				}
				if origin := d.job.Doc.OriginOf(v.node); v.node != nil {
					places = append(places, record.Place{Field: f.Name, Raw: strings.Join(v.found, "\n"), Sheet: origin.Sheet, Page: origin.Page, Cell: origin.Cell})
				}
			}
			if f.Required && current[i].Value == nil && whole {
				whole = false
				problem(f.Name, "", "record left out: it lacks this required field")
			}
		}
		if whole {
			result.Records, result.Places = append(result.Records, current), append(result.Places, places)
		}
	}
	return result
}

// inspect settles how a field is spelt, and adds what speaks against its values.
func (d *draft) inspect(f schema.Field, result *record.Result) replay.Spelling {
	var texts []string
	unconfirmed := 0
	for _, r := range d.rows {
		if v := r[f.Name]; v != nil {
			texts, unconfirmed = append(texts, v.found...), unconfirmed+len(v.read)-len(v.found)
		}
	}
	spelling := replay.Spelling{DateOrder: d.job.Schema.DateOrder, Decimal: d.job.Schema.Decimal}
	spelling.Settle(d.job.Doc, f.Type, texts)
	parses := func(text string) bool {
		return spelling.Parse(d.job.Doc, f.Type, replay.Found{Texts: []string{text}}) != nil
	}
	doubt := record.Doubt{Field: f.Name}
	switch {
	case unconfirmed > 0:
		doubt.Kind, doubt.Message = Unconfirmed, fmt.Sprintf("the document's text does not confirm %d of the model's readings of %s", unconfirmed, f.Name)
	case spelling.Ambiguous:
		doubt.Kind, doubt.Message = verify.Spelling, fmt.Sprintf("%s has %q, which reads two ways; settle it with --date-order or --decimal", f.Name, texts[0])
	case len(texts) > 0 && !slices.ContainsFunc(texts, parses):
		doubt.Kind, doubt.Message = verify.WrongType, fmt.Sprintf("%s has no value of type %s", f.Name, f.Type)
	case len(texts) == 0 && len(d.rows) > 1 && !f.IsOrigin():
		doubt.Kind, doubt.Message = verify.NeverLocated, f.Name+" was not found in the document"
	default:
		return spelling
	}
	result.Doubts = append(result.Doubts, doubt)
	return spelling
}

func (d *draft) origin(f schema.Field, r row) any {
	if !f.IsOrigin() {
		return nil
	}
	var origin tree.Origin
	for _, other := range slices.Backward(d.fields) {
		if v := r[other.Name]; v != nil && v.node != nil {
			origin = d.job.Doc.OriginOf(v.node)
		}
	}
	switch {
	case f.Name == schema.URLField && d.job.Doc.URL != "":
		return d.job.Doc.URL
	case f.Name == schema.SheetField && origin.Sheet != "":
		return origin.Sheet
	case f.Name == schema.PageField && origin.Page > 0:
		return int64(origin.Page)
	}
	return nil
}
