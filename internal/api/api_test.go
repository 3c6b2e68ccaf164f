package api

import (
	"encoding/json"
	"net/http"
	"reflect"
	"testing"

	"github.com/reweave/reweave/record"
)

func TestRewordLeavesThePageAlone(t *testing.T) {
	const scraped = "run it with --force"
	reply := &Extraction{Result: record.Result{
		Reason:   "over 9 bytes; raise --max-body.",
		Notes:    []string{"--pages all reads them", "div.card--wide -- or --- not"},
		Records:  []record.Record{{{Name: "Reason", Value: scraped}}},
		Problems: []record.Problem{{Raw: scraped}},
	}}
	rewordAll(reflect.ValueOf(reply))
	got := []any{reply.Reason, reply.Notes[0], reply.Notes[1], reply.Records[0][0].Value, reply.Problems[0].Raw}
	want := []any{"over 9 bytes; raise REWEAVE_MAX_BODY.", "pages all reads them", "div.card--wide -- or --- not", scraped, scraped}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzArguments(f *testing.F) {
	operations := New(nil, Options{}).Operations()
	for _, o := range operations {
		f.Add([]byte(o.Example))
	}
	f.Add([]byte(`{"url": "a", "field_schema": {"a": "int"}, "examples": [{"a": 1}, null], "recipe": "format: 1", "pages": "all"}`))
	f.Fuzz(func(t *testing.T, arguments []byte) {
		refuses := func(err error) {
			if err != nil && Status(err) != http.StatusUnprocessableEntity {
				t.Errorf("%v is not put down to the caller", err)
			}
		}
		for _, o := range operations {
			_, err := o.Bind(arguments)
			refuses(err)
		}
		var in extractInput
		if json.Unmarshal(arguments, &in) == nil {
			_, err := in.request(untrusted(in.URL))
			refuses(err)
		}
	})
}
