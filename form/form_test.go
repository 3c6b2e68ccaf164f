package form_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/form"
	"github.com/reweave/reweave/page"
)

func firstForm(t *testing.T, source string) *form.Form {
	t.Helper()
	forms, err := form.Parse(&page.Page{FinalURL: "https://ann:secret@example.test/a/search?old=1#top", Body: []byte(source)})
	if err != nil || len(forms) == 0 {
		t.Fatalf("%d forms, %v", len(forms), err)
	}
	return forms[0]
}

func TestLabels(t *testing.T) {
	for _, test := range []struct{ html, want string }{
		{`<b id=a>Start</b> <b id=b>date</b><input aria-labelledby="a b" aria-label=no>`, "Start date"},
		{`<label for=x>no</label><input id=x aria-label=Search>`, "Search"},
		{`<input id=x placeholder=no><label for=x><span class=sr-only>Year:</span> *</label>`, "Year"},
		{`<label>County <select><option>Ada</select></label>`, "County"},
		{`<button><img alt=Find></button>`, "Find"},
		{`<input type=submit>`, "Submit"},
		{`Other <input placeholder="Case number">`, "Case number"},
		{`<table><tr><td>Employer:</td><td><input></td></tr></table>`, "Employer"},
		{`Show <input type=checkbox> closed cases`, "closed cases"},
		{`<select><option>One</select><input>`, ""},
		{`<script>code()</script><input>`, ""},
	} {
		root, _ := html.Parse(strings.NewReader(test.html))
		controls := form.Controls(root)
		if got := controls[len(controls)-1].Label; got != test.want {
			t.Errorf("%s: label %q, want %q", test.html, got, test.want)
		}
	}
}

func TestSet(t *testing.T) {
	const (
		counties = `<label>County <select name=c><option value=1>Ada<option value=2>Boise<option value=3 disabled>Clark</select></label>`
		boxes    = `<input type=checkbox name=k value=a checked> Apples <input type=checkbox name=k value=b> Beans <input type=checkbox name=k value=c>`
		twin     = `<input type=hidden name=k value=0><label><input type=checkbox name=k value=1> Closed</label>`
		searches = `<input name=site><input type=submit name=s value=Site><input name=q><input type=submit name=s value=Cases>`
	)
	for _, test := range []struct{ name, html, control, values, want, err string }{
		{"by name", `<input name=q>`, "q", "a&b=c", "q=a%26b%3Dc", ""},
		{"by id", `<input name=q id=words>`, "words", "x", "q=x", ""},
		{"by the end of an ASP.NET name", `<input name="ctl00$Main$Year">`, "year", "2026", "ctl00%24Main%24Year=2026", ""},
		{"choice by label", counties, "county", "boise", "c=2", ""},
		{"choice by value", counties, "c", "2", "c=2", ""},
		{"radio", `<input type=radio name=r value=1 checked> Open <input type=radio name=r value=2> Closed`, "r", "Closed", "r=2", ""},
		{"radio by its own label", `<input type=radio name=r value=1 checked> Open <input type=radio name=r value=2> Closed`, "Closed", "yes", "r=2", ""},
		{"several boxes", boxes, "k", "Beans|c", "k=b&k=c", ""},
		{"box with a hidden twin", twin, "k", "yes", "k=0&k=1", ""},
		{"untick", `<input type=checkbox name=k checked>`, "k", "no", "", ""},
		{"repeated name", `<input name=d><input name=d>`, "d", "1|2", "d=1&d=2", ""},
		{"the button after the filled control", searches, "q", "x", "site=&q=x&s=Cases", ""},
		{"a button by label", searches, "Cases", "", "site=&q=&s=Cases", ""},
		{"a button by value", searches, "s", "Cases", "site=&q=&s=Cases", ""},
		{"a button that posts back", `<input name=q><input type=button onclick="__doPostBack('go','')">`, "q", "x", "q=x&__EVENTTARGET=go&__EVENTARGUMENT=", ""},
		{"misspelt control", `<input name=county>`, "conty", "x", "", `did you mean "county"?`},
		{"unknown choice", counties, "c", "Clark", "", "use one of Ada, Boise"},
		{"two choices for one", counties, "c", "1|2", "", "takes one choice"},
		{"disabled", `<input name=q disabled>`, "q", "x", "", "is disabled"},
		{"one label for two", `Year <input name=from> Year <input name=to>`, "Year", "1", "", `both "from" and "to"`},
		{"bad date", `<input type=date name=d>`, "d", "7/2/2020", "", "YYYY-MM-DD"},
		{"no name", `<input id=q>`, "q", "x", "", "use a browser"},
		{"escapes in the page's text", "<select name=c><option>\x1b[2Jone</select>", "c", "zzz", "", `\x1b[2Jone`},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := firstForm(t, "<form method=post>"+test.html)
			if err := f.Set(test.control, strings.Split(test.values, "|")...); err != nil || test.err != "" {
				if test.err == "" || !strings.Contains(fmt.Sprint(err), test.err) {
					t.Fatalf("error %v, want %q", err, test.err)
				}
				return
			}
			if request, err := f.Submit(); err != nil || string(request.Body) != test.want {
				t.Errorf("body %q, %v; want %q", request.Body, err, test.want)
			}
		})
	}
}

func TestFind(t *testing.T) {
	forms, _ := form.Parse(&page.Page{Body: []byte(`<form><input name=q></form><form id=it><input name=year><input name=town></form>`)})
	if f, err := form.Find(forms, "town", "year"); err != nil || f.ID != "it" {
		t.Errorf("found %v, %v", f, err)
	}
	if _, err := form.Find(forms, "yer"); !errors.Is(err, form.ErrNoControl) {
		t.Errorf("unknown name: %v", err)
	}
	if _, err := form.Find(forms, "q", "year"); err == nil {
		t.Error("names from two forms found one")
	}
}

func TestRefererTellsOtherSitesLittle(t *testing.T) {
	for action, want := range map[string]string{
		"find":                "https://example.test/a/search?old=1",
		"https://other.test/": "https://example.test/",
		"http://other.test/":  "",
	} {
		request, err := firstForm(t, `<form method=post action="`+action+`">`).Submit()
		if got := request.Header.Get("Referer"); err != nil || got != want {
			t.Errorf("%s: referer %q, %v; want %q", action, got, err, want)
		}
	}
}

func TestOnlyWebActionsAreSubmitted(t *testing.T) {
	for _, attributes := range []string{`action="javascript:go()"`, `action="file:///notes.txt"`, `action="mailto:a@example.test"`, `method=dialog`} {
		if request, err := firstForm(t, "<form "+attributes+">").Submit(); err == nil {
			t.Errorf("%s goes to %s", attributes, request.URL)
		}
	}
}

func link(target, argument, text string) string {
	return fmt.Sprintf(`<a href="javascript:__doPostBack(&#39;%s&#39;,&#39;%s&#39;)">%s</a>`, target, argument, text)
}

func TestPostbacks(t *testing.T) {
	f := firstForm(t, `<form method=post><input type=hidden name=__EVENTTARGET><input type=hidden name=__VIEWSTATE value=s>`+
		link("grid", `Sort$O\'Neil`, "Name")+link("grid", `Sort$O\'Neil`, "Again")+
		`<select aria-label=Rows onchange="javascript:setTimeout('__doPostBack(\'rows\',\'\')', 0)"></select>
		<a href='javascript:WebForm_DoPostBackWithOptions(new WebForm_PostBackOptions("go",%20"", true, "", "other.aspx", false, true))'>Go</a>`)
	var got []string
	for _, p := range f.Postbacks() {
		request, _ := f.Post(p)
		_, path, _ := strings.Cut(request.URL, "/a/")
		got = append(got, fmt.Sprint(p.Label, " ", path, " ", string(request.Body)))
	}
	want := `Name search?old=1 __EVENTTARGET=grid&__VIEWSTATE=s&__EVENTARGUMENT=Sort%24O%27Neil
Rows search?old=1 __EVENTTARGET=rows&__VIEWSTATE=s&__EVENTARGUMENT=
Go other.aspx __EVENTTARGET=go&__VIEWSTATE=s&__EVENTARGUMENT=`
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestNextPage(t *testing.T) {
	for _, test := range []struct {
		name, html string
		current    int
		want       string
	}{
		{"numbered grid", link("g", "Page$1", "1") + link("g", "Page$3", "3"), 2, "Page%243"},
		{"end of a run", link("g", "Page$9", "9") + link("g", "Page$11", "..."), 10, "Page%2411"},
		{"next only", link("g", "Page$Next", "More"), 7, "Page%24Next"},
		{"last page", link("g", "Page$1", "1") + link("g", "Page$2", "2"), 3, ""},
		{"numbers with no argument", link("p1", "", "1") + link("p3", "", "3"), 2, "=p3&"},
		{"ellipsis with no argument", link("back", "", "...") + link("p9", "", "9") + link("on", "", "..."), 10, "=on&"},
		{"next link", link("n", "", "Next &raquo;"), 1, "=n&"},
		{"next button", `<input type=submit name=s value=Search><input type=submit name=n value=" " title="Next Page">`, 1, "n=+"},
		{"switched-off button", `<input type=submit name=n value=Next onclick="return false;">`, 1, ""},
		{"switched-off link", `<li class=disabled>` + link("n", "", "Next"), 1, ""},
		{"calendar", link("c", "7306", "2") + `<a title="Go to the next month" href="javascript:__doPostBack('c','V7336')">&gt;</a>`, 1, ""},
	} {
		request, err := firstForm(t, "<form method=post>"+test.html).NextPage(test.current)
		if errors.Is(err, form.ErrLastPage) != (test.want == "") || !strings.Contains(string(request.Body), test.want) {
			t.Errorf("%s: body %q, %v; want %q", test.name, request.Body, err, test.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"controls", "nesting"} {
		seed, _ := os.ReadFile("testdata/" + name + ".html")
		f.Add(seed)
	}
	f.Add([]byte("<form>" + link("g", "Page$2", "2")))
	f.Fuzz(func(t *testing.T, source []byte) {
		forms, _ := form.Parse(&page.Page{FinalURL: "https://example.test/", Body: source})
		for _, one := range forms {
			_, _ = one.NextPage(1)
			for _, c := range one.Controls {
				_ = one.Set(c.Name, "1")
			}
			if request, err := one.Submit(); err == nil && !strings.HasPrefix(request.URL, "http") {
				t.Errorf("goes to %s", request.URL)
			}
		}
	})
}
