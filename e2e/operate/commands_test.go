//go:build e2e

package operate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
)

func TestFlushCheckAndRebuild(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s, redis := newSite(t)
	server, db := s.Start(), s.OpenDB()
	ids := server.CreatePosts(3)
	server.Admin().Must(t, recordViews, viewsOf("a", ids...), nil)
	require.Empty(t, site.StoredViews(t, db))

	s.MustRun("flush")
	assert.Equal(t, map[string]int64{"1": 1, "2": 1, "3": 1}, site.StoredViews(t, db))
	server.Admin().Must(t, recordViews, viewsOf("b", "2"), nil)
	assert.Contains(t, s.MustRun("check"), "agree", "a buffered view is no difference")

	boards := redis.Client().Keys(ctx, "*:board:*").Val()
	require.Len(t, boards, 5)
	for _, board := range boards {
		require.NoError(t, redis.Client().ZIncrBy(ctx, board, 40, "a2").Err())
	}
	result := s.Run("check")
	assert.Equal(t, 1, result.Code)
	assert.Regexp(t, `^(post 2 \("post-1"\): Redis has 42 views for .*, but should have 2\n){5}$`, result.Stdout)

	s.MustRun("rebuild")
	s.MustRun("check")
	assert.EqualValues(t, 2, viewCount(t, server, "2"), "a rebuild keeps the buffered view")

	_, err := db.Write.ExecContext(ctx, "UPDATE view_counts SET views = 7 WHERE id = 3")
	require.NoError(t, err)
	result = s.Run("check")
	assert.Equal(t, 1, result.Code)
	assert.Regexp(t, `post 3 \("post-2"\): SQL has 7 views for .*, but should have 1\n`, result.Stdout)
	assert.NotRegexp(t, "post [12] ", result.Stdout)
}

func TestCommandsOnAnEmptyOrAbsentRedis(t *testing.T) {
	t.Parallel()
	s, redis := newSite(t)
	server := s.Start()
	server.Admin().Must(t, recordViews, viewsOf("a", server.CreatePosts(1)...), nil)
	require.NoError(t, server.Stop(t.Context()))

	redis.Stop()
	for _, command := range []string{"flush", "rebuild", "check"} {
		result := s.Run(command)
		assert.Equal(t, 1, result.Code, command)
		assert.Contains(t, result.Stderr, "redis", command)
	}
	require.NoError(t, redis.Start(t.Context()))
	assert.Contains(t, s.Run("check").Stderr, "run viewrank rebuild")
	s.MustRun("rebuild")
	s.MustRun("check")
}

func TestMovingBetweenTheShapes(t *testing.T) {
	t.Parallel()
	s, _ := newSite(t)
	const alone = "--redis-url="
	for i, flags := range [][]string{{alone}, nil, {alone}, nil} {
		server := s.Start(flags...)
		server.Admin().Must(t, recordViews, viewsOf(string(rune('a'+i)), server.CreatePosts(1)...), nil)
		assert.EqualValues(t, i+1, viewCount(t, server, "1"))
		require.NoError(t, server.Stop(t.Context()))
	}
	s.MustRun("check")
}
