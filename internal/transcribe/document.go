package transcribe

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

const (
	// partSize is how many bytes of a document go into one question.
	partSize = 12000
	// partImages is how many pages of a scan do.
	partImages = 3
)

// portion is as much of a document as one question shows.
type portion struct {
	text   string
	images [][]byte
}

// PerDocument reads one record from a document. Long ones are read in parts, until every field has a value.
func (r *Reader) PerDocument(ctx context.Context, job loop.Job) (*record.Result, error) {
	if blocked := walled(job); blocked != nil {
		return blocked, nil
	}
	lines, d, values := linesOf(job.Doc), newDraft(job), row{}
	whole := newPassage(cellsOf(lines))
	var failed error
	ask := func(p portion) (more bool) {
		wanted := job.Schema
		wanted.Fields = slices.DeleteFunc(slices.Clone(wanted.Fields), func(f schema.Field) bool { return f.IsOrigin() || values.has(f.Name) })
		if len(wanted.Fields) == 0 {
			return false
		}
		answer, err := job.Model.QuoteDocument(ctx, wanted, p.text, p.images)
		if failed = err; err != nil {
			return false
		}
		fresh := row{}
		for _, quote := range answer.Quotes {
			if !values.has(quote.Field) && d.accepts(fresh, quote.Field, quote.Text) {
				fresh.add(quote.Field, quote.Text, whole.find(quote.Text, nil))
			}
		}
		maps.Copy(values, fresh)
		return true
	}
	if job.Doc.Scanned {
		if err := r.eachPictured(ctx, job, func(p portion) bool { d.seen = true; return ask(p) }); err != nil {
			return failure(ctx, job, err)
		}
	}
	if !d.seen {
		eachWritten(lines, ask)
	}
	if failed != nil {
		return failure(ctx, job, failed)
	}
	d.rows = []row{values}
	d.doubtScan()
	return r.conclude(ctx, job, d)
}

// has reports whether the document has confirmed a value of the field.
func (r row) has(field string) bool { return r[field] != nil && len(r[field].found) > 0 }

// doubtScan passes on what the parser holds against the whole document, unless a model has seen the same on its pages.
func (d *draft) doubtScan() {
	if doubt := d.job.Doc.Doubts[d.job.Doc.Root]; doubt != "" && !d.seen {
		d.doubts = append(d.doubts, record.Doubt{Kind: Unconfirmed, Message: doubt})
	}
}

func textOf(lines []line) string {
	var out strings.Builder
	for _, l := range lines {
		for i, c := range l.cells {
			if i > 0 {
				out.WriteString(" | ")
			}
			out.WriteString(c.text)
		}
		out.WriteString("\n")
	}
	return out.String()
}

func eachWritten(lines []line, visit func(portion) bool) {
	for rest := textOf(lines); strings.TrimSpace(rest) != ""; {
		end := len(rest)
		if end > partSize {
			// A part ends with a line or, in one endless line, with a word or else a character.
			if end = strings.LastIndex(rest[:partSize], "\n") + 1; end < partSize/2 {
				end = max(partSize/2, strings.LastIndex(rest[:partSize], " "))
				for end < partSize && !utf8.RuneStart(rest[end]) {
					end++
				}
			}
		}
		if !visit(portion{text: rest[:end]}) {
			return
		}
		rest = rest[end:]
	}
}

// eachPictured shows no text, so that the model's reading and OCR's are two witnesses.
func (r *Reader) eachPictured(ctx context.Context, job loop.Job, visit func(portion) bool) error {
	var next portion
	err := r.Images(ctx, job.Page, func(png []byte) (more bool) {
		if next.images = append(next.images, png); len(next.images) < partImages {
			return true
		}
		more, next = visit(next), portion{}
		return more
	})
	if err == nil && len(next.images) > 0 {
		visit(next)
	}
	return err
}
