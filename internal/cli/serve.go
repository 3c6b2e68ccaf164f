package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/rest"
)

func (a *app) serveCommand() *cobra.Command {
	var listen string
	var options rest.Options
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the REST API, MCP over HTTP, the dashboard and the schedule",
		Args:  arguments(0, 0),
		RunE: a.withEngine(func(cmd *cobra.Command, _ []string, engine *reweave.Engine) error {
			listener, err := net.Listen("tcp", listen)
			if err != nil {
				return err
			}
			defer listener.Close()
			key := strings.TrimSpace(os.Getenv("ENDPOINT_API_KEY"))
			if key == "" {
				if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
					return errors.New("set ENDPOINT_API_KEY to listen on more than loopback")
				}
				key = rand.Text()
				fmt.Fprintf(cmd.ErrOrStderr(), "Sign in at http://%s/login?key=%s\n", listener.Addr(), key)
			}
			options.Keys, options.Log = []string{key}, slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
			options.Dashboard = nil
			server, err := rest.New(cmd.Context(), engine, options)
			if err != nil {
				return err
			}
			return server.Serve(cmd.Context(), listener)
		}),
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8000", "the `address` to listen on")
	a.addFetchFlags(cmd)
	return cmd
}
