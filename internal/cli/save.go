package cli

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/watch"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/record"
)

// saveFlags make a target of an extraction that worked.
type saveFlags struct {
	id, path string
	target   *reweave.Target
}

func (f *saveFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.id, "save-as", "", "if it works, add it to the targets file under this `id`")
	cmd.Flags().StringVar(&f.path, "targets", "targets.yaml", "the `file` for --save-as")
}

// prepare makes the target, and refuses before anything is fetched if it could not be saved.
func (f *saveFlags) prepare(request reweave.Request, places []string, options reweave.HTTPOptions) error {
	switch {
	case f.id == "":
		return nil
	case slices.Contains(places, stdinName):
		return errors.New("--save-as needs a URL or a file: standard input cannot be polled")
	case slices.ContainsFunc(request.Crawl.Sitemaps, func(address string) bool { return web.Redact(address) != address }):
		return errors.New("--save-as does not save a sitemap's password; give it with --header")
	case request.Recipe != nil:
		return errors.New("--save-as learns its own recipe; leave out --recipe, after reweave recipes import if you want that one")
	}
	t := &reweave.Target{ID: f.id, URLs: places, Schema: request.Schema.Typed(), Options: request.Options, CrawlOptions: request.Crawl, Enrich: request.Enrich}
	render := request.Render
	t.Driver, t.Steps, t.WaitFor, t.Scroll, t.LoadMore = cmp.Or(t.Driver, request.Driver), render.Steps, render.WaitFor, render.Scroll, render.LoadMore
	t.TimeoutSeconds, t.Headers = options.Timeout.Seconds(), map[string]string{}
	for name, values := range options.Header {
		t.Headers[name] = strings.Join(values, ", ")
	}
	f.target = t
	return watch.CanAppend(f.path, t)
}

// observing passes results on, and gives a target with no fields those that were discovered.
func (f *saveFlags) observing(results iter.Seq2[*record.Result, error]) iter.Seq2[*record.Result, error] {
	return func(yield func(*record.Result, error) bool) {
		for result, err := range results {
			if f.target != nil && len(f.target.Fields) == 0 && err == nil && result.Status == record.Validated {
				f.target.Fields = result.Fields
			}
			if !yield(result, err) {
				return
			}
		}
	}
}

// finish saves the target, if every page was validated.
func (f *saveFlags) finish(cmd *cobra.Command, validated bool) error {
	w := cmd.ErrOrStderr()
	if f.target == nil {
		return nil
	}
	if !validated {
		say(w, "%s was not saved: not every page was validated", f.id)
		return nil
	}
	variables, err := watch.AppendTo(f.path, f.target)
	if err != nil {
		return err
	}
	say(w, "saved %s in %s; poll it with: reweave run %s", f.id, f.path, f.path)
	for _, name := range variables {
		say(w, "  credentials are not saved: set %s, in the environment or in .env", name)
	}
	for _, name := range []string{"cookies", "proxy", "ca-file", "user-agent", "allow-hosts", "ignore-robots", "model", "db"} {
		if cmd.Flags().Changed(name) {
			say(w, "  --%s is not part of a target: give it to run too", name)
		}
	}
	return nil
}
