package reweave_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/store/storetest"
	"github.com/reweave/reweave/record"
)

// startWorker runs a worker with an engine of its own, as another process would.
func (w *watched) startWorker() (stop func()) {
	engine := watchingEngine(w, w.db)
	engine.SetClock(w.clock)
	ctx, cancel := context.WithCancel(w.Context())
	done := make(chan error)
	go func() { done <- engine.Work(ctx, reweave.WorkOptions{Log: slog.New(slog.DiscardHandler)}) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := errors.Join(<-done, engine.Close()); err != nil {
			w.Error(err)
		}
	})
	w.Cleanup(stop)
	return stop
}

func (w *watched) await(what string, isSo func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !isSo(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("still no %s; the status is %+v", what, w.status())
		}
	}
}

func (w *watched) awaitRun(number int64) *reweave.Run {
	w.Helper()
	w.await(fmt.Sprint("run ", number), func() bool { run := w.status().LastRun; return run != nil && run.Number >= number })
	return w.status().LastRun
}

func TestWorkersKeepTheScheduleAcrossARestart(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		t.Parallel()
		w := watchOn(t, db, noticeTarget+", schedule: 6h, sinks: {file: feed.jsonl}")
		w.serve("/n", noticeTable(acme, birch))
		w.must(w.SaveTarget(t.Context(), w.target))
		stops := []func(){w.startWorker(), w.startWorker()}
		first := w.awaitRun(1)
		w.await("delivery", func() bool { return len(w.status().Backlog) == 0 })
		stops[0]()
		stops[1]()

		w.define(noticeTarget + ", schedule: 1m")
		added, err := w.AddTargets(t.Context(), w.target)
		if w.must(err); added != 0 || !w.status().NextRun.Equal(first.StartedAt.Add(6*time.Hour)) {
			t.Fatalf("%d were added, and the next run is at %v", added, w.status().NextRun)
		}
		w.serve("/n", noticeTable(acme, birch, cedar))
		w.startWorker()
		w.pass(6 * time.Hour)
		w.awaitRun(2)
		w.await("delivery", func() bool { return len(w.status().Backlog) == 0 })
		feed, err := os.ReadFile(filepath.Join(w.folder, "feed.jsonl"))
		if w.must(err); w.asked() != 2 || strings.Count(string(feed), "\n") != 3 {
			t.Errorf("%d requests gave %s", w.asked(), feed)
		}
	})
}

func TestAWorkerLeavesAFailingSourceAlone(t *testing.T) {
	t.Parallel()
	w := watchOne(t, noticeTarget+", schedule: 1s")
	w.must(w.SaveTarget(t.Context(), w.target))
	for range 3 {
		w.poll(walled)
	}
	w.must(w.Close()) // which saves the source's health
	w.Engine = watchingEngine(t, w.db)
	w.startWorker()
	w.pass(time.Second)
	if run := w.awaitRun(4); !strings.HasPrefix(run.Reason, "circuit_open") || w.asked() != 3 {
		t.Errorf("after %d requests: %s", w.asked(), run.Reason)
	}
}

func TestAnOutageIsTriedAgainBeforeASlowSchedule(t *testing.T) {
	w := watchOne(t, noticeTarget+", schedule: 1w")
	w.must(w.SaveTarget(t.Context(), w.target))
	if run := w.poll(walled); w.status().NextRun.Sub(run.StartedAt).Round(time.Minute) != 15*time.Minute {
		t.Errorf("the next run is at %v", w.status().NextRun)
	}
	w.must(w.PauseTarget(t.Context(), "notices", true))
	if w.poll(walled); !w.status().NextRun.IsZero() {
		t.Errorf("a paused target is due at %v", w.status().NextRun)
	}
}

func TestQuietIsToldFromBroken(t *testing.T) {
	w := watchOne(t, noticeTarget+", sinks: {file: health.jsonl, send: health}")
	amend := func(workers int) { w.serve("/n", noticeTable(fmt.Sprint("Acme Tools,Akron,", workers), birch, cedar)) }
	for day := range 14 { // it changes on weekdays
		if day%7 < 5 {
			amend(40 + day)
			w.poll(fresh, anyChanges...)
		} else {
			w.poll(same)
		}
	}
	for range 7 {
		w.poll(same)
	}
	w.poll(record.Stale)
	if w.poll(record.Stale); w.status().Reason != "no change for 11 days; it usually changes within 3 days" {
		t.Errorf("the status is %+v", w.status())
	}
	w.serve("/n", "")
	w.poll(walled)
	w.poll(walled)
	w.serve("/n", "<h1>Notices</h1><ul>"+strings.NewReplacer("(", `<li><b class=employer>`, ",", "</b> <i class=city>", ";", "</i> <span class=workers>").
		Replace("(Acme Tools,Akron;99(Birch Foods,Kent;310(Cedar Glass,Lima;85"))
	w.poll(record.Repaired, "amended Acme Tools,Akron,99")

	feed, err := os.ReadFile(filepath.Join(w.folder, "health.jsonl"))
	w.must(err)
	if got := regexp.MustCompile(`\{"event":"(\w+)".*\n`).ReplaceAllString(string(feed), "$1 "); got != "stale blocked healed recovered " {
		t.Errorf("the events are %s", got)
	}
	for _, want := range []record.Condition{record.Healthy, record.Overdue} {
		if got := w.status().Health; got != want {
			t.Errorf("its health is %s, want %s", got, want)
		}
		w.pass(5 * 24 * time.Hour)
	}
}
