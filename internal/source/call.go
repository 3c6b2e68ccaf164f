package source

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// mayCall reports whether one call could stand for the page. It cannot where the page itself is wanted, for its
// links or its picture, or where the list comes in parts: one that fits a single call today may outgrow it.
func (t *trip) mayCall() bool {
	o, render := &t.Options, t.req.Render
	return t.Routes != nil && (t.isAuto() || t.req.Driver == page.NetworkCapture) && len(t.req.Body) == 0 &&
		(o.Pages == 0 || o.Pages == 1) && !o.HasDetails() && !o.listsDocuments() &&
		o.RowSelector == "" && o.ResultsPath == "" && o.FragmentField == "" && len(o.ListingColumns) == 0 &&
		!render.Scroll && render.LoadMore == "" && !render.Download && !render.Screenshot && !render.PDF &&
		!slices.ContainsFunc(render.Steps, func(step page.Step) bool { return step.Action == page.Evaluate })
}

func (t *trip) hasCall() bool {
	return t.route != nil && t.route.Call != nil && t.route.Call.URL != "" && t.mayCall()
}

// byCall gets the records from the route's call. It returns nil if that no longer works.
func (t *trip) byCall(ctx context.Context) (*visit, error) {
	v, err := t.call(ctx, t.route.Call)
	if v == nil {
		return nil, err
	}
	if v.result, err = t.route.ReadCall(ctx, t.loopJob(v.page, v.doc, t.to.Source, t.Schema)); v.result == nil {
		return nil, err
	}
	t.lastDoc = v.doc
	return v, nil
}

// call makes a call over plain HTTP, as the page would. It returns nil unless JSON comes back.
func (t *trip) call(ctx context.Context, call *recipe.Call) (*visit, error) {
	origin := &visit{req: t.req}
	origin.req.Driver, origin.req.Render = page.HTTP, page.Render{}
	if call.AfterPage {
		if p, err := t.Driver.Fetch(ctx, origin.req); err != nil || p.Status != http.StatusOK {
			return nil, ctx.Err()
		}
	}
	req, err := origin.linkRequest(call.URL)
	if err != nil {
		return nil, nil //nolint:nilerr // the browser will show what is there
	}
	header := http.Header{}
	if from, err := url.Parse(t.to.URL); err == nil {
		header.Set("Referer", from.Scheme+"://"+from.Host+"/")
	}
	for name, value := range call.Header {
		header.Set(name, value)
	}
	maps.Copy(header, req.Header)
	req.Method, req.Header, req.Body = call.Method, header, []byte(call.Body)
	reply, err := t.Driver.Fetch(ctx, req)
	if err != nil || reply.Status/100 != 2 {
		return nil, ctx.Err()
	}
	v := &visit{req: t.req, page: reply}
	reply.URL, reply.FinalURL = t.to.URL, t.to.URL
	if v.doc, err = tree.Parse(reply); err != nil || v.doc.Kind != tree.JSON {
		return nil, nil //nolint:nilerr // the same
	}
	return v, nil
}

// remember notes that the template needs a browser, and looks for the call that would do without one.
func (t *trip) remember(ctx context.Context, v *visit, shown *page.Page) error {
	if t.Routes == nil || v.result.Recipe == nil || v.result.Status != record.Validated || len(v.result.Records) == 0 {
		return nil
	}
	route, err := t.Routes.Route(ctx, t.to)
	if err != nil || route == nil {
		return err
	}
	// A call that is there and not due has just failed, unless it only marks that there is none.
	seek := t.mayCall() && (route.Call == nil && !route.Full || route.Call != nil && (route.Call.URL != "" || route.Call.IsDue(time.Now())))
	if !seek {
		if route.Browser || !t.isAuto() || t.req.Render.NeedsBrowser() {
			return nil
		}
		return t.Routes.Reroute(ctx, t.to, *v.result.Recipe, nil)
	}
	call, reply, err := t.findCall(ctx, v.result, shown)
	if err != nil {
		return err
	}
	if err := t.Routes.Reroute(ctx, t.to, *v.result.Recipe, call); err != nil || reply == nil {
		return err
	}
	// The reply that was compared is the first of the call's history.
	if route, err = t.Routes.Route(ctx, t.to); err == nil && route != nil && route.Call != nil {
		_, err = route.ReadCall(ctx, t.loopJob(reply.page, reply.doc, t.to.Source, t.Schema))
	}
	return err
}

// findCall returns the call that gives the result's very records over plain HTTP, with its reply. Failing that it
// returns one that marks the search.
func (t *trip) findCall(ctx context.Context, result *record.Result, shown *page.Page) (*recipe.Call, *visit, error) {
	now := time.Now().UTC().Truncate(time.Millisecond)
	wanted := schema.Schema{Fields: result.Fields, Examples: examplesOf(result), MultiRow: t.Schema.MultiRow}
	for _, d := range slices.Backward(propose(shown, replies(shown), wanted)) {
		if holdingOf(d.records) != holdingOf(result.Records) || len(d.proposal.Doubts) > 0 {
			continue
		}
		call, ok := storable(d.call, t.req)
		if !ok {
			continue
		}
		call.Checked, call.Rows, call.Fields = now, d.proposal.Recipe.Rows, d.proposal.Recipe.Fields
		reply, err := t.call(ctx, call)
		if err != nil {
			return nil, nil, err
		}
		if reply != nil {
			records, _, _ := d.proposal.Reading.Program.Run(reply.doc).Records(result.Fields, false)
			if holdingOf(records) == holdingOf(result.Records) {
				return call, reply, nil
			}
		}
		break // a site is asked once
	}
	return &recipe.Call{Checked: now}, nil, nil
}

// examplesOf makes examples of a result's fullest records.
func examplesOf(result *record.Result) []schema.Example {
	const most, among = 3, 200
	var examples []schema.Example
	for _, r := range result.Records[:min(among, len(result.Records))] {
		examples = append(examples, exampleOf(r))
	}
	slices.SortStableFunc(examples, func(a, b schema.Example) int { return len(b) - len(a) })
	return examples[:min(most, len(examples))]
}

func exampleOf(r record.Record) schema.Example {
	example := schema.Example{}
	for _, cell := range r {
		switch value := cell.Value.(type) {
		case nil, record.Record, []record.Record:
		case []string:
			example[cell.Name] = schema.Sample{List: value}
		case float64:
			example[cell.Name] = schema.Sample{Text: strconv.FormatFloat(value, 'f', -1, 64)}
		default:
			if !strings.HasPrefix(cell.Name, "_") {
				example[cell.Name] = schema.Sample{Text: fmt.Sprint(value)}
			}
		}
	}
	return example
}
