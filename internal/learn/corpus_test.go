package learn_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/schema"
)

type savedCase struct {
	MultiRow bool `json:"multi_row"`
	Fields   []schema.Field
	Pages    []struct {
		File, URL   string
		ContentType string `json:"content_type"`
		Records     []schema.Example
	}
}

// BenchmarkLearnSavedPages learns the first page of each saved listing and detail case, from names and from an example.
func BenchmarkLearnSavedPages(b *testing.B) {
	files, _ := filepath.Glob("../../../shared/corpus/[ld][ie]*/*/case.json")
	if len(files) == 0 {
		b.Skip("the corpus is not beside the checkout")
	}
	var times []time.Duration
	for b.Loop() {
		for _, file := range files {
			var saved savedCase
			text, err := os.ReadFile(file)
			if err == nil {
				err = json.Unmarshal(text, &saved)
			}
			if err != nil {
				b.Fatal(err)
			}
			first := saved.Pages[0]
			body, err := os.ReadFile(filepath.Join(filepath.Dir(file), first.File))
			if err != nil {
				b.Fatal(err)
			}
			for _, examples := range [][]schema.Example{nil, first.Records[:1]} {
				start := time.Now()
				doc, err := tree.Parse(&page.Page{FinalURL: first.URL, Body: body, Header: http.Header{"Content-Type": {first.ContentType}}})
				if err == nil {
					_, err = learn.Propose(doc, learn.Task{Schema: schema.Schema{MultiRow: &saved.MultiRow, Fields: saved.Fields, Examples: examples}})
				}
				if times = append(times, time.Since(start)); err != nil {
					b.Logf("%s: %v", file, err)
				}
			}
		}
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Milliseconds()), "median-ms")
	b.ReportMetric(float64(times[len(times)-1].Milliseconds()), "worst-ms")
}
