package model_test

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/model/modeltest"
	"github.com/reweave/reweave/internal/store"
)

const secret = "sk-test-0123456789"

type colour struct {
	Colour string   `json:"colour"`
	Shades []string `json:"shades"`
}

func red(modeltest.Call) any { return colour{Colour: "red"} }

func session(t testing.TB, options model.Options) *model.Session {
	t.Helper()
	if options.Getenv == nil {
		options.Getenv = func(string) string { return secret }
	}
	cache := must(store.Open(t.Context(), filepath.Join(t.TempDir(), "state.db")))
	t.Cleanup(func() { _ = cache.Close() })
	return must(model.New(options)).Session(cache)
}

func ask(s *model.Session, text string) (*colour, error) {
	return model.Ask[colour](context.Background(), s, model.Question{Name: "colour", Instructions: "Name it.", Text: text, Images: [][]byte{[]byte("png")}})
}

func TestEachProviderIsAskedInItsOwnWay(t *testing.T) {
	const strict = `"strict":true`
	tests := []struct {
		name, sent string
		has, lacks []string
	}{
		{"openai/gpt-5", "gpt-5", []string{strict, `"additionalProperties":false`, "max_completion_tokens"}, []string{"temperature", `"max_tokens"`, `"null"`}},
		{"anthropic/claude", "claude", []string{`"tool_choice":{"function":{"name":"colour"}`, `"max_tokens"`}, []string{"response_format"}},
		{"Gemini/flash", "flash", []string{strict, `"temperature":0`}, nil},
		{"openrouter/deepseek/chat", "deepseek/chat", []string{strict}, nil},
		{"groq/llama", "llama", []string{strict}, nil},
		{"ollama/qwen3:8b", "qwen3:8b", []string{strict, `"max_tokens"`}, []string{"max_completion_tokens", "tool_choice"}},
		{"meta-llama/Llama-4", "meta-llama/Llama-4", []string{strict}, nil},
	}
	for _, test := range tests {
		server := modeltest.New(t, red)
		s := session(t, model.Options{Model: test.name, URL: server.URL + "/chat/completions", Key: secret})
		if answer, err := ask(s, "sky"); err != nil || answer.Colour != "red" {
			t.Fatalf("%s: got %v, %v", test.name, answer, err)
		}
		call, usage := server.Calls()[0], s.Drain()
		if call.Model != test.sent || call.Header.Get("Authorization") != "Bearer "+secret || call.Images[0] != "data:image/png;base64,cG5n" {
			t.Errorf("%s: sent %s", test.name, call.Body)
		}
		if usage.Calls != 1 || usage.Tokens.Input == 0 || usage.Tokens.Output == 0 {
			t.Errorf("%s: counted %+v", test.name, usage)
		}
		for _, part := range test.has {
			if !strings.Contains(string(call.Body), part) {
				t.Errorf("%s: no %s in %s", test.name, part, call.Body)
			}
		}
		for _, part := range test.lacks {
			if strings.Contains(string(call.Body), part) {
				t.Errorf("%s: %s in %s", test.name, part, call.Body)
			}
		}
	}
}

func TestAKeyGoesOnlyToItsProvider(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", secret)
	server := modeltest.New(t, red)
	openAIAlone := func(name string) string { return map[string]string{"OPENAI_API_KEY": secret}[name] }
	if _, err := ask(session(t, model.Options{Model: "local", URL: server.URL, Getenv: openAIAlone}), "sky"); err != nil {
		t.Fatal(err)
	}
	if got := server.Calls()[0].Header.Get("Authorization"); got != "" {
		t.Errorf("sent %q", got)
	}
	_, err := model.New(model.Options{Model: "openai/gpt", Judge: "groq/llama", Key: secret, Getenv: openAIAlone})
	if err == nil || !strings.Contains(err.Error(), "GROQ_API_KEY") {
		t.Errorf("got %v, want a call for Groq's own key", err)
	}
}

func TestAClientsModelIsHostedAndHasItsOwnKey(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", secret)
	for _, refused := range [][2]string{{"ollama/qwen3", "key"}, {"local", "key"}, {"openai/gpt", ""}} {
		if _, err := model.Hosted(refused[0], refused[1]); err == nil {
			t.Errorf("%q was taken", refused)
		}
	}
	if client, err := model.Hosted("gemini/flash", "key"); client == nil {
		t.Error(err)
	}
}

func TestBadOptionsNameTheCause(t *testing.T) {
	for want, options := range map[string]model.Options{
		"write provider/name":   {Model: "gpt-5"},
		"ANTHROPIC_API_KEY":     {Model: "anthropic/claude"},
		"must be an address":    {Model: "local", URL: "localhost:8000"},
		"needs --model too":     {JudgeAlways: true},
		`"ollama/": write prov`: {Model: "ollama/"},
	} {
		if _, err := model.New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", options, err, want)
		}
	}
}

func TestReplies(t *testing.T) {
	const answer = `{"colour":"red","shades":[]}`
	later := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "0")
		modeltest.Status(429, `{"error":{"message":"slow down"}}`)(w, r)
	})
	muchLater := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "3600")
		modeltest.Status(429, `{"error":{"message":"slow down"}}`)(w, r)
	})
	tests := []struct {
		name    string
		replies []any
		failure string
	}{
		{"in a fence, after thoughts", []any{"<think>{hm}</think>\n```json\n" + answer + "\n```"}, ""},
		{"with a key too many", []any{`{"colour":"red","shades":[],"why":"sky"}`}, ""},
		{"in parts", []any{modeltest.Status(200, `{"choices":[{"message":{"content":[{"type":"text","text":"{\"colour\":\"red\",\"shades\":[]}"}]}}]}`)}, ""},
		{"as a tool's object", []any{modeltest.Status(200, `{"choices":[{"message":{"tool_calls":[{"function":{"arguments":`+answer+`}}]}}]}`)}, ""},
		{"after Retry-After", []any{later, later, answer}, ""},
		{"no structured output", []any{modeltest.Status(400, `{"error":{"message":"This model does not support response format json_schema"}}`), answer}, ""},
		{"OpenRouter's error with status 200", []any{modeltest.Status(200, `{"error":{"code":502,"message":"upstream"}}`), answer}, ""},
		{"a wait past the time limit", []any{muchLater}, "HTTP 429: slow down"},
		{"Gemini's wait, in a list", []any{modeltest.Status(429, `[{"error":{"code":429,"message":"quota","details":[{"retryDelay":"3600s"}]}}]`)}, "HTTP 429: quota"},
		{"Ollama's bare error", []any{modeltest.Status(404, `{"error":"no such model"}`)}, "no such model"},
		{"an error that quotes the key", []any{modeltest.Status(401, `{"error":{"message":"bad key `+secret+`"}}`)}, "HTTP 401: bad key [key]"},
		{"cut off", []any{modeltest.Status(200, `{"choices":[{"finish_reason":"length","message":{"content":"{\"colour\":\"red\",\"shades\":[]}"}}]}`)}, "cut off"},
		{"a refusal", []any{modeltest.Status(200, `{"choices":[{"finish_reason":"stop","message":{"content":null,"refusal":"no"}}]}`)}, "not an answer"},
		{"a part missing", []any{`{"shades":[]}`}, "not an answer"},
		{"another service", []any{modeltest.Status(200, `null`)}, "check --model-url"},
	}
	for _, test := range tests {
		var turn atomic.Int32
		server := modeltest.New(t, func(modeltest.Call) any { return test.replies[turn.Add(1)-1] })
		s := session(t, model.Options{Model: "groq/llama", URL: server.URL})
		for range 2 { // the second time it is kept, or the model rests
			got, err := ask(s, "sky")
			if test.failure == "" && (err != nil || got.Colour != "red") || test.failure != "" && (err == nil || !strings.Contains(err.Error(), test.failure)) {
				t.Errorf("%s: got %v, %v", test.name, got, err)
			}
		}
		if calls := s.Drain().Calls; calls != len(test.replies) {
			t.Errorf("%s: %d calls, want %d", test.name, calls, len(test.replies))
		}
	}
}

func TestAReplyThatHangsAfterItsHeadersIsGivenUp(t *testing.T) {
	server := modeltest.New(t, func(modeltest.Call) any {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		})
	})
	_, err := ask(session(t, model.Options{Model: "local", URL: server.URL, Timeout: 100 * time.Millisecond}), "sky")
	if err == nil || !strings.Contains(err.Error(), "--model-timeout") {
		t.Errorf("got %v", err)
	}
}

func TestTheBudgetIsHardAndAQuestionIsPaidForOnce(t *testing.T) {
	server := modeltest.New(t, red)
	s := session(t, model.Options{Model: "local", URL: server.URL, MaxCalls: 3})
	var all sync.WaitGroup
	var answered atomic.Int32
	for i := range 40 {
		all.Go(func() {
			if _, err := ask(s, strings.Repeat("a", i%10)); err == nil {
				answered.Add(1)
			} else if !errors.Is(err, model.ErrBudget) {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if calls := len(server.Calls()); calls != 3 || answered.Load() < 3 || s.Drain().Calls != 3 {
		t.Errorf("%d calls answered %d questions", calls, answered.Load())
	}
}

func TestExcerptShowsValuesFarDown(t *testing.T) {
	text := "Opening. " + strings.Repeat("filler é ", 5000) + "Employer: Akron Tool Works " + strings.Repeat("filler ", 5000)
	got := model.Excerpt(text, []string{"absent", "Akron Tool Works"}, 2000)
	if !strings.HasPrefix(got, "Opening.") || !strings.Contains(got, "Employer: Akron") || len(got) > 2100 {
		t.Errorf("got %d bytes: %s", len(got), got)
	}
}
