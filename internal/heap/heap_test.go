package heap_test

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/internal/heap"
)

func TestGarbageStaysBoundedAsTheHeapGrows(t *testing.T) {
	t.Setenv("GOGC", "")
	heap.Pace(t.Context())
	for size, megabytes := range map[int]int{20 << 20: 20, 100 << 20: 44} {
		live := make([]byte, size)
		assert.Eventually(t, func() bool {
			runtime.GC()
			goal := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
			metrics.Read(goal)
			allowance := (int(goal[0].Value.Uint64()) - size) >> 20
			return allowance > megabytes-4 && allowance < megabytes+6
		}, 10*time.Second, time.Millisecond, "with %d bytes live", size)
		runtime.KeepAlive(live)
	}
}
