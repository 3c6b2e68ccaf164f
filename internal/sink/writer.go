// Package sink writes results out: as JSON, as a table for a terminal, or as a file for spreadsheets and data tools.
package sink

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Options say what a Writer cannot learn from the results.
type Options struct {
	// Fields are those that the caller asked for. Without them pages may differ in their fields, so formats with
	// a header write nothing before Close.
	Fields []schema.Field
	// Width is how many columns of a terminal a table may take; 0 is no limit.
	Width int
}

// encoder writes one format.
type encoder interface {
	write(result *record.Result) error
	finish() error
	// release frees what the encoder holds, whether or not it has finished.
	release()
}

// Writer writes results in one format. It is used by one goroutine at a time.
type Writer struct {
	format  Format
	encoder encoder
	out     *bufio.Writer
	file    *pendingFile
	count   int
	// err is the first failure. After it the output has a gap, and must not be completed.
	err  error
	done bool
}

// New returns a Writer to out.
func New(out io.Writer, format Format, options Options) (*Writer, error) {
	w := &Writer{format: format, out: bufio.NewWriterSize(out, 64<<10)}
	switch format {
	case JSON:
		w.encoder = &resultLines{jsonLines{out: w.out}}
	case JSONL:
		w.encoder = &jsonLines{out: w.out}
	case Table:
		w.encoder = &terminalTable{out: w.out, width: options.Width}
	case CSV:
		w.encoder = newColumns(newCSVSheet(w.out), options.Fields)
	case XLSX:
		w.encoder = newColumns(&xlsxSheet{out: w.out}, options.Fields)
	case Parquet:
		w.encoder = newColumns(&parquetSheet{out: w.out}, options.Fields)
	default:
		return nil, fmt.Errorf("unknown format %q", format)
	}
	return w, nil
}

// Create returns a Writer to a file. The file appears, or replaces the old one, only when Close succeeds.
func Create(path string, format Format, options Options) (*Writer, error) {
	file, err := createPending(path)
	if err != nil {
		return nil, fmt.Errorf("write %s: %w", path, err)
	}
	w, err := New(file, format, options)
	if err != nil {
		file.discard()
		return nil, err
	}
	w.file = file
	return w, nil
}

// Write adds a page's result, with its Places if it has any. A format that cannot show a status skips a result
// that is not validated.
func (w *Writer) Write(result *record.Result) error {
	if w.done {
		return errClosed
	}
	if w.err != nil || result.Status != record.Validated && !w.format.ShowsStatus() {
		return w.err
	}
	w.count += len(result.Records)
	if w.step(func() error { return w.encoder.write(result) }); w.file == nil {
		w.step(w.out.Flush) // a reader at the end of a pipe gets each page as it comes
	}
	return w.err
}

var errClosed = errors.New("the output is closed")

// Count returns how many records have been written.
func (w *Writer) Count() int { return w.count }

// Close completes the output.
func (w *Writer) Close() error {
	if w.done {
		return w.err
	}
	defer w.Discard()
	w.step(w.encoder.finish)
	w.step(w.out.Flush)
	if w.file != nil {
		w.step(w.file.commit)
	}
	return w.err
}

// Discard drops an unfinished file, and leaves any old one as it was. After Close it does nothing.
func (w *Writer) Discard() {
	if w.done {
		return
	}
	w.done = true
	w.encoder.release()
	if w.file != nil {
		w.file.discard()
	}
}

// step runs do unless an earlier step has failed.
func (w *Writer) step(do func() error) {
	if w.err != nil {
		return
	}
	if err := do(); err != nil {
		w.err = fmt.Errorf("write %s: %w", w.format, err)
	}
}
