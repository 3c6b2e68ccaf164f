// Package model asks a language model, through any service that speaks OpenAI's Chat Completions. Each question has
// a typed answer, is paid for once, and counts against a budget. No answer is trusted: the callers check it.
package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// The defaults.
const (
	DefaultMaxCalls = 100
	DefaultTimeout  = 90 * time.Second
)

// Role is a job that may have a model of its own.
type Role int

// The roles.
const (
	Proposer Role = iota
	Judge
	Vision
)

// Options name the models, each as provider/name.
type Options struct {
	// Model has every role that names no other.
	Model, Propose, Judge, Vision string
	// URL and Key replace the usual ones of Model's provider.
	URL, Key string
	// JudgeAlways has every new recipe confirmed, and not only those in doubt.
	JudgeAlways bool
	// MaxCalls is how many requests may be sent in any 24 hours. Below zero it is none.
	MaxCalls int
	// Timeout limits one question, with its retries.
	Timeout time.Duration
	// Getenv, if it is set, gives the providers' usual variables.
	Getenv func(string) string
}

// Client holds the models and their budget. It is safe for concurrent use.
type Client struct {
	options Options
	roles   [Vision + 1]*endpoint
	budget  *budget
	// asking has those who put one question at once share its answer.
	asking singleflight.Group
}

// New returns a Client, or nil where no model is named. It makes no connection.
func New(options Options) (*Client, error) {
	if options.Model == "" {
		if options.Propose != "" || options.Judge != "" || options.Vision != "" || options.JudgeAlways {
			return nil, errors.New("a judge or a role's model needs --model too")
		}
		return nil, nil
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	c := &Client{options: options, budget: &budget{limit: max(0, cmp.Or(options.MaxCalls, DefaultMaxCalls))}}
	byName := map[string]*endpoint{}
	for role, name := range []string{Proposer: options.Propose, Judge: options.Judge, Vision: options.Vision} {
		if name = cmp.Or(name, options.Model); byName[name] == nil {
			var err error
			if byName[name], err = options.endpoint(name); err != nil {
				return nil, err
			}
		}
		c.roles[role] = byName[name]
	}
	return c, nil
}

// Hosted returns a Client for someone who is not the operator: with their key alone, at a provider's public address.
func Hosted(name, key string) (*Client, error) {
	if p, _ := split(strings.TrimSpace(name)); p.url == "" || p.keyless {
		return nil, fmt.Errorf("model %.80q: write provider/name, with a hosted provider", name)
	}
	return New(Options{Model: name, Key: key})
}

// budgetWindow makes the budget a run's limit on the command line, and a day's in a server.
const budgetWindow = 24 * time.Hour

// ErrBudget says that a question was not sent.
var ErrBudget = errors.New("the budget of model calls is spent")

type budget struct {
	limit int
	mu    sync.Mutex
	spent []time.Time
}

func (b *budget) spend() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent = slices.DeleteFunc(b.spent, func(at time.Time) bool { return time.Since(at) > budgetWindow })
	if len(b.spent) >= b.limit {
		return fmt.Errorf("%w (%d); raise --max-model-calls", ErrBudget, b.limit)
	}
	b.spent = append(b.spent, time.Now())
	return nil
}
