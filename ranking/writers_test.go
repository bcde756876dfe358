package ranking_test

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ranking"
)

func TestViewsPassAFullCallAndOutlastItsFaults(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*testing.T, *server){
		"Redis returns":    func(t *testing.T, a *server) { a.link = nil; require.NoError(t, a.Drain(t.Context())) },
		"the server stops": func(t *testing.T, a *server) { require.NoError(t, a.Stop(t.Context())) },
	} {
		t.Run(name, func(t *testing.T) {
			w, a, b := twoServers(t)
			var (
				full         sync.WaitGroup
				calls        atomic.Int32
				sent, passed = make(chan struct{}), make(chan struct{})
			)
			a.on("redis.Apply", func(run func() error) error {
				if calls.Add(1) == 1 {
					close(sent)
					<-passed
				}
				return loseReply(run)
			})
			full.Go(func() { a.View(slices.Repeat([]int64{1}, 600)...) })
			<-sent
			assert.Equal(t, ranking.Queued, verdict(a.View(2, 2)))
			close(passed)
			full.Wait()
			assert.EqualValues(t, 602, a.Stats().Queued)
			end(t, a)
			b.FlushAndAudit()
			assert.Equal(t, []int64{600, 2}, w.Stored(1, 2))
		})
	}
}
