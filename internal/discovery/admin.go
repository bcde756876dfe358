package discovery

import (
	"cmp"
	"context"
	"net/url"
	"strconv"

	"github.com/viewrank/viewrank/ent/predicate"
	"github.com/viewrank/viewrank/ent/sitepage"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/storage/database"
)

// MaxPaths is how many pages one refresh may name.
const MaxPaths = 1000

// Refresh has pages read again, or with no paths the whole site, and approves whatever that changes.
func (s *Service) Refresh(ctx context.Context, paths []string) error {
	if !s.On() {
		return problem.New(problem.Unsupported, "refreshPages needs the setting site-url")
	}
	if len(paths) > MaxPaths {
		return problem.Invalid("paths", "must be at most %d, not %d", MaxPaths, len(paths))
	}
	keys, urls := make([]string, len(paths)), make([]*url.URL, len(paths))
	for i, path := range paths {
		var ok bool
		if keys[i], urls[i], ok = s.pageAt(path); !ok {
			return problem.Invalid("paths", "holds %.100q, which is no page within site-url", path)
		}
	}
	state, err := s.state(ctx)
	if err != nil {
		return err
	}
	pages := again(s.DB.Write, routine)
	if len(paths) > 0 {
		pages = again(s.DB.Write, viewed, sitepage.PageKeyIn(keys...))
	}
	for i, key := range keys {
		err = cmp.Or(err, s.ask(ctx, key, urls[i], viewed))
	}
	err = cmp.Or(err, pages.SetApproved(true).Exec(ctx), s.DB.Write.Discovery.Update().SetSurveysForced(state.SurveysBegun+1).Exec(ctx))
	s.Lobby.forgetMisses()
	signal(s.restNow)
	return err
}

// pageAt reads a path or a whole URL.
func (s *Service) pageAt(text string) (key string, u *url.URL, ok bool) {
	if whole, err := url.Parse(text); err == nil && whole.Host != "" {
		if !s.Scope.HasOrigin(whole) {
			return "", nil, false
		}
		text = whole.RequestURI()
	}
	u, _ = s.Lobby.locate(s.catalog.Address(text))
	key, ok = s.keyOf(u)
	return key, u, ok
}

// Suggest queues the paths of an import that are no post, since they may lead to one. It returns how many it has not seen before.
func (s *Service) Suggest(ctx context.Context, paths []string) (queued int, err error) {
	for _, path := range paths[:min(len(paths), maxStrays)] {
		key, u, ok := s.pageAt(path)
		if !ok {
			continue
		}
		known, err := s.DB.Read.SitePage.Query().Where(sitepage.PageKey(key)).Exist(ctx)
		if err == nil && !known {
			queued, err = queued+1, s.ask(ctx, key, u, routine)
		}
		if err != nil {
			return queued, err
		}
	}
	return queued, nil
}

// Status is how far discovery has come.
type Status struct {
	Surveyed       bool
	Pages, Waiting int
	HeldChanges    int
	Problem        *string
}

// Status returns nil without site-url.
func (s *Service) Status(ctx context.Context) (*Status, error) {
	if !s.On() {
		return nil, nil //nolint:nilnil // Null is the answer.
	}
	state, err := s.state(ctx)
	if err != nil {
		return nil, err
	}
	status := &Status{Surveyed: state.SurveysDone > 0}
	if state.Problem != "" {
		status.Problem = &state.Problem
	}
	count := func(where ...predicate.SitePage) int {
		n, failure := s.DB.Read.SitePage.Query().Where(where...).Count(ctx)
		err = cmp.Or(err, failure)
		return n
	}
	status.Pages, status.Waiting = count(sitepage.Named(true)), count(sitepage.QueueGT(idle), sitepage.NotBeforeLTE(s.now()))
	if status.Waiting == 0 {
		status.HeldChanges = count(sitepage.PendingGT(noChange))
	}
	return status, err
}

// Offers returns the posts whose pages lead to another post and that were not merged, each followed by that other.
func (s *Service) Offers(ctx context.Context, limit int) (pairs []int64, err error) {
	var from, into int64
	query := "SELECT DISTINCT s.post_id, s.leads_to FROM site_pages s JOIN posts a ON a.id = s.post_id JOIN posts b ON b.id = s.leads_to " +
		"WHERE s.leads_to > 0 AND s.post_id <> s.leads_to AND (s.page_key = a.slug_key OR s.url = a.url) ORDER BY s.post_id LIMIT " + strconv.Itoa(limit)
	err = database.Each(ctx, s.DB.Read, query, func() { pairs = append(pairs, from, into) }, &from, &into)
	return pairs, err
}
