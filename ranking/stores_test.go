package ranking_test

import (
	"testing"

	"github.com/alicebob/miniredis/v2"

	"github.com/viewrank/viewrank/ranking/rankingtest"
)

func TestSQLiteAlone(t *testing.T) {
	t.Parallel()
	rankingtest.Run(t, func(*testing.T) rankingtest.Backend { return rankingtest.Backend{} })
}

func TestSQLiteWithMiniredis(t *testing.T) {
	t.Parallel()
	rankingtest.Run(t, func(t *testing.T) rankingtest.Backend {
		t.Helper()
		return rankingtest.Backend{RedisURL: "redis://" + miniredis.RunT(t).Addr()}
	})
}
