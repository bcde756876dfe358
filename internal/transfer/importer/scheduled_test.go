package importer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/internal/transfer/importer"
	"github.com/viewrank/viewrank/viewranktest"
)

func TestWordPressFuturePostsAreScheduled(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.load("post_name,post_status,post_date,views\nsoon,future,2027-02-01 09:00:00,2\nmissed,future,2027-01-01 09:00:00,0\nundated,future,,0\n", create)
	assert.JSONEq(t, `{"postsBySlug": [{"status": "SCHEDULED"}, {"status": "PUBLISHED"}, {"status": "DRAFT"}]}`,
		s.ask(`{ postsBySlug(slugs: ["soon", "missed", "undated"]) { status } }`))
}

func TestAnExportKeepsEachStatus(t *testing.T) {
	t.Parallel()
	home := newSite(t)
	future := home.Now().AddDate(0, 0, 7)
	home.upsert(viewranktest.Vars{"title": "live"}, viewranktest.Vars{"title": "again"}, viewranktest.Vars{"title": "draft", "status": "DRAFT"})
	home.Visitor("a").RecordView("1")
	home.Visitor("a").RecordView("2")
	home.upsert(viewranktest.Vars{"title": "again", "publishedAt": future}, viewranktest.Vars{"title": "soon", "publishedAt": future})
	require.NoError(t, home.stores.DB.Write.Post.Update().Where(post.Slug("live")).SetPublishedAt(future).Exec(t.Context()))
	file := home.export()

	for _, shape := range []viewranktest.Option{viewranktest.SQLAlone(), viewranktest.Flags()} {
		away := newSite(t, shape, viewranktest.At(home.Now().Add(time.Hour)))
		// The server rescans after the posts are made and before their views are stored.
		away.load(file, importer.Options{Create: true, Progress: func(string, int64, int64) { away.Flush() }})
		assert.JSONEq(t, `{"postsBySlug": [{"status": "PUBLISHED"}, {"status": "SCHEDULED"}, {"status": "DRAFT"}, {"status": "SCHEDULED"}]}`,
			away.ask(`{ postsBySlug(slugs: ["live", "again", "draft", "soon"]) { status } }`))
	}
}
