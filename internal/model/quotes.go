package model

import (
	"context"
	"fmt"

	"github.com/reweave/reweave/schema"
)

// Transcript is what a model says that a document shows. None of it is a value until it is found in the document.
type Transcript struct {
	Records []Quotes `json:"records"`
}

// Quotes are the texts of one record.
type Quotes struct {
	Quotes []FieldQuote `json:"quotes"`
}

// FieldQuote is the text of one field, or one item of a list.
type FieldQuote struct {
	Field string `json:"field"`
	Text  string `json:"text"`
}

const (
	copying = `Copy each value letter for letter as it stands, with no label and no words around it. Do not respell, complete or work out anything.
Leave out a field that is not there. For a list, give one quote for each item.`
	quotingDocument = "You read one record from a document, or from a part of one.\n" + copying
	quotingTable    = "You read a table from the picture of a page. Give a record for each entry, in order, and none for headers or totals. Give no records if the page has no such table.\n" + copying
)

// QuoteDocument asks for one record's values in a document's text. With images in its place it asks the vision model.
func (s *Session) QuoteDocument(ctx context.Context, wanted schema.Schema, text string, images [][]byte) (*Quotes, error) {
	q := Question{Role: Proposer, Name: "record", Instructions: quotingDocument, Text: listFields(wanted.Fields, wanted.Examples)}
	if len(images) > 0 {
		q.Role, q.Images = Vision, images
	} else {
		q.Text += "Document: " + Quote(text)
	}
	return Ask[Quotes](ctx, s, q)
}

// QuoteTable asks for the records in the picture of a page. Earlier is a record of the page before, since a table's
// later pages often have no header.
func (s *Session) QuoteTable(ctx context.Context, wanted schema.Schema, image []byte, earlier *Quotes) (*Transcript, error) {
	text := listFields(wanted.Fields, wanted.Examples)
	if earlier != nil {
		text += "An earlier page had this record:"
		for _, quote := range earlier.Quotes {
			text += fmt.Sprintf(" %s: %s", Quote(quote.Field), Quote(quote.Text))
		}
	}
	return Ask[Transcript](ctx, s, Question{Role: Vision, Name: "table", Instructions: quotingTable, Text: text, Images: [][]byte{image}})
}
