package cli

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

// extractFlags are the flags of extract that are not the engine's.
type extractFlags struct {
	schema         schemaFlags
	output         outputFlags
	crawl          crawlFlags
	save           saveFlags
	source         reweave.SourceOptions
	rendering      reweave.Source
	input, recipe  string
	explain, quiet bool
	enrich         bool
}

func (a *app) extractCommand() *cobra.Command {
	var f extractFlags
	cmd := &cobra.Command{
		Use:   "extract SOURCE...",
		Short: "Get typed records from pages and documents",
		Long: `Get typed records from URLs, files, or - for standard input. The first page of a template is
learned; later ones are replayed, verified, and repaired where the site has changed.

Types: string (the default), int, float, bool, date, url, strings.
Exit codes: 0 validated, 1 failed, 2 bad usage, 3 needs review, 4 blocked.`,
		Example: `  # by the fields' names
  reweave extract https://example.org/notices -f employer -f city -f workers:int

  # by one example, as it stands on the page
  reweave extract https://example.org/notices -f "employer=Akron Tool Works" -f workers:int=40

  # the page's main table, whatever it holds
  reweave extract https://example.org/notices -o notices.csv

  # many pages, with a status for each
  reweave extract --input urls.txt --schema product.yaml --format json

  # a whole site, and on the next run only what changed
  reweave extract --sitemap https://example.org/sitemap.xml -f name -f price:float`,
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
			return a.extract(cmd, args, engine, &f)
		}),
	}
	cmd.Flags().SortFlags = false
	f.schema.add(cmd)
	cmd.Flags().StringVar(&f.recipe, "recipe", "", "replay this recipe `file`, reweave's or Crawl4AI's, and learn nothing")
	cmd.Flags().StringVar(&f.input, "input", "", "read more sources from this `file`, one a line")
	addSourceFlags(cmd, &f.source)
	f.crawl.add(cmd)
	a.addBrowserFlags(cmd, &f.rendering)
	f.output.add(cmd)
	f.save.add(cmd)
	cmd.Flags().BoolVar(&f.explain, "explain", false, "add each value's place in the page")
	cmd.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "speak only of pages that are not validated")
	a.addModelFlags(cmd)
	addStrategyFlag(cmd, &f.source)
	cmd.Flags().BoolVar(&f.enrich, "enrich", false, "add the model's notes on each page, apart from its records")
	a.addFetchFlags(cmd)
	return cmd
}

func (a *app) extract(cmd *cobra.Command, args []string, engine *reweave.Engine, f *extractFlags) error {
	template, err := f.request(cmd)
	if err != nil {
		return err
	}
	format, err := f.format(cmd)
	if err != nil {
		return err
	}
	if f.crawl.Crawls() {
		return a.crawlExtract(cmd, args, engine, f, template, format)
	}
	if err := f.crawl.check(cmd); err != nil {
		return err
	}
	places, err := locations(cmd, args, f.input)
	if err != nil {
		return err
	}
	if f.output.toFile() && slices.ContainsFunc(append(places, f.input, f.schema.file, f.recipe), isSameFile(f.output.path)) {
		return fmt.Errorf("-o %s would overwrite an input", f.output.path)
	}
	if err := f.save.prepare(template, places, a.options.HTTP); err != nil {
		return err
	}
	var piped reweave.Source
	if slices.Contains(places, stdinName) {
		if piped, err = sourceAt(cmd, engine, stdinName); err != nil {
			return err
		}
	}
	requests := func(yield func(reweave.Request) bool) {
		for _, location := range places {
			request := template
			if request.Location = location; location == stdinName {
				request.Location, request.Content = "", piped.Content
			}
			if !yield(request) {
				return
			}
		}
	}

	out, err := f.output.open(cmd, format, template.Schema.Fields)
	if err != nil {
		return err
	}
	defer out.Discard()
	report := newReport(cmd.ErrOrStderr(), len(places), format, f.quiet)
	defer report.stop()
	results := engine.ExtractAll(cmd.Context(), requests)
	if len(places) == 1 {
		results = pagesOf(cmd.Context(), engine, slices.Collect(requests)[0])
	}
	if err := a.deliver(f.save.observing(results), out, report, &f.output); err != nil {
		return err
	}
	return f.save.finish(cmd, a.code == 0)
}

// deliver writes results as they come. What was read before an error or an interrupt is kept.
func (a *app) deliver(results iter.Seq2[*record.Result, error], out *sink.Writer, report *report, output *outputFlags) error {
	var stopped error
	sharesScreen := !output.toFile() && isTerminal(os.Stdout)
	for result, err := range results {
		if errors.Is(err, reweave.ErrInvalid) && report.total > 1 {
			report.skip(err)
			a.exitWith(exitUsage)
			continue
		}
		if stopped = err; err != nil {
			break
		}
		a.exitWith(codeOf(result.Status))
		report.page(result)
		if sharesScreen {
			err = report.aside(func() error { return out.Write(result) })
		} else {
			err = out.Write(result)
		}
		if err != nil {
			return err
		}
	}
	report.stop()
	if report.done == 0 {
		return stopped
	}
	if output.toFile() && out.Count() == 0 && report.statuses[record.Validated] == 0 && report.format != sink.JSON {
		say(report.out, "%s was not written: no page was validated", output.path)
		return stopped
	}
	if err := out.Close(); err != nil {
		return err
	}
	report.summarize()
	return stopped
}

// request returns what every source is asked for.
func (f *extractFlags) request(cmd *cobra.Command) (request reweave.Request, err error) {
	request.Source = f.rendering
	request.Explain, request.Enrich, request.Options = f.explain, f.enrich, f.source
	if request.Schema, err = f.schema.schema(cmd); err != nil || f.recipe == "" {
		return request, err
	}
	data, err := os.ReadFile(f.recipe)
	if err != nil {
		return request, fmt.Errorf("--recipe: %w", err)
	}
	if request.Recipe, err = recipe.Parse(data); err != nil {
		return request, fmt.Errorf("%s: %w", f.recipe, err)
	}
	return request, nil
}

func (f *extractFlags) format(cmd *cobra.Command) (sink.Format, error) {
	usual := sink.JSONL
	if isTerminal(cmd.OutOrStdout()) {
		usual = sink.Table
	} else if f.explain {
		usual = sink.JSON
	}
	return f.output.choose(cmd, usual)
}

func isSameFile(path string) func(other string) bool {
	info, err := os.Stat(path)
	return func(other string) bool {
		if err != nil {
			return false
		}
		otherInfo, err := os.Stat(other)
		return err == nil && os.SameFile(info, otherInfo)
	}
}
