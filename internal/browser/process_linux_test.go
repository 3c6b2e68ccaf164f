package browser_test

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/browser"
	"github.com/reweave/reweave/internal/browser/browsertest"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// scratch makes the folder in which browsers keep their files. Its name is short, as a socket's path must be.
func scratch(tb testing.TB) string {
	tb.Helper()
	folder, err := os.MkdirTemp("", "b")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = os.RemoveAll(folder) })
	tb.Setenv("TMPDIR", folder)
	return folder
}

// processesIn returns the processes that were started for a folder, and those in their groups.
func processesIn(folder string) (pids []int) {
	groups := map[int]bool{}
	paths, _ := filepath.Glob("/proc/[0-9]*")
	all := map[int]int{}
	for _, path := range paths {
		pid, _ := strconv.Atoi(filepath.Base(path))
		if command, _ := os.ReadFile(path + "/cmdline"); len(command) > 0 {
			all[pid], _ = syscall.Getpgid(pid)
			groups[all[pid]] = groups[all[pid]] || bytes.Contains(command, []byte(folder+"/"))
		}
	}
	for pid, group := range all {
		if groups[group] {
			pids = append(pids, pid)
		}
	}
	return pids
}

func wantNothingLeft(t *testing.T, folder string) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		files, _ := os.ReadDir(folder)
		processes := processesIn(folder)
		if len(files)+len(processes) == 0 {
			return
		}
		if time.Since(start) > 30*time.Second {
			t.Fatalf("left behind: the files %v and the processes %v", files, processes)
		}
	}
}

func TestClosesWhenIdle(t *testing.T) {
	folder, site := scratch(t), browsertest.NewSite(t)
	r := newRig(t, page.Chromium, web.Options{}, browser.Options{Idle: 50 * time.Millisecond})
	for range 2 {
		wantNotices(t, r.render(t, site.URL+"/list", page.Render{}), browsertest.Notices(0, 10))
		wantNothingLeft(t, folder)
	}
}

func TestLeavesNothingWhenKilled(t *testing.T) {
	if name := os.Getenv("VICTIM"); name != "" {
		newRig(t, name, web.Options{}, browser.Options{}).render(t, browsertest.NewSite(t).URL+"/list", page.Render{})
		fmt.Println("rendered")
		time.Sleep(time.Minute)
	}
	for _, name := range []string{page.Chromium, page.Firefox} {
		t.Run(name, func(t *testing.T) {
			browsertest.Need(t, name)
			folder := scratch(t)
			victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestLeavesNothingWhenKilled$")
			victim.Env = append(os.Environ(), "VICTIM="+name)
			output, err := victim.StdoutPipe()
			if err != nil || victim.Start() != nil {
				t.Fatal("cannot start the test's own program")
			}
			line, _ := bufio.NewReader(output).ReadString('\n')
			running := processesIn(folder)
			_ = victim.Process.Kill()
			_ = victim.Wait()
			if line != "rendered\n" || len(running) < 3 {
				t.Fatalf("the program said %q, with the processes %v", line, running)
			}
			wantNothingLeft(t, folder)
		})
	}
}

func TestRemoteBrowser(t *testing.T) {
	browsertest.Need(t, page.Chromium)
	program, _ := browser.PathsFrom(os.Getenv).Find(page.Chromium)
	folder := scratch(t)
	// It can resolve no name and reach no address, our proxy's included, as if it were on another machine.
	sidecar := exec.CommandContext(t.Context(), program.Path, "--headless", "--no-sandbox", "--remote-debugging-port=0", "--disable-gpu",
		"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+folder+"/profile", "about:blank")
	sidecar.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	sidecar.Cancel = func() error { return syscall.Kill(-sidecar.Process.Pid, syscall.SIGKILL) }
	if err := sidecar.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sidecar.Wait() })
	var port string
	for start := time.Now(); port == "" && time.Since(start) < time.Minute; time.Sleep(50 * time.Millisecond) {
		text, _ := os.ReadFile(folder + "/profile/DevToolsActivePort")
		port, _, _ = strings.Cut(string(text), "\n")
	}

	site := browsertest.NewSite(t)
	r := newRig(t, page.Chromium, web.Options{}, browser.Options{Paths: browser.Paths{Remote: "http://127.0.0.1:" + port}})
	cookieBoundCall(t, r, site)
	downloadBehindInterstitial(t, r, site)
	privateHostStaysShut(t, r, site)
}

// BenchmarkMemory reports what this program and its browser hold, early and late in 500 renders.
func BenchmarkMemory(b *testing.B) {
	folder, site := scratch(b), browsertest.NewSite(b)
	r := newRig(b, page.Chromium, web.Options{}, browser.Options{})
	for b.Loop() {
		var sum float64
		for n := 1; n <= 500; n++ {
			wantNotices(b, r.render(b, fmt.Sprint(site.URL, "/list?n=", n), page.Render{Capture: true}), browsertest.Notices(0, 10))
			site.Forget()
			if n%10 == 5 {
				sum += megabytes(append(processesIn(folder), os.Getpid()))
			}
			if n%100 == 0 {
				b.ReportMetric(sum/10, fmt.Sprintf("MB-to-%d", n))
				sum = 0
			}
		}
	}
}

// megabytes adds up proportional set sizes, which count a shared page once.
func megabytes(pids []int) (sum float64) {
	for _, pid := range pids {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		var kilobytes float64
		if _, line, ok := strings.Cut(string(text), "\nPss:"); ok {
			_, _ = fmt.Sscan(line, &kilobytes)
		}
		sum += kilobytes / 1024
	}
	return sum
}
