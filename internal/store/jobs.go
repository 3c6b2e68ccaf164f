package store

import (
	"context"
	"fmt"
	"time"
)

// JobState says how far a job has come.
type JobState string

// The states of a job. Only the first two change again.
const (
	JobQueued    JobState = "queued"
	JobRunning   JobState = "running"
	JobDone      JobState = "done"
	JobFailed    JobState = "failed"
	JobCancelled JobState = "cancelled"
)

// Job is a request that a server works on after it has answered. Its arguments may hold secrets, and are not stored.
type Job struct {
	ID        string    `json:"id"`
	Operation string    `json:"operation"`
	State     JobState  `json:"state"`
	Failure   string    `json:"error,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	// AliveAt is when its server last said that it has the job in hand.
	AliveAt time.Time `json:"-"`
}

// IsOpen reports whether the job has yet to end.
func (j *Job) IsOpen() bool { return j.State == JobQueued || j.State == JobRunning }

// AddJob records a new job.
func (s *Store) AddJob(ctx context.Context, job *Job, expires time.Time) error {
	return s.Write(ctx, func(t *Tx) error {
		return t.exec(ctx, `INSERT INTO jobs (id, operation, state, failure, created_at, alive_at, expires_at) VALUES ($1, $2, $3, '', $4, $4, $5)`,
			job.ID, job.Operation, job.State, job.CreatedAt.UnixMilli(), expires.UnixMilli())
	})
}

// MoveJob gives an open job a state and marks it alive. It reports whether the job was still open.
func (s *Store) MoveJob(ctx context.Context, id string, state JobState, failure string, expires time.Time) (wasOpen bool, err error) {
	err = s.Write(ctx, func(t *Tx) error {
		moved, err := collect(ctx, t.tx, itself[string], `UPDATE jobs SET state = $2, failure = $3, alive_at = $4, expires_at = $5
			WHERE id = $1 AND state IN ($6, $7) RETURNING id`,
			id, state, storable(failure), time.Now().UnixMilli(), expires.UnixMilli(), JobQueued, JobRunning)
		wasOpen = len(moved) > 0
		return err
	})
	return wasOpen, err
}

// Job returns a job that has not expired.
func (s *Store) Job(ctx context.Context, id string) (*Job, error) {
	found, err := collect(ctx, s.queries, func(j *Job) []any {
		return []any{&j.ID, &j.Operation, &j.State, &j.Failure, asTime{&j.CreatedAt}, asTime{&j.AliveAt}}
	}, `SELECT id, operation, state, failure, created_at, alive_at FROM jobs WHERE id = $1 AND expires_at > $2`, id, time.Now().UnixMilli())
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("job %s: %w, or it has expired", id, ErrNotFound)
	}
	return found[0], nil
}
