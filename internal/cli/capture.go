package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

func (a *app) captureCommand() *cobra.Command {
	var source reweave.Source
	cmd := &cobra.Command{
		Use:   "capture URL",
		Short: "List the API calls that a page makes",
		Long: `Open a page in a browser, and list each XHR and fetch call that it makes, with the shape of what was sent and
what came back. It picks none and stores nothing. --format json gives the bodies too, tokens and all.`,
		Example: `  reweave capture https://example.org/notices
  reweave capture https://example.org/search --step "fill #year => 2026" --step "click #go" --format json`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().SortFlags = false
	asJSON := jsonFlag(cmd)
	a.addBrowserFlags(cmd, &source)
	a.addFetchFlags(cmd)
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
		source.Location = args[0]
		capture, err := engine.Capture(cmd.Context(), source)
		if wall, ok := errors.AsType[*page.Blocked](err); ok {
			say(cmd.ErrOrStderr(), "blocked: %s", wall)
			a.exitWith(codeOf(record.Blocked))
			return nil
		}
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), capture)
		}
		for _, call := range capture.Calls {
			printCall(cmd.OutOrStdout(), call)
		}
		say(cmd.ErrOrStderr(), "%s by %s (HTTP %d)", counted(len(capture.Calls), "call"), capture.FinalURL, capture.PageStatus)
		return nil
	})
	return cmd
}

func printCall(out io.Writer, call reweave.CapturedCall) {
	say(out, "%s %s", call.Method, call.URL)
	if call.RequestBody != "" {
		say(out, "  sent %s", cmp.Or(outline(call.RequestBodyShape), fmt.Sprintf("%.200s", call.RequestBody)))
	}
	if call.Status == 0 {
		say(out, "  no reply: %s", cmp.Or(call.Omitted, "the page called it off"))
		return
	}
	media, _, _ := strings.Cut(call.ContentType, ";")
	say(out, "  got  %d %s", call.Status, cmp.Or(call.Omitted, humanize.Bytes(uint64(len(call.Body)))+" "+cmp.Or(outline(call.BodyShape), media)))
}

// outline shows a JSON value's keys, and for each array its length and first item: {rows: [20 × {name, date}]}.
func outline(value []byte) string {
	const depth = 6
	return outlineOf(jsontext.NewDecoder(strings.NewReader(string(value)), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), depth)
}

// outlineOf reads the next value, which is known to be well formed. A plain value has no outline.
func outlineOf(decoder *jsontext.Decoder, depth int) string {
	const mostKeys = 20
	kind := decoder.PeekKind()
	if (kind != '{' && kind != '[') || depth == 0 {
		_ = decoder.SkipValue()
		return ""
	}
	_, _ = decoder.ReadToken()
	var parts []string
	count := 0
	for ; !strings.ContainsRune("]}\x00", rune(decoder.PeekKind())); count++ {
		var name string
		if kind == '{' {
			key, _ := decoder.ReadToken()
			name = key.String()
		}
		if count >= mostKeys || (kind == '[' && count > 0) {
			_ = decoder.SkipValue()
		} else {
			parts = append(parts, strings.TrimSuffix(strings.TrimPrefix(name+": "+outlineOf(decoder, depth-1), ": "), ": "))
		}
	}
	_, _ = decoder.ReadToken()
	switch {
	case kind == '{' && count > mostKeys:
		return fmt.Sprintf("{%s, and %d more}", strings.Join(parts, ", "), count-mostKeys)
	case kind == '{':
		return "{" + strings.Join(parts, ", ") + "}"
	case count == 0:
		return "[]"
	}
	return fmt.Sprintf("[%d × %s]", count, cmp.Or(parts[0], "value"))
}
