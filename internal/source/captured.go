package source

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// readRendered reads a rendered page, or the JSON that its calls and scripts gave where that has the records.
// The JSON goes first where the user has asked for it, by the driver or by an evaluate step.
func (t *trip) readRendered(ctx context.Context, shown *visit) (*visit, error) {
	if t.Extract == nil || !shown.page.Rendered {
		return shown, t.use(shown)
	}
	results, calls := evaluated(shown.page), replies(shown.page)
	asked := results
	if t.req.Driver == page.NetworkCapture {
		asked, calls = append(results, calls...), nil
	}
	var best *visit
	for _, read := range []func() (*visit, error){
		func() (*visit, error) { return t.readPayload(ctx, shown, propose(shown.page, asked, t.Schema)) },
		func() (*visit, error) { return shown, t.use(shown) },
		func() (*visit, error) {
			// What a page shows counts, even where that is nothing: its calls may hold rows that it has filtered out.
			if !lacksFields(shown.result) && !shown.result.BlockedBy(page.Shell) {
				return nil, nil
			}
			// Any page makes calls for its menus and settings, in which the learner can always make a poor guess.
			return t.readPayload(ctx, shown, slices.DeleteFunc(propose(shown.page, calls, t.Schema), func(d payload) bool {
				return len(d.proposal.Doubts) > 0 && (len(d.records) < 2 || filledFields(&record.Result{Fields: t.Schema.Fields, Records: d.records}) < len(t.Schema.Fields))
			}))
		},
	} {
		v, err := read()
		switch {
		case err != nil:
			return nil, err
		case v == nil:
		case v.result == nil || v.result.Status == record.Validated && len(v.result.Records) > 0:
			return v, nil
		case best == nil || worth(v.result) > worth(best.result):
			best = v
		default:
			if err := t.useAgain(best); err != nil {
				return nil, err
			}
		}
	}
	return best, nil
}

// payload is JSON that a page gave beside its HTML.
type payload struct {
	// name is equal for the calls to one endpoint.
	name string
	body []byte
	call *page.Call

	proposal *learn.Proposal
	records  []record.Record
}

func evaluated(p *page.Page) (found []payload) {
	for i, result := range p.EvalResults {
		if len(result) > len("[]") && (result[0] == '{' || result[0] == '[') {
			found = append(found, payload{name: fmt.Sprint("evaluate ", i+1), body: result})
		}
	}
	return found
}

func replies(p *page.Page) (found []payload) {
	for i, call := range p.Calls {
		start := bytes.IndexAny(call.Body[:min(len(call.Body), 100)], "{[<")
		if call.Status/100 == 2 && start >= 0 && call.Body[start] != '<' {
			name, _, _ := strings.Cut(call.URL, "?")
			found = append(found, payload{name: name, body: call.Body, call: &p.Calls[i]})
		}
	}
	return found
}

// asPage puts JSON in a page's place, so that its links resolve as the page's do.
func asPage(shown *page.Page, body []byte) *page.Page {
	p := *shown
	p.Body, p.Header = body, http.Header{"Content-Type": {"application/json"}}
	return &p
}

// propose returns the payloads in which the learner finds the fields, with what it makes of each. It stores nothing.
func propose(shown *page.Page, all []payload, wanted schema.Schema) (found []payload) {
	for _, d := range all {
		doc, err := tree.Parse(asPage(shown, d.body))
		if err != nil || doc.Kind != tree.JSON {
			continue
		}
		if d.proposal, err = learn.Propose(doc, learn.Task{Schema: wanted}); err != nil {
			continue
		}
		fields := wanted.Fields
		if len(fields) == 0 {
			fields = d.proposal.Fields
		}
		if d.records, _, _ = d.proposal.Reading.Records(fields, false); len(d.records) > 0 {
			found = append(found, d)
		}
	}
	return found
}

// readPayload reads the payload that fits the fields best, and returns nil where none does. The largest is no better for
// being so, unless there are no fields to go by.
func (t *trip) readPayload(ctx context.Context, shown *visit, found []payload) (*visit, error) {
	if len(found) == 0 {
		return nil, nil
	}
	doubts := func(d payload) int { return len(d.proposal.Doubts) }
	best := slices.MinFunc(found, func(a, b payload) int {
		return cmp.Or(cmp.Compare(doubts(a), doubts(b)), cmp.Compare(len(b.records), len(a.records)))
	})
	var parts [][]byte
	var rival string
	for _, d := range found {
		switch {
		case d.name == best.name && sameRows(d, best):
			if !slices.ContainsFunc(parts, func(part []byte) bool { return bytes.Equal(part, d.body) }) {
				parts = append(parts, d.body)
			}
		case doubts(d) == doubts(best) && holdingOf(d.records) != holdingOf(best.records):
			rival = d.name
		}
	}
	// Scrolling brings a list in parts. A search brings a list in place of the last.
	body := parts[len(parts)-1]
	if render := t.req.Render; render.Scroll || render.LoadMore != "" {
		for i, part := range parts {
			parts[i] = withoutGuard(part)
		}
		body = slices.Concat([]byte("["), bytes.Join(parts, []byte(",")), []byte("]"))
	} else if len(parts) > 1 && len(render.Steps) == 0 {
		rival = "another call to it"
	}
	v, err := t.arrived(ctx, t.req, asPage(shown.page, body), nil)
	if err != nil || v.result != nil {
		return nil, err
	}
	if err := t.use(v); err != nil {
		return nil, err
	}
	if rival != "" && v.result != nil {
		addDoubt(v.result, record.Doubt{Kind: "rival_call", Message: fmt.Sprintf(
			"the records are from %s, and %s has others that fit too; give an example of a right record", best.name, rival)})
	}
	return v, nil
}

func sameRows(a, b payload) bool {
	rowsA, rowsB := a.proposal.Recipe.Rows, b.proposal.Recipe.Rows
	return rowsA == rowsB || rowsA != nil && rowsB != nil && rowsA.Data == rowsB.Data
}

// withoutGuard strips a reply of the prefix that keeps it from being run as a script.
func withoutGuard(body []byte) []byte { return body[max(0, bytes.IndexAny(body, "{[")):] }
