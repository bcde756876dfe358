package ranking

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/internal/batch"
	"github.com/viewrank/viewrank/internal/cache"
)

const (
	// countsPerCall bounds the posts whose counts concurrent readers fetch together.
	countsPerCall = 1000
	// sharedTimeout bounds a read that several requests wait for, and none of them can cancel.
	sharedTimeout = 10 * time.Second
)

// Config holds what a Service needs.
type Config struct {
	Store   Store
	Buffer  Buffer // nil where the Store takes the views itself
	Locker  Locker // needed with a Buffer
	Catalog Catalog
	Cache   cache.Env
	Zone    *time.Location
	// FlushInterval is how often Tick is called. Summed boards are cached for less than that.
	FlushInterval time.Duration
	Clock         clockwork.Clock
	Log           *slog.Logger
}

// Service records views and answers counts and boards.
type Service struct {
	store   Store
	buffer  Buffer
	catalog Catalog
	zone    *time.Location
	clock   clockwork.Clock
	keeper  *keeper // nil without a Buffer
	log     *slog.Logger
	lanes   lanes
	counts  *batch.Group[int64, Scores]
	pages   batch.Keyed[pageKey, Page]
	archive *archive
}

// New returns a Service. With a Buffer, it counts views once Flush or Tick and Reload have run.
func New(config Config) *Service {
	s := &Service{
		store:   config.Store,
		buffer:  config.Buffer,
		catalog: config.Catalog,
		zone:    config.Zone,
		clock:   config.Clock,
		log:     config.Log,
		archive: newArchive(config),
	}
	if config.Buffer == nil {
		s.lanes = lanes{newRecorder(config.Store, func() Mark { return Mark{} }, func() {}, config.Log)}
	} else {
		s.keeper = newKeeper(config, s.Today)
		for range 2 {
			s.lanes = append(s.lanes, newRecorder(config.Buffer, s.keeper.mark, s.keeper.wakeTick, config.Log))
		}
	}
	s.counts = batch.New(countsPerCall, s.readCounts)
	return s
}

// Zone returns the time zone in which days are cut.
func (s *Service) Zone() *time.Location { return s.zone }

// Today returns the current day.
func (s *Service) Today() Day { return DayOf(s.clock.Now().In(s.zone)) }

// Visit is a reader's visit to a post.
type Visit struct {
	Post int64
	Hash uint64 // the same for the same post and reader
}

// Record counts visits to posts that were published at the given catalog version.
// It returns a StaleError if the catalog has moved on. After any error, none is counted.
func (s *Service) Record(ctx context.Context, catalog int64, visits []Visit) ([]Outcome, error) {
	if len(visits) == 0 {
		return nil, nil
	}
	now := s.clock.Now()
	at, day := now.UnixMilli(), DayOf(now.In(s.zone))
	arrivals := make([]arrival, len(visits))
	for i, visit := range visits {
		arrivals[i] = arrival{View{visit.Post, visit.Hash, at}, day, catalog, 0}
	}
	return s.lanes.pick().record(ctx, arrivals)
}

// Counts returns the posts' view counts, and a catalog version read after this call began.
func (s *Service) Counts(ctx context.Context, posts []int64) (counts []int64, catalog int64, err error) {
	scores, at, err := s.counts.Do(ctx, posts...)
	if err != nil {
		return nil, 0, err
	}
	return scores.Views[at : at+len(posts)], scores.Catalog, nil
}

// ViewsToday returns the posts' views of the current day.
func (s *Service) ViewsToday(ctx context.Context, posts []int64) ([]int64, error) {
	today := BoardOf(Daily, s.Today())
	scores, err := live(ctx, s, func(boards Boards) (Scores, error) { return boards.Scores(ctx, today, posts) })
	if err != nil {
		return nil, err
	}
	return scores.Views, nil
}

// readCounts asks once for each post, as concurrent readers mostly want the same ones.
func (s *Service) readCounts(ctx context.Context, posts []int64) (Scores, error) {
	ctx, cancel := context.WithTimeout(ctx, sharedTimeout)
	defer cancel()
	distinct := slices.Clone(posts)
	slices.Sort(distinct)
	distinct = slices.Compact(distinct)
	scores, err := live(ctx, s, func(boards Boards) (Scores, error) { return boards.Scores(ctx, Totals(), distinct) })
	if err != nil {
		return Scores{}, err
	}
	views := make([]int64, len(posts))
	for i, post := range posts {
		at, _ := slices.BinarySearch(distinct, post)
		views[i] = scores.Views[at]
	}
	return Scores{views, scores.Catalog}, nil
}

// live reads from the Buffer, or from the Store when the Buffer cannot answer.
func live[T any](ctx context.Context, s *Service, read func(Boards) (T, error)) (T, error) {
	if s.buffer != nil {
		result, err := read(s.buffer)
		if err == nil || ctx.Err() != nil {
			return result, err
		}
		s.keeper.readFailed(err)
	}
	return read(s.store)
}

// Announce tells the other servers that the catalog has reached version.
func (s *Service) Announce(ctx context.Context, version int64) error {
	if s.buffer == nil {
		return nil
	}
	return s.buffer.Announce(ctx, version)
}

// Remove drops the views of deleted posts. It is safe to repeat.
func (s *Service) Remove(ctx context.Context, posts []int64) error {
	if err := s.store.Remove(ctx, posts); err != nil || s.buffer == nil {
		return err
	}
	return s.buffer.Remove(ctx, s.Today(), posts)
}
