package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/joho/godotenv"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reweave/reweave/internal/tree"
)

const variablePrefix = "REWEAVE_"

// applyEnvironment gives each flag that was not typed the value of its variable, from the environment or else .env.
// Such a flag does not count as changed, so a command can still tell what was typed.
func applyEnvironment(cmd *cobra.Command) error {
	if err := loadDotEnv(); err != nil {
		return err
	}
	var failure error
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		variable := variableOf(flag)
		value := os.Getenv(variable)
		if value == "" || flag.Changed || flag.Name == "help" || flag.Name == "version" {
			return
		}
		for line := range strings.Lines(value) { // a repeatable flag takes a value a line
			if err := flag.Value.Set(forFlag(flag, strings.TrimSpace(line))); err != nil && failure == nil {
				failure = fmt.Errorf("%s: %s", variable, complaint(flag, err))
			}
		}
	})
	return failure
}

func variableOf(flag *pflag.Flag) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
}

func forFlag(flag *pflag.Flag, value string) string {
	if flag.Value.Type() == "bool" {
		switch strings.ToLower(value) {
		case "yes", "on":
			return "true"
		case "no", "off":
			return "false"
		}
	}
	return value
}

// loadDotEnv adds to the environment what it lacks of .env. All of it is loaded, since it also holds providers' keys.
func loadDotEnv() error {
	text, err := os.ReadFile(".env")
	if err != nil {
		if errors.Is(err, os.ErrPermission) {
			return err
		}
		return nil // there is none, or it is a Python environment's folder
	}
	if text, err = tree.Decode(text, "text/plain"); err != nil {
		return fmt.Errorf(".env: %w", err)
	}
	variables, err := godotenv.UnmarshalBytes(bytes.ReplaceAll(text, []byte("\r"), []byte("\n")))
	if err != nil {
		if !bytes.Contains(text, []byte(variablePrefix)) {
			return nil // another program's
		}
		// The parser's own message quotes the rest of the file, secrets and all.
		return errors.New(".env: each line must be NAME=value, with its quotes closed")
	}
	for name, value := range variables {
		if _, set := os.LookupEnv(name); !set && name != "" {
			if err := os.Setenv(name, value); err != nil {
				return fmt.Errorf(".env: %s: %w", name, err)
			}
		}
	}
	return nil
}
