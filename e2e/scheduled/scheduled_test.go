//go:build e2e

package scheduled_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/testserver"
	"github.com/viewrank/viewrank/viewranktest"
)

func TestAnUpgradeSchedulesPostsOnMySQL(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]testserver.MySQLOptions{"MySQL": {}, "MariaDB": {MariaDB: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := testserver.NewMySQL(t, options).NewDatabase(t)
			first := viewranktest.New(t, viewranktest.Flags("--database-url="+url))
			first.Visitor("a").RecordView(first.CreatePost("Viewed"))
			first.CreatePost("Unviewed")

			db, err := database.Open(t.Context(), database.Config{URL: url})
			require.NoError(t, err)
			defer db.Close()
			run := func(statement string, args ...any) {
				_, err := db.Write.ExecContext(t.Context(), statement, args...)
				require.NoError(t, err)
			}
			run("ALTER TABLE posts MODIFY status enum('DRAFT','PUBLISHED') NOT NULL")
			run("UPDATE posts SET published_at = ?", first.Now().Add(time.Hour))

			const read = `{ postsBySlug(slugs: ["viewed", "unviewed"]) { status } }`
			for range 2 { // as if the first run had died before it was noted
				run("DELETE FROM viewrank_migrations WHERE version_id >= 4")
				assert.JSONEq(t, `{"postsBySlug": [{"status": "PUBLISHED"}, {"status": "SCHEDULED"}]}`, first.Peer(t).Admin().Must(read, nil, nil))
			}
			first.Advance(time.Hour)
			assert.JSONEq(t, `{"postsBySlug": [{"status": "PUBLISHED"}, {"status": "PUBLISHED"}]}`, first.Visitor("b").Must(read, nil, nil))
		})
	}
}
