package dashboard

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/reweave/reweave"
)

// patience is how long a form waits for the polls that it starts. Most are done by then, and show at once.
const patience = 2 * time.Second

// polls knows the polls that a person has started.
type polls struct {
	mu      sync.Mutex
	running map[string]bool
	// broken has the error of each target's last poll, where that left no run to say so.
	broken map[string]error
}

// start reports false for a target that is being polled already.
func (p *polls) start(id string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == nil {
		p.running, p.broken = map[string]bool{}, map[string]error{}
	}
	if p.running[id] {
		return false
	}
	p.running[id] = true
	delete(p.broken, id)
	return true
}

func (p *polls) end(id string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if delete(p.running, id); err != nil {
		p.broken[id] = err
	}
}

func (p *polls) stateOf(id string) (running bool, broken error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.running[id], p.broken[id]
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
