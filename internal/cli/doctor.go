package cli

import (
	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Tell what this machine can do",
		Long:  "Print the browser that renders pages, and which checks can run. The exit code is 1 without a browser.",
		Args:  arguments(0, 0),
		RunE: a.withEngine(func(cmd *cobra.Command, _ []string, engine *reweave.Engine) error {
			out := cmd.OutOrStdout()
			say(out, "reweave  %s", reweave.Version())
			path, err := engine.BrowserPath()
			if err == nil {
				say(out, "browser  %s", path)
				say(out, "checks   antibot, rate_limit, robots and auth all run")
				return nil
			}
			say(out, "browser  none: %v", err)
			say(out, "checks   rate_limit and robots run; antibot and auth are partial, so no verdict can be clear")
			a.exitWith(exitFailed)
			return nil
		}),
	}
	cmd.Flags().StringVar(&a.options.Browser.URL, "browser-url", "", "use the Chromium at this DevTools `address`")
	return cmd
}
