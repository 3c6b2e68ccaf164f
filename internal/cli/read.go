package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/read"
	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// readFlags are the flags of read that are not the engine's.
type readFlags struct {
	rendering                      reweave.Source
	format, input, screenshot, pdf string
	crawl                          crawlFlags
	main, asJSON                   bool
}

func (a *app) readCommand() *cobra.Command {
	var f readFlags
	cmd := &cobra.Command{
		Use:   "read SOURCE...",
		Short: "Turn pages and documents into Markdown, or text for a model",
		Long: `Turn URLs, files, or - for standard input into text. Nothing is stored but a crawl, and a model
is used only to choose the links for --about.

Formats: markdown (with title, author, date and language above it), text, html, and model: one JSON
line a page, with compact text in which links are short tags, and the page's links and controls.
Exit codes: 0 read, 1 unreadable, 2 bad usage, 4 blocked.`,
		Example: `  reweave read https://example.org/story --main
  reweave read report.pdf
  reweave read https://example.org/news --format model

  # several pages of a site: what they all repeat is left out
  reweave read --input urls.txt --main --json`,
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
			return a.read(cmd, args, engine, &f)
		}),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.format, "format", "", "`markdown|text|html|model` (default markdown)")
	completeWith(cmd, "format", reweave.Markdown, reweave.PlainText, reweave.HTML, reweave.ModelText)
	flags.BoolVar(&f.main, "main", false, "keep only the main content")
	flags.BoolVar(&f.asJSON, "json", false, "print one JSON line a page, with its metadata and text")
	flags.StringVar(&f.input, "input", "", "read more sources from this `file`, one a line")
	flags.StringVar(&f.screenshot, "screenshot", "", "also save the whole page as a PNG `file`; needs a browser")
	flags.StringVar(&f.pdf, "pdf", "", "also print the page to a PDF `file`; needs a browser")
	f.crawl.add(cmd)
	a.addModelFlags(cmd)
	a.addReadersFlag(cmd)
	a.addBrowserFlags(cmd, &f.rendering)
	a.addFetchFlags(cmd)
	return cmd
}

// addReadersFlag lets a command load per-host readers into a.options.
func (a *app) addReadersFlag(cmd *cobra.Command) {
	cmd.Flags().Var(&parsedFlag{kind: "path", set: func(path string) error {
		readers, err := reweave.LoadReaders(path)
		if a.options.Readers == nil {
			a.options.Readers = reweave.Readers{}
		}
		maps.Copy(a.options.Readers, readers)
		return err
	}}, "readers", "per-host readers: a YAML file, or a folder of them (repeatable)")
}

func (a *app) read(cmd *cobra.Command, args []string, engine *reweave.Engine, f *readFlags) error {
	format, err := read.ParseFormat(f.format)
	if err != nil && cmd.Flags().Changed("format") {
		return fmt.Errorf("--format: %w", err)
	} else if err != nil { // REWEAVE_FORMAT names a format that is meant for records
		format = reweave.Markdown
	}
	if f.crawl.Crawls() {
		return a.crawlRead(cmd, args, engine, f, format)
	}
	if err := f.crawl.check(cmd); err != nil {
		return err
	}
	places, err := locations(cmd, args, f.input)
	if err != nil {
		return err
	}
	sources, err := f.sources(cmd, engine, places)
	if err != nil {
		return err
	}
	at, printed := 0, 0
	for reading, err := range engine.ReadAll(cmd.Context(), sources, reweave.ReadOptions{Format: format, Main: f.main}) {
		place := places[at]
		at++
		if cmd.Context().Err() != nil {
			break
		}
		if err != nil {
			a.unread(cmd.ErrOrStderr(), place, err)
			continue
		}
		if err := errors.Join(savePicture(f.screenshot, reading.Screenshot), savePicture(f.pdf, reading.PDF)); err != nil {
			return err
		}
		for _, note := range reading.Notes {
			say(cmd.ErrOrStderr(), "note: %s", note)
		}
		if f.asJSON || format == reweave.ModelText {
			err = printJSON(cmd.OutOrStdout(), reading.Reading)
		} else {
			_, err = io.WriteString(cmd.OutOrStdout(), strings.Repeat("\n", min(printed, 1))+pageText(reading, format, len(places) > 1))
		}
		if printed++; err != nil {
			return err
		}
	}
	return cmd.Context().Err()
}

func (f *readFlags) sources(cmd *cobra.Command, engine *reweave.Engine, places []string) ([]reweave.Source, error) {
	for _, picture := range []string{f.screenshot, f.pdf} {
		if picture != "" && len(places) > 1 {
			return nil, errors.New("--screenshot and --pdf take one source")
		}
		if slices.ContainsFunc(append(places, f.input), isSameFile(picture)) {
			return nil, fmt.Errorf("%s is an input, and would be overwritten", picture)
		}
	}
	sources := make([]reweave.Source, len(places))
	for i, place := range places {
		var err error
		if sources[i], err = sourceAt(cmd, engine, place); err != nil {
			return nil, err
		}
		sources[i].Driver, sources[i].Render = f.rendering.Driver, f.rendering.Render
		sources[i].Render.Screenshot, sources[i].Render.PDF = f.screenshot != "", f.pdf != ""
	}
	return sources, nil
}

// unread says why a source gave no text.
func (a *app) unread(stderr io.Writer, place string, err error) {
	code, status := exitFailed, "failed"
	if _, blocked := errors.AsType[*page.Blocked](err); blocked {
		code, status = exitBlocked, "blocked"
	}
	if errors.Is(err, reweave.ErrInvalid) {
		a.exitWith(exitUsage)
		say(stderr, "reweave: %v", err)
		return
	}
	a.exitWith(code)
	say(stderr, "%s: %s: %v", web.Redact(place), status, err)
}

func savePicture(path string, picture []byte) error {
	if path == "" {
		return nil
	}
	if picture == nil {
		return fmt.Errorf("%s was not written: only a web page that a browser shows has a picture", path)
	}
	return sink.WriteFile(path, picture)
}

// pageText is a reading as it is printed: Markdown under its front matter, and several texts each under its address.
func pageText(reading *reweave.Reading, format reweave.ReadFormat, several bool) string {
	switch {
	case format == reweave.Markdown:
		front, _ := yaml.Marshal(struct { // strings always marshal
			reweave.Metadata `yaml:",inline"`
			URL              string `yaml:"url"`
		}{reading.Metadata, reading.URL})
		return "---\n" + string(front) + "---\n\n" + reading.Text + "\n"
	case format == reweave.PlainText && several:
		return "==> " + reading.URL + " <==\n" + reading.Text + "\n"
	}
	return reading.Text + "\n"
}
