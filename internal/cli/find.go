package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
)

func (a *app) findCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "find QUERY",
		Short: "Find the page that holds some data",
		Long: `Search with a SearXNG instance for the page that holds some data, and print it as an entry for a targets
file. A model, if one is set, steers up to six searches and fetches. The page is verified without it.

Exit codes: 0 found and verified, 1 nothing found, 2 bad usage, 3 found and not verified, 4 the search failed.`,
		Example: `  reweave find "Ohio layoff notices" --searxng-url http://localhost:8080 >> targets.yaml`,
		Args:    arguments(1, -1),
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&a.options.SearXNG, "searxng-url", "", "the `URL` of a SearXNG instance that serves JSON")
	asJSON := jsonFlag(cmd)
	a.addModelFlags(cmd)
	a.addFetchFlags(cmd)
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
		finding, err := engine.Find(cmd.Context(), strings.Join(args, " "))
		if err != nil {
			return err
		}
		switch {
		case finding.URL == "" && len(finding.Candidates) == 0 && finding.SearchFailure != "":
			a.exitWith(exitBlocked)
		case finding.URL == "":
			a.exitWith(exitFailed)
		case !finding.Verified:
			a.exitWith(exitNeedsReview)
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), finding)
		}
		return printFinding(cmd, finding)
	})
	return cmd
}

func printFinding(cmd *cobra.Command, finding *reweave.Finding) error {
	talk := cmd.ErrOrStderr()
	for _, note := range finding.Notes {
		say(talk, "note: %s", note)
	}
	if finding.URL == "" {
		say(talk, "no page was found: %s", cmp.Or(finding.SearchFailure, finding.Reasoning))
		return nil
	}
	verdict := "verified"
	if !finding.Verified {
		verdict = "not verified"
	}
	say(talk, "%s: %s: %s", finding.URL, verdict, finding.Note)
	say(talk, "  %s", finding.Reasoning)
	target, err := finding.Target()
	if err == nil {
		_, err = cmd.OutOrStdout().Write(target)
	}
	return err
}
