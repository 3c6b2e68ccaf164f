package reweave

import (
	"context"

	"github.com/reweave/reweave/internal/store"
)

// Store opens the Engine's database for reweave's own servers, whose replicas keep in it what they share.
// Its methods are no part of the stable API.
func (e *Engine) Store(ctx context.Context) (*store.Store, error) {
	state, err := e.state(ctx)
	if err != nil {
		return nil, err
	}
	return state.store, nil
}
