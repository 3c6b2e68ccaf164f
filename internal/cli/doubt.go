package cli

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/record"
)

// printDoubt shows the readings that a doubt is torn between, each with the flag that chooses it.
func printDoubt(w io.Writer, doubt record.Doubt) {
	say(w, "  %s", doubt.Message)
	flags, widest := make([]string, len(doubt.Options)), 0
	for i, option := range doubt.Options {
		flags[i] = flagFor(doubt.Field, option)
		widest = max(widest, min(len([]rune(flags[i])), 48))
	}
	for i, option := range doubt.Options {
		var about []string
		if option.Label != "" && !strings.Contains(option.Label, option.Value) {
			about = append(about, option.Label+":")
		}
		for _, sample := range option.Samples {
			about = append(about, fmt.Sprintf("%.40q", sample))
		}
		if i == 0 {
			about = append(about, "(the guess)")
		}
		line := fmt.Sprintf("    %-*s  %s", widest, flags[i], sink.Printable(strings.Join(about, " ")))
		_, _ = fmt.Fprintln(w, strings.TrimRight(line, " "))
	}
}

// flagFor returns the flag that chooses an option, ready to paste into a shell.
func flagFor(field string, option record.Option) string {
	switch option.Setting {
	case record.SetColumn:
		return "--column " + shellWord(field+"="+option.Value)
	case record.SetExample:
		return "-f " + shellWord(field+"="+option.Value)
	}
	return "--" + strings.ReplaceAll(string(option.Setting), "_", "-") + " " + shellWord(option.Value)
}

// shellWord quotes scraped text so that a shell takes it as one word and runs none of it.
func shellWord(text string) string {
	text = sink.Printable(text)
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.,/:=+", r)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
