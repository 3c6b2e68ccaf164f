package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/page"
)

// addBrowserFlags gives a command the flags that say how a source is rendered.
func (a *app) addBrowserFlags(cmd *cobra.Command, source *reweave.Source) {
	flags, render := cmd.Flags(), &source.Render
	flags.Var(&parsedFlag{kind: "name", shown: page.Auto, set: func(name string) error {
		if source.Driver = strings.ToLower(strings.TrimSpace(name)); !slices.Contains(page.DriverNames(), source.Driver) {
			return page.UnknownDriver(name)
		}
		return nil
	}}, "driver", "how to get the page: http, browser, chromium, firefox, network_capture and others")
	completeWith(cmd, "driver", page.DriverNames()...)
	flags.Var(&parsedFlag{kind: "'ACTION ...'", set: func(text string) error {
		step, err := parseStep(text)
		render.Steps = append(render.Steps, step)
		return err
	}}, "step", `do this in the browser (repeatable): "click #go", "fill #year => 2026", "evaluate JS" and others`)
	flags.StringVar(&render.WaitFor, "wait-for", "", "render, and wait for this CSS `selector`")
	flags.BoolVar(&render.Scroll, "scroll", false, `render, and scroll or press "load more" until no more loads`)
	flags.StringVar(&render.LoadMore, "load-more", "", "render, and press the control with this `text` or selector until no more loads")
	flags.StringVar(&a.options.Browser.URL, "browser-url", "", "use the Chromium at this DevTools `address`")
	flags.Var(countFlag(reweave.DefaultTabs, &a.options.Browser.Tabs), "tabs", "pages in the browser at once")
}

// parseStep reads an action, and after it what the action needs. No selector holds the arrow before a value.
func parseStep(text string) (page.Step, error) {
	action, rest, _ := strings.Cut(strings.TrimSpace(text), " ")
	action = strings.ReplaceAll(strings.ToLower(strings.TrimSuffix(action, ":")), "-", "_")
	step := page.Step{Action: page.Action(action)}
	switch rest = strings.TrimSpace(rest); step.Action {
	case page.WaitMS:
		step.MS, _ = strconv.Atoi(strings.TrimSuffix(rest, "ms")) // Validate names a value that is no number
	case page.ScrollPage, page.Evaluate:
		step.Value = rest
	case page.Fill:
		selector, value, found := strings.Cut(rest, "=>")
		if !found {
			return step, errors.New(`write "fill SELECTOR => VALUE"`)
		}
		step.Selector, step.Value = strings.TrimSpace(selector), strings.TrimSpace(value)
		if typed, enter := strings.CutSuffix(step.Value, `\n`); enter {
			step.Value = typed + "\n"
		}
	default:
		step.Selector = rest
	}
	return step, step.Validate()
}
