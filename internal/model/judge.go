package model

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Doubted is the kind of a doubt that the judge raises.
const Doubted = "model_doubts"

// Reading is what one candidate read, with each value's raw text.
type Reading struct {
	Records []record.Record
	Places  [][]record.Place
}

// Verdict is the judge's answer.
type Verdict struct {
	Reasoning string `json:"reasoning"`
	// Winner counts from 1. With 0 every candidate is rejected.
	Winner    int      `json:"winner"`
	Uncertain []string `json:"uncertain_fields"`
}

const judging = `You check records that were read from a page. Compare each candidate's values with the page and with what each field means.
Numbers, dates and links are in a standard spelling, and long values are shortened.
winner is the number of the candidate that is right in every field and has all of the page's records, or 0 if none is. Reject a candidate that fills a field which the page lacks.
uncertain_fields lists the winner's fields that you cannot confirm. Keep reasoning to one sentence.`

const (
	judgedRecords = 5
	judgedText    = 6000
)

// Judge shows the model a page and the values that some candidates read from it, and never how they were found.
func (s *Session) Judge(ctx context.Context, doc *tree.Doc, fields []schema.Field, candidates []Reading) (*Verdict, error) {
	var out strings.Builder
	out.WriteString(listFields(fields, nil))
	decoys := decoyOf(candidates[0])
	candidates = slices.Concat(decoys, candidates)
	var values []string
	for i, c := range candidates {
		fmt.Fprintf(&out, "\nCandidate %d has %d records:\n%s", i+1, len(c.Records), listRecords(c.Records, judgedRecords))
		if len(c.Places) > 0 {
			for _, place := range slices.Concat(c.Places[0], c.Places[len(c.Places)-1]) {
				values = append(values, place.Raw)
			}
		}
	}
	fmt.Fprintf(&out, "\nPage title: %s\nPage: %s\n", Quote(tree.Shorten(doc.Title(), 100)), Quote(Excerpt(TextOf(doc), values, judgedText)))
	verdict, err := Ask[Verdict](ctx, s, Question{Role: Judge, Name: "verdict", Instructions: judging, Text: out.String()})
	if err != nil {
		return nil, err
	}
	if verdict.Winner != 0 && (verdict.Winner <= len(decoys) || verdict.Winner > len(candidates)) {
		err = fmt.Errorf("model %s: %w: the judge chose a decoy, or no candidate at all", s.Name(Judge), ErrNonsense)
		s.Note(err.Error())
		return nil, err
	}
	verdict.Winner = max(0, verdict.Winner-len(decoys))
	verdict.Reasoning = tree.Shorten(tree.Collapse(verdict.Reasoning), 200)
	return verdict, nil
}

// decoyOf returns a reading with each value in the next field, where that makes a difference. It is shown first, so
// that a judge who agrees to anything gives itself away.
func decoyOf(genuine Reading) []Reading {
	var decoy Reading
	for _, r := range genuine.Records {
		moved := slices.Clone(r)
		for i := range moved {
			moved[i].Value = r[(i+1)%len(r)].Value
		}
		decoy.Records = append(decoy.Records, moved)
	}
	if listRecords(decoy.Records, judgedRecords) == listRecords(genuine.Records, judgedRecords) {
		return nil
	}
	return []Reading{decoy}
}

// Doubts returns what the judge holds against the winner, or against all.
func (v *Verdict) Doubts(fields []schema.Field) (doubts []record.Doubt) {
	if v.Winner == 0 {
		return []record.Doubt{{Kind: Doubted, Message: fmt.Sprintf("the judge rejects the records: %q", v.Reasoning)}}
	}
	for _, f := range fields {
		if slices.Contains(v.Uncertain, f.Name) && !f.IsOrigin() {
			doubts = append(doubts, record.Doubt{Kind: Doubted, Field: f.Name, Message: "the judge cannot confirm " + f.Name})
		}
	}
	return doubts
}
