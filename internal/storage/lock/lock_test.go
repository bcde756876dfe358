package lock_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/lock"
)

const key = "site:lock:flush"

type fixture struct {
	*lock.Locker
	server *miniredis.Miniredis
	clock  *clockwork.FakeClock
}

func setUp(t *testing.T) fixture {
	t.Helper()
	server, clock := miniredis.RunT(t), clockwork.NewFakeClock()
	client := redis.NewClient(&redis.Options{Addr: server.Addr(), MaxRetries: -1})
	t.Cleanup(func() { _ = client.Close() })
	return fixture{lock.New(client, "site", clock), server, clock}
}

// pass moves time once the holder waits on both its expiry and its next renewal.
func (f fixture) pass(t *testing.T, d time.Duration) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	require.NoError(t, f.clock.BlockUntilContext(ctx, 2))
	f.server.FastForward(d)
	f.clock.Advance(d)
}

func awaitLoss(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(10 * time.Second):
		return errors.New("the context was not cancelled")
	}
}

func idle(context.Context) error { return nil }

func TestTheLockIsKeptWhileHeldAndThenReleased(t *testing.T) {
	t.Parallel()
	f, failure := setUp(t), errors.New("the work failed")
	ran, err := f.Try(t.Context(), "flush", func(ctx context.Context) error {
		for range 10 {
			f.pass(t, time.Second)
		}
		ran, err := f.Try(ctx, "flush", idle)
		require.NoError(t, err)
		require.False(t, ran)
		ran, err = f.Try(ctx, "other", idle)
		require.NoError(t, err)
		require.True(t, ran)
		return failure
	})
	require.True(t, ran)
	require.Equal(t, failure, err)
	require.Empty(t, f.server.Keys())
}

func TestATakenOverLockCancelsItsHolderAndIsLeftAlone(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	_, err := f.Try(t.Context(), "flush", func(ctx context.Context) error {
		require.NoError(t, f.server.Set(key, "another owner"))
		f.pass(t, time.Second)
		return awaitLoss(ctx)
	})
	require.ErrorIs(t, err, lock.ErrLost)
	f.server.CheckGet(t, key, "another owner")
}

func TestFailedRenewalsCancelTheHolderWhenTheLeaseEnds(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	_, err := f.Try(t.Context(), "flush", func(ctx context.Context) error {
		f.server.SetError("LOADING")
		f.pass(t, time.Second)
		f.pass(t, time.Second)
		require.NoError(t, ctx.Err())
		f.pass(t, time.Second)
		return awaitLoss(ctx)
	})
	require.ErrorIs(t, err, lock.ErrLost)
	require.Empty(t, f.server.Keys())
}

func TestTheLockIsReleasedAfterCancellationAndPanic(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	require.Panics(t, func() {
		_, _ = f.Try(ctx, "flush", func(context.Context) error {
			cancel()
			panic("broken")
		})
	})
	require.Empty(t, f.server.Keys())
}

func TestARefusalIsAnError(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.server.SetError("OOM command not allowed")
	ran, err := f.Try(t.Context(), "flush", idle)
	require.False(t, ran)
	require.ErrorContains(t, err, "OOM")
}
