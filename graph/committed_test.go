package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/viewranktest"
)

// Each test takes away a table that an edit does not need, and the reads after its commit do.

func TestAStoredEditSucceedsWhenTheCatalogCannotBeRead(t *testing.T) {
	onBothShapesWithSQL(t, func(t *testing.T, s *viewranktest.Server, db *database.DB) {
		view(s, s.CreatePost("Old"), "a")
		execSQL(t, db, "ALTER TABLE deleted_posts RENAME TO away")
		const fields = `{ title body viewCount author { name } tags { name } }`
		assert.JSONEq(t, `{
			"createPost": {"title": "New", "body": "Text", "viewCount": 0, "author": {"name": "Ann"}, "tags": [{"name": "go"}]},
			"updatePost": {"title": "Old", "body": "Edited", "viewCount": 1, "author": null, "tags": []},
			"upsertPosts": [{"title": "Old", "body": "Edited", "viewCount": 1, "author": null, "tags": [{"name": "go"}]}]}`,
			s.Admin().Must(`mutation {
				createPost(input: {title: "New", body: "Text", author: "Ann", tags: ["go"]}) `+fields+`
				updatePost(id: 1, input: {body: "Edited"}) `+fields+`
				upsertPosts(inputs: {title: "Old", tags: ["GO"]}) `+fields+`}`, nil, nil))

		execSQL(t, db, "ALTER TABLE away RENAME TO deleted_posts")
		assert.JSONEq(t, `{"posts": {"nodes": [{"body": "Text"}, {"body": "Edited"}]}}`, ask(s, `{ posts { nodes { body } } }`))
	})
}

func TestAStoredEditSucceedsWhenCountsCannotBeRead(t *testing.T) {
	onBothShapesWithSQL(t, func(t *testing.T, s *viewranktest.Server, db *database.DB) {
		execSQL(t, db, "ALTER TABLE view_counts RENAME TO away")
		if s.Redis != nil {
			s.Redis.SetError("LOADING Redis is loading the dataset in memory")
		}
		assert.JSONEq(t, `{"createPost": {"viewCount": 0}, "updatePost": {"title": "B"}}`, s.Admin().Must(`mutation {
			createPost(input: {title: "A"}) { viewCount } updatePost(id: 1, input: {title: "B"}) { title } }`, nil, nil))

		// No count may be made up, so the error has to tell.
		assertRefused(t, s.Admin().Do(`mutation { updatePost(id: 1, input: {title: "C"}) { ... on Post { views: viewCount } } }`, nil),
			"UNAVAILABLE", "", "the edit is stored")
		assert.Equal(t, "C", db.Read.Post.GetX(t.Context(), 1).Title)
	})
}
