package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/crawl"
	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/record"
)

// crawlFlags make extract and read work on many pages of a site.
type crawlFlags struct {
	reweave.CrawlOptions
	sample          int
	resume, workers bool
	emit            string
}

const emitAll, emitChanges = "all", "changes"

func (f *crawlFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Sitemaps, "sitemap", nil, "read the pages of this sitemap, index or feed; a site's front page finds its own (repeatable `URL`)")
	flags.StringArrayVar(&f.Patterns, "crawl", nil, "follow and read the links that fit this `pattern`, such as '/products/*' (repeatable)")
	flags.StringArrayVar(&f.Via, "via", nil, "also follow the links that fit this `pattern`, without reading their pages (repeatable)")
	flags.StringArrayVar(&f.Exclude, "exclude", nil, "never fetch a URL that fits this `pattern` (repeatable)")
	flags.StringVar(&f.About, "about", "", "follow only the links that bear on this `topic`")
	flags.Var(countFlag(0, &f.MaxDepth), "max-depth", "the most links from a source to a page")
	flags.Var(countFlag(0, &f.MaxPages), "max-pages", fmt.Sprintf("the most pages to fetch (default: %d by links, and all of a sitemap)", crawl.DefaultMaxPages))
	flags.Var(countFlag(0, &f.sample), "sample", "try so many pages from all over the site, and say how they did")
	flags.BoolVar(&f.resume, "resume", false, "go on with the crawl's last pass, and give its whole output")
	flags.Var(&parsedFlag{kind: "changes|all", set: func(text string) error {
		if f.emit = strings.ToLower(strings.TrimSpace(text)); f.emit != emitAll && f.emit != emitChanges {
			return errors.New("give changes or all")
		}
		return nil
	}}, "emit", "what a later pass gives (default: changes, but all where -o replaces a file)")
	completeWith(cmd, "emit", emitChanges, emitAll)
	flags.BoolVar(&f.workers, "on-workers", false, "leave the crawl's fetching to the database's reweave worker processes")
}

// check refuses the flags that mean nothing without a crawl.
func (f *crawlFlags) check(cmd *cobra.Command) error {
	for _, name := range []string{"via", "exclude", "max-depth", "max-pages", "sample", "resume", "emit", "on-workers"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s needs --sitemap, --crawl or --about", name)
		}
	}
	return nil
}

func (f *crawlFlags) request(cmd *cobra.Command, args []string, input string, each reweave.Request) (request reweave.CrawlRequest, err error) {
	each.Crawl = f.CrawlOptions
	request = reweave.CrawlRequest{Request: each, Resume: f.resume, Sample: f.sample, OnWorkers: f.workers}
	for _, name := range []string{"header", "cookies", "proxy", "user-agent", "ca-file", "ignore-robots", "allow-hosts", "model"} {
		if f.workers && cmd.Flags().Changed(name) {
			return request, fmt.Errorf("--%s is not passed on; give it to each reweave worker", name)
		}
	}
	if len(args) > 0 || input != "" || len(f.Sitemaps) == 0 {
		request.MoreLocations, err = locations(cmd, args, input)
	}
	return request, err
}

// crawlExtract is extract for a crawl.
func (a *app) crawlExtract(cmd *cobra.Command, args []string, engine *reweave.Engine, f *extractFlags, each reweave.Request, format sink.Format) error {
	request, err := f.crawl.request(cmd, args, f.input, each)
	if err != nil {
		return err
	}
	if f.output.toFile() && slices.ContainsFunc(append([]string{f.input, f.schema.file, f.recipe}, f.crawl.Sitemaps...), isSameFile(f.output.path)) {
		return fmt.Errorf("-o %s would overwrite an input", f.output.path)
	}
	each.Crawl = request.Crawl
	places := request.MoreLocations
	if len(places) == 0 {
		places = f.crawl.Sitemaps
	}
	if err := f.save.prepare(each, places, a.options.HTTP); err != nil {
		return err
	}
	out, err := f.output.open(cmd, format, each.Schema.Fields)
	if err != nil {
		return err
	}
	defer out.Discard()
	r := a.newCrawlReport(cmd, &f.crawl, format, f.quiet)
	if info, err := os.Stat(f.output.path); f.output.toFile() && f.crawl.emit == "" && err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		r.all, r.replaces = true, f.output.path // or a week's few changes would take the place of everything
	}
	request.Flush = func() error {
		if r.stop(); f.output.toFile() && r.status.Outcomes[crawl.Outcome(record.Validated)] == 0 && format != sink.JSON {
			say(r.out, "%s was not written: no page was validated", f.output.path)
			return nil
		}
		return out.Close()
	}
	err = r.run(cmd, engine, request, !f.output.toFile(), func(p *reweave.CrawlPage, result *record.Result) error {
		if format == sink.JSON && p.Change != "" && r.status.Baseline > 0 && p.Outcome != crawl.Unlisted {
			result.Notes = append(result.Notes, string(p.Change)+" since the last pass")
		}
		return out.Write(result)
	})
	if err != nil {
		return err
	}
	return f.save.finish(cmd, a.code == 0)
}

// crawlRead is read for a crawl.
func (a *app) crawlRead(cmd *cobra.Command, args []string, engine *reweave.Engine, f *readFlags, format reweave.ReadFormat) error {
	each := reweave.Request{Source: f.rendering}
	each.Render.Screenshot, each.Render.PDF = f.screenshot != "", f.pdf != ""
	request, err := f.crawl.request(cmd, args, f.input, each)
	if err != nil {
		return err
	}
	request.Read = &reweave.ReadOptions{Format: format, Main: f.main}
	r, gap := a.newCrawlReport(cmd, &f.crawl, sink.JSONL, false), ""
	r.reads = true
	return r.run(cmd, engine, request, true, func(p *reweave.CrawlPage, _ *record.Result) error {
		switch {
		case p.Reading == nil:
			return nil
		case f.asJSON || format == reweave.ModelText:
			return printJSON(cmd.OutOrStdout(), p.Reading)
		}
		_, err := io.WriteString(cmd.OutOrStdout(), gap+pageText(&reweave.Reading{Reading: *p.Reading}, format, true))
		gap = "\n"
		return err
	})
}

func (a *app) crawlsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "crawls", Short: "List, stop and remove stored crawls", Args: cobra.NoArgs}
	list := &cobra.Command{Use: "list", Short: "Say how each crawl's latest pass stands", Args: cobra.NoArgs}
	asJSON := jsonFlag(list)
	list.RunE = a.withEngine(func(cmd *cobra.Command, _ []string, engine *reweave.Engine) error {
		all, err := engine.Crawls(cmd.Context())
		if err != nil || *asJSON {
			return errors.Join(err, printJSON(cmd.OutOrStdout(), all...))
		}
		rows := make([][]string, len(all))
		for i, s := range all {
			rows[i] = []string{s.ID, fmt.Sprint(s.Pass), string(s.Phase), shownTime(s.StartedAt), fmt.Sprintf("%d/%d", s.Done, s.Found), outcomesOf(s), strings.Join(s.Sources, " ")}
		}
		return printColumns(cmd.OutOrStdout(), []string{"id", "pass", "phase", "started", "pages", "outcomes", "sources"}, rows)
	})
	cmd.AddCommand(list, &cobra.Command{
		Use: "stop ID", Short: "End a crawl's pass, in whatever process; --resume goes on with it", Args: cobra.ExactArgs(1),
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
			return engine.StopCrawl(cmd.Context(), args[0])
		}),
	}, &cobra.Command{
		Use: "rm ID", Short: "Delete a crawl's frontier and results", Args: cobra.ExactArgs(1),
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
			return engine.RemoveCrawl(cmd.Context(), args[0])
		}),
	})
	return cmd
}
