package watch

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/internal/yamlfile"
)

// Sink is somewhere that a target's news goes. Exactly one of File, Webhook and NATS is set.
type Sink struct {
	// File is a .jsonl that gains each message, or a .csv, .xlsx or .parquet that holds the current records.
	File string `json:"file,omitempty" yaml:"file,omitempty"`

	Webhook string            `json:"webhook,omitempty" yaml:"webhook,omitempty"`
	Secret  string            `json:"secret,omitempty"  yaml:"secret,omitempty"`
	Headers map[string]string `json:"headers,omitempty" yaml:"headers,omitempty"`
	// Batch, if it is set, posts arrays of up to that many messages.
	Batch int `json:"batch,omitempty" yaml:"batch,omitempty"`

	NATS string `json:"nats,omitempty" yaml:"nats,omitempty"`
	// Subject is reweave.ID.FEED unless it is set.
	Subject string `json:"subject,omitempty" yaml:"subject,omitempty"`
	// Credentials is the path of a NATS .creds file.
	Credentials string `json:"credentials,omitempty" yaml:"credentials,omitempty"`

	// Send lists the feeds that it gets. Empty is the changes.
	Send []Feed `json:"send,omitempty" yaml:"send,omitempty"`
}

// Feed is one of a target's numbered series of messages.
type Feed string

// The feeds.
const (
	ChangeFeed Feed = "changes"
	HealthFeed Feed = "health"
)

// UnmarshalText reads a feed's name in any letter case.
func (f *Feed) UnmarshalText(text []byte) error {
	*f = Feed(strings.ToLower(strings.TrimSpace(string(text))))
	return f.validate()
}

func (f Feed) validate() error {
	if f != ChangeFeed && f != HealthFeed {
		return fmt.Errorf("unknown feed %q%s", f, yamlfile.Hint(string(f), []string{string(ChangeFeed), string(HealthFeed)}))
	}
	return nil
}

func (s *Sink) feeds() []Feed {
	if len(s.Send) == 0 {
		return []Feed{ChangeFeed}
	}
	return slices.Compact(slices.Sorted(slices.Values(s.Send)))
}

func (s *Sink) validate(untrusted bool) error {
	for _, feed := range s.Send {
		if err := feed.validate(); err != nil {
			return err
		}
	}
	places := slices.DeleteFunc([]string{s.File, s.Webhook, s.NATS}, func(place string) bool { return place == "" })
	switch {
	case len(places) != 1:
		return errors.New("give one of file, webhook and nats")
	case untrusted && (s.File != "" || s.Credentials != ""):
		return errors.New("only a targets file may name the server's files")
	case s.Webhook == "" && (s.Secret != "" || s.Headers != nil || s.Batch != 0):
		return errors.New("secret, headers and batch are for a webhook")
	case s.NATS == "" && (s.Subject != "" || s.Credentials != ""):
		return errors.New("subject and credentials are for nats")
	case s.Batch < 0 || s.Batch > messagesAtOnce:
		return fmt.Errorf("batch is from 1 to %d", messagesAtOnce)
	case strings.ContainsAny(s.Subject, "*>") || strings.ContainsFunc(s.Subject, unicode.IsSpace) || untrusted && strings.HasPrefix(s.Subject, "$"):
		return fmt.Errorf("%q is not a subject to publish to", s.Subject)
	case strings.Contains(places[0], "${"):
		return nil // it is checked again once the variable is filled in
	case s.Webhook != "":
		return validateAddress(s.Webhook, "webhook", "https", "http")
	case s.NATS != "":
		return validateAddress(s.NATS, "nats", "nats", "tls")
	}
	format, err := s.tableFormat()
	if format != "" && slices.Contains(s.Send, HealthFeed) {
		return errors.New("health events need a .jsonl file")
	}
	return err
}

func validateAddress(address, key string, schemes ...string) error {
	if parsed, err := url.Parse(address); err != nil || parsed.Hostname() == "" || !slices.Contains(schemes, parsed.Scheme) {
		return fmt.Errorf("%s must be a URL that starts with %s://", key, strings.Join(schemes, ":// or "))
	}
	return nil
}

// tableFormat returns the format of a file that holds the current records, and nothing for any other sink.
func (s *Sink) tableFormat() (sink.Format, error) {
	switch extension := strings.ToLower(filepath.Ext(s.File)); {
	case s.File == "" || extension == ".jsonl" || extension == ".ndjson":
		return "", nil
	case extension == ".csv" || extension == ".xlsx" || extension == ".parquet":
		return sink.FormatOfPath(s.File)
	}
	return "", errors.New("a file ends in .jsonl, for the changes, or in .csv, .xlsx or .parquet, for the current records")
}

func (s *Sink) holdsTable() bool {
	format, _ := s.tableFormat()
	return format != ""
}

// String names the sink with none of its secrets. A webhook's path is often one.
func (s *Sink) String() string {
	address := s.Webhook + s.NATS
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		return parsed.Scheme + "://" + parsed.Host
	}
	if name := variable().FindString(address); name != "" {
		return name
	}
	return s.File
}

// targetMark stands for the target's id in a file's path or a subject.
const targetMark = "{target}"

// withID fills in targetMark with as much of an id as is safe in a path and in a subject.
func withID(text, id string) string {
	var safe strings.Builder
	for _, r := range id {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' {
			safe.WriteRune(r)
		} else {
			fmt.Fprintf(&safe, "%%%02X", r)
		}
	}
	return strings.ReplaceAll(text, targetMark, safe.String())
}
