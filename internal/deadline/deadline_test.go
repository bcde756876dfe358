package deadline_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/deadline"
)

func TestARequestEndsWithItsTimeoutAlone(t *testing.T) {
	t.Parallel()
	type key struct{}
	synctest.Test(t, func(t *testing.T) {
		timeout := deadline.New(10 * time.Second)
		for _, since := range []time.Duration{0, 50 * time.Millisecond, 5 * time.Second} {
			timeout.Bound(t.Context())
			time.Sleep(since)
			request, leave := context.WithCancel(context.WithValue(t.Context(), key{}, "value"))
			began := time.Now()
			child, cancel := context.WithCancel(timeout.Bound(request))
			leave()
			<-child.Done()
			assert.InDelta(t, 9.95, time.Since(began).Seconds(), 0.051)
			require.ErrorIs(t, context.Cause(child), context.DeadlineExceeded)
			assert.Equal(t, "value", child.Value(key{}))
			cancel()
		}
	})
}
