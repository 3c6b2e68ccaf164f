package watch

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// variable matches ${NAME}, and $${NAME}, which stands for that very text.
var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?\$\{[A-Za-z_]\w*\}`) })

// rewritten returns a copy of the target, with change applied to each text that may hold a variable. A script is
// not one: ${x} is JavaScript's own.
func (t Target) rewritten(change func(string) string) *Target {
	t.URLs, t.Form, t.Headers = mapped(t.URLs, change), mapped(t.Form, change), mappedValues(t.Headers, change)
	t.Body, t.Sitemaps = change(t.Body), mapped(t.Sitemaps, change)
	t.Steps = mapped(t.Steps, func(step page.Step) page.Step {
		if step.Action == page.Fill {
			step.Value = change(step.Value)
		}
		return step
	})
	t.Sinks = mapped(t.Sinks, func(s Sink) Sink { return s.rewritten(change) })
	return &t
}

func (s Sink) rewritten(change func(string) string) Sink {
	for _, text := range []*string{&s.File, &s.Webhook, &s.Secret, &s.NATS, &s.Subject, &s.Credentials} {
		*text = change(*text)
	}
	s.Headers = mappedValues(s.Headers, change)
	return s
}

func mapped[T, U any](items []T, change func(T) U) []U {
	if items == nil {
		return nil
	}
	changed := make([]U, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

func mappedValues(table map[string]string, change func(string) string) map[string]string {
	table = maps.Clone(table)
	for key, value := range table {
		table[key] = change(value)
	}
	return table
}

// variables lists the names that the target uses.
func (t *Target) variables() (names []string) {
	t.rewritten(func(text string) string {
		for _, use := range variable().FindAllString(text, -1) {
			if !strings.HasPrefix(use, "$$") {
				names = append(names, strings.Trim(use, "${}"))
			}
		}
		return text
	})
	return names
}

// CheckVariables names the first variable that the target uses and the environment lacks.
func (t *Target) CheckVariables() error {
	var filled secrets
	t.rewritten(filled.fill)
	return filled.err
}

// FirstURL returns the address that a poll starts with, with its variables filled in.
func (t *Target) FirstURL() string {
	if len(t.URLs) == 0 || t.Untrusted {
		return cmp.Or(t.URLs...)
	}
	return new(secrets).fill(t.URLs[0])
}

// secrets fills in variables, and keeps their values out of what is stored or shown.
type secrets struct {
	// masks are pairs of a value and what stands for it.
	masks []string
	err   error
}

// shortestSecret leaves values such as a year or a state's code alone, which turn up by chance.
const shortestSecret = 6

func (s *secrets) fill(text string) string {
	return variable().ReplaceAllStringFunc(text, func(use string) string {
		if strings.HasPrefix(use, "$$") {
			return use[1:]
		}
		value := os.Getenv(strings.Trim(use, "${}"))
		if value == "" {
			s.err = cmp.Or(s.err, fmt.Errorf("%s is not set, in the environment or in .env", use))
		}
		secret := value
		if strings.Contains(value, "://") { // a site's address is no secret, but its query may be
			_, secret, _ = strings.Cut(value, "?")
		}
		if len(secret) >= shortestSecret && !slices.Contains(s.masks, secret) {
			s.masks = append(s.masks, url.QueryEscape(secret), use, secret, use)
		}
		return value
	})
}

func (s *secrets) mask(text string) string {
	if len(s.masks) == 0 {
		return text
	}
	return strings.NewReplacer(s.masks...).Replace(text)
}

func (s *secrets) unmask(text string) string {
	reversed := slices.Clone(s.masks)
	slices.Reverse(reversed)
	return strings.NewReplacer(reversed...).Replace(text)
}

// Redacted returns a copy to show, without the passwords, headers and webhook addresses that were written out.
func (t Target) Redacted() *Target {
	hide := func(text string) string {
		if text == "" || variable().FindString(text) == text {
			return text
		}
		return "***"
	}
	t.Sitemaps = mapped(t.Sitemaps, web.Redact)
	t.URLs, t.Headers = mapped(t.URLs, web.Redact), mappedValues(t.Headers, hide)
	t.Sinks = mapped(t.Sinks, func(s Sink) Sink {
		s.Secret, s.Headers = hide(s.Secret), mappedValues(s.Headers, hide)
		if s.Webhook != "" {
			s.Webhook = s.String()
		} else if s.NATS != "" {
			s.NATS = s.String()
		}
		return s
	})
	return &t
}
