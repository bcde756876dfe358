//go:build e2e

package operate_test

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

func TestReadersOverTwoServers(t *testing.T) {
	const readers, perRequest = 200_000, 1000
	s := site.New(t, site.Options{
		DatabaseURL: mysql.NewDatabase(t), RedisURL: testserver.NewRedis(t, testserver.RedisOptions{}).URL(),
		Flags: []string{"--flush-interval=500ms", fmt.Sprintf("--timezone=Etc/GMT%+d", time.Now().UTC().Hour()-12)},
	})
	servers := []*site.Server{s.Start(), s.Start()}
	ids := servers[0].CreatePosts(3)
	site.Concurrently(t, 3*readers/perRequest, 4, func(ctx context.Context, i int) error {
		views := make([]site.Vars, perRequest)
		for n := range views {
			reader := i/3*perRequest + n
			views[n] = site.Vars{"postId": ids[i%3], "visitor": strconv.Itoa(reader), "address": fmt.Sprintf("11.%d.%d.%d", reader>>16, reader>>8&255, reader&255)}
		}
		return servers[i%2].Admin().Query(ctx, `mutation($views: [ViewInput!]!) { recordViews(views: $views) { status } }`, site.Vars{"views": views}, nil)
	})
	for _, server := range servers {
		require.NoError(t, server.Stop(t.Context()))
	}
	var data struct {
		Site struct{ ViewCount, ReaderCount int64 }
	}
	s.Start().Anonymous().Must(t, `{ site { viewCount readerCount } }`, nil, &data)
	t.Logf("%d readers", data.Site.ReaderCount)
	assert.InEpsilon(t, readers, data.Site.ReaderCount, 0.02)
	assert.Equal(t, int64(3*readers), data.Site.ViewCount)
}
