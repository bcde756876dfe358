// Package heap paces the garbage collector of a server.
//
// Go's default lets the heap double between collections, so that full caches take twice their memory.
package heap

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// mostGarbage may gather between collections.
	mostGarbage = 44 << 20
	// Go's default is 100.
	minPercent, maxPercent = 25, 100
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
	debug.SetGCPercent(int(min(max(100*mostGarbage/max(live, 1), minPercent), maxPercent))) //nolint:gosec // At most 100.
	// Nothing refers to this object, so the next collection runs its cleanup.
	runtime.AddCleanup(new(*byte), Pace, ctx)
}
