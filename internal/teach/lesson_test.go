package teach_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/teach"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/schema"
)

type pupil struct {
	*testing.T
	*teach.Lesson
}

func open(t *testing.T, source string) pupil {
	t.Helper()
	doc, err := tree.Parse(&page.Page{FinalURL: "https://shop.example/list", Header: http.Header{}, Body: []byte(source)})
	if err != nil {
		t.Fatal(err)
	}
	return pupil{t, teach.New(doc)}
}

// at returns the number of the last element in which a text stands by itself, or after a label.
func (p pupil) at(text string) int {
	p.Helper()
	found := regexp.MustCompile(`data-n="(\d+)"[^>]*>(?:<b [^>]*>[^<]*</b> )?`+regexp.QuoteMeta(text)+`<`).FindAllSubmatch(p.Mirror(), -1)
	if found == nil {
		p.Fatalf("%q is not in the copy", text)
	}
	number, _ := strconv.Atoi(string(found[len(found)-1][1]))
	return number
}

func (p pupil) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p pupil) shows(want string) {
	p.Helper()
	preview := p.Preview()
	var rows []string
	for _, r := range preview.Records {
		var values []string
		for _, cell := range r {
			values = append(values, fmt.Sprint(cell.Value))
		}
		rows = append(rows, strings.Join(values, ","))
	}
	if got := strings.Join(rows, "; "); got != want || len(preview.Doubts) > 0 {
		p.Fatalf("got %q (%s %v)\nwant %q\nfrom %+v", got, preview.Reason, preview.Doubts, want, p.Schema())
	}
}

const shop = `<h1>Kettles</h1><ul>
	<li class="item"><a href="/k/1">Copper kettle</a><p class="about">Made in Leeds, ships soon</p><p><b>Stock:</b> 12</p>
	<li class="item"><a href="/k/2">Steel kettle</a><p class="about">Made in Derby, ships soon</p><p><b>Stock:</b> 7</p>
	<li class="item"><a href="/k/3">Glass kettle</a><p class="about">Made in York, ships soon</p><p><b>Stock:</b> 31</p></ul>`

func TestValuesFromSeveralRowsMakeOneRecord(t *testing.T) {
	p := open(t, shop)
	p.must(p.Point(p.at("Copper kettle"), ""))
	p.must(p.Point(p.at("31"), ""))
	p.must(p.Point(p.at("Made in Derby, ships soon"), "Derby"))
	p.shows("Copper kettle,12,Leeds; Steel kettle,7,Derby; Glass kettle,31,York")
	if examples := p.Schema().Examples; len(examples) != 3 {
		t.Errorf("examples: %v", examples)
	}
	if err := p.Point(p.at("Steel kettle"), ""); err == nil {
		t.Error("one column made two fields")
	}
}

func TestAsALinkAFieldGivesItsAddress(t *testing.T) {
	p := open(t, shop)
	p.must(p.Point(p.at("Steel kettle"), ""))
	p.must(p.Edit(0, "page", schema.URL, false))
	p.shows("https://shop.example/k/1; https://shop.example/k/2; https://shop.example/k/3")
	p.must(p.Edit(0, "name", schema.String, true))
	p.shows("Copper kettle; Steel kettle; Glass kettle")
}

func TestPointingInJSON(t *testing.T) {
	p := open(t, `{"items": [{"sku": "a-1", "offer": {"price": 4.5}}, {"sku": "b-2", "offer": {"price": 12}}, {"sku": "c-3", "offer": {"price": 8}}]}`)
	p.must(p.Point(p.at("b-2"), ""))
	p.must(p.Point(p.at("12"), ""))
	p.shows("a-1,4.5; b-2,12; c-3,8")
}

func TestAValueThatStandsTwiceIsNeverSilentlyTakenFromElsewhere(t *testing.T) {
	p := open(t, `<table><tr><th>Firm<th>Before<th>After<tr><td>Alder<td>40<td>40<tr><td>Birch<td>55<td>61<tr><td>Cedar<td>12<td>19</table>`)
	p.must(p.Point(p.at("40"), ""))
	p.must(p.Edit(0, "before", schema.Int, false))
	if preview := p.Preview(); len(preview.Doubts) == 0 && preview.Records[1][0].Value != int64(61) {
		t.Errorf("no doubt about %v", preview.Records)
	}
	p.must(p.Repoint(0, p.at("19"), ""))
	p.shows("40; 61; 19")
}

func TestSettlingTheOrderOfDayAndMonth(t *testing.T) {
	p := open(t, `<table><tr><th>Firm<th>Filed<tr><td>Alder<td>03/04/2026<tr><td>Birch<td>05/06/2026<tr><td>Cedar<td>01/02/2026</table>`)
	p.must(p.Take("filed"))
	p.must(p.Edit(0, "filed", schema.Date, false))
	for d, doubt := range p.Preview().Doubts {
		for o, option := range doubt.Options {
			if option.Value == string(schema.DayFirst) {
				p.must(p.Settle(d, o))
			}
		}
	}
	p.shows("2026-04-03; 2026-06-05; 2026-02-01")
}

func TestResumingOnceTheExampleHasLeftThePage(t *testing.T) {
	p := open(t, `<table><tr><th>Firm<th>Town<tr><td>Alder<td>Ashby<tr><td>Birch<td>Carver<tr><td>Cedar<td>Denton</table>`)
	var old schema.Schema
	p.must(old.AddField("town=Eastport"))
	p.must(p.Resume(old))
	p.shows("Ashby; Carver; Denton")
	if example := p.Picks()[0].Example; example != "Ashby" {
		t.Errorf("the example is %q", example)
	}
}
