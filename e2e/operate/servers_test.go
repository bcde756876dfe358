//go:build e2e

package operate_test

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
)

func TestAnEditShowsOnTheNextRequestToAnotherServer(t *testing.T) {
	t.Parallel()
	s, _ := newSite(t)
	servers := []*site.Server{s.Start(), s.Start()}
	for i := range 25 {
		editor, reader := servers[i%2].Admin(), servers[1-i%2].Anonymous()
		vars := site.Vars{"slug": fmt.Sprint("post-", i)}
		shows := func(want string) {
			t.Helper()
			response, err := reader.Do(t.Context(), `query($slug: String) {
				post(slug: $slug) { title } posts { nodes { title } } rankings(period: DAY) { post { title } } }`, vars)
			require.NoError(t, err)
			require.JSONEq(t, want, string(response.Data))
		}
		const nothing = `{"post": null, "posts": {"nodes": []}, "rankings": []}`
		const everywhere = `{"post": {"title": %[1]q}, "posts": {"nodes": [{"title": %[1]q}]}, "rankings": [{"post": {"title": %[1]q}}]}`
		shows(nothing)

		var created struct{ CreatePost struct{ ID string } }
		editor.Must(t, `mutation($slug: String) { createPost(input: {title: "First", slug: $slug}) { id } }`, vars, &created)
		reader.Must(t, `mutation($slug: String) { recordView(slug: $slug) { status } }`, vars, nil)
		shows(fmt.Sprintf(everywhere, "First"))
		for _, step := range []struct{ edit, want string }{
			{`updatePost(id: $id, input: {title: "Second"}) { id }`, fmt.Sprintf(everywhere, "Second")},
			{`updatePost(id: $id, input: {status: DRAFT}) { id }`, nothing},
			{`updatePost(id: $id, input: {status: PUBLISHED}) { id }`, fmt.Sprintf(everywhere, "Second")},
			{`deletePost(id: $id)`, nothing},
		} {
			editor.Must(t, `mutation($id: ID!) { `+step.edit+` }`, site.Vars{"id": created.CreatePost.ID}, nil)
			shows(step.want)
		}
	}
}

func TestTwoServersShareTheRateLimit(t *testing.T) {
	t.Parallel()
	for _, algorithm := range []string{"token-bucket", "sliding-window", "fixed-window"} {
		t.Run(algorithm, func(t *testing.T) {
			t.Parallel()
			s, _ := newSite(t)
			flags := []string{"--rate-limit=100/24h", "--rate-algorithm", algorithm}
			clients := []*site.Client{s.Start(flags...).Anonymous(), s.Start(flags...).Anonymous()}
			var allowed, refused atomic.Int64
			site.Concurrently(t, 400, 16, func(ctx context.Context, i int) error {
				response, err := clients[i%2].Do(ctx, `{ site { today } }`, nil)
				switch {
				case err != nil:
				case response.Code() == "":
					allowed.Add(1)
				case response.Status == http.StatusTooManyRequests && response.Header.Get("Retry-After") != "":
					refused.Add(1)
				}
				return err
			})
			assert.GreaterOrEqual(t, allowed.Load(), int64(100))
			assert.LessOrEqual(t, allowed.Load(), int64(100+2*(100/32)), "each server may pass it by a 32nd")
			assert.EqualValues(t, 400, allowed.Load()+refused.Load())
		})
	}
}
