//go:build e2e

package faults_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/ent"
)

func testFrozenPostgresMigration(t *testing.T, s sqlSite) {
	servers := site.New(t, site.Options{DatabaseURL: s.url})
	require.NoError(t, servers.Start().Stop(t.Context()))
	release := s.hold("LOCK TABLE viewrank_migrations")
	frozen := servers.Command("check")
	frozen.Stderr = t.Output()
	require.NoError(t, frozen.Start())
	s.awaitWaiting("%viewrank_migrations%", 1)
	require.NoError(t, frozen.Process.Signal(syscall.SIGSTOP))
	release()
	require.NoError(t, s.migrate(), "within %s", longestDelay)
	require.NoError(t, frozen.Process.Signal(syscall.SIGCONT))
	require.NoError(t, frozen.Wait())
}

func testPostgresSnapshotYields(t *testing.T, s sqlSite) {
	err := s.open().Snapshot(t.Context(), func(tx *ent.Client) error {
		tx.Tag.Query().CountX(t.Context())
		s.exec("ALTER TABLE tags ADD COLUMN later bigint")
		_, err := tx.Tag.Query().Count(t.Context())
		return err
	})
	assert.ErrorContains(t, err, "so that another viewrank could migrate")
}
