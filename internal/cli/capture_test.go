package cli

import (
	"strings"
	"testing"

	"github.com/reweave/reweave/page"
)

func TestOutline(t *testing.T) {
	for value, want := range map[string]string{
		`{"total": 2, "rows": [{"name": "a", "tags": ["x", "y"]}, {"name": "b"}], "next": {}}`: "{total, rows: [2 × {name, tags: [2 × value]}], next: {}}",
		`[[1], []]`: "[2 × [1 × value]]",
		`[]`:        "[]",
		``:          "",
	} {
		if got := outline([]byte(value)); got != want {
			t.Errorf("%s: got %s, want %s", value, got, want)
		}
	}
}

func TestParseStep(t *testing.T) {
	for text, want := range map[string]page.Step{
		"click form > button[name=go]":  {Action: page.Click, Selector: "form > button[name=go]"},
		`Fill: [name=q] => a => b\n`:    {Action: page.Fill, Selector: "[name=q]", Value: "a => b\n"},
		"wait-ms 250ms":                 {Action: page.WaitMS, MS: 250},
		"scroll_page":                   {Action: page.ScrollPage},
		"evaluate rows.map(r => r.id) ": {Action: page.Evaluate, Value: "rows.map(r => r.id)"},
	} {
		if got, err := parseStep(text); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{"fill #year 2026": "=>", "tap #go": "unknown action", "wait_ms soon": "milliseconds", "click": "selector"} {
		if _, err := parseStep(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a word of %s", text, err, want)
		}
	}
}

func FuzzParseStep(f *testing.F) {
	f.Add("fill #year => 2026")
	f.Add("wait_ms -1")
	f.Fuzz(func(t *testing.T, text string) {
		if step, err := parseStep(text); err == nil && step.Validate() != nil {
			t.Errorf("%q gave a step that cannot run", text)
		}
	})
}
