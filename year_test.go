package reweave_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/store/storetest"
	"github.com/reweave/reweave/record"
)

// tally counts what came of a simulation's polls.
type tally struct {
	polls, mishaps, redesigns, changes int
	// heldBack counts the polls of a sound page that were not validated, and wrong those whose changes were not the true ones.
	heldBack, wrong int
}

// simulate polls agencies daily, and holds each poll's changes against the truth.
func simulate(tb testing.TB, db string, agencies, days, eventEvery int) (sum tally) {
	today := time.Date(2026, time.January, 1, 6, 0, 0, 0, time.UTC)
	engine := watchingEngine(tb, db)
	engine.SetClock(func() time.Time { return today })
	var sources []*agency
	var targets []*reweave.Target
	for seed := range agencies {
		sources = append(sources, newAgency(tb, seed, today))
		targets = append(targets, sources[seed].target(tb, seed))
	}
	cursors := make([]int64, agencies)
	for day := range days {
		i := 0
		for run, err := range engine.PollAll(tb.Context(), targets) {
			if err != nil {
				tb.Fatal(err)
			}
			source := sources[i]
			var got, want []string
			for _, change := range collected(tb, engine.Changes(tb.Context(), run.Target, reweave.Query{After: cursors[i]})) {
				got, cursors[i] = append(got, changeText(change)), change.Cursor
			}
			switch {
			case source.mishap != sound:
				sum.mishaps++
			case run.Status == record.Validated:
				want = source.news()
			default:
				sum.heldBack++
				tb.Logf("day %d, %s, design %d: held back: %s", day, run.Target, source.design, run.Reason)
			}
			if slices.Sort(got); !slices.Equal(got, want) || source.mishap != sound && run.Status == record.Validated {
				sum.wrong++
				tb.Errorf("day %d, %s, design %d, mishap %d, %s: %d changes, want %d\nfalse: %s\nmissed: %s", day, run.Target, source.design, source.mishap,
					run.Outcome, len(got), len(want), firstLacking(got, want), firstLacking(want, got))
			}
			sum.polls, sum.changes, i = sum.polls+1, sum.changes+len(got), i+1
		}
		today = today.AddDate(0, 0, 1)
		for _, source := range sources {
			design := source.design
			if source.live(eventEvery); source.design != design {
				sum.redesigns++
			}
		}
	}
	return sum
}

func firstLacking(these, from []string) string {
	lacking := slices.DeleteFunc(slices.Clone(these), func(text string) bool { return slices.Contains(from, text) })
	return strings.Join(lacking[:min(2, len(lacking))], "\n")
}

func TestEventfulWeeksGiveExactlyTheTrueChanges(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db string) {
		t.Parallel()
		sum := simulate(t, db, 8, 30, 4)
		if sum.heldBack > 0 || sum.mishaps < 20 || sum.redesigns < 5 || sum.changes < 500 {
			t.Errorf("the simulation came to %+v", sum)
		}
	})
}

// BenchmarkYear polls 40 sources daily for a year, and fails on any change that is false or missed.
func BenchmarkYear(b *testing.B) {
	for b.Loop() {
		db := filepath.Join(b.TempDir(), "year.db")
		sum := simulate(b, db, 40, 365, 30)
		info, err := os.Stat(db)
		if err != nil {
			b.Fatal(err)
		}
		for unit, count := range map[string]int{
			"polls": sum.polls, "bad-pages": sum.mishaps, "redesigns": sum.redesigns, "changes": sum.changes,
			"held-back": sum.heldBack, "wrong": sum.wrong, "MiB": int(info.Size() >> 20),
		} {
			b.ReportMetric(float64(count), unit)
		}
	}
}
