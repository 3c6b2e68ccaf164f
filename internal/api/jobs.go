package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/store"
)

const (
	runningJobs, heldJobs = 4, 64
	// A server marks each of its jobs alive at every beat. One that is silent for long has lost its server.
	beat, silence = 2 * time.Second, 90 * time.Second
	longestJob    = 24 * time.Hour
	resultKind    = "result"
)

var errStopped = errors.New("the server stopped before the job was done; start it again")

func (s *Service) jobOperations() []*Operation {
	return []*Operation{
		Define(Operation{
			Name: "start_job", Route: "POST /v1/jobs", Effect: Adds, Starts: true,
			Description: "Run an operation that fetches pages, such as extract or extract_many, in the background. Ask get_job for its result.",
			Example:     `{"operation": "extract", "arguments": {"url": "https://example.org/notices", "pages": "all"}}`,
		}, s.startJob),
		Define(Operation{
			Name: "get_job", Route: "GET /v1/jobs/{id}",
			Description: "Get a job's state (queued, running, done, failed or cancelled), and once it is done its result.",
		}, s.getJob),
		Define(Operation{Name: "cancel_job", Route: "DELETE /v1/jobs/{id}", Effect: Destroys, Description: "Stop a job."}, s.cancelJob),
	}
}

// jobs bounds the work that a server does in the background.
type jobs struct {
	running chan struct{}
	ctx     context.Context
	stop    context.CancelCauseFunc
	all     sync.WaitGroup

	mu     sync.Mutex
	held   int
	closed bool
}

func newJobs() *jobs {
	j := &jobs{running: make(chan struct{}, runningJobs)}
	j.ctx, j.stop = context.WithCancelCause(context.Background())
	return j
}

// hold reports whether there is room for one more job. If so, release must follow.
func (j *jobs) hold() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed || j.held == heldJobs {
		return false
	}
	j.held++
	j.all.Add(1)
	return true
}

func (j *jobs) release() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.held--
	j.all.Done()
}

func (j *jobs) close(ctx context.Context) {
	j.mu.Lock()
	j.closed = true
	j.mu.Unlock()
	defer context.AfterFunc(ctx, func() { j.stop(errStopped) })()
	j.all.Wait()
}

type jobInput struct {
	Operation string     `json:"operation" jsonschema:"The name of the operation, such as extract, extract_many, read or check."`
	Arguments jsonObject `json:"arguments" jsonschema:"Its arguments."`
}

type jobReply struct {
	store.Job
	Result json.RawMessage `json:"result,omitempty" jsonschema:"The operation's reply."`
}

func (s *Service) startJob(ctx context.Context, in jobInput) (*jobReply, error) {
	call, err := s.bindJob(in)
	if err != nil {
		return nil, err
	}
	db, err := s.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	if !s.jobs.hold() {
		return nil, statusError{fmt.Errorf("this server holds its %d jobs; wait for one to end", heldJobs), http.StatusServiceUnavailable}
	}
	job := store.Job{ID: secretID(), Operation: in.Operation, State: store.JobQueued, CreatedAt: time.Now().UTC().Truncate(time.Millisecond)}
	if err := db.AddJob(ctx, &job, time.Now().Add(silence+s.options.Keep)); err != nil {
		s.jobs.release()
		return nil, err
	}
	go func() {
		defer s.jobs.release()
		s.runJob(db, job.ID, call)
	}()
	return &jobReply{Job: job}, nil
}

func (s *Service) bindJob(in jobInput) (Call, error) {
	var names []string
	for _, o := range s.operations {
		if o.Fetches && strings.Contains(o.Route, " /v1/") {
			if names = append(names, o.Name); o.Name == in.Operation {
				return o.Bind(in.Arguments.RawMessage)
			}
		}
	}
	slices.Sort(names)
	return nil, invalid("operation is one of %s", strings.Join(names, ", "))
}

// runJob waits for a job's turn, runs it, and all the while looks whether any replica has cancelled it.
func (s *Service) runJob(db *store.Store, id string, call Call) {
	ctx, cancel := context.WithTimeout(s.jobs.ctx, longestJob)
	defer cancel()
	move := func(state store.JobState, failure string) {
		// Where the write fails, the next beat makes up for it, or the job's silence tells.
		if open, err := db.MoveJob(context.WithoutCancel(ctx), id, state, failure, time.Now().Add(silence+s.options.Keep)); err == nil && !open {
			cancel()
		}
	}
	beats := time.NewTicker(beat)
	defer beats.Stop()
	state, turn, stopped, ended := store.JobQueued, s.jobs.running, ctx.Done(), make(chan error, 1)
	for {
		select {
		case <-beats.C:
			move(state, "")
		case <-stopped:
			stopped, turn = nil, nil
			ended <- ctx.Err()
		case turn <- struct{}{}:
			state, stopped, turn = store.JobRunning, nil, nil
			move(state, "")
			go func() {
				defer func() { <-s.jobs.running }()
				ended <- s.keepResult(ctx, id, call)
			}()
		case err := <-ended:
			switch {
			case err == nil:
				move(store.JobDone, "")
			case s.jobs.ctx.Err() != nil:
				move(store.JobFailed, errStopped.Error())
			default:
				move(store.JobFailed, err.Error())
			}
			return
		}
	}
}

func (s *Service) keepResult(ctx context.Context, id string, call Call) error {
	reply, err := call(ctx)
	if err != nil {
		return err
	}
	text, err := Marshal(reply)
	if err != nil {
		return err
	}
	return s.keep(ctx, s.options.Keep, []store.Medium{{ID: id, Kind: resultKind, Data: text}})
}

func (s *Service) getJob(ctx context.Context, in byID) (*jobReply, error) {
	db, err := s.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	job, err := db.Job(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if job.IsOpen() && time.Since(job.AliveAt) > silence {
		job.State, job.Failure = store.JobFailed, errStopped.Error()
	}
	if job.State != store.JobDone {
		return &jobReply{Job: *job}, nil
	}
	result, err := db.Medium(ctx, job.ID, resultKind)
	if errors.Is(err, reweave.ErrNotFound) {
		err = fmt.Errorf("the result of job %s: %w", job.ID, err)
	}
	if err != nil {
		return nil, err
	}
	return &jobReply{*job, result.Data}, nil
}

func (s *Service) cancelJob(ctx context.Context, in byID) (*jobReply, error) {
	db, err := s.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := db.MoveJob(ctx, in.ID, store.JobCancelled, "", time.Now().Add(s.options.Keep)); err != nil {
		return nil, err
	}
	return s.getJob(ctx, in)
}
