package store

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

// Queue is a River client on the store's database.
type Queue = river.Client[*sql.Tx]

// Queue brings River's own tables up to date and returns a client. Nothing else touches them, so work that needs
// no queue pays nothing for it.
func (s *Store) Queue(ctx context.Context, config *river.Config) (*Queue, error) {
	var driver riverdriver.Driver[*sql.Tx] = riverdatabasesql.New(s.db)
	lock := s.lockPostgres
	if s.file != "" {
		driver, lock = riversqlite.New(s.db), s.lockSQLite
	}
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: config.Logger})
	if err != nil {
		return nil, err
	}
	unlock, err := lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return nil, fmt.Errorf("update the job queue's tables: %w", err)
	}
	return river.NewClient(driver, config)
}

// Enqueue adds jobs, which exist only if the transaction commits.
func (t *Tx) Enqueue(ctx context.Context, queue *Queue, jobs ...river.JobArgs) error {
	if len(jobs) == 0 {
		return nil
	}
	params := make([]river.InsertManyParams, len(jobs))
	for i, job := range jobs {
		params[i].Args = job
	}
	if _, err := queue.InsertManyTx(ctx, t.tx, params); err != nil {
		return fmt.Errorf("add jobs: %w", err)
	}
	return nil
}
