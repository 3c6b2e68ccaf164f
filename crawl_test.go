package reweave

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/browser/browsertest"
	"github.com/reweave/reweave/internal/crawl"
	"github.com/reweave/reweave/internal/crawl/crawltest"
	"github.com/reweave/reweave/internal/model/modeltest"
	"github.com/reweave/reweave/internal/store/storetest"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

func crawlingEngine(t *testing.T, db string, change ...func(*Options)) *Engine {
	t.Helper()
	if db == "" {
		db = filepath.Join(t.TempDir(), "state.db")
	}
	options := Options{DB: db, NoRender: true, HTTP: HTTPOptions{Delay: NoDelay}}
	for _, change := range change {
		change(&options)
	}
	e, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func forProducts(location string, options CrawlOptions) CrawlRequest {
	fields, _ := Fields("name", "price:float")
	return CrawlRequest{Request: Request{Source: At(location), Schema: fields, Crawl: options}}
}

func bySitemap(shop *crawltest.Shop) CrawlRequest {
	return forProducts("", CrawlOptions{Sitemaps: []string{shop.URL}})
}

// pass is all that one crawl gave.
type pass struct {
	*testing.T
	status *CrawlStatus
	pages  []*CrawlPage
}

func crawlAll(t *testing.T, e *Engine, request CrawlRequest) pass {
	t.Helper()
	all := pass{T: t}
	request.Progress = func(s *CrawlStatus) { all.status = s }
	for p, err := range e.Crawl(t.Context(), request) {
		if err != nil {
			t.Fatal(err)
		}
		all.pages = append(all.pages, p)
	}
	return all
}

// expect checks the count of each outcome, and that the status has the same.
func (p pass) expect(want string) pass {
	p.Helper()
	counts := map[crawl.Outcome]int64{}
	for _, page := range p.pages {
		counts[page.Outcome]++
	}
	if got := fmt.Sprint(counts); got != "map["+want+"]" {
		p.Fatalf("got %s, want %s; the first is %+v", got, want, p.pages[0].Result)
	}
	delete(counts, crawl.Unlisted)
	maps.DeleteFunc(p.status.Outcomes, func(_ crawl.Outcome, n int64) bool { return n == 0 })
	if !maps.Equal(counts, p.status.Outcomes) {
		p.Fatalf("the status has %v, the pages %v", p.status.Outcomes, counts)
	}
	return p
}

// expectProducts checks that the first products are there once each, and nothing else.
func (p pass) expectProducts(count int) {
	p.Helper()
	var got, want []string
	for _, page := range p.pages {
		for _, r := range page.Result.Records {
			got = append(got, fmt.Sprint(r.Get("name"), " ", r.Get("price")))
		}
	}
	for n := range count {
		want = append(want, fmt.Sprint(crawltest.Name(n), " ", crawltest.Price(n)))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		p.Fatalf("got %d records, want %d: %.300q", len(got), count, strings.Join(got, "; "))
	}
}

func (p pass) expectChanges(want ...string) {
	p.Helper()
	var got []string
	for _, page := range p.pages {
		if _, path, _ := strings.Cut(page.Result.URL, "/p/"); page.Change != "" {
			got = append(got, fmt.Sprint(page.Change, " ", path, " ", len(page.Changed().Records)))
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		p.Fatalf("got changes %q, want %q", got, want)
	}
}

func TestCrawlASitemapAndThenItsChanges(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		e := crawlingEngine(t, db)
		for validator, wantWhole := range map[string]int{"ETag": 2, "Last-Modified": 2, "": 60} {
			shop := crawltest.NewShop(t, crawltest.Settings{Products: 60, Validator: validator})
			crawlAll(t, e, bySitemap(shop)).expect("other_template:5 validated:60").expectProducts(60)
			if _, most := shop.Hits("/p/"); most != 1 {
				t.Errorf("a product was fetched %d times", most)
			}
			shop.Change(func(s *crawltest.Settings) {
				s.Products, s.Prices, s.Unlisted = 61, map[int]float64{7: 3.5}, map[int]bool{9: true}
			})
			crawlAll(t, e, bySitemap(shop)).expect("other_template:5 unlisted:1 validated:60").expectChanges("added 60 1", "amended 7 1", "removed 9 0")
			if whole, _ := shop.Load(); whole != wantWhole {
				t.Errorf("with %q, %d pages were sent whole, want %d", validator, whole, wantWhole)
			}
			crawlAll(t, e, bySitemap(shop)).expect("other_template:5 validated:60").expectChanges()
		}
		recipes, err := e.Recipes(t.Context())
		if err != nil || len(recipes) != 3 || len(recipes[0].Versions) != 1 {
			t.Errorf("want one recipe of one version a shop, got %v, %v", recipes, err)
		}
	})
}

func TestCrawlLinks(t *testing.T) {
	t.Parallel()
	for want, options := range map[string]CrawlOptions{
		"other_template:7 validated:35": {Patterns: []string{"*"}},
		"followed:5 validated:35":       {Patterns: []string{"/p/*"}, Via: []string{"/c/"}},
		"followed:1 validated:10":       {Patterns: []string{"/p/*"}},
		"followed:4 validated:20":       {Patterns: []string{"/p/*"}, Via: []string{"/c/"}, MaxDepth: 2, Exclude: []string{"/nothing"}},
		"followed:1 validated:4":        {Patterns: []string{"/p/*"}, MaxPages: 5},
	} {
		t.Run(want, func(t *testing.T) {
			shop, e := crawltest.NewShop(t, crawltest.Settings{Products: 35, Validator: "ETag"}), crawlingEngine(t, "")
			first := crawlAll(t, e, forProducts(shop.URL, options)).expect(want)
			if first.expectProducts(int(first.status.Outcomes["validated"])); first.status.Limited != (options.MaxPages > 0) {
				t.Errorf("Limited is %v", first.status.Limited)
			}
			if _, most := shop.Hits("/"); most != 1 {
				t.Errorf("a page was fetched %d times", most)
			}
			crawlAll(t, e, forProducts(shop.URL, options)).expect(want).expectChanges()
		})
	}
}

func TestCrawlResumes(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		var down atomic.Bool
		shop := crawltest.NewShop(t, crawltest.Settings{Products: 200, Before: func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == "/p/100" {
				interrupt()
			}
			if r.URL.Path == "/p/3" && !down.Swap(true) {
				w.WriteHeader(http.StatusForbidden)
				return true
			}
			return false
		}})
		e, request := crawlingEngine(t, db), bySitemap(shop)
		var failure error
		for _, failure = range e.Crawl(ctx, request) {
		}
		if !errors.Is(failure, context.Canceled) {
			t.Fatalf("the crawl ended with %v", failure)
		}
		request.Resume = true
		crawlAll(t, e, request).expect("other_template:5 validated:200").expectProducts(200)
		if all, _ := shop.Hits("/p/"); all > 205 {
			t.Errorf("%d requests for 200 products", all)
		}
	})
}

func TestChangesThatWereNotTakenComeAgain(t *testing.T) {
	t.Parallel()
	shop, e := crawltest.NewShop(t, crawltest.Settings{Products: 12, Validator: "ETag"}), crawlingEngine(t, "")
	crawlAll(t, e, bySitemap(shop))
	shop.Change(func(s *crawltest.Settings) { s.Prices, s.Unlisted = map[int]float64{2: 1.5}, map[int]bool{4: true} })
	request := bySitemap(shop)
	request.Flush = func() error { return errors.New("the disk is full") }
	for range e.Crawl(t.Context(), request) {
	}
	crawlAll(t, e, bySitemap(shop)).expectChanges("amended 2 1", "removed 4 0")
}

func TestALostSitemapRemovesNothing(t *testing.T) {
	t.Parallel()
	shop, e := crawltest.NewShop(t, crawltest.Settings{Products: 12}), crawlingEngine(t, "")
	crawlAll(t, e, bySitemap(shop))
	shop.Change(func(s *crawltest.Settings) {
		s.Before = func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasPrefix(r.URL.Path, "/products/") {
				return false
			}
			_, _ = fmt.Fprintf(w, "<urlset><url><loc>%s/p/1</loc></url><url><lo", shop.URL)
			return true
		}
	})
	crawlAll(t, e, bySitemap(shop)).expect("failed:1 other_template:5 validated:1").expectChanges()
	shop.Change(func(s *crawltest.Settings) { s.Before = nil })
	crawlAll(t, e, bySitemap(shop)).expect("other_template:5 validated:12").expectChanges()
}

func TestALaterPassWithNoRecipeLearnsFromAProductAgain(t *testing.T) {
	t.Parallel()
	shop, e := crawltest.NewShop(t, crawltest.Settings{Products: 12, Validator: "ETag"}), crawlingEngine(t, "")
	if err := e.RemoveRecipe(t.Context(), crawlAll(t, e, bySitemap(shop)).pages[0].Result.Recipe.ID); err != nil {
		t.Fatal(err)
	}
	crawlAll(t, e, bySitemap(shop)).expect("other_template:5 validated:12").expectChanges()
}

func TestOnePageUnderTwoURLsCountsOnce(t *testing.T) {
	t.Parallel()
	shop := crawltest.NewShop(t, crawltest.Settings{Products: 40, Before: func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/p/39" {
			http.Redirect(w, r, "/p/1", http.StatusMovedPermanently)
		}
		if r.URL.Path == "/p/38" {
			w.Header().Set("Content-Type", "text/html")
			_, _ = fmt.Fprintf(w, `<!doctype html><html><head><link rel="canonical" href="/p/2"></head><body><main><div class="product"><h1 class="name">%s</h1>
				<span class="price">$%.2f</span><p class="about">Made by hand.</p></div></main></body></html>`, crawltest.Name(2), crawltest.Price(2))
		}
		return r.URL.Path == "/p/39" || r.URL.Path == "/p/38"
	}})
	crawlAll(t, crawlingEngine(t, ""), bySitemap(shop)).expect("duplicate:2 other_template:5 validated:38").expectProducts(38)
}

func TestARedirectToALaterPageIsTheDuplicate(t *testing.T) {
	t.Parallel()
	shop := crawltest.NewShop(t, crawltest.Settings{Products: 40, Before: func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/p/20" {
			http.Redirect(w, r, "/p/39", http.StatusMovedPermanently)
		}
		return r.URL.Path == "/p/20"
	}})
	for _, p := range crawlAll(t, crawlingEngine(t, ""), bySitemap(shop)).expect("duplicate:1 other_template:5 validated:39").pages {
		if (p.Outcome == "duplicate") != (p.Result.URL == shop.URL+"/p/20") {
			t.Errorf("%s is %s", p.Result.URL, p.Outcome)
		}
	}
}

func TestASitemapLeadsToNoOtherPrivateHostAndNoFile(t *testing.T) {
	t.Parallel()
	other := crawltest.NewShop(t, crawltest.Settings{Products: 1})
	shop := crawltest.NewShop(t, crawltest.Settings{Before: func(w http.ResponseWriter, r *http.Request) bool {
		switch r.URL.Path {
		case "/index.xml":
			_, _ = fmt.Fprintf(w, "Sitemap: file://%s/list.txt\nSitemap: %s/pages.xml\n%[2]s/p/0\n", t.TempDir(), other.URL)
			return true
		default:
			return false
		}
	}})
	crawlAll(t, crawlingEngine(t, ""), bySitemap(shop)).expect("blocked:2 failed:1")
	if all, _ := other.Hits("/"); all > 0 {
		t.Errorf("the other host got %d requests", all)
	}
}

func TestAFailingHostRestsAndThenItsCircuitOpens(t *testing.T) {
	t.Parallel()
	var served atomic.Int32
	shop := crawltest.NewShop(t, crawltest.Settings{Products: 300, Before: func(w http.ResponseWriter, _ *http.Request) bool {
		if served.Add(1) <= 60 {
			return false
		}
		w.Header().Set("Retry-After", "60")
		w.WriteHeader(http.StatusServiceUnavailable)
		return true
	}})
	e := crawlingEngine(t, "")
	plan, err := e.plan(bySitemap(shop))
	if err != nil {
		t.Fatal(err)
	}
	crawler, _ := e.crawler(t.Context())
	crawler.Rests = []time.Duration{time.Millisecond, time.Millisecond}
	open := 0
	err = crawler.Run(t.Context(), plan, false, crawl.Observer{Progress: func(*CrawlStatus) {}, Page: func(p *CrawlPage) error {
		if strings.HasPrefix(p.Result.Reason, "circuit_open") {
			open++
		}
		return nil
	}})
	if err != nil || served.Load() > 150 || open < 150 {
		t.Fatalf("%d requests, and %d pages turned away: %v", served.Load(), open, err)
	}
	shop.Change(func(s *crawltest.Settings) { s.Before = nil })
	request := bySitemap(shop)
	request.Resume = true
	crawlAll(t, e, request).expect("other_template:5 validated:300").expectProducts(300)
}

func TestCrawlSample(t *testing.T) {
	t.Parallel()
	shop, e := crawltest.NewShop(t, crawltest.Settings{Products: 3000}), crawlingEngine(t, "")
	request := bySitemap(shop)
	request.Sample = 40
	if sample := crawlAll(t, e, request).expect("validated:40"); sample.status.Found != 3005 {
		t.Errorf("found %d pages", sample.status.Found)
	}
	if crawls, err := e.Crawls(t.Context()); err != nil || len(crawls) > 0 {
		t.Errorf("the sample left %v, %v", crawls, err)
	}
}

func TestCrawlAboutATopic(t *testing.T) {
	t.Parallel()
	shop := crawltest.NewShop(t, crawltest.Settings{Products: 10})
	titles := func(e *Engine, about string) (titles []string) {
		request := CrawlRequest{Request: Request{Source: At(shop.URL), Crawl: CrawlOptions{About: about}}, Read: &ReadOptions{}}
		for _, p := range crawlAll(t, e, request).pages {
			if p.Reading != nil {
				titles = append(titles, p.Reading.Title)
			}
		}
		return titles
	}
	if got := titles(crawlingEngine(t, ""), "the Teapots"); !slices.Equal(got, []string{crawltest.Name(2), crawltest.Name(7)}) {
		t.Errorf("by words: %q", got)
	}
	service := modeltest.New(t, func(call modeltest.Call) any {
		_, after, _ := strings.Cut(call.Text, crawltest.Name(5)+"[")
		tag, _, _ := strings.Cut(after, "]")
		return fmt.Sprintf(`{"links": [%q, "url999", "http://example.org/"], "control": "", "value": ""}`, tag)
	})
	e := crawlingEngine(t, "", func(o *Options) { o.Model = ModelOptions{Name: "ollama/test", URL: service.URL} })
	if got := titles(e, "boiling water"); !slices.Equal(got, []string{crawltest.Name(5)}) {
		t.Errorf("by a model: %q", got)
	}
}

func TestAModelHasASearchBoxOperated(t *testing.T) {
	browsertest.Need(t, page.Chromium)
	shop := crawltest.NewShop(t, crawltest.Settings{Products: 3, Before: func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/" {
			return false
		}
		_, _ = fmt.Fprint(w, `<!doctype html><h1>Catalogue</h1><p>Search the things that we make.</p><form id="find"><input name="q"><button>Search</button></form>`)
		if r.FormValue("q") == "teapot" {
			_, _ = fmt.Fprint(w, `<a href="/p/2">Found</a>`)
		}
		return true
	}})
	service := modeltest.New(t, func(call modeltest.Call) any {
		if strings.Contains(call.Text, "Found[url0]") {
			return `{"links": ["url0"], "control": "", "value": ""}`
		}
		return `{"links": [], "control": "find.q", "value": "teapot"}`
	})
	e := crawlingEngine(t, "", func(o *Options) {
		o.NoRender, o.HTTP.Timeout, o.Model = false, 3*time.Minute, ModelOptions{Name: "ollama/test", URL: service.URL}
	})
	request := CrawlRequest{Request: Request{Source: At(shop.URL), Crawl: CrawlOptions{About: "a good teapot"}}, Read: &ReadOptions{}}
	if got := crawlAll(t, e, request).expect("followed:1 validated:1").pages[1].Reading.Title; got != crawltest.Name(2) {
		t.Errorf("read %q", got)
	}
}

func TestWorkersShareACrawl(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		t.Parallel()
		settings := crawltest.Settings{Products: 40, Latency: time.Millisecond}
		shop := crawltest.NewShop(t, settings)
		ctx, stop := context.WithCancel(t.Context())
		var workers sync.WaitGroup
		defer workers.Wait()
		defer stop()
		for range 2 {
			worker := crawlingEngine(t, db)
			workers.Go(func() {
				if err := worker.Work(ctx, WorkOptions{Log: slog.New(slog.DiscardHandler)}); err != nil {
					t.Error(err)
				}
			})
		}
		e, request := crawlingEngine(t, db, func(o *Options) { o.HTTP.PerHost = 3 }), bySitemap(shop)
		request.OnWorkers = true
		crawlAll(t, e, request).expect("other_template:5 validated:40").expectProducts(40)
		if _, atOnce := shop.Load(); atOnce != 1 {
			t.Errorf("the host had %d requests at once", atOnce)
		}
		if recipes, err := e.Recipes(ctx); err != nil || len(recipes) != 1 {
			t.Errorf("got recipes %v, %v", recipes, err)
		}
	})
}

func TestATargetThatCrawls(t *testing.T) {
	t.Parallel()
	shop, e := crawltest.NewShop(t, crawltest.Settings{Products: 30, Validator: "ETag"}), crawlingEngine(t, "")
	target, err := ParseUntrustedTarget("shop", []byte("sitemap: "+shop.URL+"\nfields: [name, 'price:float']"))
	if err != nil {
		t.Fatal(err)
	}
	poll := func(want string) {
		t.Helper()
		run, err := e.Poll(t.Context(), target)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(run.Status, " ", run.Records, run.Added, run.Amended, run.Removed); got != want {
			t.Fatalf("got %s (%s), want %s", got, run.Reason, want)
		}
	}
	poll("blocked 0 0 0 0") // a client's target may not reach loopback
	target.Untrusted = false
	poll("validated 30 30 0 0")
	shop.Change(func(s *crawltest.Settings) { s.Prices, s.Unlisted = map[int]float64{2: 1.5}, map[int]bool{4: true} })
	poll("validated 29 0 1 1")
	var tracked *record.Tracked
	for tracked, err = range e.Records(t.Context(), "shop", Query{Limit: 1}) {
	}
	if err != nil || tracked.Trace.Hash == "" {
		t.Errorf("the record has no archived page: %+v, %v", tracked, err)
	}
	if err := e.RemoveTarget(t.Context(), "shop"); err != nil {
		t.Fatal(err)
	}
	if crawls, _ := e.Crawls(t.Context()); len(crawls) > 0 {
		t.Errorf("the target left %d crawls", len(crawls))
	}
}
