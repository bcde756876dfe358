//go:build e2e

package operate_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/internal/testserver"
)

const readPost = `query($id: ID) { post(id: $id) { title viewCount author { name } tags { name } } }`

// selectsOf returns how many SELECTs MySQL ran during work.
func selectsOf(t *testing.T, work func()) int {
	t.Helper()
	count := func() (n int) {
		require.NoError(t, mysql.Root().QueryRowContext(t.Context(), "SHOW GLOBAL STATUS LIKE 'Com_select'").Scan(new(string), &n))
		return n
	}
	// A server that has just started reads on in the background.
	before := -1
	require.Eventually(t, func() bool {
		last := before
		before = count()
		return before == last
	}, time.Minute, 300*time.Millisecond)
	work()
	return count() - before
}

// redisInfo returns a number from a section of INFO.
func redisInfo(t *testing.T, redis *testserver.Redis, section, field string) float64 {
	t.Helper()
	n, err := strconv.ParseFloat(redis.Client().InfoMap(t.Context(), section).Item(section, field), 64)
	require.NoError(t, err)
	return n
}

// coldSite returns a site with posts that no cache holds.
func coldSite(t *testing.T, posts int) (*site.Site, *testserver.Redis, []string) {
	t.Helper()
	s, redis := newSite(t)
	author := s.Start("--redis-url=")
	ids := author.CreatePosts(posts)
	require.NoError(t, author.Stop(t.Context()))
	return s, redis, ids
}

func TestHotAndMadeUpPostsSpareSQL(t *testing.T) {
	s, _, ids := coldSite(t, 1)
	client := s.Start().Anonymous()
	selects := selectsOf(t, func() {
		site.Concurrently(t, 4000, 16, func(ctx context.Context, i int) error {
			id := ids[0]
			if i%2 == 1 {
				id = strconv.Itoa(1000 + i)
			}
			var data struct{ Post *struct{ Title string } }
			err := client.Query(ctx, readPost, site.Vars{"id": id}, &data)
			assert.Equal(t, id == ids[0], data.Post != nil, "post %s is found", id)
			return err
		})
	})
	t.Logf("4,000 reads cost %d SELECTs", selects)
	assert.Less(t, selects, 100)
}

func TestAColdPostIsLoadedOnceByTwoServers(t *testing.T) {
	s, _, ids := coldSite(t, 3)
	// A slow load makes sure that both servers want the post before either has it.
	link := testserver.NewProxy(t, testserver.ProxyOptions{Target: mysql.Addr()})
	flags := s.Flags()
	for i := range flags {
		flags[i] = link.Reroute(flags[i])
	}
	clients := []*site.Client{s.Start(flags...).Anonymous(), s.Start(flags...).Anonymous()}
	link.Delay(50 * time.Millisecond)

	// A server stops waiting for another after a moment, which a stalled machine can use up. So the best round counts.
	var selects []int
	for _, id := range ids {
		selects = append(selects, selectsOf(t, func() {
			site.Concurrently(t, 1000, 1000, func(ctx context.Context, i int) error {
				// A name of its own keeps each read from sharing another's execution.
				return clients[i%2].Query(ctx, fmt.Sprintf(`{ p%d: post(id: %s) { title } }`, i, id), nil, nil)
			})
		}))
	}
	t.Logf("SELECTs for 1,000 reads of each cold post: %v", selects)
	assert.Equal(t, 1, slices.Min(selects))
}

func TestViewsOfUnknownPostsStoreNothing(t *testing.T) {
	s, redis, _ := coldSite(t, 1)
	server := s.Start()
	keys := redis.Client().DBSize(t.Context()).Val()
	selects := selectsOf(t, func() {
		site.Concurrently(t, 200, 2, func(ctx context.Context, request int) error {
			views := make([]site.Vars, 500)
			for i := range views {
				views[i] = site.Vars{[]string{"postId", "slug"}[i%2]: strconv.Itoa(1000 + 500*request + i), "visitor": "a"}
			}
			return server.Admin().Query(ctx, recordViews, site.Vars{"views": views}, nil)
		})
	})
	t.Logf("100,000 views cost %d SELECTs", selects)
	assert.Less(t, selects, 20)
	assert.InDelta(t, 100_000, server.Metrics()[`viewrank_views_total{status="UNKNOWN_POST"}`], 0)
	assert.Equal(t, keys, redis.Client().DBSize(t.Context()).Val())
	s.MustRun("flush")
	assert.Empty(t, site.StoredViews(t, s.OpenDB()))
}

func TestAPageCostsTheSameWhateverItsSize(t *testing.T) {
	type cost struct{ selects, redisReads int }
	measure := func(size int) (cold, warm cost) {
		s, redis, _ := coldSite(t, 100)
		client := s.Start().Anonymous()
		read := func() (c cost) {
			var data struct{ Posts struct{ Nodes []struct{} } }
			var before float64
			c.selects = selectsOf(t, func() {
				before = redisInfo(t, redis, "Stats", "total_reads_processed")
				client.Must(t, `query($n: Int!) { posts(first: $n) { nodes { title viewCount author { name } tags { name } } } }`, site.Vars{"n": size}, &data)
			})
			require.Len(t, data.Posts.Nodes, size)
			// Each call or pipeline is one read from a socket, and so is the INFO.
			c.redisReads = int(redisInfo(t, redis, "Stats", "total_reads_processed")-before) - 1
			return c
		}
		cold = read()
		// The cache fills Redis after it has answered.
		require.Eventually(t, func() bool { return len(redis.Client().Keys(t.Context(), "*:lock:*").Val()) == 0 }, time.Minute, 10*time.Millisecond)
		// A server also tells Redis twice a second that it is live, so the best read counts.
		return cold, slices.MinFunc([]cost{read(), read(), read()}, func(a, b cost) int { return a.redisReads - b.redisReads })
	}
	coldTen, warmTen := measure(10)
	coldHundred, warmHundred := measure(100)
	t.Logf("10 posts: %+v cold, %+v warm; 100 posts: %+v cold, %+v warm", coldTen, warmTen, coldHundred, warmHundred)
	assert.Equal(t, coldTen.selects, coldHundred.selects)
	assert.LessOrEqual(t, coldHundred.selects, 3)
	assert.Less(t, coldHundred.redisReads, 20)
	assert.Equal(t, warmTen, warmHundred)
	assert.Zero(t, warmHundred.selects)
}
