package reweave_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
)

// filing is a notice as its agency knows it. No page shows serial, which is what it truly is.
type filing struct {
	serial                 int
	number, employer, city string
	workers                int
	date                   time.Time
}

// mishap is what is wrong with an agency's page on some day.
type mishap int

const (
	sound mishap = iota
	challenged
	loggedOut
	inMaintenance
	erring
	cutShort
	swapped // the employers stand under City, and the cities under Employer
	mishaps
)

// agency is an invented public source, with a life that follows from its seed.
type agency struct {
	*httptest.Server
	random *rand.Rand
	// isRolling shows only the latest 50. A page that isNumbered shows each filing's number; one that is not has
	// rows that are exactly alike.
	isRolling, isNumbered bool
	filings               []filing
	serial, design        int
	today                 time.Time
	mishap                mishap
	mishapEnds            time.Time
	// reported is what a true change feed has told so far.
	reported map[int]string
}

const (
	rollingRows = 50
	designs     = 5
)

func newAgency(tb testing.TB, seed int, today time.Time) *agency {
	a := &agency{
		random: rand.New(rand.NewPCG(uint64(seed), 8)), isRolling: seed%2 == 1, isNumbered: seed%4 < 2,
		design: seed / 8 % designs, reported: map[int]string{},
	}
	for back := 60; back > 0; back-- {
		a.today = today.AddDate(0, 0, -back)
		a.file()
	}
	a.today, a.Server = today, httptest.NewServer(a)
	tb.Cleanup(a.Close)
	return a
}

func (a *agency) target(tb testing.TB, seed int) *reweave.Target {
	specs := []string{"employer", "city", "workers:int", "notice_date:date"}
	if a.isNumbered {
		specs = append([]string{"notice_number"}, specs...)
	}
	fields, err := reweave.Fields(specs...)
	if err != nil {
		tb.Fatal(err)
	}
	fields.Fields[0].Key = a.isNumbered && seed%8 < 4 // the others have their key inferred
	t := &reweave.Target{ID: "agency" + strconv.Itoa(seed), URLs: []string{a.URL + "/notices"}, Schema: fields, List: reweave.Snapshot}
	if a.isRolling {
		t.List = reweave.Append
	}
	return t
}

func (a *agency) pick(words string) string {
	choices := strings.Split(words, ",")
	return choices[a.random.IntN(len(choices))]
}

func (a *agency) file() {
	a.serial++
	f := filing{
		serial: a.serial, number: fmt.Sprintf("WN-%05d", 7*a.serial), workers: 10 + a.random.IntN(1500), date: a.today,
		employer: a.pick("Acorn,Basalt,Cinder,Dunlin,Ember,Fallow,Garnet,Heron,Indigo,Juniper,Kestrel,Larch,Marl,Nettle,Osprey,Plover") + " " +
			a.pick("Ridge,Valley,Harbor,Creek,Point,Field,Grove,Mill") + " " + a.pick("Foods,Freight,Plastics,Tooling,Textiles,Glass,Paper,Castings"),
		city: a.pick("Akron,Canton,Dayton,Elyria,Findlay,Kent,Lima,Lorain,Marion,Parma,Toledo,Xenia"),
	}
	switch roll := a.random.IntN(12); {
	case a.serial == 1:
	case roll == 0: // the same employer files again
		f.employer = a.filings[a.random.IntN(len(a.filings))].employer
	case roll == 1 && !a.isNumbered: // the clerk enters one twice
		f = a.filings[0]
		f.serial = a.serial
	}
	a.filings = slices.Insert(a.filings, 0, f)
}

// live moves on by a day. One day in eventEvery starts a mishap, and one in three times as many brings a redesign.
func (a *agency) live(eventEvery int) {
	a.today = a.today.AddDate(0, 0, 1)
	for range a.random.IntN(3) {
		a.file()
	}
	if a.random.IntN(6) == 0 {
		a.filings[a.random.IntN(min(30, len(a.filings)))].workers += 1 + a.random.IntN(40)
	}
	if !a.isRolling && a.random.IntN(2) == 0 {
		i := a.random.IntN(len(a.filings))
		a.filings = slices.Delete(a.filings, i, i+1)
	}
	switch {
	case a.today.Before(a.mishapEnds):
	case a.random.IntN(eventEvery) == 0:
		a.mishap, a.mishapEnds = 1+mishap(a.random.IntN(int(mishaps)-1)), a.today.AddDate(0, 0, 1+a.random.IntN(4))
	default:
		if a.mishap = sound; a.random.IntN(3*eventEvery) == 0 {
			a.design = (a.design + 1 + a.random.IntN(designs-1)) % designs
		}
	}
}

func (a *agency) shown() []filing {
	if a.isRolling {
		return a.filings[:min(rollingRows, len(a.filings))]
	}
	return a.filings
}

func (a *agency) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/notices" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	switch page := a.page(); a.mishap {
	case challenged:
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, `<title>Just a moment...</title><h1>Checking your browser</h1><p>Enable JavaScript and cookies to continue`)
	case loggedOut:
		fmt.Fprint(w, `<title>Sign in</title><h1>Sign in</h1><form method=post><input name=user><input type=password name=password><button>Sign in</button></form>`)
	case inMaintenance:
		fmt.Fprint(w, `<title>Down for maintenance</title><h1>We will be back soon</h1><p>This site is undergoing scheduled maintenance.`)
	case erring:
		http.Error(w, "gone for now", http.StatusNotFound)
	case cutShort: // by the agency's own server, so that HTTP sees nothing amiss
		fmt.Fprint(w, page[:len(page)/3])
	default:
		fmt.Fprint(w, page)
	}
}

func (a *agency) page() string {
	labels := [designs][]string{
		{"Notice number", "Employer", "City", "Workers", "Notice date"},
		{"Notice number", "Employer", "City", "Workers", "Notice date"},
		{"Notice no.", "Company", "Location", "Workers affected", "Date of notice"},
		{"Notice number", "Employer", "City", "Workers", "Notice date"},
		{"Notice number", "Employer", "City", "Workers", "Notice date"},
	}[a.design]
	order := [designs][]int{{0, 1, 2, 3, 4}, {0, 2, 1, 3, 4}, {4, 1, 3, 2, 0}, {1, 0, 2, 3, 4}, {0, 4, 1, 2, 3}}[a.design]
	if !a.isNumbered {
		order = slices.DeleteFunc(order, func(column int) bool { return column == 0 })
	}
	var page strings.Builder
	fmt.Fprintf(&page, `<!doctype html><html><head><title>Layoff notices</title></head><body><nav><a href="/">Home</a> <a href="/about">About</a></nav><main><h1>Layoff notices</h1>`)
	if a.design < 3 {
		page.WriteString(`<table><thead><tr>`)
		for _, column := range order {
			page.WriteString("<th>" + labels[column] + "</th>")
		}
		page.WriteString(`</tr></thead><tbody>`)
	}
	row := [designs]string{"<tr>%s</tr>", "<tr>%s</tr>", `<tr class="entry">%s</tr>`, `<article class="notice"><dl>%s</dl></article>`, `<div class="card">%s</div>`}[a.design]
	for _, f := range a.shown() {
		values := []string{f.number, f.employer, f.city, strconv.Itoa(f.workers), f.date.Format([]string{"January 2, 2006", time.DateOnly}[a.design%2])}
		if a.mishap == swapped {
			values[1], values[2] = values[2], values[1]
		}
		var cells strings.Builder
		for _, column := range order {
			switch a.design {
			case 3:
				fmt.Fprintf(&cells, "<dt>%s</dt><dd>%s</dd>", labels[column], values[column])
			case 4:
				fmt.Fprintf(&cells, `<p class="%s">%s</p>`, strings.ReplaceAll(strings.ToLower(labels[column]), " ", "-"), values[column])
			default:
				fmt.Fprintf(&cells, "<td>%s</td>", values[column])
			}
		}
		fmt.Fprintf(&page, row+"\n", cells.String())
	}
	if a.design < 3 {
		page.WriteString(`</tbody></table>`)
	}
	return page.String() + `</main><footer>Page made on ` + a.today.Format(time.DateOnly) + `</footer></body></html>`
}

// news returns the true changes since it was last called, sorted, as changeText spells them.
func (a *agency) news() (changes []string) {
	present := map[int]bool{}
	for _, f := range a.shown() {
		values := record.Record{{Name: "employer", Value: f.employer}, {Name: "city", Value: f.city}, {Name: "workers", Value: f.workers},
			{Name: "notice_date", Value: f.date.Format(time.DateOnly)}}
		if a.isNumbered {
			values = slices.Insert(values, 0, record.Cell{Name: "notice_number", Value: f.number})
		}
		text := string(values.AppendJSON(nil))
		switch before, known := a.reported[f.serial]; {
		case !known:
			changes = append(changes, "added "+text)
		case before != text:
			changes = append(changes, "amended "+text+" from "+before)
		}
		a.reported[f.serial], present[f.serial] = text, true
	}
	for serial, text := range a.reported {
		if present[serial] || a.isRolling {
			continue
		}
		delete(a.reported, serial)
		if i := slices.Index(changes, "added "+text); i >= 0 { // one twin came as the other went, which no page shows
			changes = slices.Delete(changes, i, i+1)
		} else {
			changes = append(changes, "removed "+text)
		}
	}
	// A twin that came as the other was amended shows only as one new row.
	for _, change := range slices.Clone(changes) {
		now, before, isAmendment := strings.Cut(strings.TrimPrefix(change, "amended "), " from ")
		if twin := slices.Index(changes, "added "+before); isAmendment && twin >= 0 {
			changes[slices.Index(changes, change)] = "added " + now
			changes = slices.Delete(changes, twin, twin+1)
		}
	}
	slices.Sort(changes)
	return changes
}

func changeText(c *record.Change) string {
	text := string(c.Kind) + " " + string(c.Record.AppendJSON(nil))
	if c.Before != nil {
		text += " from " + string(c.Before.AppendJSON(nil))
	}
	return text
}
