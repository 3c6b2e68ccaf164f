package loop

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reweave/reweave/record"
)

func framed(content string) string {
	return `<title>Shop</title><header><nav><a href="/">Home</a><a href="/about">About</a></nav></header><main>` + content +
		`</main><footer><p>Shipping is free on orders of two things or more.</p></footer>`
}

func product(n int) string {
	return framed(fmt.Sprintf(`<h1>Copper kettle %d</h1><span class="price">$%d.50</span><p>It boils water.</p>`, n, 10+n))
}

func category(n int) string {
	cards := ""
	for i := range 6 {
		cards += fmt.Sprintf(`<li class="card"><a class="name" href="/p/%d">Steel pan %d</a> <span class="price">$%d.00</span></li>`, i, n+i, 20+i)
	}
	return framed(`<h1>Pans</h1><ul>` + cards + `</ul>`)
}

func article(n int) string {
	return framed(fmt.Sprintf(`<h1>Our story, part %d</h1><p>We began in a shed.</p>`, n))
}

func (b *bench) crawl(path, body string) *record.Result {
	job := b.job(path, body)
	job.Mixed = true
	return must(b.Read(b.Context(), job))
}

func TestOtherTemplatesArePassedOver(t *testing.T) {
	b := newBench(t, "name", "price:float")
	for n := range 40 {
		if result := b.crawl(fmt.Sprint("/p/", n), product(n)); result.Status != record.Validated {
			t.Fatalf("product %d: %s", n, result.Reason)
		}
		for path, body := range map[string]string{"/c/": category(n), "/blog/": article(n), "/page-": article(n)} {
			if result := b.crawl(fmt.Sprint(path, n), body); !IsStranger(result) {
				t.Fatalf("%s%d is %s: %v", path, n, result.Status, result.Records)
			}
		}
	}
	soldOut := b.crawl("/p/99", strings.Replace(product(99), `<span class="price">$109.50</span>`, "", 1))
	if soldOut.Status != record.Validated {
		t.Errorf("a product without a price is %s: %s", soldOut.Status, soldOut.Reason)
	}
	if recipes := b.recipes(); len(recipes) != 1 || len(recipes[0].Versions) != 1 {
		t.Errorf("the recipe was disturbed: %+v", recipes)
	}
	b.expectReviews(0)
}

func TestAProductMayBeNamedLikeAnError(t *testing.T) {
	b := newBench(t, "name", "price:float")
	b.expect("/p/1", product(1), "validated learned 1")
	b.expect("/p/404", strings.Replace(product(404), "Copper kettle", "Kettle no.", 1), "validated reused 1")
	b.expect("/p/2", framed(`<h1>404</h1><span class="price"></span><p>Sorry.</p>`), "blocked none")
}

func TestAddressesThatSayNothing(t *testing.T) {
	b := newBench(t, "name", "price:float")
	for n := range 5 {
		if result := b.crawl(fmt.Sprint("/kettle-", n), product(n)); result.Status != record.Validated {
			t.Fatalf("product %d: %s", n, result.Reason)
		}
		for path, body := range map[string]string{"/pans-": category(n), "/story-": article(n)} {
			if result := b.crawl(fmt.Sprint(path, n), body); result.Status == record.Validated {
				t.Fatalf("%s%d was validated: %v", path, n, result.Records)
			}
		}
	}
}

func TestASecondTemplateWithTheFieldsWaitsForAPerson(t *testing.T) {
	b := newBench(t, "name", "price:float")
	b.crawl("/p/1", product(1))
	book := func(n int) string {
		return fmt.Sprintf(`<div class="book"><h2 itemprop="name">Tide tables %d</h2><dl><dt>Price</dt><dd>$%d.25</dd></dl></div>`, n, n)
	}
	for n := 1; n < 10; n++ {
		if result := b.crawl(fmt.Sprint("/books/", n), book(n)); result.Status != record.NeedsReview {
			t.Fatalf("book %d is %s: %s", n, result.Status, result.Reason)
		}
	}
	b.accept(b.expectReviews(1)[0])
	result := b.crawl("/books/20", book(20))
	if b.expectValue(result, "price", 20.25); result.Status != record.Validated {
		t.Errorf("after the review a book is %s: %s", result.Status, result.Reason)
	}
}

func TestARedesignIsNotTakenForAStranger(t *testing.T) {
	b := newBench(t, "name", "price:float")
	b.crawl("/p/1", product(1))
	result := b.crawl("/p/2", `<div class="item"><section class="top"><h2 itemprop="name">Copper kettle 2</h2></section><dl><dt>Price</dt><dd>$12.50</dd></dl></div>`)
	if b.expectValue(result, "price", 12.5); result.Status != record.Validated {
		t.Errorf("got %s, %s: %s", result.Status, result.Action, result.Reason)
	}
}

func TestPagesWithoutTheFieldsSeldomCostALearning(t *testing.T) {
	b := newBench(t, "employer=Maumee Tool Works", "city=Akron", "workers:int=40")
	learned := 0
	for n := range 200 {
		result := b.read(fmt.Sprint("/news/", n), `<p>Nothing to see.</p>`)
		if result.Status != record.Failed {
			t.Fatalf("page %d is %s", n, result.Status)
		}
		if !strings.Contains(result.Reason, "earlier pages") {
			learned++
		}
	}
	if learned > 20 {
		t.Errorf("the learner saw %d of 200 pages", learned)
	}
	b.expect("/news/200", asTable(notices(0, 8)), "validated learned 1")
}

func TestBestTeacher(t *testing.T) {
	b := newBench(t, "name", "price:float")
	specimen := func(path, body string, weight float64) Specimen {
		job := b.job(path, body)
		return Specimen{job.Page, job.Doc, weight}
	}
	specimens := []Specimen{specimen("/blog/1", article(1), 900), specimen("/c/1", category(1), 10), specimen("/p/1", product(1), 100)}
	if got := BestTeacher(specimens, b.schema); got != 2 {
		t.Errorf("specimen %d teaches, want the product", got)
	}
	b.schema.MultiRow = new(true)
	if got := BestTeacher(specimens, b.schema); got != 1 {
		t.Errorf("with many rows asked for, specimen %d teaches, want the category", got)
	}
}
