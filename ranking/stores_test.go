package ranking_test

import (
	"testing"

	"github.com/alicebob/miniredis/v2"

	"github.com/viewrank/viewrank/internal/storage/storetest"
)

func TestSQLiteAlone(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(*testing.T) storetest.Backend { return storetest.Backend{} })
}

func TestSQLiteWithMiniredis(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) storetest.Backend {
		t.Helper()
		return storetest.Backend{RedisURL: "redis://" + miniredis.RunT(t).Addr()}
	})
}
