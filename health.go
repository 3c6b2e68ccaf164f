package reweave

import (
	"context"
	"time"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/store"
)

// Health is how a source last answered: its Status, Reason, Fingerprint, Failures in a row and CheckedAt.
type Health struct {
	store.Health
	// RestsUntil is when scheduled requests may try a failing source again. It is zero for a source that answers.
	RestsUntil time.Time `json:"rests_until,omitzero"`
}

// Health returns how a source last answered, or ErrNotFound for one that was never asked.
func (e *Engine) Health(ctx context.Context, source Source) (*Health, error) {
	address, err := source.address()
	if err != nil {
		return nil, err
	}
	state, err := e.state(ctx)
	if err != nil {
		return nil, err
	}
	health, err := state.loop.Health(ctx, source.key(address))
	if err != nil {
		return nil, err
	}
	return &Health{Health: *health, RestsUntil: loop.RestsUntil(health)}, nil
}
