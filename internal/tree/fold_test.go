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
	cues := &Cues{Elements: []Cue{{Key: "class", Text: "price"}, {Tag: "h1"}}, Labels: []string{"instock"}}
	for _, test := range []struct {
		name, before, content string
		folds                 int
	}{
		{"a menu", "", `<ul><li><a href=/>Home</a></li></ul><svg><title>x</title><path d=M /></svg><script>a<b</script>`, 1},
		{"a class", "", `<p><span class="big price">9</span></p>`, 0},
		{"a tag", "", `<H1>Name</H1>`, 0},
		{"a label", "", `<p>&nbsp;IN St&#111;ck: 4</p>`, 0},
		{"a label in pieces", "", `<b>In <i>stock</i></b>`, 0},
		{"words that start as a label does", "", `<p>In stockings</p>`, 1},
		{"a table", "", `<table></table>`, 0},
		{"an unclosed element", "", `<span>`, 0},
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

// nest writes elements that are closed in order, whether or not HTML lets one stand in another.
func nest(page *strings.Builder, random *rand.Rand, depth int) {
	names := strings.Fields("div div div ul ul li li dl dd section p a b span button h1 h2 pre dialog svg path title style script br hr input form table td select option template nobr object math x-y")
	for range 1 + random.IntN(2) {
		switch name := names[random.IntN(len(names))]; {
		case random.IntN(30) == 0:
			page.WriteString(tagSoup(random))
		case random.IntN(12) == 0:
			page.WriteString("<" + name + "/>")
		case depth == 0 || random.IntN(4) == 0:
			page.WriteString("\n" + filler)
		default:
			page.WriteString("<" + name + " id=" + names[random.IntN(4)] + ">")
			nest(page, random, depth-1)
			page.WriteString("</" + name + ">")
		}
	}
}

func TestFoldingGeneratedPages(t *testing.T) {
	random, folds := rand.New(rand.NewPCG(3, 4)), 0
	const pages = 4000
	for range pages {
		var page strings.Builder
		nest(&page, random, 5)
		text := []byte(page.String() + "<p>the end")
		checkLifting(t, string(text), text)
		if root := parseLifted(text, &Cues{}); root != nil {
			folds += countFolds(root)
		}
	}
	if folds < pages/10 {
		t.Errorf("only %d folds in %d pages", folds, pages)
	}
}
