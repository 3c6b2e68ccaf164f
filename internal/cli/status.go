package cli

import (
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
)

func (a *app) statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [ID...]",
		Short: "Show the targets' health",
		Long: `Show each target's health: ok; waiting for its first poll; blocked, failed or needs review, as its last poll
was; stale, if it has been quiet far longer than is usual for it; or overdue, if nothing is polling it.`,
		ValidArgsFunction: a.completeTargets,
	}
	asJSON := jsonFlag(cmd)
	strict := cmd.Flags().Bool("strict", false, "exit with 1 if a target is unwell or a sink is failing")
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
		statuses, err := statusesOf(cmd, engine, args)
		for _, s := range statuses {
			if *strict && len(alarmsOf(s)) > 0 {
				a.exitWith(exitFailed)
			}
		}
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(cmd.OutOrStdout(), statuses...)
		case len(statuses) == 0:
			say(cmd.ErrOrStderr(), "there are no targets yet; poll some with reweave run TARGETS.yaml")
			return nil
		}
		return printStatuses(cmd, statuses)
	})
	return cmd
}

func printStatuses(cmd *cobra.Command, statuses []*reweave.TargetStatus) error {
	when := func(t time.Time) string {
		if t.IsZero() {
			return "-"
		}
		return shownTime(t)
	}
	var rows [][]string
	for _, s := range statuses {
		var polled time.Time
		if s.LastRun != nil {
			polled = s.LastRun.StartedAt
		}
		next := when(s.NextRun)
		if s.Saved && s.Definition.Paused {
			next = "paused"
		}
		rows = append(rows, []string{s.Target, inWords(s.Health), strconv.Itoa(s.Records), when(s.LastChange), when(polled), next})
	}
	if err := printColumns(cmd.OutOrStdout(), []string{"target", "health", "records", "last change", "last poll", "next poll"}, rows); err != nil {
		return err
	}
	for _, s := range statuses {
		for _, alarm := range alarmsOf(s) {
			say(cmd.OutOrStdout(), "%s: %s", s.Target, alarm)
		}
	}
	return nil
}

func alarmsOf(s *reweave.TargetStatus) (alarms []string) {
	switch {
	case s.Failures > 1 && s.Health != record.Overdue:
		alarms = append(alarms, s.Reason+" ("+counted(s.Failures, "poll")+" in a row)")
	case s.Health != record.Healthy && s.Health != record.Waiting:
		alarms = append(alarms, s.Reason)
	}
	for _, b := range s.Backlog {
		if b.Error != "" {
			alarms = append(alarms, b.Sink+" is owed "+counted(int(b.Messages), "message")+": "+b.Error)
		}
	}
	return alarms
}
