package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/api"
)

func newService(t *testing.T, options reweave.Options) *api.Service {
	options.DB = filepath.Join(t.TempDir(), "state.db")
	engine, err := reweave.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	service := api.New(engine, api.Options{})
	t.Cleanup(func() { service.Close(t.Context()) })
	return service
}

// connect returns the SDK's client, talking to Serve over pipes.
func connect(t *testing.T, options reweave.Options) *sdk.ClientSession {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	service := newService(t, options)
	go func() { _ = serverOut.CloseWithError(Serve(t.Context(), service, 0, serverIn, serverOut)) }()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// call returns a tool's text, having checked that its structured content says the same.
func call(t *testing.T, session *sdk.ClientSession, tool string, arguments any) (text string, isError bool) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		t.Fatal(err)
	}
	text = result.Content[0].(*sdk.TextContent).Text
	if !result.IsError && !reflect.DeepEqual(decoded(text), result.StructuredContent) {
		t.Errorf("the text is %s, the structured content %v", text, result.StructuredContent)
	}
	return text, result.IsError
}

func decoded(text string) (value any) {
	_ = json.Unmarshal([]byte(text), &value)
	return value
}

func TestTools(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<h1>Ships</h1>") }))
	defer site.Close()
	other := httptest.NewServer(site.Config.Handler)
	defer other.Close()
	session := connect(t, reweave.Options{NoRender: true, HTTP: reweave.HTTPOptions{AllowHosts: []string{site.URL}}})

	tests := []struct {
		tool, arguments string
		isError         bool
		says            []string
	}{
		{robotsTool, `{"content": "User-agent: *\nDisallow: /*?sort=\nCrawl-delay: 2", "path": "https://a.test/?sort=up", "maxResults": 9999}`, false,
			[]string{`"path":"/?sort=up","allowsCrawling":false,"crawlDelay":2,`}},
		{robotsTool, `{"content": "", "path": "/", "agent": "a"}`, true, []string{`unknown argument "agent"`}},
		{checkTool, `{"url": "SITE", "urls": ["ftp://a.test"], "render": false}`, false, []string{`"verdict":"inconclusive"`, `"code":"render"`, `"count":1`}},
		{checkTool, `{"urls": ["SITE/a", "mailto:a@b.test", "SITE/a"]}`, false, []string{`"ok":true`, `{"reports":[{"schema":1,"index":0`, `"index":2`, `"code":"url","message":"index 1`, `"count":2`}},
		{checkTool, `{"url": "` + other.URL + `"}`, false, []string{`"verdict":"blocked"`, "private_address"}},
		{checkTool, `{"url": "file:///notes.txt"}`, true, []string{"not supported"}},
		{checkTool, `{"url": "SITE", "render": "no"}`, true, []string{"render must be a boolean"}},
		{checkTool, `{}`, true, []string{"url or urls is required"}},
		{doctorTool, `{}`, false, []string{`"browser":null,"render":"unavailable","checks_complete":false`, `"code":"render"`}},
	}
	for _, test := range tests {
		text, isError := call(t, session, test.tool, json.RawMessage(strings.ReplaceAll(test.arguments, "SITE", site.URL)))
		for _, want := range test.says {
			if isError != test.isError || !strings.Contains(text, want) {
				t.Errorf("%s %s: want %s in %s", test.tool, test.arguments, want, text)
			}
		}
	}
}

func TestEveryCallIsAnsweredBeforeTheEnd(t *testing.T) {
	input := strings.Join([]string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		`not JSON`,
		strings.Repeat(" ", 2*maxMessage) + "1",
		`{"jsonrpc":"2.0","id":2,"method":"sing"}`,
		`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"sing"}}`,
		`{"jsonrpc":"2.0","id":4,"method":"ping"}`,
		`{"jsonrpc":"2.0","id":5,"method":"tools/list"}`,
	}, "\r\n")
	var output bytes.Buffer
	if err := Serve(t.Context(), newService(t, reweave.Options{}), 0, strings.NewReader(input), &output); err != nil {
		t.Fatal(err)
	}
	wants := []string{`"protocolVersion":"2025-06-18"`, "-32700", "at most", `"id":2,"error":{"code":-32601`, `"id":3,"error":{"code":-32602`, `"id":4,"result":{}`, checkTool}
	for _, want := range wants {
		if !strings.Contains(output.String(), want) {
			t.Errorf("no %s in %s", want, &output)
		}
	}
	if got := strings.Count(output.String(), "\n"); got != len(wants) {
		t.Errorf("%d replies", got)
	}
}

func TestScrapeLECases(t *testing.T) {
	const folder = "../../../shared/corpus/check/scrape-le/"
	data, err := os.ReadFile(folder + "mcp-analyze-robots.json")
	if err != nil {
		t.Skip("no corpus")
	}
	var cases []struct {
		Name, File, ExpectedError string
		Arguments                 map[string]any
		Expected                  any
	}
	if err := json.Unmarshal(data, &cases); err != nil {
		t.Fatal(err)
	}
	session := connect(t, reweave.Options{})
	for _, c := range cases {
		if content, err := os.ReadFile(fmt.Sprint(folder, "robots/", c.File)); err == nil {
			c.Arguments["content"] = string(content)
		}
		if text, isError := call(t, session, robotsTool, c.Arguments); isError && text != c.ExpectedError || !reflect.DeepEqual(decoded(text), c.Expected) {
			t.Errorf("%s: got %s", c.Name, text)
		}
	}
}
