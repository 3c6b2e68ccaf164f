package layout

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/document/outline"
	"github.com/reweave/reweave/internal/tree"
)

// draw makes a page of a sketch in fixed-width type, drawn line by line. "_" is a rule under its line, and "|" one through it.
// A line that starts with "^" stands half a line higher.
func draw(sketch string) *Page {
	p := &Page{Number: 1, Height: 1000}
	y := 200.0
	for line := range strings.SplitSeq(sketch, "\n") {
		if strings.HasPrefix(line, "^") {
			line, y = " "+line[1:], y-6
		}
		if strings.Trim(line, "_ ") != "" {
			y += 12
		}
		gap := Skipped
		for column, r := range []rune(line) {
			switch x := 6 * float64(column); r {
			case '_':
				p.Rules = append(p.Rules, Box{x, y + 3, x + 6, y + 3})
			case '|':
				p.Rules = append(p.Rules, Box{x + 3, y - 9, x + 3, y + 3})
			case ' ':
				gap = Spaced
			default:
				p.Glyphs, gap = append(p.Glyphs, Glyph{Text: string(r), Left: x, Right: x + 6, Base: y, Size: 10, After: gap}), NoGap
			}
		}
	}
	return p
}

// firstTable returns a page's first table, a row a line, and its doubt.
func firstTable(t *testing.T, pages ...*Page) (rows, doubt string) {
	var sheets []*Sheet
	for _, p := range pages {
		sheets = append(sheets, Read(p))
	}
	var out outline.Outline
	if err := Write(t.Context(), sheets, &out); err != nil {
		t.Fatal(err)
	}
	doc := out.Doc()
	table := tree.Find(doc.Root, atom.Table)
	if table == nil {
		return "", ""
	}
	grid := doc.Grid(table)
	rows = strings.Join(grid.Labels, "|")
	for _, row := range grid.Rows {
		if row.Kind == tree.BodyRow {
			var cells []string
			for _, cell := range row.Cells {
				cells = append(cells, tree.Whole(cell).Text())
			}
			rows += "\n" + strings.Join(cells, "|")
		}
	}
	return rows, doc.Doubts[table]
}

var layouts = []struct{ name, sketch, want, doubt string }{
	{"aligned at the top", `
Company        Jobs
Bolt and Nut     12
Works
Crane Foods       4
Delta Paper      30
Mills`, "Company|Jobs\nBolt and Nut Works|12\nCrane Foods|4\nDelta Paper Mills|30", ""},
	{"aligned at the bottom", `
Company        Jobs
Elm               1
Bolt and Nut
Works            12
Fir               4
Delta Paper
Mills            30`, "Company|Jobs\nElm|1\nBolt and Nut Works|12\nFir|4\nDelta Paper Mills|30", ""},
	{"centred", `
 Company        Jobs
 Bolt and Nut
^                 12
^Works
 Crane Foods       4
 Delta Paper      30`, "Company|Jobs\nBolt and Nut Works|12\nCrane Foods|4\nDelta Paper|30", ""},
	{"a line that fits either way", `
Company        Jobs
Bolt and Nut     12
Rivet Supply
Crane Foods       4
Delta Paper      30`, "", "may belong to the row above it or to the one below"},
	{"groups, leaders and currency signs", `
                 Public         Private
              ____________   ____________
State          Men   Women    Men   Women
_________________________________________
Ohio ......   $ 12   $  30      5       6
Utah ......    140       7      8       9
Iowa ......      1       2      3       4`, "State|Public Men|Public Women|Private Men|Private Women\nOhio|$ 12|$ 30|5|6\nUtah|140|7|8|9\nIowa|1|2|3|4", ""},
	{"labels that miss their values", `
Code         Town          Jobs
01    Ely                    12
02    Rye                     4
03    Hyde                   30`, "Code|Town|Jobs\n01|Ely|12\n02|Rye|4\n03|Hyde|30", ""},
	{"cells a space apart", `
Company     City    Jobs
Bolt        Erie      12
Crane Foods Reno       4
Elm         Ames      30
Fir         Troy       7`, "Company|City|Jobs\nBolt|Erie|12\nCrane Foods|Reno|4\nElm|Ames|30\nFir|Troy|7", ""},
	{"ruled columns and unruled rows", `
________________
| Land  | Jobs |
________________
| Chad  |   12 |
| Mali  |    4 |
| Niger |   30 |
________________`, "Land|Jobs\nChad|12\nMali|4\nNiger|30", ""},
	{"merged cells", `
_______________________
| Kind  | Name | Jobs |
_______________________
| Steel | Bolt |   12 |
        _______________
|       | Nut  |    4 |
_______________________`, "Kind|Name|Jobs\nSteel|Bolt|12\nSteel|Nut|4", ""},
	{"words alone, with gaps", `
Country   Signed   Ratified
Austria   Yes      No
Belgium   Yes
Denmark   No       No`, "Country|Signed|Ratified\nAustria|Yes|No\nBelgium|Yes|\nDenmark|No|No", ""},
	{"a first record without its value", `
Company   City   Kind      Jobs
Bolt      Erie   Closure
Crane     Reno   Layoff       4
Elm       Ames   Layoff      30`, "Company|City|Kind|Jobs\nBolt|Erie|Closure|\nCrane|Reno|Layoff|4\nElm|Ames|Layoff|30", ""},
	{"a numbered list", `
1.   Call the office before noon
2.   Bring the letter with you
3.   Wait for the clerk to come`, "", ""},
	{"a form", `
Company:   Bolt Works
Date:      3 May 2021
Jobs:      40`, "", ""},
}

func TestLayouts(t *testing.T) {
	for _, test := range layouts {
		t.Run(test.name, func(t *testing.T) {
			got, doubt := firstTable(t, draw(test.sketch))
			if !strings.Contains(doubt, test.doubt) || test.doubt == "" && (doubt != "" || got != test.want) {
				t.Errorf("got\n%s\nwith the doubt %q, want\n%s\nwith %q", got, doubt, test.want, test.doubt)
			}
		})
	}
}

func FuzzLayout(f *testing.F) {
	for i, test := range layouts {
		f.Add(test.sketch, layouts[i/2].sketch)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		next := draw(second)
		next.Number++
		firstTable(t, draw(first), next)
	})
}

// Layout is all rules of thumb, so it is given text and lines in no order at all, and must not fail.
func TestScatteredPages(t *testing.T) {
	words := []string{"12", "3.5", "1/2/21", "Total", "Bolt", "and", "$", "%", "Table", "Note:", "2020", "-", "•"}
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(steps int, step float64) float64 { return step * float64(random.IntN(steps)) }
		var sheets []*Sheet
		for number := range 2 {
			p := &Page{Number: number + 1, Height: 1000}
			for range random.IntN(60) {
				x := pick(5, 50) + pick(3, 9)*pick(2, 1)
				g := Glyph{Text: words[random.IntN(len(words))], Left: x, Right: x + 10 + pick(4, 12), Base: 300 + pick(12, 12) + pick(2, 6)*pick(2, 1), Size: 10}
				g.After, g.Bold = Skipped, random.IntN(6) == 0
				p.Glyphs = append(p.Glyphs, g)
			}
			for range random.IntN(10) {
				x, y := pick(6, 50)-5, 291+pick(13, 12)
				p.Rules = append(p.Rules, Box{x, 291 + pick(2, 24), x, y + 48}, Box{pick(2, 50) - 5, y, x + 100, y})
			}
			sheets = append(sheets, Read(p))
		}
		var out outline.Outline
		if err := Write(t.Context(), sheets, &out); err != nil {
			t.Fatal(err)
		}
		if got := tree.Text(out.Doc().Root); got == "" && len(sheets[0].lines) > 0 {
			t.Errorf("seed %d: the text is gone", seed)
		}
	}
}
