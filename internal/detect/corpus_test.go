package detect

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

type corpusPage struct {
	name   string
	isWall bool
	page   *page.Page
	doc    *tree.Doc
}

func corpus(t testing.TB, folder string) (pages []corpusPage) {
	files, _ := filepath.Glob("../../../shared/corpus/" + folder + "/*/case.json")
	if len(files) == 0 {
		t.Skip("no corpus")
	}
	for _, file := range files {
		var c struct {
			Expect string
			Pages  []struct {
				File, URL   string
				ContentType string `json:"content_type"`
				Status      int
				Headers     map[string]string
			}
		}
		data, _ := os.ReadFile(file)
		if err := json.Unmarshal(data, &c); err != nil {
			t.Fatal(file, err)
		}
		for _, saved := range c.Pages {
			name := filepath.Join(filepath.Dir(file), saved.File)
			body, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			p := &page.Page{URL: saved.URL, FinalURL: saved.URL, Status: max(saved.Status, 200), Body: body, Header: http.Header{"Content-Type": {saved.ContentType}}}
			for header, value := range saved.Headers {
				p.Header.Set(header, value)
			}
			doc, _ := tree.Parse(p)
			pages = append(pages, corpusPage{name, c.Expect == "blocked", p, doc})
		}
	}
	return pages
}

func TestCorpusWalls(t *testing.T) {
	for _, c := range corpus(t, "walls") {
		if wall := Wall(c.page, c.doc); (wall != nil) != c.isWall {
			t.Errorf("%s: got %v", c.name, wall)
		}
		if c.isWall && c.doc != nil && ShowsContent(c.page, c.doc) {
			t.Errorf("%s passes at a glance", c.name)
		}
	}
}

func TestCorpusContentIsNoWall(t *testing.T) {
	for _, folder := range []string{"listings", "details", "redesigns", "articles"} {
		for _, c := range corpus(t, folder) {
			if wall := Wall(c.page, c.doc); wall != nil {
				t.Errorf("%s: %v", c.name, wall)
			}
		}
	}
}

func BenchmarkWall(b *testing.B) {
	pages := corpus(b, "listings")
	for i := 0; b.Loop(); i++ {
		_ = Wall(pages[i%len(pages)].page, pages[i%len(pages)].doc)
	}
}
