package loop

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/store/storetest"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

func TestLearnReuseRepair(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		b := benchAt(t, location)
		b.expect("/notices/1", asTable(notices(0, 8)), "validated learned 1")
		b.expect("/notices/2", asTable(notices(8, 5)), "validated reused 1")
		b.expectValue(b.expect("/notices/1", asCards(notices(0, 8)), "validated healed 2"), "city", "Akron")
		b.expect("/notices/3", asTable(notices(20, 6)), "validated reused 1") // an A/B test costs nothing
		b.expect("/notices/4", asCards(notices(30, 6)), "validated reused 2")

		all := b.recipes()
		if len(all) != 1 || !slices.Equal(all[0].Patterns, []string{"/notices/*"}) {
			t.Fatalf("got %d recipes, the first for %v", len(all), all[0].Patterns)
		}
		repair := all[0].Current()
		kept := must(b.store.Page(t.Context(), repair.Page))
		if repair.Cause == "" || len(repair.Changes) == 0 || string(kept.Body) != asCards(notices(0, 8)) {
			t.Errorf("the repair lacks its cause, its changes or its page: %+v", repair)
		}
	})
}

func TestAnotherTemplateIsAnotherRecipe(t *testing.T) {
	b := newBench(t)
	first := b.expect("/notices/1", asTable(notices(0, 8)), "validated learned 1")
	if second := b.expect("/archive", asCards(notices(8, 8)), "validated learned 1"); second.Recipe.ID == first.Recipe.ID {
		t.Error("two templates share a recipe")
	}
	b.expect("/elsewhere/far/1", asTable(notices(16, 8)), "validated reused 1")
}

func TestPagesThatArriveTogetherLearnOnce(t *testing.T) {
	for status, fields := range map[record.Status][]string{record.Validated: nil, record.NeedsReview: {"employer", "filed:date"}} {
		t.Run(string(status), func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, location string) {
				var learned atomic.Int32
				var all sync.WaitGroup
				benches := []*bench{benchAt(t, location, fields...), benchAt(t, location, fields...), benchAt(t, location, fields...)}
				for n := range 60 {
					all.Go(func() {
						result := benches[n%3].read(fmt.Sprint("/notices/", n), asTable(notices(n, 8)))
						if result.Status != status || len(result.Records) != 8 {
							t.Errorf("page %d: %s (%s), %d records", n, result.Status, result.Reason, len(result.Records))
						}
						if result.Action != record.Reused {
							learned.Add(1)
						}
					})
				}
				all.Wait()
				if recipes := benches[0].recipes(); learned.Load() != 1 || len(recipes) != 1 || len(recipes[0].Versions) != 1 {
					t.Errorf("learned %d times, into %d recipes", learned.Load(), len(recipes))
				}
			})
		})
	}
}

func TestAThousandDoubtfulPagesSeldomGoToTheLearner(t *testing.T) {
	b := newBench(t, "employer", "filed:date")
	b.expect("/notices/0", asTable(notices(0, 4)), "needs_review learned 1")
	site, tries := b.site("example.org"), 1
	for n := 1; n < 1000; n++ {
		job := b.job(fmt.Sprint("/notices/", n), asTable(notices(n, 4)))
		if must(b.newVisit(t.Context(), job, site, must(site.recent(t.Context())))).reuse() == nil {
			tries++
		}
	}
	if tries != 11 {
		t.Errorf("the learner was called for %d times", tries)
	}
	b.expectReviews(1)
}

func TestAWallChangesNothing(t *testing.T) {
	b := newBench(t)
	b.expect("/notices", asTable(notices(0, 8)), "validated learned 1")
	before := b.recipes()
	if result := b.expect("/notices", challenge, "blocked none"); !strings.HasPrefix(result.Reason, "challenge") {
		t.Errorf("the reason is %q", result.Reason)
	}
	stale := b.job("/notices", asTable(notices(8, 8)))
	stale.Page.Status = http.StatusInternalServerError
	if result := must(b.Read(t.Context(), stale)); result.Status != record.Blocked || len(result.Records) > 0 {
		t.Errorf("an error status gave %s and %d records", result.Status, len(result.Records))
	}
	if !reflect.DeepEqual(before, b.recipes()) {
		t.Error("the recipe or its memory changed")
	}
	b.expectReviews(0)
}

func TestAWallIsNotARecordThoughTheRecipeReadsIt(t *testing.T) {
	b := newBench(t, "title=Spring hiring fair")
	b.expect("/news/1", "<title>News</title><h1>Spring hiring fair</h1><p>Forty employers take part this year.</p>", "validated learned 1")
	b.expect("/news/2", challenge, "blocked none")
}

func TestAnErrorPageWithASuggestionIsNotThatProduct(t *testing.T) {
	offer := func(name string, price int) string {
		return fmt.Sprintf(`<meta property="product:price:amount" content="%[2]d"><div class=ware><h2 class=name>%[1]s</h2><p>Price: <b class=price>$%[2]d</b></p></div>`, name, price)
	}
	b := newBench(t, "name=Copper kettle", "price:float=40")
	b.expect("/p/1", "<title>Copper kettle | Acme</title>"+offer("Copper kettle", 40), "validated learned 1")
	b.expect("/p/2", "<title>Steel teapot | Acme</title>"+offer("Steel teapot", 25), "validated reused 1")
	apology := "<main><h1>Page not found</h1><form><input name=q></form><section><ul><li><a href=/>Home</a></ul></section></main>"
	b.expect("/p/3", "<title>Acme</title>"+apology+offer("Steel teapot", 25), "blocked none")
	b.expect("/p/4", "<title>Page not found: Steel teapot</title>"+apology+offer("Steel teapot", 25), "blocked none")
}

func TestAWallWithTheSitesNameAndFooterIsNotARecord(t *testing.T) {
	b := newBench(t, "name=Maumee Tools", "phone=419-555-0142")
	b.expect("/firm/1", "<title>Maumee Tools | Ohio Trades</title><main><h1>Maumee Tools</h1><p>Phone: 419-555-0142</p></main>", "validated learned 1")
	b.expect("/firm/2", "<title>Ohio Trades</title><main><h1>Ohio Trades</h1><p>Too many requests. Please try again later.</p></main>"+
		"<footer><p>Phone: 614-555-0100</p></footer>", "blocked none")
}

func TestAPageWithoutTheFieldsFails(t *testing.T) {
	b := newBench(t)
	b.expect("/notices", asTable(notices(0, 8)), "validated learned 1")
	b.expect("/about", "<title>About</title><h1>About us</h1><p>"+strings.Repeat("We publish what the law asks of us. ", 30), "failed none")
	if versions := b.recipes()[0].Versions; len(versions) != 1 {
		t.Errorf("got %d versions", len(versions))
	}
}

func TestAnAcceptedEmptyTableIsDoubtedAgainOnceItHasHadRows(t *testing.T) {
	b := newBench(t)
	silent := strings.Replace(asTable(nil), "</table>", "<tr><td colspan=4>Ei tuloksia</table>", 1)
	b.expect("/notices", asTable(notices(0, 8)), "validated learned 1")
	if result := b.read("/notices", silent); result.Status != record.NeedsReview {
		t.Fatalf("a table that has lost its rows is %s", result.Status)
	}
	b.accept(b.expectReviews(1)[0])
	for _, step := range []struct {
		body string
		want record.Status
	}{{silent, record.Validated}, {asTable(notices(8, 8)), record.Validated}, {silent, record.NeedsReview}} {
		if result := b.read("/notices", step.body); result.Status != step.want {
			t.Fatalf("got %s (%s), want %s", result.Status, result.Reason, step.want)
		}
	}
}

func TestDiscoveryOnAnotherTableStartsAfresh(t *testing.T) {
	b := newBench(t)
	b.want()
	b.expect("/notices", asTable(notices(0, 8)), "validated learned 1")
	other := b.read("/plants", strings.Replace(asTable(notices(20, 8)), "City", "Plant", 1))
	if other.Status != record.Validated || other.Records[0].Get("plant") == nil {
		t.Errorf("got %s (%s) with %v", other.Status, other.Reason, other.Fields)
	}
}

func TestAnHonestlyEmptyListingIsValidated(t *testing.T) {
	b := newBench(t)
	b.expect("/notices", asTable(notices(0, 8)), "validated learned 1")
	b.expect("/notices?year=2031", asTable(nil)+"<p>No results found.</p>", "validated reused 1")
}

func TestRotIsNotValidated(t *testing.T) {
	b := newBench(t)
	b.expect("/notices", asTable(notices(0, 8)), "validated learned 1")
	for range 6 {
		if result := b.read("/notices", asTable(withoutCities(notices(0, 8)))); result.Status != record.NeedsReview {
			t.Fatalf("a blank column is %s", result.Status)
		}
	}
	b.expectReviews(1)
	b.expect("/notices", asTable(notices(0, 8)), "validated reused 1")
}

func TestHistoryOutlivesTheProcess(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		b := benchAt(t, location)
		b.expect("/other", asTable(notices(0, 6)), "validated learned 1")
		b.expect("/notices", asTable(notices(6, 8)), "validated reused 1")
		if err := b.Close(t.Context()); err != nil {
			t.Fatal(err)
		}
		later := benchAt(t, location)
		if histories := must(later.store.Histories(t.Context(), "https://example.org/notices")); len(histories) != 1 {
			t.Fatalf("got %d histories", len(histories))
		}
		if runs := later.recipes()[0].Current().Memory.Profile.Runs; runs != 2 {
			t.Errorf("the profile knows %d runs", runs)
		}
	})
}

func TestAnAddedFieldMakesAVersionAndKeepsTheOldOne(t *testing.T) {
	b := newBench(t, "employer", "city")
	b.expect("/notices", asTable(notices(0, 8)), "validated learned 1")
	b.want("workers:int", "employer", "city")
	b.expectValue(b.expect("/notices", asTable(notices(0, 8)), "validated learned 2"), "workers", int64(40))
	b.want("city", "employer", "_url")
	if result := b.expect("/notices", asTable(notices(0, 8)), "validated reused 1"); result.Records[0][0].Name != "city" {
		t.Errorf("the fields are not in the caller's order: %v", result.Records[0])
	}
}

func TestAnExampleInAnotherColumnMakesAVersion(t *testing.T) {
	b := newBench(t, "name=Maumee Tool Works", "workers:int=40")
	b.expect("/notices", asTable(notices(0, 8)), "validated learned 1")
	b.want("name=Akron", "workers:int=40")
	b.expectValue(b.expect("/notices", asTable(notices(0, 8)), "validated learned 2"), "name", "Akron")
	b.expectValue(b.expect("/notices", asTable(notices(1, 8)), "validated reused 2"), "name", "Dayton")

	// Where the right column is blank, the wrong one does not stand in.
	if result := b.read("/notices/2", asTable(withoutCities(notices(1, 8)))); result.Status == record.Validated {
		t.Errorf("got %v", result.Records[0])
	}
	b.want("name=Maumee Tool Works", "workers:int=40")
	b.expectValue(b.expect("/notices/3", asTable(notices(1, 8)), "validated reused 1"), "name", "Redbud Dairy Company")
}

func TestEachTableOfAPageKeepsItsRecipe(t *testing.T) {
	b := newBench(t)
	body := captioned("Closures", notices(0, 9)) + captioned("Recalls", notices(12, 5))
	for round := range 2 {
		for table, want := range map[string]int{"Closures": 9, "Recalls": 5} {
			b.schema.Table = table
			result := b.read("/notices", body)
			if result.Status != record.Validated || len(result.Records) != want || (result.Action == record.Reused) != (round == 1) {
				t.Errorf("%s, round %d: %s, %s, %d records", table, round, result.Status, result.Action, len(result.Records))
			}
		}
	}
}

func TestDiscoveryIsReplayed(t *testing.T) {
	b := newBench(t)
	b.schema = schema.Schema{}
	first := b.expect("/cards/1", asCards(notices(0, 8)), "validated learned 1")
	if second := b.expect("/cards/2", asCards(notices(8, 8)), "validated reused 1"); len(first.Fields) != 3 || !reflect.DeepEqual(first.Fields, second.Fields) {
		t.Errorf("the fields were %v, and then %v", first.Fields, second.Fields)
	}
	b.want("_url")
	third := b.expect("/cards/3", asCards(notices(0, 8)), "validated reused 1")
	b.expectValue(third, "_url", "https://example.org/cards/3")
	b.expectValue(third, "workers", int64(40))
}

func TestDiscoveryDoesNotForceOldFieldsOnAnotherTable(t *testing.T) {
	b := newBench(t)
	b.schema = schema.Schema{}
	b.expect("/data/1", asCards(notices(0, 8)), "validated learned 1")
	b.expect("/data/2", asCards(notices(8, 8)), "validated reused 1")
	rivers := "<table><tr><th>River<th>Mouth<th>Miles<tr><td>Scioto<td>Portsmouth<td>231<tr><td>Maumee<td>Toledo<td>137<tr><td>Hocking<td>Hockingport<td>102</table>"
	b.expectValue(b.expect("/data/3", rivers, "validated learned 1"), "river", "Scioto")
}

func TestTheCallerSettlesAGuess(t *testing.T) {
	b := newBench(t, "employer", "filed:date")
	b.expect("/notices/1", asTable(notices(0, 8)), "needs_review learned 1")
	for n := range 5 {
		b.expect(fmt.Sprint("/notices/", 2+n), asTable(notices(n, 8)), "needs_review reused 1")
	}
	b.expectReviews(1)
	b.schema.DateOrder = schema.DayFirst
	b.expectValue(b.read("/notices/1", asTable(notices(0, 8))), "filed", "2026-04-01")
	b.expectReviews(0)

	b.schema.DateOrder = ""
	if result := b.read("/notices/9", asTable(notices(0, 8))); result.Status != record.Validated || result.Records[0].Get("filed") != "2026-04-01" {
		t.Errorf("the answer was forgotten: %s, %v", result.Status, result.Records[0])
	}
	b.schema.DateOrder = schema.MonthFirst
	b.expectValue(b.read("/notices/1", asTable(notices(0, 8))), "filed", "2026-01-04")
}

func TestALaterPageSettlesAGuess(t *testing.T) {
	b := newBench(t, "employer", "filed:date")
	b.expect("/notices/1", asTable(notices(0, 8)), "needs_review learned 1")
	telling := notices(8, 8)
	telling[0].filed = "25/03/2026"
	if result := b.read("/notices/2", asTable(telling)); result.Status != record.Validated {
		t.Fatalf("got %s: %s", result.Status, result.Reason)
	}
	b.expectReviews(0)
	b.expectValue(b.read("/notices/1", asTable(notices(0, 8))), "filed", "2026-04-01")
	if all := b.recipes(); len(all) != 1 || all[0].Current().State != store.Trusted {
		t.Errorf("got %d recipes, the first %s", len(all), all[0].Current().State)
	}
}

func BenchmarkReplay(b *testing.B) {
	bench := newBench(b)
	bench.read("/notices/0", asTable(notices(0, 20)))
	job := bench.job("/notices/1", asTable(notices(20, 20)))
	for n := 0; b.Loop(); n++ {
		job.Source = fmt.Sprint(job.Page.URL, n)
		if result := must(bench.Read(b.Context(), job)); result.Action != record.Reused {
			b.Fatal(result.Reason)
		}
	}
}
