package cli

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/schema"
)

func (a *app) recipesCommand() *cobra.Command {
	return group("recipes", "List, inspect and manage the learned recipes",
		a.recipesList(), a.recipesShow(), a.recipesExport(), a.recipesImport(), a.recipesRefresh(), a.recipesRollback(), a.recipesRemove())
}

func (a *app) recipesList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the recipes", Args: arguments(0, 0)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, _ []string, engine *reweave.Engine) error {
		recipes, err := engine.Recipes(cmd.Context())
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(cmd.OutOrStdout(), recipes...)
		case len(recipes) == 0:
			say(cmd.ErrOrStderr(), "no recipes yet; reweave extract learns them")
			return nil
		}
		var rows [][]string
		for _, r := range recipes {
			current := r.Current()
			rows = append(rows, []string{
				r.ID, strconv.Itoa(current.Number), string(current.State), r.Site, strings.Join(r.Patterns, " "),
				strings.Join(schema.Names(current.Fields), ", "),
			})
		}
		return printColumns(cmd.OutOrStdout(), []string{"id", "version", "state", "site", "pages", "fields"}, rows)
	})
	return cmd
}

func (a *app) recipesShow() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show ID [VERSION]", Short: "Show a recipe, and what changed in each version and why",
		Example: "  reweave recipes show k3vq7m2xpa\n  reweave recipes show k3vq7m2xpa 2 --page > learned-from.html",
		Args:    arguments(1, 2), ValidArgsFunction: a.completeRecipes,
	}
	asJSON := jsonFlag(cmd)
	wantPage := cmd.Flags().Bool("page", false, "print the page that the version was learned from")
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
		number, err := versionArgument(args)
		if err != nil {
			return err
		}
		r, err := engine.Recipe(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		version := r.Current()
		if number != 0 {
			if version, err = r.Version(number); err != nil {
				return err
			}
			r.Versions = []*reweave.RecipeVersion{version}
		}
		switch {
		case *wantPage && version.Page == nil:
			return fmt.Errorf("version %d of recipe %s was imported, and has no page", version.Number, r.ID)
		case *wantPage:
			return printArchived(cmd, engine, version.Page)
		case *asJSON:
			return printJSON(cmd.OutOrStdout(), r)
		}
		printRecipe(cmd.OutOrStdout(), r, version)
		return nil
	})
	return cmd
}

func printArchived(cmd *cobra.Command, engine *reweave.Engine, ref *reweave.ArchivedPage) error {
	if isTerminal(cmd.OutOrStdout()) {
		return fmt.Errorf("--page prints the bytes that came from %s; send them to a file with > FILE", shown(ref.URL))
	}
	p, err := engine.Archived(cmd.Context(), ref)
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(p.Body)
	return err
}

func printRecipe(w io.Writer, r *reweave.StoredRecipe, version *reweave.RecipeVersion) {
	say(w, "recipe %s version %d, for %s %s", r.ID, version.Number, r.Site, strings.Join(r.Patterns, " "))
	say(w, "  rows: %s", version.Recipe.DescribeRows())
	for _, field := range version.Recipe.Fields {
		say(w, "  %s (%s): %s", field.Name, field.Type, field.Describe())
	}
	for _, v := range slices.Backward(r.Versions) {
		say(w, "")
		say(w, "version %d, %s, %s", v.Number, strings.ReplaceAll(string(v.State), "_", " "), shownTime(v.CreatedAt))
		say(w, "  why: %s", v.Cause)
		if v.Page != nil {
			say(w, "  page: %s", shown(v.Page.URL))
		}
		for _, change := range v.Changes {
			say(w, "  changed: %s", change)
		}
		for _, evidence := range v.Evidence {
			say(w, "  evidence: %s", evidence)
		}
		for _, doubt := range v.Doubts {
			say(w, "  doubt: %s", doubt.Message)
		}
	}
}

func (a *app) recipesRefresh() *cobra.Command {
	cmd := &cobra.Command{
		Use: "refresh ID [SOURCE]", Short: "Learn a recipe afresh, from a source or from the page it came from",
		Args: arguments(1, 2), ValidArgsFunction: a.completeRecipes,
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) (err error) {
			var source reweave.Source
			if len(args) > 1 {
				if source, err = sourceAt(cmd, engine, args[1]); err != nil {
					return err
				}
			}
			result, err := engine.RefreshRecipe(cmd.Context(), args[0], source)
			if err != nil {
				return err
			}
			report := newReport(cmd.ErrOrStderr(), 1, sink.Table, false)
			defer report.stop()
			report.page(result)
			a.exitWith(codeOf(result.Status))
			return nil
		}),
	}
	a.addModelFlags(cmd)
	a.addFetchFlags(cmd)
	return cmd
}

func (a *app) recipesRollback() *cobra.Command {
	return &cobra.Command{
		Use: "rollback ID [VERSION]", Short: "Go back to an earlier version; the later ones are never tried again",
		Args: arguments(1, 2), ValidArgsFunction: a.completeRecipes,
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
			number, err := versionArgument(args)
			if err != nil {
				return err
			}
			restored, err := engine.RollbackRecipe(cmd.Context(), args[0], number)
			if err == nil {
				say(cmd.ErrOrStderr(), "recipe %s is back at version %d", restored.ID, restored.Version)
			}
			return err
		}),
	}
}

func (a *app) recipesRemove() *cobra.Command {
	return &cobra.Command{
		Use: "rm ID...", Aliases: []string{"remove"}, Short: "Delete recipes, with their versions and reviews",
		Args: arguments(1, -1), ValidArgsFunction: a.completeRecipes,
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
			for _, id := range args {
				if err := engine.RemoveRecipe(cmd.Context(), id); err != nil {
					return err
				}
				say(cmd.ErrOrStderr(), "removed recipe %s", id)
			}
			return nil
		}),
	}
}

// versionArgument returns the version after an id, and zero where there is none.
func versionArgument(args []string) (int, error) {
	if len(args) < 2 {
		return 0, nil
	}
	number, err := strconv.Atoi(strings.TrimPrefix(args[1], "v"))
	if err != nil || number < 1 {
		return 0, fmt.Errorf("version %q is not a number, 1 or more", args[1])
	}
	return number, nil
}

func (a *app) completeRecipes(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return a.completeIDs(cmd, args, func(engine *reweave.Engine) (ids []string, err error) {
		recipes, err := engine.Recipes(cmd.Context())
		for _, r := range recipes {
			ids = append(ids, cobra.CompletionWithDesc(r.ID, sink.Printable(r.Site)))
		}
		return ids, err
	})
}

// completeIDs offers stored ids as a command's first argument.
func (a *app) completeIDs(cmd *cobra.Command, args []string, list func(*reweave.Engine) ([]string, error)) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var ids []string
	run := a.withEngine(func(_ *cobra.Command, _ []string, engine *reweave.Engine) (err error) {
		ids, err = list(engine)
		return err
	})
	if applyEnvironment(cmd) != nil || run(cmd, args) != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
