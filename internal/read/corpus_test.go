package read

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// corpusPage is a saved page with the right answers.
type corpusPage struct {
	File        string           `json:"file"`
	URL         string           `json:"url"`
	ContentType string           `json:"content_type"`
	Records     []map[string]any `json:"records"`

	name string
	body []byte
}

func corpus(tb testing.TB, folder string) []corpusPage {
	tb.Helper()
	cases, _ := filepath.Glob(filepath.Join("../../../shared/corpus", folder, "*/case.json"))
	if len(cases) == 0 {
		tb.Skip("the corpus is not here")
	}
	var pages []corpusPage
	for _, path := range cases {
		var labelled struct{ Pages []corpusPage }
		file, err := os.ReadFile(path)
		if err != nil || json.Unmarshal(file, &labelled) != nil {
			tb.Fatalf("read %s: %v", path, err)
		}
		for _, p := range labelled.Pages {
			p.name = filepath.Base(filepath.Dir(path))
			if p.body, err = os.ReadFile(filepath.Join(filepath.Dir(path), p.File)); err != nil {
				tb.Fatal(err)
			}
			pages = append(pages, p)
		}
	}
	return pages
}

func (p corpusPage) read(tb testing.TB, options Options) (*tree.Doc, *Reading) {
	tb.Helper()
	doc, err := tree.Parse(&page.Page{FinalURL: p.URL, Body: p.body, Header: http.Header{"Content-Type": {p.ContentType}}})
	if err != nil {
		tb.Fatal(p.name, err)
	}
	reading, err := Page(doc, p.URL, options)
	if err != nil {
		tb.Fatal(p.name, err)
	}
	return doc, reading
}

var wordPattern = regexp.MustCompile(`[\pL\pN_]+`)

func shingles(text string) (counts map[string]int, total float64) {
	words := wordPattern.FindAllString(text, -1)
	counts = map[string]int{}
	for i := range max(1, len(words)-3) {
		counts[strings.Join(words[i:min(i+4, len(words))], " ")]++
		total++
	}
	return counts, total
}

func TestMainContentOfSavedArticles(t *testing.T) {
	pages := corpus(t, "articles")
	var precision, recall float64
	for _, p := range pages {
		_, reading := p.read(t, Options{Format: Text, Main: true})
		got, gotTotal := shingles(reading.Text)
		want, wantTotal := shingles(fmt.Sprint(p.Records[0]["body"]))
		shared := 0.0
		for shingle, count := range got {
			shared += float64(min(count, want[shingle]))
		}
		precision += shared / gotTotal / float64(len(pages))
		recall += shared / wantTotal / float64(len(pages))
		if shared < 0.96*max(gotTotal, wantTotal) {
			t.Logf("%s: precision %.3f, recall %.3f", p.name, shared/gotTotal, shared/wantTotal)
		}
	}
	f1 := 2 * precision * recall / (precision + recall)
	t.Logf("f1 %.3f, precision %.3f, recall %.3f", f1, precision, recall)
	if f1 < 0.96 {
		t.Error("f1 is below 0.96")
	}
}

func TestModelFormatOfSavedListings(t *testing.T) {
	var textRatios, wholeRatios []float64
	visible, held, heldInMain, lists := 0.0, 0.0, 0.0, 0
	for _, p := range corpus(t, "listings") {
		doc, reading := p.read(t, Options{Format: Model})
		if doc.Kind != tree.HTML {
			continue
		}
		_, main := p.read(t, Options{Format: Text, Main: true})
		whole, _ := json.Marshal(reading)
		textRatios = append(textRatios, float64(len(p.body))/float64(len(reading.Text)))
		wholeRatios = append(wholeRatios, float64(len(p.body))/float64(len(whole)))
		if reading.Kind == List {
			lists++
		}
		shown, mainText := tree.Fold(tree.Text(doc.Root)), tree.Fold(main.Text)
		text := tree.Fold(tagsAndMarkers().ReplaceAllString(reading.Text, ""))
		lost, lostInMain := 0, 0
		for _, record := range p.Records {
			for _, value := range record {
				if value, ok := value.(string); ok && strings.Contains(shown, tree.Fold(value)) {
					visible++
					if !strings.Contains(text, tree.Fold(value)) {
						lost++
						held--
					}
					if !strings.Contains(mainText, tree.Fold(value)) {
						lostInMain++
						heldInMain--
					}
				}
			}
		}
		if lost+lostInMain > 0 {
			t.Logf("%s/%s: %d values lost, %d in the main content", p.name, p.File, lost, lostInMain)
		}
	}
	median := func(ratios []float64) float64 { return slices.Sorted(slices.Values(ratios))[len(ratios)/2] }
	t.Logf("%d pages, %d lists; text %.1f times smaller, whole output %.1f; holds %.4f of %.0f values, the main content %.4f",
		len(textRatios), lists, median(textRatios), median(wholeRatios), 1+held/visible, visible, 1+heldInMain/visible)
	if median(textRatios) < 10 || 1+held/visible < 0.99 {
		t.Error("want text 10 times smaller that holds 99% of the values")
	}
}

func BenchmarkRead(b *testing.B) {
	pages := corpus(b, "articles")
	for name, options := range map[string]Options{
		"markdown": {Format: Markdown}, "text": {Format: Text}, "model": {Format: Model}, "main": {Format: Markdown, Main: true},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, p := range pages {
					p.read(b, options)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(pages)), "ms/page")
		})
	}
}
