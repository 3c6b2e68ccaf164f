package cli

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// ending is what a command left when it ended.
type ending struct {
	code           int
	stdout, stderr string
	cpu            time.Duration
	peakMiB        int64
}

func finish(t *testing.T, cmd *exec.Cmd) ending {
	t.Helper()
	var stdout strings.Builder
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return ending{
		cmd.ProcessState.ExitCode(), stdout.String(), fmt.Sprint(cmd.Stderr),
		cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), usage.Maxrss >> 10,
	}
}

// want checks the exit code, and that the output holds a pattern.
func (e ending) want(t *testing.T, code int, pattern string) ending {
	t.Helper()
	if e.code != code || !regexp.MustCompile(pattern).MatchString(e.stdout+e.stderr) {
		t.Fatalf("exit code %d, want %d with %q\n%.1000s\n%.1000s", e.code, code, pattern, e.stdout, e.stderr)
	}
	return e
}

func noticeTable(rows int) string {
	var text strings.Builder
	text.WriteString("<h1>Notices</h1><table><tr><th>Employer</th><th>Workers</th></tr>")
	for n := range rows {
		fmt.Fprintf(&text, "<tr><td>%s %s</td><td>%d</td></tr>",
			[]string{"Akron", "Brook", "Canton", "Dover", "Elm"}[n%5], []string{"Tools", "Mills", "Foods", "Glass", "Paper", "Steel", "Wire"}[n%7], 40+n)
	}
	return text.String() + "</table>"
}

func extractNotices(t *testing.T, db string, args ...string) *exec.Cmd {
	return process(t, db, append([]string{"extract", "-f", "employer", "-f", "workers:int"}, args...)...)
}

func sending(contentType, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		for _, line := range headers {
			name, value, _ := strings.Cut(line, ": ")
			w.Header().Set(name, value)
		}
		_, _ = io.WriteString(w, body)
	}
}

func endlessly(piece string, pause time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for ; r.Context().Err() == nil; time.Sleep(pause) {
			_, _ = io.WriteString(w, piece)
			_ = http.NewResponseController(w).Flush()
		}
	}
}

// gzipBomb unpacks to 10 GiB.
func gzipBomb() string {
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	_, _ = w.Write(make([]byte, 10<<20))
	_ = w.Close()
	return strings.Repeat(member.String(), 1024)
}

// zipped takes each file's name and then its content.
func zipped(files ...string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for i := 0; i < len(files); i += 2 {
		file, _ := w.Create(files[i])
		_, _ = io.WriteString(file, files[i+1])
	}
	_ = w.Close()
	return archive.String()
}

func entityBomb() string {
	entities := `<!ENTITY e0 "ha">`
	for n := range 12 {
		entities += fmt.Sprintf(`<!ENTITY e%d "%s">`, n+1, strings.Repeat(fmt.Sprintf("&e%d;", n), 10))
	}
	return `<?xml version="1.0"?><!DOCTYPE r [` + entities + `]><r>&e12;</r>`
}

// site serves a handler at /notices, and nothing else.
func site(t *testing.T, handler http.HandlerFunc) string {
	routes := http.NewServeMux()
	routes.Handle("/notices", handler)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL + "/notices"
}

func TestHostileRepliesAreRefusedCheaplyAndChangeNoRecipe(t *testing.T) {
	t.Parallel()
	const secret = "not-for-the-page"
	secretFile := filepath.Join(t.TempDir(), "secret.txt")
	if err := os.WriteFile(secretFile, []byte(secret), 0o600); err != nil {
		t.Fatal(err)
	}
	neighbour := site(t, func(http.ResponseWriter, *http.Request) { t.Error("a second private server was reached") })
	redirect := func(to string) http.HandlerFunc { return http.RedirectHandler(to, http.StatusFound).ServeHTTP }
	repeat := strings.Repeat
	const html, xml = "text/html", "application/xml"

	for _, test := range []struct {
		name    string
		reply   http.HandlerFunc
		code    int
		says    string
		timeout string
	}{
		{name: "gzip bomb", reply: sending(html, gzipBomb(), "Content-Encoding: gzip"), code: 4, says: "too_large.*--max-body"},
		{name: "gzip bomb as a file", reply: sending("application/gzip", gzipBomb()), code: 4, says: "too_large.*--max-unpacked"},
		{name: "zip bomb", reply: sending("application/zip", zipped("[Content_Types].xml", "<Types/>", "word/document.xml", repeat(" ", 16<<20))), code: 4, says: "too_large.*--max-unpacked"},
		{name: "endless body", reply: endlessly(repeat("<p>more", 9000), 0), code: 4, says: "too_large"},
		{name: "dripping body", reply: endlessly(" ", 50*time.Millisecond), timeout: "1s", code: 4, says: "unreachable.*--timeout"},
		{name: "no reply", reply: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, timeout: "1s", code: 4, says: "unreachable.*--timeout"},
		{name: "cut off", reply: sending(html, noticeTable(3), "Content-Length: 9000"), code: 4, says: "unreachable"},
		{name: "redirect loop", reply: redirect("/notices"), code: 4, says: "more than 10 redirects"},
		{name: "redirect to a file", reply: redirect("file://" + secretFile), code: 4, says: "no http or https URL"},
		{name: "redirect to a second private server", reply: redirect(neighbour), code: 4, says: "private_address"},
		{name: "deep HTML", reply: sending(html, repeat("<div>", 200_000)), code: 1, says: "failed: .* 512"},
		{name: "deep JSON", reply: sending("application/json", repeat("[", 200_000)+repeat("]", 200_000)), code: 1, says: "failed: .* 512"},
		{name: "deep XML", reply: sending(xml, `<?xml version="1.0"?>`+repeat("<a>", 200_000)+repeat("</a>", 200_000)), code: 1, says: "failed: .* 512"},
		{name: "HTML just shallow enough", reply: sending(html, repeat(repeat("<div>text ", 490)+repeat("</div>", 490), 5)), code: 1, says: "failed"},
		{name: "tables in tables", reply: sending(html, repeat("<table><tr><td>a<td>b<tr><td>c<td>", 120)), code: 3, says: "needs review"},
		{name: "huge spans", reply: sending(html, "<table>"+repeat(`<tr><td colspan=1000 rowspan=65534>a<td colspan=1000>b`, 3000)), code: 1, says: "failed"},
		{name: "a very wide table", reply: sending(html, "<table>"+repeat("<tr>"+repeat("<td>a", 5000), 3)), code: 1, says: "failed"},
		{name: "entity bomb", reply: sending(xml, entityBomb()), code: 1, says: "failed"},
		{name: "external entities", reply: sending(xml, `<?xml version="1.0"?><!DOCTYPE r SYSTEM "`+neighbour+`" [<!ENTITY x SYSTEM "file://`+secretFile+`">]><r>&x;</r>`), code: 1, says: "failed"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			var turned atomic.Bool
			address := site(t, func(w http.ResponseWriter, r *http.Request) {
				if turned.Load() {
					test.reply(w, r)
				} else {
					sending(html, noticeTable(8))(w, r)
				}
			})
			db := filepath.Join(t.TempDir(), "state.db")
			finish(t, extractNotices(t, db, address)).want(t, 0, "learned")

			turned.Store(true)
			limits := []string{address, "--max-body", "12MiB", "--max-unpacked", "12MiB", "--timeout", cmp.Or(test.timeout, "60s")}
			extracted := finish(t, extractNotices(t, db, append(limits, "--format", "json")...)).want(t, test.code, test.says)
			for command, end := range map[string]ending{"extract": extracted, "read": finish(t, process(t, db, append([]string{"read"}, limits...)...))} {
				t.Logf("%s: %s, %d MiB", command, end.cpu, end.peakMiB)
				// The caps are wide enough for the race detector.
				if end.cpu > 30*time.Second || end.peakMiB > 1024 || strings.Contains(end.stdout, secret) || strings.Contains(end.stderr, "goroutine") {
					t.Errorf("%s took %s and %d MiB, and printed %.300q and %.300q", command, end.cpu, end.peakMiB, end.stdout, end.stderr)
				}
			}

			turned.Store(false)
			finish(t, extractNotices(t, db, address)).want(t, 0, `8 records, reused recipe \w+ version 1`)
			if test.code != exitNeedsReview {
				finish(t, process(t, db, "review", "list", "--format", "json")).want(t, 0, `^$`)
			}
		})
	}
}

func TestAHugeTableIsReadWhole(t *testing.T) {
	t.Parallel()
	end := finish(t, extractNotices(t, filepath.Join(t.TempDir(), "state.db"), site(t, sending("text/html", noticeTable(50_000)))))
	if end.want(t, 0, `"workers":50039`); strings.Count(end.stdout, "\n") != 50_000 || end.peakMiB > 1024 {
		t.Errorf("%d records in %d MiB", strings.Count(end.stdout, "\n"), end.peakMiB)
	}
}

func TestCredentialsDoNotCrossOrigins(t *testing.T) {
	t.Parallel()
	other := site(t, func(w http.ResponseWriter, r *http.Request) {
		if sent := fmt.Sprint(r.Header); strings.Contains(sent, "hunter2") || strings.Contains(sent, "Authorization") {
			t.Errorf("the other origin got %s", sent)
		}
		sending("text/html", noticeTable(8))(w, r)
	})
	first := strings.Replace(site(t, http.RedirectHandler(other, http.StatusFound).ServeHTTP), "//", "//ada:hunter2@", 1)
	db := filepath.Join(t.TempDir(), "state.db")
	end := finish(t, extractNotices(t, db, first, "-H", "X-Key: hunter2", "-H", "Cookie: id=hunter2", "--allow-hosts", "127.0.0.1", "--format", "json"))
	stored, _ := os.ReadFile(db)
	if end.want(t, 0, "validated"); strings.Contains(end.stdout+end.stderr+string(stored), "hunter2") {
		t.Error("the password was printed or stored")
	}
}

func TestFileNamesFromAServerWriteNothing(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	work := filepath.Join(root, "work")
	if err := os.Mkdir(work, 0o700); err != nil {
		t.Fatal(err)
	}
	const sheet = "Employer,Workers\nAkron Tools,40\nBrook Mills,47\nCanton Foods,54\n"
	for _, body := range []string{sheet, zipped("../escaped.csv", sheet)} {
		address := site(t, sending("application/octet-stream", body, `Content-Disposition: attachment; filename="../escaped.csv"`))
		cmd := extractNotices(t, filepath.Join(t.TempDir(), "state.db"), address)
		cmd.Dir, cmd.Env = work, append(cmd.Env, "TMPDIR="+work)
		finish(t, cmd).want(t, 0, "Canton Foods")
	}
	if written, _ := filepath.Glob(filepath.Join(root, "*.csv")); len(written) > 0 {
		t.Errorf("wrote %v", written)
	}
}

func TestScrapedTextControlsNoTerminalAndNoSpreadsheet(t *testing.T) {
	t.Parallel()
	const escapes = "\x1b]0;title\a\x1b[2J\u009b31m"
	address := site(t, sending("text/html; charset=utf-8", "<title>"+escapes+"</title>"+strings.NewReplacer(
		"Akron Tools", "Akron "+escapes, "Brook Mills", "=SUM(A1:A9)", "Canton Foods", "Canton;=SUM(A1:A9)", ">47<", ">"+escapes+"<", "Workers", "Workers "+escapes,
	).Replace(noticeTable(30))))
	db := filepath.Join(t.TempDir(), "state.db")
	check := func(cmd *exec.Cmd) ending {
		end := finish(t, cmd)
		if end.code == exitUsage || strings.ContainsAny(end.stdout+end.stderr, "\x1b\a\u009b") {
			t.Errorf("%v printed %q and %q", cmd.Args, end.stdout, end.stderr)
		}
		return end
	}
	id := regexp.MustCompile(`"id":"(\w+)"`).FindStringSubmatch(check(extractNotices(t, db, address, "--format", "json")).want(t, 0, "learned").stdout)[1]
	check(extractNotices(t, db, address, "--format", "csv")).want(t, 0, `\n'=SUM.*\nCanton;'=SUM`)
	check(extractNotices(t, db, address, "--format", "table", "--explain"))
	for _, args := range [][]string{
		{"extract", address}, {"extract", address, "-f", "price:float"}, {"check", address}, {"recipes", "show", id}, {"recipes", "export"}, {"recipes", "list"},
		{"read", address}, {"read", address, "--format", "text"}, {"read", address, "--format", "html"}, {"read", address, "--format", "model"},
	} {
		check(process(t, db, args...))
	}
}
