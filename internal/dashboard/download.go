package dashboard

import (
	"iter"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/internal/watch"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

func (d *dashboard) downloadRecords(w http.ResponseWriter, r *http.Request, t *target) error {
	fields, records, err := d.engine.RecordTable(r.Context(), t.Target, reweave.Query{Search: r.Form.Get("q")}, false)
	if err != nil {
		return err
	}
	return download(w, r, t.Target, fields, records)
}

// downloadChanges gives a row a change: the record's fields, then what happened, when, and what it held before.
func (d *dashboard) downloadChanges(w http.ResponseWriter, r *http.Request, t *target) error {
	fields := slices.Clone(t.Fields)
	for _, name := range []string{"_change", "_at", "_before", "_id"} {
		for slices.ContainsFunc(fields, func(f schema.Field) bool { return f.Name == name }) {
			name = "_" + name
		}
		fields = append(fields, schema.Field{Name: name, Type: schema.String})
	}
	return download(w, r, t.Target+"-changes", fields, func(yield func(record.Record, error) bool) {
		for change, err := range d.engine.Changes(r.Context(), t.Target, reweave.Query{Search: r.Form.Get("q")}) {
			if err != nil {
				yield(nil, err)
				return
			}
			row := make(record.Record, 0, len(fields))
			var before []string
			for _, field := range t.Fields {
				row = append(row, record.Cell{Name: field.Name, Value: change.Record.Get(field.Name)})
				if was, amended := formerly(change, field.Name); amended {
					before = append(before, field.Name+": "+was)
				}
			}
			for _, value := range []string{string(change.Kind), change.At.UTC().Format(time.RFC3339), strings.Join(before, "; "), change.RecordID} {
				row = append(row, record.Cell{Name: fields[len(row)].Name, Value: value})
			}
			if !yield(row, nil) {
				return
			}
		}
	})
}

// download streams rows as a file, in the format that the request names.
func download(w http.ResponseWriter, r *http.Request, name string, fields []schema.Field, rows iter.Seq2[record.Record, error]) error {
	format, err := sink.FormatOfPath("." + r.Form.Get("format"))
	if err != nil || format.ShowsStatus() {
		return errNoPage
	}
	file := &attachment{w: w, name: name + "." + string(format)}
	out, err := sink.New(file, format, sink.Options{Fields: fields})
	if err != nil {
		return err
	}
	defer out.Discard()
	if err = watch.WriteAll(out, fields, rows); err != nil && file.begun {
		panic(http.ErrAbortHandler) // the browser then reports a failed download, and keeps no half of a file
	}
	if err == nil {
		file.begin() // also for a file with nothing in it
	}
	return err
}

// attachment makes a reply a file at its first byte. Until then an error can still be a page.
type attachment struct {
	w     http.ResponseWriter
	name  string
	begun bool
}

func (a *attachment) begin() {
	if !a.begun {
		a.w.Header().Set("Content-Type", "application/octet-stream")
		a.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.name}))
		a.begun = true
	}
}

func (a *attachment) Write(p []byte) (int, error) {
	a.begin()
	return a.w.Write(p)
}
