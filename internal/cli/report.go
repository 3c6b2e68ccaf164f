package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/record"
)

const (
	// fewPages is how many pages each get a line. In a longer run a plain replay gets none.
	fewPages = 10
	// fewProblems is how many of a page's problems are spelt out.
	fewProblems = 5
)

// report tells a person on stderr what became of each page.
type report struct {
	*progress
	format sink.Format
	quiet  bool

	records  int
	statuses map[record.Status]int
	// said has the advice and the notes that have been given, which are given once.
	said map[string]bool
}

func newReport(out io.Writer, total int, format sink.Format, quiet bool) *report {
	return &report{
		progress: startProgress(out, total, isTerminal(out) && !quiet), format: format, quiet: quiet,
		statuses: map[record.Status]int{}, said: map[string]bool{},
	}
}

func (r *report) page(result *record.Result) {
	r.statuses[result.Status]++
	if result.Status == record.Validated {
		r.records += len(result.Records)
	}
	r.step(func() {
		switch {
		case result.Status != record.Validated:
			r.trouble(result)
		case r.quiet:
			return
		case max(r.total, r.done) <= fewPages || result.Action != record.Reused || len(result.Problems) > 0:
			say(r.out, "%s: %s, %s", shown(result.URL), counted(len(result.Records), "record"), recipeStory(result))
		}
		r.problems(result)
		r.model(result)
		for _, note := range result.Notes {
			if r.isNews(note) {
				say(r.out, "  note: %s", note)
			}
		}
	})
}

func recipeStory(result *record.Result) string {
	if result.Recipe == nil && result.Action == record.None {
		return "read with no recipe"
	}
	if result.Recipe == nil {
		return "read by the given recipe"
	}
	return fmt.Sprintf("%s recipe %s version %d", result.Action, result.Recipe.ID, result.Recipe.Version)
}

func (r *report) trouble(result *record.Result) {
	if result.Status != record.NeedsReview {
		say(r.out, "%s: %s: %s", shown(result.URL), result.Status, result.Reason)
		return
	}
	withheld := ""
	if !r.format.ShowsStatus() {
		withheld = fmt.Sprintf(", so its %s left out (--format json shows the guess)", counted(len(result.Records), "record")+wasOrWere(len(result.Records)))
	}
	say(r.out, "%s: needs review%s", shown(result.URL), withheld)
	if len(result.Doubts) == 0 {
		say(r.out, "  %s", result.Reason)
	}
	for _, doubt := range result.Doubts {
		if r.isNews(doubt.Kind + "\n" + doubt.Field) {
			printDoubt(r.out, doubt)
		} else {
			say(r.out, "  %s", doubt.Message)
		}
	}
	if result.Recipe != nil && r.isNews("how to review") {
		say(r.out, "  to accept or reject the guess, see: reweave review list")
	}
}

func wasOrWere(n int) string {
	if n == 1 {
		return " was"
	}
	return " were"
}

func (r *report) problems(result *record.Result) {
	if r.format == sink.JSON {
		return // they are in the output
	}
	for i, problem := range result.Problems {
		if i == fewProblems {
			say(r.out, "  and %d more; --format json lists all", len(result.Problems)-i)
			return
		}
		var parts []string
		if problem.Row > 0 {
			parts = append(parts, fmt.Sprint("row ", problem.Row))
		}
		if problem.Field != "" {
			parts = append(parts, problem.Field)
		}
		parts = append(parts, problem.Message)
		if problem.Raw != "" {
			parts = append(parts, fmt.Sprintf("%.80q", problem.Raw))
		}
		say(r.out, "  %s", strings.Join(parts, ": "))
	}
}

// skip tells of a source that could not be asked for.
func (r *report) skip(err error) {
	r.step(func() { say(r.out, "reweave: %v", err) })
}

func (r *report) isNews(what string) bool {
	news := !r.said[what]
	r.said[what] = true
	return news
}

// summarize accounts for every page of a long run.
func (r *report) summarize() {
	if r.quiet || r.done <= fewPages {
		return
	}
	parts, skipped := []string{}, r.done
	for _, status := range []record.Status{record.Validated, record.NeedsReview, record.Failed, record.Blocked} {
		if count := r.statuses[status]; count > 0 {
			parts, skipped = append(parts, fmt.Sprintf("%d %s", count, status)), skipped-count
		}
	}
	if skipped > 0 {
		parts = append(parts, fmt.Sprintf("%d skipped", skipped))
	}
	say(r.out, "%s (%s), %s", counted(r.done, "page"), strings.Join(parts, ", "), counted(r.records, "validated record"))
}
