package model

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/web"
)

// These types are the little of Chat Completions that is used. OpenAI's SDK would add a third to the program's size,
// and 12 MiB to the memory of every run, with or without a model.

type chatRequest struct {
	Model               string        `json:"model"`
	Messages            []chatMessage `json:"messages"`
	ResponseFormat      *chatFormat   `json:"response_format,omitempty"`
	Tools               []chatTool    `json:"tools,omitempty"`
	ToolChoice          *chatTool     `json:"tool_choice,omitempty"`
	MaxTokens           int           `json:"max_tokens,omitempty"`
	MaxCompletionTokens int           `json:"max_completion_tokens,omitempty"`
	Temperature         *float64      `json:"temperature,omitempty"`
}

type chatMessage struct {
	Role string `json:"role"`
	// Content is a string, or []chatPart.
	Content any `json:"content"`
}

type chatPart struct {
	Type  string    `json:"type"`
	Text  string    `json:"text,omitempty"`
	Image chatImage `json:"image_url,omitzero"`
}

type chatImage struct {
	URL string `json:"url"`
}

type chatFormat struct {
	Type   string     `json:"type"`
	Schema chatSchema `json:"json_schema"`
}

type chatSchema struct {
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}

type chatTool struct {
	Function chatFunction `json:"function"`
	Type     string       `json:"type"`
}

type chatFunction struct {
	Name       string          `json:"name"`
	Parameters json.RawMessage `json:"parameters,omitempty"`
}

// maxReplyTokens leaves a reasoning model room to think, which counts against it too.
const maxReplyTokens = 8192

func (e *endpoint) request(q Question, schema []byte, form form) chatRequest {
	request := chatRequest{Model: e.model}
	switch form {
	case bySchema:
		request.ResponseFormat = &chatFormat{"json_schema", chatSchema{q.Name, true, schema}}
	case byTool:
		request.Tools = []chatTool{{chatFunction{Name: q.Name, Parameters: schema}, "function"}}
		request.ToolChoice = &chatTool{chatFunction{Name: q.Name}, "function"}
	case byPrompt:
		q.Instructions += "\nReply with one JSON object of this schema, and nothing else: " + string(schema)
	}
	question := chatMessage{"user", q.Text}
	if len(q.Images) > 0 {
		parts := []chatPart{{Type: "text", Text: q.Text}}
		for _, png := range q.Images { // inline, since Ollama fetches no URL
			parts = append(parts, chatPart{Type: "image_url", Image: chatImage{"data:image/png;base64," + base64.StdEncoding.EncodeToString(png)}})
		}
		question.Content = parts
	}
	request.Messages = []chatMessage{{"system", q.Instructions}, question}
	if e.completionTokens {
		request.MaxCompletionTokens = maxReplyTokens
	} else {
		request.MaxTokens = maxReplyTokens
	}
	if !e.ownTemperature {
		request.Temperature = new(0.0)
	}
	return request
}

type chatReply struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content   chatText `json:"content"`
			ToolCalls []struct {
				Function struct {
					Arguments chatText `json:"arguments"`
				} `json:"function"`
			} `json:"tool_calls"`
		} `json:"message"`
		Error *chatError `json:"error"`
	} `json:"choices"`
	Usage struct {
		PromptTokens     float64 `json:"prompt_tokens"`
		CompletionTokens float64 `json:"completion_tokens"`
	} `json:"usage"`
	Error *chatError `json:"error"`
}

// chatText is a string. Some servers send a list of parts in its place, or the JSON that it would hold.
type chatText string

func (t *chatText) UnmarshalJSON(data []byte) error {
	var parts []chatPart
	switch {
	case json.Unmarshal(data, (*string)(t)) == nil:
	case json.Unmarshal(data, &parts) == nil:
		for _, part := range parts {
			*t += chatText(part.Text)
		}
	default:
		*t = chatText(data)
	}
	return nil
}

type chatError struct {
	Message string `json:"message"`
	Details []struct {
		RetryDelay string `json:"retryDelay"`
	} `json:"details"`
}

// refusal is a provider's answer that it will not, or cannot now, answer.
type refusal struct {
	status  int
	message string
	wait    time.Duration
}

func (r *refusal) Error() string { return fmt.Sprintf("HTTP %d: %s", r.status, r.message) }

func (r *refusal) isPassing() bool {
	return r.status == http.StatusRequestTimeout || r.status == http.StatusConflict || r.status == http.StatusTooManyRequests || r.status >= http.StatusInternalServerError
}

// isOfForm reports a model that has no structured output, as many of Groq's and of self-hosted ones have not.
func (r *refusal) isOfForm() bool {
	message := strings.ToLower(r.message)
	return (r.status == http.StatusBadRequest || r.status == http.StatusUnprocessableEntity) &&
		(strings.Contains(message, "response_format") || strings.Contains(message, "schema") || strings.Contains(message, "tool"))
}

// parseReply knows each provider's errors. Gemini wraps its own in a list and has the time to wait in the body;
// OpenRouter reports with status 200 one that came once the model had started.
func parseReply(response *http.Response, body []byte) (*chatReply, *refusal) {
	var reply chatReply
	_ = json.Unmarshal(bytes.Trim(body, "[] \r\n"), &reply) // a body of another shape is quoted, or has no choices
	for _, choice := range reply.Choices {
		reply.Error = cmp.Or(reply.Error, choice.Error)
	}
	if reply.Error == nil && response.StatusCode < http.StatusBadRequest {
		return &reply, nil
	}
	said := cmp.Or(reply.Error, &chatError{})
	refused := &refusal{response.StatusCode, cmp.Or(said.Message, string(body)), web.RetryAfter(response.Header)}
	if refused.status < http.StatusBadRequest {
		refused.status = http.StatusBadGateway
	}
	if wait, err := time.ParseDuration(response.Header.Get("Retry-After-Ms") + "ms"); err == nil {
		refused.wait = wait
	}
	for _, detail := range said.Details {
		if wait, err := time.ParseDuration(detail.RetryDelay); err == nil {
			refused.wait = cmp.Or(refused.wait, wait)
		}
	}
	return nil, refused
}
