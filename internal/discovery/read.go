package discovery

import (
	"cmp"
	"context"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/sitepage"
	"github.com/viewrank/viewrank/internal/discovery/fetch"
	"github.com/viewrank/viewrank/internal/discovery/page"
)

const (
	// A page that fails is tried again after retryAfter: always for a reader who waits, and else after twice as long each time.
	retryAfter, longestRetry = 30 * time.Second, 6 * time.Hour
	// surveyHeadStart is how long unnamed paths wait for a survey, which may name them.
	surveyHeadStart = 10 * time.Second
)

// readViewed reads the pages that readers wait for.
func (s *Service) readViewed(ctx context.Context) error {
	for {
		first := strays
		if began := s.survey.running.Load(); began != nil && s.Clock.Since(*began) < surveyHeadStart {
			first = viewed
		}
		if more, err := s.readNext(ctx, first, viewed); !more {
			return err
		}
	}
}

// readRest surveys the site when that is due, and reads every page that waits, the viewed ones first.
func (s *Service) readRest(ctx context.Context) error {
	for more := true; more && !s.fetcher.Paused(); {
		err := s.surveyIfDue(ctx)
		if err == nil {
			more, err = s.readNext(ctx, viewed, routine)
		}
		if err == nil {
			err = cmp.Or(s.settle(ctx), s.logProgress(ctx, more))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readNext reports whether to go on. It does not after a failure, so a site that is down gets few requests.
func (s *Service) readNext(ctx context.Context, first, last int64) (more bool, err error) {
	site := s.site.Load()
	if site == nil || s.fetcher.Paused() {
		return false, nil
	}
	row, err := s.next(ctx, first, last)
	if row == nil {
		return false, err
	}
	defer s.reading.Delete(row.ID)
	err = s.read(ctx, site, row, 0)
	if err == nil || errors.Is(err, fetch.ErrPaused) || ctx.Err() != nil {
		return err == nil, nil
	}
	s.Log.Warn("a page could not be read, and will be tried again", "url", row.URL, "error", err)
	s.progress.reads.Add(1)
	update := s.DB.Write.SitePage.Update().Where(sitepage.ID(row.ID)).AddFailures(1).SetReason(clipReason("the page could not be read: " + err.Error()))
	wait := retryAfter
	if row.Queue > viewed {
		wait = min(retryAfter<<min(row.Failures, 10), longestRetry)
	} else if time.Duration(row.Failures)*retryAfter > longestWait {
		update.SetQueue(routine)
	}
	return false, update.SetNotBefore(s.now() + wait.Milliseconds()).Exec(ctx)
}

// fetched is how the site answered for a page.
type fetched struct {
	status     int
	url        *url.URL
	validators string
	page       *page.Page // nil unless it is HTML and was shown
	movedTo    *url.URL   // by a 301 or a 308
}

func (s *Service) fetchPage(ctx context.Context, request fetch.Request) (got fetched, err error) {
	reply, err := s.fetcher.Get(ctx, request)
	if err != nil {
		return got, err
	}
	defer reply.Close()
	got = fetched{status: reply.Status, url: reply.URL, validators: reply.Validators}
	switch kind, _, _ := mime.ParseMediaType(reply.ContentType); {
	case reply.Status == http.StatusMovedPermanently || reply.Status == http.StatusPermanentRedirect:
		got.movedTo = reply.Location
	case reply.Status == http.StatusOK && (kind == "text/html" || kind == "application/xhtml+xml"):
		if got.page, err = page.Read(reply, reply.ContentType, reply.URL, s.Zone); err == nil && reply.NoIndex {
			got.page.NoIndex = true
		}
	}
	return got, err
}

// read fetches a row's page, applies it to the posts, and stores the row. depth counts the pages that led here.
func (s *Service) read(ctx context.Context, site *knowledge, row *ent.SitePage, depth int) error {
	r := &reading{Service: s, site: site, row: row, depth: depth, before: *row}
	if err := r.run(ctx); err != nil {
		return err
	}
	s.progress.reads.Add(1)
	return s.DB.Update(ctx, func(tx *ent.Client) error {
		update := tx.SitePage.Update().Where(sitepage.ID(row.ID)).SetReadAt(s.now()).SetFailures(0).SetReason(row.Reason).
			SetPostID(row.PostID).SetLeadsTo(row.LeadsTo).SetGoneAt(row.GoneAt).SetDoubtful(row.Doubtful).SetPending(row.Pending).SetTitle(row.Title)
		if err := update.Exec(ctx); err != nil {
			return err
		}
		return tx.SitePage.Update().Where(sitepage.ID(row.ID), sitepage.Asks(row.Asks)).SetURL(row.URL).SetValidators(row.Validators).
			SetQueue(r.queue).SetNotBefore(r.notBefore).SetApproved(row.Approved && row.Pending != noChange).Exec(ctx)
	})
}
