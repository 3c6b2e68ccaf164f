package cli

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/yamlfile"
	"github.com/reweave/reweave/record"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run TARGETS.yaml [ID...]",
		Short: "Poll targets once, and record what changed",
		Long: `Poll the targets of a file once, as the file has them now, and send their changes to their sinks.
Prints a JSON line for each target, and a table on standard error.

Exit codes, of which the highest counts: 0 validated, 1 failed, 2 bad usage, 3 needs review, 4 blocked.`,
		Example: `  reweave run targets.yaml
  reweave run targets.yaml ohio --quiet > /dev/null`,
		Args: arguments(1, -1),
	}
	cmd.Flags().SortFlags = false
	quiet := cmd.Flags().BoolP("quiet", "q", false, "speak only of targets that need attention")
	a.addPollFlags(cmd)
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
		targets, err := loadTargets(engine, args[0], args[1:])
		if err != nil {
			return err
		}
		for _, t := range targets {
			if err := t.CheckVariables(); err != nil {
				say(cmd.ErrOrStderr(), "reweave: target %q: %v", t.ID, err)
				a.exitWith(exitUsage) // it is polled all the same, so that its status shows the fault
			}
		}
		var runs []*reweave.Run
		var failures error
		for run, err := range engine.PollAll(cmd.Context(), targets) {
			if err == nil {
				a.exitWith(codeOf(run.Status))
				runs, err = append(runs, run), printJSON(cmd.OutOrStdout(), run)
			}
			failures = errors.Join(failures, err)
		}
		if *quiet {
			runs = slices.DeleteFunc(runs, func(run *reweave.Run) bool {
				return run.Status == record.Validated && run.Outcome != record.Stale && len(run.Backlog) == 0
			})
		} else if len(targets) == 0 {
			say(cmd.ErrOrStderr(), "%s has no targets", args[0])
		}
		return errors.Join(failures, printRuns(cmd.ErrOrStderr(), runs))
	})
	return cmd
}

// addPollFlags gives a command the flags that hold for all the targets that it polls.
func (a *app) addPollFlags(cmd *cobra.Command) {
	a.addKeepPagesFlag(cmd)
	a.addModelFlags(cmd)
	a.addFetchFlags(cmd)
}

func (a *app) addKeepPagesFlag(cmd *cobra.Command) {
	cmd.Flags().Var(&parsedFlag{kind: "time", shown: "forever", set: func(text string) error { return a.options.KeepPages.UnmarshalText([]byte(text)) }},
		"keep-pages", "how long to keep targets' archived pages, such as 90d")
}

// loadTargets returns a file's targets with those ids, or with no ids all. It has checked every one.
func loadTargets(engine *reweave.Engine, path string, ids []string) ([]*reweave.Target, error) {
	targets, err := reweave.LoadTargets(path)
	if err != nil {
		return nil, err
	}
	var known []string
	for _, t := range targets {
		if err := engine.ValidateTarget(t); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		known = append(known, t.ID)
	}
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return nil, fmt.Errorf("%s has no target %q%s", path, id, yamlfile.Hint(id, known))
		}
	}
	return slices.DeleteFunc(targets, func(t *reweave.Target) bool { return len(ids) > 0 && !slices.Contains(ids, t.ID) }), nil
}

func printRuns(w io.Writer, runs []*reweave.Run) error {
	if len(runs) == 0 {
		return nil
	}
	var rows [][]string
	for _, run := range runs {
		rows = append(rows, []string{
			run.Target, inWords(run.Outcome), strconv.Itoa(run.Records), strconv.Itoa(run.Added), strconv.Itoa(run.Amended), strconv.Itoa(run.Removed),
		})
	}
	if err := printColumns(w, []string{"target", "outcome", "records", "added", "amended", "removed"}, rows); err != nil {
		return err
	}
	for _, run := range runs {
		switch {
		case run.Lost > 0 && run.Pages > 1:
			say(w, "%s: %d of %d pages were not validated; %s: %s", run.Target, run.Lost, run.Pages, shown(run.URL), run.Reason)
		case run.Lost > 0:
			say(w, "%s: %s", run.Target, run.Reason)
		}
		if run.Status == record.NeedsReview {
			say(w, "%s: to settle it, see reweave review list", run.Target)
		}
		if run.Problems > 0 {
			say(w, "%s: %s with values or rows; reweave extract --format json lists them", run.Target, counted(run.Problems, "problem"))
		}
		for _, note := range run.Notes {
			say(w, "%s: %s", run.Target, note)
		}
		for _, b := range run.Backlog {
			say(w, "%s: %s is owed %s, for the next run: %s", run.Target, b.Sink, counted(int(b.Messages), "message"), b.Error)
		}
	}
	return nil
}

func inWords(condition record.Condition) string {
	return strings.ReplaceAll(string(condition), "_", " ")
}

func (a *app) workerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker [TARGETS.yaml]",
		Short: "Poll the saved targets on their schedules",
		Long: `Poll the saved targets as they fall due, and keep their sinks fed, until interrupted. Any number of
workers may share a database. A file's targets are saved first, except those that are saved already.`,
		Args: arguments(0, 1),
	}
	cmd.Flags().SortFlags = false
	a.addPollFlags(cmd)
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
		for _, path := range args {
			if err := addTargets(cmd, engine, path, nil); err != nil {
				return err
			}
		}
		log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		log.Info("working; interrupt to stop")
		return engine.Work(cmd.Context(), reweave.WorkOptions{Log: log})
	})
	return cmd
}

func (a *app) backfillCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backfill TARGETS.yaml [ID...]",
		Short: "Fill fields that were added later, from the archived pages",
		Long: `Give stored records the fields that their target has gained since they were read. No page is fetched, and
no change is announced. Exits with 1 if some records could not be filled.`,
		Args: arguments(1, -1),
	}
	a.addModelFlags(cmd)
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
		targets, err := loadTargets(engine, args[0], args[1:])
		if err != nil {
			return err
		}
		for _, t := range targets {
			outcome, err := engine.Backfill(cmd.Context(), t)
			if errors.Is(err, reweave.ErrNotFound) {
				say(cmd.ErrOrStderr(), "%s: it has not been polled yet", t.ID)
				continue
			}
			if err != nil {
				return err
			}
			if say(cmd.ErrOrStderr(), "%s: filled %s", t.ID, counted(outcome.Filled, "record")); outcome.Unfilled > 0 {
				say(cmd.ErrOrStderr(), "%s: could not fill %d: %s", t.ID, outcome.Unfilled, strings.Join(outcome.Reasons, "; "))
				a.exitWith(exitFailed)
			}
			if err := printJSON(cmd.OutOrStdout(), outcome); err != nil {
				return err
			}
		}
		return nil
	})
	return cmd
}
