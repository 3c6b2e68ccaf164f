package source

import (
	"context"
	"slices"
	"sync"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// readListing reads a page of records and those that follow it. Each result is held back until the next page is
// in, so that the last one can say if the listing ended too soon.
func (r *run) readListing(ctx context.Context, start stop, pages Pages, yield func(Page) error) error {
	pager := r.newPager(start, pages)
	var held Page
	var fields []schema.Field
	for {
		var plan *details
		v, err := pager.turn(ctx, func(v *visit, key string) (_ holding, err error) {
			wanted := r.Schema
			if plan = r.details; r.Options.HasDetails() {
				if plan == nil {
					plan = r.planDetails(v)
				}
				wanted = plan.listing
			}
			if v.result, err = r.extract(ctx, v, key, wanted); err != nil || !pager.isOn() {
				return holding{}, err
			}
			return holdingOf(v.result.Records), nil
		})
		if err != nil {
			return err
		}
		if v == nil {
			pager.annotate(held.Result)
			return yield(held)
		}
		if held.Result != nil {
			if err := yield(held); err != nil {
				return err
			}
		}
		held = Page{Result: v.result, Fetched: v.page}
		start.annotate(v.result)
		start.notes = nil
		keepFirst(v.result, r.Options.MaxRows)
		if len(v.result.Records) == 0 {
			continue
		}
		if fields == nil {
			fields = v.result.Fields
		} else if !slices.EqualFunc(fields, v.result.Fields, func(a, b schema.Field) bool { return a.Name == b.Name }) {
			addDoubt(v.result, record.Doubt{Kind: "other_fields", Message: "this page has other columns than the first; name the fields"})
		}
		if r.details = plan; plan != nil {
			v.details = &sync.Map{}
			if err := r.addDetails(ctx, v); err != nil {
				return err
			}
			for _, detail := range v.details.Range {
				held.Details = append(held.Details, detail.(*page.Page))
			}
		}
	}
}

// holdingOf leaves out the records' address, which differs between two pages that hold the same.
func holdingOf(records []record.Record) holding {
	var text []byte
	for _, row := range records {
		for _, cell := range row {
			if cell.Name != schema.URLField {
				text = append(record.AppendValue(append(text, cell.Name...), cell.Value), ',')
			}
		}
		text = append(text, '\n')
	}
	return holding{store.Hash(text), len(records)}
}

func keepFirst(result *record.Result, rows int) {
	if rows == 0 || len(result.Records) <= rows {
		return
	}
	result.Records, result.Places = result.Records[:rows], result.Places[:min(rows, len(result.Places))]
	result.Notes = append(slices.Clip(result.Notes), "the page has more rows than max_rows keeps")
}
