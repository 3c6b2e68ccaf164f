package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/api"
	"github.com/reweave/reweave/internal/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	var options api.Options
	var budget int64
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer reweave to an agent, as an MCP server on stdio",
		Long: `Speak the Model Context Protocol on standard input and output, until the input ends.

The client may name no local file, and no private address but those of --allow-hosts.`,
		Args: arguments(0, 0),
		RunE: a.withEngine(func(cmd *cobra.Command, _ []string, engine *reweave.Engine) error {
			service := api.New(engine, options)
			ctx, end := context.WithCancel(cmd.Context())
			defer service.Close(ctx)
			defer end() // jobs end with their client
			return mcp.Serve(ctx, service, int(budget), cmd.InOrStdin(), cmd.OutOrStdout())
		}),
	}
	a.addServiceFlags(cmd, &options, &budget)
	return cmd
}

// addServiceFlags gives a command the flags that hold for all that its clients ask.
func (a *app) addServiceFlags(cmd *cobra.Command, options *api.Options, budget *int64) {
	flags := cmd.Flags()
	flags.Var(sizeFlag(mcp.DefaultBudget, budget), "mcp-budget", "the largest MCP reply; a longer one comes in parts")
	flags.Var(durationFlag(api.DefaultKeep, func(keep time.Duration) { options.Keep = keep }), "keep-media", "how long screenshots, PDFs and jobs' results last")
	flags.Var(sizeFlag(api.DefaultMaxMedia, &options.MaxMedia), "max-media", "the most of those to keep; the oldest go first")
	flags.StringVar(&options.MediaDir, "media-dir", "", "keep screenshots and PDFs in this `folder` (default: in the database)")
	flags.StringVar(&a.options.SearXNG, "searxng-url", "", "the `URL` of a SearXNG instance, for find")
	flags.Var(countFlag(reweave.DefaultTabs, &a.options.Browser.Tabs), "tabs", "pages in the browser at once")
	a.addReadersFlag(cmd)
	a.addPollFlags(cmd)
}
