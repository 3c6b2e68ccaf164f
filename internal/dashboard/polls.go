package dashboard

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/reweave/reweave"
)

// patience is how long a form waits for the polls that it starts. Most are done by then, and show at once.
const patience = 2 * time.Second

// pollState is what the dashboard itself knows of a target's last poll.
type pollState struct {
	Running bool
	// Broken is an error that left no run to tell of it.
	Broken error
}

// polls knows the polls that a person has started, by target.
type polls struct {
	mu     sync.Mutex
	states map[string]pollState
}

// start reports false for a target that is being polled already.
func (p *polls) start(id string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	was := p.states[id]
	p.states[id] = pollState{Running: true}
	return !was.Running
}

func (p *polls) end(id string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if delete(p.states, id); err != nil {
		p.states[id] = pollState{Broken: err}
	}
}

// now is to be asked before the statuses are, or a poll that ends between the two would leave its old status standing.
func (p *polls) now() map[string]pollState {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.states)
}

// poll polls targets now. One that takes long goes on after the request has ended.
func (d *dashboard) poll(ctx context.Context, targets ...*reweave.Target) {
	var started sync.WaitGroup
	for _, t := range targets {
		if d.polls.start(t.ID) {
			started.Go(func() { d.polls.end(t.ID, d.pollAlone(context.WithoutCancel(ctx), t)) })
		}
	}
	done := make(chan struct{})
	go func() {
		started.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(patience):
	}
}

// pollAlone keeps a fault in reading one page from ending the server, as net/http does for a request.
func (d *dashboard) pollAlone(ctx context.Context, t *reweave.Target) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("reweave failed on this page: %v", fault)
		}
	}()
	_, err = d.engine.Poll(ctx, t)
	return err
}
