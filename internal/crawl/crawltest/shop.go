// Package crawltest is a shop on loopback, of any size, for tests and benchmarks to crawl.
package crawltest

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	perSitemap  = 50_000
	perCategory = 10
)

// Shop has products at /p/N, categories of ten at /c/N, a few other pages, and sitemaps that robots.txt names.
type Shop struct {
	URL string

	mu       sync.Mutex
	settings Settings
	hits     map[string]int
	// whole counts the replies that had a product's page in them.
	whole, underWay, mostUnderWay int
}

// Settings say what the shop serves.
type Settings struct {
	Products int
	// Prices replaces some products' prices. Unlisted products are in no sitemap or category.
	Prices   map[int]float64
	Unlisted map[int]bool
	// Validator is the header by which a product's page can be asked for conditionally: ETag, Last-Modified or none.
	Validator string
	// Filler is how many reviews lengthen each product's page.
	Filler  int
	Latency time.Duration
	// Before, if it is set, sees each request first, and reports whether it has answered.
	Before func(http.ResponseWriter, *http.Request) bool
}

// NewShop starts a shop, which ends with the test.
func NewShop(t testing.TB, settings Settings) *Shop {
	s := &Shop{settings: settings, hits: map[string]int{}}
	server := httptest.NewUnstartedServer(s)
	s.URL = "http://" + server.Listener.Addr().String() // before the start, since the handler reads it
	server.Start()
	t.Cleanup(server.Close)
	return s
}

// Change changes what the shop serves, and starts its counts again.
func (s *Shop) Change(change func(*Settings)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.settings)
	s.hits, s.whole = map[string]int{}, 0
}

// Hits returns how many requests there have been for URIs with a prefix, and the most for any one of them.
func (s *Shop) Hits(prefix string) (all, most int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for uri, count := range s.hits {
		if strings.HasPrefix(uri, prefix) {
			all, most = all+count, max(most, count)
		}
	}
	return all, most
}

// Load returns how many products' pages were sent whole, and the most requests that were ever under way at once.
func (s *Shop) Load() (whole, atOnce int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.whole, s.mostUnderWay
}

// Name is product n's.
func Name(n int) string {
	return fmt.Sprintf("%s %s no. %d", []string{"Copper", "Steel", "Enamel"}[n%3], []string{"kettle", "pan", "teapot", "grinder", "sieve"}[n%5], n)
}

// Price is product n's, unless the settings replace it.
func Price(n int) float64 { return float64(10+n%90) + 0.25 }

func (s *Shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	settings := s.settings
	s.hits[r.URL.RequestURI()]++
	s.underWay++
	s.mostUnderWay = max(s.mostUnderWay, s.underWay)
	s.mu.Unlock()
	// A request counts as over before its reply is sent, which is as soon as its client can know of it.
	time.Sleep(settings.Latency)
	s.mu.Lock()
	s.underWay--
	s.mu.Unlock()
	if settings.Before != nil && settings.Before(w, r) {
		return
	}
	section, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	n, _ := strconv.Atoi(strings.TrimSuffix(rest, ".xml.gz")) // 0 for a page with no number
	switch {
	case section == "robots.txt":
		write(w, "User-agent: *\nDisallow: /private\nSitemap: %s/index.xml\n", s.URL)
	case section == "index.xml":
		write(w, `<?xml version="1.0"?><sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><sitemap><loc>%s/pages.xml</loc></sitemap>`, s.URL)
		for first := 0; first < settings.Products; first += perSitemap {
			write(w, "<sitemap><loc>%s/products/%d.xml.gz</loc></sitemap>", s.URL, first)
		}
		write(w, "</sitemapindex>")
	case section == "pages.xml":
		write(w, "<urlset>")
		for _, path := range []string{"/", "/about", "/c/0", "/blog/1", "/blog/2"} {
			write(w, "<url><loc>%s%s</loc></url>", s.URL, path)
		}
		write(w, "</urlset>")
	case section == "products":
		zipped := gzip.NewWriter(w)
		write(zipped, `<?xml version="1.0" encoding="UTF-8"?><urlset>`)
		settings.each(n, perSitemap, func(n int) { write(zipped, "<url><loc>%s/p/%d</loc></url>\n", s.URL, n) })
		write(zipped, "</urlset>")
		_ = zipped.Close() // the client has gone
	case section == "p" && n < settings.Products:
		s.product(w, r, &settings, n)
	case section == "c", section == "":
		settings.category(w, n)
	case section == "about", section == "blog":
		page(w, "Our story", `<article><h1>Our story, part %d</h1><p>We began in a shed, with one hammer and a sheet of copper.</p></article>`, n)
	default:
		http.NotFound(w, r)
	}
}

func (s *Settings) each(first, count int, do func(n int)) {
	for n := first; n < min(first+count, s.Products); n++ {
		if !s.Unlisted[n] {
			do(n)
		}
	}
}

func (s *Settings) price(n int) float64 {
	if price, replaced := s.Prices[n]; replaced {
		return price
	}
	return Price(n)
}

func (s *Settings) category(w io.Writer, n int) {
	var cards strings.Builder
	s.each(n*perCategory, perCategory, func(n int) {
		write(&cards, `<li class="card"><a class="name" href="/p/%d?utm_source=list#top">%s</a> <span class="price">$%.2f</span></li>`, n, Name(n), s.price(n))
	})
	next := ""
	if (n+1)*perCategory < s.Products {
		next = fmt.Sprintf(`<a href="/c/%d">Next</a>`, n+1)
	}
	page(w, "Kitchen", `<h1>Kitchen</h1><ul>%s</ul>%s`, cards.String(), next)
}

func (s *Shop) product(w http.ResponseWriter, r *http.Request, settings *Settings, n int) {
	price := settings.price(n)
	tag, asked := fmt.Sprintf(`"%.2f"`, price), r.Header.Get("If-None-Match")
	if settings.Validator == "Last-Modified" {
		tag, asked = time.Unix(1_700_000_000+int64(100*price), 0).UTC().Format(http.TimeFormat), r.Header.Get("If-Modified-Since")
	}
	if settings.Validator != "" {
		if w.Header().Set(settings.Validator, tag); asked == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	s.mu.Lock()
	s.whole++
	s.mu.Unlock()
	review := `<div class="review"><p class="by"><b>A buyer</b> <time>last spring</time></p><p>It does what it should, and has not rusted yet. I would buy it again.</p></div>`
	page(w, Name(n), `<div class="product"><h1 class="name">%s</h1><span class="price">$%.2f</span><p class="about">Made by hand.</p></div><section class="reviews">%s</section>`,
		Name(n), price, strings.Repeat(review, settings.Filler))
}

func page(w io.Writer, title, content string, args ...any) {
	write(w, `<!doctype html><html><head><meta charset="utf-8"><title>%s</title></head><body><header><nav><a href="/">Home</a> <a href="/about">About</a> <a href="/c/0">Kitchen</a></nav></header><main>`, title)
	write(w, content, args...)
	write(w, `</main><footer><a href="/blog/1">Blog</a> <a href="/logo.png">Logo</a> <a href="mailto:shop@example.org">Mail</a></footer></body></html>`)
}

func write(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }
