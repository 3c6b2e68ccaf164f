package learn_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

var firms = [][3]string{
	{"Akron Tool Works", "Akron", "40"}, {"Lakeside Paper Mill", "Lorain", "1,250"}, {"Northfield Dairy", "Kent", "75"},
	{"Buckeye Glass", "Toledo", "310"}, {"Miami Valley Freight", "Dayton", "18"}, {"Erie Cable Company", "Lima", "96"},
}

// each draws the firms from first to before last; $name, $town, $jobs and $n stand for a firm's values and number.
func each(first, last int, form string) string {
	var out strings.Builder
	for i, firm := range firms[first:last] {
		out.WriteString(strings.NewReplacer("$name", firm[0], "$town", firm[1], "$jobs", firm[2], "$n", fmt.Sprint(first+i+1)).Replace(form))
	}
	return out.String()
}

func all(form string) string { return each(0, len(firms), form) }

const menu = `<title>Notices</title><nav><ul><li><a href=/>Home</a><li><a href=/a>About us</a><li><a href=/h>Help desk</a><li><a href=/c>Contact</a></ul></nav>`

func parsed(t testing.TB, body string) *tree.Doc {
	t.Helper()
	doc, err := tree.Parse(&page.Page{FinalURL: "https://s.test/", Body: []byte(body), Header: http.Header{}})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// asked makes a schema of fields that are written as on the command line, with semicolons between them.
func asked(fields string) (s schema.Schema) {
	example := schema.Example{}
	for field := range strings.SplitSeq(fields, ";") {
		head, value, _ := strings.Cut(field, "=")
		name, typ, _ := strings.Cut(head, ":")
		if typ == "" {
			typ = "string"
		}
		if name != "" {
			s.Fields = append(s.Fields, schema.Field{Name: name, Type: schema.Type(typ)})
		}
		if value != "" {
			example[name], s.Examples = schema.Sample{Text: value}, []schema.Example{example}
		}
	}
	return s
}

// summary is the number of records and the second one, or the only one.
func summary(reading *replay.Reading, fields []schema.Field) string {
	records, _, _ := reading.Records(fields, false)
	if len(records) == 0 {
		return "0"
	}
	text, _ := json.Marshal(records[min(1, len(records)-1)])
	return fmt.Sprint(len(records), " ", strings.ReplaceAll(string(text), `"`, ""))
}

func kinds(doubts []record.Doubt) (all []string) {
	for _, doubt := range doubts {
		all = append(all, doubt.Kind)
	}
	return all
}

const (
	byNames   = "employer;city;workers:int"
	byExample = "employer=Akron Tool Works;city=Akron;workers:int=40"
	event     = `<li class=event><a class=title href=/$n>$name</a> <span class=location>$town</span>`
	boldName  = `<p><strong>$name</strong><br>City: $town<br>Workers: $jobs</p>`
	lakeside  = "6 {employer:Lakeside Paper Mill,city:Lorain,workers:1250}"
)

var (
	table      = menu + `<table><tr><th>Company<th>Town<th>Employees affected` + all(`<tr><td>$name<td>$town<td>$jobs`) + `</table>`
	cards      = menu + all(`<div class=card><h2><a href="/n/$n">$name</a></h2><span class=city>$town</span><p>$jobs workers</p></div>`)
	narrow     = `<table><tr><th>Employer<th>City<th>Workers` + all(`<tr><td><b>Employer</b> $name<td><b>City</b> $town<td><b>Workers:</b> $jobs`)
	sideBySide = `<table><tr><th>Employer` + all(`<td>$name`) + `<tr><th>City` + all(`<td>$town`) + `<tr><th>Workers` + all(`<td>$jobs`)
	roleTable  = `<h1>Notices</h1><div role=grid><div role=rowgroup><div role=row><div role=columnheader>Employer</div><div role=columnheader>City</div><div role=columnheader>Workers</div></div></div>` +
		`<div role=rowgroup>` + all(`<div role=row><div role=gridcell>$name</div><div role=gridcell>$town</div><div role=gridcell>$jobs</div></div>`) + `</div></div>`
	cellRun = `<h1>Notices</h1><div class=grid><div class=font-bold>Employer</div><div class=font-bold>City</div><div class=font-bold>Workers</div>` + all(`<div>$name</div><div>$town</div><div>$jobs</div>`) + `</div>`
	stool   = `<title>Oak stool | Shop</title><script type="application/ld+json">{"@type":"Product","name":"Oak stool","offers":{"price":"39.90"},"brand":{"name":"Acme"}}</script>` +
		`<h1>Oak stool</h1><p><del>$49.90</del> <span class=price>$39.90</span></p><dl><dt>Maker<dd>Acme<dt>Height<dd>45 cm</dl>` +
		`<aside>` + all(`<div><a href=/$n>$name</a><span class=price>$$jobs</span></div>`) + `</aside>`
)

// years is two tables, of which the second words two headers as given.
func years(company, workers string) string {
	const row = `<tr><td>$name<td>$town<td>$jobs<td>`
	return `<h2>2026</h2><table><tr><th>Company<th>City<th>Workers<th>Notes` + each(0, 3, row) +
		`</table><h2>2025</h2><table><tr><th>` + company + `<th>City<th>` + workers + `<th>Notes` + each(3, 6, row) + `</table>`
}

func TestLearning(t *testing.T) {
	tests := []sureCase{
		{"headers in other words", table, byNames, lakeside},
		{"headers in another language", `<table><tr><th>Mitarbeiter<th>Unternehmen<th>Stadt` + all(`<tr><td>$jobs<td>$name<td>$town`), byNames, lakeside},
		{"the table that fits, not the largest", `<table><tr><th>Day<th>Visits` + strings.Repeat(`<tr><td>Monday<td>12<tr><td>Friday<td>30`, 20) + `</table>` + table, byNames, lakeside},
		{"cards", cards, byNames + ";url:url", "6 {employer:Lakeside Paper Mill,city:Lorain,workers:1250,url:https://s.test/n/2}"},
		{"a grid of cards", `<div class=row>` + each(0, 3, `<div class=card><h3>$name</h3><i>$town</i><b>$jobs</b></div>`) + `</div><div class=row>` + each(3, 6, `<div class=card><h3>$name</h3><i>$town</i><b>$jobs</b></div>`), byExample, lakeside},
		{"pinned rows beside the others", `<ul>` + each(0, 2, `<li class=pinned><h3>$name</h3><i class=city>$town</i><b class=workers>$jobs</b>`) + each(2, 6, `<li class=plain><h3>$name</h3><i class=city>$town</i><b class=workers>$jobs</b>`), byNames, lakeside},
		{"records that span siblings", all(`<h3>$name</h3><p>City: $town</p><p>Workers: $jobs</p>`), byNames, lakeside},
		{"discovery of records that span siblings", all(`<h3>$name</h3><p><b>City:</b> $town</p><p><b>Workers:</b> $jobs</p>`), "", "6 {title:Lakeside Paper Mill,city:Lorain,workers:1250}"},
		{"runs of plain paragraphs", all(`<p>Company: $name</p><p>City: $town</p><p>Workers: $jobs</p>`), byNames, lakeside},
		{"lines of prose", `<p>` + all(`$name of $town will lay off $jobs people.<br>`), byExample, lakeside},
		{"several values in one cell", `<table><tr><th>Notice<th>Jobs` + all(`<tr><td>$name ($town)<td>$jobs`), byExample, lakeside},
		{"values in attributes", all(`<div class=pin data-town="$town" data-jobs="$jobs">$name</div>`), byExample, lakeside},
		{"JSON", `{"meta":{"n":6},"rows":[` + strings.TrimSuffix(all(`{"companyName":"$name","address":{"city":"$town"},"employees":"$jobs"},`), ",") + `]}`, byNames, lakeside},
		{"embedded JSON", `<div id=app></div><script id=state type="application/json">{"rows":[` + strings.TrimSuffix(all(`{"employer":"$name","city":"$town","workers":"$jobs"},`), ",") + `]}</script>`, byNames, lakeside},
		{"XML", `<notices>` + all(`<notice city="$town"><employer>$name</employer><workers>$jobs</workers></notice>`) + `</notices>`, byNames, lakeside},
		{"a feed's links in any order", `<feed>` + each(0, 1, `<entry><title>$name</title><link rel="edit" href="/e/$n"/><link rel="alternate" href="/n/$n"/></entry>`) +
			each(1, 2, `<entry><title>$name</title><link rel="alternate" href="/n/$n"/></entry>`) + each(2, 6, `<entry><title>$name</title><link rel="edit" href="/e/$n"/><link rel="alternate" href="/n/$n"/></entry>`) + `</feed>`,
			"title=Akron Tool Works;link:url=https://s.test/n/1", "6 {title:Lakeside Paper Mill,link:https://s.test/n/2}"},
		{"a feed's link by its name", `<feed>` + all(`<entry><title>$name</title><link rel="replies" href="/c/$n"/><link rel="alternate" href="/n/$n"/></entry>`) + `</feed>`,
			"title;link:url", "6 {title:Lakeside Paper Mill,link:https://s.test/n/2}"},
		{"discovery in a feed", `<feed>` + all(`<entry><title type="text">$name</title><link rel="alternate" href="/n/$n"/></entry>`) + `</feed>`, "", "6 {title:Lakeside Paper Mill,title_type:text,link_rel:alternate,link_href:https://s.test/n/2}"},
		{"a listing under a heading that sounds like teasers", `<h1>Notices</h1><h2>Recommended</h2>` + strings.ReplaceAll(strings.TrimPrefix(cards, menu), "h2>", "h3>"), byNames, lakeside},
		{"XML fields named by an attribute", `<rows>` + all(`<row><field name="workers">$jobs</field><field name="city">$town</field><field name="employer">$name</field></row>`) + `</rows>`, byNames, lakeside},
		{"a text of one paragraph or several", each(0, 1, `<article><b class=author>$name</b><div class=post><p>We have left $town for good.</p></div></article>`) +
			each(1, 6, `<article><b class=author>$name</b><div class=post><p>We have left $town.</p><p>It was time.</p></div></article>`),
			"author=Akron Tool Works;text=We have left Akron for good.", "6 {author:Lakeside Paper Mill,text:We have left Lorain. It was time.}"},
		{"a link by its words, not its neighbour's", `<table><tr><th>Body<th>Files` + all(`<tr><td>$name<td><a href=/a/$n.pdf>Agenda</a> <a href=/m/$n.pdf>Minutes</a> <a href=/v/$n>Video</a>`),
			"body;minutes:url", "6 {body:Lakeside Paper Mill,minutes:https://s.test/m/2.pdf}"},
		{"a heading above the rows", `<h2>May</h2><ul>` + each(0, 3, `<li>$name`) + `</ul><h2>June</h2><ul>` + each(3, 6, `<li>$name`) + `</ul>`, "employer=Buckeye Glass;month=June", "6 {employer:Lakeside Paper Mill,month:May}"},
		{"days with several records each", `<h2>May 3, 2026</h2><ul>` + each(0, 2, event) + `</ul><h2>May 4, 2026</h2><ul>` + each(2, 3, event) + `</ul><h2>May 14, 2026</h2><ul>` + each(3, 6, event) + `</ul>`,
			"title;date:date;location", "6 {title:Lakeside Paper Mill,date:2026-05-03,location:Lorain}"},
		{"a table by its roles", roleTable, byNames, lakeside},
		{"discovery in a table by its roles", roleTable, "", lakeside},
		{"a table of plain blocks", `<h1>Notices</h1><div><div><div>Employer</div><div>City</div><div>Workers</div></div>` + all(`<div><div>$name</div><div>$town</div><div>$jobs</div></div>`) + `</div>`, byNames, lakeside},
		{"a first block without figures is a record", `<div>` + strings.Replace(all(`<div><div>$name</div><div>$town</div><div>$jobs</div></div>`), "40", "", 1) + `</div>`, "employer=Northfield Dairy;city=Kent;workers:int=75", lakeside},
		{"cells without rows", cellRun, byNames, lakeside},
		{"cells without rows, by an example", cellRun, "a=Akron Tool Works;b=Akron;c:int=40", "6 {a:Lakeside Paper Mill,b:Lorain,c:1250}"},
		{"discovery in cells without rows", cellRun, "", lakeside},
		{"a list price beside the price", stool, "name;price:float;list_price:float", "1 {name:Oak stool,price:39.9,list_price:49.9}"},
		{"a list price alone", `<h1>Elm Cottage</h1><b class=price>$300,000</b>`, "name;list_price:float", "1 {name:Elm Cottage,list_price:300000}"},
		{"the example settles the order of day and month", `<table><tr><th>A<th>B` + all(`<tr><td>$name<td>0$n/11/2026`), "firm=Akron Tool Works;on:date=2026-11-01", "6 {firm:Lakeside Paper Mill,on:2026-11-02}"},
		{"lists", all(`<article><h2>$name</h2><p class=tags><a href=/t/a>$town</a> <a href=/t/b>Ohio</a></p></article>`), "title;tags:strings", "6 {title:Lakeside Paper Mill,tags:[Lorain,Ohio]}"},
		{"one record, among teasers", stool, "name;price:float;brand", "1 {name:Oak stool,price:39.9,brand:Acme}"},
		{"a product with one teaser", `<title>Oak stool</title><div><h1>Oak stool</h1><b class=price>$30</b></div><div><h3>Ash bench</h3><b class=price>$45</b></div>`, "name;price:float", "1 {name:Oak stool,price:30}"},
		{"a product with a related price", `<main><h1>Oak stool</h1><b class=price>$30</b><h2>Related</h2><div><a href=/b>Ash bench</a><b class=price>$45</b></div></main>`, "name;price:float", "1 {name:Oak stool,price:30}"},
		{"raised cents", all(`<div><h3>$name</h3><p class=price>$$n<sup>99</sup></p></div>`), "name;price:float", "6 {name:Lakeside Paper Mill,price:2.99}"},
		{"a footnote's mark", strings.Replace(table, "1,250", "1,250<sup>3</sup>", 1), byNames, lakeside},
		{"section rows in bold", `<table><tr><th>Employer<th>Workers<tr><td><b>North</b><td>` + all(`<tr><td>$name<td>$jobs`), "employer;workers:int", "6 {employer:Lakeside Paper Mill,workers:1250}"},
		{"a table with no rows yet", `<table><tr><th>Employer<th>City<th>Workers</table>`, byNames, "0"},
		{"losses in brackets", `<table><tr><th>Firm<th>Result ($)<tr><td>Akron Tool<td>1,200<tr><td>Erie Cable<td>(1,300)<tr><td>Kent Dairy<td>950`, "firm;result:int", "3 {firm:Erie Cable,result:-1300}"},
		{"brackets that may mean anything", strings.Replace(table, "1,250", "(1,250)", 1), byNames, "6 {employer:Lakeside Paper Mill,city:Lorain,workers:null}"},
		{"counts that are all in brackets", all(`<p><a class=employer href=/$n>$name</a> <span class=workers>($n)</span></p>`), "employer;workers:int", "6 {employer:Lakeside Paper Mill,workers:2}"},
		{"subtotals", strings.Replace(table, "<tr><td>Northfield", "<tr><td>Subtotal north<td><td>1,290<tr><td>Northfield", 1), byNames, lakeside},
		{"a JSON table with its header first", `[["NAME","jobs"]` + all(`,["$name","$n"]`) + `]`, "name;jobs:int", "6 {name:Lakeside Paper Mill,jobs:2}"},
		{"discovery in such a table", `[["NAME","jobs"]` + all(`,["$name",$n]`) + `]`, "", "6 {name:Lakeside Paper Mill,jobs:2}"},
		{"discovery in a JSON table with no header", `[["Akron","Ohio"],["Gary","Indiana"],["Erie","Pennsylvania"]]`, "", "3 {item:Gary,item_2:Indiana}"},
		{"discovery of prices that some rows have cut", each(0, 3, `<div><h3>$name</h3><p class=price><del>$9$n.00</del> <ins>$$n.50</ins></p></div>`) + each(3, 6, `<div><h3>$name</h3><p class=price>$$n.50</p></div>`), "", "6 {title:Lakeside Paper Mill,price:2.5}"},
		{"discovery chooses no type that loses something", `<table><tr><th>Fee<th>Version<th>Born<tr><td>$10<td>1.1<td>1/30/80<tr><td>€12<td>1.10<td>3/14/55`, "", "2 {fee:€12,version:1.10,born:3/14/55}"},
		{"records side by side", sideBySide, byNames, lakeside},
		{"records side by side, by an example", `<table><tr><td>` + all(`<th>$name`) + `<tr><td>Seat` + all(`<td>$town`) + `<tr><td>Size` + all(`<td>$jobs`), byExample, lakeside},
		{"a table for each year, with headers in other words", years("Company Name", "Workers Affected"), byNames, lakeside},
		{"discovery in such tables", years("Company", "Number of Workers"), "", "6 {company:Lakeside Paper Mill,city:Lorain,workers:1250}"},
		{"a table of other things with like headers", `<table><tr><th>Firm<th>Price` + all(`<tr><td>$name<td>$jobs`) + `</table><table><tr><th>Firm<th>Price change` + all(`<tr><td>$name<td>$n`),
			"firm;price:int", "6 {firm:Lakeside Paper Mill,price:1250}"},
		{"facts in two pairs of columns", `<h1>Parcel 12</h1><table><tr><th>Owner<td>Ann Lee<td>Zoning<td>R1<tr><th>City<td>Akron<td>Built<td>1962<tr><th>District<td>North<td>Tax<td>$3,100</table>`,
			"owner;city", "1 {owner:Ann Lee,city:Akron}"},
		{"XML values told apart by their type", `<r>` + each(0, 1, `<c><name>$name</name><phone type="home">1</phone><phone type="work">555-010$n</phone></c>`) +
			each(1, 6, `<c><name>$name</name><phone type="work">555-010$n</phone></c>`) + `</r>`, "name;work=555-0101", "6 {name:Lakeside Paper Mill,work:555-0102}"},
		{"cells that repeat their header", narrow, byNames, lakeside},
		{"discovery in such cells", narrow, "", lakeside},
		{"answers of one paragraph or several", each(0, 1, `<h2>$name?</h2><p>It is in $town.</p>`) + each(1, 6, `<h2>$name?</h2><p>It has left $town.</p><p>Ask for $jobs.</p>`),
			"question=Akron Tool Works?;answer=It is in Akron.", "6 {question:Lakeside Paper Mill?,answer:It has left Lorain. Ask for 1,250.}"},
		{"a name in another sort of bold", each(0, 1, boldName) + each(1, 2, strings.ReplaceAll(boldName, "strong>", "b>")) + each(2, 6, boldName), byNames, lakeside},
		{"lists within a list", `<ul><li>North<ul>` + each(0, 3, `<li><a href=/$n>$name</a>`) + `</ul><li>South<ul>` + each(3, 6, `<li><a href=/$n>$name</a>`) + `</ul></ul>`,
			"name=Akron Tool Works;region=North", "6 {name:Lakeside Paper Mill,region:North}"},
		{"links that all say the same are no titles", `<h1>Meetings</h1><ul>` + all(`<li class=m><b>$name</b> <a href=/$n.pdf>Agenda</a>`) + `<li class=m><b>Erie</b> <a href=/7.pdf>Agenda</a> <a href=/8.pdf>Minutes</a></ul>`,
			"title;link:url", "7 {title:Lakeside Paper Mill,link:https://s.test/2.pdf}"},
		{"discovery in lists of terms", all(`<dl><dt>Employer<dd>$name<dt>City<dd>$town<dt>Workers<dd>$jobs</dl>`), "", lakeside},
		{"discovery where a few products are on sale", `<ul>` + each(0, 4, `<li class=product><a href=/$n><h2>$name</h2><span class=price>$$n.00</span></a>`) +
			each(4, 6, `<li class="product sale"><a href=/$n><i class=badge>Sale!</i><h2>$name</h2><span class=price><del>$9$n.00</del> <ins>$$n.00</ins></span></a>`), "",
			"6 {url:https://s.test/2,title:Lakeside Paper Mill,price:2}"},
		{"a JSON table after the list of its columns", `{"meta":{"view":{"columns":[{"name":"Workers"},{"name":"Employer"}]}},"data":[[0,"Erie Cable"]` + all(`,[$n,"$name"]`) + `]}`,
			"employer;workers:int", "7 {employer:Akron Tool Works,workers:1}"},
		{"discovery in it", `{"columns":["firm","town"],"rows":[["Erie Cable","Erie"]` + all(`,["$name","$town"]`) + `]}`, "", "7 {firm:Akron Tool Works,town:Akron}"},
		{"discovery in a table", table, "", "6 {company:Lakeside Paper Mill,town:Lorain,employees_affected:1250}"},
		{"discovery in cards", cards, "", "6 {title:Lakeside Paper Mill,url:https://s.test/n/2,city:Lorain,text:1,250 workers}"},
		{"discovery in a small array", `[{"town":"Akron","zip":"04430"},{"town":"Kent","zip":"44240"}]`, "", "2 {town:Kent,zip:44240}"},
		{"discovery of one record", `<h1>Oak stool</h1><dl><dt>Maker<dd>Acme<dt>Legs<dd>3<dt>Wood<dd>Oak</dl>`, "", "1 {title:Oak stool,maker:Acme,legs:3,wood:Oak}"},
	}
	expectSure(t, tests)
}

// sureCase is a page, the fields that are asked of it, and the summary of what is to be read.
type sureCase struct{ name, body, fields, want string }

func expectSure(t *testing.T, tests []sureCase) {
	t.Helper()
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p, err := learn.Propose(parsed(t, test.body), learn.Task{Schema: asked(test.fields)})
			if err != nil {
				t.Fatal(err)
			}
			if got := summary(p.Reading, p.Fields); got != test.want || len(p.Doubts) > 0 {
				t.Errorf("got %s with doubts %+v, want %s", got, p.Doubts, test.want)
			}
		})
	}
}

func TestATableAmongManyOthersIsFoundByItsHeaders(t *testing.T) {
	body := table
	for i := range 300 {
		body += fmt.Sprintf(`<table><tr><th>Item a%d<th>Size b%[1]d<th>Stock c%[1]d`, i) + all(`<tr><td>$town bolt<td>Small<td>$n`) + `</table>`
	}
	p, err := learn.Propose(parsed(t, body), learn.Task{Schema: asked(byNames)})
	if err != nil || p.Recipe.Rows.Headers == nil || len(p.Reading.Skipped) > 0 {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestAFieldsLabelsJoinTables(t *testing.T) {
	wanted := asked(byNames)
	wanted.Fields[0].Labels = []string{"Company", "Business"}
	p, err := learn.Propose(parsed(t, years("Business", "Workers")), learn.Task{Schema: wanted})
	if err != nil || len(p.Doubts) > 0 || p.Reading.Columns[0].Cells[5].Value == nil {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestAJSONTableIsReadByItsHeaders(t *testing.T) {
	p, err := learn.Propose(parsed(t, `{"columns":["employer","city"],"rows":[["Erie Cable","Erie"]`+all(`,["$name","$town"]`)+`]}`), learn.Task{Schema: asked("employer;city")})
	if err != nil {
		t.Fatal(err)
	}
	traded := parsed(t, `{"columns":["city","employer"],"rows":[["Erie","Erie Cable"],["Troy","Wren Mills"]]}`)
	if got := summary(p.Reading.Program.Run(traded), p.Fields); got != "2 {employer:Wren Mills,city:Troy}" {
		t.Errorf("got %s", got)
	}
}

func TestASoldOutProductIsNotItsTeasers(t *testing.T) {
	body := `<title>Oak stool</title><h1>Oak stool</h1><p>Sold out</p><section class=related><h2>You may also like</h2>` +
		all(`<div><a href=/$n>$name</a><span class=price>$$jobs</span></div>`) + `</section>`
	p, err := learn.Propose(parsed(t, body), learn.Task{Schema: asked("name;price:float")})
	if err != nil {
		t.Fatal(err)
	}
	if got := summary(p.Reading, p.Fields); got != "1 {name:Oak stool,price:null}" {
		t.Errorf("got %s", got)
	}
}

func TestNestedFields(t *testing.T) {
	s := schema.Schema{MultiRow: new(true), Fields: []schema.Field{
		{Name: "employer", Type: schema.String},
		{Name: "site", Type: schema.Object, Fields: []schema.Field{{Name: "city", Type: schema.String}}},
		{Name: "rounds", Type: schema.Objects, Fields: []schema.Field{{Name: "workers", Type: schema.Int}}},
	}}
	body := `[` + strings.TrimSuffix(all(`{"employer":"$name","site":{"city":"$town"},"rounds":[{"workers":$n},{"workers":9$n}]},`), ",") + `]`
	p, err := learn.Propose(parsed(t, body), learn.Task{Schema: s})
	if err != nil {
		t.Fatal(err)
	}
	if got := summary(p.Reading, p.Fields); got != "6 {employer:Lakeside Paper Mill,site:{city:Lorain},rounds:[{workers:2},{workers:92}]}" {
		t.Errorf("got %s", got)
	}
}

func TestThinEvidenceIsADoubt(t *testing.T) {
	tests := []struct{ name, body, fields, kind string }{
		{"two columns fit", `<table><tr><th>Firm<th>Workers union<th>Workers other` + all(`<tr><td>$name<td>$n<td>$jobs`), "employer;workers:int", learn.RivalColumn},
		{"the example is elsewhere", table, "employer=Nowhere Ltd;city", learn.ExampleMissing},
		{"a field is not there", table, byNames + ";phone", verify.NeverLocated},
		{"day and month could be either", `<table><tr><th>Firm<th>Date` + all(`<tr><td>$name<td>0$n/11/2026`), "employer;date:date", verify.Spelling},
		{"a rate is no count", `<table><tr><th>Firm<th>Workers per 1,000` + all(`<tr><td>$name<td>$jobs`), "employer;workers:int", learn.ThinEvidence},
		{"a total by another name", strings.Replace(table, "</table>", "<tr><td>Statewide<td>All<td>1,789</table>", 1), byNames, verify.TotalRow},
		{"a total between the rows", strings.Replace(table, "<tr><td>Northfield", "<tr><td>North total<td>All<td>1,290<tr><td>Northfield", 1), byNames, verify.TotalRow},
		{"a message in place of the rows", `<table><tr><th>Employer<th>Workers<tr><td colspan=2>Loading…`, "employer;workers:int", verify.NoRows},
		{"a row that lacks a cell", strings.Replace(table, "<td>Kent", "", 1), byNames, verify.Layout},
		{"rows of one cell under the header", `<table><tr><th>Employer<th>Workers` + all(`<tr><td colspan=2>$name $jobs`), "employer;workers:int", verify.NoRows},
		{"a table in two halves", `<table><tr><th>Firm<th>Jobs<th>Firm<th>Jobs` + all(`<tr><td>$name<td>$jobs<td>$town Mill<td>$n`), "firm;jobs:int", verify.Layout},
		{"another thing in a column's place", years("Company", "Workers per 1,000"), byNames, verify.Layout},
		{"a record under a lesser heading", each(0, 3, `<h3>$name</h3><p>City: $town<br>Workers: $jobs`) + each(3, 4, `<h4>$name</h4><p>City: $town<br>Workers: $jobs`) +
			each(4, 6, `<h3>$name</h3><p>City: $town<br>Workers: $jobs`), byNames, verify.RowsLost},
		{"a column of the wrong type", `<table><tr><th>Firm<th>Town<th>Date` + all(`<tr><td>$name<td>$town<td>soon`), "employer;city;date:date", verify.WrongType},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p, err := learn.Propose(parsed(t, test.body), learn.Task{Schema: asked(test.fields)})
			if err != nil || !slices.Contains(kinds(p.Doubts), test.kind) {
				t.Errorf("got %+v, %v; want a doubt of kind %s", p, err, test.kind)
			}
		})
	}
	if _, err := learn.Propose(parsed(t, menu+"<p>Welcome to our office."), learn.Task{Schema: asked("isbn;price:float;published:date")}); !errors.Is(err, learn.ErrNotFound) {
		t.Errorf("got %v on a page without the fields", err)
	}
}

func TestRepair(t *testing.T) {
	const product = "name;price:float;brand"
	const frame = menu + `<header class="top dark"><a class=logo href=/>State</a><form class=search><input class=query><button class=go>Go</button></form></header><footer><p class=legal>© State</p></footer>`
	tests := []struct {
		name, before, after, fields, want string
		sure                              bool
	}{
		{"table to cards", table, cards, byNames, lakeside, true},
		{"known values in unnamed columns", table, `[` + strings.TrimSuffix(all(`["$jobs","$town","$name"],`), ",") + `]`, byNames, lakeside, true},
		{"new content in a frame that stays", frame + each(0, 3, `<table><tr><th>Company<th>Town<th>Employees<tr><td>$name<td>$town<td>$jobs</table>`),
			frame + each(3, 6, `<div><h3>$name</h3><p>City: $town</p><p>Workers: $jobs</p></div>`), byNames, "3 {employer:Miami Valley Freight,city:Dayton,workers:18}", true},
		{"a table that has lost its rows", table, menu + `<table><tr><th>Company<th>Town<th>Employees affected</table>`, byNames, "0", false},
		{"a renamed header", table, strings.Replace(table, "Town", "Where", 1), byNames, lakeside, true},
		{"a gone field is not filled from its neighbour", table, menu + `<table><tr><th>Company<th>Town<th>Case` + all(`<tr><td>$name<td>$town<td>7$n`), byNames, "6 {employer:Lakeside Paper Mill,city:Lorain,workers:null}", false},
		{"values swapped under their old headers", table, menu + `<table><tr><th>Company<th>Town<th>Employees affected` + all(`<tr><td>$town<td>$name<td>$jobs`), byNames, "", false},
		{"another unit", table, menu + `<table><tr><th>Company<th>Town<th>Employees (thousands)` + all(`<tr><td>$name<td>$town<td>$n`), byNames, "", false},
		{"a label with no value is no rot", stool, strings.NewReplacer("<dd>Acme", "<dd>", `,"brand":{"name":"Acme"}`, "").Replace(stool), product, "1 {name:Oak stool,price:39.9,brand:null}", true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			task := learn.Task{Schema: asked(test.fields)}
			first, err := learn.Propose(parsed(t, test.before), task)
			if err != nil {
				t.Fatal(err)
			}
			task.Old, task.Profile, task.History = first.Recipe, &recipe.Profile{}, &recipe.History{}
			verify.Remember(first.Reading, task.Profile, task.History)
			p, err := learn.Propose(parsed(t, test.after), task)
			if err != nil {
				t.Fatal(err)
			}
			if got := summary(p.Reading, p.Fields); test.want != "" && got != test.want || test.sure != (len(p.Doubts) == 0) {
				t.Errorf("got %s with doubts %+v, want %s", got, p.Doubts, test.want)
			}
		})
	}
}

func TestOnlyAnExampleThatStandsElsewhereContradicts(t *testing.T) {
	doc := parsed(t, table)
	p, err := learn.Propose(doc, learn.Task{Schema: asked("a=Akron Tool Works;b=Akron")})
	if err != nil {
		t.Fatal(err)
	}
	for fields, want := range map[string]bool{"a=Buckeye Glass;b=Toledo": false, "a=Gone Ltd;b=Elsewhere": false, "a=Toledo;b=Buckeye Glass": true} {
		if got := learn.Contradicts(doc, p.Reading, asked(fields)); got != want {
			t.Errorf("%s: got %v", fields, got)
		}
	}
}

func FuzzPropose(f *testing.F) {
	for _, body := range []string{table, cards, stool, narrow, sideBySide, years("Company Name", "Workers"), `{"columns":["a","b"],"rows":[[1,"a"],[2]]}`, `<pre>a: 1` + "\nb: 2\nc: 3</pre>"} {
		f.Add(body, byExample)
		f.Add(body, "")
	}
	f.Fuzz(func(t *testing.T, body, fields string) {
		doc, err := tree.Parse(&page.Page{Body: []byte(body), Header: http.Header{}})
		s := asked(fields)
		if err != nil || s.Validate() != nil {
			return
		}
		if _, err := learn.Propose(doc, learn.Task{Schema: s}); err != nil && !errors.Is(err, learn.ErrNotFound) {
			t.Error(err)
		}
	})
}
