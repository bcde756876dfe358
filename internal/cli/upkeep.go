package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/site"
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
	if in.Settings.Effective().RedisURL == "" {
		return errNoRedis
	}
	return in.withSite(ctx, func(s *site.Site) error {
		if err := work(s.Counter, ctx); err != nil {
			return err
		}
		in.say("%s", done)
		return nil
	})
}

type checkCommand struct{}

func (checkCommand) Run(ctx context.Context, in *invocation) error {
	return in.withSite(ctx, func(s *site.Site) error {
		differences, err := s.Counter.Audit(ctx)
		if errors.Is(err, ranking.ErrClosed) {
			err = errors.New("the boards in Redis are missing or behind SQL; run viewrank rebuild")
		}
		for _, d := range differences {
			in.say("%s", describe(ctx, s, d))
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

func describe(ctx context.Context, s *site.Site, d ranking.Difference) string {
	who, where := "the site", "SQL"
	if d.Post != 0 {
		who = fmt.Sprintf("post %d", d.Post)
		if posts, err := s.Posts.Load(ctx, []int64{d.Post}, post.Want{Drafts: true}); err == nil && posts[0] != nil {
			who += fmt.Sprintf(" (%q)", posts[0].Slug)
		}
	}
	if d.Buffered {
		where = "Redis"
	}
	return fmt.Sprintf("%s: %s has %d views for %s, but should have %d", who, where, d.Got, d.Board, d.Want)
}
