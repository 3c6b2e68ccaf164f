package read

import (
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

const testAddress = "https://example.org/news/today.html"

func parse(t testing.TB, address, body string) *tree.Doc {
	t.Helper()
	doc, err := tree.Parse(&page.Page{FinalURL: address, Body: []byte(body)})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func mustRead(t testing.TB, body string, options Options) *Reading {
	t.Helper()
	reading, err := Page(parse(t, testAddress, body), testAddress, options)
	if err != nil {
		t.Fatal(err)
	}
	return reading
}

const spannedTable = `<table><caption>Yield</caption>
<tr><th rowspan=2>Farm<th colspan=2>Tons<tr><th>2024<th>2025
<tr><th rowspan=2>North-East<td>1|2<td><a href=a.html>3</a><tr><td colspan=2>fallow</table>`

func TestFormats(t *testing.T) {
	tests := []struct {
		name       string
		format     Format
		html, want string
	}{
		{"spans and row headers", Markdown, spannedTable, "Yield\n\n| Farm | Tons 2024 | Tons 2025 |\n| --- | --- | --- |\n" +
			"| **North-East** | 1\\|2 | [3](https://example.org/news/a.html) |\n| **North-East** | fallow | fallow |"},
		{"a layout table is no table", Markdown, `<table><tr><td><h1>Hello</h1><p>World</table>`, "# Hello\n\nWorld"},
		{"code keeps its spacing", Markdown, "<pre><code class=language-go>if a &lt; b {\n\t*p = `x`\n}</code></pre>", "```go\nif a < b {\n\t*p = `x`\n}\n```"},
		{"hidden text", Markdown, `<p>Seen<span hidden>no</span><span style="display: none">no</span><dialog>no</dialog><script>no</script>`, "Seen"},
		{"a lazy image", Markdown, `<img src="data:image/gif;base64,AA" data-src="/i.png" alt=Dam>`, "![Dam](https://example.org/i.png)"},
		{"a base", Markdown, `<base href="/b/"><a href=c>C</a> <a href="javascript:x()">D</a>`, "[C](https://example.org/b/c) D"},
		{"text is not markup", Markdown, `<table><tr><th>a<th>b<tr><td>*x*<td>&lt;script&gt;<tr><td>1<td>2</table>`,
			"| a | b |\n| --- | --- |\n| \\*x* | &lt;script&gt; |\n| 1 | 2 |"},
		{"a JSON array", Markdown, `{"count":2,"rows":[{"a":1},{"a":2,"b":"x"}]}`, "- count: 2\n\nrows\n\n| a | b |\n| --- | --- |\n| 1 |  |\n| 2 | x |"},
		{"a note does not join its number", Text, `<p>480<sup>3</sup> jobs`, "480³ jobs"},
		{"nor does a linked one", Markdown, `<p>480<sup><a href="#n">3</a></sup> jobs`, "480³ jobs"},
		{"lists", Text, `<h1>T</h1><ul><li>a<ol start=3><li>b</ol><li>c</ul>`, "T\n\n- a\n  3. b\n- c"},
		{"terminal escapes", Text, "<p>a\x1b[2Jb\u009bc", "a[2Jbc"},
		{"a page inside a form", Model, `<form><div><h2>Notices</h2><p>One <b>whole</b> sen<wbr>tence.</p></div></form>`, "## Notices\nOne whole sentence."},
		{"links", Model, `<a href=a>A</a> <a href=b><img src=l.png alt=Logo></a> <a href=c></a> <a href=#top>Top</a> <a href=a>Again</a>`,
			"A[url0] -Logo<img>[url1][url2] -[url3] Top Again[url0]"},
		{"a forged tag", Model, `<p>see [url0]`, "see [ url0]"},
		{"media", Model, `<video src="v.mp4?x=1">Clip</video><iframe src="https://player.example.com"></iframe><object data=/x title=Map></object>`,
			"-Clip<mp4>[url0] -<iframe>[url1] -Map<object>[url2]"},
		{"an image map", Model, `<img src=m.png usemap=#m><map name=m><area href=a><area href=a><area href=b></map>`, "-<img>[url0][url1][url2]"},
		{"nested items come once", Model, `<ul><li>a<li>b<li>c<ul><li>d</ul></ul>`, "1. a\t2. b\n3. c\n1. d"},
		{"struck text", Model, `<s>$9</s> $7<del> </del>`, "$9(maybe_outdated) $7"},
		{"a table", Model, spannedTable, "Yield\nFarm|Tons 2024|Tons 2025\nNorth-East|1\\|2|3[url0]\nNorth-East|fallow|fallow"},
		{"one column", Model, `<table><tr><td>a<tr><td>b</table>`, "a\nb"},
		{"the frame goes; a title and a pager stay", Model, `<header><a href=/>Site</a></header><article><header><h1>T</h1>By A</header>Text</article>` +
			`<nav><a href=/about>About</a><div class=pagination><a href=?p=2>Next</a></div></nav><div id=footer>Legal</div>`, "# T\nBy A\nText\nNext[url0]"},
		{"nothing", Model, ``, ""},
		{"the whole page", HTML, `<meta charset=latin1><p>a`,
			`<html><head><meta charset="utf-8"/><base href="https://example.org/news/today.html"/></head><body><p>a</p></body></html>`},
	}
	for _, test := range tests {
		t.Run(string(test.format)+"/"+test.name, func(t *testing.T) {
			if got := mustRead(t, test.html, Options{Format: test.format}).Text; got != test.want {
				t.Errorf("got\n%s\nwant\n%s", got, test.want)
			}
		})
	}
}

func TestMetadata(t *testing.T) {
	tests := []struct {
		name, html string
		want       Metadata
	}{
		{"nothing is made up", `<p>Hello`, Metadata{}},
		{"JSON-LD", `<html lang=de><title>Der Damm | Zeitung</title><h1>Der Damm</h1><script type="application/ld+json">
			{"@type":"NewsArticle","headline":"Damm","datePublished":"2026-03-04T23:30:00-05:00","author":[{"name":"A B"},{"name":"C D"}]}</script>`,
			Metadata{Title: "Der Damm", Author: "A B, C D", Date: "2026-03-04", Language: "de"}},
		{"visible", `<title>T</title><p class=byline>By A B</p><time>4 March 2026</time>`, Metadata{Title: "T", Author: "A B", Date: "2026-03-04"}},
		{"an ambiguous date", `<meta name=date content="03/04/2026">`, Metadata{}},
		{"the language settles it", `<html lang=en-GB><meta name=date content="03/04/2026">`, Metadata{Date: "2026-04-03", Language: "en-GB"}},
	}
	for _, test := range tests {
		if got := mustRead(t, test.html, Options{}).Metadata; !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", test.name, got, test.want)
		}
	}
}

func repeat(count int, format string) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func story(topic string) string {
	return repeat(6, "<p>Part %d of the story about "+topic+" goes on for a good while, as stories do, and it ends with a full stop.</p>")
}

func TestKind(t *testing.T) {
	tests := []struct {
		name, html string
		kind       Kind
		thin       bool
	}{
		{"links", repeat(12, `<p><a href="/guitar%d.php">A headline</a>`), List, true},
		{"files", repeat(12, `<p><a href="/%d.pdf">A headline</a>`), Article, true},
		{"prose", story("a dam"), Article, false},
		{"a short Chinese text says enough", strings.Repeat("水", 150), Article, false},
		{"empty", ``, Article, true},
	}
	for _, test := range tests {
		if got := mustRead(t, test.html, Options{Format: Model}); got.Kind != test.kind || got.Thin != test.thin {
			t.Errorf("%s: got %s, thin %v", test.name, got.Kind, got.Thin)
		}
	}
	both := mustRead(t, story("a dam")+"<h2>More</h2>"+repeat(3, `<p><a href="/Case%d">Other</a>`), Options{Format: Model})
	if !reflect.DeepEqual(both.LinkAreas, [][2]int{{7, 10}}) || both.Links["url2"] != "https://example.org/Case2" {
		t.Errorf("got areas %v and links %v", both.LinkAreas, both.Links)
	}
}

func TestActions(t *testing.T) {
	const controls = `<nav><input name=menu><a href=/>Home</a></nav><h1>Search the register of notices</h1>
	<form id=f method=post action=find><input type=hidden name=token value=secret>
	<label>Year <select name=y><option value=1>2025<option>2026</select></label>
	<label><input type=radio name=k value=a>All</label><label><input type=radio name=k value=n>New</label>
	<button>Go</button></form><input form=f name=q placeholder=Words>
	<textarea id="1:n" aria-label=Note> hi </textarea><input name=c list=l><datalist id=l><option value=x></datalist>
	<div><button type=button>More</button><button type=button>More</button></div>`
	got := mustRead(t, controls, Options{Format: Model}).Actions
	want := map[string]map[string]Action{
		"f": {
			"_form": {Type: "form", Values: []string{}, Selector: "#f", URL: "https://example.org/news/find", Method: "POST"},
			"y":     {Type: "select", Label: "Year", Values: []string{"1", "2026"}, Labels: []string{"2025", "2026"}, Selector: `select[name="y"]`},
			"k": {Type: "radio", Label: "k", Values: []string{"a", "n"}, Labels: []string{"All", "New"}, Selector: `input[name="k"][value="a"]`,
				Selectors: []string{`input[name="k"][value="a"]`, `input[name="k"][value="n"]`}},
			"button_2": {Type: "submit", Label: "Go", Values: []string{"Go"}, Selector: "#f > button"},
			"q":        {Type: "text", Label: "Words", Values: []string{"placeholder=Words"}, Selector: `input[name="q"]`},
		},
		"1:n":    {"textarea": {Type: "textarea", Label: "Note", Values: []string{"hi"}, Selector: `[id="1:n"]`}},
		"c":      {"input": {Type: "text", Values: []string{"x"}, Selector: `input[name="c"]`}},
		"More":   {"button": {Type: "button", Label: "More", Values: []string{"More"}, Selector: "html > body > div > button:nth-of-type(1)"}},
		"More_4": {"button": {Type: "button", Label: "More", Values: []string{"More"}, Selector: "html > body > div > button:nth-of-type(2)"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestSelectorsOfSavedFormsMatchOneElement(t *testing.T) {
	for _, p := range append(corpus(t, "listings"), corpus(t, "articles")...) {
		doc, reading := p.read(t, Options{Format: Model})
		for _, entries := range reading.Actions {
			for _, action := range entries {
				if selector, err := cascadia.Compile(action.Selector); err != nil || len(selector.MatchAll(doc.Root)) != 1 {
					t.Errorf("%s: %q does not match one element (%v)", p.name, action.Selector, err)
				}
			}
		}
	}
}

func wantText(t *testing.T, text string, present, absent []string) {
	t.Helper()
	for _, part := range present {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from\n%s", part, text)
		}
	}
	for _, part := range absent {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in\n%s", part, text)
		}
	}
}

func TestMainKeepsTheArticle(t *testing.T) {
	article := `<title>The dam</title><nav><a href=/>Home</a></nav><div><h1>The dam</h1><p>March 4, 2026</p>
	<figure><img src=d.jpg><figcaption>Seen from above</figcaption></figure>` + story("a dam") + `
	<p>Related: <a href=/x>Another dam altogether</a></p><p>Advertisement</p><div class=newsletterBox>Daily mail</div>
	<div class=social-embed><blockquote><a href=/t>Quoted words</a></blockquote></div>
	<section id=date-formats><h2>Date formats</h2><pre><code class=language-sh>  date  +%F</code></pre></section>` + spannedTable + story("a weir") + `
	<p>Sign up for our newsletter, and have all of this and a good deal more of the same sent to you each morning.</p></div>`
	wantText(t, mustRead(t, article, Options{Format: Text, Main: true}).Text,
		[]string{"Part 0", "Part 5 of the story about a weir", "Quoted words", "Date formats", "fallow"},
		[]string{"Home", "The dam", "March", "Seen from", "Another dam", "Advertisement", "Daily mail", "Sign up"})
	wantText(t, mustRead(t, article, Options{Main: true}).Text,
		[]string{"# The dam\n", `![](https://example.org/news/d.jpg "Seen from above")`, "```sh\n  date  +%F\n```", "| Tons 2024 |"}, nil)
}

func TestMainKeepsAManualsOwnParts(t *testing.T) {
	page := `<main><article><h1>Guide</h1>` + story("pumps") + `<aside class=note>Needs version 2.1 or later.</aside>` +
		`<section id=related-work><h2>Related work</h2>` + story("valves") + `</section>` +
		`<section id=comments><h2>Comments</h2>` + story("hash signs") + `</section>` +
		`<div hidden=until-found><p>Write within thirty days, if half is <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>.</p></div></article></main>`
	wantText(t, mustRead(t, page, Options{Main: true}).Text, []string{"Needs version", "valves", "hash signs", "thirty days", "1/2"}, nil)
}

func TestMainKeepsAListing(t *testing.T) {
	listing := `<nav><a href=/>Home</a></nav><div class=sidebar>Weather</div><div>` + story("the register") + `</div><ul>` +
		repeat(60, `<li><a href="/n">Notice number %d, of many</a>`) + `</ul>`
	wantText(t, mustRead(t, listing, Options{Format: Text, Main: true}).Text, []string{"Notice number 59"}, []string{"Home", "Weather"})
}

func TestMainHTMLCarriesNoScript(t *testing.T) {
	text := mustRead(t, `<p onclick="x()">A <a href="JavaScript:x()">b</a><iframe srcdoc="x()" src=/f></iframe><xmp><script>y()</script></xmp>`,
		Options{Format: HTML, Main: true}).Text
	wantText(t, text, []string{"A "}, []string{"x()", "<script", "<iframe"})
}

func TestWhatPagesRepeatIsBoilerplate(t *testing.T) {
	const blurb = "<p>Acme is a maker of many things, and has been one for as long as anyone in the valley can recall.</p>"
	pageOn := func(topic string) string { return "<div>" + story(topic) + spannedTable + blurb + "</div>" }
	var site, copies Boilerplate
	for _, topic := range []string{"a dam", "a weir"} {
		site.Add(parse(t, testAddress, pageOn(topic)))
		copies.Add(parse(t, testAddress, pageOn("a dam")))
	}
	wantText(t, mustRead(t, pageOn("a dam"), Options{Main: true, Boilerplate: &site}).Text, []string{"Part 3"}, []string{"Acme"})
	wantText(t, mustRead(t, pageOn("a dam"), Options{Main: true, Boilerplate: &copies}).Text, []string{"Part 3", "Acme"}, nil)
}

func TestDeclaredReaders(t *testing.T) {
	readers, err := ParseReaders([]byte(`
Example.org:
  - {path: /shop/, body: main}
  - when: .post
    title: [.none, .name]
    author: {css: .post, attribute: data-by}
    date: {css: script, regex: 'day="(.+?)"'}
    body: .post
    remove: [.ad, .name]
other.org: {body: p}`))
	if err != nil {
		t.Fatal(err)
	}
	options := Options{Reader: readers.For(testAddress)}
	got := mustRead(t, `<p>Out<div class=post hidden data-by=Ann><b class=name>T</b>In<i class=ad>ad</i></div><script>day="4 May 2026"</script>`, options)
	if want := (Metadata{Title: "T", Author: "Ann", Date: "2026-05-04"}); got.Text != "In" || !reflect.DeepEqual(got.Metadata, want) {
		t.Errorf("got %+v", got)
	}
	if _, err := Page(parse(t, testAddress, "<main>x"), testAddress, options); !errors.Is(err, ErrUnknownLayout) {
		t.Errorf("an unknown layout gave %v", err)
	}
	if readers.For("https://example.org:8443/") != nil {
		t.Error("a host with another port matched")
	}
	for file, want := range map[string]string{
		"a.org: {bdy: p}": "bdy", "a.org: [{body: 'p['}]": "line 1", "https://a.org/: {body: p}": "bare host",
		"a.org: {date: {css: p, regex: '('}}": "missing closing", "a.org: {date: {cs: p}}": "cs", "- a": "keys with values",
	} {
		if _, err := ParseReaders([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", file, err, want)
		}
	}
}

func TestWeChat(t *testing.T) {
	const byline = `<h1 id=activity-name>标题</h1><div><a href="javascript:void(0);">作者</a></div>`
	tests := []struct {
		name, path, html, text string
		want                   Metadata
	}{
		{"article", "/s/a", byline + `<div id=js_content style="visibility: hidden"><p>正文</p><img data-src=/1><img data-src=/2><img data-src=/g data-type=gif>` +
			`<img data-src=/3></div><script>var createTime = '2026-03-04 10:00'</script>`, "正文\n\n![](https://mp.weixin.qq.com/1)![](https://mp.weixin.qq.com/2)![](https://mp.weixin.qq.com/3)",
			Metadata{Title: "标题", Author: "作者", Date: "2026-03-04", Images: []string{"/2"}}},
		{"empty body", "/s/a", `<meta name=description content=摘要>` + byline + `<em>2026年03月04日 10:00</em><div id=js_content></div>`, "摘要",
			Metadata{Title: "标题", Author: "作者", Date: "2026-03-04"}},
		{"album", "/mp/appmsgalbum", `<li class=album__list-item data-title=一 data-link="http://mp.weixin.qq.com/s?a=1&chksm=9">昨天`,
			"[一-昨天](https://mp.weixin.qq.com/s?a=1)", Metadata{}},
		{"share", "/s/a", `<span id=js_share_source data-url="http://mp.weixin.qq.com/s/b"></span><p id=js_content>看`, "[看](https://mp.weixin.qq.com/s/b)", Metadata{}},
		{"deleted", "/s/a", `<p>已删除`, "", Metadata{}},
		{"photo post", "/s/a", `<meta name=description content="\x26lt;a href=\x26quot;http://mp.weixin.qq.com/s?a=1\x26amp;amp;b=2\x26quot;\x26gt;链\x26lt;/a\x26gt;"><h1>图</h1>`,
			"[链](https://mp.weixin.qq.com/s?a=1&b=2)", Metadata{Title: "图"}},
	}
	for _, test := range tests {
		address := "https://" + weChatHost + test.path
		got, err := Page(parse(t, address, test.html), address, Options{Reader: Readers{}.For(address)})
		if err != nil || got.Text != test.text || !reflect.DeepEqual(got.Metadata, test.want) {
			t.Errorf("%s: got %+v, %v", test.name, got, err)
		}
	}
	if _, err := readWeChat(&url.URL{}, parse(t, "", byline).Root); !errors.Is(err, ErrUnknownLayout) {
		t.Errorf("an unknown layout gave %v", err)
	}
}

func FuzzPage(f *testing.F) {
	f.Add(spannedTable + story("a dam"))
	f.Add(`<form><input name=a><figure><img src=a><ul><li><s>b</s><pre>c`)
	f.Add(`{"a":[{"b":1},{"c":"<p>d</p>"}]}`)
	f.Add("<u\x1b>a")
	f.Fuzz(func(t *testing.T, body string) {
		doc, err := tree.Parse(&page.Page{FinalURL: testAddress, Body: []byte(body)})
		if err != nil {
			return
		}
		var before, after strings.Builder
		_ = html.Render(&before, doc.Root)
		for _, format := range []Format{Markdown, Text, HTML, Model} {
			for _, main := range []bool{false, true} {
				if reading, err := Page(doc, testAddress, Options{Format: format, Main: main}); err == nil && strings.Contains(reading.Text, "\x1b") {
					t.Errorf("%s holds an escape", format)
				}
			}
		}
		if _ = html.Render(&after, doc.Root); before.String() != after.String() {
			t.Error("reading changed the page")
		}
	})
}

func FuzzParseReaders(f *testing.F) {
	f.Add("example.org: [{when: p, title: {css: p, regex: '(a)'}, body: [p], remove: b}]")
	f.Fuzz(func(t *testing.T, file string) {
		if readers, err := ParseReaders([]byte(file)); err == nil {
			_, _ = Page(parse(t, testAddress, "<p>a<b>c"), testAddress, Options{Reader: readers.For(testAddress)}) // it must not panic
		}
	})
}
