package rankingtest

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ranking"
)

// Server is a service whose shorthands fail the test on an error.
type Server struct {
	*ranking.Service
	ranking.Historian // the Store, or nil if it is none

	tb testing.TB
}

// View records one view of each post, each by a new reader.
func (s *Server) View(posts ...int64) []ranking.Outcome {
	s.tb.Helper()
	visits := make([]ranking.Visit, len(posts))
	for i, post := range posts {
		visits[i] = ranking.Visit{Post: post, Hash: rand.Uint64()} //nolint:gosec // Distinct, not secret.
	}
	return s.Visit(visits...)
}

// Visit records visits. It leaves the site's total out of their outcomes.
func (s *Server) Visit(visits ...ranking.Visit) []ranking.Outcome {
	s.tb.Helper()
	outcomes, err := s.Record(s.tb.Context(), ranking.AnyCatalog, visits)
	require.NoError(s.tb, err)
	outcomes = slices.Clone(outcomes)
	for i := range outcomes {
		outcomes[i].Site = 0
	}
	return outcomes
}

// Count returns the posts' view counts.
func (s *Server) Count(posts ...int64) []int64 {
	s.tb.Helper()
	counts, err := s.Counts(s.tb.Context(), posts)
	require.NoError(s.tb, err)
	return counts.Views
}

// Total returns the site's total.
func (s *Server) Total() int64 {
	s.tb.Helper()
	counts, err := s.Counts(s.tb.Context(), nil)
	require.NoError(s.tb, err)
	return counts.Site
}

// Board returns up to 100 entries of the current board of a period.
func (s *Server) Board(period ranking.Period) []ranking.Entry {
	s.tb.Helper()
	return s.Page(s.Ask(period, s.Today(), ranking.Filter{}), 0, 100)
}

// Page returns a page of a board, or nil if it is empty.
func (s *Server) Page(question ranking.Question, offset, limit int) []ranking.Entry {
	s.tb.Helper()
	page, err := s.Top(s.tb.Context(), question, offset, limit)
	require.NoError(s.tb, err)
	return append([]ranking.Entry(nil), page.Entries...)
}

// FlushAndAudit flushes. If the Store is an Auditor, every board must then agree with the per-day views.
func (s *Server) FlushAndAudit() {
	s.tb.Helper()
	require.NoError(s.tb, s.Flush(s.tb.Context()))
	differences, err := s.Audit(s.tb.Context())
	if _, unable := errors.AsType[*ranking.UnsupportedError](err); !unable {
		require.NoError(s.tb, err)
	}
	require.Empty(s.tb, differences)
}

// Ranked makes entries of pairs of a post and its views.
func Ranked(pairs ...int64) []ranking.Entry {
	var entries []ranking.Entry
	for i := 0; i+1 < len(pairs); i += 2 {
		entries = append(entries, ranking.Entry{Post: pairs[i], Views: pairs[i+1], Rank: len(entries) + 1})
	}
	return entries
}
