// Package store keeps recipes, their evidence and their memory in SQLite or PostgreSQL. One text of each query
// serves both, and any number of processes may share a database.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // registers the driver
)

// ErrNotFound says that the store holds nothing by that id.
var ErrNotFound = errors.New("not found")

// Store is an open database. It is safe for concurrent use.
type Store struct {
	db *sql.DB
	// queries is db for queries outside a transaction, and frequent for those that every page makes.
	queries, frequent querier
	// file is the SQLite file, and empty for PostgreSQL.
	file string
}

// Open opens a SQLite file or a postgres:// URL, and brings its tables up to date.
func Open(ctx context.Context, location string) (*Store, error) {
	open, name := openSQLite, location
	if scheme, _, isURL := strings.Cut(location, "://"); isURL {
		if scheme != "postgres" && scheme != "postgresql" {
			return nil, fmt.Errorf("database: %s:// is not supported; give a SQLite path or a postgres:// URL", scheme)
		}
		open, name = openPostgres, "on PostgreSQL" // the URL may hold a password
	}
	s, err := open(location)
	if err != nil {
		return nil, fmt.Errorf("database %s: %w", name, err)
	}
	s.queries, s.frequent = patient{s, s.db}, patient{s, &statements{on: s.db}}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("database %s: %w", name, err), s.Close())
	}
	return s, nil
}

func openSQLite(path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, errors.New("is a folder; give a file's path")
	}
	// A transaction takes the write lock at once: one that upgrades later fails without waiting for its turn.
	settings := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(60000)", "foreign_keys(1)", "synchronous(NORMAL)", "cache_size(-500)"},
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	return &Store{db: pooled(db), file: path}, nil
}

func openPostgres(address string) (*Store, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, errors.New("the URL does not parse; its form is postgres://user:password@host:port/name")
	}
	return &Store{db: pooled(stdlib.OpenDB(*config))}, nil
}

func pooled(db *sql.DB) *sql.DB {
	const connections = 8
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Tx is a transaction. Everything that changes the store is one of its methods.
type Tx struct {
	tx     *sql.Tx
	sqlite bool
	// repeated is tx, for the statements that a batch makes once a page.
	repeated statements
}

// Write runs change in one transaction, which is committed unless change fails. Where PostgreSQL ends the
// transaction to break a deadlock, or goes away before the commit, change runs again.
func (s *Store) Write(ctx context.Context, change func(*Tx) error) error {
	const deadlock, tries = "40P01", 5
	for try := 1; ; try++ {
		err := s.outlasting(ctx, func() (bool, error) { return s.writeOnce(ctx, change) })
		if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != deadlock || try == tries {
			return err
		}
	}
}

// writeOnce also reports whether the server went away with nothing committed.
func (s *Store) writeOnce(ctx context.Context, change func(*Tx) error) (away bool, err error) {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return isAway(err), fmt.Errorf("write to the database: %w", err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := change(&Tx{tx: tx, sqlite: s.file != "", repeated: statements{on: tx}}); err != nil {
		return isAway(err) && tx.Rollback() != nil, err // with a live connection, the error is of another
	}
	if err := tx.Commit(); err != nil {
		return false, fmt.Errorf("write to the database: %w", err) // there is no telling whether it took effect
	}
	return false, nil
}

func (t *Tx) exec(ctx context.Context, query string, args ...any) error {
	if _, err := t.tx.ExecContext(ctx, query, args...); err != nil {
		return fmt.Errorf("write to the database: %w", err)
	}
	return nil
}
