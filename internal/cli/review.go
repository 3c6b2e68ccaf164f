package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/record"
)

// reviewRows is how many records of a guess are shown to a person.
const reviewRows = 20

func (a *app) reviewCommand() *cobra.Command {
	return group("review", "Settle the results that wait for a person", a.reviewList(), a.reviewShow(),
		a.reviewVerdict("accept", "Say that the records are right: the guess becomes the recipe", (*reweave.Engine).Accept),
		a.reviewVerdict("reject", "Say that the records are wrong: the guess is never tried again", (*reweave.Engine).Reject))
}

func (a *app) reviewList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the open reviews", Args: arguments(0, 0)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, _ []string, engine *reweave.Engine) error {
		reviews, err := engine.Reviews(cmd.Context())
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(cmd.OutOrStdout(), reviews...)
		case len(reviews) == 0:
			say(cmd.ErrOrStderr(), "nothing waits for review")
			return nil
		}
		var rows [][]string
		for _, review := range reviews {
			var doubts []string
			for _, doubt := range review.Doubts {
				doubts = append(doubts, doubt.Message)
			}
			rows = append(rows, []string{review.ID, shownTime(review.CreatedAt), shown(review.Page.URL), strings.Join(doubts, "; ")})
		}
		return printColumns(cmd.OutOrStdout(), []string{"id", "since", "first page", "doubt"}, rows)
	})
	return cmd
}

func (a *app) reviewShow() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show ID", Short: "Show a doubt, the records in question, and the flags that would settle it",
		Args: arguments(1, 1), ValidArgsFunction: a.completeReviews,
	}
	asJSON := jsonFlag(cmd)
	wantPage := cmd.Flags().Bool("page", false, "print the page that raised the doubt")
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
		review, guess, err := engine.Review(cmd.Context(), args[0])
		switch {
		case err != nil:
			return err
		case *wantPage:
			return printArchived(cmd, engine, &review.Page)
		case *asJSON:
			return printJSON(cmd.OutOrStdout(), struct {
				*reweave.Review
				Guess *record.Result `json:"guess"`
			}{review, guess})
		}
		return printReview(cmd, review, guess)
	})
	return cmd
}

func printReview(cmd *cobra.Command, review *reweave.Review, guess *record.Result) error {
	w := cmd.OutOrStdout()
	if review.IsOfReading() {
		say(w, "review %s (%s), of what a model read; --page prints the document", review.ID, review.State)
	} else {
		say(w, "review %s (%s), of recipe %s version %d", review.ID, review.State, review.Recipe.ID, review.Recipe.Version)
	}
	for _, doubt := range review.Doubts {
		printDoubt(w, doubt)
	}
	more := len(guess.Records) - reviewRows
	guess.URL, guess.Places, guess.Records = shown(guess.URL), nil, guess.Records[:min(len(guess.Records), reviewRows)]
	table, err := sink.New(w, sink.Table, sink.Options{Width: widthOf(w)})
	if err != nil {
		return err
	}
	if err := table.Write(guess); err != nil {
		return err
	}
	if err := table.Close(); err != nil {
		return err
	}
	if more > 0 {
		say(w, "and %d more; --format json lists all", more)
	}
	say(w, "if these are right: reweave review accept %s", review.ID)
	return nil
}

func (a *app) reviewVerdict(verb, short string, settle func(*reweave.Engine, context.Context, string) error) *cobra.Command {
	return &cobra.Command{
		Use: verb + " ID...", Short: short, Args: arguments(1, -1), ValidArgsFunction: a.completeReviews,
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
			for _, id := range args {
				if err := settle(engine, cmd.Context(), id); err != nil {
					return err
				}
				say(cmd.ErrOrStderr(), "%sed review %s", verb, id)
			}
			return nil
		}),
	}
}

func (a *app) completeReviews(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return a.completeIDs(cmd, args, func(engine *reweave.Engine) (ids []string, err error) {
		reviews, err := engine.Reviews(cmd.Context())
		for _, review := range reviews {
			ids = append(ids, cobra.CompletionWithDesc(review.ID, sink.Printable(shown(review.Page.URL))))
		}
		return ids, err
	})
}
