//go:build e2e

package operate_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

func TestASecondSiteOnThePrefixIsRefused(t *testing.T) {
	t.Parallel()
	first, redis := newSite(t)
	server := first.Start()
	server.Admin().Must(t, recordViews, viewsOf("a", server.CreatePosts(1)...), nil)
	dump := func() map[string]string {
		values := map[string]string{}
		for _, key := range redis.Client().Keys(t.Context(), "viewrank:{viewrank}:*").Val() {
			values[key] = redis.Client().Dump(t.Context(), key).Val()
		}
		return values
	}
	before := dump()
	require.NotEmpty(t, before)

	second := site.New(t, site.Options{DatabaseURL: mysql.NewDatabase(t), RedisURL: redis.URL()})
	_, err := testserver.StartProcess(t.Context(), testserver.ProcessOptions{Args: second.Flags()})
	require.ErrorContains(t, err, "viewrank: redis-prefix: ")
	assert.Contains(t, second.Run("rebuild").Stderr, "viewrank: redis-prefix: ")
	assert.Equal(t, before, dump())

	other := second.Start("--redis-prefix=second")
	assert.Zero(t, viewCount(t, other, other.CreatePosts(1)[0]))
	assert.EqualValues(t, 1, viewCount(t, server, "1"))
}

func TestAnotherProgramsDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	address, err := url.Parse(mysql.NewDatabase(t))
	require.NoError(t, err)
	name := address.Path[1:]
	_, err = mysql.Root().ExecContext(ctx, "CREATE TABLE "+name+".posts SELECT 'theirs' AS headline")
	require.NoError(t, err)

	s := site.New(t, site.Options{DatabaseURL: address.String()})
	_, err = testserver.StartProcess(ctx, testserver.ProcessOptions{Args: s.Flags()})
	require.ErrorContains(t, err, `viewrank: database-url: the database already holds a table "posts"`)

	var columns, rows string
	require.NoError(t, mysql.Root().QueryRowContext(ctx,
		"SELECT GROUP_CONCAT(table_name, '.', column_name), (SELECT GROUP_CONCAT(headline) FROM "+name+".posts) "+
			"FROM information_schema.columns WHERE table_schema = ?", name).Scan(&columns, &rows))
	assert.Equal(t, "posts.headline", columns)
	assert.Equal(t, "theirs", rows)
}

func TestAWrongDatabasePasswordIsNotShown(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(mysql.NewDatabase(t))
	require.NoError(t, err)
	address.User = url.UserPassword(address.User.Username(), "not-the-password")
	result := site.New(t, site.Options{DatabaseURL: address.String()}).Run("check")
	assert.Regexp(t, "^viewrank: database-url: .*Access denied", result.Stderr)
	assert.NotContains(t, result.Stderr, "not-the-password")
}
