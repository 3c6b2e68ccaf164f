package cli

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/watch"
	"github.com/reweave/reweave/internal/yamlfile"
)

func (a *app) targetsCommand() *cobra.Command {
	remove := a.forTargets("rm", "Delete targets, with their records, changes and archived pages",
		func(cmd *cobra.Command, engine *reweave.Engine, id string) error {
			return engine.RemoveTarget(cmd.Context(), id)
		})
	pause := func(paused bool) func(*cobra.Command, *reweave.Engine, string) error {
		return func(cmd *cobra.Command, engine *reweave.Engine, id string) error {
			return engine.PauseTarget(cmd.Context(), id, paused)
		}
	}
	return group("targets", "Manage the saved targets, which workers poll", a.targetsAdd(), a.targetsShow(),
		a.forTargets("pause", "Take targets off the schedule", pause(true)), a.forTargets("resume", "Put targets on the schedule", pause(false)),
		remove, &cobra.Command{
			Use: "schema", Short: "Print the JSON Schema of a targets file, for an editor", Args: arguments(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error {
				_, err := fmt.Fprint(cmd.OutOrStdout(), watch.JSONSchema)
				return err
			},
		})
}

func (a *app) targetsAdd() *cobra.Command {
	cmd := &cobra.Command{Use: "add TARGETS.yaml [ID...]", Short: "Save a file's targets, except those that are saved already", Args: arguments(1, -1)}
	replace := cmd.Flags().Bool("replace", false, "replace those too; they keep their records and changes")
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
		if !*replace {
			return addTargets(cmd, engine, args[0], args[1:])
		}
		targets, err := loadTargets(engine, args[0], args[1:])
		for _, t := range targets {
			if err := engine.SaveTarget(cmd.Context(), t); err != nil {
				return err
			}
			say(cmd.ErrOrStderr(), "saved %s", t.ID)
		}
		return err
	})
	return cmd
}

// addTargets saves the targets of a file that are not saved yet, and says which of the others it has differently.
func addTargets(cmd *cobra.Command, engine *reweave.Engine, path string, ids []string) error {
	targets, err := loadTargets(engine, path, ids)
	if err != nil {
		return err
	}
	added, err := engine.AddTargets(cmd.Context(), targets...)
	if err != nil {
		return err
	}
	say(cmd.ErrOrStderr(), "added %d of the %s in %s", added, counted(len(targets), "target"), path)
	for _, t := range targets {
		saved, err := engine.Target(cmd.Context(), t.ID)
		if err != nil {
			return err
		}
		saved.Paused = t.Paused
		inFile, fileErr := watch.Marshal(t)
		inStore, storeErr := watch.Marshal(saved)
		if err := errors.Join(fileErr, storeErr); err != nil {
			return err
		}
		if !bytes.Equal(inFile, inStore) {
			say(cmd.ErrOrStderr(), "%s is saved with other settings, which hold; to take the file's: reweave targets add --replace %s %s", t.ID, path, t.ID)
		}
	}
	return nil
}

func (a *app) targetsShow() *cobra.Command {
	return &cobra.Command{
		Use: "show [ID...]", Aliases: []string{"list", "ls"}, Short: "Print targets as they are stored, without their secrets", ValidArgsFunction: a.completeTargets,
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
			statuses, err := statusesOf(cmd, engine, args)
			for _, status := range statuses {
				entry, err := watch.Marshal(status.Definition.Redacted())
				if err == nil {
					_, err = cmd.OutOrStdout().Write(entry)
				}
				if err != nil {
					return err
				}
			}
			return err
		}),
	}
}

func (a *app) forTargets(verb, short string, act func(*cobra.Command, *reweave.Engine, string) error) *cobra.Command {
	return &cobra.Command{
		Use: verb + " ID...", Short: short, Args: arguments(1, -1), ValidArgsFunction: a.completeTargets,
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
			statuses, err := statusesOf(cmd, engine, args)
			for _, status := range statuses {
				if err := act(cmd, engine, status.Target); err != nil {
					return err
				}
			}
			return err
		}),
	}
}

// statusesOf returns the statuses of the targets with those ids, or with no ids of all. Its error suggests an id.
func statusesOf(cmd *cobra.Command, engine *reweave.Engine, ids []string) ([]*reweave.TargetStatus, error) {
	if len(ids) == 0 {
		return engine.Statuses(cmd.Context())
	}
	var statuses []*reweave.TargetStatus
	for _, id := range ids {
		status, err := engine.Status(cmd.Context(), id)
		if errors.Is(err, reweave.ErrNotFound) {
			known, _ := targetIDs(cmd, engine) // only for the hint
			if len(known) == 0 {
				return nil, fmt.Errorf("no target %q: this database has none; poll some with reweave run", id)
			}
			return nil, fmt.Errorf("no target %q%s", id, yamlfile.Hint(id, known))
		}
		if err != nil {
			return nil, err
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

func targetIDs(cmd *cobra.Command, engine *reweave.Engine) (ids []string, err error) {
	targets, err := engine.Targets(cmd.Context())
	for _, t := range targets {
		ids = append(ids, t.ID)
	}
	return ids, err
}

func (a *app) completeTargets(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return a.completeIDs(cmd, args, func(engine *reweave.Engine) ([]string, error) { return targetIDs(cmd, engine) })
}
