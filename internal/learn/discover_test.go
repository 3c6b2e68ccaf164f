package learn_test

import (
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/learn"
)

const (
	sentence = `The works will close in the spring, and the town has asked the state for help.`
	teaser   = `<div class=tile><h3><a href=/$n>$name</a></h3><span class=city>$town</span></div>`
	stoolTop = `<title>Oak stool</title><h1>Oak stool</h1>`
	news     = `<title>Mill to close</title><h1>Mill to close</h1>`
)

var (
	story     = `<div class=story>` + strings.Repeat(`<p>`+sentence+`</p>`, 3) + `</div>`
	storyRead = `paragraphs:[` + sentence + `,` + sentence + `,` + sentence + `]`
)

func discovered(t *testing.T, body string) (string, *learn.Proposal) {
	t.Helper()
	p, err := learn.Propose(parsed(t, body), learn.Task{})
	if err != nil {
		t.Fatal(err)
	}
	return summary(p.Reading, p.Fields), p
}

func TestDiscoveryOfASubject(t *testing.T) {
	tests := []struct{ name, body, want string }{
		{"a product above related ones", stoolTop + `<p class=price>$30.50</p><p>Maker: Acme</p><p>Wood: Oak</p><section><h2>Related products</h2>` + all(teaser) + `</section>`,
			"1 {title:Oak stool,price:30.5,maker:Acme,wood:Oak}"},
		{"a text beside teasers", `<main>` + news + story + `</main><aside>` + all(teaser) + `</aside>`, "1 {title:Mill to close," + storyRead + "}"},
		{"paragraphs are no records", news + story, "1 {title:Mill to close," + storyRead + "}"},
		{"a product in microdata, above its reviews", `<div itemscope itemtype="https://schema.org/Product">` + stoolTop + `<meta itemprop=sku content=S-1><p>` + strings.Repeat(sentence, 3) + `</p>` +
			`<div itemprop=offers itemscope itemtype="https://schema.org/Offer"><meta itemprop=price content=30.50></div>` + all(teaser) + `</div>`,
			"1 {title:Oak stool,sku:S-1,offers_price:30.5}"},
		{"labels that the teasers have too", `<main><h1>Welder</h1><dl><dt>Location<dd>Erie<dt>Salary<dd>$900 a week</dl></main><aside>` +
			all(`<div><a href=/$n>$name</a><p>Location: $town</p><p>Salary: $$jobs a week</p></div>`) + `</aside>`, "1 {title:Welder,location:Erie,salary:$900 a week}"},
		{"a box of facts with sections", `<h1>Kent</h1><table><tr><th>Country<td>United States<tr><th colspan=2>Government<tr><th>Mayor<td>Ann Lee<tr><th colspan=2>Land<tr><th>Elevation<td>820 ft<tr><th>Founded<td>1805</table>`,
			"1 {title:Kent,country:United States,mayor:Ann Lee,elevation:820 ft,founded:1805}"},
		{"lists under headings", `<h1>Oat cake</h1><p>Serves: 4</p><p>Time: 1 hour</p><h2>Ingredients</h2><ul><li>Oats<li>Honey</ul><h2>Method</h2><ol><li>Stir<li>Bake</ol>`,
			"1 {title:Oat cake,serves:4,time:1 hour,ingredients:[Oats,Honey],method:[Stir,Bake]}"},
		{"a list that goes on under a subheading is not cut short", `<h1>Oat cake</h1><p>Serves: 4</p><p>Time: 1 hour</p><h2>Ingredients</h2><ul><li>Oats<li>Honey</ul><h3>For the icing</h3><ul><li>Sugar</ul>`,
			"1 {title:Oat cake,serves:4,time:1 hour}"},
		{"an article beside the site's analytics", `<script type="application/ld+json">[{"@type":"NewsArticle","headline":"Mill to close","articleSection":"Ohio","genre":"News"},{"@type":"Dataset","name":"tags"}]</script>` + news,
			"1 {headline:Mill to close,article_section:Ohio,genre:News}"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got, p := discovered(t, test.body); got != test.want || len(p.Doubts) > 0 {
				t.Errorf("got %s with doubts %+v, want %s", got, p.Doubts, test.want)
			}
		})
	}
}

func TestDiscoveryOfAListing(t *testing.T) {
	const (
		match = `<li class=match><span class=team>$name</span> <span class=city>$town</span>`
		rows  = `<tr><td>$name<td>$town`
		job   = `<li class=job><h3><a href=/$n>$name</a></h3><p class=city>$town</p>`
		card  = `<div class=card><h3><a href=/$n>$name</a></h3><p>City: $town</p></div>`
		once  = `<p><a><time class="published updated">May $n, 2026</time></a></p>`
		twice = `<p><a><time class=published>May $n, 2026</time><time class=updated>September $n, 2026</time></a></p>`
		found = "6 {title:Lakeside Paper Mill,url:https://s.test/2,city:Lorain"
	)
	tests := []struct{ name, body, want string }{
		{"records of two table rows", `<table>` + all(`<tr class=entry><td class=title><a href=/$n>$name</a><tr><td class=details><span class=city>$town</span> <span class=score>$jobs points</span> <span class=age>$n days ago</span>`),
			found + ",score:1,250 points,age:2 days ago}"},
		{"an invitation among the records", `<ul>` + each(0, 3, job) + `<li class=alert><h3>Get jobs by email</h3><p class=city>Anywhere</p><button>Subscribe</button>` + each(3, 6, job), found + "}"},
		{"days above the rows", `<h3>Sunday 3 May 2026</h3><ul>` + each(0, 3, match) + `</ul><h3>Monday 4 May 2026</h3><ul>` + each(3, 6, match), "6 {team:Lakeside Paper Mill,city:Lorain,date:2026-05-03}"},
		{"a heading above each table", `<h2>Open</h2><table><tr><th>Firm<th>City` + each(0, 3, rows) + `</table><h2>Closed</h2><table><tr><th>Firm<th>City` + each(3, 6, rows), "6 {firm:Lakeside Paper Mill,city:Lorain,section:Open}"},
		{"groups of one size are no records", `<h2>North</h2>` + each(0, 2, card) + `<h2>South</h2>` + each(2, 4, card) + `<h2>West</h2>` + each(4, 6, card), found + ",section:North}"},
		{"one heading above all rows says nothing", `<h2>Open</h2><table><tr><th>Firm<th>City` + all(rows), "6 {firm:Lakeside Paper Mill,city:Lorain}"},
		{"values before their terms", all(`<article><h2>$name</h2><dl><dd>$town<dt>Seat</dl><dl><dd>$n<dt>Sites</dl></article>`), "6 {title:Lakeside Paper Mill,seat:Lorain,sites:2}"},
		{"a name in a link of class url", all(`<article><h2>$name</h2><span class=author><a class="url fn" href=/$n>$town</a></span></article>`), "6 {title:Lakeside Paper Mill,author:Lorain,url:https://s.test/2}"},
		{"a rating in stars", all(job + `<div class=stars aria-label="$n out of 6"></div>`), found + ",rating:2 out of 6}"},
		{"a price that few rows have", each(0, 2, job+`<b class=price>$$n.50</b>`) + each(2, 6, job), found + ",price:2.5}"},
		{"a date without its year", all(job + `<time datetime="2026-05-0$n">May $n</time>`), found + ",text:May 2,datetime:2026-05-02}"},
		{"a date among other words", `<ul>` + all(`<li>May $n, 2026 – <a href=/$n>$name</a> (PDF, $jobs KB)`), "6 {text:May 2, 2026 – (PDF, 1,250 KB),date:2026-05-02,title:Lakeside Paper Mill,url:https://s.test/2}"},
		{"a second date in some rows", each(0, 1, job+once) + each(1, 3, job+twice) + each(3, 6, job+once), found + ",published:2026-05-02}"},
		{"paragraphs that each start with a name", `<h1>Notices</h1>` + all(`<p><a href=/$n>$name</a> $town. `+sentence+`</p>`), "6 {text:Lorain. " + sentence + ",title:Lakeside Paper Mill,url:https://s.test/2}"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got, p := discovered(t, test.body); got != test.want || len(p.Doubts) > 0 {
				t.Errorf("got %s with doubts %+v, want %s", got, p.Doubts, test.want)
			}
		})
	}
}

func TestDiscoveryInDoubt(t *testing.T) {
	tests := []struct{ name, body, count string }{
		{"no results, and recommendations", `<h1>Search</h1><p>Nothing was found.</p><h2>You may also like</h2>` + all(teaser), "6"},
		{"a short listing beside a long one of teasers", `<main><h1>Bids</h1>` + each(0, 2, `<div class=bid><h2>$name</h2><b class=price>$$jobs</b></div>`) + `</main><div><h2>Related</h2>` + strings.Repeat(all(teaser), 2) + `</div>`, "2"},
		{"a category that calls itself a product", `<meta property="og:type" content=product><title>Firms</title><h1>Firms</h1>` + all(teaser) + story, "1"},
		{"a post with a few comments", news + story + all(`<div class=comment><b class=author>$name</b><p>So much for $town. `+sentence+`</p></div>`), "6"},
		{"a small table far down a long page", news + strings.Repeat(story, 4) + `<table><tr><th>Day<th>Visits<tr><td>Monday<td>12<tr><td>Friday<td>30</table>`, "2"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got, p := discovered(t, test.body); !strings.HasPrefix(got, test.count+" ") || len(p.Doubts) == 0 {
				t.Errorf("got %s with doubts %+v, want %s records and a doubt", got, p.Doubts, test.count)
			}
		})
	}
}
