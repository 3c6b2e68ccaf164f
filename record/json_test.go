package record

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"github.com/reweave/reweave/schema"
)

const everyTypeJSON = `{"z":"<a> & \"b\"","id":9007199254740993,"price":3,"tiny":1e-09,"ok":true,"none":null,` +
	`"tags":["a"],"seller":{"score":4},"offers":[{"score":0.5}],"bids":[]}`

func TestRecordRoundTrip(t *testing.T) {
	want := Record{
		{"z", `<a> & "b"`}, {"id", int64(9007199254740993)}, {"price", 3.0}, {"tiny", 1e-9}, {"ok", true}, {"none", nil},
		{"tags", []string{"a"}}, {"seller", Record{{"score", 4.0}}}, {"offers", []Record{{{"score", 0.5}}}}, {"bids", []Record{}},
	}
	if got := string(want.AppendJSON(nil)); got != everyTypeJSON {
		t.Errorf("got %s", got)
	}
	var got Record
	if err := json.Unmarshal([]byte(everyTypeJSON), &got); err != nil {
		t.Fatal(err)
	}
	got = got.Typed([]schema.Field{
		{Name: "price", Type: schema.Float}, {Name: "bids", Type: schema.Objects},
		{Name: "seller", Type: schema.Object, Fields: []schema.Field{{Name: "score", Type: schema.Float}}},
	})
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestOddValuesStayValidJSON(t *testing.T) {
	if got := string(Record{{"a\n", "\xff"}, {"b", math.NaN()}}.AppendJSON(nil)); got != `{"a\n":"�","b":null}` {
		t.Errorf("got %s", got)
	}
}

func TestResultFollowsTheContract(t *testing.T) {
	for want, result := range map[string]Result{
		`{"url":"u?a&b","status":"validated","reason":null,"action":"reused","recipe":{"id":"r","version":2},` +
			`"records":[{"workers":40}],"problems":[],"model_calls":0}`: {
			URL: "u?a&b", Status: Validated, Action: Reused, Recipe: &RecipeRef{"r", 2}, Records: []Record{{{"workers", int64(40)}}},
		},
		`{"url":",\"records\":null","status":"blocked","reason":"login","action":"none","recipe":null,` +
			`"records":[],"problems":[],"model_calls":0}`: {URL: `,"records":null`, Status: Blocked, Reason: "login"},
	} {
		got, err := result.MarshalJSON()
		if err != nil || string(got) != want {
			t.Errorf("got %s, %v", got, err)
		}
		var back Result
		if err := json.Unmarshal(got, &back); err != nil || back.Reason != result.Reason || len(back.Records) != len(result.Records) {
			t.Errorf("reads back as %+v, %v", back, err)
		}
	}
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte(everyTypeJSON))
	f.Add([]byte(`{"a":[1]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var r Record
		if r.UnmarshalJSON(data) == nil && !json.Valid(r.AppendJSON(nil)) {
			t.Errorf("writes %s", r.AppendJSON(nil))
		}
	})
}
