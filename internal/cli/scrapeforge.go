package cli

import (
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// applyScrapeForge reads ScrapeForge's variables, where neither a flag nor reweave's own variable says otherwise.
func (a *app) applyScrapeForge(cmd *cobra.Command, f *serveFlags) error {
	for _, pair := range [][2]string{
		{"DATABASE_URL", "db"}, {"RATE_LIMIT_REQUESTS", "rate-limit"}, {"RATE_LIMIT_WINDOW", "rate-window"},
		{"MAX_RETRIES", "retries"}, {"BACKOFF_BASE_SECONDS", "backoff"}, {"CRAWL_TIMEOUT_SECONDS", "timeout"},
		{"MEDIA_DIR", "media-dir"}, {"LOG_DIR", "log-dir"},
	} {
		variable, flag := pair[0], cmd.Flag(pair[1])
		value := strings.TrimSpace(os.Getenv(variable))
		if value == "" || flag.Changed || os.Getenv(variableOf(flag)) != "" {
			continue
		}
		if flag.Name == "db" {
			value = fromSQLAlchemy(value)
		}
		if err := flag.Value.Set(value); err != nil {
			return fmt.Errorf("%s: %s", variable, complaint(flag, err))
		}
	}
	if text := strings.TrimSpace(os.Getenv("SCHEMA_FAILURE_SCORE_THRESHOLD")); text != "" {
		share, err := strconv.ParseFloat(text, 64)
		if err != nil || !(share >= 0 && share <= 1) {
			return fmt.Errorf("SCHEMA_FAILURE_SCORE_THRESHOLD: %q is not a number from 0 to 1", text)
		}
		f.server.API.MaxEmpty = &share
	}
	return nil
}

// fromSQLAlchemy turns sqlite:///./state.db into a path, and drops the driver of postgresql+asyncpg://.
func fromSQLAlchemy(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	switch scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+"); {
	case !isURL:
		return address
	case scheme == "sqlite":
		path, _, _ := strings.Cut(strings.TrimPrefix(rest, "/"), "?")
		return path
	}
	return scheme + "://" + rest
}

func (a *app) warnOfIdleVariables(log *slog.Logger) {
	if os.Getenv("SIMILARITY_THRESHOLD") != "" {
		log.Warn("SIMILARITY_THRESHOLD has no effect: recipes merge when they read the same records")
	}
	if os.Getenv("LLM_API_KEY") != "" && a.options.Model.Name == "" {
		log.Warn("LLM_API_KEY is not used until REWEAVE_MODEL names its model: a client cannot choose where the key goes")
	}
}
