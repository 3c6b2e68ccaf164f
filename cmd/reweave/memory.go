package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector changes how far the heap grows between collections, where Go would let it double.
// A small heap may grow further, or it would be collected every few pages. A large one grows by 10%: the tree of a
// sheet of 200,000 rows is live to the end, and doubling it would take over a gigabyte.
// It looks again after every collection, and leaves a user's own GOGC alone.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const smallest, leastRoom, large = 4 << 20, 20 << 20, 256 << 20
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(smallest, sample[0].Value.Uint64())
	percent := max(100, int(100*leastRoom/live))
	if live > large {
		percent = 10
	}
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{})
}
