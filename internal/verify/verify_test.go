package verify_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

const card = `<li class=card><b>%[1]s</b><i>%[2]s</i><span class=price>$%[3]d</span></li>`

// shop draws count cards, numbered from first, each in the next of the forms.
func shop(first, count int, forms ...string) string {
	var cards strings.Builder
	for i := first; i < first+count; i++ {
		name := fmt.Sprintf("Walnut side table with %c%c drawers", 'a'+i%26, 'a'+i/26)
		fmt.Fprintf(&cards, forms[i%len(forms)], name, fmt.Sprintf("WT-%d", 4000+i), 20+i)
	}
	return "<html><body><h1>Shop</h1><ul>" + cards.String() + "</ul></body></html>"
}

func run(t *testing.T, r *recipe.Recipe, body string) *replay.Reading {
	t.Helper()
	program, err := replay.Compile(r)
	if err != nil {
		t.Fatal(err)
	}
	doc, err := tree.Parse(&page.Page{Body: []byte(body), Header: http.Header{}})
	if err != nil {
		t.Fatal(err)
	}
	return program.Run(doc)
}

func verdictAfter(t *testing.T, r *recipe.Recipe, before, now string) verify.Verdict {
	t.Helper()
	profile, history := &recipe.Profile{}, &recipe.History{}
	verify.Remember(run(t, r, before), profile, history)
	return verify.Check(run(t, r, now), profile, history)
}

func hasKind(verdict verify.Verdict, kind string) bool {
	for _, doubt := range verdict.Doubts {
		if doubt.Kind == kind {
			return true
		}
	}
	return kind == "" && len(verdict.Doubts) == 0
}

func TestAPageThatNeverChangesKeepsItsProfileVaried(t *testing.T) {
	r := &recipe.Recipe{Rows: &recipe.Rows{CSS: "li.card"}, Fields: []recipe.Field{{Name: "name", Type: schema.String, Locators: []recipe.Locator{{CSS: "b"}}}}}
	reading, profile := run(t, r, shop(0, 20, card)), &recipe.Profile{}
	for range 300 {
		verify.Remember(reading, profile, nil)
	}
	if variety := verify.LookOf(profile.Fields[0].Samples).Variety; variety < 0.5 {
		t.Errorf("of the samples, %.2f are distinct", variety)
	}
}

func TestRotIsNoticedAndNewContentIsNot(t *testing.T) {
	cards := &recipe.Recipe{Rows: &recipe.Rows{CSS: "li.card", MinFields: 2}, Fields: []recipe.Field{
		{Name: "name", Type: schema.String, Locators: []recipe.Locator{{CSS: "b"}}},
		{Name: "code", Type: schema.String, Locators: []recipe.Locator{{CSS: "i"}}},
		{Name: "price", Type: schema.Float, Locators: []recipe.Locator{{CSS: ".price"}}},
	}}
	changed := func(from, to string) string { return strings.Replace(card, from, to, 1) }
	const swapped = `<li class=card><b>%[2]s</b><i>%[1]s</i><span class=price>$%[3]d</span></li>`
	tests := []struct{ name, now, kind string }{
		{"new content", shop(100, 12, card), ""},
		{"a longer list", shop(0, 60, card), ""},
		{"a shorter list", shop(0, 2, card), ""},
		{"one value absent", strings.Replace(shop(0, 12, card), "$25", "", 1), ""},
		{"honestly empty", "<html><body><h1>Shop</h1><p>No results found.</p></body></html>", ""},
		{"empty without a word", "<html><body><h1>Shop</h1><ul></ul></body></html>", verify.NoRows},
		{"suggestions under no results", strings.Replace(shop(100, 3, card), "<ul>", "<p>No products match your search.</p><ul>", 1), verify.NoRows},
		{"known values swapped", shop(0, 12, swapped), verify.Swapped},
		{"new values swapped", shop(100, 12, swapped), verify.Swapped},
		{"a field gone blank", shop(0, 12, changed("%[2]s", "")), verify.Blank},
		{"a script's undefined", shop(0, 12, changed("%[2]s", "undefined")), verify.Blank},
		{"zero in every row", shop(0, 12, changed("$%[3]d", "$0")), verify.Blank},
		{"zero in some rows", shop(0, 12, card, changed("$%[3]d", "$0")), ""},
		{"half the rows lost", shop(100, 12, card, changed("class=card", "class=tile")), verify.RowsLost},
		{"the struck-through price", shop(0, 12, changed("$%[3]d", "<del>$%[3]d</del>")), verify.Struck},
		{"words in a number's place", shop(0, 12, changed("$%[3]d", "%[3]d to %[3]d")), verify.WrongType},
		{"one text in every row", shop(0, 12, changed("%[2]s", "Add to basket")), verify.Drifted},
		{"the first of several pages", strings.Replace(shop(0, 6, card), "</ul>", "</ul><p>Showing 1–6 of 12</p>", 1), verify.Partial},
		{"a button for the rest", strings.Replace(shop(0, 6, card), "</ul>", "</ul><button>Load more</button>", 1), verify.Partial},
		{"new content on shorter pages", strings.Replace(shop(100, 6, card), "</ul>", "</ul><a rel=next href=2>Next</a>", 1), ""},
		{"no results during maintenance", "<html><body><h1>Shop</h1><p>Our database is temporarily unavailable.</p><p>No results found.</p></body></html>", verify.NoRows},
		{"another currency", shop(0, 12, changed("$%[3]d", "€%[3]d")), verify.Unit},
		{"cut between rows", strings.TrimSuffix(shop(0, 5, card), "</ul></body></html>"), verify.HalfReceived},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if verdict := verdictAfter(t, cards, shop(0, 12, card), test.now); !hasKind(verdict, test.kind) {
				t.Errorf("got %+v, want %q", verdict.Doubts, test.kind)
			}
		})
	}
}

func TestWordsThatAPageAlwaysHadRaiseNothing(t *testing.T) {
	cards := &recipe.Recipe{Rows: &recipe.Rows{CSS: "li.card"}, Fields: []recipe.Field{{Name: "name", Type: schema.String, Locators: []recipe.Locator{{CSS: "b"}}}}}
	with := func(page, words string) string { return strings.Replace(page, "</ul>", "</ul>"+words, 1) }
	for words, now := range map[string]string{
		`<a rel=next href=/june>June</a>`:                  shop(0, 6, card),
		`<div class=form-fail>Something went wrong.</div>`: with(shop(0, 0, card), "<p>No results found.</p>"),
	} {
		if verdict := verdictAfter(t, cards, with(shop(0, 12, card), words), with(now, words)); len(verdict.Doubts) > 0 {
			t.Errorf("%s: got %+v", words, verdict.Doubts)
		}
	}
}

func TestANewTableWithRewordedHeadersIsNotPassedOver(t *testing.T) {
	table := func(headers string) string {
		return "<table><tr><th>" + headers + "<tr><td>Acme<td>Kent<td>4<td>Moved<tr><td>Erie<td>Lima<td>9<td>Shut</table>"
	}
	notices := &recipe.Recipe{
		Rows:   &recipe.Rows{Headers: []string{"Company", "City", "Workers", "Notes"}},
		Fields: []recipe.Field{{Name: "company", Type: schema.String, Locators: []recipe.Locator{{Column: "Company"}}}},
	}
	before := table("Company<th>City<th>Workers<th>Notes")
	for headers, doubts := range map[string]int{"Company Name<th>City<th>Workers Affected<th>Notes": 1, "School<th>City<th>Pupils<th>Notes": 0} {
		if verdict := verdictAfter(t, notices, before, table(headers)+before); len(verdict.Doubts) != doubts {
			t.Errorf("%s: got %+v", headers, verdict.Doubts)
		}
	}
}

func TestAPageOfOneRecord(t *testing.T) {
	product := &recipe.Recipe{Fields: []recipe.Field{
		{Name: "name", Type: schema.String, Locators: []recipe.Locator{{CSS: "h1"}}},
		{Name: "maker", Type: schema.String, Locators: []recipe.Locator{{Path: "html/body/p", Weak: true}}},
		{Name: "price", Type: schema.Float, Locators: []recipe.Locator{{Label: "Price"}, {CSS: ".cost"}}},
	}}
	const before = `<h1>Oak stool</h1><p>Acme Works</p><dl><dt>Price<dd>9</dl><u class=cost>9</u>`
	tests := []struct {
		name, now, kind string
		absent          int
	}{
		{"another record", `<h1>Ash bench</h1><p>Birch Mills</p><dl><dt>Price<dd>12</dl><u class=cost>12</u>`, "", 0},
		{"a labelled value is absent", `<h1>Ash bench</h1><p>Birch Mills</p><dl><dt>Price<dd></dl><u class=cost></u>`, "", 1},
		{"a value found by position is absent", `<h1>Ash bench</h1><dl><dt>Price<dd>12</dl><u class=cost>12</u>`, verify.Blank, 0},
		{"its places differ", `<h1>Ash bench</h1><p>Birch Mills</p><dl><dt>Price<dd>12</dl><u class=cost>15</u>`, verify.Disputed, 0},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if verdict := verdictAfter(t, product, before, test.now); !hasKind(verdict, test.kind) || len(verdict.Absent) != test.absent {
				t.Errorf("got %+v, want %q and %d absent", verdict, test.kind, test.absent)
			}
		})
	}
}

func TestAFieldThatMovedOrIsBorrowedIsNotAbsent(t *testing.T) {
	product := &recipe.Recipe{Fields: []recipe.Field{
		{Name: "name", Type: schema.String, Locators: []recipe.Locator{{CSS: "h1"}}},
		{Name: "maker", Type: schema.String, Locators: []recipe.Locator{{CSS: ".maker"}}},
		{Name: "code", Type: schema.String, Locators: []recipe.Locator{{Label: "Article"}}},
	}}
	const frame = `<main><h1>Oak stool</h1><p class=maker>Acme Works</p><dl><dt>Colour<dd>Brown%s</dl><section><h2>You may also like</h2><dl><dt>Colour<dd>Red%s</dl></section></main>`
	before := fmt.Sprintf(frame, "<dt>Article<dd>OS-4410", "")
	for name, test := range map[string]struct{ own, others, kind string }{
		"gone":                {"", "", ""},
		"under another label": {"<dt>Item<dd>OS-4410", "", verify.Blank},
		"only a teaser's":     {"", "<dt>Article<dd>AB-7781", verify.Drifted},
	} {
		if verdict := verdictAfter(t, product, before, fmt.Sprintf(frame, test.own, test.others)); !hasKind(verdict, test.kind) {
			t.Errorf("%s: got %+v, want %q", name, verdict.Doubts, test.kind)
		}
	}
}

func TestFiguresThatParseButMeanSomethingElse(t *testing.T) {
	list := func(values string) string {
		return "<html><body><ul><li><b>" + strings.ReplaceAll(values, " ", "</b><li><b>") + "</b></ul></body></html>"
	}
	tests := []struct {
		name              string
		as                schema.Type
		before, now, kind string
	}{
		{"new figures", schema.Int, "41000 52000 63000 74000", "43000 52500 61000 79000", ""},
		{"in thousands", schema.Int, "41000 52000 63000 74000", "41 52 63 74", verify.Unit},
		{"another multiplier", schema.Int, "$850K $910K $700K $640K", "$1.2M $1.4M $2M $3M", ""},
		{"words before the amount", schema.Float, "£4 £5 £6 £7", "Total:£9 Total:£11 Total:£13 Total:£15", ""},
		{"another measure", schema.Float, "4kg 5kg 6kg 7kg", "9lb 11lb 13lb 15lb", verify.Unit},
		{"new days", schema.Date, "03/14/2026 03/02/2026 04/05/2026 06/07/2026", "03/15/2026 03/04/2026 04/06/2026 06/08/2026", ""},
		{"day and month traded", schema.Date, "01/02/2026 03/02/2026 04/05/2026 06/07/2026", "02/01/2026 02/03/2026 05/04/2026 07/06/2026", verify.Spelling},
	}
	for _, test := range tests {
		field := recipe.Field{Name: "value", Type: test.as, Locators: []recipe.Locator{{CSS: "b"}}}
		if test.as == schema.Date {
			field.DateOrder = schema.MonthFirst
		}
		r := &recipe.Recipe{Rows: &recipe.Rows{CSS: "li"}, Fields: []recipe.Field{field}}
		if verdict := verdictAfter(t, r, list(test.before), list(test.now)); !hasKind(verdict, test.kind) {
			t.Errorf("%s: got %+v, want %q", test.name, verdict.Doubts, test.kind)
		}
	}
}

func TestAValueReadByPositionMustNotSlip(t *testing.T) {
	homes := &recipe.Recipe{Rows: &recipe.Rows{CSS: "li"}, Fields: []recipe.Field{{Name: "beds", Type: schema.Int, Locators: []recipe.Locator{{CSS: "span"}}}}}
	full := "<html><body><ul>" + strings.Repeat("<li><span>3 beds</span><span>2 baths</span><li><span>4 beds</span><span>1 bath</span>", 3) + "%s</ul></body></html>"
	for last, kind := range map[string]string{"<li><span>1 bed</span>": "", "<li><span>2 baths</span>": verify.Layout} {
		if verdict := verdictAfter(t, homes, fmt.Sprintf(full, ""), fmt.Sprintf(full, last)); !hasKind(verdict, kind) {
			t.Errorf("%s: got %+v, want %q", last, verdict.Doubts, kind)
		}
	}
}

func TestANewColumnIsMentionedOnce(t *testing.T) {
	towns := &recipe.Recipe{Rows: &recipe.Rows{Headers: []string{"Town"}}, Fields: []recipe.Field{{Name: "town", Type: schema.String, Locators: []recipe.Locator{{Column: "Town"}}}}}
	profile := &recipe.Profile{}
	verify.Remember(run(t, towns, `<table><tr><th>Town<tr><td>Kent</table>`), profile, nil)
	wider := run(t, towns, `<table><tr><th>Town<th>Union<tr><td>Kent<td>Yes</table>`)
	first := verify.Check(wider, profile, nil)
	verify.Remember(wider, profile, nil)
	if again := verify.Check(wider, profile, nil); len(first.Doubts) != 0 || len(first.Notes) != 1 || len(again.Notes) != 0 {
		t.Errorf("got %+v and then %+v", first, again)
	}
}
