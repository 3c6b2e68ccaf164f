package source

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

func TestPagingByLinks(t *testing.T) {
	for name, pager := range map[string]string{
		"rel":             `<link rel="next" href="/b">`,
		"words":           `<a href="/z">Next steps for employers</a> <a href="/b">Next &raquo;</a>`,
		"German":          `<a href="/b">Nächste Seite</a>`,
		"Chinese":         `<a href="/b">下一页</a>`,
		"icon":            `<ul class=pagination><li class=pager-next><a href="/b"><i></i></a><li class=last><a href="/z">»</a></ul>`,
		"numbers":         `<p><b>1</b> <a href="/b">2</a> <a href="/z">3</a></p>`,
		"marked numbers":  `<ul><li class=active><a href="/">1</a><li><a href="/b">2</a></ul>`,
		"beside a slider": `<div class=carousel><a href="/z">Next</a></div><a href="/b">›</a>`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, pageMap{"/": table(1, 4) + pager, "/b": table(5, 8) + `<a class=disabled href="/z">Next</a>`})
			want(t, s.read(s.job("/", Options{Pages: AllPages})), record.Validated, "", 8)
		})
	}
}

func TestHowPagingEnds(t *testing.T) {
	const next = `<a href="/b">Next</a>`
	tests := []struct {
		name, path string
		site       pageMap
		pages      Pages
		status     record.Status
		reason     string
		records    int
	}{
		{"one page unless asked", "/", pageMap{"/": table(1, 4) + next}, 0, record.Validated, "", 4},
		{"at the number", "/", pageMap{"/": table(1, 4) + next, "/b": table(5, 8) + `<a href=/c>Next</a>`}, 2, record.Validated, "", 8},
		{"a loop of links", "/", pageMap{"/": table(1, 4) + next, "/b": table(5, 8) + `<a href=/>Next</a>`}, AllPages, record.Validated, "", 8},
		{"the last page again", "/", pageMap{"/": table(1, 4) + next, "/b": table(1, 4) + `<a href=/c>Next</a>`}, AllPages, record.Validated, "", 4},
		{"a lost page", "/", pageMap{"/": table(1, 4) + next, "/b": "403"}, AllPages, record.NeedsReview, "1 of 2 pages", 4},
		{"a missing page", "/", pageMap{"/": table(1, 4) + next}, AllPages, record.NeedsReview, "404", 4},
		{"page 2 is page 1", "/", pageMap{"/": table(1, 4) + `<p>1 <a href=/b>2</a>`, "/b": table(1, 4)}, AllPages, record.NeedsReview, "repeats", 4},
		{"only a script", "/", pageMap{"/": table(1, 4) + `<a href="#" onclick="go(2)">Next</a>`}, AllPages, record.NeedsReview, "script", 4},
		{"fewer than the page counts", "/", pageMap{"/": `<p>Results 1–4 of 40</p>` + table(1, 4) + next, "/b": table(5, 8)}, AllPages, record.NeedsReview, "8 of the 40", 8},
		{"as many as the page counts", "/", pageMap{"/": `<p>Results 1–4 of 8</p>` + table(1, 4) + next, "/b": table(5, 8)}, AllPages, record.Validated, "", 8},
		{"years are no pages", "/", pageMap{"/": table(1, 4) + `<p>2025 <a href=/b>2026</a>`}, AllPages, record.Validated, "", 4},
		{"a number in the URL", "/?page=1", pageMap{"/?page=1": table(1, 4), "/?page=2": table(5, 8)}, AllPages, record.Validated, "", 8},
		{"a local file", "/", pageMap{"/": table(1, 4) + `<a href="file:///nowhere.html">Next</a>`}, AllPages, record.NeedsReview, "private_address", 4},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			s := newSite(t, test.site)
			want(t, s.read(s.job(test.path, Options{Pages: test.pages})), test.status, test.reason, test.records)
		})
	}
}

func TestARepeatedPageIsKnownThoughItsRecordsNameTheirURL(t *testing.T) {
	s := newSite(t, pageMap{"/?page=1": table(1, 4), "/?page=2": table(5, 8), "/?page=3": table(5, 8), "/?page=4": table(5, 8)})
	want(t, s.read(s.job("/?page=1", Options{Pages: AllPages}, "employer", "workers:int", "_url")), record.Validated, "", 8)
}

func TestPagingAnAPI(t *testing.T) {
	a, b := items(1, 4), items(5, 7)
	tests := []struct {
		name, path, body string
		site             pageMap
		reason           string
	}{
		{"next URL", "/", "", pageMap{"/": `{"next":"/?x=2","results":` + a + `}`, "/?x=2": `{"next":null,"results":` + b + `}`}, ""},
		{"links", "/", "", pageMap{"/": `{"links":[{"rel":"next","href":"/b"}],"data":` + a + `}`, "/b": `{"links":[],"data":` + b + `}`}, ""},
		{"page", "/?page=1&q=a%20b", "", pageMap{"/?page=1&q=a%20b": a, "/?page=2&q=a%20b": b, "/?page=3&q=a%20b": "[]"}, ""},
		{"page that is echoed", "/", "", pageMap{"/": `{"page":1,"total_pages":2,"rows":` + a + `}`, "/?page=2": `{"page":2,"total_pages":2,"rows":` + b + `}`}, ""},
		{"offset", "/?offset=0", "", pageMap{"/?offset=0": `{"total":7,"rows":` + a + `}`, "/?offset=4": `{"total":7,"rows":` + b + `}`}, ""},
		{"limit alone", "/?$limit=4", "", pageMap{"/?$limit=4": a, "/?$limit=4&$offset=4": b, "/?$limit=4&$offset=7": "[]"}, ""},
		{"cursor", "/", "", pageMap{"/": `{"meta":{"next_cursor":"a+b"},"rows":` + a + `}`, "/?cursor=a%2Bb": `{"meta":{"next_cursor":""},"rows":` + b + `}`}, ""},
		{"token to an empty page", "/", "", pageMap{"/": `{"nextPageToken":"t","rows":` + a + `}`,
			"/?pageToken=t": `{"nextPageToken":"u","rows":` + b + `}`, "/?pageToken=u": `{"rows":[]}`}, ""},
		{"page in a JSON body", "/", `{"q": {"page": 1}}`, pageMap{`/ {"q": {"page": 1}}`: a, `/ {"q": {"page": 2}}`: b, `/ {"q": {"page": 3}}`: "[]"}, ""},
		{"offset in a form body", "/", `start=0&length=4`, pageMap{`/ start=0&length=4`: `{"recordsTotal":7,"data":` + a + `}`,
			`/ start=4&length=4`: `{"recordsTotal":7,"data":` + b + `}`}, ""},
		{"GraphQL", "/", `{"query":"{n{year}}","variables":{"after":null}}`, pageMap{
			`/ {"query":"{n{year}}","variables":{"after":null}}`: `{"data":{"nodes":` + a + `,"pageInfo":{"hasNextPage":true,"endCursor":"c"}}}`,
			`/ {"query":"{n{year}}","variables":{"after":"c"}}`:  `{"data":{"nodes":` + b + `,"pageInfo":{"hasNextPage":false,"endCursor":"d"}}}`}, ""},
		{"fewer than the total", "/?page=1", "", pageMap{"/?page=1": `{"total":90,"rows":` + a + `}`, "/?page=2": `{"total":90,"rows":` + b + `}`,
			"/?page=3": `{"total":90,"rows":[]}`}, "7 of the 90"},
		{"a parameter that is ignored", "/", "", pageMap{"/": `{"has_more":true,"rows":` + items(1, 7) + `}`,
			"/?page=2": `{"has_more":true,"rows":` + items(1, 7) + `}`}, "repeats"},
		{"an error beside no items", "/", "", pageMap{"/": `{"next":"/b","rows":` + items(1, 7) + `}`, "/b": `{"error":"rate limit exceeded","rows":[]}`}, "page 2"},
		{"an error in place of a page", "/?page=1", "", pageMap{"/?page=1": items(1, 7), "/?page=2": `{"error":"try again later"}`}, "1 of 2 pages"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			s, status := newSite(t, test.site), record.Validated
			if test.reason != "" {
				status = record.NeedsReview
			}
			want(t, s.read(s.job(test.path, Options{Pages: AllPages, Body: test.body})), status, test.reason, 7)
		})
	}
}

func TestMorePagesAreMentioned(t *testing.T) {
	s := newSite(t, pageMap{"/": `{"total":90,"rows":` + items(1, 4) + `}`})
	result := s.read(s.job("/", Options{}))
	if want(t, result, record.Validated, "", 4); !strings.Contains(strings.Join(result.Notes, " "), "--pages all") {
		t.Errorf("the notes are %q", result.Notes)
	}
}

func TestPagingByLinkHeader(t *testing.T) {
	s := newSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			w.Header().Set("Link", `</z?a=1,2>; rel="last", </b>; title="x"; rel="next"`)
		}
		pageMap{"/": items(1, 4), "/b": items(5, 7)}.ServeHTTP(w, r)
	}))
	want(t, s.read(s.job("/", Options{Pages: AllPages})), record.Validated, "", 7)
}

// webForms is an ASP.NET page with chained selects and a paged grid. It checks its state and its session.
func webForms(w http.ResponseWriter, r *http.Request) {
	show := func(state, county, content string) {
		_, _ = fmt.Fprintf(w, `<form method=post><input type=hidden name=__VIEWSTATE value=%s>
		<label>State <select name="ctl00$state" onchange="javascript:setTimeout('__doPostBack(\'ctl00$state\',\'\')', 0)"><option>-<option %s value=OH>Ohio</select></label>
		<select name="ctl00$county">%s</select><input type=submit name=go value=Search>%s</form>`, state, map[bool]string{true: "selected"}[county != ""], county, content)
	}
	grid := func(number int) {
		pager := ""
		for n := 1; n <= 3; n++ {
			if n == number {
				pager += fmt.Sprintf("<span>%d</span> ", n)
			} else {
				pager += fmt.Sprintf(`<a href="javascript:__doPostBack('grid','Page$%d')">%[1]d</a> `, n)
			}
		}
		show("page"+strconv.Itoa(number), "<option>Lake", table(4*number-3, 4*number)+"<div>"+pager+"</div>")
	}
	_, noSession := r.Cookie("session")
	number, _ := strconv.Atoi(strings.TrimPrefix(r.FormValue("__EVENTARGUMENT"), "Page$"))
	switch state := r.FormValue("__VIEWSTATE"); {
	case r.Method == http.MethodGet:
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "1"})
		show("start", "", "")
	case noSession != nil:
		w.WriteHeader(http.StatusForbidden)
	case state == "start" && r.FormValue("__EVENTTARGET") == "ctl00$state" && r.FormValue("ctl00$state") == "OH":
		show("state", "<option>Erie<option>Lake", "")
	case state == "state" && r.FormValue("go") == "Search" && r.FormValue("ctl00$county") == "Lake":
		grid(1)
	case state == "page"+strconv.Itoa(number-1) && r.FormValue("go") == "":
		grid(number)
	default:
		w.WriteHeader(http.StatusBadRequest)
	}
}

func TestFormsAndPostbacks(t *testing.T) {
	s := newSite(t, http.HandlerFunc(webForms))
	want(t, s.read(s.job("/", Options{Form: []string{"State=Ohio", "county=Lake"}, Pages: AllPages})), record.Validated, "", 12)
	want(t, s.read(s.job("/", Options{Form: []string{"State=Ohio", "county=Lakes"}})), record.Failed, `did you mean "Lake"`, 0)
	want(t, s.read(s.job("/", Options{Form: []string{"town=Ada"}})), record.Failed, `"town"`, 0)
}

func TestFormBehindALink(t *testing.T) {
	s := newSite(t, pageMap{"/": `<a href=/search>Search notices</a>`, "/search": `<form action=/find><input name=year></form>`, "/find?year=2026": table(1, 4)})
	want(t, s.read(s.job("/", Options{Follow: []string{"search"}, Form: []string{"year={year}"}})), record.Validated, "", 4)
}

func FuzzNextPage(f *testing.F) {
	f.Add(`<p>1 <a href=/b>2</a><a href="javascript:__doPostBack('g','Page$3')">...</a>`, "?page=1", "", `</b>; rel=next`)
	f.Add(`{"total":9,"next_":"x","nextCursor":"y","rows":[{"a":1}]}`, "?limit=1", `{"a":[{"page":"1"}],"variables":{}}`, "")
	f.Fuzz(func(t *testing.T, reply, query, body, link string) {
		v := &visit{req: (&Options{Body: body}).Apply(page.Request{URL: "https://example.org/" + query, Trusted: "example.org"})}
		v.page = &page.Page{URL: v.req.URL, FinalURL: v.req.URL, Body: []byte(reply), Header: http.Header{"Link": {link}}}
		var err error
		if v.doc, err = tree.Parse(v.page); err != nil {
			return
		}
		p := (&run{}).newPager(stop{req: v.req}, AllPages)
		p.pages = 1
		if p.plan(v, holding{items: 1}); p.next != nil && (p.next.req.Trusted != "example.org" || !strings.HasPrefix(p.next.req.URL, "http")) {
			t.Errorf("the next request is %+v", p.next.req)
		}
		for _, l := range linksOf(v.doc) {
			l.date()
		}
	})
}
