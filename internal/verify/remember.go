package verify

import (
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

const (
	keptRecords = 60
	keptSamples = 40
	keptRunes   = 240
	// Past this many records a profile's counts are halved.
	longMemory = 2000
	// After youngRuns, samples are taken from one run in restingRuns.
	youngRuns, restingRuns = 60, 7
)

// Remember adds a validated reading to what is known of its recipe and its source. Either may be nil.
func Remember(reading *replay.Reading, profile *recipe.Profile, history *recipe.History) {
	if len(reading.Rows) == 0 {
		return // an empty listing says nothing about what records look like
	}
	if history != nil {
		history.Closed = reading.Doc.Ending == tree.Closed
		history.Rows, history.Columns = len(reading.Rows), make(map[string][]string, len(reading.Columns))
		for c := range reading.Columns {
			history.Columns[reading.Columns[c].Field.Name] = detached(texts(&reading.Columns[c], keptRecords))
		}
	}
	if profile == nil {
		return
	}
	if profile.Runs++; profile.Skeleton == nil {
		isListing := reading.Program.Recipe.Rows != nil
		profile.Skeleton, profile.SaysEmpty = skeleton(reading.Doc), isListing && SaysEmpty(reading.Doc)
		if isListing && reading.Doc.Kind == tree.HTML {
			profile.SaysTrouble, profile.ShowedAll = detect.Trouble(reading.Doc) != "", !showsOnlyPart(reading.Doc, len(reading.Rows))
		}
		unclaimed, _ := lookAlikes(reading)
		profile.Unclaimed = float64(unclaimed) / float64(len(reading.Rows))
	}
	profile.Headers = append(profile.Headers, newHeaders(reading, profile)...)
	for c := range reading.Columns {
		column := &reading.Columns[c]
		if profile.Field(column.Field.Name) == nil {
			profile.Fields = append(profile.Fields, recipe.FieldProfile{Name: column.Field.Name})
		}
		rememberColumn(column, profile.Field(column.Field.Name), profile.Runs)
	}
	if !profile.KnowsQuirks {
		rememberQuirks(reading, profile)
	}
}

func rememberColumn(column *replay.Column, field *recipe.FieldProfile, run int) {
	if field.Seen > longMemory {
		for _, count := range []*int{&field.Seen, &field.Filled, &field.Unparsed, &field.Struck, &field.Disputed} {
			*count = (*count + 1) / 2
		}
	}
	now := tally(column)
	field.Seen += len(column.Cells)
	field.Filled += now.filled
	field.Unparsed += now.unparsed
	field.Struck += now.struck
	field.Disputed += now.disputed
	if now.filled == 0 {
		field.Blank++
		return
	}
	field.Items = (field.Items + now.items/now.filled + 1) / 2
	if field.Filled == now.filled {
		field.Items = now.items / now.filled
	}
	field.Samples = sampled(field.Samples, texts(column, keptSamples), run)
}

// sampled adds a run's values to a field's samples. Once full, they turn over slowly, so that no single page can
// redefine the field. In a long run they mostly rest, which spares summing them up for each page.
func sampled(samples, values []string, run int) []string {
	if len(samples) < keptSamples {
		for _, text := range values {
			if text != "" && len(samples) < keptSamples {
				samples = append(samples, strings.Clone(text))
			}
		}
		return samples
	}
	turn := run
	if run > youngRuns {
		if turn = run / restingRuns; run%restingRuns != 0 {
			return samples
		}
	}
	// Each slot takes another row's value, or a page that never changes would fill them all with its first.
	for i := range min(2, len(values)) {
		if slot := (2*turn + i) % keptSamples; values[slot%len(values)] != "" {
			samples[slot] = strings.Clone(values[slot%len(values)])
		}
	}
	return samples
}

// texts returns the first cells of a column as they stand on the page.
func texts(column *replay.Column, limit int) []string {
	out := make([]string, min(len(column.Cells), limit))
	for i := range out {
		out[i] = Sample(column.Cells[i].Texts)
	}
	return out
}

// detached copies texts into one piece of memory, so that what is remembered does not keep its whole page there.
func detached(texts []string) []string {
	var all strings.Builder
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	all.Grow(size)
	for i, text := range texts {
		all.WriteString(text)
		texts[i] = all.String()[all.Len()-len(text):]
	}
	return texts
}

func newHeaders(reading *replay.Reading, profile *recipe.Profile) []string {
	var fresh []string
	for _, grid := range reading.Grids {
		for _, label := range grid.Labels {
			folded := tree.Fold(label)
			same := func(known string) bool { return tree.FoldsTo(known, folded) }
			if folded != "" && !slices.ContainsFunc(reading.Program.Recipe.Rows.Headers, same) &&
				!slices.ContainsFunc(profile.Headers, same) && !slices.ContainsFunc(fresh, same) {
				fresh = append(fresh, label)
			}
		}
	}
	return fresh
}

// Sample is the form in which a value is remembered: a list's items on a line each, and long text cut short.
func Sample(texts []string) string {
	if len(texts) == 1 {
		return tree.Shorten(texts[0], keptRunes)
	}
	items := make([]string, min(len(texts), 8))
	for i := range items {
		items[i] = tree.Shorten(texts[i], keptRunes)
	}
	return strings.Join(items, "\n")
}

// Items undoes Sample: it returns the single values and list items among the samples.
func Items(samples []string) []string {
	var items []string
	for _, sample := range samples {
		if sample != "" {
			items = append(items, strings.Split(sample, "\n")...)
		}
	}
	return items
}
