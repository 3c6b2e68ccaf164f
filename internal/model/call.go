package model

import (
	"bytes"
	"cmp"
	"context"

	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/record"
)

const (
	maxReplyBytes = 4 << 20
	retries       = 2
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
	if refused, ok := errors.AsType[*refusal](err); ok && form != byPrompt && refused.isOfForm() {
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
		return e.redact(string(choice.Message.ToolCalls[0].Function.Arguments)), nil
	default:
		return e.redact(string(choice.Message.Content)), nil
	}
}

// send tries again after a passing failure, and waits as the provider says. Each try is a call against the budget.
func (s *Session) send(ctx context.Context, e *endpoint, request chatRequest) (*chatReply, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	pauses := backoff.NewExponentialBackOff()
	for try := 0; ; try++ {
		if err := s.client.budget.spend(); err != nil {
			return nil, err
		}
		s.count(func(u *Usage) { u.Calls++ })
		reply, err := e.post(ctx, body)
		if err == nil {
			return reply, nil
		}
		pause, passing := pauses.NextBackOff(), true
		if refused, ok := errors.AsType[*refusal](err); ok {
			pause, passing = cmp.Or(refused.wait, pause), refused.isPassing() && refused.wait <= s.client.options.Timeout/2
		}
		if !passing || try == retries {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (e *endpoint) post(ctx context.Context, body []byte) (*chatReply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.chatURL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {web.Agent}}
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes)); err != nil {
		return nil, err
	}
	reply, refused := parseReply(response, body)
	if refused != nil {
		return nil, refused
	}
	return reply, nil
}

func statusOf(err error) int {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status
	}
	return 0
}

// explain words an error for the user, with no key or address in it.
func (e *endpoint) explain(err error) error {
	if errors.Is(err, ErrBudget) {
		return err
	}
	text := err.Error()
	if failure, ok := errors.AsType[*url.Error](err); ok {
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
