package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/yamlfile"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// addedLink is the field for the link to a detail page, where the caller wants none in the records.
const addedLink = "detail_url"

// details is how a listing and its detail pages share the fields.
type details struct {
	link    string
	listing schema.Schema
	// own are the fields that the listing does not have.
	own []string
	// detail is settled by the first detail page that arrives.
	detail *schema.Schema
}

// shape returns the schema with the labels that the options give to its fields.
func (o *Options) shape(s schema.Schema) (schema.Schema, error) {
	s.Fields = slices.Clone(s.Fields)
	names := schema.Names(s.Fields)
	named := slices.Concat(o.DetailFields, slices.Collect(maps.Keys(o.DetailLabels)), slices.Collect(maps.Values(o.ListingColumns)))
	if o.Detail != "" && s.Fields != nil {
		named = append(named, o.Detail)
	}
	for _, name := range named {
		if !slices.Contains(names, name) {
			return s, fmt.Errorf("%q is not one of the fields%s", name, yamlfile.Hint(name, names))
		}
	}
	for column, name := range o.ListingColumns {
		number, _ := strconv.Atoi(column) // Validate has read it
		s.Fields[slices.Index(names, name)].Labels = []string{columnLabel(number)}
	}
	if i := slices.Index(names, o.Detail); i >= 0 && s.Fields[i].Type != schema.URL {
		return s, fmt.Errorf("the field %q leads to the detail pages, so its type must be url: %s:url", o.Detail, o.Detail)
	}
	if o.DetailLinkColumn != nil && s.Fields == nil {
		return s, errors.New("detail_link_column needs fields")
	}
	return s, nil
}

// columnLabel names a column, counted from 0, by its place.
func columnLabel(column int) string { return "#" + strconv.Itoa(column+1) }

// withFields returns the part of a schema, and of its examples, that has the wanted fields.
func withFields(s schema.Schema, multiRow bool, wanted func(schema.Field) bool) schema.Schema {
	s.MultiRow = &multiRow
	s.Fields = slices.DeleteFunc(slices.Clone(s.Fields), func(f schema.Field) bool { return !wanted(f) })
	names, examples := schema.Names(s.Fields), s.Examples
	s.Examples = nil
	for _, example := range examples {
		example = maps.Clone(example)
		if maps.DeleteFunc(example, func(name string, _ schema.Sample) bool { return !slices.Contains(names, name) }); len(example) > 0 {
			s.Examples = append(s.Examples, example)
		}
	}
	return s
}

// planDetails decides which fields the listing is asked for. Those that it lacks are left to the detail pages.
func (r *run) planDetails(listing *visit) *details {
	o, whole := &r.Options, r.Schema
	plan := &details{link: o.Detail}
	if i := slices.IndexFunc(whole.Fields, isLink); plan.link == "" && i >= 0 && o.DetailLinkColumn == nil {
		plan.link = whole.Fields[i].Name
	} else if plan.link == "" && whole.Fields != nil {
		link := schema.Field{Name: addedLink, Type: schema.URL}
		if o.DetailLinkColumn != nil {
			link.Labels = []string{columnLabel(*o.DetailLinkColumn)}
		}
		plan.link, whole.Fields = addedLink, append(slices.Clip(whole.Fields), link)
	}
	found := r.foundInListing(listing, whole)
	plan.listing = withFields(whole, true, func(f schema.Field) bool {
		namesDetails := len(o.DetailFields) > 0 || len(o.DetailLabels) > 0
		stays := f.Name == plan.link || f.IsOrigin() || namesDetails && !o.isDetailField(f.Name) ||
			slices.Contains(slices.Collect(maps.Values(o.ListingColumns)), f.Name) || o.ListingColumns == nil && found[f.Name]
		if !stays {
			plan.own = append(plan.own, f.Name)
		}
		return stays
	})
	return plan
}

func isLink(f schema.Field) bool { return f.Type == schema.URL && !f.IsOrigin() }

func (o *Options) isDetailField(name string) bool {
	return slices.Contains(o.DetailFields, name) || o.DetailLabels[name] != ""
}

// foundInListing asks the learner which fields the listing has. It saves nothing, since the answer is bound to be partial.
func (r *run) foundInListing(listing *visit, whole schema.Schema) map[string]bool {
	found := map[string]bool{}
	_, doc, result := r.narrow(listing)
	if result != nil || whole.Fields == nil {
		return found
	}
	whole = withFields(whole, true, func(schema.Field) bool { return true })
	for i := range whole.Fields {
		whole.Fields[i].Required = false
	}
	proposal, err := learn.Propose(doc, learn.Task{Schema: whole})
	if err != nil { // the listing's own reading will say so
		for _, field := range whole.Fields {
			found[field.Name] = !r.Options.isDetailField(field.Name)
		}
		return found
	}
	for _, field := range proposal.Recipe.Fields {
		found[field.Name] = len(field.Locators) > 0
	}
	for _, doubt := range proposal.Doubts {
		// A choice between readings is the listing's to settle. A mere guess is no reason to keep a field there.
		if len(doubt.Options) < 2 {
			delete(found, doubt.Field)
		}
	}
	return found
}

// detailSchema has the fields that the listing lacks, and those that the detail page labels by their very name.
func (r *run) detailSchema(doc *tree.Doc) *schema.Schema {
	labels := map[string]bool{}
	tree.Walk(doc.Root, func(n *html.Node) bool {
		if n.Type == html.TextNode && len(n.Data) < 80 && tree.HeadingLevel(n.Parent) == 0 && n.Parent.Data != "a" {
			labels[tree.Fold(n.Data)] = true
		}
		return !tree.Unseen(n)
	})
	detail := withFields(r.Schema, false, func(f schema.Field) bool {
		isLabelled := labels[tree.Fold(f.Name)] && len(r.Options.DetailFields)+len(r.Options.DetailLabels) == 0
		return f.Name != r.details.link && !f.IsOrigin() && (slices.Contains(r.details.own, f.Name) || r.Options.isDetailField(f.Name) || isLabelled)
	})
	detail.Table = ""
	for i := range detail.Fields {
		field := &detail.Fields[i]
		field.Required, field.Key = false, false // a row is judged once it is whole
		field.Labels = slices.DeleteFunc(slices.Clone(field.Labels), func(label string) bool { return strings.HasPrefix(label, "#") })
		if label := r.Options.DetailLabels[field.Name]; label != "" {
			field.Labels = []string{label}
		}
	}
	return &detail
}

// readDetail reads the page that a row leads to.
func (r *run) readDetail(ctx context.Context, listing *visit, address string) (*record.Result, error) {
	req, err := r.linkedRequest(listing, address)
	if err != nil {
		return refused(address, err), nil
	}
	select {
	case <-time.After(seconds(r.Options.PaceSeconds)):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var wanted *schema.Schema
	v, err := r.visit(ctx, req, func(v *visit) (err error) {
		if wanted = r.details.detail; wanted == nil {
			wanted = r.detailSchema(v.doc)
		}
		if len(wanted.Fields) == 0 && r.Schema.Fields != nil {
			v.result = &record.Result{Status: record.Validated, Action: record.None, Notes: []string{"the listing has every field, so the detail pages add nothing"}}
			return nil
		}
		v.result, err = r.Extract(ctx, r.loopJob(v.page, v.doc, keyOf(req), *wanted))
		return err
	})
	if err != nil {
		return nil, err
	}
	if !isLost(v.result) {
		listing.details.Store(address, v.page)
	}
	if r.details.detail == nil && !isLost(v.result) {
		if r.Schema.Fields == nil { // what was discovered here is asked of the rest
			wanted.Fields = v.result.Fields
		}
		r.details.detail = wanted
	}
	return v.result, nil
}

// linkField returns the listing's field that leads to the detail pages, or why there is none.
func (d *details) linkField(fields []schema.Field) (name, whyNot string) {
	names := schema.Names(slices.DeleteFunc(slices.Clone(fields), func(f schema.Field) bool { return !isLink(f) }))
	if len(names) == 0 {
		return "", "the listing's rows have no link to a detail page"
	}
	if name := cmp.Or(d.link, names[0]); slices.Contains(names, name) {
		return name, ""
	}
	return "", fmt.Sprintf("the listing has no url field %q%s", d.link, yamlfile.Hint(d.link, names))
}
