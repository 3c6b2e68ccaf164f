package reweave

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/internal/watch"
	"github.com/reweave/reweave/internal/yamlfile"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

type (
	// Target is a source to watch: its ID, URLs, Schema, Options, List, Schedule and Sinks. docs/targets.md has each key.
	Target = watch.Target
	// Sink is a File, a Webhook or a NATS subject that gets a target's changes or health events.
	Sink = watch.Sink
	// Feed names what a Sink is sent.
	Feed = watch.Feed
	// Duration is a length of time that may be written as 90d.
	Duration = watch.Duration
	// Run is the outcome of one poll: its Status, Outcome, and how many records were Added, Amended and Removed.
	Run = watch.Run
)

// The kinds of list, for Target.List, and the feeds, for Sink.Send.
const (
	Snapshot   = watch.Snapshot
	Append     = watch.Append
	ChangeFeed = watch.ChangeFeed
	HealthFeed = watch.HealthFeed
)

// LoadTargets reads a targets file. The paths in it count from its own folder.
func LoadTargets(path string) ([]*Target, error) {
	targets, err := watch.Load(path)
	return targets, invalid(err)
}

// ParseUntrustedTarget reads one target's keys, in JSON or YAML, as they come from a client of a server. With no id,
// it is taken from the key id.
func ParseUntrustedTarget(id string, data []byte) (*Target, error) {
	t, err := watch.ParseUntrusted(id, data)
	return t, invalid(err)
}

// watching runs work with a watcher on the engine's database.
func watching[T any](ctx context.Context, e *Engine, work func(*watch.Watcher) (T, error)) (T, error) {
	state, err := e.state(ctx)
	if err != nil {
		return *new(T), err
	}
	return work(e.watcher(state))
}

func (e *Engine) withWatcher(ctx context.Context, work func(*watch.Watcher) error) error {
	_, err := watching(ctx, e, func(w *watch.Watcher) (struct{}, error) { return struct{}{}, work(w) })
	return err
}

func (e *Engine) watcher(state *state) *watch.Watcher {
	return &watch.Watcher{Store: state.store, Web: e.web, Read: e.readTarget, Now: e.now, KeepPages: e.options.KeepPages}
}

func (e *Engine) readTarget(ctx context.Context, r watch.Reading) iter.Seq2[PageResult, error] {
	request := Request{
		Source: Source{Location: r.URL, Untrusted: r.Target.Untrusted}, Schema: r.Target.Schema, Options: r.Target.Options,
		Enrich: r.Target.Enrich, Seen: r.Seen, Scheduled: r.Scheduled, mask: r.Mask,
		Crawl: r.Target.CrawlOptions, target: r.Target,
	}
	if e.models == nil { // the learner then reads what the target would have a model read
		if request.Options.Strategy == source.PerDocument {
			request.Schema.MultiRow = new(false)
		}
		request.Options.Strategy = ""
	}
	if r.Target.Untrusted {
		ctx = e.WithSession(ctx)
	}
	if r.Archive != nil {
		return e.readArchived(ctx, request, r.Archive)
	}
	return e.ExtractPages(ctx, request)
}

// pageReader makes a result of one page.
type pageReader = func(context.Context, loop.Job) (*record.Result, error)

// masking keeps secrets out of the addresses that read stores with recipes and reviews. The host stays, as it names the site.
func masking(mask func(string) string, read pageReader) pageReader {
	masked := func(address string) string {
		parts := strings.SplitN(address, "/", 4)
		if len(parts) == 4 && parts[0] != "file:" {
			parts[3] = mask(parts[3])
		}
		return strings.Join(parts, "/")
	}
	return func(ctx context.Context, job loop.Job) (*record.Result, error) {
		p := *job.Page
		p.URL, p.FinalURL = masked(p.URL), masked(p.FinalURL)
		job.Page, job.Source = &p, masked(job.Source)
		return read(ctx, job)
	}
}

// ValidateTarget names the first thing that keeps this engine from polling a target.
func (e *Engine) ValidateTarget(t *Target) error {
	drivers := append(page.DriverNames(), source.DriverNames()...)
	if _, custom := e.options.Drivers[t.Driver]; t.Driver != "" && !custom && !slices.Contains(drivers, t.Driver) {
		return invalid(fmt.Errorf("target %q: unknown driver_backend %q%s", t.ID, t.Driver, yamlfile.Hint(t.Driver, drivers)))
	}
	return invalid(t.Validate())
}

// SaveTarget stores a target and schedules it. One that is saved already is replaced, and keeps its records and changes.
func (e *Engine) SaveTarget(ctx context.Context, t *Target) error {
	_, err := e.saveTargets(ctx, []*Target{t}, true)
	return err
}

// AddTargets saves the targets whose ids are not saved yet, and returns how many those were. It overwrites none.
func (e *Engine) AddTargets(ctx context.Context, targets ...*Target) (int, error) {
	return e.saveTargets(ctx, targets, false)
}

func (e *Engine) saveTargets(ctx context.Context, targets []*Target, replace bool) (int, error) {
	for _, t := range targets {
		if err := e.ValidateTarget(t); err != nil {
			return 0, err
		}
	}
	return watching(ctx, e, func(w *watch.Watcher) (int, error) { return w.Save(ctx, targets, replace) })
}

// Targets returns the targets that have been saved or polled, by id. Show a client only their Redacted copies.
func (e *Engine) Targets(ctx context.Context) ([]*Target, error) {
	return watching(ctx, e, func(w *watch.Watcher) ([]*Target, error) { return w.Targets(ctx) })
}

// Target returns the target with that id, or ErrNotFound.
func (e *Engine) Target(ctx context.Context, id string) (*Target, error) {
	return watching(ctx, e, func(w *watch.Watcher) (*Target, error) { return w.Target(ctx, id) })
}

// RemoveTarget deletes a target with its records, changes and archived pages.
func (e *Engine) RemoveTarget(ctx context.Context, id string) error {
	return e.withWatcher(ctx, func(w *watch.Watcher) error { return errors.Join(w.Remove(ctx, id), e.removeCrawls(ctx, id, "")) })
}

// PauseTarget takes a target off the schedule, or puts it on.
func (e *Engine) PauseTarget(ctx context.Context, id string, paused bool) error {
	return e.withWatcher(ctx, func(w *watch.Watcher) error { return w.Pause(ctx, id, paused) })
}

// Poll polls a target now, as it is given, and sends its sinks what they are owed. It leaves a definition that is
// saved under the same id alone. A source's troubles are in the run's Status, not in the error.
func (e *Engine) Poll(ctx context.Context, t *Target) (*Run, error) {
	if err := e.ValidateTarget(t); err != nil {
		return nil, err
	}
	return watching(ctx, e, func(w *watch.Watcher) (*Run, error) { return w.Poll(ctx, t) })
}

// PollAll polls targets, several hosts at a time, and gives the runs in the order of the targets.
func (e *Engine) PollAll(ctx context.Context, targets []*Target) iter.Seq2[*Run, error] {
	return inOrder(ctx, e, slices.Values(targets), func(t *Target) Source { return At(t.FirstURL()) }, e.Poll)
}
