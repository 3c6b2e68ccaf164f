package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/schema"
)

// outputFlags say where records go, and in what format.
type outputFlags struct {
	format, path string
}

func (f *outputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.format, "format", "", "json, jsonl, table, csv, xlsx or parquet (default: table on a terminal, else jsonl)")
	cmd.Flags().StringVarP(&f.path, "output", "o", "", "write to this `file`, in the format of its extension")
	completeWith(cmd, "format", sink.Formats()...)
}

func (f *outputFlags) toFile() bool { return f.path != "" && f.path != stdinName }

// choose returns the format: the one typed, else the file's, else the variable's, else usual.
func (f *outputFlags) choose(cmd *cobra.Command, usual sink.Format) (sink.Format, error) {
	if f.toFile() && !cmd.Flags().Changed("format") {
		if format, err := sink.FormatOfPath(f.path); err == nil || f.format == "" {
			return format, err
		}
	}
	format, err := sink.ParseFormat(cmp.Or(f.format, string(usual)))
	if err != nil {
		return "", fmt.Errorf("--format: %w", err)
	}
	if format.IsBinary() && !f.toFile() && isTerminal(cmd.OutOrStdout()) {
		return "", fmt.Errorf("%s is not for a terminal; add -o FILE.%s", format, format)
	}
	return format, nil
}

func (f *outputFlags) open(cmd *cobra.Command, format sink.Format, fields []schema.Field) (*sink.Writer, error) {
	if f.toFile() {
		return sink.Create(f.path, format, sink.Options{Fields: fields})
	}
	return sink.New(cmd.OutOrStdout(), format, sink.Options{Fields: fields, Width: widthOf(cmd.OutOrStdout())})
}

// widthOf returns a terminal's columns, and zero for anything else.
func widthOf(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return width
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// jsonFlag adds --format to a command that prints for people unless it is asked for JSON.
func jsonFlag(cmd *cobra.Command) *bool {
	asJSON := new(bool)
	cmd.Flags().Var(&parsedFlag{kind: "table|json", shown: "table", set: func(name string) error {
		format, err := sink.ParseFormat(name)
		*asJSON = format == sink.JSON || format == sink.JSONL
		// REWEAVE_FORMAT may name a format that is meant for records.
		if err != nil || !*asJSON && format != sink.Table && os.Getenv(variablePrefix+"FORMAT") != name {
			return fmt.Errorf("%q is neither table nor json", name)
		}
		return nil
	}}, "format", "json prints one object a line")
	completeWith(cmd, "format", sink.Table, sink.JSON)
	return asJSON
}

// printJSON prints each value on a line.
func printJSON[T any](out io.Writer, values ...T) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		line.Reset()
		if err := encoder.Encode(value); err != nil {
			return err
		}
		if _, err := out.Write(sink.PrintableJSON(line.Bytes())); err != nil {
			return err
		}
	}
	return nil
}

// printColumns prints rows under their header, aligned and with no rules, so that grep and cut can work on them.
func printColumns(out io.Writer, header []string, rows [][]string) error {
	columns := table.NewWriter()
	style := table.StyleDefault
	style.Options = table.OptionsNoBordersAndSeparators
	style.Box.PaddingLeft, style.Box.PaddingRight, style.Format.Header = "", "  ", text.FormatUpper
	columns.SetStyle(style)
	columns.SuppressTrailingSpaces()
	printable := func(cells []string) table.Row {
		row := make(table.Row, len(cells))
		for i, cell := range cells {
			row[i] = sink.Printable(cell)
		}
		return row
	}
	columns.AppendHeader(printable(header))
	for _, cells := range rows {
		columns.AppendRow(printable(cells))
	}
	_, err := fmt.Fprintln(out, columns.Render())
	return err
}

// say prints one line that may hold scraped text, keeping the format's indent.
func say(w io.Writer, format string, args ...any) {
	line := strings.TrimLeft(format, " ")
	_, _ = fmt.Fprintln(w, format[:len(format)-len(line)]+sink.Printable(fmt.Sprintf(line, args...)))
}

// shown is an address as a person would type it: a file's is its path from here.
func shown(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "file" {
		return strings.TrimSuffix(address, ":")
	}
	if here, err := os.Getwd(); err == nil {
		if path, err := filepath.Rel(here, filepath.FromSlash(u.Path)); err == nil && filepath.IsLocal(path) {
			return path
		}
	}
	return u.Path
}

func shownTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// counted is a number with its noun.
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
