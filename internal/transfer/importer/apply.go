package importer

import (
	"context"
	"fmt"
	"time"

	"github.com/viewrank/viewrank/internal/tally"
	"github.com/viewrank/viewrank/ranking"
)

const (
	// Each transaction is sized from the last to take about turnLength, for live views wait behind it.
	turnLength             = 200 * time.Millisecond
	minAmounts, maxAmounts = 200, 20_000
)

// apply stores what was staged.
func (p *pass) apply(ctx context.Context) error {
	if p.options.DryRun {
		p.report.Created = int64(len(p.posts.planned))
		return p.storeAmounts(ctx)
	}
	err := p.createPosts(ctx)
	if err == nil {
		err = p.storeAmounts(ctx)
	}
	if err == nil {
		err = p.keepPublic(ctx)
	}
	for day, figures := range p.siteDays {
		if err == nil {
			err = tally.Import(ctx, p.site.DB, day, figures)
		}
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnfinished, err)
	}
	return nil
}

func (p *pass) storeAmounts(ctx context.Context) error {
	var batch []ranking.Imported
	var done int64
	amounts, limit := 0, minAmounts
	store := func() error {
		took, err := p.paced(ctx, func() error {
			effect, err := p.site.Store.Import(ctx, batch, p.options.DryRun)
			p.report.Raised += effect.Raised
			p.report.Lowered += effect.Lowered
			return err
		})
		fitting := int(int64(amounts) * int64(turnLength) / int64(max(took, time.Millisecond)))
		batch, amounts, limit = batch[:0], 0, max(minAmounts, min(fitting, 2*limit, maxAmounts))
		p.options.Progress("Storing", done, p.stage.rows)
		return err
	}
	p.options.Progress("Sorting", 0, p.stage.rows)
	err := p.stage.eachPost(ctx, func(post ranking.Imported, rows int64) error {
		done += rows
		if post.Own = p.own[post.Post]; !post.Own {
			post.Corrected = p.corrected[post.Post]
		}
		views := p.report.count(post)
		if planned := p.posts.plannedAs(post.Post); planned != nil {
			if p.options.DryRun {
				p.report.Raised += views
				return nil
			}
			post.Post = planned.id
			for i := range post.Days {
				post.Days[i].Post = planned.id
			}
		}
		if batch, amounts = append(batch, post), amounts+len(post.Days)+1; amounts < limit {
			return nil
		}
		return store()
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return store()
}

// paced runs a write, and then leaves the database to the servers for a while.
// MySQL queues those who wait for a lock. On SQLite they poll, less often the
// longer they have waited, so the gap must be long enough to be noticed.
func (p *pass) paced(ctx context.Context, write func() error) (took time.Duration, err error) {
	start := p.site.Clock.Now()
	err = write()
	if took = p.site.Clock.Since(start); err != nil || p.options.DryRun {
		return took, err
	}
	gap := took / 20
	if p.site.DB.OneWriter() {
		gap = min(took, 110*time.Millisecond)
	}
	select {
	case <-p.site.Clock.After(gap):
	case <-ctx.Done():
	}
	return took, ctx.Err()
}
