package loop

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/store/storetest"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

func TestAcceptingMakesTheGuessTheRecipe(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		b := benchAt(t, location, "employer", "filed:date")
		guess := b.expect("/notices/1", asTable(notices(0, 8)), "needs_review learned 1")
		review := b.expectReviews(1)[0]
		b.accept(review)
		b.expectValue(b.expect("/notices/1", asTable(notices(0, 8)), "validated reused 1"), "filed", guess.Records[0].Get("filed"))
		b.expect("/notices/2", asTable(notices(8, 8)), "validated reused 1")
		b.expectReviews(0)
		if err := b.Reject(t.Context(), review); err == nil {
			t.Error("a review was settled twice")
		}
	})
}

func TestAnAcceptedBlankColumnIsNotRaisedAgainAndMayComeBack(t *testing.T) {
	b := newBench(t)
	b.expect("/notices", asTable(notices(0, 8)), "validated learned 1")
	b.read("/notices", asTable(withoutCities(notices(0, 8))))
	b.accept(b.expectReviews(1)[0])
	if result := b.read("/notices", asTable(withoutCities(notices(1, 8)))); result.Status != record.Validated {
		t.Errorf("got %s: %s", result.Status, result.Reason)
	}
	b.expectValue(b.read("/notices", asTable(notices(0, 8))), "city", "Akron")
}

func TestARejectedGuessIsNotMadeAgain(t *testing.T) {
	b := newBench(t, "employer", "filed:date")
	b.expect("/notices/1", asTable(notices(0, 8)), "needs_review learned 1")
	if err := b.Reject(t.Context(), b.expectReviews(1)[0]); err != nil {
		t.Fatal(err)
	}
	if result := b.expect("/notices/1", asTable(notices(0, 8)), "failed none"); !strings.Contains(result.Reason, "rejected") {
		t.Errorf("the reason is %q", result.Reason)
	}
	b.expectReviews(0)
}

func TestARolledBackVersionIsNotTriedAgain(t *testing.T) {
	b := newBench(t)
	id := b.expect("/notices", asTable(notices(0, 8)), "validated learned 1").Recipe.ID
	if _, err := b.Rollback(t.Context(), id, 0); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("rolling back the only version gave %v", err)
	}
	b.expect("/notices", asCards(notices(0, 8)), "validated healed 2")
	if restored := must(b.Rollback(t.Context(), id, 0)); restored.Version != 1 {
		t.Errorf("went back to version %d", restored.Version)
	}
	b.expect("/notices", asCards(notices(0, 8)), "failed none")
	b.expect("/notices", asTable(notices(0, 8)), "validated reused 1")

	must(b.Rollback(t.Context(), id, 2))
	b.expect("/notices", asCards(notices(0, 8)), "validated reused 2")
}

func cardRecipe(city string) *recipe.Recipe {
	field := func(name, css string) recipe.Field {
		return recipe.Field{Name: name, Type: "string", Locators: []recipe.Locator{{CSS: css}}}
	}
	return &recipe.Recipe{
		Format: recipe.Format, Site: "example.org", Rows: &recipe.Rows{CSS: ".card"},
		Fields: []recipe.Field{field("employer", "h2"), field("city", city)},
	}
}

func TestImportRefreshRemove(t *testing.T) {
	b := newBench(t, "employer", "city")
	first := must(b.Import(t.Context(), cardRecipe(".workers")))
	if again := must(b.Import(t.Context(), cardRecipe(".workers"))); again != first {
		t.Errorf("importing twice gave %v and %v", first, again)
	}
	b.expectValue(b.expect("/notices", asCards(notices(0, 8)), "validated reused 1"), "city", "40")

	edited := cardRecipe("h2 + p")
	edited.ID = first.ID
	must(b.Import(t.Context(), edited))
	b.expectValue(b.expect("/notices", asCards(notices(0, 8)), "validated reused 2"), "city", "Akron")

	if result := must(b.Refresh(t.Context(), first.ID, b.job("/notices", challenge))); result.Status != record.Blocked {
		t.Errorf("refreshing on a wall is %s", result.Status)
	}
	must(b.Refresh(t.Context(), first.ID, b.job("/notices", asCards(notices(0, 8)))))
	b.expect("/notices", asCards(notices(0, 8)), "validated reused 3")

	if err := b.Remove(t.Context(), first.ID); err != nil {
		t.Fatal(err)
	}
	b.expect("/notices", asCards(notices(0, 8)), "validated learned 1")
}

func TestRecipesThatComeToAgreeAreMerged(t *testing.T) {
	b := newBench(t)
	table := b.expect("/notices", asTable(notices(0, 8)), "validated learned 1").Recipe.ID
	cards := b.expect("/archive/2020/all", asCards(notices(0, 8)), "validated learned 1").Recipe.ID
	must(b.Refresh(t.Context(), table, b.job("/notices", asCards(notices(0, 8)))))
	all := b.recipes()
	if len(all) != 1 || must(b.Recipe(t.Context(), cards)).ID != table || !slices.Contains(all[0].Patterns, "/archive/2020/all") {
		t.Errorf("got %d recipes, the first for %v", len(all), all[0].Patterns)
	}
}

func TestAGivenRecipe(t *testing.T) {
	b, given := newBench(t, "city"), must(NewGiven(cardRecipe(".city")))
	for body, want := range map[string]record.Status{
		asCards(notices(0, 8)):                record.Validated,
		asCards(withoutCities(notices(0, 8))): record.NeedsReview,
		asTable(notices(0, 8)):                record.Failed,
		challenge:                             record.Blocked,
	} {
		job := b.job("/", body)
		job.Schema.Fields = nil
		if result := given.Read(job); result.Status != want {
			t.Errorf("got %s (%s), want %s", result.Status, result.Reason, want)
		}
	}
}

func TestTheCircuitOpensDoublesAndCloses(t *testing.T) {
	b := newBench(t)
	isOpenIn := func(wait time.Duration) bool {
		wall, open := errors.AsType[*page.Blocked](b.Circuit(t.Context(), "/", time.Now().Add(wait)))
		return open && wall.Cause == page.CircuitOpen
	}
	for failure, minutes := range []time.Duration{0, 0, 15, 30, 60, 120, 240, 360, 360} {
		b.Observe("/", nil, Blocked("/", &page.Blocked{Cause: page.Unreachable}))
		b.Observe("/", nil, Blocked("/", &page.Blocked{Cause: page.CircuitOpen})) // no fetch, so no failure
		if rest := minutes * time.Minute; isOpenIn(rest+time.Second) || rest > 0 && !isOpenIn(rest-time.Minute) {
			t.Errorf("after failure %d the rest is not %v", failure+1, rest)
		}
	}
	if b.Observe("/", nil, Failed("/", "no fields")); isOpenIn(0) {
		t.Error("a page that arrived left the circuit open")
	}
}
