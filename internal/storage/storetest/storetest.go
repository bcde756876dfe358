// Package storetest puts our own stores under package rankingtest.
package storetest

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/catalog"
	"github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/storage/redisconn"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/rankingtest"
	"github.com/viewrank/viewrank/ranking/redisstore"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

// Backend names the empty servers of one test.
type Backend struct {
	DatabaseURL string // empty for SQLite
	RedisURL    string // with no parameters; empty for SQL alone
}

// Site is a rankingtest.Site on our stores.
type Site struct {
	*rankingtest.Site
	Store  *sqlstore.Store
	DB     *database.DB
	Prefix string // of its Redis keys
}

// NewSite opens the stores and makes the posts.
func NewSite(t *testing.T, backend Backend, options rankingtest.Options) *Site {
	t.Helper()
	s := &Site{}
	s.Site = rankingtest.NewSite(t, func(t *testing.T, config ranking.StoreConfig) (ranking.Store, ranking.Buffer) {
		return s.open(t, backend, config)
	}, options)
	return s
}

func (s *Site) open(t *testing.T, backend Backend, config ranking.StoreConfig) (ranking.Store, ranking.Buffer) {
	db, err := database.Open(t.Context(), database.Config{URL: backend.DatabaseURL, DataDir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	row, err := db.Site(t.Context(), config.Zone.String())
	require.NoError(t, err)
	makePosts(t, db.Write, config)
	s.Store, s.DB, s.Prefix = sqlstore.New(db, config), db, row.Identity
	if backend.RedisURL == "" {
		return editedStore{s.Store, db}, nil
	}
	client, err := redisconn.Open(backend.RedisURL+"?timeout=1m", slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return editedStore{s.Store, db}, redisstore.New(client, redisstore.Config{StoreConfig: config, Prefix: s.Prefix, Site: row.Identity})
}

// makePosts copies the suite's catalog into SQL, where the store reads it.
func makePosts(t *testing.T, db *ent.Client, config ranking.StoreConfig) {
	ctx, now := t.Context(), config.Clock.Now()
	all, err := config.Catalog.Matching(ctx, ranking.Filter{})
	require.NoError(t, err)
	for ids := range slices.Chunk(all, 1000) {
		require.NoError(t, db.Post.MapCreateBulk(ids, func(create *ent.PostCreate, i int) {
			slug := fmt.Sprint("post-", ids[i])
			create.SetID(ids[i]).SetSlug(slug).SetSlugKey(slug).SetTitle(slug).SetBody("").
				SetStatus(post.StatusPUBLISHED).SetCreatedAt(now).SetUpdatedAt(now)
		}).Exec(ctx))
	}
	odd, err := config.Catalog.Matching(ctx, ranking.Filter{Tag: rankingtest.OddTag})
	require.NoError(t, err)
	require.NoError(t, db.Tag.Create().SetID(rankingtest.OddTag).SetName("odd").SetNameKey("odd").Exec(ctx))
	for ids := range slices.Chunk(odd, 1000) {
		require.NoError(t, db.PostTag.MapCreateBulk(ids, func(create *ent.PostTagCreate, i int) {
			create.SetTagID(rankingtest.OddTag).SetPostID(ids[i])
		}).Exec(ctx))
	}
}

// editedStore makes the edits that package post would have made before each of these calls.
type editedStore struct {
	*sqlstore.Store
	db *database.DB
}

func (s editedStore) Announce(ctx context.Context, version int64) error {
	return s.db.Write.Catalog.Update().Where(catalog.VersionLT(version)).SetVersion(version).Exec(ctx)
}

func (s editedStore) Remove(ctx context.Context, posts []int64) error {
	if _, err := s.db.Write.Post.Delete().Where(post.IDIn(posts...)).Exec(ctx); err != nil {
		return err
	}
	return s.Store.Remove(ctx, posts)
}

func (s editedStore) Merge(ctx context.Context, from, into int64) error {
	if err := EditMerge(ctx, s.db, from, into); err != nil {
		return err
	}
	return s.Store.Merge(ctx, from, into)
}

// EditMerge does to the tables of posts what a merge does before it moves any view.
func EditMerge(ctx context.Context, db *database.DB, from, into int64) error {
	return db.Update(ctx, func(tx *ent.Client) error {
		if deleted, err := tx.Post.Delete().Where(post.ID(from)).Exec(ctx); err != nil || deleted == 0 {
			return err
		}
		return tx.PostMerge.Create().SetID(from).SetPostID(into).SetSlugKey("").SetCreatedAt(time.Now()).Exec(ctx)
	})
}
