package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// insertAll runs "head VALUES rows tail". PostgreSQL gets many rows a statement, to save round trips; SQLite is
// quickest with one prepared row.
func insertAll[T any](ctx context.Context, t *Tx, head, tail string, items []T, columns func(T) []any) error {
	if len(items) == 0 {
		return nil
	}
	size := 500
	if t.sqlite {
		size = 1
	}
	whole := len(items) / size * size
	for _, batch := range [][]T{items[:whole], items[whole:]} {
		if len(batch) == 0 {
			continue
		}
		rows := min(size, len(batch))
		values := tuples(rows, len(columns(batch[0])))
		if err := execEach(ctx, t, head+" VALUES "+values+" "+tail, batch, rows, columns); err != nil {
			return fmt.Errorf("write to the database: %w", err)
		}
	}
	return nil
}

func execEach[T any](ctx context.Context, t *Tx, query string, items []T, rows int, columns func(T) []any) error {
	statement, err := t.tx.PrepareContext(ctx, query)
	if err != nil {
		return err
	}
	defer statement.Close()
	// A context that can end costs a goroutine a statement, and the transaction ends with it anyway.
	ctx = context.WithoutCancel(ctx)
	var args []any
	for chunk := range slices.Chunk(items, rows) {
		args = args[:0]
		for _, item := range chunk {
			args = append(args, columns(item)...)
		}
		if _, err := statement.ExecContext(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func tuples(rows, width int) string {
	all := make([]string, rows)
	for i := range all {
		all[i] = placeholders(i*width+1, width)
	}
	return strings.Join(all, ",")
}

// placeholders gives ($first,$first+1,...).
func placeholders(first, count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = "$" + strconv.Itoa(first+i)
	}
	return "(" + strings.Join(names, ",") + ")"
}

// collectIn runs a query that takes a target as $1 and ends in IN, for any number of values.
func collectIn[T, V any](ctx context.Context, from querier, targets func(*T) []any, query, target string, values []V) ([]*T, error) {
	var all []*T
	for chunk := range slices.Chunk(values, 200) {
		args := []any{target}
		for _, value := range chunk {
			args = append(args, value)
		}
		found, err := collect(ctx, from, targets, query+placeholders(2, len(chunk)), args...)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}
