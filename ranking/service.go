package ranking

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/scheduler/batch"
)

const (
	// countsPerCall bounds the posts whose counts concurrent readers fetch together.
	countsPerCall = 1000
	// sharedTimeout bounds a call to a store that no request can cancel.
	sharedTimeout = 10 * time.Second
)

// Config holds what a Service needs. Only Store is required.
type Config struct {
	Store   Store
	Buffer  Buffer  // nil where the Store takes the views itself
	Locker  Locker  // nil lets servers flush and load at the same time
	Catalog Catalog // nil takes every post for published
	Cache   Cache   // nil has the Store sum a board for each request
	// Turn, if set, is waited for before the Store reads deep into a current board. Its leave is called afterwards.
	Turn  func(context.Context) (leave func(), err error)
	Zone  *time.Location // UTC by default
	Clock clockwork.Clock
	Log   *slog.Logger
}

// Service records views and answers counts and boards.
type Service struct {
	store   Store
	buffer  Buffer
	catalog Catalog
	cache   Cache
	turn    func(context.Context) (func(), error)
	zone    *time.Location
	clock   clockwork.Clock
	log     *slog.Logger

	writers writers
	keeper  *keeper // nil without a Buffer
	counts  *batch.Group[int64, Scores]
	pages   batch.Keyed[pageKey, Page]
}

// New returns a Service. It starts nothing: see [Service.Drain], [Service.Prepare] and [Service.Upkeep].
func New(config Config) (*Service, error) {
	if config.Store == nil {
		return nil, errors.New("ranking: Config.Store is nil")
	}
	s := &Service{
		store: config.Store, buffer: config.Buffer, turn: config.Turn,
		catalog: cmp.Or[Catalog](config.Catalog, allPublished{}),
		cache:   cmp.Or[Cache](config.Cache, uncached{config.Store}),
		zone:    cmp.Or(config.Zone, time.UTC),
		clock:   cmp.Or(config.Clock, clockwork.NewRealClock()),
		log:     cmp.Or(config.Log, slog.Default()),
	}
	s.counts = batch.New(countsPerCall, s.readCounts)
	if s.buffer == nil {
		s.writers = writers{newRecorder(s.store, nil, s.log)}
		return s, nil
	}
	ledger, err := Optional[Ledger](s.store, "buffering")
	if err != nil {
		return nil, err
	}
	s.keeper = newKeeper(s, ledger, config.Locker)
	s.writers = writers{newRecorder(s.buffer, s.keeper, s.log), newRecorder(s.buffer, s.keeper, s.log)}
	return s, nil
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
// Views that the Buffer or the Store cannot take now are queued in memory.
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
	return s.writers.pick().record(ctx, arrivals)
}

// Counts returns the posts' view counts. Concurrent callers share one read, which starts after their calls did.
func (s *Service) Counts(ctx context.Context, posts []int64) (Scores, error) {
	shared, at, err := s.counts.Do(ctx, posts...)
	if err != nil {
		return Scores{}, err
	}
	return Scores{shared.Views[at : at+len(posts)], shared.Catalog, shared.Site}, nil
}

// ViewsToday returns the posts' views of the current day.
func (s *Service) ViewsToday(ctx context.Context, posts []int64) ([]int64, error) {
	today := BoardOf(Daily, s.Today())
	scores, err := live(ctx, s, false, func(boards Boards) (Scores, error) { return boards.Scores(ctx, today, posts) })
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
	scores, err := live(ctx, s, false, func(boards Boards) (Scores, error) { return boards.Scores(ctx, Totals(), distinct) })
	if err != nil {
		return Scores{}, err
	}
	views := make([]int64, len(posts))
	for i, post := range posts {
		at, _ := slices.BinarySearch(distinct, post)
		views[i] = scores.Views[at]
	}
	return Scores{views, scores.Catalog, scores.Site}, nil
}

// live reads from the Buffer, or from the Store when the Buffer cannot answer.
func live[T any](ctx context.Context, s *Service, deep bool, read func(Boards) (T, error)) (result T, err error) {
	if s.buffer != nil {
		result, err := read(s.buffer)
		if err == nil || ctx.Err() != nil {
			return result, err
		}
		s.keeper.readFailed(err)
	}
	if deep && s.turn != nil {
		leave, err := s.turn(ctx)
		if err != nil {
			return result, err
		}
		defer leave()
	}
	return read(s.store)
}

// Announce tells the other servers that the catalog has reached version.
func (s *Service) Announce(ctx context.Context, version int64) error {
	ctx, cancel := context.WithTimeout(ctx, sharedTimeout)
	defer cancel()
	if err := s.store.Announce(ctx, version); err != nil || s.buffer == nil {
		return err
	}
	return s.buffer.Announce(ctx, version)
}
