package source

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// addDetails reads the detail page of each of the listing's rows, and merges it into that row.
func (r *run) addDetails(ctx context.Context, listing *visit) error {
	result := listing.result
	link, whyNot := r.details.linkField(result.Fields)
	if link == "" {
		addDoubt(result, record.Doubt{Kind: "lost_page", Message: whyNot})
		return nil
	}
	found, err := r.readDetails(ctx, listing, r.addressesOf(result.Records, link))
	if err != nil {
		return err
	}
	if r.Schema.Fields != nil {
		result.Fields = r.Schema.Fields
	} else if r.details.detail != nil {
		names := schema.Names(result.Fields)
		result.Fields = slices.Concat(result.Fields, slices.DeleteFunc(slices.Clone(r.details.detail.Fields), func(f schema.Field) bool {
			return slices.Contains(names, f.Name)
		}))
	}
	rows, places := result.Records, result.Places
	result.Records, result.Places = nil, nil
	var lost []*record.Result
	for i, row := range rows {
		address, _ := row.Get(link).(string)
		detail := found[address]
		if detail == nil {
			detail = &record.Result{}
			result.Problems = append(result.Problems, record.Problem{Row: i + 1, Field: link, Message: "the row has no link to a detail page"})
		}
		merged := mergeRow(result.Fields, row, detail)
		// A detail page with only blanks is no loss where the listing has those values.
		if detail.Status == record.Blocked || detail.Status == record.Failed && (len(r.details.own) > 0 || r.Schema.Fields == nil) {
			lost = append(lost, detail)
			result.Problems = append(result.Problems, record.Problem{Row: i + 1, Field: link, Raw: address, Message: "no details: " + detail.Reason})
		}
		absorb(result, detail)
		for _, problem := range detail.Problems {
			problem.Row = i + 1
			result.Problems = append(result.Problems, problem)
		}
		if missing := slices.IndexFunc(result.Fields, func(f schema.Field) bool { return f.Required && merged.Get(f.Name) == nil }); missing >= 0 {
			result.Problems = append(result.Problems, record.Problem{Row: i + 1, Field: result.Fields[missing].Name, Raw: address,
				Message: "left out: a required field is missing"})
			continue
		}
		if result.Records = append(result.Records, merged); places != nil {
			result.Places = append(result.Places, mergePlaces(places[i], detail))
		}
	}
	if lost != nil {
		addDoubt(result, record.Doubt{Kind: "lost_page", Message: fmt.Sprintf("%d of %d rows lack their detail page, first %s: %s",
			len(lost), len(rows), lost[0].URL, lost[0].Reason)})
	} else if len(found) == 0 {
		addDoubt(result, record.Doubt{Kind: "lost_page", Field: link, Message: "no row has a link to a detail page"})
	}
	return nil
}

// addressesOf lists the rows' distinct links. An example's row comes first, since its page is the one to learn from.
func (r *run) addressesOf(rows []record.Record, link string) []string {
	var addresses []string
	listed := map[string]bool{"": true}
	for _, row := range slices.Concat(slices.DeleteFunc(slices.Clone(rows), func(row record.Record) bool { return !r.isExample(row) }), rows) {
		if address, _ := row.Get(link).(string); !listed[address] {
			listed[address] = true
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func (r *run) isExample(row record.Record) bool {
	return slices.ContainsFunc(r.details.listing.Examples, func(example schema.Example) bool {
		matched := false
		for _, field := range r.details.listing.Fields {
			sample, given := example[field.Name]
			if text, isText := row.Get(field.Name).(string); given && isText && field.Type != schema.Date {
				if matched = strings.HasSuffix(tree.Fold(text), tree.Fold(sample.Text)); !matched {
					return false
				}
			}
		}
		return matched
	})
}

// readDetails goes one by one until a page has settled the template, and then several at a time.
func (r *run) readDetails(ctx context.Context, listing *visit, addresses []string) (map[string]*record.Result, error) {
	results := make([]*record.Result, len(addresses))
	var pending []int
	next := 0
	for ; next < len(addresses) && r.details.detail == nil; next++ {
		var err error
		if results[next], err = r.readDetail(ctx, listing, addresses[next]); err != nil {
			return nil, err
		}
	}
	for i := range addresses {
		// A page that had too little to learn from may yet be read with what a later one taught.
		if i >= next || results[i].Status == record.Failed && r.details.detail != nil {
			pending = append(pending, i)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	if group.SetLimit(max(1, r.PerHost)); r.Options.PaceSeconds > 0 {
		group.SetLimit(1)
	}
	for _, i := range pending {
		group.Go(func() (err error) {
			results[i], err = r.readDetail(ctx, listing, addresses[i])
			return err
		})
	}
	err := group.Wait()
	found := make(map[string]*record.Result, len(addresses))
	for i, address := range addresses {
		found[address] = results[i]
	}
	for _, address := range addresses {
		// A withdrawn record's link may lead to its successor, whose values are not this row's.
		if held, ok := listing.details.Load(address); ok {
			if final := held.(*page.Page).FinalURL; final != address && found[final] != nil {
				found[address] = loop.Failed(address, "it redirects to the page of another row, "+final)
				listing.details.Delete(address)
			}
		}
	}
	return found, err
}

// mergeRow takes each value from the detail page, or else from the listing.
func mergeRow(fields []schema.Field, row record.Record, detail *record.Result) record.Record {
	merged := make(record.Record, len(fields))
	for i, field := range fields {
		merged[i] = record.Cell{Name: field.Name, Value: row.Get(field.Name)}
		if len(detail.Records) > 0 && detail.Records[0].Get(field.Name) != nil {
			merged[i].Value = detail.Records[0].Get(field.Name)
		}
	}
	return merged
}

func mergePlaces(places []record.Place, detail *record.Result) []record.Place {
	if len(detail.Places) == 0 {
		return places
	}
	for _, place := range detail.Places[0] {
		if detail.Records[0].Get(place.Field) != nil {
			place.Path = strings.TrimSpace(detail.URL + " " + place.Path)
			places = append(slices.DeleteFunc(places, func(p record.Place) bool { return p.Field == place.Field }), place)
		}
	}
	return places
}
