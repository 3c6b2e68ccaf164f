package loop

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reweave/reweave/record"
)

// hashedCards has nothing but classes that a build tool made up. parts lists each card's, and build goes into the hashes.
func hashedCards(rows []notice, build int, parts func(row int) string) string {
	var page strings.Builder
	page.WriteString("<title>Notices</title><h1>Notices</h1><ul>")
	for i, n := range rows {
		values := map[rune]any{'e': n.employer, 'c': n.city, 'w': n.workers, 'r': 100 + n.workers*7%300, 'b': "Amended"}
		page.WriteString("<li>")
		for _, part := range parts(i) {
			fmt.Fprintf(&page, `<div class="css-%d%dxk">%v</div>`, build, part, values[part])
		}
	}
	return page.String() + "</ul>"
}

func always(parts string) func(int) string { return func(int) string { return parts } }

func TestHashedClassesShowWhereAValueWent(t *testing.T) {
	someAmended := func(row int) string { return []string{"ecwr", "ecwr", "ebcwr"}[row%3] }
	for name, test := range map[string]struct {
		build int
		parts func(int) string
	}{
		"a new build":                   {2, always("ecwr")},
		"two like numbers trade places": {1, always("ecrw")},
		"a badge in some rows":          {1, someAmended},
		"a badge in one row":            {1, func(row int) string { return someAmended(min(row, 3)) }},
	} {
		t.Run(name, func(t *testing.T) {
			b, first := newBench(t, "employer="+notices(0, 1)[0].employer, "city="+notices(0, 1)[0].city, fmt.Sprint("workers:int=", notices(0, 1)[0].workers)), notices(0, 12)
			b.expect("/notices", hashedCards(first, 1, always("ecwr")), "validated learned 1")
			rows := notices(100, 12)
			result := b.expect("/notices", hashedCards(rows, test.build, test.parts), "validated healed 2")
			for i, want := range rows {
				if got := result.Records[i]; got.Get("city") != want.city || got.Get("workers") != int64(want.workers) {
					t.Errorf("got %v for %v", got, want)
				}
			}
		})
	}
}

func TestADroppedFieldIsNotFilledByWhatTookItsPosition(t *testing.T) {
	b := newBench(t)
	b.expect("/notices", asTable(notices(0, 10)), "validated learned 1")
	b.expect("/notices", hashedCards(notices(0, 10), 1, always("ecw")), "validated healed 2")
	if result := b.read("/notices", hashedCards(notices(3, 10), 2, always("web"))); result.Status == record.Validated {
		t.Errorf("validated %v", result.Records[0])
	}
}
