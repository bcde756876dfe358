package discovery

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/temoto/robotstxt"

	"github.com/viewrank/viewrank/ent/sitepage"
	"github.com/viewrank/viewrank/internal/discovery/fetch"
	"github.com/viewrank/viewrank/internal/discovery/page"
	"github.com/viewrank/viewrank/internal/post"
)

const (
	// Views have the site surveyed at most every surveyGap. Without any, it is every surveyEvery.
	surveyGap, surveyEvery = time.Minute, 15 * time.Minute
	maxFeeds, maxSitemaps  = 3, 2000
)

// surveyor is what one survey leaves for the next. Only the job that surveys uses it, but for running.
type surveyor struct {
	began    time.Time
	took     time.Duration
	failed   bool
	running  atomic.Pointer[time.Time]
	sitemaps map[string]sitemapMemory // by URL
}

type sitemapMemory struct {
	validators string
	pages      int
	children   []*url.URL
}

// surveyIfDue reads robots.txt, the home page, the feeds and the sitemaps.
func (s *Service) surveyIfDue(ctx context.Context) error {
	state, err := s.state(ctx)
	if err != nil {
		return err
	}
	since, forced := s.Clock.Since(s.survey.began), state.SurveysForced > state.SurveysBegun
	wanted := s.survey.failed || s.site.Load() == nil || state.SurveysAsked > state.SurveysBegun
	// Slow surveys leave two thirds of the time to the pages.
	if !forced && (since < max(surveyGap, 3*s.survey.took) || since < surveyEvery && !wanted) {
		return nil
	}
	if forced || s.survey.sitemaps == nil {
		s.survey.sitemaps = map[string]sitemapMemory{}
	}
	s.survey.began = s.Clock.Now()
	s.survey.running.Store(new(s.survey.began))
	defer s.survey.running.Store(nil)
	number := state.SurveysBegun + 1
	if err := s.DB.Write.Discovery.Update().SetSurveysBegun(number).Exec(ctx); err != nil {
		return err
	}

	problem, err := s.surveySite(ctx)
	s.survey.took = s.Clock.Since(s.survey.began)
	s.progress.reads.Add(1)
	update := s.DB.Write.Discovery.Update()
	if s.survey.failed = err != nil; err != nil {
		problem = clipReason("the site could not be read: " + err.Error())
	} else {
		update.SetSurveysDone(number)
	}
	if problem != "" && problem != state.Problem && ctx.Err() == nil {
		s.Log.Warn("discovery has a problem", "problem", problem)
	}
	if err := update.SetProblem(problem).Exec(ctx); err != nil {
		return err
	}
	signal(s.viewedNow)
	return s.keepHouse(ctx, state)
}

// surveySite returns what the owner should know, if anything.
func (s *Service) surveySite(ctx context.Context) (problem string, err error) {
	var site knowledge
	if before := s.site.Load(); before != nil {
		site = *before
	}
	if site.robots, err = s.readRobots(ctx); err != nil {
		return "", err
	}
	home, problem, err := s.readHome(ctx, &site)
	if err != nil {
		return "", err
	}
	if err := s.DB.Write.Discovery.Update().SetAnswersAll(site.answersAll).Exec(ctx); err != nil {
		return "", err
	}
	s.site.Store(new(site))

	named, err := s.DB.Read.SitePage.Query().Where(sitepage.Named(true)).Count(ctx)
	if err != nil {
		return "", err
	}
	n := &naming{room: maxNamed - named}
	fed, feedErr := s.readFeeds(ctx, n, home.Feeds)
	mapped, err := s.readSitemaps(ctx, n.room, s.sitemapsOf(site.robots, home))
	if err != nil && mapped > 0 {
		s.Log.Warn("a sitemap could not be read", "error", err)
		err = nil
	}
	if err == nil {
		site.byLinks = mapped == 0
		s.site.Store(new(site))
	}
	if site.byLinks {
		err = errors.Join(err, s.nameLinks(ctx, home))
	}
	err = errors.Join(err, s.name(ctx, &naming{room: 1}, []page.Entry{{URL: s.Scope.Home()}}))
	linked := slices.ContainsFunc(home.Links, func(u *url.URL) bool { key, ok := s.keyOf(u); return ok && key != s.homeKey() })
	if problem == "" && site.answersAll && mapped+fed == 0 && !linked {
		problem = "the site answers every path alike and names no page, as a single-page app does: give it a sitemap, or make its posts with upsertPosts"
	}
	if feedErr != nil {
		s.Log.Warn("a feed could not be read", "error", feedErr)
	}
	return problem, err
}

func (s *Service) homeKey() string { return post.SlugKey(s.Scope.Home().EscapedPath()) }

func (s *Service) readRobots(ctx context.Context) (*robotstxt.RobotsData, error) {
	reply, err := s.fetcher.Get(ctx, fetch.Request{URL: s.Scope.Home().ResolveReference(&url.URL{Path: "/robots.txt"}), Sitemap: true})
	if err != nil {
		return nil, fmt.Errorf("robots.txt: %w", err)
	}
	defer reply.Close()
	var text []byte
	if reply.Status == http.StatusOK {
		if text, err = io.ReadAll(io.LimitReader(reply, 500<<10)); err != nil {
			return nil, fmt.Errorf("robots.txt: %w", err)
		}
	}
	// The parser refuses a rule that comes before any User-agent line, where RFC 9309 ignores it.
	robots, err := robotstxt.FromBytes(append([]byte("User-agent: nobody\nDisallow:\n"), bytes.TrimPrefix(text, []byte("\uFEFF"))...))
	if err != nil {
		return nil, fmt.Errorf("robots.txt: %w", err)
	}
	return robots, nil
}

func (k *knowledge) allows(u *url.URL) bool { return k.robots.TestAgent(u.RequestURI(), fetch.Agent) }

var loginPath = regexp.MustCompile(`(?i)log-?in|sign-?in|auth|private`)

// readHome also finds out whether the site answers any path. A home page that is not shown to us says nothing.
func (s *Service) readHome(ctx context.Context, site *knowledge) (home *page.Page, problem string, err error) {
	var got fetched
	if problem = "robots.txt disallows the home page: allow the user agent " + fetch.Agent + " there"; site.allows(s.Scope.Home()) {
		if got, err = s.fetchPage(ctx, fetch.Request{URL: s.Scope.Home(), Follow: func(to *url.URL) bool { return site.allows(to) && !loginPath.MatchString(to.Path) }}); err != nil {
			return nil, "", err
		}
		problem = fmt.Sprintf("the home page answered %d and no HTML: check site-url, and let the user agent %s through. "+
			"Pages that are not shown to it are counted, but not listed", got.status, fetch.Agent)
	}
	if probe := s.Scope.Home().JoinPath("viewrank-" + strings.ToLower(rand.Text()) + "/"); site.allows(probe) {
		// A site that sends the home page to its login does so with any path, and that is no 200.
		follow := func(to *url.URL) bool { return got.page != nil && site.allows(to) }
		missing, err := s.fetchPage(ctx, fetch.Request{URL: probe, Follow: follow, Stray: true})
		if errors.Is(err, fetch.ErrPaused) {
			return nil, "", err
		} else if err == nil {
			site.answersAll = missing.status == http.StatusOK
		}
	}
	if got.page == nil {
		return &page.Page{}, problem, nil
	}
	site.home = got.page.Home()
	return got.page, "", nil
}

func (s *Service) readFeeds(ctx context.Context, n *naming, feeds []*url.URL) (pages int, err error) {
	feeds = slices.DeleteFunc(slices.Clone(feeds), func(u *url.URL) bool {
		return !s.Scope.Holds(u) || strings.Contains(u.RequestURI(), "comments") || !s.site.Load().allows(u)
	})
	// Most sites offer one feed in several formats, which would take turns to rewrite each page's row.
	for _, feed := range feeds[:min(len(feeds), maxFeeds)] {
		var reply *fetch.Response
		if reply, err = s.fetcher.Get(ctx, fetch.Request{URL: feed}); err != nil {
			continue
		}
		var entries []page.Entry
		if reply.Status == http.StatusOK {
			entries, err = page.ReadFeed(reply, reply.URL)
		}
		if _ = reply.Close(); len(entries) > 0 {
			err = s.name(ctx, n, entries)
			return n.count, err
		}
	}
	return 0, err
}

// files matches the paths of links that lead to no page.
var files = regexp.MustCompile(`(?i)\.(jpe?g|png|gif|webp|avif|svg|ico|css|js|json|xml|rss|atom|txt|pdf|zip|gz|mp[34]|webm|woff2?)$|/(feed|wp-admin|wp-json|cdn-cgi)(/|$)`)

func (s *Service) nameLinks(ctx context.Context, from *page.Page) error {
	var entries []page.Entry
	for _, link := range from.Links {
		if !files.MatchString(link.Path) {
			entries = append(entries, page.Entry{URL: link})
		}
	}
	named, err := s.DB.Read.SitePage.Query().Where(sitepage.Named(true)).Count(ctx)
	if err != nil {
		return err
	}
	return s.name(ctx, &naming{room: maxByLinks - named}, entries)
}

// clipReason keeps a message within its column.
func clipReason(text string) string { return strings.ToValidUTF8(fmt.Sprintf("%.250s", text), "") }
