package loop

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reweave/reweave/record"
)

// column is one thing that a generated page says of each notice.
type column struct {
	key    string
	labels []string
	value  func(notice) any
}

var (
	wantedColumns = []column{
		{"employer", []string{"Employer", "Company", "Business name"}, func(n notice) any { return n.employer }},
		{"city", []string{"City", "Town", "Location"}, func(n notice) any { return n.city }},
		{"workers", []string{"Workers", "Employees affected", "Jobs"}, func(n notice) any { return n.workers }},
	}
	otherColumns = []column{
		{"ref", []string{"Reference", "Case"}, func(n notice) any { return 100 + n.workers*7%300 }},
		{"contact", []string{"Contact", "Signed by"}, func(n notice) any {
			return []string{"Ada Marsh", "Ben Ortiz", "Cleo Vance", "Dev Patel"}[n.workers%4]
		}},
		{"kind", []string{"Kind", "Action"}, func(n notice) any { return []string{"Closure", "Layoff"}[n.workers%2] }},
	}
)

// restyle draws a page of rows at random: its layout, classes, wrappers, labels, and which columns it has in what order.
func restyle(random *rand.Rand, rows []notice, dropped string) string {
	columns := slices.DeleteFunc(slices.Concat(wantedColumns, otherColumns[:random.IntN(4)]), func(c column) bool { return c.key == dropped })
	random.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
	labels, classes := make([]string, len(columns)), make([]string, len(columns))
	hashed := random.IntN(2) == 0
	for i, c := range columns {
		labels[i], classes[i] = c.labels[random.IntN(len(c.labels))], c.key
		if hashed {
			classes[i] = fmt.Sprintf("css-%x", random.Uint32())
		}
	}
	wrap := []string{"%v", "<span>%v</span>", "<div><b>%v</b></div>"}[random.IntN(3)]
	each := func(format func(label, class, value string) string, row string) (all string) {
		for _, n := range rows {
			cells := ""
			for i, c := range columns {
				cells += format(labels[i], classes[i], fmt.Sprintf(wrap, c.value(n)))
			}
			all += fmt.Sprintf(row, cells)
		}
		return all
	}
	const top = `<title>Notices</title><nav><a href="/">Home</a><a href="/about">About</a><a href="/help">Help</a></nav><h1>Layoff notices</h1>`
	switch random.IntN(4) {
	case 0:
		return top + "<table><tr><th>" + strings.Join(labels, "<th>") +
			each(func(_, class, value string) string { return `<td class="` + class + `">` + value }, "<tr>%s") + "</table>"
	case 1:
		return top + each(func(label, _, value string) string { return "<dt>" + label + "<dd>" + value }, "<article><dl>%s</dl></article>")
	case 2:
		for i, c := range columns {
			if hashed && c.key == "ref" { // with no label and no class, nothing could tell it from a count of workers
				columns[i].value = func(n notice) any { return fmt.Sprint("REF-", c.value(n)) }
			}
		}
		return top + "<ul>" + each(func(_, class, value string) string { return `<div class="` + class + `">` + value + "</div>" }, "<li>%s") + "</ul>"
	}
	var items []map[string]any
	for _, n := range rows {
		item := map[string]any{}
		for i, c := range columns {
			item[strings.ToLower(labels[i])] = c.value(n)
		}
		items = append(items, item)
	}
	return string(must(json.Marshal(map[string]any{"notices": items})))
}

func TestAValidatedResultIsRightHoweverThePageIsRestyled(t *testing.T) {
	const sites, redesigns = 40, 4
	validated := 0
	for seed := range uint64(sites) {
		random, b := rand.New(rand.NewPCG(seed, 0)), newBench(t)
		first := random.IntN(1000)
		b.expect("/notices", asTable(notices(first, 10)), "validated learned 1")
		for step := range redesigns {
			first += []int{0, 3, 100}[random.IntN(3)] // the same content, some new rows, or all new
			rows, dropped := notices(first, 7+random.IntN(6)), []string{"", "", "", "", "city", "workers"}[random.IntN(6)]
			body := restyle(random, rows, dropped)
			result := b.read("/notices", body)
			if result.Status != record.Validated {
				continue
			}
			validated++
			same := func(got record.Record, want notice) bool {
				return got.Get("employer") == want.employer && got.Get("city") == want.city && got.Get("workers") == int64(want.workers)
			}
			if !slices.EqualFunc(result.Records, rows, same) {
				t.Errorf("seed %d, redesign %d, %s: got %v for %v from\n%.600s", seed, step, result.Action, result.Records[:min(1, len(result.Records))], rows[0], body)
				break
			}
		}
	}
	if validated < sites*redesigns/3 {
		t.Errorf("only %d of %d redesigns were validated", validated, sites*redesigns)
	}
	t.Logf("%d of %d redesigns were validated", validated, sites*redesigns)
}
