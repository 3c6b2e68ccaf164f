package loop

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reweave/reweave/record"
)

// cards writes each notice by a pattern in which E, C and W in braces stand for its values. Every third row has the odd pattern.
func cards(first int, usual, odd string) string {
	var page strings.Builder
	for i, n := range notices(first, 9) {
		pattern := usual
		if odd != "" && i%3 == 1 {
			pattern = odd
		}
		page.WriteString(strings.NewReplacer("{E}", n.employer, "{C}", n.city, "{W}", fmt.Sprint(n.workers)).Replace(pattern))
	}
	return page.String()
}

func inSite(main string) string {
	return `<title>Notices</title><nav><a href="/">Home</a><a href="/help">Help</a></nav><main><h1>Notices</h1>` + main + `</main><footer><p>All rights reserved</p></footer></html>`
}

func taught(t *testing.T) *bench {
	n := notices(0, 1)[0]
	return newBench(t, "employer="+n.employer, "city="+n.city, fmt.Sprint("workers:int=", n.workers))
}

// expectNotices fails unless the result is validated and has these rows. Every third one lacks the field, if one is named.
func expectNotices(t *testing.T, result *record.Result, rows []notice, lacking string) {
	t.Helper()
	if result.Status != record.Validated || len(result.Records) != len(rows) {
		t.Fatalf("%s with %d records of %d: %s", result.Status, len(result.Records), len(rows), result.Reason)
	}
	for i, n := range rows {
		for name, want := range map[string]any{"employer": n.employer, "city": n.city, "workers": int64(n.workers)} {
			if name == lacking && i%3 == 1 {
				want = nil
			}
			if got := result.Records[i].Get(name); got != want {
				t.Errorf("record %d: %s is %v, want %v", i+1, name, got, want)
			}
		}
	}
}

const plainCard = `<div class="notice"><h3 class="employer"><a href="/notices/{W}">{E}</a></h3><p class="city">{C}</p><span class="jobs">{W}</span></div>`

func TestWhatJoinsARowDoesNotBecomeItsValue(t *testing.T) {
	for name, change := range map[string][2]string{
		"a badge in the title":   {"</a>", `</a> <span class="badge">New</span>`},
		"a like number before":   {`<span class="jobs">`, `<span class="jobs jobs--part-time">7</span> <span class="jobs">`},
		"a like number in a box": {`<span class="jobs">`, `<div class="earlier"><span class="jobs">7</span></div><span class="jobs">`},
	} {
		t.Run(name, func(t *testing.T) {
			b := taught(t)
			b.expect("/1", inSite(cards(0, plainCard, "")), "validated learned 1")
			expectNotices(t, b.read("/2", inSite(cards(50, plainCard, strings.Replace(plainCard, change[0], change[1], 1)))), notices(50, 9), "")
		})
	}
}

func TestAnAbsentValueIsNotTakenFromItsNeighbour(t *testing.T) {
	for name, test := range map[string]struct{ card, optional, field string }{
		"icons": {
			`<div class="n"><h3>{E}</h3><ul><li><i class="fa fa-users"></i> {W}</li><li><i class="fa fa-pin"></i> {C}</li><li><i class="fa fa-clock"></i> Open daily</li></ul></div>`,
			`<li><i class="fa fa-pin"></i> {C}</li>`, "city",
		},
		"units": {
			`<div class="n"><h3>{E}</h3><p class="city">{C}</p><ul class="facts"><li>2026</li><li>{W} staff</li><li>4 sites</li></ul></div>`,
			`<li>{W} staff</li>`, "workers",
		},
		"the same class in a reply": {
			`<div class="n"><h3>{E}</h3><b>{W}</b><p class="place">{C}</p><div class="reply"><p class="place">Columbus</p></div></div>`,
			`<p class="place">{C}</p>`, "city",
		},
	} {
		t.Run(name, func(t *testing.T) {
			gapped := func(first int) string {
				return inSite(cards(first, test.card, strings.Replace(test.card, test.optional, "", 1)))
			}
			expectNotices(t, taught(t).read("/1", gapped(0)), notices(0, 9), test.field)

			b := taught(t)
			b.expect("/1", inSite(cards(0, test.card, "")), "validated learned 1")
			if result := b.read("/2", gapped(50)); result.Status == record.Validated {
				expectNotices(t, result, notices(50, 9), test.field)
			}
		})
	}
}

func TestALeadEntryIsARecord(t *testing.T) {
	led := func(first int) string {
		lead, rest, _ := strings.Cut(cards(first, plainCard, ""), "</div>")
		return inSite(strings.NewReplacer(`"notice"`, `"top"`, "h3", "h2").Replace(lead) + `</div><div class="grid">` + rest + `</div>`)
	}
	expectNotices(t, taught(t).read("/1", led(0)), notices(0, 9), "")

	b := taught(t)
	b.expect("/1", inSite(`<div class="grid">`+cards(0, plainCard, "")+`</div>`), "validated learned 1")
	if result := b.read("/2", led(50)); result.Status != record.NeedsReview || len(result.Records) != 9 {
		t.Errorf("%s with %d records", result.Status, len(result.Records))
	}
}

func TestAnotherListIsNotAppended(t *testing.T) {
	list := func(first int) string { return `<div class="grid">` + cards(first, plainCard, "") + `</div>` }
	b := taught(t)
	b.expect("/1", inSite(list(0)), "validated learned 1")
	if result := b.read("/2", inSite(`<p>No results found.</p><h2>You may also like</h2>`+list(80))); result.Status == record.Validated && len(result.Records) > 0 {
		t.Error("suggestions were validated")
	}
	expectNotices(t, b.read("/3", inSite(list(50)+`<section><h2>Recently viewed</h2>`+list(80)+`</section>`)), notices(50, 9), "")

	table := func(heading string, first int) string {
		return "<h2>" + heading + "</h2><table><tr><th>Employer<th>City<th>Workers" + cards(first, "<tr><td>{E}<td>{C}<td>{W}", "") + "</table>"
	}
	b = newBench(t)
	b.expect("/", inSite(table("Open notices", 0)), "validated learned 1")
	b.expect("/", inSite(table("Open notices", 0)+table("March", 50)), "validated reused 1")
	b.expect("/", inSite(table("Open notices", 0)+table("Withdrawn notices", 50)), "needs_review reused 1")
}

func TestOrdinaryVariationIsNoRot(t *testing.T) {
	const (
		plain   = `<div><h3><a href="/notices/{W}">{E}</a></h3><p>{C}</p><span>{W}</span></div>`
		colours = `<div><h3>{E}</h3><p>{C}</p><span class="css-1x9k2ab">{W}</span><span class="css-7hq3z0p">7</span></div>`
		columns = `<div class="row"><div class="col"><h3>{E}</h3><p class="city">{C}</p><p class="jobs">{W}</p></div><div class="col"><h3>Hours</h3><p>Weekdays</p><p>Saturdays</p></div></div>`
		icons   = `<div><h3>{E}</h3><ul><li><i class="fa fa-pin"></i> {C}<li><i class="fa fa-users"></i> {W}</ul></div>`
		terms   = `<div><h3>{E}</h3><dl><dt>City<dd class="city">{C}<dt>Workers<dd class="workers">{W}</dl></div>`
	)
	list := func(first int, usual, odd string) string {
		return `<div class="list">` + cards(first, usual, odd) + `</div>`
	}
	traded := strings.NewReplacer("css-1x9k2ab", "css-7hq3z0p", "css-7hq3z0p", "css-1x9k2ab").Replace(colours)
	for name, pages := range map[string][2]string{
		"a notice that is built as a row":   {list(0, plain, ""), `<div><h3><a href="/hours">Closed today</a></h3><p>All offices</p><span>24</span></div>` + list(50, plain, "")},
		"a featured row that is listed too": {list(0, plainCard, ""), `<section>` + strings.SplitAfter(cards(51, plainCard, ""), "</div>")[0][len(`<div class="notice">`):] + `</section>` + list(50, plainCard, "")},
		"a second column of other things":   {list(0, columns, ""), list(50, columns, "")},
		"the only list in a sidebar":        {list(0, plain, ""), "<aside>" + list(50, plain, "") + "</aside>"},
		"hashed colours":                    {list(0, colours, ""), list(50, colours, traded)},
		"another icon":                      {list(0, icons, ""), list(50, icons, strings.Replace(icons, "fa-pin", "fa-video", 1))},
		"terms that vary":                   {list(0, terms, strings.Replace(terms, "City", "Town", 1)), list(50, terms, strings.Replace(terms, "City", "Town", 1))},
		"a list of past things":             {"<h2>Notices</h2>" + list(0, plain, ""), "<h2>Archived notices</h2>" + list(50, plain, "")},
	} {
		t.Run(name, func(t *testing.T) {
			b := taught(t)
			expectNotices(t, b.read("/1", inSite(pages[0])), notices(0, 9), "")
			expectNotices(t, b.expect("/2", inSite(pages[1]), "validated reused 1"), notices(50, 9), "")
		})
	}
}

func TestBadgesMayBeTheValue(t *testing.T) {
	const row = `<tr><td>{E}<td><span class="badge">Closure</span>`
	table := func(first int, odd string) string {
		return inSite("<table><tr><th>Employer<th>Kind" + cards(first, row, odd) + "</table>")
	}
	b := newBench(t, "employer", "kind")
	b.expect("/1", table(0, strings.Replace(row, "Closure", "Layoff", 1)), "validated learned 1")
	if kind := b.expect("/2", table(50, row+` <span class="badge">Updated</span>`), "validated reused 1").Records[1].Get("kind"); kind != "Closure Updated" {
		t.Errorf("got %q", kind)
	}
}

func TestWhatATemplateAlwaysHadIsNoDoubt(t *testing.T) {
	card := strings.Replace(plainCard, "{C}", `<span class="label">New</span> {C}`, 1)
	page := func(first int) string { return inSite("<aside>" + cards(first, card, "") + "</aside>") }
	b, n := taught(t), notices(0, 1)[0]
	b.want("employer="+n.employer, "city=New "+n.city)
	b.expect("/1", page(0), "validated learned 1")
	b.expectValue(b.expect("/2", page(50), "validated reused 1"), "city", "New "+notices(50, 1)[0].city)
}

func TestTheseChangesAreHeld(t *testing.T) {
	table := func(header string, first int) string {
		return inSite("<table><tr><th>Employer<th>" + header + cards(first, "<tr><td>{E}<td>{W}", "") + "</table>")
	}
	data := func(first int, price string) string {
		return "[" + strings.TrimSuffix(cards(first, `{"name":"{E}","price":`+price+`},`, ""), ",") + "]"
	}
	thing := func(name, facts string) string {
		teaser := `<li><a href="/p"><h2>Oak Stool</h2><span class="price">$31.00</span></a></li>`
		return `<title>Shop</title><main><div><h1>` + name + `</h1>` + facts + `<p>SKU: <span class="sku">KT-40` + name[:1] + `</span></p><p>Brand: <a href="/b">Meadow</a></p></div>` +
			`<section class="related"><h2>Related products</h2><ul>` + teaser + teaser + `</ul></section></main>`
	}
	const lines = `<div class="n"><h3>{E}</h3><p class="facts">{C}<br>Room {W}<br>Since 1990</p></div>`
	const chips = `<div class="n"><h3>{E}</h3><ul><li>{C}, OH<li>Full time</ul></div>`
	first := notices(0, 1)[0]
	for name, test := range map[string]struct {
		fields        []string
		before, after string
	}{
		"a unit in brackets": {[]string{"employer", "area:int"}, table("Area (sq mi)", 0), table("Area (km²)", 50)},
		"a variant of the class in one row": {
			[]string{"employer", "city", "workers:int"}, inSite(cards(0, plainCard, "")), inSite(strings.Replace(cards(50, plainCard, ""), `"city"`, `"city-capital"`, 1)),
		},
		"cents": {[]string{"name", "price:float"}, data(0, "{W}.95"), data(50, "{W}95")},
		"a renamed id beside a vendor's": {
			[]string{"name", "id:int"}, data(0, `5,"id":{W},"vendor":{"id":7{W}}`), data(50, `5,"productId":{W},"vendor":{"id":7{W}}`),
		},
		"rows that wait for a script": {
			[]string{"employer", "city"}, inSite(cards(0, plainCard, "")),
			inSite(cards(50, plainCard, "") + strings.NewReplacer("{E}", "Loading…", "{C}", "Loading…", "{W}", "0").Replace(plainCard)),
		},
		"a line that moves up": {
			[]string{"employer=" + first.employer, "city=" + first.city}, inSite(cards(0, lines, "")), inSite(cards(50, lines, strings.Replace(lines, "{C}<br>", "", 1))),
		},
		"a chip before the place": {
			[]string{"employer=" + first.employer, "place=" + first.city + ", OH"}, inSite(cards(0, chips, "")), inSite(cards(50, chips, strings.Replace(chips, "<li>", "<li>Featured<li>", 1))),
		},
		"a price that only related products have": {
			[]string{"name=Birch Lamp", "price:float=57", "sku=KT-40B", "brand=Meadow"}, thing("Birch Lamp", `<p class="price">$57.00</p>`), thing("Cedar Desk", ""),
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, test.fields...)
			b.expect("/1", test.before, "validated learned 1")
			if result := b.read("/2", test.after); result.Status != record.NeedsReview {
				t.Errorf("%s: %v", result.Status, result.Records)
			}
		})
	}
}

func TestOneOfTwoAuthorsIsNotValidated(t *testing.T) {
	story := func(title, by string) string {
		return "<title>News</title><main><h1>" + title + `</h1><p class="byline">By ` + by + `</p><time>2026-05-04</time><p>The works will close in the autumn.</p></main>`
	}
	b := newBench(t, "headline=Mill to close", "author=Ada Marsh", "published:date=2026-05-04")
	b.expect("/1", story("Mill to close", `<a rel="author">Ada Marsh</a>`), "validated learned 1")
	result := b.read("/2", story("Dairy to close", `<a rel="author">Ben Ortiz</a> and <a rel="author">Cleo Vance</a>`))
	if author := result.Records[0].Get("author"); result.Status == record.Validated && author != "Ben Ortiz and Cleo Vance" {
		t.Errorf("validated %q", author)
	}
}

func TestAValueThatBecomesAnObjectIsFollowed(t *testing.T) {
	data := func(first int, price string) string {
		return "[" + strings.TrimSuffix(cards(first, `{"name":"{E}","town":"{C}","price":`+price+`},`, ""), ",") + "]"
	}
	b := newBench(t, "name", "town", "price:float")
	b.expect("/1", data(0, "{W}.5"), "validated learned 1")
	b.expectValue(b.expect("/2", data(50, `{"amount":{W}.5,"currency":"USD"}`), "validated healed 2"), "price", float64(notices(50, 1)[0].workers)+0.5)
}

func TestTeamsMayTradeRolesInNewMatches(t *testing.T) {
	round := func(homes, aways string) string {
		page := "<table><tr><th>Home team<th>Away team"
		for i, home := range strings.Fields(homes) {
			page += "<tr><td>" + home + "<td>" + strings.Fields(aways)[i]
		}
		return inSite(page + "</table>")
	}
	const east, west = "Akron Canton Kent Lorain", "Dayton Lima Marion Toledo"
	b := newBench(t, "home_team", "away_team")
	b.expect("/round", round(east, west), "validated learned 1")
	b.expect("/round", round(west, east), "needs_review reused 1")
	b.expect("/round", round(west, "Canton Kent Lorain Akron"), "validated reused 1")
}

func TestTheFirstOfSeveralParagraphsOrGroupsIsNotTheWhole(t *testing.T) {
	const one = `<div class="post"><h3>{E}</h3><div class="body"><p>The plant in {C} will close.</p></div></div>`
	first := notices(0, 1)[0]
	b := newBench(t, "employer="+first.employer, "text=The plant in "+first.city+" will close.")
	b.expect("/1", inSite(cards(0, one, "")), "validated learned 1")
	result := b.read("/2", inSite(cards(50, one, strings.Replace(one, "</p>", "</p><p>Talks go on.</p>", 1))))
	if text, _ := result.Records[1].Get("text").(string); result.Status != record.NeedsReview || !strings.HasSuffix(text, "close. Talks go on.") {
		t.Errorf("%s: %q", result.Status, text)
	}

	dish := func(name string, groups ...string) string {
		page := "<h1>" + name + `</h1><div class="ingredients"><h2>Ingredients</h2>`
		for _, group := range groups {
			page += `<div class="group"><ul><li>` + strings.ReplaceAll(group, ",", "<li>") + "</ul></div>"
		}
		return "<title>Cakes</title><main>" + page + "</div><h2>Method</h2><p>Mix it all, and bake it.</p></main>"
	}
	b = newBench(t, "title", "ingredients:strings")
	b.expect("/1", dish("Lemon Cake", "200 g flour,90 g sugar,2 lemons,3 eggs,80 g butter"), "validated learned 1")
	result = b.read("/2", dish("Plum Cake", "250 g flour,70 g honey,2 eggs", "8 plums,40 g almonds,1 cup cream"))
	if items, _ := result.Records[0].Get("ingredients").([]string); len(items) != 6 {
		t.Errorf("%s: %q", result.Status, items)
	}
}
