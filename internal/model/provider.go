package model

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// form is how a provider is made to answer in a given shape.
type form int

const (
	bySchema form = iota // response_format with a strict JSON schema
	byTool               // a forced tool call
	byPrompt             // the schema in the prompt alone
)

// provider is what sets one service's Chat Completions apart.
type provider struct {
	name, url    string
	keyVariables []string
	form         form
	// keyless serves without a key.
	keyless bool
	// completionTokens takes max_completion_tokens in place of max_tokens.
	completionTokens bool
	// ownTemperature has reasoning models that refuse any temperature but their own.
	ownTemperature bool
}

func providers() []provider {
	return []provider{
		{name: "openai", url: "https://api.openai.com/v1", keyVariables: []string{"OPENAI_API_KEY"}, completionTokens: true, ownTemperature: true},
		// Anthropic's compatible endpoint ignores response_format.
		{name: "anthropic", url: "https://api.anthropic.com/v1", keyVariables: []string{"ANTHROPIC_API_KEY"}, form: byTool, ownTemperature: true},
		{name: "gemini", url: "https://generativelanguage.googleapis.com/v1beta/openai", keyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
		{name: "openrouter", url: "https://openrouter.ai/api/v1", keyVariables: []string{"OPENROUTER_API_KEY"}},
		{name: "groq", url: "https://api.groq.com/openai/v1", keyVariables: []string{"GROQ_API_KEY"}, completionTokens: true},
		{name: "ollama", url: "http://localhost:11434/v1", keyVariables: []string{"OLLAMA_API_KEY"}, keyless: true},
	}
}

// endpoint is one model at one address.
type endpoint struct {
	provider
	chatURL string
	// label is the name as the user wrote it, and model as the provider knows it.
	label, model, key string
	// plain is set once the model has refused its provider's form.
	plain atomic.Bool

	mu sync.Mutex
	// failure is why the model rests.
	failure    error
	restsUntil time.Time
}

// split returns the provider that a name starts with. Where there is none it is the zero one, and model is all of name.
func split(name string) (p provider, model string) {
	prefix, model, _ := strings.Cut(name, "/")
	for _, known := range providers() {
		if strings.EqualFold(prefix, known.name) {
			return known, model
		}
	}
	return provider{}, name
}

// endpoint resolves provider/name. URL and Key belong to the provider of Options.Model, and go to no other.
func (o Options) endpoint(name string) (*endpoint, error) {
	e := &endpoint{label: strings.TrimSpace(name)}
	e.provider, e.model = split(e.label)
	if main, _ := split(strings.TrimSpace(o.Model)); e.name == main.name {
		e.url, e.key, e.keyless = cmp.Or(strings.TrimSpace(o.URL), e.url), o.Key, e.keyless || o.URL != ""
		e.keyVariables = append(e.keyVariables, "LLM_API_KEY") // as ScrapeForge is configured
	}
	for _, variable := range e.keyVariables {
		if e.key == "" && o.Getenv != nil {
			e.key = o.Getenv(variable)
		}
	}
	e.key = strings.TrimSpace(e.key)
	if e.url == "" || e.model == "" {
		var known []string
		for _, p := range providers() {
			known = append(known, p.name)
		}
		return nil, fmt.Errorf("model %q: write provider/name, with one of %s; for another service give --model-url", e.label, strings.Join(known, ", "))
	}
	address, err := url.Parse(e.url)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("model %q: --model-url must be an address such as http://localhost:8000/v1", e.label)
	}
	if address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/chat/completions"); address.Path == "" && e.name == "ollama" {
		address.Path = "/v1"
	}
	e.url, e.chatURL = address.String(), address.JoinPath("chat/completions").String()
	if e.key == "" && !e.keyless {
		return nil, fmt.Errorf("model %q needs a key: set %s", e.label, e.keyVariables[0])
	}
	return e, nil
}

// restFor keeps a model that is down from making each of a thousand pages wait for it.
const restFor = time.Minute

func (e *endpoint) rest(failure error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.failure, e.restsUntil = failure, time.Now().Add(restFor)
}

func (e *endpoint) resting() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Now().Before(e.restsUntil) {
		return e.failure
	}
	return nil
}
