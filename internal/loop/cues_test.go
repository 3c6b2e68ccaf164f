package loop

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// replayer keeps what a series of pages teaches.
type replayer struct {
	profile recipe.Profile
	history recipe.History
}

// read returns all that a replay tells its caller.
func (r *replayer) read(t testing.TB, program *replay.Program, p *page.Page, cues *tree.Cues) []any {
	doc, err := tree.ParseFolded(p, cues)
	if err != nil {
		t.Fatal(err)
	}
	reading := program.Run(doc)
	records, problems, places := reading.Records(program.Recipe.Schema().Fields, true)
	verdict := verify.Check(reading, &r.profile, &r.history)
	verify.Remember(reading, &r.profile, &r.history)
	return []any{records, problems, places, verdict, r}
}

// compareFolding reports whether the recipe lets pages be folded.
func compareFolding(t *testing.T, r *recipe.Recipe, pages []*page.Page) bool {
	t.Helper()
	program, err := replay.Compile(r)
	if err != nil {
		t.Fatal(err)
	}
	if program.Cues() == nil {
		return false
	}
	var folded, whole replayer
	for _, p := range pages {
		if got, want := folded.read(t, program, p, program.Cues()), whole.read(t, program, p, nil); !reflect.DeepEqual(got, want) {
			t.Fatalf("%s with %s:\nfolded %.2000s\nwhole  %.2000s", p.URL, asText(r), asText(got), asText(want))
		}
	}
	return true
}

// eachSavedTemplate visits the HTML pages of the corpus's cases, with the recipe that the first of them teaches.
func eachSavedTemplate(t testing.TB, task string, visit func(*recipe.Recipe, []*page.Page)) {
	cases, _ := filepath.Glob("../../../shared/corpus/" + task + "/*/case.json")
	if len(cases) == 0 {
		t.Skip("no corpus beside the checkout")
	}
	for _, path := range cases {
		var saved struct {
			Fields   []schema.Field
			MultiRow *bool `json:"multi_row"`
			Pages    []struct{ File, URL string }
		}
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if json.Unmarshal(text, &saved) != nil || len(saved.Fields) == 0 {
			continue // a case of another task
		}
		var pages []*page.Page
		for _, p := range saved.Pages {
			if body, err := os.ReadFile(filepath.Join(filepath.Dir(path), p.File)); err == nil && filepath.Ext(p.File) == ".html" {
				pages = append(pages, &page.Page{URL: path + " " + p.File, FinalURL: p.URL, Body: body})
			}
		}
		if len(pages) == 0 {
			continue
		}
		doc, err := tree.Parse(pages[0])
		if err != nil {
			t.Fatal(err)
		}
		if proposal, err := learn.Propose(doc, learn.Task{Schema: schema.Schema{Fields: saved.Fields, MultiRow: saved.MultiRow}.Typed()}); err == nil {
			visit(proposal.Recipe, pages)
		}
	}
}

func TestFoldedSavedPagesReadAlike(t *testing.T) {
	t.Parallel()
	recipes, folding := 0, 0
	eachSavedTemplate(t, "*", func(r *recipe.Recipe, pages []*page.Page) {
		if recipes++; compareFolding(t, r, pages) {
			folding++
		}
	})
	if t.Logf("%d of %d recipes let pages be folded", folding, recipes); 2*folding <= recipes {
		t.Error("too few do")
	}
}

// BenchmarkReplaySaved sets whole replays, each with its own template's recipe, against a plain parse and nothing more.
func BenchmarkReplaySaved(b *testing.B) {
	for _, task := range []string{"details", "listings"} {
		b.Run(task, func(b *testing.B) {
			var replays, parses []func()
			eachSavedTemplate(b, task, func(r *recipe.Recipe, pages []*page.Page) {
				given, err := NewGiven(r)
				if err != nil {
					b.Fatal(err)
				}
				for _, p := range pages {
					p.Body, _ = tree.Decode(p.Body, "")
					fields, history := r.Schema().Fields, &recipe.History{}
					parses = append(parses, func() { _, _ = html.Parse(bytes.NewReader(p.Body)) })
					replays = append(replays, func() {
						doc, _ := tree.ParseFolded(p, given.version.cues())
						reading := given.version.run(doc)
						given.version.check(reading, history)
						given.version.remember(reading, history)
						reading.Records(fields, false)
					})
				}
			})
			for name, pages := range map[string][]func(){"replay": replays, "plain parse": parses} {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						for _, read := range pages {
							read()
						}
					}
					b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(pages)), "ms/page")
				})
			}
		})
	}
}

func TestFoldedGeneratedPagesReadAlike(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pick := func(choices string) string {
		all := strings.Split(choices, "|")
		return all[random.IntN(len(all))]
	}
	var nest func(depth int) string
	nest = func(depth int) (markup string) {
		for range 1 + random.IntN(3) {
			if depth == 0 || random.IntN(5) == 0 {
				filler := strings.Repeat(" ", 130) + fmt.Sprint(random.IntN(100))
				markup += pick("|||||||Price:|Pri<i>ce</i>|<b>Unit <i>price</i></b>|&#80;rice|<s>$4</s>|<script>a = {\"b\": 7}</script>|</span>|<table><tr><th>Price<tr><td>5</table>") + filler
				continue
			}
			tag := pick("div|div|div|section|span|h2|b")
			markup += fmt.Sprintf("<%s %s>%s</%[1]s>", tag, pick("||||||||class=a|class='b a'|id=c|hidden|itemprop=d|class=label"), nest(depth-1))
		}
		return markup
	}
	const selectors = `.a|#c|div.b > span|.a div|h2|[itemprop="d"]|#c + div|.b ~ div span|#c > div + section|section:nth-of-type(2) > b`
	for range 1500 {
		r := &recipe.Recipe{}
		if random.IntN(3) == 0 {
			r.Rows = &recipe.Rows{CSS: pick(selectors), Span: random.IntN(4) == 0, Lines: random.IntN(4) == 0}
		}
		for _, name := range []string{"one", "two"} {
			locators := []recipe.Locator{
				{CSS: pick(selectors)}, {Label: pick("Price|Unit price")}, {Data: "a/b"}, {Above: pick(selectors)}, {Sibling: "div"},
				{CSS: pick(selectors), Path: pick("..|../div[2]/span|div"), Steps: []recipe.Step{{HTML: true}}},
				{Path: "html/body/div/div[*]", Steps: []recipe.Step{{Attribute: "class"}}},
			}
			r.Fields = append(r.Fields, recipe.Field{Name: name, Type: schema.Type(pick("string|strings|float")), Locators: locators[random.IntN(len(locators)):][:1]})
		}
		first, second := nest(4), nest(4)
		if !compareFolding(t, r, []*page.Page{{URL: first, Body: []byte(first)}, {URL: second, Body: []byte(second)}}) {
			t.Fatalf("%s has no cues", asText(r))
		}
	}
}
