package cli

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/record"
)

// addModelFlags gives a command the flags that name a model. They set a.options.
func (a *app) addModelFlags(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &a.options.Model
	flags.StringVar(&o.Name, "model", "", "ask this model, as `provider/name`, where the built-in learner is unsure")
	flags.StringVar(&o.URL, "model-url", "", "the `URL` of an OpenAI-compatible service; its key is REWEAVE_MODEL_KEY")
	flags.StringVar(&o.Propose, "propose-model", "", "another `model` to propose")
	flags.StringVar(&o.Judge, "judge-model", "", "another `model` to judge")
	flags.StringVar(&o.Vision, "vision-model", "", "another `model` to read pictures")
	flags.Var(&parsedFlag{kind: "when", shown: "doubt", set: func(when string) error {
		when = strings.ToLower(strings.TrimSpace(when))
		if o.JudgeAlways = when == "always"; !o.JudgeAlways && when != "doubt" {
			return errors.New("give doubt or always")
		}
		return nil
	}}, "judge", "have the model confirm a new recipe in doubt, or always")
	completeWith(cmd, "judge", "doubt", "always")
	flags.Var(&parsedFlag{kind: "N", shown: strconv.Itoa(reweave.DefaultMaxModelCalls), set: func(text string) (err error) {
		if o.MaxCalls, err = strconv.Atoi(text); err != nil || o.MaxCalls < 0 {
			return errors.New("give a whole number, 0 or more")
		}
		if o.MaxCalls == 0 {
			o.MaxCalls = reweave.NoModelCalls
		}
		return nil
	}}, "max-model-calls", "the most model calls in a run, or in a day of a longer one")
	flags.Var(durationFlag(reweave.DefaultModelTimeout, func(limit time.Duration) { o.Timeout = limit }), "model-timeout", "the limit for one question to a model")
}

// modelKey has no flag, since other users can see a command line.
func modelKey() string { return os.Getenv(variablePrefix + "MODEL_KEY") }

func addStrategyFlag(cmd *cobra.Command, o *reweave.SourceOptions) {
	cmd.Flags().Var(&parsedFlag{kind: "name", set: func(name string) error {
		o.Strategy = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
		return nil
	}}, "strategy", "have the model read each document, with no recipe: per_document or multi_row_vision")
	completeWith(cmd, "strategy", reweave.PerDocument, reweave.MultiRowVision)
}

// model tells what a page cost, and the model's notes where the output has no place for them.
func (r *report) model(result *record.Result) {
	if tokens := result.ModelTokens; result.ModelCalls > 0 {
		say(r.out, "  %s: %d tokens in, %d out", counted(result.ModelCalls, "model call"), tokens.Input, tokens.Output)
	}
	if r.format != sink.JSON {
		for _, topic := range slices.Sorted(maps.Keys(result.Enrichment)) {
			say(r.out, "  the model on %s: %s", topic, result.Enrichment[topic])
		}
	}
}
