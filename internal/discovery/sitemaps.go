package discovery

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/s2"
	"github.com/temoto/robotstxt"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/sitepage"
	"github.com/viewrank/viewrank/internal/discovery/fetch"
	"github.com/viewrank/viewrank/internal/discovery/page"
	"github.com/viewrank/viewrank/internal/storage/database"
)

// sitemapsOf returns the sitemaps that the site names, or else the usual ones.
func (s *Service) sitemapsOf(robots *robotstxt.RobotsData, home *page.Page) []*url.URL {
	base, sitemaps := s.Scope.Home(), slices.Clone(home.Sitemaps)
	for _, text := range robots.Sitemaps {
		if u, err := base.Parse(text); err == nil {
			sitemaps = append(sitemaps, u)
		}
	}
	// One that is named may belong to another part of the host, or still say example.com.
	if !slices.ContainsFunc(sitemaps, s.Scope.Holds) {
		sitemaps = append(sitemaps, base.JoinPath("sitemap.xml"), base.ResolveReference(&url.URL{Path: "/sitemap.xml"}))
	}
	return sitemaps
}

// readSitemaps returns how many of the site's pages they hold. One that fails does not stop the others.
func (s *Service) readSitemaps(ctx context.Context, room int, waiting []*url.URL) (pages int, failure error) {
	seen := map[string]bool{}
	for ; len(waiting) > 0 && len(seen) < maxSitemaps && pages < maxNamed; waiting = waiting[1:] {
		address := waiting[0].String()
		if seen[address] || !s.Scope.HasOrigin(waiting[0]) {
			continue
		}
		seen[address] = true
		n := &naming{sitemap: int64(xxhash.Sum64String(address)>>1) | 1, room: room}
		memory, err := s.readSitemap(ctx, waiting[0], n, s.survey.sitemaps[address])
		if err != nil {
			failure = cmp.Or(failure, fmt.Errorf("%s: %w", waiting[0].Path, err))
		}
		s.survey.sitemaps[address], room, pages = memory, n.room, pages+memory.pages
		waiting = append(waiting, memory.children[:min(len(memory.children), max(0, maxSitemaps-len(waiting)))]...)
	}
	maps.DeleteFunc(s.survey.sitemaps, func(address string, _ sitemapMemory) bool { return !seen[address] })
	return pages, failure
}

func (s *Service) readSitemap(ctx context.Context, u *url.URL, n *naming, before sitemapMemory) (sitemapMemory, error) {
	reply, err := s.fetcher.Get(ctx, fetch.Request{URL: u, Sitemap: true, Validators: before.validators})
	if err != nil {
		return before, err
	}
	defer reply.Close()
	if reply.Status == http.StatusNotModified {
		return before, nil
	} else if reply.Status != http.StatusOK {
		return sitemapMemory{}, nil
	}
	// Storing its pages may take longer than a fetch is allowed to, so the body is kept first, packed.
	var packed bytes.Buffer
	packer := s2.NewWriter(&packed, s2.WriterConcurrency(1))
	if _, err := io.Copy(packer, reply); errors.Join(err, packer.Close()) != nil {
		return before, err
	}
	last, err := s.DB.Read.SitePage.Query().Order(ent.Desc(sitepage.FieldID)).FirstID(ctx)
	if ent.MaskNotFound(err) != nil {
		return before, err
	}

	var entries []page.Entry
	var stored error
	store := func() error {
		stored, entries = s.name(ctx, n, entries), entries[:0]
		return stored
	}
	children, cut := page.ReadSitemap(s2.NewReader(&packed), reply.URL, fetch.SitemapBytes, func(entry page.Entry) error {
		if entries = append(entries, entry); len(entries) < keysPerStatement {
			return nil
		}
		return store()
	})
	if stored != nil || store() != nil {
		return before, stored
	}
	memory := sitemapMemory{reply.Validators, n.count, slices.Clone(children[:min(len(children), maxSitemaps)])}
	if cut == nil {
		return memory, s.queueLeavers(ctx, n, last)
	}
	if !errors.Is(cut, page.ErrNoSitemap) {
		s.Log.Warn("a sitemap is broken or over 50 MB, and was read up to there", "sitemap", u.Path, "error", cut)
	}
	return memory, nil
}

// queueLeavers has the pages read that a sitemap no longer names, since they may have moved. Those after the id last are new.
func (s *Service) queueLeavers(ctx context.Context, n *naming, last int64) error {
	slices.Sort(n.seen)
	var leavers []int64
	var id int64
	err := database.Each(ctx, s.DB.Read, fmt.Sprintf("SELECT id FROM site_pages WHERE sitemap = %d AND id <= %d", n.sitemap, last), func() {
		if _, stays := slices.BinarySearch(n.seen, id); !stays {
			leavers = append(leavers, id)
		}
	}, &id)
	for chunk := range slices.Chunk(leavers, keysPerStatement) {
		err = cmp.Or(err, again(s.DB.Write, fresh, sitepage.IDIn(chunk...)).SetSitemap(0).Exec(ctx))
	}
	return err
}
