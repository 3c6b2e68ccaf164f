package cli

import (
	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/document/pdf"
	"github.com/reweave/reweave/page"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Tell what this machine can do",
		Long:  "Print the browsers that render pages, the program that reads scans, and which checks can run.\nThe exit code is 1 without a browser.",
		Args:  arguments(0, 0),
		RunE: a.withEngine(func(cmd *cobra.Command, _ []string, engine *reweave.Engine) error {
			out := cmd.OutOrStdout()
			say(out, "reweave  %s", reweave.Version())
			browser, err := engine.BrowserPath(page.Browser)
			say(out, "browser  %s", pathOrReason(browser, err))
			say(out, "firefox  %s", pathOrReason(engine.BrowserPath(page.Firefox)))
			say(out, "scans    %s", pathOrReason(pdf.Tesseract()))
			if err == nil {
				say(out, "checks   antibot, rate_limit, robots and auth all run")
				return nil
			}
			say(out, "checks   rate_limit and robots run; antibot and auth are partial, so no verdict can be clear")
			a.exitWith(exitFailed)
			return nil
		}),
	}
	cmd.Flags().StringVar(&a.options.Browser.URL, "browser-url", "", "use the Chromium at this DevTools `address`")
	return cmd
}

func pathOrReason(path string, err error) string {
	if err != nil {
		return "none: " + err.Error()
	}
	return path
}
