package watch

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/reweave/reweave/internal/crawl"
	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/internal/yamlfile"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/schema"
)

// Target is a source to watch. Its tags are the keys of a targets file, and its JSON is what the store keeps.
type Target struct {
	ID          string `json:"id,omitempty" yaml:"-"`
	Description string `json:"description,omitempty" yaml:"description,omitempty"`
	// URLs are addresses, or paths of files. Their records make one list.
	URLs           []string `json:"url" yaml:"url"`
	schema.Schema  `yaml:",inline"`
	source.Options `yaml:",inline"`
	CrawlOptions   `yaml:",inline"`
	// List says whether a record that leaves the pages is removed.
	List List `json:"list,omitempty" yaml:"list,omitempty"`
	// Schedule is a length of time, a cron line, or "never". Empty is daily.
	Schedule string `json:"schedule,omitempty" yaml:"schedule,omitempty"`
	// Paused keeps it off the schedule. It can still be polled.
	Paused bool `json:"paused,omitempty" yaml:"paused,omitempty"`
	// Enrich adds a model's notes on the first page to each run.
	Enrich bool `json:"enrich,omitempty" yaml:"enrich,omitempty"`
	// StaleAfter is how long it may be quiet. Zero learns that from its changes.
	StaleAfter Duration `json:"stale_after,omitempty" yaml:"stale_after,omitempty"`
	// KeepPages is how long archived pages are kept. Zero is the engine's setting.
	KeepPages Duration `json:"keep_pages,omitempty" yaml:"keep_pages,omitempty"`
	Sinks     []Sink   `json:"sinks,omitempty" yaml:"sinks,omitempty"`
	// Untrusted says that the target comes from someone else, such as a client of a server. It may then use no
	// private host, no file and no variable.
	Untrusted bool `json:"-" yaml:"-"`
}

// CrawlOptions make a target of a site's many pages. Its URLs are then where the crawl starts.
type CrawlOptions = crawl.Options

// List is the kind of list that a target's pages show.
type List string

// The kinds of list.
const (
	Snapshot List = "snapshot" // the pages show every record, so one that leaves them is removed
	Append   List = "append"   // the pages show the latest records, and older ones scroll off
)

// UnmarshalText reads a kind of list in any letter case.
func (l *List) UnmarshalText(text []byte) error {
	*l = List(strings.ToLower(strings.TrimSpace(string(text))))
	return l.validate()
}

func (l List) validate() error {
	if l != "" && l != Snapshot && l != Append {
		return fmt.Errorf("unknown kind of list %q%s", l, yamlfile.Hint(string(l), []string{string(Snapshot), string(Append)}))
	}
	return nil
}

// appends reports whether records outlast the pages. Unless it is told, that is so where the target itself looks
// at only the latest of them.
func (t *Target) appends() bool {
	thisYear := slices.ContainsFunc(t.URLs, func(address string) bool { return strings.Contains(address, "{year}") })
	return t.List == Append || t.List == "" && (thisYear || t.MaxRows > 0 || t.Pages > 1 || t.MaxPages > 0 || t.About != "")
}

const maxIDLength = 200

// Validate names the first thing that keeps the target from being polled. Variables need not be set yet.
func (t *Target) Validate() error {
	if err := t.validate(); err != nil {
		return fmt.Errorf("target %q: %w", t.ID, err)
	}
	return nil
}

func (t *Target) validate() error {
	if t.ID == "" || t.ID != strings.TrimSpace(t.ID) || len(t.ID) > maxIDLength || !utf8.ValidString(t.ID) || strings.ContainsFunc(t.ID, unicode.IsControl) {
		return fmt.Errorf("an id is one line of 1 to %d bytes, with no space around it", maxIDLength)
	}
	if len(t.URLs) == 0 {
		return errors.New("it needs a url")
	}
	if names := t.variables(); t.Untrusted && len(names) > 0 {
		return fmt.Errorf("${%s}: only a targets file may use the server's variables", names[0])
	}
	for i, address := range t.URLs {
		if slices.Contains(t.URLs[:i], address) {
			return fmt.Errorf("%s is given twice", web.Redact(address))
		}
		if err := t.validateURL(address); err != nil {
			return err
		}
	}
	for _, address := range t.Sitemaps {
		if err := t.validateURL(address); err != nil {
			return err
		}
	}
	for i, sink := range t.Sinks {
		if err := sink.validate(t.Untrusted); err != nil {
			return fmt.Errorf("sink %d: %w", i+1, err)
		}
	}
	_, err := ParseSchedule(t.Schedule)
	return cmp.Or(err, t.List.validate(), t.CrawlOptions.Validate())
}

func (t *Target) validateURL(address string) error {
	scheme, _, _ := strings.Cut(strings.ToLower(address), "://")
	switch {
	case strings.TrimSpace(address) == "":
		return errors.New("a url is empty")
	case t.Untrusted && scheme != "http" && scheme != "https":
		return fmt.Errorf("%q is not an http:// or https:// URL", web.Redact(address))
	case (scheme == "http" || scheme == "https") && !strings.Contains(address, "{"):
		if parsed, err := url.Parse(strings.TrimSpace(address)); err != nil || parsed.Hostname() == "" {
			return fmt.Errorf("%q is not a URL", web.Redact(address))
		}
	}
	job := source.Job{Request: page.Request{URL: address}, Options: t.Options, Schema: t.Typed(), Now: time.Now()}
	return cmp.Or(t.Schema.Validate(), job.Validate())
}
