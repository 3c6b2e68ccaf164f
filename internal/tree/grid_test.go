package tree_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

func docOf(t testing.TB, body string) *tree.Doc {
	t.Helper()
	doc, err := tree.Parse(&page.Page{FinalURL: "https://site.test/a/list", Body: []byte(body), Header: http.Header{}})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestGrid(t *testing.T) {
	tests := []struct{ name, table, labels, body string }{
		{"header cells", `<tr><th>Town<th>Jobs<tr><td>Kent<td>4`, "Town|Jobs", "Kent|4"},
		{"plain cells as the header", `<tr><td>Town<td>Jobs<tr><td>Kent<td>4<tr><td>Lima<td>5`, "Town|Jobs", "Kent|4 Lima|5"},
		{"no header", `<tr><td>Kent<td>4<tr><td>Lima<td>5`, "", "Kent|4 Lima|5"},
		{"stacked header", `<tr><th rowspan=2>Town<th colspan=2>Jobs<tr><th>Lost<th>Won<tr><td>Kent<td>4<td>1`, "Town|Jobs Lost|Jobs Won", "Kent|4|1"},
		{"repeated label", `<tr><th>Date<th>Date<tr><td>1<td>2`, "Date|Date (2)", "1|2"},
		{"a cell that spans rows is in each", `<tr><th>Town<th>Jobs<tr><td rowspan=2>Kent<td>4<tr><td>5`, "Town|Jobs", "Kent|4 Kent|5"},
		{"a cell that spans columns is in one", `<tr><th>A<th>B<th>C<tr><td>x<td colspan=2>off`, "A|B|C", "x|off"},
		{
			"title, section, repeated header and total are no records",
			`<tr><td colspan=2>Notices<tr><th>Town<th>Jobs<tr><td colspan=2>May<tr><td>Kent<td>4<tr><td>Town<td>Jobs<tr><td>Lima<td>5<tr><td>Total<td>9`,
			"Town|Jobs", "Kent|4 Lima|5",
		},
		{
			"a firm called Total is a record",
			`<tr><th>Firm<th>Town<th>Jobs<tr><td>Acme<td>Kent<td>4<tr><td>Erie<td>Lima<td>5<tr><td>Total<td>Paris<td>6<tr><td>Wren<td>Troy<td>7`,
			"Firm|Town|Jobs", "Acme|Kent|4 Erie|Lima|5 Total|Paris|6 Wren|Troy|7",
		},
		{
			"two totals in words are no records",
			`<tr><th>Firm<th>Town<th>Jobs<tr><td>Acme<td>Kent<td>4<tr><td>Erie<td>Lima<td>5<tr><td>Total<td>State<td>9<tr><td>Total<td>Nation<td>70`,
			"Firm|Town|Jobs", "Acme|Kent|4 Erie|Lima|5",
		},
		{
			"an export's stamp is no record",
			`<tr><th>Firm<th>Town<th>Jobs<th>Day<tr><td>Acme<td>Kent<td>4<td>1<tr><td>Erie<td>Lima<td>5<td>2<tr><td>Report generated<td>1 May 2026<td><td>`,
			"Firm|Town|Jobs|Day", "Acme|Kent|4|1 Erie|Lima|5|2",
		},
		{"footnote marks are no text", `<tr><th>Town<sup>[a]</sup><th>Jobs<tr><td>Kent<td>4<sup><a href=#n>[12]</a></sup>`, "Town|Jobs", "Kent|4"},
		{"an icon's words label its column", `<tr><th>Town<th><img alt=Jobs><tr><td>Kent<td>4`, "Town|Jobs", "Kent|4"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			grid := tree.NewGrid(tree.Find(docOf(t, "<table>"+test.table+"</table>").Root, atom.Table))
			var rows []string
			for _, row := range grid.Rows {
				var cells []string
				for _, cell := range row.Cells {
					if cell != nil {
						cells = append(cells, tree.Text(cell))
					}
				}
				if row.Kind == tree.BodyRow {
					rows = append(rows, strings.Join(cells, "|"))
				}
			}
			if labels, body := strings.Join(grid.Labels, "|"), strings.Join(rows, " "); labels != test.labels || body != test.body {
				t.Errorf("got %q over %q, want %q over %q", labels, body, test.labels, test.body)
			}
		})
	}
}

func TestATableInheritsTheHeaderThatStandsInATableOfItsOwn(t *testing.T) {
	doc := docOf(t, `<table><tr><th>Town<th>Jobs</table><div><table><tr><td>Kent<td>4</table></div>`)
	if got := doc.Grid(tree.Find(tree.Find(doc.Root, atom.Div), atom.Table)).Labels; !slices.Equal(got, []string{"Town", "Jobs"}) {
		t.Errorf("got labels %q", got)
	}
}

func TestVisibleText(t *testing.T) {
	doc := docOf(t, "<div> One&nbsp;<b>two</b>\n<span hidden>no</span><script>no</script><p>th\u00adree<br>four</p><i style='DISPLAY: none'>no</i></div>")
	if got := tree.Whole(tree.Find(doc.Root, atom.Div)).Lines(); !slices.Equal(got, []string{"One two", "three", "four"}) {
		t.Errorf("got %q", got)
	}
}

func TestResolve(t *testing.T) {
	doc := docOf(t, `<head><base href="/b/"></head>`)
	for link, want := range map[string]string{
		"x y.pdf": "https://site.test/b/x%20y.pdf", `..\c\d`: "https://site.test/c/d", "50%.pdf": "https://site.test/b/50%25.pdf",
		"javascript:go()": "", "#": "",
	} {
		if got, _ := doc.Resolve(link); got != want {
			t.Errorf("%q: got %q, want %q", link, got, want)
		}
	}
}

func TestKindIsToldByContent(t *testing.T) {
	for body, want := range map[string]tree.Kind{
		`{"a":1}`: tree.JSON, `)]}'` + "\n" + `[1]`: tree.JSON, `cb({"a":1});`: tree.JSON, `[sic] <b>text</b>`: tree.HTML,
		`<?xml version="1.0"?><rss><item>A & B</item></rss>`: tree.XML, `<?xml version="1.0"?><html><p>x</html>`: tree.HTML,
	} {
		if got := docOf(t, body).Kind; got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}

func TestEnding(t *testing.T) {
	const rows = `<table><tr><td>1</td></tr><tr><td>2</td></tr>`
	for body, want := range map[string]tree.Ending{
		rows + `</table></BODY></HTML><!-- 3 ms -->`: tree.Closed,
		rows + `</table>`:                    tree.Open,
		`<table><tr><td>1<tr><td>2<tr><td>3`: tree.Open,
		rows + `<tr><td>44`:                  tree.Broken,
		`<p>Hello <a href="/x`:               tree.Broken,
	} {
		if got := docOf(t, body).Ending; got != want {
			t.Errorf("%s: got %d, want %d", body, got, want)
		}
	}
}

func FuzzGridsAndData(f *testing.F) {
	f.Add(`<table><tr><th rowspan=0 colspan=999>a<tr><td>b</table>`)
	f.Add(`<script>var x = {"a":[[1],{"b":"<p>c</p>"}]}</script><script type="application/ld+json">{"@graph":[{"@type":"T"}]}</script>`)
	f.Add(`<a><b c="d">e</b></a>`)
	f.Fuzz(func(t *testing.T, body string) {
		doc, err := tree.Parse(&page.Page{Body: []byte(body), Header: http.Header{}})
		if err != nil {
			return
		}
		tree.Text(doc.Data(""))
		if table := tree.Find(doc.Root, atom.Table); table != nil {
			for _, grid := range []*tree.Grid{doc.Grid(table), doc.Grid(table).Turned()} {
				if grid.Labels != nil && len(grid.Labels) != grid.Width {
					t.Errorf("%d labels for %d columns", len(grid.Labels), grid.Width)
				}
			}
		}
	})
}
