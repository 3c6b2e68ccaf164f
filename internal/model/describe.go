package model

import (
	"context"
	"fmt"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/record"
)

// Names is the answer to Session.NameFields.
type Names struct {
	Names []Name `json:"names"`
}

// Name is a better name for a field.
type Name struct {
	Field string `json:"field"`
	Name  string `json:"name"`
}

const naming = `These records were found on a page that does not name all of their fields. Give each listed field a short snake_case name that says what its values are.`

// NameFields asks what some discovered fields should be called.
func (s *Session) NameFields(ctx context.Context, doc *tree.Doc, records []record.Record, unnamed []string) (*Names, error) {
	text := fmt.Sprintf("Page title: %s\nFields to name: %s\nRecords:\n%s", Quote(tree.Shorten(doc.Title(), 100)), quoteAll(unnamed), listRecords(records, 4))
	return Ask[Names](ctx, s, Question{Role: Proposer, Name: "names", Instructions: naming, Text: text})
}

// Remarks is the answer to Session.Enrich.
type Remarks struct {
	Notes []Remark `json:"notes"`
}

// Remark is one note on a page.
type Remark struct {
	Topic string `json:"topic"`
	Note  string `json:"note"`
}

const enriching = `These records were read from a page. Note what else the page says that someone who uses them should know, such as the period, units, source, caveats and footnotes.
Give at most 10 notes of one sentence, each with a snake_case topic. Do not repeat the records. Give none if there is nothing to add.`

// Enrich returns the model's notes on a page, by topic. It returns none where the model fails.
func (s *Session) Enrich(ctx context.Context, doc *tree.Doc, records []record.Record) map[string]string {
	const size, most = 12000, 10
	page := TextOf(doc)
	// Footnotes stand at the end.
	text := fmt.Sprintf("%d records:\n%sPage: %s\n", len(records), listRecords(records, judgedRecords), Quote(Excerpt(page, []string{page[max(0, len(page)-size/2):]}, size)))
	remarks, err := Ask[Remarks](ctx, s, Question{Role: Proposer, Name: "notes", Instructions: enriching, Text: text})
	if err != nil {
		return nil
	}
	notes := map[string]string{}
	for _, remark := range remarks.Notes[:min(len(remarks.Notes), most)] {
		if topic, note := tree.Collapse(remark.Topic), tree.Collapse(remark.Note); topic != "" && note != "" {
			notes[tree.Shorten(topic, 60)] = tree.Shorten(note, 500)
		}
	}
	return notes
}
