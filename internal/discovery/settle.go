package discovery

import (
	"context"
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/viewrank/viewrank/ent"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/sitepage"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/storage/database"
)

// What the end of a pass is to do to a page's post. The numbers are stored.
const (
	noChange int64 = iota
	retitle
	unlist
	move // merge it into the post that the page leads to, or else unlist it
)

// A pass may retitle or unlist this many posts, or this part of them if that is more.
const fewChanges, changesDivisor = 5, 5

// change is one page's part in a pass.
type change struct {
	row   *ent.SitePage
	own   *ent.Post // nil if nothing is left to do
	merge bool
}

// harms reports whether the change retitles or unlists a post without the admin's word.
func (c change) harms() bool {
	if c.own == nil || c.merge || c.row.Approved {
		return false
	}
	_, mine := post.DiscoveryOwns(c.own)
	return c.row.Pending == retitle || mine && c.own.Status == entpost.StatusPUBLISHED
}

// settle ends a pass, once none of the site's pages waits to be read.
func (s *Service) settle(ctx context.Context) error {
	reads, pages := s.progress.reads.Load(), s.DB.Read.SitePage
	if reads == s.progress.settledAt {
		return nil
	}
	if some, err := pages.Query().Where(sitepage.PendingGT(noChange)).Exist(ctx); !some {
		s.progress.settledAt = reads
		return err
	}
	if going, err := pages.Query().Where(sitepage.QueueGT(strays), sitepage.NotBeforeLTE(s.now())).Exist(ctx); going || err != nil {
		return err
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	changes, harms, err := s.plan(ctx)
	if err != nil {
		return err
	}
	published, err := s.DB.Read.Post.Query().Where(entpost.StatusEQ(entpost.StatusPUBLISHED)).Count(ctx)
	if err != nil {
		return err
	}
	// Pages reach their second day of 404 one by one, and must be weighed together.
	var following int
	err = database.Each(ctx, s.DB.Read, "SELECT COUNT(*) FROM site_pages s JOIN posts p ON p.id = s.post_id "+
		"WHERE s.gone_at > 0 AND s.pending = 0 AND p.status = 'PUBLISHED'", func() {}, &following)
	if err != nil {
		return err
	}
	if harms > 0 {
		harms += following
	}
	held := harms > fewChanges && harms*changesDivisor > published
	if held {
		s.Log.Warn("discovery would retitle or unlist over a fifth of the posts, and waits; if the site is right, call refreshPages", "posts", harms)
	}
	for _, c := range changes {
		if !held || !c.harms() {
			if err := s.carryOut(ctx, c); err != nil {
				return err
			}
		}
	}
	s.progress.settledAt = reads
	return nil
}

func (s *Service) plan(ctx context.Context) (changes []change, harms int, err error) {
	rows, err := s.DB.Read.SitePage.Query().Where(sitepage.PendingGT(noChange)).
		Select(sitepage.FieldPageKey, sitepage.FieldURL, sitepage.FieldPostID, sitepage.FieldLeadsTo, sitepage.FieldPending, sitepage.FieldTitle, sitepage.FieldApproved).All(ctx)
	if err != nil {
		return nil, 0, err
	}
	for _, row := range rows {
		c := change{row: row}
		if c.own, err = s.ownPost(ctx, row); c.own != nil && row.Pending == move {
			c.merge, err = s.mayMerge(ctx, row, c.own)
		}
		if err != nil {
			return nil, 0, err
		}
		if changes = append(changes, c); c.harms() {
			harms++
		}
	}
	return changes, harms, nil
}

// mayMerge tells a rename from a site that sends a deleted page to a similar one, or every page to its paywall.
func (s *Service) mayMerge(ctx context.Context, row *ent.SitePage, old *ent.Post) (bool, error) {
	target, err := s.postRow(ctx, row.LeadsTo)
	if target == nil || !s.catalog.Counted(old.ID) || old.Title != target.Title && !post.Untitled(old) {
		return false, err
	}
	others, err := s.DB.Read.SitePage.Query().Where(sitepage.LeadsTo(row.LeadsTo), sitepage.PostIDNEQ(old.ID)).Exist(ctx)
	return !others, err
}

func (s *Service) carryOut(ctx context.Context, c change) (err error) {
	if c.merge {
		if _, err = s.Posts.Merge(ctx, c.own.ID, c.row.LeadsTo); err == nil {
			s.Log.Info("merged a post into the one that its page leads to", "slug", c.own.Slug, "into", c.row.LeadsTo)
		}
		c.merge = problem.CodeOf(err) != problem.Unsupported
	}
	if c.own != nil && !c.merge {
		in := post.Input{Discovered: true, Status: post.Some(post.Unlisted)}
		if c.row.Pending == retitle {
			in = post.Input{Discovered: true, Title: post.Some(c.row.Title)}
		}
		_, err = s.Posts.Update(ctx, c.own.ID, in)
	}
	if err != nil {
		return err
	}
	return s.DB.Write.SitePage.Update().Where(sitepage.ID(c.row.ID)).SetPending(noChange).SetTitle("").SetApproved(false).Exec(ctx)
}

// A pass over all pages begins daily, or on a large site after this long for each page.
const passEvery, passPerPage = 24 * time.Hour, 10 * time.Second

// keepHouse forgets unnamed paths that came to nothing, and begins a pass when one is due.
func (s *Service) keepHouse(ctx context.Context, state *ent.Discovery) error {
	pages := s.DB.Write.SitePage
	over := sitepage.And(sitepage.Named(false), sitepage.PostID(0), sitepage.ReadAtLT(s.now()-(2*longestWait).Milliseconds()))
	if _, err := pages.Delete().Where(over, sitepage.Or(sitepage.Queue(idle), sitepage.FailuresGT(0))).Exec(ctx); err != nil {
		return err
	}
	count, err := s.DB.Read.SitePage.Query().Count(ctx)
	if err != nil {
		return err
	}
	rules := int64(xxhash.Sum64String(fmt.Sprint(s.Scope, s.Listed, s.Unlisted)) >> 1)
	switch {
	case state.Rules == 0:
	case state.Rules != rules:
		err = s.Refresh(ctx, nil)
	case s.now()-state.PassedAt >= max(passEvery, time.Duration(count)*passPerPage).Milliseconds():
		err = pages.Update().Where(sitepage.Queue(idle)).SetQueue(routine).SetNotBefore(0).Exec(ctx)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return s.DB.Write.Discovery.Update().SetRules(rules).SetPassedAt(s.now()).Exec(ctx)
}
