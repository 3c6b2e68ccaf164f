package cli

import (
	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer reweave to an agent, as an MCP server on stdio",
		Long: `Speak the Model Context Protocol on standard input and output, until the input ends.

The client may name no local file, and no private address but those of --allow-hosts.`,
		Args: arguments(0, 0),
		RunE: a.withEngine(func(cmd *cobra.Command, _ []string, engine *reweave.Engine) error {
			return mcp.Serve(cmd.Context(), engine, cmd.InOrStdin(), cmd.OutOrStdout())
		}),
	}
	a.addModelFlags(cmd)
	a.addFetchFlags(cmd)
	return cmd
}
