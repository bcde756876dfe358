package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/viewrank/viewrank/internal/app"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/ranking"
)

var errNoRedis = errors.New("redis-url is not set; without Redis, views go straight to SQL and there is nothing to do")

type flushCommand struct{}

func (flushCommand) Run(ctx context.Context, in *invocation) error {
	return in.withRedis(ctx, (*ranking.Service).Flush, "Every buffered view is in SQL.")
}

type rebuildCommand struct{}

func (rebuildCommand) Run(ctx context.Context, in *invocation) error {
	return in.withRedis(ctx, (*ranking.Service).Rebuild, "The boards are loaded from SQL.")
}

func (in *invocation) withRedis(ctx context.Context, work func(*ranking.Service, context.Context) error, done string) error {
	if in.settings.Effective().RedisURL == "" {
		return errNoRedis
	}
	return in.withStores(ctx, func(stores *app.Stores) error {
		if err := work(stores.Counter, ctx); err != nil {
			return err
		}
		in.say("%s", done)
		return nil
	})
}

type checkCommand struct{}

func (checkCommand) Run(ctx context.Context, in *invocation) error {
	return in.withStores(ctx, func(stores *app.Stores) error {
		differences, err := stores.Counter.Audit(ctx)
		if errors.Is(err, ranking.ErrClosed) {
			err = errors.New("the boards in Redis are missing or behind SQL; run viewrank rebuild")
		}
		for _, d := range differences {
			in.say("%s", describe(ctx, stores, d))
		}
		if err == nil && len(differences) > 0 {
			err = fmt.Errorf("differences found: %d", len(differences))
		}
		if err == nil {
			in.say("Totals, per-day rows and boards agree.")
		}
		return err
	})
}

func describe(ctx context.Context, stores *app.Stores, d ranking.Difference) string {
	who, where := "the site", "SQL"
	if d.Post != 0 {
		who = fmt.Sprintf("post %d", d.Post)
		if posts, err := stores.Posts.Load(ctx, []int64{d.Post}, post.Want{Drafts: true}); err == nil && posts[0] != nil {
			who += fmt.Sprintf(" (%q)", posts[0].Slug)
		}
	}
	if d.Buffered {
		where = "Redis"
	}
	return fmt.Sprintf("%s: %s has %d views for %s, but should have %d", who, where, d.Got, d.Board, d.Want)
}
