package tree

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

var filler = strings.Repeat("words ", smallestFold/5)

func countFolds(root *html.Node) (folds int) {
	Skim(root, func(n *html.Node) bool {
		if isFolded(n) {
			folds++
		}
		return true
	})
	return folds
}

func TestWhatIsFolded(t *testing.T) {
	cues := &Cues{Elements: []Cue{{Key: "class", Text: "price", IsWord: true}, {Tag: "h1"}, {Tag: "main", IsShallow: true}}, Labels: []string{"instock"}}
	for _, test := range []struct {
		name, before, content string
		folds                 int
	}{
		{"a menu", "", `<ul><li><a href=/>Home</a></li></ul><svg><title>x</title><path d=M /></svg><script>a<b</script>`, 1},
		{"a class", "", `<p><span class="big price">9</span></p>`, 0},
		{"a tag", "", `<H1>Name</H1>`, 0},
		{"the content of a shallow cue", "", `<main>` + filler + `</main>`, 1},
		{"a label", "", `<p>&nbsp;IN St&#111;ck: 4</p>`, 0},
		{"a label in pieces", "", `<b>In <i>stock</i></b>`, 0},
		{"words that start as a label does", "", `<p>In stockings</p>`, 1},
		{"a class within another", "", `<p class="priceless">`, 1},
		{"a class with a reference", "", `<span class="pr&#105;ce"></span>`, 0},
		{"a table with no end tags", "", `<table><tr><th>a<td>b<tr><td>c</table>`, 1},
		{"a table whose cell is in disorder", "", `<table><tr><td><b><p></b></div><font></table>`, 1},
		{"a table with text between its rows", "", `<table>stray<tr></table>`, 0},
		{"a form", "", `<form><select><option>a<option>b</select><textarea></div></textarea></form>`, 1},
		{"a form in a form", "<form>", `<form></form>`, 0},
		{"an unclosed form", "", `<form>`, 0},
		{"end tags that are left out or stray", "", `<ul><li><p>a<li><span>b</ul></p></span></b>`, 1},
		{"an item that may close another", "", `<li></li>`, 0},
		{"unclosed bold type", "", `<b>`, 0},
		{"in a cell, whatever is open around its table", "<b><table><td>", ``, 1},
		{"after unclosed bold type", "<p><b></p>", ``, 0},
		{"after bold type that is closed out of order", "<p><b></p></b>", ``, 1},
		{"after bold type whose end tag is ignored", "<p><b><object></b></object></p>", ``, 0},
		{"in a select", "<select>", ``, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			doc, err := parseHTML([]byte(test.before+"<div>"+test.content+filler+"</div>"), nil, cues)
			if err != nil {
				t.Fatal(err)
			}
			if folds := countFolds(doc.Root); folds != test.folds {
				t.Errorf("%d folds, want %d", folds, test.folds)
			}
			if !strings.Contains(Text(doc.Root), "words words") {
				t.Error("the content's text is not read")
			}
		})
	}
}

func TestTooDeepAPageIsRefusedThoughItLooksFlat(t *testing.T) {
	for _, page := range []string{
		"<table><td><select><select>" + strings.Repeat("<optgroup>", 520) + "</table>",
		"<div><svg a a=b/>" + strings.Repeat("<path/>", 600) + "</svg></div>",
	} {
		if _, err := parseHTML([]byte(page), nil, &Cues{}); err == nil {
			t.Errorf("%.40q was parsed", page)
		}
	}
}

func TestAFoldIsParsedWithThePagesDoctype(t *testing.T) {
	for _, start := range []string{"", "\n<!-- a --><?xml?><!DOCTYPE html>", "text<!doctype html>", "<3<!doctype html>", "&#32;<!doctype html>", "</b><!doctype html>"} {
		page := start + "<table><td><p><table></table>" + filler + "</table>"
		checkLifting(t, page, []byte(page))
	}
}

// nester writes pages that are orderly but for a mistake now and then.
type nester struct {
	*rand.Rand
	strings.Builder
	// orderliness is how many choices go right for one that goes wrong.
	orderliness int
}

func (n *nester) slips() bool { return n.IntN(n.orderliness) == 0 }

func (n *nester) pick(choices string) string {
	all := strings.Fields(choices)
	return all[n.IntN(len(all))]
}

const anyTag = "div div div ul li dl dd dt section address p p a b font nobr span button h1 h2 pre dialog svg math path title desc foreignObject style " +
	"script textarea xmp br hr input image form table table caption colgroup col tbody thead tr td th select option optgroup template object ruby rt body x-y É"

func (n *nester) childOf(parent string) string {
	children, isFussy := map[string]string{
		"table": "tr tr tr tbody thead td caption colgroup", "tbody": "tr", "thead": "tr td", "tr": "td td th", "colgroup": "col",
		"ul": "li", "dl": "dt dd div", "select": "option optgroup", "svg": "path g title", "p": "b a span br",
	}[parent]
	if n.slips() {
		return n.pick(anyTag)
	} else if isFussy {
		return n.pick(children)
	}
	return n.pick("div div div section ul dl p p span a b h2 table table form select svg template script hr")
}

func (n *nester) nest(parent string, depth int) {
	for range 1 + n.IntN(3) {
		name := n.childOf(parent)
		switch {
		case n.slips():
			n.WriteString([]string{tagSoup(n.Rand), "<" + name + "/>", "</" + n.pick(anyTag) + ">", "</" + n.pick(anyTag) + ">", "text"}[n.IntN(5)])
		case depth <= 0 || n.IntN(5) == 0:
			n.WriteString("\n" + strings.Repeat(" ", smallestFold))
			if roleOf(parent)&scaffold == 0 {
				n.WriteString("words")
			}
		default:
			n.WriteString("<" + name + n.pick("> > > > > > > > > > > > > > > > > > > > > > > > /id=x> /type=hidden> /class=cue>"))
			n.nest(name, depth-1-n.IntN(2))
			if !n.slips() && (n.IntN(4) > 0 || roleOf(name)&(tablePart|item|entry|paragraph|option) == 0) {
				n.WriteString("</" + name + ">")
			}
		}
	}
}

func nestedPage(seed uint64) string {
	n := nester{Rand: rand.New(rand.NewPCG(seed, 4)), orderliness: 4 << (seed % 4)}
	if n.IntN(2) == 0 {
		n.WriteString("<!doctype html>")
	}
	n.nest("body", 7)
	return n.String() + "<p>the end"
}

// checkCues fails where a fold hides an element that a cue stands for.
func checkCues(t *testing.T, page string, cue Cue) {
	t.Helper()
	root := parseLifted([]byte(page), &Cues{Elements: []Cue{cue}})
	if root == nil {
		return
	}
	count := func() (matches int) {
		Skim(root, func(n *html.Node) bool {
			if n.Type == html.ElementNode && cue.Match(n) {
				matches++
			}
			return true
		})
		return matches
	}
	before := count()
	if Unfold(root); count() != before {
		t.Fatalf("%q: a fold hides %+v", page, cue)
	}
}

func checkFolding(t *testing.T, seed uint64) (folds int, refused bool) {
	t.Helper()
	page := nestedPage(seed)
	lifted := checkLifting(t, page, []byte(page))
	checkCues(t, page, Cue{Key: "class", Text: "cue"})
	checkCues(t, page, Cue{Tag: []string{"tbody", "tr", "p", "br", "img", "b", "colgroup"}[seed%7]})
	checkCues(t, page, Cue{Tag: []string{"div", "li", "span"}[seed%3], IsShallow: true})
	root := parseLifted([]byte(page), &Cues{})
	if root == nil {
		return 0, lifted
	}
	return countFolds(root), false
}

func FuzzFolding(f *testing.F) {
	f.Add(uint64(0))
	f.Fuzz(func(t *testing.T, seed uint64) { checkFolding(t, seed) })
}

func TestFoldingGeneratedPages(t *testing.T) {
	const pages = 4000
	folds, refusals := 0, 0
	for seed := range uint64(pages) {
		count, refused := checkFolding(t, seed)
		if folds += count; refused {
			refusals++
		}
	}
	if t.Logf("%d folds and %d refusals in %d pages", folds, refusals, pages); folds < pages/2 || refusals > pages/20 {
		t.Error("too little is folded")
	}
}
