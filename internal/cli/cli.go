// Package cli is the reweave command. Each command has a file, which parses its request, calls the engine and prints.
// Records go to stdout and talk to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/sink"
)

// app is what every command shares.
type app struct {
	// options are set by the flags of whichever command runs.
	options reweave.Options
	// code is the exit code of a command that returns no error.
	code int
}

// Main runs the command line and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once

	a := &app{}
	err := a.root().ExecuteContext(ctx)
	switch {
	case err == nil:
		return a.code
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		return exitInterrupted
	}
	fmt.Fprintln(os.Stderr, "reweave:", sink.Printable(oneLine(err)))
	return exitUsage
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "reweave",
		Short: "Turn pages and documents into typed records",
		Long: `reweave turns pages and documents into typed records. It learns a recipe once for each page
template, replays it, notices when it has rotted, and repairs it.

Every flag can also be set by a variable, in the environment or in .env: --no-render by REWEAVE_NO_RENDER.`,
		Example: `  reweave extract https://example.org/notices -f employer -f city -f workers:int
  reweave recipes list`,
		Version:           reweave.Version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return applyEnvironment(cmd) },
	}
	root.SetFlagErrorFunc(explainFlagError)
	root.Flags().BoolP("version", "V", false, "print the version")
	root.PersistentFlags().StringVar(&a.options.DB, "db", "", "a SQLite `path` or a postgres:// URL (default: in your data folder)")
	root.PersistentFlags().BoolVar(&a.options.NoRender, "no-render", false, "never start a browser")
	root.AddCommand(
		a.extractCommand(),
		a.readCommand(),
		a.recipesCommand(),
		a.reviewCommand(),
		a.crawlsCommand(),
		a.runCommand(),
		a.statusCommand(),
		a.recordsCommand(),
		a.changesCommand(),
		a.backfillCommand(),
		a.targetsCommand(),
		a.workerCommand(),
		a.findCommand(),
		a.captureCommand(),
		a.checkCommand(),
		a.doctorCommand(),
		a.serveCommand(),
		a.mcpCommand(),
	)
	return root
}

// action is the body of a command that needs the engine.
type action func(cmd *cobra.Command, args []string, engine *reweave.Engine) error

// withEngine makes a command's RunE. The engine has the options that the flags set, and is closed afterwards.
func (a *app) withEngine(run action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.options.Model.Key = modelKey()
		engine, err := reweave.New(a.options)
		if err != nil {
			return err
		}
		return errors.Join(run(cmd, args, engine), engine.Close())
	}
}
