package heap_test

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/internal/heap"
)

func TestGarbageAllowanceStaysFixedAsTheHeapGrows(t *testing.T) {
	t.Setenv("GOGC", "")
	heap.Pace(t.Context())
	for _, size := range []int{1 << 20, 100 << 20} {
		live := make([]byte, size)
		assert.Eventually(t, func() bool {
			runtime.GC()
			goal := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
			metrics.Read(goal)
			allowance := (int(goal[0].Value.Uint64()) - size) >> 20
			return allowance > 50 && allowance < 65
		}, 10*time.Second, time.Millisecond, "with %d bytes live", size)
		runtime.KeepAlive(live)
	}
}
