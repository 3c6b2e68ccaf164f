package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/crawl"
	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/record"
)

// mostTold is how many pages with one outcome are told of. The rest are counted.
const mostTold = 20

// crawlReport runs a crawl, and tells a person on stderr how it goes.
type crawlReport struct {
	*report
	app   *app
	flags *crawlFlags
	// all gives unchanged pages too. replaces names the file that is the reason for that.
	all      bool
	replaces string
	// reads says that the pages give text, not records.
	reads bool

	status  *reweave.CrawlStatus
	told    map[string]int
	emitted int
	sample  sampleTally
}

func (a *app) newCrawlReport(cmd *cobra.Command, flags *crawlFlags, format sink.Format, quiet bool) *crawlReport {
	return &crawlReport{report: newReport(cmd.ErrOrStderr(), 0, format, quiet), app: a, flags: flags, all: flags.emit == emitAll, told: map[string]int{}}
}

// run gives write each page that is to be emitted, with the part of its result that is.
func (r *crawlReport) run(cmd *cobra.Command, engine *reweave.Engine, request reweave.CrawlRequest, toStdout bool, write func(*reweave.CrawlPage, *record.Result) error) error {
	defer r.stop()
	request.Progress = r.advance
	sharesScreen := toStdout && isTerminal(os.Stdout)
	for p, err := range engine.Crawl(cmd.Context(), request) {
		if err != nil {
			r.interrupted()
			return err
		}
		result, isNews := p.Result, r.all || r.status.Baseline == 0
		if !isNews {
			result, isNews = p.Changed(), p.Change != "" || p.IsTrouble()
		}
		if r.tell(p); !isNews {
			continue
		}
		if result.Status == record.Validated {
			r.emitted += len(result.Records)
		}
		if sharesScreen {
			err = r.aside(func() error { return write(p, result) })
		} else {
			err = write(p, result)
		}
		if err != nil {
			return err
		}
	}
	r.stop()
	r.conclude()
	return nil
}

func (r *crawlReport) advance(status *reweave.CrawlStatus) {
	if r.status == nil && !r.quiet {
		if r.flags.resume && status.Done > 0 {
			say(r.out, "resuming crawl %s at %d of %s; the output has the earlier ones too", status.ID, status.Done, counted(int(status.Found), "page"))
		}
		if r.flags.workers {
			say(r.out, "crawl %s is left to the workers; it waits until a reweave worker runs on this database", status.ID)
		}
	}
	r.status = status
	if r.flags.sample == 0 {
		r.moveTo(int(status.Done), int(status.Found))
	}
}

// tell speaks of the pages that are worth a line.
func (r *crawlReport) tell(p *reweave.CrawlPage) {
	result := p.Result
	if r.flags.sample > 0 {
		r.sample.add(p)
	}
	within := func(what string) bool {
		if r.told[what]++; r.told[what] == mostTold+1 {
			say(r.out, "further pages with %s are only counted", what)
		}
		return r.told[what] <= mostTold
	}
	switch {
	case p.IsTrouble():
		if r.app.exitWith(codeOf(result.Status)); within("the status " + string(result.Status)) {
			r.trouble(result)
		}
		return
	case r.quiet:
		return
	case p.Outcome == crawl.Unlisted && within("no place on the site any more"):
		say(r.out, "%s: removed", result.URL)
		return
	case result.Action == record.Learned || result.Action == record.Healed || len(result.Problems) > 0 && p.Change != "" && within("problems"):
		say(r.out, "%s: %s, %s", result.URL, counted(len(result.Records), "record"), recipeStory(result))
		r.problems(result)
	}
	for _, note := range result.Notes {
		if p.Outcome != crawl.Duplicate && !strings.HasPrefix(note, "followed") && p.Outcome != crawl.Unlisted && len(r.said) < 10*mostTold && r.isNews(note) {
			say(r.out, "  note: %s", note)
		}
	}
}

func (r *crawlReport) interrupted() {
	r.stop()
	switch s := r.status; {
	case s == nil || r.flags.sample > 0:
	case r.flags.workers && !s.IsOver():
		say(r.out, "the workers go on: --resume gets their output, and reweave crawls stop %s ends the crawl", s.ID)
	case s.Done > 0:
		say(r.out, "%d of %s are done and stored; the same command with --resume goes on", s.Done, counted(int(s.Found), "page"))
	}
}

func outcomesOf(s *reweave.CrawlStatus) string {
	var parts []string
	for _, outcome := range slices.SortedFunc(maps.Keys(s.Outcomes), func(a, b crawl.Outcome) int {
		return cmp.Or(cmp.Compare(s.Outcomes[b], s.Outcomes[a]), cmp.Compare(a, b))
	}) {
		if s.Outcomes[outcome] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", s.Outcomes[outcome], outcome))
		}
	}
	return strings.Join(parts, ", ")
}

// conclude accounts for every URL.
func (r *crawlReport) conclude() {
	s := r.status
	for _, note := range s.Notes {
		say(r.out, "note: %s", note)
	}
	if s.Limited {
		say(r.out, "the crawl stopped at %s, and the site has more; raise --max-pages", counted(int(s.Found), "page"))
	}
	if s.Outcomes[crawl.Outcome(record.Validated)] == 0 {
		r.app.exitWith(exitFailed)
		if s.Outcomes[crawl.Followed] == s.Done {
			say(r.out, "no link led to a page to read; if other pages lie between, name them with --via")
		}
	}
	if r.quiet {
		return
	}
	summary := fmt.Sprintf("%s (%s)", counted(int(s.Done), "page"), outcomesOf(s))
	if !r.reads {
		summary += ", " + counted(r.emitted, "validated record")
	}
	say(r.out, "%s", summary)
	switch changes := fmt.Sprintf("since pass %d: %d added, %d amended, %d removed", s.Baseline, s.Changes[record.Added], s.Changes[record.Amended], s.Changes[record.Removed]); {
	case r.flags.sample > 0:
		r.sample.print(r, cmp.Or(r.app.options.HTTP.Delay, web.DefaultDelay))
	case s.Baseline == 0:
	case r.replaces != "":
		say(r.out, "%s; %s was there, so it has all the records again (--emit changes gives only those)", changes, r.replaces)
	case r.all:
		say(r.out, "%s", changes)
	default:
		say(r.out, "%s; only what changed was given (--emit all gives everything)", changes)
	}
}

// sampleTally is how each field did on the pages of a sample.
type sampleTally struct {
	fields  []*fieldTally
	records int
}

type fieldTally struct {
	name, value, doubt       string
	filled, unparsed, doubts int
}

func (t *sampleTally) field(name string) *fieldTally {
	if i := slices.IndexFunc(t.fields, func(f *fieldTally) bool { return f.name == name }); i >= 0 {
		return t.fields[i]
	}
	t.fields = append(t.fields, &fieldTally{name: name})
	return t.fields[len(t.fields)-1]
}

func (t *sampleTally) add(p *reweave.CrawlPage) {
	t.records += len(p.Result.Records)
	for _, row := range p.Result.Records {
		for _, cell := range row {
			if f := t.field(cell.Name); cell.Value != nil {
				if f.filled++; f.value == "" {
					f.value = tree.Shorten(string(record.AppendValue(nil, cell.Value)), 40)
				}
			}
		}
	}
	for _, problem := range p.Result.Problems {
		if problem.Field != "" {
			t.field(problem.Field).unparsed++
		}
	}
	for _, doubt := range p.Result.Doubts {
		name := doubt.Field
		if name == "" || doubt.Kind == string(crawl.OtherTemplate) {
			name = "(the page)"
		}
		f := t.field(name)
		f.doubts, f.doubt = f.doubts+1, cmp.Or(f.doubt, doubt.Message)
	}
}

func (t *sampleTally) print(r *crawlReport, delay time.Duration) {
	var rows [][]string
	for _, f := range t.fields {
		fill := fmt.Sprintf("%d/%d (%d%%)", f.filled, t.records, 100*f.filled/max(1, t.records))
		doubts := "none"
		if f.doubts > 0 {
			doubts = counted(f.doubts, "page") + ": " + f.doubt
		}
		rows = append(rows, []string{f.name, fill, fmt.Sprint(f.unparsed), f.value, doubts})
	}
	if len(rows) > 0 {
		_ = printColumns(r.out, []string{"field", "filled", "problems", "example", "doubts"}, rows) // as with all talk
	}
	whole := counted(int(r.status.Found), "page")
	if len(r.flags.Sitemaps) == 0 {
		whole = "at least " + whole
	}
	if delay > 0 {
		whole += fmt.Sprintf("; on one host, the pauses between them take %s", (time.Duration(r.status.Found) * delay).Round(time.Second))
	}
	say(r.out, "the whole crawl has %s", whole)
}
