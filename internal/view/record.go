package view

import (
	"context"
	"errors"

	"github.com/viewrank/viewrank/ranking"
)

// staleRounds is how often views are matched to their posts again, if edits keep coming.
const staleRounds = 3

func (s *Service) record(ctx context.Context, visits []checked) ([]Result, error) {
	results, err := s.settle(ctx, visits)
	if err != nil {
		return nil, err
	}
	s.hold(visits, results)
	s.addToTally(visits, results)
	for _, result := range results {
		s.totals[result.Status].Inc()
	}
	return results, nil
}

// settle gives each visit its status and its count.
func (s *Service) settle(ctx context.Context, visits []checked) ([]Result, error) {
	s.posts.PublishDue(ctx)
	results := make([]Result, len(visits))
	for round := 1; ; round++ {
		err := s.try(ctx, visits, results, round == staleRounds)
		if err == nil {
			break
		}
		if stale, ok := errors.AsType[*ranking.StaleError](err); ok {
			err = s.posts.CatchUp(ctx, stale.Version)
		}
		if err != nil {
			return nil, err
		}
	}
	s.readLateCounts(ctx, results)
	keepRising(results)
	return results, nil
}

func (s *Service) addToTally(visits []checked, results []Result) {
	today := s.counter.Today()
	for i, result := range results {
		if result.Status == Counted || result.Status == Duplicate || result.Status == Queued && result.PostID != 0 {
			s.tally.AddReader(today, s.hash(-int64(today), visits[i]), visits[i].Address)
		}
	}
	s.tally.AddLeftOut(today, leftOut(results))
}

// try matches the visits to posts and counts them. Unless it is the last try, it returns a
// StaleError and counts nothing if the catalog was behind.
func (s *Service) try(ctx context.Context, visits []checked, results []Result, last bool) error {
	version := s.posts.Catalog().Version()
	if last {
		version = ranking.AnyCatalog
	}
	// The store checks the catalog's version for the views that it counts. For the others it must be asked first.
	if !s.resolve(visits, results) {
		latest, err := s.fillCounts(ctx, results, withStatus(results, Bot, Ignored, UnknownPost))
		if err != nil {
			return err
		}
		if latest > version {
			return &ranking.StaleError{Version: latest}
		}
	}
	return s.count(ctx, visits, results, version)
}

// resolve finds each visit's post, and reports whether all of them are to be counted.
func (s *Service) resolve(visits []checked, results []Result) bool {
	catalog, all := s.posts.Catalog(), true
	for i, v := range visits {
		result := Result{Status: UnknownPost}
		if found := catalog.Find(v.Name); catalog.Counted(found.ID) {
			result = Result{Status: Counted, PostID: found.ID, BySlug: found.BySlug}
		}
		switch {
		case v.ignored:
			result.Status = Ignored
		case v.bot && result.PostID != 0:
			result.Status = Bot
		}
		results[i], all = result, all && result.Status == Counted
	}
	return all
}

// readLateCounts gives their counts to the views that no store has answered. Some
// are taken, so a failure here may not fail the request; it is left in CountErr.
func (s *Service) readLateCounts(ctx context.Context, results []Result) {
	places := withStatus(results, Queued, Capped)
	if len(places) == 0 {
		return
	}
	catalog := s.posts.Catalog()
	if latest, err := s.fillCounts(ctx, results, places); err == nil {
		_ = catalog.CatchUp(ctx, latest)
	}
	for _, i := range places {
		if results[i].Status == Capped && !catalog.Counted(catalog.Successor(results[i].PostID)) {
			results[i] = Result{Status: UnknownPost, Site: results[i].Site}
		}
	}
}

func (s *Service) fillCounts(ctx context.Context, results []Result, places []int) (version int64, err error) {
	counts, err := s.counter.Counts(ctx, postsAt(results, places))
	for n, i := range places {
		if results[i].CountErr = err; err == nil {
			results[i].Count, results[i].Site = counts.Views[n], counts.Site
		}
	}
	return counts.Catalog, err
}
