// Package heap paces the garbage collector of a server.
//
// Go's default lets the heap double between collections. A small heap is then
// collected dozens of times a second, and a full cache takes twice its memory.
// Bounds on the garbage are better at both ends.
package heap

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// As much garbage as is live may gather between collections, within these bounds.
	leastGarbage, mostGarbage = 16 << 20, 44 << 20
	// smallestHeap is the runtime's own floor, which it scales by the percentage too.
	smallestHeap = 4 << 20
	minPercent   = 25
)

// Pace adjusts the collector after each collection until ctx ends, unless GOGC is set.
func Pace(ctx context.Context) {
	if os.Getenv("GOGC") != "" || ctx.Err() != nil {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(samples)
	var live uint64
	for _, sample := range samples {
		live += sample.Value.Uint64()
	}
	garbage := min(max(live, leastGarbage), mostGarbage)
	debug.SetGCPercent(max(int(100*garbage/max(live, smallestHeap)), minPercent)) //nolint:gosec // At most 400.
	// Nothing refers to this object, so the next collection runs its cleanup.
	runtime.AddCleanup(new(*byte), Pace, ctx)
}
