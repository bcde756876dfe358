package post

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/viewrank/viewrank/internal/storage/cache"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// A cached value is never older than ttl + stale, which is how rows changed
// straight in SQL show within a minute.
const (
	ttl   = 35 * time.Second
	stale = 20 * time.Second
)

// Service reads and edits posts.
type Service struct {
	db        *database.DB
	catalog   *Catalog
	counter   *ranking.Service
	log       *slog.Logger
	publisher publisher

	posts  *cache.Cache[revisionKey, *Post]
	bodies *cache.Cache[revisionKey, *Post] // posts with their bodies, and perhaps without their tags
	lists  *cache.Cache[listKey, []Listed]
	totals *cache.Cache[listKey, int]
	tags   *cache.Cache[tagsKey, *tagList]
}

type revisionKey struct {
	id, revision int64
	status       Status // differs at the same revision after a change straight in SQL
	untagged     bool   // only ever set for bodies, which String does not name
}

func (k revisionKey) String() string { return fmt.Sprintf("%d:%d:%s", k.id, k.revision, k.status) }

// NewService returns a Service on the catalog's database.
func NewService(catalog *Catalog, counter *ranking.Service, env cache.Env) *Service {
	s := &Service{db: catalog.db, catalog: catalog, counter: counter, log: env.Log}
	size := func(_ revisionKey, p *Post) int { return p.size() }
	s.posts = cache.New(env, cache.Config[revisionKey, *Post]{
		Name: "posts", TTL: ttl, Stale: stale, MaxBytes: 32 << 20, Load: s.loader(false), Size: size,
		Key: revisionKey.String,
	})
	// Bodies may be large, so they stay out of Redis.
	s.bodies = cache.New(env, cache.Config[revisionKey, *Post]{
		Name: "bodies", TTL: ttl, Stale: stale, MaxBytes: 40 << 20, Load: s.loader(true), Size: size,
	})
	s.lists = cache.New(env, cache.Config[listKey, []Listed]{
		Name: "lists", TTL: ttl, Stale: stale, MaxBytes: 8 << 20, Costly: true, Load: cache.OneByOne(s.loadList),
		Size: func(k listKey, list []Listed) int { return len(k.search) + 16*len(list) },
	})
	s.totals = cache.New(env, cache.Config[listKey, int]{
		Name: "list_totals", TTL: ttl, Stale: stale, MaxBytes: 1 << 20, Costly: true, Load: cache.OneByOne(s.loadTotal),
		Size: func(k listKey, _ int) int { return len(k.search) },
	})
	s.tags = cache.New(env, cache.Config[tagsKey, *tagList]{
		Name: "tags", TTL: ttl, Stale: stale, MaxBytes: 32 << 20, Load: cache.OneByOne(s.loadTags),
		Size: func(_ tagsKey, list *tagList) int { return 128 * len(list.all) },
	})
	return s
}

// Close ends the background work.
func (s *Service) Close() {
	s.publisher.close()
	s.posts.Close()
	s.bodies.Close()
	s.lists.Close()
	s.totals.Close()
	s.tags.Close()
}

// Catalog returns this server's copy of the catalog.
func (s *Service) Catalog() *Catalog { return s.catalog }

// Read returns the posts whose ids pick chooses, in order and with their counts.
// If an edit was made that this server did not know of, pick is called again.
func (s *Service) Read(ctx context.Context, want Want, pick func() ([]int64, error)) ([]Counted, error) {
	return s.ReadCounted(ctx, want, func() (ids []int64, counts ranking.Scores, err error) {
		if ids, err = pick(); err == nil {
			counts, err = s.counter.Counts(ctx, ids)
		}
		return ids, counts, err
	})
}

// ReadCounted is Read for a pick that learns the counts as it chooses.
func (s *Service) ReadCounted(ctx context.Context, want Want, pick func() ([]int64, ranking.Scores, error)) ([]Counted, error) {
	for retried := false; ; retried = true {
		s.PublishDue(ctx)
		version := s.catalog.Version()
		ids, counts, err := pick()
		if err != nil {
			return nil, err
		}
		if counts.Catalog > version && !retried {
			if err := s.catalog.CatchUp(ctx, counts.Catalog); err != nil {
				return nil, err
			}
			continue
		}
		posts, err := s.Load(ctx, ids, want)
		if err != nil {
			return nil, err
		}
		counted := make([]Counted, len(posts))
		for i, p := range posts {
			counted[i] = Counted{p, counts.Views[i]}
		}
		return counted, nil
	}
}

// Refresh makes the catalog as new as every edit that was answered before the call.
func (s *Service) Refresh(ctx context.Context) error {
	latest, err := s.counter.Counts(ctx, nil)
	if err != nil {
		return err
	}
	return s.CatchUp(ctx, latest.Catalog)
}

// CatchUp makes the catalog at least as new as version, and publishes what it then finds due.
func (s *Service) CatchUp(ctx context.Context, version int64) error {
	if err := s.catalog.CatchUp(ctx, version); err != nil {
		return err
	}
	s.PublishDue(ctx)
	return nil
}

// Load returns posts as of the catalog's version, with nil for each that is
// missing, or has a status that is not wanted.
func (s *Service) Load(ctx context.Context, ids []int64, want Want) ([]*Post, error) {
	keys := make([]revisionKey, 0, len(ids))
	var absent []int
	for i, id := range ids {
		if e, exists := s.catalog.entry(id); exists && want.allows(e.status) {
			keys = append(keys, revisionKey{id, e.revision, e.status, want.Bodies && want.Untagged})
		} else {
			absent = append(absent, i)
		}
	}
	posts, err := s.get(ctx, keys, want)
	if err != nil {
		return nil, err
	}
	for i, p := range posts {
		if p != nil && !want.allows(p.Status) { // the row is newer than the catalog
			posts[i] = nil
		}
	}
	for _, i := range absent {
		posts = slices.Insert(posts, i, nil)
	}
	return posts, nil
}

func (s *Service) get(ctx context.Context, keys []revisionKey, want Want) ([]*Post, error) {
	switch {
	case want.Bodies:
		return s.bodies.GetMany(ctx, keys)
	case !want.Bare:
		return s.posts.GetMany(ctx, keys)
	}
	posts := make([]*Post, len(keys))
	for i, key := range keys {
		posts[i] = &Post{ID: key.id, Status: key.status}
	}
	return posts, nil
}
