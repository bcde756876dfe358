//go:build e2e

// Package operate_test checks what an operator meets on real MySQL and Redis:
// the commands, the metrics, the refusals at start, and the load on the stores.
package operate_test

import (
	"context"
	"flag"
	"log"
	"testing"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

// mysql is shared. Tests that read its statement counters do not run in parallel.
var mysql *testserver.MySQL

func TestMain(m *testing.M) {
	flag.Parse()
	var err error
	if mysql, err = testserver.StartMySQL(context.Background(), testserver.MySQLOptions{Posts: *scalePosts}); err != nil {
		log.Fatal(err)
	}
	defer mysql.Close()
	m.Run()
}

// newSite returns a site on a new database and a new Redis. Its servers do not flush by themselves.
func newSite(t *testing.T) (*site.Site, *testserver.Redis) {
	t.Helper()
	redis := testserver.NewRedis(t, testserver.RedisOptions{})
	return site.New(t, site.Options{DatabaseURL: mysql.NewDatabase(t), RedisURL: redis.URL(), Flags: []string{"--flush-interval=1h"}}), redis
}

const recordViews = `mutation($views: [ViewInput!]!) { recordViews(views: $views) { status } }`

// viewsOf is the variables of recordViews for one visitor's view of each post.
func viewsOf(visitor string, ids ...string) site.Vars {
	views := make([]site.Vars, len(ids))
	for i, id := range ids {
		views[i] = site.Vars{"postId": id, "visitor": visitor}
	}
	return site.Vars{"views": views}
}

func viewCount(t *testing.T, server *site.Server, id string) int64 {
	t.Helper()
	var data struct{ Post struct{ ViewCount int64 } }
	server.Anonymous().Must(t, `query($id: ID) { post(id: $id) { viewCount } }`, site.Vars{"id": id}, &data)
	return data.Post.ViewCount
}
