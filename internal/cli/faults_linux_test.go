package cli

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/crawl/crawltest"
	"github.com/reweave/reweave/internal/store/storetest"
)

// growingTarget writes a targets file for a listing whose length the test sets.
func growingTarget(t *testing.T, schedule string) (file string, rows *atomic.Int64) {
	rows = new(atomic.Int64)
	address := site(t, func(w http.ResponseWriter, r *http.Request) {
		sending("text/html", noticeTable(int(rows.Load())))(w, r)
	})
	file = filepath.Join(t.TempDir(), "targets.yaml")
	text := fmt.Sprintf("notices:\n  url: %s\n  fields: [employer, {name: workers, type: int, key: true}]\n  schedule: %q\n  sinks: [{file: changes.jsonl}]\n", address, schedule)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file, rows
}

func linesOf(path string) int {
	text, _ := os.ReadFile(path)
	return strings.Count(string(text), "\n")
}

// sentChanges counts the changes in a target's file. A sink may get one twice, under one id.
func sentChanges(targets string) int {
	text, _ := os.ReadFile(filepath.Join(filepath.Dir(targets), "changes.jsonl"))
	ids := regexp.MustCompile(`"id":"\w+-\d+"`).FindAllString(string(text), -1)
	return len(slices.Compact(slices.Sorted(slices.Values(ids))))
}

// wantEachAddedOnce checks that the database and the target's file have one change for each row.
func wantEachAddedOnce(t *testing.T, db, targets string, rows int) {
	t.Helper()
	changes := finish(t, process(t, db, "changes", "notices")).want(t, 0, "").stdout
	sent := sentChanges(targets)
	if strings.Count(changes, "\n") != rows || strings.Count(changes, `"added"`) != rows || sent != rows {
		t.Errorf("%d changes were stored and %d sent, for %d rows", strings.Count(changes, "\n"), sent, rows)
	}
}

// killWithin runs a command, and kills it at some moment of the time that it usually takes.
func killWithin(t *testing.T, cmd *exec.Cmd, usual time.Duration, random *rand.Rand) {
	start(t, cmd)
	time.Sleep(time.Duration(random.Int64N(int64(usual))))
	kill(cmd)
}

func TestAKilledExtractLeavesItsFileWholeOrAbsent(t *testing.T) {
	t.Parallel()
	const rows = 3000
	address, db, folder := site(t, sending("text/html", noticeTable(rows))), filepath.Join(t.TempDir(), "state.db"), t.TempDir()
	finish(t, extractNotices(t, db, address)).want(t, 0, "learned")
	began := time.Now()
	finish(t, extractNotices(t, db, address)).want(t, 0, "reused")
	usual, random := time.Since(began), rand.New(rand.NewPCG(1, 2))
	for n := range 15 {
		output := filepath.Join(folder, fmt.Sprint(n, ".csv"))
		killWithin(t, extractNotices(t, db, address, "-o", output), usual*3/2, random)
		if _, err := os.Stat(output); err == nil && linesOf(output) != rows+1 {
			t.Fatalf("a file has %d lines", linesOf(output))
		}
	}
	finish(t, extractNotices(t, db, address)).want(t, 0, `reused recipe \w+ version 1`)
}

func TestKilledPollsLoseNoChange(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) { // side by side, since a killed poll's lock takes ten seconds to run out
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			targets, rows := growingTarget(t, "1h")
			db := filepath.Join(t.TempDir(), "state.db")
			rows.Store(500)
			finish(t, process(t, db, "run", targets)).want(t, 0, "")
			rows.Store(700)
			began := time.Now()
			finish(t, process(t, db, "run", targets)).want(t, 0, "")
			rows.Store(900)
			killWithin(t, process(t, db, "run", targets), time.Since(began), rand.New(rand.NewPCG(seed, 2)))
			finish(t, process(t, db, "run", targets)).want(t, 0, "")
			wantEachAddedOnce(t, db, targets, 900)
		})
	}
}

// withRoomFor lets a command write no file past a size, as on a disk that fills up.
func withRoomFor(bytes int, cmd *exec.Cmd) *exec.Cmd {
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f "$0" && exec "$@"`, strconv.Itoa(bytes / 512)}, cmd.Args...)
	return cmd
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	targets, rows := growingTarget(t, "1h")
	db := filepath.Join(t.TempDir(), "state.db")
	rows.Store(10)
	finish(t, process(t, db, "run", targets)).want(t, 0, "")
	rows.Store(5000)
	finish(t, withRoomFor(100_000, process(t, db, "run", targets))).want(t, exitUsage, "database.*disk")
	wantEachAddedOnce(t, db, targets, 10)
	finish(t, process(t, db, "run", targets)).want(t, 0, "")
	wantEachAddedOnce(t, db, targets, 5000)

	for _, name := range []string{"out.csv", "out.xlsx", "out.parquet"} {
		output := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(output, []byte("last week's"), 0o600); err != nil {
			t.Fatal(err)
		}
		// The database stays open here, so that the command need not make its shared memory file anew.
		holder := openDatabase(t, db)
		finish(t, withRoomFor(2048, process(t, db, "records", "notices", "-o", output))).want(t, exitUsage, "file too large")
		_ = holder.Close()
		left, _ := os.ReadDir(filepath.Dir(output))
		if text, _ := os.ReadFile(output); string(text) != "last week's" || len(left) != 1 {
			t.Errorf("%s holds %.20q, in a folder of %d files", name, text, len(left))
		}
	}

	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer full.Close()
	for _, args := range [][]string{{"records", "notices"}, {"changes", "notices"}, {"recipes", "export"}, {"read", "../../examples/notices/2026-01.html"}} {
		cmd := process(t, db, args...)
		cmd.Stdout = full
		finish(t, cmd).want(t, exitUsage, "no space left")
	}
}

func openDatabase(t *testing.T, path string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	if err == nil {
		db.SetMaxOpenConns(1)
		_, err = db.ExecContext(t.Context(), `SELECT COUNT(*) FROM recipes`)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestALockedDatabaseIsWaitedFor(t *testing.T) {
	t.Parallel()
	targets, rows := growingTarget(t, "1h")
	db := filepath.Join(t.TempDir(), "state.db")
	rows.Store(10)
	finish(t, process(t, db, "run", targets)).want(t, 0, "")
	holder := openDatabase(t, db)
	if _, err := holder.ExecContext(t.Context(), `BEGIN IMMEDIATE`); err != nil {
		t.Fatal(err)
	}
	finish(t, process(t, db, "records", "notices")).want(t, 0, "Akron Tools") // a reader need not wait
	rows.Store(15)
	time.AfterFunc(time.Second, func() { _ = holder.Close() })
	finish(t, process(t, db, "run", targets)).want(t, 0, "")
	wantEachAddedOnce(t, db, targets, 15)
}

func TestAWorkerOutlivesARestartOfPostgreSQL(t *testing.T) {
	t.Parallel()
	direct := storetest.Postgres(t)
	server, db := storetest.Relayed(t, direct)
	targets, rows := growingTarget(t, "1s")
	worker := process(t, db, "worker", targets)
	await := func(count int) {
		rows.Store(int64(count))
		for deadline := time.Now().Add(2 * time.Minute); sentChanges(targets) < count; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				kill(worker)
				t.Fatalf("change %d was never sent\n%s", count, worker.Stderr)
			}
		}
	}
	rows.Store(10)
	defer kill(start(t, worker))
	await(10)
	server.Restart()
	await(15)
	wantEachAddedOnce(t, direct, targets, 15)
}

func TestACrawlResumesAfterARestartOfPostgreSQL(t *testing.T) {
	t.Parallel()
	direct := storetest.Postgres(t)
	server, db := storetest.Relayed(t, direct)
	var requests atomic.Int32
	shop := crawltest.NewShop(t, crawltest.Settings{Products: 100, Before: func(http.ResponseWriter, *http.Request) bool {
		if requests.Add(1) == 60 {
			server.Restart()
		}
		return false
	}})
	shops := []*crawltest.Shop{shop}
	if end := finish(t, crawling(t, db, shops)); end.code != 0 { // only a commit that is cut off stops it
		end.want(t, exitUsage, "--resume")
		takeProducts(t, crawling(t, direct, shops, "--resume"), 100, func(int) {})()
	}
}
