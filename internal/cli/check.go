package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/check"
	"github.com/reweave/reweave/internal/web"
)

func (a *app) checkCommand() *cobra.Command {
	var options reweave.CheckOptions
	var input string
	cmd := &cobra.Command{
		Use:   "check URL...",
		Short: "Tell whether a URL can be scraped",
		Long: `Read robots.txt, load the page once, and report anti-bot vendors, rate limits, logins, and whether the page
needs JavaScript. Each URL gets a line of JSON on stdout and a summary on stderr.

The exit code is 0 when all is clear, 1 when not, and 2 for bad input, an unknown host or a timeout.
Clear describes one load from one address at one moment. It is not permission.`,
		Example: `  reweave check example.org
  reweave check --no-render --input urls.csv > reports.jsonl`,
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
			if input == "" && len(args) == 1 {
				return a.checkOne(cmd, engine, args[0], options)
			}
			entries, err := checkEntries(cmd, args, input)
			if err != nil {
				return err
			}
			return a.checkMany(cmd, engine, entries, options)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&input, "input", "", "check the URLs of this `file` (- for stdin): lines, CSV or a JSON array")
	flags.StringVar(&options.Agent, "agent", "", "answer by this crawler's robots.txt group (a `token` such as Googlebot)")
	flags.StringArrayVar(&options.SignatureFiles, "signatures", nil, "add or replace anti-bot vendors from this TOML `file` (repeatable)")
	flags.Var(countFlag(check.DefaultConcurrency, &options.Concurrency), "concurrency", "hosts at once")
	flags.BoolVar(&options.IgnoreCrawlDelay, "ignore-crawl-delay", false, "skip the pause that robots.txt asks for, and say so in each report")
	flags.StringVar(&options.ScreenshotDir, "screenshot", "", "save a picture of each page in this `folder`")

	// A check takes the flags that shape a request, and has defaults of its own.
	fetching := &cobra.Command{}
	a.addFetchFlags(fetching)
	for _, name := range []string{"delay", "timeout", "user-agent", "header", "cookies", "proxy", "ca-file", "allow-hosts", "ignore-robots", "max-body", "max-redirects"} {
		flags.AddFlag(fetching.Flags().Lookup(name))
	}
	flags.Lookup("delay").DefValue, flags.Lookup("timeout").DefValue = "0s", check.DefaultTimeout.String()
	flags.StringVar(&a.options.Browser.URL, "browser-url", "", "use the Chromium at this DevTools `address`")
	return cmd
}

func checkEntries(cmd *cobra.Command, args []string, input string) ([]string, error) {
	if input == "" {
		if len(args) == 0 {
			return nil, errors.New("no URL: give one or more, or --input FILE")
		}
		return args, nil
	}
	data, err := readInput(cmd, input)
	if err != nil {
		return nil, fmt.Errorf("--input: %w", err)
	}
	listed, err := check.ReadEntries(data)
	if err != nil {
		return nil, fmt.Errorf("--input %s: %w", input, err)
	}
	return append(args, listed...), nil
}

func (a *app) checkOne(cmd *cobra.Command, engine *reweave.Engine, address string, options reweave.CheckOptions) error {
	report, err := engine.Check(cmd.Context(), address, options)
	if err != nil {
		return err
	}
	if report.Unanswered {
		return errors.New(report.Findings[0].Detail)
	}
	return a.printCheck(cmd, report, map[string]bool{})
}

func (a *app) checkMany(cmd *cobra.Command, engine *reweave.Engine, entries []string, options reweave.CheckOptions) error {
	start := time.Now()
	verdicts, hosts, warned := map[check.Verdict]int{}, map[string]bool{}, map[string]bool{}
	checked := 0
	for report, err := range engine.CheckAll(cmd.Context(), entries, options) {
		if _, badEntry := errors.AsType[*reweave.CheckEntryError](err); badEntry {
			say(cmd.ErrOrStderr(), "reweave: %v", err)
			a.exitWith(exitUsage)
			continue
		}
		if err == nil {
			err = a.printCheck(cmd, report, warned)
		}
		if err != nil {
			return err
		}
		checked++
		verdicts[report.Verdict]++
		if u, err := web.ParseURL(report.URL); err == nil {
			hosts[web.HostName(u)] = true
		}
	}
	say(cmd.ErrOrStderr(), "%d clear · %d restricted · %d blocked · %d inconclusive",
		verdicts[check.Clear], verdicts[check.Restricted], verdicts[check.Blocked], verdicts[check.Inconclusive])
	say(cmd.ErrOrStderr(), "%s, %s, %.1f s", counted(checked, "URL"), counted(len(hosts), "host"), time.Since(start).Seconds())
	return nil
}

// printCheck prints a report and its summary, and raises the exit code to match. warned has the warnings given so far.
func (a *app) printCheck(cmd *cobra.Command, report *reweave.CheckReport, warned map[string]bool) error {
	switch {
	case report.Unanswered:
		a.exitWith(exitUsage)
	case report.Verdict != check.Clear:
		a.exitWith(exitFailed)
	}
	for _, warning := range report.Warnings {
		if !warned[warning] {
			say(cmd.ErrOrStderr(), "reweave: %s", warning)
			warned[warning] = true
		}
	}
	if err := printJSON(cmd.OutOrStdout(), report); err != nil {
		return err
	}
	summarizeCheck(cmd.ErrOrStderr(), report)
	return nil
}

func summarizeCheck(w io.Writer, report *reweave.CheckReport) {
	say(w, "%s: %s", report.Verdict, report.URL)
	for _, finding := range report.Findings {
		detail := finding.Detail
		switch evidence := finding.Evidence.(type) {
		case check.RateLimitEvidence:
			if evidence.Budget != nil {
				detail += " (" + evidence.Budget.Summary + ")"
			}
		case check.AuthEvidence:
			detail += " (" + strings.Join(evidence.Indicators, "; ") + ")"
		}
		say(w, "  %s, %s: %s", finding.Kind, finding.Severity, detail)
	}
	if report.Verdict == check.Inconclusive {
		say(w, "  nothing found, but without a render the antibot and auth checks are partial")
	}
	if js := report.JavaScript; js != nil && js.Required {
		say(w, "  needs JavaScript: %s", js.Reason)
	} else if js != nil {
		say(w, "  plain HTTP is enough")
	}
	if n := len(report.HoneypotLinks); n > 0 {
		say(w, "  %s, which may be a trap for crawlers", counted(n, "hidden link"))
	}
	if report.Screenshot != "" {
		say(w, "  screenshot: %s", report.Screenshot)
	}
}
