package reweave

import "time"

// SetClock has the engine watch its targets by another clock.
func (e *Engine) SetClock(now func() time.Time) { e.now = now }
