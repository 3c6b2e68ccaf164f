package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/pressly/goose/v3"
	"github.com/rogpeppe/go-internal/lockedfile"
)

//go:embed migrations/*.sql
var migrations embed.FS

const migrationsTable = "reweave_migrations"

// ErrNewer says that a later release of reweave has changed the database.
var ErrNewer = errors.New("a newer release of reweave has changed it; upgrade reweave, or use another database")

func (s *Store) migrate(ctx context.Context) error {
	if err := s.db.PingContext(ctx); err != nil {
		return err
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	dialect, lock := goose.DialectPostgres, s.lockPostgres
	if s.file != "" {
		dialect, lock = goose.DialectSQLite3, s.lockSQLite
	}
	provider, err := goose.NewProvider(dialect, s.db, files,
		goose.WithTableName(migrationsTable), goose.WithAllowOutofOrder(true), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	if current, err := s.isCurrent(ctx, provider.ListSources()); current || err != nil {
		return err
	}
	unlock, err := lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("update its tables: %w", err)
	}
	return nil
}

// isCurrent takes one read and no lock, which is all that nearly every start needs.
func (s *Store) isCurrent(ctx context.Context, known []*goose.Source) (bool, error) {
	applied, err := collect(ctx, s.db, itself[int64], `SELECT DISTINCT version_id FROM `+migrationsTable+` WHERE version_id > 0`)
	if err != nil {
		return false, nil //nolint:nilerr // a new database has no such table, and migrating meets any other fault again
	}
	for _, version := range applied {
		if !slices.ContainsFunc(known, func(source *goose.Source) bool { return source.Version == *version }) {
			return false, ErrNewer
		}
	}
	return len(applied) == len(known), nil
}

// lockSQLite keeps other processes from migrating, and prepares a new file for sharing.
func (s *Store) lockSQLite(ctx context.Context) (unlock func(), err error) {
	if unlock, err = lockedfile.MutexAt(s.file + "-lock").Lock(); err != nil {
		return nil, err
	}
	if info, statErr := os.Stat(s.file); statErr == nil && info.Size() == 0 {
		_ = os.Chmod(s.file, 0o600) // archived pages may be from behind a login; not every file system has modes
	}
	if _, err := s.db.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// lockPostgres keeps other processes from migrating. goose's own lock does not cover making its table, and polls.
func (s *Store) lockPostgres(ctx context.Context) (unlock func(), err error) {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = tx.Rollback() } // a broken connection frees the lock too
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext($1))`, migrationsTable); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}
