package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/record"
)

const (
	// maxReplyTokens leaves a reasoning model room to think, which counts against it too.
	maxReplyTokens = 8192
	maxReplyBytes  = 4 << 20
	retries        = 2
)

// call sends a question, and returns the text of the reply.
func (s *Session) call(parent context.Context, e *endpoint, q Question, schema []byte) (string, error) {
	if err := e.resting(); err != nil {
		return "", err
	}
	limit := s.client.options.Timeout
	ctx, stop := context.WithTimeoutCause(parent, limit, fmt.Errorf("no reply in %s; raise --model-timeout", limit))
	defer stop()
	form := e.form
	if e.plain.Load() {
		form = byPrompt
	}
	completion, err := s.send(ctx, e, e.request(q, schema, form))
	if form != byPrompt && refusesForm(err) {
		e.plain.Store(true)
		completion, err = s.send(ctx, e, e.request(q, schema, byPrompt))
	}
	if err == nil && len(completion.Choices) == 0 {
		err = errors.New("the reply is not a chat completion; check --model-url")
	}
	if err != nil {
		failure := e.explain(err)
		if status := statusOf(err); parent.Err() == nil && !errors.Is(err, ErrBudget) && status != http.StatusBadRequest && status != http.StatusRequestEntityTooLarge {
			e.rest(failure)
		}
		return "", failure
	}
	s.count(func(u *Usage) {
		u.Tokens.Add(record.Tokens{Input: int(completion.Usage.PromptTokens), Output: int(completion.Usage.CompletionTokens)})
	})
	switch choice := completion.Choices[0]; {
	case choice.FinishReason == "length":
		return cutOff, nil
	case len(choice.Message.ToolCalls) > 0:
		return e.redact(choice.Message.ToolCalls[0].Function.Arguments), nil
	default:
		return e.redact(choice.Message.Content), nil
	}
}

func (e *endpoint) request(q Question, schema []byte, form form) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: e.model}
	switch form {
	case bySchema:
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: q.Name, Strict: openai.Bool(true), Schema: json.RawMessage(schema)},
		}
	case byTool:
		tool := shared.FunctionDefinitionParam{Name: q.Name}
		_ = json.Unmarshal(schema, &tool.Parameters) // it has just been encoded
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(tool))
		params.ToolChoice = openai.ToolChoiceOptionFunctionToolChoice(openai.ChatCompletionNamedToolChoiceFunctionParam{Name: q.Name})
	case byPrompt:
		q.Instructions += "\nReply with one JSON object of this schema, and nothing else: " + string(schema)
	}
	question := openai.UserMessage(q.Text)
	if len(q.Images) > 0 {
		parts := []openai.ChatCompletionContentPartUnionParam{openai.TextContentPart(q.Text)}
		for _, png := range q.Images { // inline, since Ollama fetches no URL
			parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: "data:image/png;base64," + base64.StdEncoding.EncodeToString(png)}))
		}
		question = openai.UserMessage(parts)
	}
	params.Messages = append(params.Messages, openai.SystemMessage(q.Instructions), question)
	if e.completionTokens {
		params.MaxCompletionTokens = openai.Int(maxReplyTokens)
	} else {
		params.MaxTokens = openai.Int(maxReplyTokens)
	}
	if !e.ownTemperature {
		params.Temperature = openai.Float(0)
	}
	return params
}

// send lets the SDK retry, and wait as Retry-After says. Each try is a call against the budget.
func (s *Session) send(ctx context.Context, e *endpoint, params openai.ChatCompletionNewParams) (*openai.ChatCompletion, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// The SDK's whole client would read OPENAI_* variables, and send them to whichever provider this is.
	service := openai.NewChatCompletionService(
		option.WithBaseURL(e.url), option.WithAPIKey(e.key), option.WithMaxRetries(retries),
		option.WithMaxRetryDelay(s.client.options.Timeout/2),
		option.WithMiddleware(func(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
			if err := s.client.budget.spend(); err != nil {
				cancel(err)
				return nil, err
			}
			s.count(func(u *Usage) { u.Calls++ })
			response, err := next(request)
			if err != nil {
				return nil, err
			}
			return normalize(response)
		}))
	completion, err := service.New(ctx, params)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return cmp.Or(completion, &openai.ChatCompletion{}), nil
}

// fault is an error as the providers report one.
type fault struct {
	Message string `json:"message"`
	Details []struct {
		RetryDelay string `json:"retryDelay"`
	} `json:"details,omitempty"`
}

// normalize gives each provider's errors OpenAI's shape. Gemini wraps its own in a list and has the time to wait in
// the body; OpenRouter reports with status 200 one that came once the model had started.
func normalize(response *http.Response) (*http.Response, error) {
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return nil, err
	}
	type faulty struct {
		Error *fault `json:"error"`
	}
	var reply struct {
		faulty
		Choices []faulty `json:"choices"`
	}
	_ = json.Unmarshal(bytes.Trim(body, "[] \r\n"), &reply) // a body of another shape is quoted below
	for _, choice := range reply.Choices {
		reply.Error = cmp.Or(reply.Error, choice.Error)
	}
	if reply.Error != nil || response.StatusCode >= http.StatusBadRequest {
		found := cmp.Or(reply.Error, &fault{})
		if response.StatusCode < http.StatusBadRequest {
			response.StatusCode = http.StatusBadGateway
		}
		for _, detail := range found.Details {
			if detail.RetryDelay != "" && response.Header.Get("Retry-After") == "" {
				response.Header.Set("Retry-After", strings.TrimSuffix(detail.RetryDelay, "s"))
			}
		}
		body, _ = json.Marshal(faulty{&fault{Message: cmp.Or(found.Message, string(body))}}) // a string always marshals
	}
	normal := *response
	normal.Body = io.NopCloser(bytes.NewReader(body))
	return &normal, nil
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		return refusal.StatusCode
	}
	return 0
}

// refusesForm reports a model that has no structured output, as many of Groq's and of self-hosted ones have not.
func refusesForm(err error) bool {
	refusal, ok := errors.AsType[*openai.Error](err)
	if !ok || refusal.StatusCode != http.StatusBadRequest && refusal.StatusCode != http.StatusUnprocessableEntity {
		return false
	}
	message := strings.ToLower(refusal.Message)
	return strings.Contains(message, "response_format") || strings.Contains(message, "schema") || strings.Contains(message, "tool")
}

// explain words an error for the user, with no key or address in it.
func (e *endpoint) explain(err error) error {
	if errors.Is(err, ErrBudget) {
		return err
	}
	text := err.Error()
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		text = fmt.Sprintf("HTTP %d: %s", refusal.StatusCode, refusal.Message)
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		text = failure.Err.Error()
	}
	return errors.New(tree.Shorten(tree.Collapse(e.redact(text)), 300))
}

func (e *endpoint) redact(text string) string {
	const shortestSecret = 8 // below it a key is a stand-in, such as "ollama"
	if len(e.key) < shortestSecret {
		return text
	}
	return strings.ReplaceAll(text, e.key, "[key]")
}
