package watch

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/record"
)

// Polls and deliveries have a queue each, so that neither waits for the other or for other kinds of job.
const (
	pollQueue    = "poll"
	deliverQueue = "deliver"
	tick         = time.Second
	// claimFor is how long a due target is left to its job. A target stays due until a poll commits, so the work of
	// a killed worker is queued again after this long, and a job that finds its work done or under way just ends.
	claimFor = 30 * time.Second
	// longestJob lets River clear away the jobs of killed workers.
	longestJob = 24 * time.Hour
)

type pollJob struct {
	Target string `json:"target"`
}

func (pollJob) Kind() string { return "poll" }

func (pollJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: pollQueue, MaxAttempts: 1}
}

type deliverJob struct {
	Target string `json:"target"`
}

func (deliverJob) Kind() string { return "deliver" }

func (deliverJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: deliverQueue, MaxAttempts: 1}
}

// worker is a River worker made of a function.
type worker[A river.JobArgs] struct {
	river.WorkerDefaults[A]
	work func(context.Context, A) error
}

func (w *worker[A]) Work(ctx context.Context, job *river.Job[A]) error { return w.work(ctx, job.Args) }

func (w *worker[A]) Timeout(*river.Job[A]) time.Duration { return longestJob }

// Register adds the watcher's kinds of job to a queue's configuration, to run up to width of each at once.
func (w *Watcher) Register(config *river.Config, width int, log *slog.Logger) {
	config.Queues[pollQueue] = river.QueueConfig{MaxWorkers: width}
	config.Queues[deliverQueue] = river.QueueConfig{MaxWorkers: width}
	logged := func(ctx context.Context, id string, err error) error {
		if err != nil && ctx.Err() == nil {
			log.Error("job failed", "target", id, "error", err)
		}
		return err
	}
	river.AddWorker(config.Workers, &worker[pollJob]{work: func(ctx context.Context, job pollJob) error {
		return logged(ctx, job.Target, w.unlessLocked(ctx, pollLock+job.Target, func() error { return w.pollIfDue(ctx, job.Target, log) }))
	}})
	river.AddWorker(config.Workers, &worker[deliverJob]{work: func(ctx context.Context, job deliverJob) error {
		return logged(ctx, job.Target, w.unlessLocked(ctx, outboxLock+job.Target, func() error {
			backlog, err := w.deliverLocked(ctx, job.Target)
			for _, b := range backlog {
				if b.Error != "" {
					log.Warn("sink is behind", "target", job.Target, "sink", b.Sink, "messages", b.Messages, "error", b.Error)
				}
			}
			return err
		}))
	}})
}

// unlessLocked runs work under a lock, or not at all if another is at it.
func (w *Watcher) unlessLocked(ctx context.Context, name string, work func() error) error {
	unlock, taken, err := w.Store.TryLock(ctx, name)
	if !taken {
		return err
	}
	defer unlock()
	return work()
}

func (w *Watcher) pollIfDue(ctx context.Context, id string, log *slog.Logger) error {
	s, err := w.load(ctx, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && (s.row.NextRun.IsZero() || s.row.NextRun.After(w.Now())) {
		return nil
	}
	if err != nil {
		return err
	}
	run, err := w.poll(ctx, s.target, true)
	if err != nil {
		return err
	}
	if run.Status != record.Validated {
		log.Warn("polled", "target", id, "outcome", run.Outcome, "reason", run.Reason)
		return nil
	}
	log.Info("polled", "target", id, "outcome", run.Outcome, "records", run.Records, "added", run.Added, "amended", run.Amended, "removed", run.Removed)
	return nil
}

// Schedule makes jobs of the targets and deliveries that fall due, until the context ends. Every worker may run it.
func (w *Watcher) Schedule(ctx context.Context, queue *store.Queue, log *slog.Logger) {
	for {
		if err := w.enqueueDue(ctx, queue); err != nil && ctx.Err() == nil {
			log.Error("scheduling failed", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(tick):
		}
	}
}

func (w *Watcher) enqueueDue(ctx context.Context, queue *store.Queue) error {
	now := w.Now()
	if due, err := w.Store.HasWork(ctx, now); !due {
		return err
	}
	return w.Store.Write(ctx, func(tx *store.Tx) error {
		targets, err := tx.ClaimTargets(ctx, now, now.Add(claimFor))
		if err != nil {
			return err
		}
		behind, err := tx.ClaimDeliveries(ctx, now, now.Add(claimFor))
		if err != nil {
			return err
		}
		jobs := mapped(targets, func(id *string) river.JobArgs { return pollJob{*id} })
		queued := map[string]bool{}
		for _, id := range behind {
			if !queued[*id] {
				jobs, queued[*id] = append(jobs, deliverJob{*id}), true
			}
		}
		return tx.Enqueue(ctx, queue, jobs...)
	})
}
