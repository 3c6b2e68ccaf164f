package cli

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/crawl/crawltest"
)

func manual(t *testing.T) (pages map[string]string) {
	top, _ := filepath.Glob("../../*.md")
	docs, _ := filepath.Glob("../../docs/*.md")
	pages = map[string]string{}
	for _, path := range append(top, docs...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

// shownCommands returns the reweave commands in a page's sh blocks.
func shownCommands(page string) (commands []string) {
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", " ")) {
			if line = strings.Replace(line, "go run ./cmd/reweave", "reweave", 1); strings.HasPrefix(line, "reweave ") {
				commands = append(commands, strings.TrimSpace(line))
			}
		}
	}
	return commands
}

// exampleOrg stands in for the site that the manual names, and for any proxy, so that no command leaves this machine.
func exampleOrg(w http.ResponseWriter, r *http.Request) {
	listing := `<title>Notices</title><h1>Notices</h1><p><a href="/notices">WARN report</a></p>
		<table><caption>Table 3</caption><tr><th>Employer<th>City<th>Workers<th>Notice date<th>Notice ID<th>Link`
	for n, employer := range []string{"Akron Tool Works", "Brook Mills", "Canton Foods", "Dover Glass"} {
		listing += fmt.Sprintf(`<tr><td>%s<td>%s<td>%d<td>2026-01-%d<td>N-%[5]d<td><a href="/notice/%[5]d">View</a>`, employer, []string{"Kent", "Lima"}[n%2], 40+7*n, 14+n, n+1)
	}
	switch {
	case r.Method == http.MethodConnect || r.URL.IsAbs():
		http.Error(w, "not a proxy", http.StatusForbidden)
	case r.URL.Path == "/robots.txt":
		http.NotFound(w, r)
	case strings.HasPrefix(r.URL.Path, "/notice/"):
		_, _ = io.WriteString(w, "<h1>Notice</h1><dl><dt>Phone<dd>330-555-010"+filepath.Base(r.URL.Path)+"<dt>Office<dd>Columbus</dl>")
	case r.URL.Path == "/search" && r.URL.RawQuery == "":
		_, _ = io.WriteString(w, `<form><label>Year <input name="year"></label><button>Search</button></form>`)
	default:
		_, _ = io.WriteString(w, listing+"</table>")
	}
}

// TestTheManualsCommands runs each page's commands in order, in a folder of their own. Those that need what is not
// here must at least be understood.
func TestTheManualsCommands(t *testing.T) {
	t.Parallel()
	needsMore := regexp.MustCompile(`^reweave (serve|worker|mcp|find|capture|doctor|check)\b|--(model|scroll|step|on-workers|page)\b|\.(pdf|xlsx) -|report\.pdf|\b(SOURCE|URL|ID)\b`)
	server := httptest.NewServer(http.HandlerFunc(exampleOrg))
	t.Cleanup(server.Close)
	shop := crawltest.NewShop(t, crawltest.Settings{Products: 20})
	local := strings.NewReplacer(
		"https://example.org", server.URL, "example.org", server.URL, "https://shop.example", shop.URL, "https://docs.example", server.URL,
	)
	files := map[string]string{
		"urls.txt":     "https://example.org/notices\n",
		"cookies.txt":  "member=ada\n",
		"targets.yaml": "ohio: {url: 'https://example.org/notices', fields: [employer, 'workers:int']}\n",
	}
	for path, page := range manual(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS("../../examples")); err != nil {
				t.Fatal(err)
			}
			for _, command := range shownCommands(page) {
				command, _, _ = strings.Cut(command, " # ")
				for name, text := range files {
					if _, err := os.Stat(filepath.Join(folder, name)); err == nil || !strings.Contains(command, name) {
						continue
					}
					if err := os.WriteFile(filepath.Join(folder, name), []byte(local.Replace(text)), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				line := local.Replace(command)
				if needsMore.MatchString(command) || strings.Contains(strings.ReplaceAll(line, server.URL, ""), "://") {
					line = `reweave() { command reweave "$@" --help; }; ` + line // an unknown command or flag still fails
				}
				cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
				cmd.Dir, cmd.Stderr = folder, new(bytes.Buffer)
				cmd.Env = []string{
					"PATH=" + os.Getenv("PATH"), "HOME=" + folder, "HTTP_PROXY=" + server.URL, "HTTPS_PROXY=" + server.URL, "REWEAVE_DELAY=0", "REWEAVE_NO_RENDER=true",
				}
				if end := finish(t, cmd); end.code != 0 {
					t.Errorf("%s\nexit code %d: %s", command, end.code, end.stderr)
				}
			}
		})
	}
}

func TestTheManualNamesOnlyWhatExists(t *testing.T) {
	pages := manual(t)
	flags := "--help "
	for commands := (&app{}).root().Commands(); len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		flags += commands[0].Flags().FlagUsages() + commands[0].Root().LocalFlags().FlagUsages()
	}
	for path, page := range pages {
		for _, flag := range regexp.MustCompile("`(--[a-z-]+)").FindAllStringSubmatch(page, -1) {
			if !regexp.MustCompile(flag[1] + `\s`).MatchString(flags) {
				t.Errorf("%s: no command has %s", path, flag[1])
			}
		}
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+\.\w+)(?:#([\w-]+))?\)`).FindAllStringSubmatch(page, -1) {
			text, err := os.ReadFile(filepath.Join(filepath.Dir(path), link[1]))
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(link[2], "-", `\W+`))
			if err != nil || link[2] != "" && !heading.Match(bytes.ReplaceAll(text, []byte("'"), nil)) {
				t.Errorf("%s: the link to %s#%s leads nowhere", path, link[1], link[2])
			}
		}
		if name := strings.TrimPrefix(path, "../../"); name != "README.md" && !strings.Contains(pages["../../README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}
