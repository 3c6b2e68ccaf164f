package reweave

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
)

// WorkOptions configure Work.
type WorkOptions struct {
	// Log gets a line for each poll, and for whatever goes wrong. Nil is slog's default.
	Log *slog.Logger
}

// stopGrace is how long jobs may take to end by themselves, once a worker is told to stop.
const stopGrace = 10 * time.Second

// Work polls the saved targets as they fall due, feeds their sinks and does started crawls, until the context ends; it then returns nil.
// Any number of processes may work on one database.
func (e *Engine) Work(ctx context.Context, options WorkOptions) error {
	state, err := e.state(ctx)
	if err != nil {
		return err
	}
	log := cmp.Or(options.Log, slog.Default())
	config := &river.Config{
		Logger:  slog.New(warningsOnly{log.Handler()}),
		Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{},
		FetchPollInterval: 500 * time.Millisecond, SoftStopTimeout: stopGrace,
		CompletedJobRetentionPeriod: time.Hour,
	}
	watcher := e.watcher(state)
	watcher.Register(config, e.options.Concurrency, log)
	crawler, err := e.crawler(ctx)
	if err != nil {
		return err
	}
	crawler.Register(config, e.planOf, log)
	e.pace.pacer.Store(state.pacer)
	queue, err := state.store.Queue(ctx, config)
	if err == nil {
		err = queue.Start(ctx)
	}
	if errors.Is(err, context.Canceled) {
		return nil
	}
	if err != nil {
		return err
	}
	var rescuing sync.WaitGroup
	defer rescuing.Wait()
	rescuing.Go(func() { crawler.Rescue(ctx, queue, log) })
	watcher.Schedule(ctx, queue, log)
	<-queue.Stopped()
	return nil
}

// warningsOnly keeps River's account of its own doings out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
