// Package modeltest is a model service for tests. It listens on loopback and speaks Chat Completions.
package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// FirstCandidate is the winner that a judge names to agree, since a decoy comes before it.
const FirstCandidate = 2

// Call is one request, as the service got it.
type Call struct {
	// Name is that of the answer's schema or tool.
	Name, Model        string
	Instructions, Text string
	Images             []string
	Header             http.Header
	Body               []byte
}

// Server keeps the calls that it has had.
type Server struct {
	URL string

	mu    sync.Mutex
	calls []Call
}

// New starts a service. What answer returns is the reply: an http.HandlerFunc writes its own, a string is the
// message's text, and any other value is sent as JSON.
func New(t testing.TB, answer func(Call) any) *Server {
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		call, byTool, err := parse(r)
		if err != nil || !strings.HasSuffix(r.URL.Path, "/v1/chat/completions") {
			t.Errorf("%s %s is no chat completion: %v", r.Method, r.URL, err)
			return
		}
		s.mu.Lock()
		s.calls = append(s.calls, call)
		s.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		switch reply := answer(call).(type) {
		case http.HandlerFunc:
			reply(w, r)
		case string:
			complete(w, call, reply, false)
		default:
			complete(w, call, encode(reply), byTool)
		}
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Calls returns the calls so far.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// ID returns the id of the first column or node whose line in the question has this text, or "".
func (c Call) ID(text string) string {
	for _, line := range regexp.MustCompile(`(?m)^([A-Z]\d+) .*`).FindAllStringSubmatch(c.Text, -1) {
		if strings.Contains(line[0], text) {
			return line[1]
		}
	}
	return ""
}

// Status is a reply with that status and body.
func Status(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

func parse(r *http.Request) (call Call, byTool bool, err error) {
	type named struct{ Name string }
	var body json.RawMessage
	var request struct {
		Model    string
		Messages [2]struct{ Content json.RawMessage }
		Format   struct {
			Schema named `json:"json_schema"`
		} `json:"response_format"`
		Choice struct{ Function named } `json:"tool_choice"`
	}
	if err = json.NewDecoder(r.Body).Decode(&body); err == nil {
		err = json.Unmarshal(body, &request)
	}
	if err != nil {
		return call, false, err
	}
	call = Call{Name: request.Format.Schema.Name + request.Choice.Function.Name, Model: request.Model, Header: r.Header, Body: body}
	var parts []struct {
		Text  string
		Image struct{ URL string } `json:"image_url"`
	}
	if json.Unmarshal(request.Messages[1].Content, &call.Text) != nil {
		err = json.Unmarshal(request.Messages[1].Content, &parts)
	}
	for _, part := range parts {
		if call.Text += part.Text; part.Image.URL != "" {
			call.Images = append(call.Images, part.Image.URL)
		}
	}
	if err == nil {
		err = json.Unmarshal(request.Messages[0].Content, &call.Instructions)
	}
	return call, request.Choice.Function.Name != "", err
}

func complete(w http.ResponseWriter, call Call, text string, byTool bool) {
	message, finish := `"content":`+encode(text), "stop"
	if byTool {
		finish = "tool_calls"
		message = fmt.Sprintf(`"content":null,"tool_calls":[{"id":"call_1","type":"function","function":{"name":%q,"arguments":%s}}]`, call.Name, encode(text))
	}
	input, output := (len(call.Instructions)+len(call.Text))/4, len(text)/4+1
	_, _ = fmt.Fprintf(w, `{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":%q,
		"choices":[{"index":0,"finish_reason":%q,"message":{"role":"assistant",%s}}],
		"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}}`, call.Model, finish, message, input, output, input+output)
}

// encode writes nil lists as a model would, empty.
func encode(value any) string {
	text, _ := json.Marshal(value)
	if _, isText := value.(string); isText {
		return string(text)
	}
	return strings.ReplaceAll(string(text), `":null`, `":[]`)
}
