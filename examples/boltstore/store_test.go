package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/rankingtest"
)

func TestStore(t *testing.T) {
	rankingtest.Run(t, func(t *testing.T, config ranking.StoreConfig) ranking.Store {
		db, err := bolt.Open(filepath.Join(t.TempDir(), "views.bolt"), 0o600, &bolt.Options{NoSync: true})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, db.Close()) })
		store, err := NewStore(db, config)
		require.NoError(t, err)
		return store
	})
}
