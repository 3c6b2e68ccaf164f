package reweave_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
)

// BenchmarkMillionRecords has 500 targets: one with half of the records, and the rest with a thousand each.
func BenchmarkMillionRecords(b *testing.B) {
	folder := b.TempDir()
	engine := watchingEngine(b, filepath.Join(folder, "state.db"))
	poll := func(id string, rows, amended int) {
		var table strings.Builder
		table.WriteString("notice_id,employer,city,workers\n")
		for i := range rows {
			if i == rows/2 {
				fmt.Fprintf(&table, "N%d,Works %d,Akron,%d\n", i, i, 10+amended)
			} else {
				fmt.Fprintf(&table, "N%d,Works %d,%s,%d\n", i, i, []string{"Kent", "Lima", "Dayton"}[i%3], 10+i%900)
			}
		}
		path := filepath.Join(folder, id+".csv")
		if err := os.WriteFile(path, []byte(table.String()), 0o600); err != nil {
			b.Fatal(err)
		}
		if run, err := engine.Poll(b.Context(), &reweave.Target{ID: id, URLs: []string{path}}); err != nil || run.Status != record.Validated {
			b.Fatal(run, err)
		}
	}
	for i := range 499 {
		poll(fmt.Sprint("small", i), 1000, 0)
	}
	poll("large", 501_000, 0)

	records := func(target string, q reweave.Query, want int) func() {
		return func() {
			if got := collected(b, engine.Records(b.Context(), target, q)); len(got) != want {
				b.Errorf("%d records, want %d", len(got), want)
			}
		}
	}
	amended := 0
	for _, step := range []struct {
		name string
		work func()
	}{
		{"status of all", func() {
			if all, err := engine.Statuses(b.Context()); err != nil || len(all) != 500 {
				b.Error(len(all), err)
			}
		}},
		{"50 records deep in", records("large", reweave.Query{After: 400_000, Limit: 50}, 50)},
		{"50 latest changes", func() { collected(b, engine.Changes(b.Context(), "large", reweave.Query{Newest: true, Limit: 50})) }},
		{"search 1000", records("small7", reweave.Query{Search: "akron", Limit: 50}, 1)},
		{"search 501000", records("large", reweave.Query{Search: "akron", Limit: 50}, 1)},
		{"search 501000 changes", func() { collected(b, engine.Changes(b.Context(), "large", reweave.Query{Search: "akron", Limit: 50})) }},
		{"poll 1000 unchanged", func() { poll("small7", 1000, 0) }},
		{"poll 1000 with one amended", func() { amended++; poll("small8", 1000, amended) }},
		{"poll 501000 unchanged", func() { poll("large", 501_000, 0) }},
		{"poll 501000 with one amended", func() { amended++; poll("large", 501_000, amended) }},
	} {
		b.Run(step.name, func(b *testing.B) {
			for b.Loop() {
				step.work()
			}
		})
	}
}
