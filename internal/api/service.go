// Package api holds the operations that REST and MCP both offer: each one's request, reply and logic, once.
// Every caller is untrusted, and may name neither a file nor a private address.
package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
)

// The defaults of Options.
const (
	DefaultKeep     = 24 * time.Hour
	DefaultMaxMedia = 1 << 30
)

// Options configure a Service. Each zero field is its default.
type Options struct {
	// Keep is how long media and the results of jobs last, and MaxMedia the most bytes of them all.
	Keep     time.Duration
	MaxMedia int64
	// MediaDir holds screenshots and PDFs as files. Without it they are in the database.
	MediaDir string
	// MaxEmpty, if it is set, is the largest share of empty values in a success of ScrapeForge's /scrape.
	MaxEmpty *float64
	// Observe is shown the result of each extraction.
	Observe func(*record.Result)
}

// Service runs operations on an engine. It is safe for concurrent use.
type Service struct {
	engine     *reweave.Engine
	options    Options
	operations []*Operation
	jobs       *jobs
	// probes bounds the checks that render, since each starts a browser of its own.
	probes *semaphore.Weighted
}

// New returns a Service, which must be closed before its engine is.
func New(engine *reweave.Engine, options Options) *Service {
	options.Keep, options.MaxMedia = cmp.Or(options.Keep, DefaultKeep), cmp.Or(options.MaxMedia, DefaultMaxMedia)
	if options.Observe == nil {
		options.Observe = func(*record.Result) {}
	}
	s := &Service{engine: engine, options: options, jobs: newJobs(), probes: semaphore.NewWeighted(mostProbes)}
	s.operations = slices.Concat(
		s.extractOperations(), s.pageOperations(), s.recipeOperations(), s.reviewOperations(),
		s.targetOperations(), s.crawlOperations(), s.jobOperations(), s.scrapeForgeOperations(),
	)
	for _, operation := range s.operations {
		operation.begin = engine.WithSession // a login that one call earns must not serve the next caller
	}
	return s
}

// Engine returns the engine that the operations run on.
func (s *Service) Engine() *reweave.Engine { return s.engine }

// Operations lists all that the service offers.
func (s *Service) Operations() []*Operation { return s.operations }

// Close lets the jobs go on until ctx ends, and marks those that are left as failed.
func (s *Service) Close(ctx context.Context) { s.jobs.close(ctx) }
