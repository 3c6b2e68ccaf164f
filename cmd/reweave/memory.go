package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tightenLargeHeaps lets a large heap grow by 15% between collections, where Go would let it double.
// The tree of a sheet of 200,000 rows is live to the end, and doubling it would take over a gigabyte.
// It looks again after every collection, and leaves a user's own GOGC alone.
func tightenLargeHeaps() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const large = 256 << 20
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		percent := 100
		if live[0].Value.Uint64() > large {
			percent = 15
		}
		debug.SetGCPercent(percent)
		tightenLargeHeaps()
	}, struct{}{})
}
