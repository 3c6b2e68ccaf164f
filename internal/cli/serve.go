package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/dashboard"
	"github.com/reweave/reweave/internal/rest"
)

type serveFlags struct {
	listen, logDir string
	logLevel       slog.Level
	noWorker       bool
	server         rest.Options
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve [TARGETS.yaml]",
		Short: "Run the REST API, MCP over HTTP, the dashboard and the schedule",
		Long: `Serve the dashboard at /, the API at /v1 with its manual at /docs, and MCP at /mcp, and poll the
saved targets as they fall due. A file's targets are saved first, except those that are saved already.

Clients send the key in ENDPOINT_API_KEY. With none set a random one is made and a login link is
printed, on loopback only. Clients may name no local file, and no private address but those of
--allow-hosts.`,
		Example: `  reweave serve
  ENDPOINT_API_KEY=... reweave serve --listen :8000 --db postgres://db/reweave`,
		Args:    arguments(0, 1),
		PreRunE: func(cmd *cobra.Command, _ []string) error { return a.applyScrapeForge(cmd, &f) },
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
			for _, path := range args {
				if err := addTargets(cmd, engine, path, nil); err != nil {
					return err
				}
			}
			return a.serve(cmd, engine, &f)
		}),
	}
	flags, o := cmd.Flags(), &f.server
	flags.SortFlags = false
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8000", "the `address` to listen on")
	flags.BoolVar(&f.noWorker, "no-worker", false, "leave the schedule and crawls to other processes")
	flags.Var(countFlag(rest.DefaultRateLimit, &o.RateLimit), "rate-limit", "requests for each key in each window")
	flags.Var(durationFlag(rest.DefaultRateWindow, func(window time.Duration) { o.RateWindow = window }), "rate-window", "the rate limit's window")
	flags.Var(countFlag(rest.DefaultMaxRequests, &o.MaxRequests), "max-requests", "requests at once; four times as many may wait")
	flags.Var(sizeFlag(rest.DefaultMaxRequest, &o.MaxRequest), "max-request-size", "the largest request")
	flags.Var(&parsedFlag{kind: "addresses", set: func(list string) error {
		proxies, err := parsePrefixes(list)
		o.Proxies = append(o.Proxies, proxies...)
		return err
	}}, "trusted-proxies", "believe X-Forwarded-For from these addresses or ranges")
	flags.Var(durationFlag(rest.DefaultGrace, func(grace time.Duration) { o.Grace = max(grace, 1) }), "grace", "how long requests may go on after a stop")
	flags.StringVar(&f.logDir, "log-dir", "", "also write the log to reweave.log in this `folder`")
	flags.TextVar(&f.logLevel, "log-level", slog.LevelInfo, "the least `level` to log: debug, info, warn or error")
	a.addServiceFlags(cmd, &o.API, &o.Budget)
	return cmd
}

func parsePrefixes(list string) (prefixes []netip.Prefix, err error) {
	for _, text := range commaSeparated(list) {
		prefix, err := netip.ParsePrefix(text)
		if address, notAddress := netip.ParseAddr(text); notAddress == nil {
			prefix = netip.PrefixFrom(address, address.BitLen())
		} else if err != nil {
			return nil, fmt.Errorf("%q is not an address or a range, such as 10.0.0.0/8", text)
		}
		prefixes = append(prefixes, prefix)
	}
	return prefixes, nil
}

func commaSeparated(list string) (items []string) {
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// apiKeys have no flag, since other users can see a command line.
func apiKeys() []string {
	keys := commaSeparated(os.Getenv(variablePrefix + "API_KEYS"))
	if key := strings.TrimSpace(os.Getenv("ENDPOINT_API_KEY")); key != "" {
		keys = append(keys, key)
	}
	return keys
}

func (a *app) serve(cmd *cobra.Command, engine *reweave.Engine, f *serveFlags) error {
	if !strings.Contains(f.listen, ":") && strings.Trim(f.listen, "0123456789") == "" {
		f.listen = "127.0.0.1:" + f.listen
	}
	address, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w; write host:port", err)
	}
	options, madeKey := f.server, ""
	if options.Keys = apiKeys(); len(options.Keys) == 0 {
		if !address.IP.IsLoopback() {
			return fmt.Errorf("other machines can reach %s, so set ENDPOINT_API_KEY to a long random text", f.listen)
		}
		madeKey = rand.Text()
		options.Keys = []string{madeKey}
	}
	log, closeLog, err := f.openLog(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	defer closeLog()
	options.Log, options.Dashboard = log, dashboard.New(engine)
	server, err := rest.New(cmd.Context(), engine, options)
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; --listen sets another address", err)
	}
	log.Info("listening", "url", "http://"+listener.Addr().String(), "version", reweave.Version())
	a.warnOfIdleVariables(log)
	if madeKey != "" { // for the terminal, and not for the log's file
		say(cmd.ErrOrStderr(), "ENDPOINT_API_KEY is not set, so this run has a key of its own. Sign in at")
		say(cmd.ErrOrStderr(), "  http://%s/login?key=%s", listener.Addr(), madeKey)
	}

	group, ctx := errgroup.WithContext(cmd.Context())
	group.Go(func() error { return server.Serve(ctx, listener) })
	if !f.noWorker {
		group.Go(func() error { return engine.Work(ctx, reweave.WorkOptions{Log: log}) })
	}
	if err := group.Wait(); err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	log.Info("stopped")
	return nil
}

func (f *serveFlags) openLog(out io.Writer) (log *slog.Logger, done func(), err error) {
	done = func() {}
	if f.logDir != "" {
		if err := os.MkdirAll(f.logDir, 0o700); err != nil {
			return nil, nil, fmt.Errorf("open the log: %w", err)
		}
		file, err := os.OpenFile(filepath.Join(f.logDir, "reweave.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return nil, nil, fmt.Errorf("open the log: %w", err)
		}
		out, done = io.MultiWriter(out, file), func() { _ = file.Close() }
	}
	return slog.New(slog.NewJSONHandler(out, &slog.HandlerOptions{Level: f.logLevel})), done, nil
}
