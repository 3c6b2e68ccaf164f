package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

const mostYears = 300

// yearMark matches {year} and its ranges, also as a URL escapes them.
var yearMark = lazily(`(?i)(?:\{|%7B)year(?:(?::|%3A)([^{}%"]*))?(?:\}|%7D)`)

func hasYear(text string) bool {
	return strings.Contains(strings.ToLower(text), "year") && yearMark().MatchString(text)
}

// changeTexts passes each text that may hold {year} through change.
func (j Job) changeTexts(change func(string) string) Job {
	o := &j.Options
	o.Form, o.Follow, o.Steps = slices.Clone(o.Form), slices.Clone(o.Follow), slices.Clone(o.Steps)
	j.Request.URL, o.FollowAll = change(j.Request.URL), change(o.FollowAll)
	if !strings.Contains(o.Body, `"query"`) || strings.Contains(o.Body, `"{year`) || strings.Contains(o.Body, ":{year") {
		o.Body = change(o.Body) // in GraphQL, {year} alone selects a field
	}
	for _, list := range [][]string{o.Form, o.Follow} {
		for i := range list {
			list[i] = change(list[i])
		}
	}
	for i := range o.Steps {
		o.Steps[i].Value = change(o.Steps[i].Value)
	}
	return j
}

// yearsOf lists the years that a job asks for, oldest first, and is nil if it names none.
func yearsOf(job Job) ([]int, error) {
	marked, span := false, ""
	var err error
	job.changeTexts(func(text string) string {
		if !hasYear(text) {
			return text
		}
		for _, mark := range yearMark().FindAllStringSubmatch(text, -1) {
			if span != "" && mark[1] != "" && mark[1] != span {
				err = fmt.Errorf("two ranges of years, %s and %s: give one, and plain {year} elsewhere", span, mark[1])
			}
			marked, span = true, cmp.Or(span, mark[1])
		}
		return text
	})
	if !marked || err != nil {
		return nil, err
	}
	this := strconv.Itoa(job.Now.Year())
	from, to, isRange := strings.Cut(cmp.Or(span, this), "..")
	if !isRange {
		to = from
	}
	first, badFirst := strconv.Atoi(strings.TrimSpace(from))
	last, badLast := strconv.Atoi(cmp.Or(strings.TrimSpace(to), this))
	if badFirst != nil || badLast != nil || first < 1000 || last > 9999 || last < first || last-first >= mostYears {
		return nil, fmt.Errorf("{year:%s}: want a range of at most %d years, the earlier first, such as {year:2019..} or {year:2019..2022}", span, mostYears)
	}
	years := make([]int, last-first+1)
	for i := range years {
		years[i] = first + i
	}
	return years, nil
}

func (j Job) inYear(year int) Job {
	return j.changeTexts(func(text string) string { return yearMark().ReplaceAllString(text, strconv.Itoa(year)) })
}

func (r *Reader) readYears(ctx context.Context, job Job, years []int, yield func(Page) error) error {
	worked := false // in the year before
	for _, year := range years {
		workedBefore, pages := worked, 0
		var current *run
		current = r.newRun(job.inYear(year), func(p Page) error {
			pages++
			isNewYear := year == job.Now.Year() && job.Now.Month() == time.January
			if isNewYear && pages == 1 && mayBeUnpublished(p.Result, current.lastDoc) &&
				(workedBefore || hasEmptyTable(current.lastDoc) || len(years) == 1 && r.works(ctx, job.inYear(year-1))) {
				p.Result = current.emptyResult(p.Result.URL, fmt.Sprintf("nothing is published for %d yet (%s)", year, p.Result.Reason))
			}
			worked = p.Result.Status == record.Validated
			return yield(p)
		})
		current.ofYears = true
		if err := current.read(ctx); err != nil {
			return err
		}
	}
	return nil
}

// mayBeUnpublished tells a page that is missing, or has no rows, from one that is walled off or was redesigned.
func mayBeUnpublished(result *record.Result, doc *tree.Doc) bool {
	if result.Status == record.Blocked {
		return strings.HasPrefix(result.Reason, string(page.ErrorPage)) && (strings.Contains(result.Reason, "404") || strings.Contains(result.Reason, "410"))
	}
	if result.Status == record.NeedsReview { // a guess at what stands around the empty table
		return len(result.Records) <= 1 && hasEmptyTable(doc)
	}
	return result.Status == record.Failed && (doc == nil || tableRows(doc) <= 0 && len(largestList(doc)) == 0)
}

// works reports whether a source's first page gives records. That last year's does shows that the address is right.
func (r *Reader) works(ctx context.Context, job Job) bool {
	works := false
	job.Options.MaxRows = 1
	_ = r.newRun(job, func(p Page) error { // any error is a no
		works = p.Result.Status == record.Validated
		return errEnded
	}).read(ctx)
	return works
}

func hasEmptyTable(doc *tree.Doc) bool {
	if doc == nil {
		return false
	}
	if doc.Kind == tree.JSON {
		return len(largestList(doc)) == 0 && hasEmptyList(doc.Root)
	}
	return tableRows(doc) == 0
}

// tableRows counts the body rows of the tables that have a header, and is -1 where there is no such table.
func tableRows(doc *tree.Doc) int {
	rows := -1
	tree.Walk(doc.Root, func(n *html.Node) bool {
		if n.DataAtom == atom.Table && doc.Grid(n).Labels != nil {
			rows = max(rows, 0)
			for _, row := range doc.Grid(n).Rows {
				if row.Kind == tree.BodyRow {
					rows++
				}
			}
		}
		return true
	})
	return rows
}
