package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reweave/reweave/internal/crawl/crawltest"
	"github.com/reweave/reweave/internal/store/storetest"
)

// process is the command in a process of its own, which ends with the test.
func process(t testing.TB, db string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "reweave", append(args, "--db", db, "--no-render")...)
	cmd.Env = append(os.Environ(), "REWEAVE_DELAY=0")
	cmd.Stderr = new(bytes.Buffer)
	return cmd
}

func crawling(t testing.TB, db string, shops []*crawltest.Shop, more ...string) *exec.Cmd {
	args := []string{"extract", "-f", "name", "-f", "price:float", "-f", "_url"}
	for _, shop := range shops {
		args = append(args, "--sitemap", shop.URL)
	}
	return process(t, db, append(args, more...)...)
}

func start(t testing.TB, cmd *exec.Cmd) *exec.Cmd {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return cmd
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

// takeProducts starts a crawl, and returns what waits for its end and checks that it gave each product once and right.
// each hears of every record.
func takeProducts(t testing.TB, cmd *exec.Cmd, want int, each func(count int)) (wait func()) {
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	start(t, cmd)
	seen, ended := map[string]bool{}, make(chan struct{})
	go func() {
		defer close(ended)
		for lines := bufio.NewScanner(out); lines.Scan(); each(len(seen)) {
			var r struct {
				Name  string
				Price float64
				URL   string `json:"_url"`
			}
			err := json.Unmarshal(lines.Bytes(), &r)
			n, _ := strconv.Atoi(filepath.Base(r.URL))
			if err != nil || seen[r.URL] || r.Name != crawltest.Name(n) || r.Price != crawltest.Price(n) {
				t.Errorf("a wrong or doubled record: %s", lines.Text())
			}
			seen[r.URL] = true
		}
	}()
	return func() {
		t.Helper()
		<-ended
		if err := cmd.Wait(); err != nil || len(seen) != want {
			t.Fatalf("got %d records, want %d: %v\n%s", len(seen), want, err, cmd.Stderr)
		}
	}
}

// tripwire is a shop that says when it is asked for its 60th page, and keeps that one waiting.
func tripwire(t *testing.T, products int) (*crawltest.Shop, chan struct{}) {
	var requests atomic.Int32
	tripped := make(chan struct{})
	return crawltest.NewShop(t, crawltest.Settings{Products: products, Before: func(_ http.ResponseWriter, r *http.Request) bool {
		if requests.Add(1) == 60 {
			close(tripped)
			<-r.Context().Done()
		}
		return false
	}}), tripped
}

func TestResumeAfterAKill(t *testing.T) {
	t.Parallel()
	shop, tripped := tripwire(t, 100)
	db, shops := filepath.Join(t.TempDir(), "state.db"), []*crawltest.Shop{shop}
	first := start(t, crawling(t, db, shops))
	<-tripped
	kill(first)
	takeProducts(t, crawling(t, db, shops, "--resume"), 100, func(int) {})()
	if all, _ := shop.Hits("/p/"); all > 140 {
		t.Errorf("%d requests for 100 products", all)
	}
}

func TestAKilledWorkersJobIsTakenOver(t *testing.T) {
	t.Parallel()
	shop, tripped := tripwire(t, 100)
	db := storetest.Postgres(t)
	first := start(t, process(t, db, "worker"))
	wait := takeProducts(t, crawling(t, db, []*crawltest.Shop{shop}, "--on-workers"), 100, func(int) {})
	<-tripped
	kill(first)
	defer kill(start(t, process(t, db, "worker")))
	wait()
}

// procFields returns the words of a file about a process, after a mark. A process that has ended has none.
func procFields(pid int, file, mark string) []string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, after, _ := strings.Cut(string(text), mark)
	return strings.Fields(after)
}

func cpuSeconds(pid int) (seconds float64) {
	if fields := procFields(pid, "stat", ") "); len(fields) > 12 {
		user, _ := strconv.ParseFloat(fields[11], 64)
		system, _ := strconv.ParseFloat(fields[12], 64)
		seconds = (user + system) / 100
	}
	return seconds
}

func peakMiB(pid int) (peak float64) {
	if fields := procFields(pid, "status", "VmHWM:"); len(fields) > 0 {
		peak, _ = strconv.ParseFloat(fields[0], 64)
	}
	return peak / 1024
}

// BenchmarkCrawlBigSite reads as many 5 kB pages as -benchtime says, and then makes a second pass.
func BenchmarkCrawlBigSite(b *testing.B) {
	const parts = 5
	if b.N < parts {
		return
	}
	shops := []*crawltest.Shop{crawltest.NewShop(b, crawltest.Settings{Products: b.N, Filler: 30, Validator: "ETag"})}
	db := filepath.Join(b.TempDir(), "state.db")
	cmd := crawling(b, db, shops)
	var peak, cpu float64
	var since time.Time
	takeProducts(b, cmd, b.N, func(count int) {
		if count%100 == 0 {
			peak = max(peak, peakMiB(cmd.Process.Pid))
		}
		if count == 1 || count%(b.N/parts) == 0 {
			used := cpuSeconds(cmd.Process.Pid)
			if count > 1 {
				b.Logf("to page %d: %.0f pages/s, %.2f ms of CPU a page, %.0f MiB", count, float64(b.N/parts)/time.Since(since).Seconds(), 1000*(used-cpu)/float64(b.N/parts), peak)
			}
			since, cpu = time.Now(), used
		}
	})()
	b.StopTimer()
	perPage := func(cmd *exec.Cmd) float64 {
		return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds() * 1000 / float64(b.N)
	}
	b.ReportMetric(peak, "peak-MiB")
	b.ReportMetric(perPage(cmd), "cpu-ms/page")
	if info, err := os.Stat(db); err == nil {
		b.ReportMetric(float64(info.Size())/float64(b.N), "db-B/page")
	}
	again := crawling(b, db, shops)
	takeProducts(b, again, 0, func(int) {})()
	b.ReportMetric(perPage(again), "second-cpu-ms/page")
}

// BenchmarkCrawlKilledWorkers has three workers share a crawl of four shops on one host, with as many pages as
// -benchtime says. Until half are done, one is killed and restarted every few seconds.
func BenchmarkCrawlKilledWorkers(b *testing.B) {
	const shopCount = 4
	if b.N < shopCount {
		return
	}
	var underWay, overlaps atomic.Int64
	var shops []*crawltest.Shop
	for range shopCount {
		shops = append(shops, crawltest.NewShop(b, crawltest.Settings{Products: b.N / shopCount, Before: func(http.ResponseWriter, *http.Request) bool {
			if underWay.Add(1) > 1 {
				overlaps.Add(1)
			}
			time.Sleep(time.Millisecond)
			underWay.Add(-1)
			return false
		}}))
	}
	db := storetest.Postgres(b)
	workers := make([]*exec.Cmd, 3)
	for i := range workers {
		workers[i] = start(b, process(b, db, "worker"))
		defer func() { kill(workers[i]) }()
	}
	var done atomic.Int64
	// Three lanes, so that every worker has a job on the host and only the pacer keeps them apart.
	wait := takeProducts(b, crawling(b, db, shops, "--on-workers", "--per-host", "3"), b.N, func(count int) { done.Store(int64(count)) })
	kills, lastRestart := 0, time.Now()
	for ; (done.Load() < int64(b.N/2) || kills < 6) && kills < 40; kills++ {
		time.Sleep(time.Second + rand.N(4*time.Second))
		i := rand.N(len(workers))
		kill(workers[i])
		workers[i], lastRestart = start(b, process(b, db, "worker")), time.Now()
	}
	left := int64(b.N) - done.Load()
	wait()
	requests := 0
	for _, shop := range shops {
		all, _ := shop.Hits("/p/")
		requests += all
	}
	if overlaps.Load() > 0 {
		b.Errorf("%d requests came while another was under way", overlaps.Load())
	}
	b.ReportMetric(float64(kills), "kills")
	b.ReportMetric(float64(left), "pages-left-at-last-restart")
	b.ReportMetric(time.Since(lastRestart).Seconds(), "s-after-last-restart")
	b.ReportMetric(float64(requests-b.N), "fetched-again")
}

// BenchmarkCrawlDatabaseCost measures what a page costs a PostgreSQL on this machine that has no other work.
func BenchmarkCrawlDatabaseCost(b *testing.B) {
	if b.N == 1 {
		return
	}
	db := storetest.Postgres(b)
	conn, err := pgx.Connect(b.Context(), db)
	if err != nil {
		b.Fatal(err)
	}
	defer conn.Close(context.Background())
	number := func(query string) (n float64) {
		if err := conn.QueryRow(b.Context(), query).Scan(&n); err != nil {
			b.Fatal(err)
		}
		return n
	}
	worker := start(b, process(b, db, "worker"))
	defer kill(worker)
	shops := []*crawltest.Shop{crawltest.NewShop(b, crawltest.Settings{Products: b.N, Validator: "ETag"})}
	backend := int(number(`SELECT pg_backend_pid()::float8`))
	postmaster, _ := strconv.Atoi(procFields(backend, "stat", ") ")[1])
	// The server's time is that of its processes, and of those that have ended.
	serverCPU := func() (seconds float64) {
		for _, ticks := range procFields(postmaster, "stat", ") ")[13:15] {
			ended, _ := strconv.ParseFloat(ticks, 64)
			seconds += ended / 100
		}
		processes, _ := os.ReadDir("/proc")
		for _, entry := range processes {
			pid, _ := strconv.Atoi(entry.Name())
			if fields := procFields(pid, "stat", ") "); slices.Index(fields, strconv.Itoa(postmaster)) == 1 {
				seconds += cpuSeconds(pid)
			}
		}
		return seconds
	}
	const wal = `SELECT (pg_current_wal_lsn() - '0/0')::float8`
	for _, pass := range []string{"first", "second"} {
		cpu, written := serverCPU(), number(wal)
		takeProducts(b, crawling(b, db, shops, "--on-workers", "--emit", "all"), b.N, func(int) {})()
		b.ReportMetric(1000*(serverCPU()-cpu)/float64(b.N), pass+"-server-cpu-ms/page")
		b.ReportMetric((number(wal)-written)/float64(b.N), pass+"-wal-B/page")
		b.ReportMetric(number(`SELECT SUM(pg_total_relation_size(relid))::float8 FROM pg_stat_user_tables WHERE schemaname = current_schema()`)/float64(b.N), pass+"-stored-B/page")
	}
}
