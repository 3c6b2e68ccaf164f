package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/tree"
)

const stdinName = "-"

// locations returns a command's arguments, and then the lines of its --input file.
func locations(cmd *cobra.Command, args []string, input string) ([]string, error) {
	all := slices.Clone(args)
	if input != "" {
		listed, err := readList(cmd, input)
		if err != nil {
			return nil, fmt.Errorf("--input: %w", err)
		}
		if len(listed) == 0 {
			return nil, fmt.Errorf("--input: %s lists no source", input)
		}
		all = append(all, listed...)
	}
	if len(all) == 0 {
		return nil, errors.New("no source: give a URL, a file, - for standard input, or --input FILE")
	}
	if first := slices.Index(all, stdinName); first >= 0 && (input == stdinName || slices.Contains(all[first+1:], stdinName)) {
		return nil, errors.New("standard input can be read only once")
	}
	return all, nil
}

// readList reads one source a line, but for blank lines and comments.
func readList(cmd *cobra.Command, path string) ([]string, error) {
	data, err := readInput(cmd, path)
	if err != nil {
		return nil, err
	}
	if data, err = tree.Decode(data, "text/plain"); err != nil {
		return nil, err
	}
	var listed []string
	for line := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		if len(line) > 1 && line[0] == '"' && line[len(line)-1] == '"' { // a spreadsheet quotes a cell with a comma
			line = line[1 : len(line)-1]
		}
		if line != "" && !strings.HasPrefix(line, "#") {
			listed = append(listed, line)
		}
	}
	return listed, nil
}

// readInput reads a file, or standard input for "-".
func readInput(cmd *cobra.Command, path string) ([]byte, error) {
	if path == stdinName {
		return readAll(cmd.Context(), cmd.InOrStdin())
	}
	return os.ReadFile(path)
}

// sourceAt returns the source that an argument names.
func sourceAt(cmd *cobra.Command, engine *reweave.Engine, location string) (reweave.Source, error) {
	if location != stdinName {
		return reweave.At(location), nil
	}
	content, err := readAll(cmd.Context(), io.LimitReader(cmd.InOrStdin(), engine.MaxBody()+1))
	return reweave.Source{Content: content}, err
}

// readAll gives way to an interrupt, which a read from a terminal does not.
func readAll(ctx context.Context, from io.Reader) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(from)
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
