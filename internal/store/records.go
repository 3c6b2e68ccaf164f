package store

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"
)

// Record is one of a target's records.
type Record struct {
	Position int64
	// ID never changes. Key is equal for records that may be the same one.
	ID, Key string
	// Part is empty for a record that is on none of the target's pages.
	Source, Part        string
	Removed             bool
	FirstSeen, LastSeen time.Time
	Trace               int64
	// Data is the record as JSON. Words is what a search looks in: it must be set to save, and is not loaded.
	Data, Words string
}

const selectRecords = `SELECT r.position, r.id, r.match_key, r.source, r.part, r.removed, r.first_seen,
	COALESCE(p.seen_at, r.last_seen), COALESCE(p.trace, r.trace), r.data
	FROM records r LEFT JOIN parts p ON p.target_id = r.target_id AND p.part = r.part WHERE r.target_id = $1 `

func recordColumns(r *Record) []any {
	return []any{&r.Position, &r.ID, &r.Key, &r.Source, &r.Part, &r.Removed, asTime{&r.FirstSeen}, asTime{&r.LastSeen}, &r.Trace, &r.Data}
}

// RecordFilter picks some of a target's records. The zero value is all that have not been removed, the oldest first.
type RecordFilter struct {
	ID string
	// Words must all be in a record's Words.
	Words []string
	// OnPage leaves out those that are on no page; WithRemoved adds the removed ones.
	OnPage, WithRemoved bool
	Newest              bool
	// After is the position of the last record that the caller has. A Limit of zero is none.
	After int64
	Limit int
}

// Records returns a target's records.
func (s *Store) Records(ctx context.Context, target string, filter RecordFilter) ([]*Record, error) {
	query, args := selectRecords, []any{target}
	add := func(clause string, arg any) {
		args = append(args, arg)
		query += strings.Replace(clause, "?", "$"+strconv.Itoa(len(args)), 1)
	}
	if filter.OnPage {
		query += `AND r.part <> '' `
	}
	if !filter.WithRemoved {
		query += `AND NOT r.removed `
	}
	for _, word := range filter.Words {
		add(`AND r.words LIKE ? ESCAPE '!' `, containing(word))
	}
	switch {
	case filter.ID != "":
		add(`AND r.id = ? `, storable(filter.ID))
	case !filter.Newest:
		add(`AND r.position > ? ORDER BY r.position `, filter.After)
	case filter.After > 0:
		add(`AND r.position < ? ORDER BY r.position DESC `, filter.After)
	default:
		add(`AND r.position < ? ORDER BY r.position DESC `, int64(math.MaxInt64))
	}
	if filter.Limit > 0 {
		add(`LIMIT ?`, filter.Limit)
	}
	return collect(ctx, s.queries, recordColumns, query, args...)
}

// containing is the LIKE pattern, with ! as its escape, for any text that has the word.
func containing(word string) string {
	return "%" + strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`).Replace(storable(word)) + "%"
}

// RecordsWithKeys returns a target's records that have those keys, removed ones too, in no order.
func (s *Store) RecordsWithKeys(ctx context.Context, target string, keys []string) ([]*Record, error) {
	return collectIn(ctx, s.queries, recordColumns, selectRecords+`AND r.match_key IN `, target, keys)
}

// TakenIDs returns those of the ids that a target's records have.
func (s *Store) TakenIDs(ctx context.Context, target string, ids []string) (map[string]bool, error) {
	found, err := collectIn(ctx, s.queries, itself[string], `SELECT id FROM records WHERE target_id = $1 AND id IN `, target, ids)
	taken := make(map[string]bool, len(found))
	for _, id := range found {
		taken[*id] = true
	}
	return taken, err
}

// SaveRecords adds records, or replaces those with the same position.
func (t *Tx) SaveRecords(ctx context.Context, target string, records []*Record) error {
	return insertAll(ctx, t,
		`INSERT INTO records (target_id, position, id, match_key, source, part, removed, first_seen, last_seen, trace, words, data)`,
		`ON CONFLICT (target_id, position) DO UPDATE SET match_key = excluded.match_key, source = excluded.source, part = excluded.part,
		removed = excluded.removed, last_seen = excluded.last_seen, trace = excluded.trace, words = excluded.words, data = excluded.data`,
		records, func(r *Record) []any {
			return []any{target, r.Position, r.ID, r.Key, r.Source, r.Part, r.Removed, r.FirstSeen.UnixMilli(), r.LastSeen.UnixMilli(),
				r.Trace, storable(r.Words), r.Data}
		})
}
