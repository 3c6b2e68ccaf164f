package cli

import (
	"context"
	"iter"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/record"
)

// addSourceFlags gives a command the flags that lead from a source to the pages that hold its records.
func addSourceFlags(cmd *cobra.Command, o *reweave.SourceOptions) {
	flags := cmd.Flags()
	flags.Var(&parsedFlag{kind: "N|all", shown: "1", set: func(text string) error { return o.Pages.UnmarshalText([]byte(text)) }},
		"pages", "how many pages of a listing to read")
	flags.StringArrayVar(&o.Follow, "follow", nil, "go to the link with this `text`, the newest where several fit (repeatable)")
	flags.StringVar(&o.FollowAll, "follow-all", "", "read every link with this `text`")
	flags.StringVar(&o.LinkSelector, "link-selector", "", "read every link that this `CSS` selector matches")
	flags.StringVar(&o.Detail, "detail", "", "add the fields of the page that each row's url `field` leads to")
	flags.StringSliceVar(&o.DetailFields, "detail-field", nil, "read this `field` from the detail pages (default: those that the listing lacks)")
	flags.StringArrayVar(&o.Form, "form", nil, "fill in the page's form with `NAME=VALUE` and send it (repeatable)")
	flags.Var(&parsedFlag{kind: "text", set: func(text string) error {
		path, inFile := strings.CutPrefix(text, "@")
		if o.Body = text; !inFile {
			return nil
		}
		body, err := os.ReadFile(path)
		if err == nil {
			body, err = tree.Decode(body, "text/plain")
		}
		o.Body = strings.TrimSpace(string(body))
		return err
	}}, "body", "POST this JSON or form data, or that of @FILE")
	flags.StringVar(&o.Method, "method", "", "`GET|POST` (default: POST with --body)")
	flags.StringVar(&o.ResultsPath, "results-path", "", "dotted `keys` to the JSON array of records (default: found by itself)")
	flags.StringVar(&o.FragmentField, "fragment-field", "", "the `key` under which each result holds its HTML")
	flags.StringVar(&o.RowSelector, "row-selector", "", "read only the elements that this `CSS` selector matches")
	flags.Var(countFlag(0, &o.MaxRows), "max-rows", "keep only the first rows of each page")
}

// pagesOf gives one source's results as its pages come in, which ExtractAll does only once it has them all.
func pagesOf(ctx context.Context, engine *reweave.Engine, request reweave.Request) iter.Seq2[*record.Result, error] {
	return func(yield func(*record.Result, error) bool) {
		for page, err := range engine.ExtractPages(ctx, request) {
			if !yield(page.Result, err) {
				return
			}
		}
	}
}
