package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reweave/reweave/internal/read"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Quote keeps a page's text on one line and within quotes, so that it cannot pass for a part of the question.
func Quote(text string) string { return string(record.AppendValue(nil, text)) }

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return strings.Join(quoted, " ")
}

func listFields(fields []schema.Field, examples []schema.Example) string {
	var out strings.Builder
	out.WriteString("Fields:\n")
	for _, f := range fields {
		if f.IsOrigin() {
			continue
		}
		fmt.Fprintf(&out, "- %s (%s)", f.Name, cmp.Or(f.Type, schema.String))
		if f.Description != "" {
			out.WriteString(": " + tree.Shorten(tree.Collapse(f.Description), 300))
		}
		if len(examples) > 0 && examples[0][f.Name].Text != "" {
			out.WriteString(", such as " + Quote(tree.Shorten(examples[0][f.Name].Text, 60)))
		}
		out.WriteString("\n")
	}
	return out.String()
}

// listRecords shows the first records and the last, a line each.
func listRecords(records []record.Record, count int) string {
	var out []byte
	for i, r := range records {
		if i < count || i == len(records)-1 {
			out = append(shortened(r).AppendJSON(out), '\n')
		}
	}
	return string(out)
}

func shortened(r record.Record) record.Record {
	const length, items = 120, 4
	r = slices.Clone(r)
	for i := range r {
		switch value := r[i].Value.(type) {
		case string:
			r[i].Value = tree.Shorten(value, length)
		case []string:
			var shown []string
			for _, item := range value[:min(len(value), items)] {
				shown = append(shown, tree.Shorten(item, length/2))
			}
			if len(value) > items {
				shown = append(shown, fmt.Sprintf("… %d items", len(value)))
			}
			r[i].Value = shown
		case []record.Record:
			r[i].Value = value[:min(len(value), 2)]
		}
	}
	return r
}

// TextOf returns a page as a reader sees it.
func TextOf(doc *tree.Doc) string {
	reading, err := read.Page(doc, doc.URL, read.Options{Format: read.Text})
	if err != nil {
		return tree.Text(doc.Root)
	}
	return reading.Text
}

// Excerpt returns at most about size bytes of a text: its start, and the parts around the first sight of each value.
func Excerpt(text string, values []string, size int) string {
	if len(text) <= size {
		return text
	}
	const before, after = 300, 300
	spans, used := [][2]int{{0, size / 6}}, size/6
	for _, value := range values {
		at := strings.Index(text, value[:min(len(value), 40)])
		if at >= 0 && used+before+after <= size && !slices.ContainsFunc(spans, func(s [2]int) bool { return s[0] <= at && at < s[1] }) {
			spans, used = append(spans, [2]int{max(0, at-before), at + after}), used+before+after
		}
	}
	spans[min(1, len(spans)-1)][1] += size - used
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	var out strings.Builder
	end := 0
	for _, span := range spans {
		if span[0] > end {
			out.WriteString("\n[…]\n")
		}
		if start, stop := max(end, span[0]), min(len(text), span[1]); start < stop {
			out.WriteString(text[start:stop])
			end = stop
		}
	}
	return strings.ToValidUTF8(out.String(), string(utf8.RuneError))
}
