package learn_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
)

const (
	factSheet = `<title>Lorain</title><h1>Lorain</h1><table><tr><th>Mayor<td>Ann Reed<tr><th colspan=2>Area<tr><th>Total<td>61.5 km²<tr><th>Land<td>58 km²` +
		`<tr><th colspan=2>Population (2021)<tr><th>Total<td>65,211<tr><th>Density<td>1,060/km²</table>` +
		`<p>The town lies on the lake, at the mouth of a river. It grew up around its shipyards and its steel mill, and is now known for its lighthouse and its summer festival.</p>`
	post     = `<article><h2>$name</h2><time class="published updated">May 1$n, 2026</time></article>`
	lakeMill = "6 {name:Lakeside Paper Mill,"
)

func TestChoosingByName(t *testing.T) {
	edited := each(0, 1, post) + each(1, 2, `<article><h2>$name</h2><time class=published>May 1$n, 2026</time> <time class=updated>June 20, 2026</time></article>`) + each(2, 6, post)
	const (
		thread = `<li><h3>$name</h3><p><span><i>$n points</i> by <a class=user href=/u>$town</a> <i><a href=/t>1$n hours ago</a></i> | <a href=/h>hide</a> | <a href=/c>$jobs comments</a></span></p>`
		offer  = `<li><h3>$name</h3><div class=price-box><span><span><span><span class=price>$$jobs.00</span></span></span></span></div>`
		firm   = `<div class=firm><h3>$name</h3><i class=city>$town</i><p><a href="https://f$n.test/">Website</a> <a href="https://maps.test/?q=$n">Directions</a></p></div>`
		item   = `<div class=item><h3>$name</h3><span class=price>$$jobs.50</span><button>Add</button></div>`
		phone  = `<li><i class="icon-phone"></i> 020 7946 010$n`
		entry  = `<div class=firm><h3>$name</h3><p class=city>$town</p><ul><li><i class="icon-pin"></i> $n Main St` + phone + `<li><i class="icon-clock"></i> 0900 1700</ul></div>`
		story  = `<article><h3>$name</h3><p class=byline><a href=/a>Ann $town</a></p></article>`
		vendor = `{"id":$n,"name":"$name","vendor":{"id":7$n,"city":"$town"}},`
	)
	vendors := `[` + strings.TrimSuffix(all(vendor), ",") + `]`
	tests := []sureCase{
		{"a class of fillers names no field", all(`<div class=row><h3>$name</h3><span class=item-value>$n</span> <span class=staff>$jobs</span></div>`), "name;workers:int", lakeMill + "workers:1250}"},
		{"the year in a label", factSheet, "name;population:int;mayor", "1 {name:Lorain,population:65211,mayor:Ann Reed}"},
		{"an example in a section of a fact sheet", factSheet, "name=Lorain;population:int=65211;area:float=61.5;mayor=Ann Reed", "1 {name:Lorain,population:65211,area:61.5,mayor:Ann Reed}"},
		{"a counter beside the title", all(`<article><h3 class=title><span>$n. </span><a href=/$n>$name</a></h3><p class=city>$town</p></article>`), "name;city", lakeMill + "city:Lorain}"},
		{"a counter within the title", all(`<article><h3 class=title>$n. $name</h3><p class=city>$town</p></article>`), "name;city", lakeMill + "city:Lorain}"},
		{"a link in a dated line", `<ul>` + all(`<li>May 1$n, 2026 – <a href=/$n.pdf>Board Meeting</a> (PDF, $n0 KB)`) + strings.ReplaceAll(all(`<li>June 1$n, 2026 – <a href=/j$n.pdf>Hearing</a> (PDF, $n5 KB)`), "KB", "kB") + `</ul>`,
			"title;date:date", "12 {title:Board Meeting,date:2026-05-12}"},
		{"a count that some rows lack", `<ul>` + each(0, 2, strings.Replace(thread, "$jobs comments", "discuss", 1)) + each(2, 6, thread) + all(thread) + `</ul>`, "name;user;comments:int", "12 {name:Lakeside Paper Mill,user:Lorain,comments:null}"},
		{"a former price in the price's place", each(0, 2, strings.Replace(item, `<span class=price>`, `<span class="price price--was">Was $200.00</span> <span class=price>Now `, 1)) + each(2, 6, item) + all(item), "name;price:float", "12 {name:Lakeside Paper Mill,price:1250.5}"},
		{"another icon in one row", each(0, 1, entry) + each(1, 2, strings.Replace(entry, phone, "", 1)) + each(2, 6, entry), "name;city;phone", lakeMill + "city:Lorain,phone:null}"},
		{"a label before the first of many", `<title>Soup</title><h1>Soup</h1><p><span>Method</span> <time>9 min</time></p><ol><li itemprop=recipeInstructions>Chop the leeks finely.<li itemprop=recipeInstructions>Boil them in the stock.</ol><div>` +
			strings.Repeat(all(`<p><b>$town</b> <time>May 1$n, 2026</time></p>`), 3) + `</div>`, "title;instructions:strings", "1 {title:Soup,instructions:[Chop the leeks finely.,Boil them in the stock.]}"},
		{"cards under an introduction", `<title>Notices</title><h1>Notices</h1><p class=summary>What has closed.</p><div>` + all(`<article><h3>$name</h3><p>The works in $town will close for good at the end of the year, as its owners have told the staff.</p></article>`) + `</div>`,
			"name;summary", lakeMill + "summary:The works in Lorain will close for good at the end of the year, as its owners have told the staff.}"},
		{"one author in the example, and two in another row", each(0, 1, story) + each(1, 2, strings.Replace(story, "</a>", "</a> and <a href=/b>Bo Lund</a>", 1)) + each(2, 6, story),
			"name=Akron Tool Works;author=Ann Akron", lakeMill + "author:Ann Lorain and Bo Lund}"},
		{"an example that is the headline and a teaser", `<title>Akron Tool Works</title><h1>Akron Tool Works</h1><p class=city>Akron</p><h2>In this county</h2><ul>` + all(`<li><a href=/$n>$name</a> <i class=city>$town</i>`) + `</ul>`,
			"name=Akron Tool Works;city=Akron", "1 {name:Akron Tool Works,city:Akron}"},
		{"a record's own key", vendors, "name;id:int", lakeMill + "id:2}"},
		{"a nested thing's key", vendors, "name;vendor_id:int", lakeMill + "vendor_id:72}"},
		{"published, not updated", edited, "name;date:date", lakeMill + "date:2026-05-12}"},
		{"published, by an example that is both", edited, "name=Akron Tool Works;date:date=2026-05-11", lakeMill + "date:2026-05-12}"},
		{"updated, not published", edited, "name;updated:date", lakeMill + "updated:2026-06-20}"},
		{"a quote's last price", `<table><tr><th>Name<th>Last Price<th>Volume` + all(`<tr><td>$name<td>$n.25<td>$jobs`), "name;price:float", lakeMill + "price:2.25}"},
		{"a long header", `<table><tr><th>Name<th>Stated Plant Site Closure Reason Description` + each(0, 3, `<tr><td>$name<td>Flooded site`) + each(3, 6, `<tr><td>$name<td>Lost contract`), "name;reason", lakeMill + "reason:Flooded site}"},
		{"headers of one letter", `<table><tr><th>Team<th>Pld<th>W<th>D<th>L` + all(`<tr><td>$town<td>3$n<td>2$n<td>$n<td>1$n`), "team;played:int;wins:int;lost:int", "6 {team:Lorain,played:32,wins:22,lost:12}"},
		{"a website among other links", each(0, 5, firm) + each(5, 6, strings.Replace(firm, `<a href="https://f$n.test/">Website</a>`, "", 1)), "name;city;website:url", lakeMill + "city:Lorain,website:https://f2.test/}"},
		{"a labelled value and a cut of it", `<title>Welder</title><h1>Welder</h1><dl><div><dt>Salary<dd>£31,000 a year</div><div><dt>Hours<dd>Full time</div></dl><aside><p>Salary: £20,500 a year</p></aside>`,
			"title;salary", "1 {title:Welder,salary:£31,000 a year}"},
		{"a match's score", all(`<li><b class=team>$town</b> <span class=score>$n - 1</span>`), "team;score", "6 {team:Lorain,score:2 - 1}"},
		{"a venue's name, not its address", all(`<article><h3>$name</h3><p class=venue><span class=venue-name>$town Hall</span> <span class=venue-address>$n Main St, $town</span></p></article>`), "name;venue", lakeMill + "venue:Lorain Hall}"},
		{"numbers named by their icons", all(`<li><h3>$name</h3><a href=/s><svg aria-label=star></svg> 40$n</a> <a href=/w><svg aria-label=fork></svg> $jobs</a>`), "name;stars:int;forks:int", lakeMill + "stars:402,forks:1250}"},
		{"a rating and its scale", all(`<li><h3>$name</h3><i>4.$n out of 5 stars</i> <a href="/p#reviews">$jobs</a>`), "name;rating:float;reviews:int", lakeMill + "rating:4.2,reviews:1250}"},
		{"a price in pieces", all(`<li><h3>$name</h3><p><span>$</span><span>$jobs.</span><span>9$n</span></p>`), "name;price:float", lakeMill + "price:1250.92}"},
		{"a former price deep in wrappers", each(0, 1, offer) + each(1, 2, `<li><h3>$name</h3><div class=price-box><span class=old-price><span><span><span class=price>$9.00</span></span></span></span>`+
			`<span><span><span><span class=price>$7.00</span></span></span></span></div>`) + each(2, 6, offer), "name=Akron Tool Works;price:float=40", lakeMill + "price:7}"},
		{"headings that start with the field's name", `<h2>Judge Ann Reed</h2><table><tr><th>Name<th>City` + each(0, 3, `<tr><td>$name<td>$town`) + `</table><h2>Judge Bo Lund</h2><table><tr><th>Name<th>City` + each(3, 6, `<tr><td>$name<td>$town`) + `</table>`,
			"name;judge", lakeMill + "judge:Judge Ann Reed}"},
		{"cards under a headline", `<title>Mills</title><h1>Mills</h1><p><time>June 2, 2026</time></p><div>` + all(`<article><h3>$name</h3><time>May 1$n, 2026</time></article>`) + `</div>`, "name;date:date", lakeMill + "date:2026-05-12}"},
	}
	expectSure(t, tests)
}

func TestDoubtingAName(t *testing.T) {
	const (
		played = `<li class=match><b class=team>$name</b> <span class=score>$n - 1</span> <i class=city>$town</i>`
	)
	unplayed := strings.NewReplacer(`<span class=score>$n - 1</span>`, `<time>15:00</time>`, "$name", "$town Reserves").Replace(played)
	tests := []struct{ name, body, fields, kind string }{
		{"a listing of one", `<title>Shop</title><h1>Shop</h1><ul><li><a href=/p/1><h2 class=product-title>Oak stool</h2><span class=price>$39.90</span></a></ul>`, "name;price:float", learn.RivalColumn},
		{"a row that is named as the field is", all(`<div class=quote><span>“$name will stay open.”</span> <small class=author>Ann $town</small></div>`), "quote;author", ""},
		{"two names after a byline's word", all(`<article><h3>$name</h3><p class=byline>by <a href=/a>Ann $town</a> and <a href=/b>Bo Lund$n</a></p></article>`), "name;author", ""},
		{"a second date in one line", `<ul>` + each(0, 3, `<li>May 1$n, 2026 – <a href=/$n>$name</a>`) + `<li>May 20, 2026 – <a href=/x>Stark Brick Yard</a> (was on May 2, 2026)` + all(`<li>June 1$n, 2026 – <a href=/j$n>$town</a>`) + `</ul>`, "title;date:date", learn.RivalColumn},
		{"days of which some have no results yet", `<h3>May 3, 2026</h3><ul>` + each(0, 3, played) + `</ul><h3>May 4, 2026</h3><ul>` + each(3, 4, played) + `</ul><h3>May 14, 2026</h3><ul>` +
			each(0, 4, unplayed) + `</ul><h3>May 15, 2026</h3><ul>` + each(4, 6, unplayed) + `</ul>`, "date:date=2026-05-03;team=Akron Tool Works;score=1 - 1;city=Akron", verify.RowsLost},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p, err := learn.Propose(parsed(t, test.body), learn.Task{Schema: asked(test.fields)})
			if err != nil {
				t.Fatal(err)
			}
			if len(p.Doubts) == 0 || test.kind != "" && !slices.Contains(kinds(p.Doubts), test.kind) {
				t.Errorf("got %s with doubts %+v, want one of kind %q", summary(p.Reading, p.Fields), p.Doubts, test.kind)
			}
		})
	}
}

func TestFieldsOfOnePoolAreNotToldApartByTheirValues(t *testing.T) {
	matches := func(form string, pairs ...[2]int) (page string) {
		for _, pair := range pairs {
			page += strings.NewReplacer("$home", firms[pair[0]][0], "$away", firms[pair[1]][0]).Replace(form)
		}
		return page
	}
	before := parsed(t, `<ul>`+matches(`<li class=match><span class=home>$home</span> v <span class=away>$away</span>`, [2]int{0, 3}, [2]int{1, 4}, [2]int{2, 5}, [2]int{0, 4}))
	after := parsed(t, `<main>`+matches(`<div><b>$home</b> <b>$away</b></div>`, [2]int{3, 0}, [2]int{4, 1}, [2]int{5, 2}, [2]int{0, 5}))
	wanted := asked("home;away")
	old, err := learn.Propose(before, learn.Task{Schema: wanted})
	if err != nil {
		t.Fatal(err)
	}
	profile, history := &recipe.Profile{}, &recipe.History{}
	verify.Remember(old.Reading, profile, history)
	p, err := learn.Propose(after, learn.Task{Schema: wanted, Old: old.Recipe, Profile: profile, History: history})
	if err != nil || !slices.Contains(kinds(p.Doubts), learn.RivalColumn) {
		t.Errorf("got %+v, %v; want a rival", p, err)
	}
}
