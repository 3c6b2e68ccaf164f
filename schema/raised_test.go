package schema_test

import (
	"testing"

	"github.com/reweave/reweave/schema"
)

func TestRaisedDigitsAndBounds(t *testing.T) {
	for text, want := range map[string]float64{"$45⁹⁹": 45.99, "$1,299⁰⁰": 1299, "1.299⁵⁰ Lei": 1299.5, "45,⁹⁰ €": 45.9, "480³": 480, "480¹²": 480, "120¹² workers": 120, "$3.50¹²": 3.5} {
		if got, ok := schema.ParseFloat(text, ""); !ok || got != want {
			t.Errorf("%s: got %v, %v; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"<5", "> 100", "≤ $20", ">=3", "$45⁹⁹"} {
		if got, ok := schema.ParseInt(text, ""); ok {
			t.Errorf("%s: got %d, though it is no whole number", text, got)
		}
	}
}
