package ranking_test

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ranking"
)

// absentStore fails until a time, and then counts.
type absentStore struct {
	ranking.Store
	until time.Time
	fail  func(context.Context) error
	views int
}

func (s *absentStore) Apply(ctx context.Context, call *ranking.Call) (ranking.Receipt, error) {
	if time.Now().Before(s.until) {
		return ranking.Receipt{}, s.fail(ctx)
	}
	s.views += len(call.Views)
	return ranking.Receipt{Counted: []bool{true}, Totals: map[int64]int64{1: 1}}, nil
}

func TestAViewOutlastsAStoreThatIsAwayAtTheStop(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(context.Context) error{
		"it refuses": func(context.Context) error { return errRefused },
		"it hangs":   func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	} {
		synctest.Test(t, func(t *testing.T) {
			store := &absentStore{until: time.Now().Add(3 * time.Second), fail: fail}
			service, err := ranking.New(ranking.Config{Store: store, Log: slog.New(slog.DiscardHandler)})
			require.NoError(t, err)
			outcomes, err := service.Record(t.Context(), ranking.AnyCatalog, []ranking.Visit{{Post: 1}})
			require.NoError(t, err)
			assert.Equal(t, ranking.Queued, verdict(outcomes), name)
			require.NoError(t, service.Stop(t.Context()), name)
			assert.Equal(t, 1, store.views, name)
		})
	}
}
