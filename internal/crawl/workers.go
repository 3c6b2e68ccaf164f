package crawl

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/reweave/reweave/internal/store"
)

const (
	queueName = "crawl"
	// timeSlice is how long a job keeps its worker before it goes back to the queue, behind other hosts' jobs.
	timeSlice = 10 * time.Second
	// deadAfter is how long a running job may show no life. River itself tells a killed job from a slow one only by
	// its timeout, which has to allow for the slowest site.
	deadAfter = 4 * heartbeat
	// triesToStop is how often a job may end in an error before its crawl is stopped.
	triesToStop = 4
)

func (job) Kind() string { return "crawl_batch" }

func (job) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: queueName} }

// Start leaves a pass, or with resume the rest of the latest, to the workers.
func (c *Crawler) Start(ctx context.Context, plan *Plan, resume bool) error {
	queue, err := c.Store.Queue(ctx, &river.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	r, err := c.newRun(plan, queue)
	if err == nil {
		_, err = r.begin(ctx, resume)
	}
	return err
}

// Register adds crawl jobs to a queue's configuration. planOf makes a plan of its Definition.
func (c *Crawler) Register(config *river.Config, planOf func(definition string) (*Plan, error), log *slog.Logger) {
	config.Queues[queueName] = river.QueueConfig{MaxWorkers: c.Concurrency}
	river.AddWorker(config.Workers, &worker{Crawler: c, planOf: planOf, log: log})
}

type worker struct {
	river.WorkerDefaults[job]
	*Crawler
	planOf func(definition string) (*Plan, error)
	log    *slog.Logger
}

// Timeout lets River clear away the jobs of killed workers, whose lanes have long had new ones.
func (*worker) Timeout(*river.Job[job]) time.Duration { return 24 * time.Hour }

func (w *worker) Work(ctx context.Context, j *river.Job[job]) error {
	s := &stint{job: j.Args}
	switch err := w.workSlice(ctx, s); {
	case errors.Is(err, ErrSuperseded), errors.Is(err, store.ErrNotFound), err == nil && s.over:
		return nil
	case err == nil, ctx.Err() != nil:
		return river.JobSnooze(max(0, time.Until(s.resumeAt)))
	case j.Attempt >= triesToStop:
		w.log.Error("crawl stopped", "crawl", s.Crawl, "error", err)
		return w.Stop(ctx, s.Crawl, err.Error())
	default:
		w.log.Warn("crawl job failed", "crawl", s.Crawl, "host", s.Lane, "error", err)
		return err
	}
}

func (w *worker) workSlice(ctx context.Context, s *stint) error {
	state, err := w.load(ctx, s.Crawl)
	if err != nil {
		return err
	}
	if state.definition == "" {
		return ErrSuperseded
	}
	plan, err := w.planOf(state.definition)
	if err != nil {
		return err
	}
	plan.ID = s.Crawl
	if plan.Begin != nil {
		ctx = plan.Begin(ctx)
	}
	r, err := w.newRun(plan, river.ClientFromContext[*sql.Tx](ctx))
	for end := time.Now().Add(timeSlice); err == nil && !s.over && time.Now().Before(end) && !time.Now().Before(s.resumeAt); {
		_, err = r.work(ctx, s)
	}
	return err
}

// Rescue gives new jobs to the lanes of killed workers, until the context ends. Every worker may run it.
func (c *Crawler) Rescue(ctx context.Context, queue *store.Queue, log *slog.Logger) {
	for sleep(ctx, heartbeat) {
		if err := c.rescue(ctx, queue); err != nil && ctx.Err() == nil {
			log.Error("looking for dead crawl jobs failed", "error", err)
		}
	}
}

func (c *Crawler) rescue(ctx context.Context, queue *store.Queue) error {
	const mostJobs = 10_000
	running, err := queue.JobList(ctx, river.NewJobListParams().Kinds(job{}.Kind()).States(rivertype.JobStateRunning).First(mostJobs))
	if err != nil {
		return err
	}
	var silent map[string]bool
	for _, row := range running.Jobs {
		var j job
		if row.AttemptedAt == nil || time.Since(*row.AttemptedAt) < deadAfter || json.Unmarshal(row.EncodedArgs, &j) != nil {
			continue
		}
		if silent == nil {
			if silent, err = c.Store.SilentTurns(ctx, time.Now().Add(-deadAfter)); err != nil {
				return err
			}
		}
		if !silent[j.Turn] {
			continue
		}
		err := c.change(ctx, j.Crawl, func(tx *store.Tx, _ *state) error {
			lane, err := tx.Lane(ctx, j.Crawl, j.Lane, j.Turn)
			if err != nil || lane == nil || time.Since(lane.AliveAt) < deadAfter {
				return err
			}
			_, err = assign(ctx, tx, queue, j.Crawl, []*store.Lane{lane})
			return err
		})
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}
