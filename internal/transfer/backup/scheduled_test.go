package backup_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/viewranktest"
)

func TestARestoreSchedulesOnlyUnviewedPosts(t *testing.T) {
	t.Parallel()
	from := newPlace(t)
	original := from.serve(t)
	original.Visitor("a").RecordView(original.CreatePost("Viewed"))
	original.CreatePost("Unviewed")
	db, err := database.Open(t.Context(), database.Config{DataDir: from.dir()})
	require.NoError(t, err)
	defer db.Close()
	// Up to migration 3, a post dated ahead was stored as published.
	require.NoError(t, db.Write.Post.Update().SetPublishedAt(time.Now().UTC().AddDate(0, 0, 7)).Exec(t.Context()))
	old := from.backup(t)

	buffered, server := withRedis(t)
	alone := newPlace(t)
	for _, running := range []struct {
		place
		*viewranktest.Server
	}{{buffered, server}, {alone, alone.serve(t)}} {
		running.must(t, "restore", old)
		assert.JSONEq(t, `{"postsBySlug": [{"status": "PUBLISHED"}, {"status": "SCHEDULED"}]}`,
			running.Admin().Must(`{ postsBySlug(slugs: ["viewed", "unviewed"]) { status } }`, nil, nil))
	}
}
