//go:build e2e

package operate_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

// BenchmarkSiteTotal asks for the site's total on one connection, on a small site and on a large one.
func BenchmarkSiteTotal(b *testing.B) {
	for _, shape := range []string{"sqlite", "mysql-redis"} {
		for _, posts := range []int{100, 100_000} {
			b.Run(fmt.Sprint(shape, "/", posts), func(b *testing.B) {
				var stores site.Options
				if shape != "sqlite" {
					stores = site.Options{DatabaseURL: mysql.NewDatabase(b), RedisURL: testserver.NewRedis(b, testserver.RedisOptions{}).URL()}
				}
				s := site.New(b, stores)
				server := s.Start()
				for ids := range slices.Chunk(server.CreatePosts(posts), 1000) {
					server.Admin().Must(b, recordViews, viewsOf("reader", ids...), nil)
				}
				if stores.RedisURL != "" {
					s.MustRun("flush")
				}
				var data struct{ Site struct{ ViewCount int } }
				for b.Loop() {
					server.Anonymous().Must(b, `{ site { viewCount readerCount } }`, nil, &data)
				}
				require.Equal(b, posts, data.Site.ViewCount)
			})
		}
	}
}
