package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// collect runs a query, and scans each row into the columns that targets names for a new T.
func collect[T any](ctx context.Context, from querier, targets func(*T) []any, query string, args ...any) ([]*T, error) {
	rows, err := from.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("read the database: %w", err)
	}
	defer rows.Close()
	var all []*T
	for rows.Next() {
		one := new(T)
		if err := rows.Scan(targets(one)...); err != nil {
			return nil, fmt.Errorf("read the database: %w", err)
		}
		all = append(all, one)
	}
	if err := rows.Err(); err != nil {
		return nil, fmt.Errorf("read the database: %w", err)
	}
	return all, nil
}

// itself is the targets of a query with one column.
func itself[T any](value *T) []any { return []any{value} }

// asJSON keeps a value in a text column. To be scanned into, it holds a pointer.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value)
	return string(text), err
}

func (j asJSON) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("a JSON column holds a %T", column)
	}
	return json.Unmarshal([]byte(text), j.value)
}

// asTime scans Unix milliseconds.
type asTime struct{ time *time.Time }

func (t asTime) Scan(column any) error {
	milliseconds, ok := column.(int64)
	if !ok {
		return fmt.Errorf("a time column holds a %T", column)
	}
	*t.time = time.UnixMilli(milliseconds).UTC()
	return nil
}

// storable drops what PostgreSQL refuses in a text column.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "")
}

// NewID returns a random id that is short enough to type.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }

// Hash names a page's body.
func Hash(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

func sourceKey(source string) string { return Hash([]byte(source))[:32] }
