package cli

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// command runs reweave in a folder of its own, which also holds its database.
func command(tb testing.TB, variables []string, args ...string) *exec.Cmd {
	cmd := exec.Command("reweave", args...)
	cmd.Dir = tb.TempDir()
	cmd.Env = append([]string{"XDG_DATA_HOME=" + cmd.Dir, "REWEAVE_DELAY=0", "REWEAVE_NO_RENDER=true"}, variables...)
	return cmd
}

// served is a running `reweave serve`, and a client with the key that it printed.
type served struct {
	url, key, folder string
	transport        http.Transport
}

func startServe(tb testing.TB, variables ...string) *served {
	cmd := command(tb, variables, "serve", "--listen", "127.0.0.1:0")
	talk, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		tb.Fatal(err)
	}
	s := &served{folder: cmd.Dir, transport: http.Transport{MaxIdleConnsPerHost: 1000}}
	tb.Cleanup(func() {
		s.transport.CloseIdleConnections()
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			_ = cmd.Process.Kill()
		}
		if err := cmd.Wait(); err != nil {
			tb.Errorf("serve ended with %v", err)
		}
	})
	link, said := regexp.MustCompile(`(http://\S+)/login\?key=(\w+)`), ""
	for lines := bufio.NewScanner(talk); lines.Scan(); said += lines.Text() {
		if match := link.FindStringSubmatch(lines.Text()); match != nil {
			s.url, s.key = match[1], match[2]
			go func() { _, _ = io.Copy(io.Discard, talk) }()
			return s
		}
	}
	tb.Fatalf("no login link in %s", said)
	return nil
}

func (s *served) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+s.key)
	return s.transport.RoundTrip(request)
}

// ask returns the status 0 for a request that got no whole reply.
func (s *served) ask(method, path, body string) (status int, reply []byte) {
	request, _ := http.NewRequest(method, s.url+path, strings.NewReader(body))
	response, err := s.RoundTrip(request)
	if err == nil {
		defer response.Body.Close()
		reply, err = io.ReadAll(response.Body)
	}
	if err != nil {
		return 0, []byte(err.Error())
	}
	return response.StatusCode, reply
}

func exampleSite(t *testing.T) (address, allow string) {
	site := httptest.NewServer(http.FileServer(http.Dir("../../examples")))
	t.Cleanup(site.Close)
	return site.URL, "REWEAVE_ALLOW_HOSTS=" + site.Listener.Addr().String()
}

// Each surface has its own database, so each learns, replays and repairs by itself.
func TestEverySurfaceGivesTheSameResult(t *testing.T) {
	site, allow := exampleSite(t)
	rest, overHTTP, db := startServe(t, allow), startServe(t, allow), filepath.Join(t.TempDir(), "state.db")
	agents := map[string]*sdk.ClientSession{}
	for name, transport := range map[string]sdk.Transport{
		"MCP on stdio":  &sdk.CommandTransport{Command: command(t, []string{allow}, "mcp")},
		"MCP over HTTP": &sdk.StreamableClientTransport{Endpoint: overHTTP.url + "/mcp", HTTPClient: &http.Client{Transport: overHTTP}},
	} {
		session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		agents[name] = session
	}

	const fields, flags = `, "fields": ["employer", "workers:int", "filed:date"]`, "-f employer -f workers:int -f filed:date"
	for _, test := range []struct{ path, arguments, flags, outcome string }{
		{"/notices/2026-01.html", fields, flags, "validated learned"},
		{"/notices/2026-02.html", fields + `, "explain": true`, flags + " --explain", "validated reused"},
		{"/notices/2026-03.html", fields, flags, "validated healed"},
		{"/notices/2026-04.html", fields, flags, "blocked none"},
		{"/notices/2026-01.html", "", "", "validated learned"},
		{"/notices/2026-01.html", `, "fields": ["town=Toledo"]`, "-f town=Toledo", "validated learned"},
		{"/products/kettle.html", `, "fields": ["name", "price:float"], "multi_row": false`, "-f name -f price:float --one", "validated learned"},
	} {
		type result struct {
			URL, Status, Reason, Action string
			Records, Problems, Places   json.RawMessage
		}
		parsed := func(text []byte) (r result) {
			if err := json.Unmarshal(text, &r); err != nil {
				t.Fatalf("%v in %s", err, text)
			}
			return r
		}
		printed, _ := command(t, nil, append([]string{"extract", site + test.path, "--format", "json", "--db", db}, strings.Fields(test.flags)...)...).Output()
		want, arguments := parsed(printed), `{"url": "`+site+test.path+`"`+test.arguments+`}`
		if want.Status+" "+want.Action != test.outcome {
			t.Errorf("%s: the command line gives %s", arguments, printed)
		}
		replies := map[string][]byte{}
		_, replies["REST"] = rest.ask("POST", "/v1/extract", arguments)
		for name, agent := range agents {
			reply, err := agent.CallTool(t.Context(), &sdk.CallToolParams{Name: "extract", Arguments: json.RawMessage(arguments)})
			if err != nil {
				t.Fatal(err)
			}
			replies[name] = []byte(reply.Content[0].(*sdk.TextContent).Text)
		}
		for name, reply := range replies {
			if !reflect.DeepEqual(parsed(reply), want) {
				t.Errorf("%s gives %s, the command line %s", name, reply, printed)
			}
		}
	}
}

// await asks for a path until its reply has a text.
func (s *served) await(t *testing.T, path, text string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if _, reply := s.ask("GET", path, ""); strings.Contains(string(reply), text) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("no %s in %s", text, reply)
		}
	}
}

func TestServeRunsTheScheduleAndCrawls(t *testing.T) {
	site, allow := exampleSite(t)
	s := startServe(t, allow)
	s.ask("PUT", "/v1/targets/ohio", `{"url": "`+site+`/notices/2026-01.html", "fields": ["employer"]}`)
	var crawl struct{ ID string }
	_, reply := s.ask("POST", "/v1/crawls", `{"url": "`+site+`/notices/", "crawl": ["/notices/*.html"], "fields": ["employer", "workers:int"]}`)
	if err := json.Unmarshal(reply, &crawl); err != nil || crawl.ID == "" {
		t.Fatalf("%v: %s", err, reply)
	}
	s.await(t, "/v1/targets/ohio/changes", "Akron Tool Works")
	s.await(t, "/v1/crawls/"+crawl.ID, `"finished"`)
	s.await(t, "/v1/crawls/"+crawl.ID+"/pages", `{"employer":"Tamarack Textiles","workers":220}`)

	unlisted := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was reached", r.URL) }))
	defer unlisted.Close()
	_, reply = s.ask("POST", "/v1/crawls", `{"sitemap": ["`+unlisted.URL+`/sitemap.xml"], "main": true}`)
	_ = json.Unmarshal(reply, &crawl)
	s.await(t, "/v1/crawls/"+crawl.ID+"/pages", "private_address")
	if status, reply := s.ask("POST", "/v1/crawls", `{"sitemap": ["sitemap.xml"]}`); status != http.StatusUnprocessableEntity {
		t.Errorf("a file as a sitemap gives %s", reply)
	}
}

func TestScrapeForgeVariables(t *testing.T) {
	s := startServe(t, "DATABASE_URL=sqlite:///./schema.db", "LOG_DIR=./logs", "RATE_LIMIT_REQUESTS=2", "RATE_LIMIT_WINDOW=360000000",
		"MAX_RETRIES=3", "BACKOFF_BASE_SECONDS=2.0", "CRAWL_TIMEOUT_SECONDS=70", "SIMILARITY_THRESHOLD=0.8", "SCHEMA_FAILURE_SCORE_THRESHOLD=0.5")
	for _, want := range []int{200, 200, 429} {
		if status, reply := s.ask("GET", "/schemas", ""); status != want {
			t.Errorf("status %d, want %d: %s", status, want, reply)
		}
	}
	if _, err := os.Stat(filepath.Join(s.folder, "schema.db")); err != nil {
		t.Error(err)
	}
	if log, _ := os.ReadFile(filepath.Join(s.folder, "logs", "reweave.log")); !strings.Contains(string(log), "SIMILARITY_THRESHOLD") || strings.Contains(string(log), s.key) {
		t.Errorf("the log is %s", log)
	}
	for address, want := range map[string]string{
		"sqlite:////data/schema.db": "/data/schema.db", "sqlite+aiosqlite:///a.db?timeout=5": "a.db", "postgresql+psycopg2://u:p@db/x": "postgresql://u:p@db/x",
	} {
		if got := fromSQLAlchemy(address); got != want {
			t.Errorf("%s is read as %s", address, got)
		}
	}
}

func TestServeNeedsAKeyBeyondLoopback(t *testing.T) {
	if said, err := command(t, nil, "serve", "--listen", ":0").CombinedOutput(); err == nil || !strings.Contains(string(said), "ENDPOINT_API_KEY") {
		t.Errorf("%v: %s", err, said)
	}
}
