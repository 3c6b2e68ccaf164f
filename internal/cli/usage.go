package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reweave/reweave/internal/yamlfile"
)

// explainFlagError words a bad flag in one line, with the likely right one.
func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var known []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
		if hint := yamlfile.Hint("--"+unknown.GetSpecifiedName(), known); hint != "" && unknown.GetSpecifiedShortnames() == "" {
			return fmt.Errorf("%w%s", err, hint)
		}
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	}
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s: %s", bad.GetFlag().Name, complaint(bad.GetFlag(), bad.Unwrap()))
	}
	return err
}

// complaint says what a flag takes, in place of the standard parsers' own words.
func complaint(flag *pflag.Flag, err error) string {
	switch flag.Value.Type() {
	case "bool":
		return "give true or false"
	case "int", "int64":
		return "give a whole number"
	}
	return err.Error()
}

// arguments checks how many arguments a command got. A negative most is no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing; usage: %s", usage)
		case most >= 0 && len(args) > most:
			return fmt.Errorf("unexpected argument %q; usage: %s", args[most], usage)
		}
		return nil
	}
}

// group makes a command that only holds others.
func group(use, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, RunE: func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		var known []string
		for _, member := range members {
			known = append(known, member.Name())
		}
		return fmt.Errorf("%s has no command %q; use one of %s", cmd.CommandPath(), args[0], strings.Join(known, ", "))
	}}
	cmd.AddCommand(members...)
	return cmd
}

// completeWith offers a flag's possible values to the shell.
func completeWith[T ~string](cmd *cobra.Command, flag string, values ...T) {
	choices := make([]string, len(values))
	for i, value := range values {
		choices[i] = string(value)
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// oneLine joins the lines of an error, such as cobra's list of like commands.
func oneLine(err error) string {
	message := strings.Replace(err.Error(), "\n\nDid you mean this?\n", "; did you mean", 1)
	message = strings.NewReplacer("\n\t", " ", "\n", "; ").Replace(strings.TrimSpace(message))
	return strings.Join(strings.Fields(message), " ")
}
