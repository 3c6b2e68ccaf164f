package replay_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

func readingOf(t *testing.T, body, rows, field string) *replay.Reading {
	t.Helper()
	var r recipe.Recipe
	if err := json.Unmarshal([]byte(`{"rows":`+rows+`,"fields":[{"name":"v",`+field+`}]}`), &r); err != nil {
		t.Fatal(err)
	}
	program, err := replay.Compile(&r)
	if err != nil {
		t.Fatal(err)
	}
	doc, err := tree.Parse(&page.Page{FinalURL: "https://site.test/list", Body: []byte(body), Header: http.Header{}})
	if err != nil {
		t.Fatal(err)
	}
	return program.Run(doc)
}

func TestLocatorsLeadToTheirValues(t *testing.T) {
	const table = `<table><tr><th>Town<th>Jobs<tr><td colspan=2>May<tr><td><a href=k>Kent</a><td>1,200<tr><td>Lima<td>60-80</table>`
	const byHeaders = `{"headers":["town","JOBS"]}`
	tests := []struct{ name, body, rows, typ, locators, want string }{
		{"column", table, byHeaders, "int", `{"column":"Jobs"}`, `[1200,null]`},
		{"link in a column", table, byHeaders, "url", `{"column":"Town","css":"a","steps":[{"attribute":"href"}]}`, `["https://site.test/k"]`},
		{"label in a term", `<dl><dt>Price<dd>9.50<dt>Size<dd>3</dl>`, "null", "float", `{"label":"price"}`, `[9.5]`},
		{"label in the text", `<p>Judge: Ames<br>Court: High`, "null", "string", `{"label":"Judge"}`, `["Ames"]`},
		{"a label with no value takes no neighbour", `<p><b>Judge:</b> <b>Court:</b> High`, "null", "string", `{"label":"Judge"}`, `[null]`},
		{"lines under a label", `<p><b>Where:</b><br>Hall<br>1 Main St<br><b>Who:</b><br>Ann`, "null", "string", `{"label":"Where"}`, `["Hall 1 Main St"]`},
		{"header over one record", `<table><tr><th>A<th>B<tr><td>x<td>y</table>`, "null", "string", `{"label":"B"}`, `["y"]`},
		{"rows that span siblings", `<h3>A</h3><p>1</p><h3>B</h3><p>2</p>`, `{"css":"h3","span":true}`, "int", `{"path":"p"}`, `[1,2]`},
		{"lines as rows", `<p>A - 1<br>B - 2<br>`, `{"css":"p","lines":true}`, "string", `{"steps":[{"regex":"^(.+) -"}]}`, `["A","B"]`},
		{"last number", `<p>62 of 90`, `{"css":"p"}`, "int", `{"steps":[{"number":-1}]}`, `[90]`},
		{"the struck-out price is skipped", `<p><del>$12</del> $9`, `{"css":"p"}`, "float", `{}`, `[9]`},
		{"a new line starts another number", `<p>10<br>200<p>1 200<br>`, `{"css":"p"}`, "int", `{}`, `[null,1200]`},
		{"list", `<p><a>x</a>, <a>y</a>`, `{"css":"p"}`, "strings", `{"css":"a"}`, `[["x","y"]]`},
		{"JSON array", `{"d":{"a/b":[{"n":1.234},{"n":2}]}}`, `{"data":"d/a\\/b[*]"}`, "float", `{"path":"n"}`, `[1.234,2]`},
		{"XML attribute", `<r><i n="1"/><i n="2"/></r>`, `{"data":"r/i[*]"}`, "int", `{"steps":[{"attribute":"n"}]}`, `[1,2]`},
		{"JSON-LD", `<script type="application/ld+json">{"@graph":[{"@type":"Product","offers":[{"price":"7"}]}]}</script>`, "null", "int", `{"data":"ld+json/Product/offers/price"}`, `[7]`},
		{"a script's variable", `<script>window.state = {"a":{"b":"A &amp; B"}};</script>`, "null", "string", `{"data":"state/a/b"}`, `["A & B"]`},
		{"day first, as the column proves", `<p>03/04/2026<p>25/04/2026`, `{"css":"p"}`, "date", `{}`, `["2026-04-03","2026-04-25"]`},
		{"a spare locator stands in", `<i>5</i>`, "null", "int", `{"css":"b"},{"css":"i"}`, `[5]`},
		{"one that only checks does not", `<i>5</i>`, "null", "int", `{"css":"b"},{"css":"i","check_only":true}`, `[null]`},
		{"two outvote one", `<b>4</b><i>5</i><u>5</u>`, "null", "int", `{"css":"b"},{"css":"i"},{"css":"u"}`, `[5]`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			values := []any{}
			for _, cell := range readingOf(t, test.body, test.rows, `"type":"`+test.typ+`","locators":[`+test.locators+`]`).Columns[0].Cells {
				values = append(values, cell.Value)
			}
			if got, _ := json.Marshal(values); strings.ReplaceAll(string(got), `\u0026`, "&") != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestNoRowVanishesSilently(t *testing.T) {
	reading := readingOf(t, `<li><b>4</b><li><b>60-80</b><li>Advert`, `{"css":"li"}`, `"type":"int","locators":[{"css":"b"}]`)
	records, problems, places := reading.Records([]schema.Field{{Name: "v", Type: schema.Int, Required: true}}, true)
	if len(records) != 1 || places[0][0] != (record.Place{Field: "v", Raw: "4", Path: "html > body > li:nth-of-type(1) > b"}) {
		t.Errorf("got %v at %v", records, places)
	}
	if len(problems) != 3 || problems[0].Raw != "60-80" || problems[1].Row != 2 || problems[2].Raw != "Advert" {
		t.Errorf("got problems %+v", problems)
	}
}

func TestABadLocatorIsNamed(t *testing.T) {
	for _, locator := range []recipe.Locator{{CSS: "a["}, {Path: "a[0]"}, {Steps: []recipe.Step{{Regex: "("}}}, {Steps: []recipe.Step{{Regex: "a", Group: new(2)}}}} {
		_, err := replay.Compile(&recipe.Recipe{Fields: []recipe.Field{{Name: "town", Locators: []recipe.Locator{locator}}}})
		if err == nil || !strings.Contains(err.Error(), `"town"`) {
			t.Errorf("%+v: got error %v", locator, err)
		}
	}
}

func TestAnArrowIsTheSignOfAChangeAlone(t *testing.T) {
	const mixed = `<tr><td><img src=down.gif> 1.20<tr><td><img alt=up> 0.40<tr><td><img alt="Negative increase"> 2<tr><td>▼ 3`
	for _, test := range []struct{ name, field, rows, want string }{
		{"a change", "day_change", mixed, "[-1.2 0.4 2 -3]"},
		{"a trend beside a price", "price", mixed, "[1.2 0.4 2 3]"},
		{"written signs", "change", mixed + "<tr><td>-5", "[1.2 0.4 2 3 -5]"},
		{"a menu in each row", "change", `<tr><td>4 <i class=caret-down></i><tr><td>5 <i class=caret-down></i>`, "[4 5]"},
	} {
		reading := readingOf(t, "<table>"+test.rows, `{"css":"tr"}`, `"name":"`+test.field+`","type":"float","locators":[{}]`)
		var got []any
		for _, cell := range reading.Columns[0].Cells {
			got = append(got, cell.Value)
		}
		if fmt.Sprint(got) != test.want {
			t.Errorf("%s: got %v, want %s", test.name, got, test.want)
		}
	}
}
