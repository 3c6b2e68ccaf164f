package source

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reweave/reweave/record"
)

func TestATableFarDownBesideAStrayPDF(t *testing.T) {
	filler := strings.Repeat("<p>The department offers many services to employers and to workers.</p>", 700)
	s := newSite(t, pageMap{"/": filler + `<a href=/guide.pdf>Notices guide</a>` + strings.Replace(table(1, 8), "<td>47", "<td>47 (Remote workers)", 1)})
	want(t, s.read(s.job("/", Options{})), record.Validated, "", 8)
	if len(s.asked) != 1 {
		t.Errorf("asked for %v", s.asked)
	}
}

func TestAListingInProse(t *testing.T) {
	s := newSite(t, pageMap{"/": "<h1>Notices</h1>" + notices(1, 12, "<p>Employer: %e<br>County: Lake<br>Workers: %w</p>", "")})
	want(t, s.read(s.job("/", Options{})), record.Validated, "", 12)
}

func TestAnAPIOfFragments(t *testing.T) {
	fragment := `{"id":%n,"html":"<div class=card><h3 class=employer>%e</h3><p>Workers: <span class=workers>%w</span></p></div>"}`
	for name, options := range map[string]Options{"found": {}, "named": {Driver: apiDriver, ResultsPath: "Results", FragmentField: "html"}} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, pageMap{"/": `{"Results":[` + notices(1, 6, fragment, ",") + `]}`})
			want(t, s.read(s.job("/", options)), record.Validated, "", 6)
		})
	}
}

func TestAnAPIThatWantsItsOwnHeaders(t *testing.T) {
	s := newSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.UserAgent() != "Newsroom" || r.Header.Get("Content-Type") != "application/json" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		pageMap{`/ {"q":1}`: items(1, 4)}.ServeHTTP(w, r)
	}))
	want(t, s.read(s.job("/", Options{Body: `{"q":1}`})), record.Blocked, "", 0)
	want(t, s.read(s.job("/", Options{Body: `{"q":1}`, Headers: map[string]string{"user-agent": "Newsroom"}})), record.Validated, "", 4)
}

func TestDecoyArraysAndRowsThatLackAField(t *testing.T) {
	decoys := notices(1, 30, `{"id":%n,"label":"Filter %n"}`, ",")
	rows := notices(1, 5, `{"employer":"%e","workers":%w,"city":"Ada"}`, ",") + "," + notices(6, 9, `{"employer":"%e","workers":%w,"city":null}`, ",")
	s := newSite(t, pageMap{"/": `)]}'` + "\n" + `{"options":[` + decoys + `],"data":{"rows":[` + rows + `]}}`})
	for _, path := range []string{"", "data.rows"} {
		result := s.read(s.job("/", Options{ResultsPath: path}, "employer", "workers:int", "city"))
		if want(t, result, record.Validated, "", 9); result.Records[8].Get("city") != nil {
			t.Errorf("null was read as %v", result.Records[8].Get("city"))
		}
	}
}

func TestResultsPath(t *testing.T) {
	s := newSite(t, pageMap{"/": `{"d":` + fmt.Sprintf("%q", `{"sets":[`+items(1, 4)+`]}`) + `,"none":[],"count":4}`, "/html": table(1, 4)})
	want(t, s.read(s.job("/", Options{ResultsPath: "d.sets.0"})), record.Validated, "", 4)
	want(t, s.read(s.job("/", Options{ResultsPath: "none"})), record.Validated, "", 0)
	want(t, s.read(s.job("/", Options{ResultsPath: "d.set"})), record.Failed, `did you mean "sets"`, 0)
	want(t, s.read(s.job("/", Options{ResultsPath: "count"})), record.Failed, "bad_results_path", 0)
	want(t, s.read(s.job("/html", Options{ResultsPath: "d"})), record.Failed, "invalid_json", 0)
}

// register is a listing of six notices, each with a detail page that has the workers and a contact.
func register(listingRow string) pageMap {
	header := "<tr><th>Employer<th>Link"
	if strings.Contains(listingRow, "%w") {
		header += "<th>Workers"
	}
	site := pageMap{"/": "<h1>Notices</h1><table>" + header + notices(1, 6, listingRow, "") + "</table>"}
	for n := 1; n <= 6; n++ {
		site[fmt.Sprint("/n/", n)] = notices(n, n, "<h1>Notice</h1><dl><dt>Workers<dd>%w<dt>Contact<dd>Desk of %e</dl>", "")
	}
	return site
}

const (
	bareRow = "<tr><td>%e<td><a href=/n/%n>View</a>"
	fullRow = bareRow + "<td>%w"
)

func TestDetailsMergeIntoTheirOwnRow(t *testing.T) {
	for name, test := range map[string]struct {
		options Options
		fields  []string
	}{
		"by names":   {Options{Detail: "link"}, []string{"contact", "employer", "link:url", "workers:int"}},
		"by example": {Options{Detail: "link"}, []string{"contact=Desk of " + employer(3), "employer=" + employer(3), "link:url=/n/3", "workers:int=61"}},
		"by labels": {Options{Driver: listingDetail, RowSelector: "tr:has(td)", DetailLabels: map[string]string{"workers": "Workers", "contact": "Contact"}},
			[]string{"contact", "employer", "link:url", "workers:int"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, register(bareRow))
			result := s.read(s.job("/", test.options, test.fields...))
			want(t, result, record.Validated, "", 6)
			for i, row := range result.Records {
				if len(row) != len(test.fields) || row[0].Value != "Desk of "+employer(i+1) {
					t.Errorf("record %d is %v", i+1, row)
				}
			}
			if again := s.read(s.job("/", test.options, test.fields...)); again.Action != record.Reused || len(s.asked) != 14 {
				t.Errorf("the second run %s, after %d requests in all", again.Action, len(s.asked))
			}
		})
	}
}

func TestColumnsByTheirNumber(t *testing.T) {
	site := register(bareRow)
	site["/"] = "<table><tr><th>A<th>B<th>C<th>D" + notices(1, 6, "<tr><td><a href=/map/%n>Plant %n</a><td>%e<td><a href=/n/%n>View</a><td>%n", "") + "</table>"
	s := newSite(t, site)
	options := Options{ListingColumns: map[string]string{"1": "employer"}, DetailLinkColumn: new(2)}
	want(t, s.read(s.job("/", options)), record.Validated, "", 6)
}

func TestABlankDetailLeavesTheListingsValue(t *testing.T) {
	site := register(fullRow)
	site["/"] = strings.Replace(site["/"], "<td>54", "<td>", 1)
	site["/n/4"] = strings.Replace(site["/n/4"], "<dd>68", "<dd>", 1)
	s := newSite(t, site)
	want(t, s.read(s.job("/", Options{Detail: "link"}, "employer", "link:url", "workers:int", "contact")), record.Validated, "", 6)
}

func TestADetailThatRedirectsToAnotherRowsIsLost(t *testing.T) {
	site := register(fullRow)
	s := newSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/n/2" {
			http.Redirect(w, r, "/n/3", http.StatusFound)
		} else {
			site.ServeHTTP(w, r)
		}
	}))
	result := s.read(s.job("/", Options{Detail: "link"}, "employer", "link:url", "workers:int", "contact"))
	if want(t, result, record.NeedsReview, "the page of another row", 6); result.Records[1].Get("contact") != nil {
		t.Errorf("got %v", result.Records[1])
	}
}

func TestALostDetailKeepsItsRow(t *testing.T) {
	site := register(fullRow)
	delete(site, "/n/1")
	s := newSite(t, site)
	result := s.read(s.job("/", Options{Detail: "link"}, "employer", "link:url", "workers:int", "contact"))
	want(t, result, record.NeedsReview, "1 of 6 rows lack their detail page", 6)
	if result.Records[0].Get("contact") != nil || result.Records[1].Get("contact") != "Desk of "+employer(2) || result.Problems[0].Row != 1 {
		t.Errorf("got %v and %v", result.Records, result.Problems)
	}
}

func TestDetailsWaitOutARateLimit(t *testing.T) {
	var refused atomic.Bool
	site := register(bareRow)
	s := newSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/n/3" && !refused.Swap(true) {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		site.ServeHTTP(w, r)
	}))
	want(t, s.read(s.job("/", Options{Detail: "link", MaxRows: 4}, "employer", "link:url", "workers:int")), record.Validated, "", 4)
}
