package tree

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// difference describes the first node in which two trees differ.
func difference(got, want *html.Node) string {
	describe := func(n *html.Node) string {
		if n == nil {
			return "nothing"
		}
		return fmt.Sprintf("%v %s %.200q %q", n.Type, n.Namespace, n.Data, n.Attr)
	}
	for ; got != nil || want != nil; got, want = got.NextSibling, want.NextSibling {
		if got == nil || want == nil || got.Type != want.Type || got.DataAtom != want.DataAtom || got.Data != want.Data ||
			got.Namespace != want.Namespace || !slices.Equal(got.Attr, want.Attr) {
			return "got " + describe(got) + ", want " + describe(want)
		}
		if below := difference(got.FirstChild, want.FirstChild); below != "" {
			return below
		}
	}
	return ""
}

// checkLifting compares the lifted page, folded and not, with a plain parse. It reports whether the page was lifted.
func checkLifting(t *testing.T, name string, text []byte) bool {
	t.Helper()
	got := parseLifted(text, nil)
	if got == nil {
		return false
	}
	want, err := html.Parse(bytes.NewReader(text))
	if err != nil {
		t.Fatalf("%q: only the plain parse fails: %v", name, err)
	}
	if differs := difference(got, want); differs != "" {
		t.Fatalf("%q: %s", name, differs)
	}
	for _, unfold := range []func(*html.Node){Unfold, func(n *html.Node) { Walk(n, func(*html.Node) bool { return true }) }} {
		folded := parseLifted(text, &Cues{})
		if folded == nil {
			break
		}
		unfold(folded)
		if differs := difference(folded, want); differs != "" {
			t.Fatalf("%q, unfolded: %s", name, differs)
		}
	}
	return true
}

var liftedPages = []string{
	`<!doctype html><title>a &amp; <b></title><P CLASS=x Id='y' hidden>text<a title="t" href="/?a=1&copy=2">link</a>`,
	`<script type=module>if (a<b) write("</p>")</script><style>p>a{}</STYLE ><noscript><img src=x></noscript>`,
	"<script><!-- write('<script>x</script>') --></script><p title='a\r\nb'>after",
	`<script src="a?b&copy&c"></script><iframe src="a?b=1&amp;c=2"><p></iframe>`,
	`<svg viewbox="0 0 1 1"><title>Icon</title><style>a{}&amp;</style><path d="M0 0"/><use xlink:href="#a"/></svg><p id=a>`,
	`<table class=t><input type=hidden name=a><div id=moved></div><tr id=r><td colspan=2>cell</table>`,
	`<p><a href=x class=y>one<p>two</a><b class=c><b class=c><b class=c><b class=c><p>three`,
	`<!-- a comment that is long enough &amp; has a <p> in it --><!--><!---><!-- x --!><?php ?><p id=a id=b>`,
	`<a href="&notit; &amp=" =odd/ x/y z=/>`,
}

func TestLiftingKeepsTheTree(t *testing.T) {
	for _, text := range liftedPages {
		if !checkLifting(t, text, []byte(text)) {
			t.Errorf("%q was left to a plain parse", text)
		}
	}
	for _, text := range []string{
		`<svg><style><a id=b></style></svg>`, `<svg><![CDATA[ > <p id=a> ]]></svg>`, `<plaintext><p id=a>`, "<p id=\x00>",
		`<svg><desc><p></svg><svg/></p></desc><g viewbox=1>`, `<frameset><script>a b</script>`,
		strings.Repeat("<a href=x>"+strings.Repeat("<div>", 9), 6),
	} {
		if checkLifting(t, text, []byte(text)) {
			t.Errorf("%q was lifted", text)
		}
	}
}

// tagSoup makes a page of the pieces that steer a tokenizer or a tree builder.
func tagSoup(random *rand.Rand) string {
	pick := func(choices string) string {
		all := strings.Split(choices, "|")
		return all[random.IntN(len(all))]
	}
	const names = "a|a|A|b|font|p|div|DIV|span|li|table|tr|td|caption|colgroup|select|option|input|form|template|pre|svg|math|mi|annotation-xml|" +
		"foreignObject|desc|path|script|SCRIPT|style|title|textarea|noscript|iframe|xmp|noframes|html|head|body|frameset|image|br|meta|ſcript|linK"
	var page strings.Builder
	for range random.IntN(14) {
		switch random.IntN(6) {
		case 0:
			page.WriteString(pick("text| |\r\n|&amp;|&am|<|</|</>|<!|<?|<!--|-->|--!>|-|>|<![CDATA[|]]>|<!doctype html>|\"|'|a run of words that is rather long"))
		case 1:
			page.WriteString("</" + pick(names) + pick(">|>|>| >|/>| a='>'>|"))
		default:
			page.WriteString("<" + pick(names))
			for range random.IntN(4) {
				page.WriteString(pick(" | | |\n|/|") + pick("id|ID|class|d|type|color|viewbox|xlink:href|encoding|É|=|\"") + pick("=|=|=| = |") +
					pick(`x|x/|hidden|"text/html"|"a>b"|'a"b'|""|"&amp;lt;"|"?a&copy=1"|"&amp;&copy=1"|&copy|"&#x41;&#10"|"&ltx;"|"a`+"\r\n"+`b"|"|`))
			}
			page.WriteString(pick(">|>|>|>|/>| />|/ >|"))
		}
	}
	return page.String()
}

func TestLiftingGeneratedPages(t *testing.T) {
	random, lifted := rand.New(rand.NewPCG(1, 2)), 0
	const pages = 8000
	for range pages {
		if text := tagSoup(random); checkLifting(t, text, []byte(text)) {
			lifted++
		}
	}
	if lifted < pages*3/4 {
		t.Errorf("only %d of %d pages were lifted", lifted, pages)
	}
}

func FuzzLifting(f *testing.F) {
	for _, text := range liftedPages {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkLifting(t, text, []byte(text)) })
}

func savedPages(tb testing.TB, folder string) map[string][]byte {
	pages := map[string][]byte{}
	err := filepath.WalkDir(filepath.Join("../../../shared/corpus", folder)+"/", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".html" {
			return err
		}
		body, err := os.ReadFile(path)
		if err == nil {
			pages[path], err = Decode(body, "")
		}
		return err
	})
	if os.IsNotExist(err) {
		tb.Skip("no corpus beside the checkout")
	} else if err != nil {
		tb.Fatal(err)
	}
	return pages
}

func TestLiftingSavedPages(t *testing.T) {
	pages, lifted := savedPages(t, ""), 0
	for path, text := range pages {
		if checkLifting(t, path, text) {
			lifted++
		}
	}
	if t.Logf("%d of %d pages were lifted", lifted, len(pages)); 10*lifted < 9*len(pages) {
		t.Error("too many were left to a plain parse")
	}
}

func BenchmarkParseSaved(b *testing.B) {
	pages := savedPages(b, "articles")
	for name, parse := range map[string]func([]byte) (*html.Node, error){
		"lifted": func(text []byte) (*html.Node, error) { return parseMarkup(text, nil) },
		"plain":  func(text []byte) (*html.Node, error) { return html.Parse(bytes.NewReader(text)) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, text := range pages {
					if _, err := parse(text); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(pages)), "ms/page")
		})
	}
}
