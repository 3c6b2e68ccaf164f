package watch

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Table gives a target's records flat, as the output formats take them: its fields and then _id, _first_seen and
// _last_seen, with _removed if the query asks for those, and with the trace's columns if traced is set.
func (w *Watcher) Table(ctx context.Context, id string, q Query, traced bool) ([]schema.Field, iter.Seq2[record.Record, error], error) {
	s, err := w.load(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	var columns []column
	text := func(name string, value func(*record.Tracked) any) {
		columns = append(columns, column{schema.Field{Name: name, Type: schema.String}, value})
	}
	text("_id", func(r *record.Tracked) any { return r.ID })
	text("_first_seen", func(r *record.Tracked) any { return r.FirstSeen.Format(time.RFC3339) })
	text("_last_seen", func(r *record.Tracked) any { return r.LastSeen.Format(time.RFC3339) })
	if q.WithRemoved {
		columns = append(columns, column{schema.Field{Name: "_removed", Type: schema.Bool}, func(r *record.Tracked) any { return r.Removed }})
	}
	if traced {
		columns = append(columns, traceColumns()...)
	}
	// A JSON source may well have an _id of its own.
	for i := range columns {
		for slices.Contains(schema.Names(s.Fields), columns[i].Name) {
			columns[i].Name = "_" + columns[i].Name
		}
	}
	fields := append(slices.Clone(s.Fields), mapped(columns, func(c column) schema.Field { return c.Field })...)
	return fields, func(yield func(record.Record, error) bool) {
		for r, err := range w.Records(ctx, id, q) {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, c := range columns {
				r.Record = append(r.Record, record.Cell{Name: c.Name, Value: c.value(r)})
			}
			if !yield(r.Record, nil) {
				return
			}
		}
	}, nil
}

type column struct {
	schema.Field
	value func(*record.Tracked) any
}

func traceColumns() []column {
	of := func(name string, kind schema.Type, value func(*record.Trace, record.RecipeRef) any) column {
		return column{schema.Field{Name: name, Type: kind}, func(r *record.Tracked) any {
			switch {
			case r.Trace == nil:
				return nil
			case r.Trace.Recipe == nil:
				return value(r.Trace, record.RecipeRef{})
			}
			return value(r.Trace, *r.Trace.Recipe)
		}}
	}
	return []column{
		of("_page_url", schema.String, func(t *record.Trace, _ record.RecipeRef) any { return t.URL }),
		of("_page_hash", schema.String, func(t *record.Trace, _ record.RecipeRef) any { return t.Hash }),
		of("_fetched_at", schema.String, func(t *record.Trace, _ record.RecipeRef) any { return t.FetchedAt.Format(time.RFC3339) }),
		of("_recipe", schema.String, func(_ *record.Trace, r record.RecipeRef) any { return r.ID }),
		of("_recipe_version", schema.Int, func(_ *record.Trace, r record.RecipeRef) any { return int64(r.Version) }),
	}
}

// WriteAll writes rows to an output, a batch at a time.
func WriteAll(out *sink.Writer, fields []schema.Field, rows iter.Seq2[record.Record, error]) error {
	const batchSize = 2000
	batch := &record.Result{Status: record.Validated, Action: record.None, Fields: fields}
	for row, err := range rows {
		if err != nil {
			return err
		}
		if len(batch.Records) == batchSize {
			if err := out.Write(batch); err != nil {
				return err
			}
			batch = &record.Result{Status: record.Validated, Action: record.None, Fields: fields}
		}
		batch.Records = append(batch.Records, row)
	}
	if err := out.Write(batch); err != nil {
		return err
	}
	return out.Close()
}
