package rest

import (
	"context"
	"time"
)

const (
	// waitingPerWorker requests may wait for each one that is worked on, and none for longer than longestWait.
	waitingPerWorker = 4
	longestWait      = 10 * time.Second
)

// capacity bounds the requests that a server holds.
type capacity struct{ held, working chan struct{} }

func newCapacity(workers int) *capacity {
	return &capacity{held: make(chan struct{}, workers*(1+waitingPerWorker)), working: make(chan struct{}, workers)}
}

// hold reports whether there is room for one more request. If so, release must follow.
func (c *capacity) hold() bool {
	select {
	case c.held <- struct{}{}:
		return true
	default:
		return false
	}
}

func (c *capacity) release() { <-c.held }

// work runs answer when its turn comes, and reports whether it came.
func (c *capacity) work(ctx context.Context, answer func()) bool {
	select {
	case c.working <- struct{}{}:
		defer func() { <-c.working }()
		answer()
		return true
	case <-time.After(longestWait):
	case <-ctx.Done():
	}
	return false
}
