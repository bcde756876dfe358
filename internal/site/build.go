package site

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/viewrank/viewrank/internal/discovery"
	"github.com/viewrank/viewrank/internal/view"

	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/board"
	"github.com/viewrank/viewrank/internal/demo"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/storage/cache"
	"github.com/viewrank/viewrank/internal/storage/lock"
	"github.com/viewrank/viewrank/internal/storage/redisconn"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/redisstore"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

// build picks the stores, and makes the services.
func (s *Site) build(ctx context.Context) error {
	catalog, err := post.OpenCatalog(ctx, s.DB, s.Clock, s.Scope.Root())
	if err != nil {
		return err
	}
	zone := s.Settings.Timezone.Location
	told := ranking.StoreConfig{Zone: zone, DedupeWindow: s.Settings.DedupeWindow, HalfLife: s.Settings.TrendingHalfLife, Catalog: catalog, Clock: s.Clock}
	counting := ranking.Config{Catalog: catalog, Turn: fair.Read, Zone: zone, Clock: s.Clock, Log: s.Log}
	caching := cache.Env{Clock: s.Clock, Metrics: s.Metrics, Log: s.Log}
	if s.Redis != nil {
		if err := s.holdRedis(ctx); err != nil {
			return err
		}
		caching.Redis, caching.Prefix, caching.Locker = s.Redis, s.Prefix(), lock.New(s.Redis, s.Prefix(), s.Clock)
		counting.Locker = caching.Locker
	}
	sql := sqlstore.New(s.DB, told)
	if s.Store = sql; s.NewStore != nil {
		if s.Store, err = s.openOwnStore(ctx, told, catalog); err != nil {
			return fmt.Errorf("opening the store: %w", err)
		}
	}
	if counting.Buffer, err = s.openBuffer(ctx, told); err != nil {
		return err
	}
	s.BoardCache = board.NewCache(s.Store, catalog, caching, s.Settings.FlushInterval)
	counting.Store, counting.Cache = s.Store, s.BoardCache
	if s.Counter, err = ranking.New(counting); err != nil {
		return err
	}
	if s.NewStore != nil && !s.Row.OwnStore {
		if err := s.DB.Write.Site.UpdateOneID(1).SetOwnStore(true).Exec(ctx); err != nil {
			return err
		}
	}
	s.Posts = post.NewService(catalog, s.Counter, caching)
	if err := s.changeTimezone(ctx); err != nil || !s.Settings.Demo {
		return err
	}
	s.Demo = &demo.Site{DB: s.DB, Store: sql, Posts: s.Posts, Zone: zone, Clock: s.Clock}
	if err := s.Demo.Seed(ctx); err != nil {
		return fmt.Errorf("demo: %w", err)
	}
	return nil
}

// openOwnStore refuses a store that is ahead of the database. Its posts would be taken for deleted, and their views removed.
func (s *Site) openOwnStore(ctx context.Context, told ranking.StoreConfig, catalog *post.Catalog) (ranking.Store, error) {
	store, err := s.NewStore(told)
	if err != nil {
		return nil, err
	}
	seen, err := store.Scores(ctx, ranking.Totals(), nil)
	if err == nil {
		err = catalog.CatchUp(ctx, seen.Catalog)
	}
	if err == nil && catalog.Version() < seen.Catalog {
		err = fmt.Errorf("it has seen version %d of the posts, and this database is at %d; give the data-dir or database-url that belongs with it",
			seen.Catalog, catalog.Version())
	}
	return store, err
}

// openBuffer returns nil for a site without one.
func (s *Site) openBuffer(ctx context.Context, told ranking.StoreConfig) (ranking.Buffer, error) {
	switch {
	case s.NewBuffer != nil:
		return s.NewBuffer(told)
	case s.Redis == nil:
		return nil, nil
	}
	buffer := redisstore.New(s.Redis, redisstore.Config{StoreConfig: told, Prefix: s.Settings.RedisPrefix, Site: s.Row.Identity})
	switch _, err := buffer.State(ctx, ranking.DayOf(s.Clock.Now())); {
	case errors.Is(err, ranking.ErrOtherSite):
		return nil, fmt.Errorf("redis-prefix: a site with another database uses the prefix %q on this Redis; "+
			"choose another, or delete the key %s if that site is gone", s.Settings.RedisPrefix, buffer.MetaKey())
	case redisconn.Misconfigured(err):
		return nil, fmt.Errorf("redis-url: %w", err)
	}
	return buffer, nil
}

// changeTimezone stores the zone of the settings. Days that are already cut stay as
// they are, so once there are dated views the change must be accepted.
func (s *Site) changeTimezone(ctx context.Context) error {
	stored, wanted, accepted := s.Row.Timezone, s.Settings.Timezone.String(), s.Settings.AcceptTimezoneChange
	if stored == wanted {
		return nil
	}
	// Views that are still in Redis are dated too.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if err := s.Counter.Flush(ctx); err != nil && !accepted {
		return fmt.Errorf("timezone: cannot tell whether Redis holds views dated in %s; pass --accept-timezone-change to start anyway: %w", stored, err)
	}
	if !accepted {
		dated, err := s.Store.Top(ctx, ranking.Selection{Span: ranking.Span{From: ranking.FirstDay, To: ranking.LastDay}}, 1)
		if err != nil {
			return err
		}
		if len(dated) > 0 {
			return fmt.Errorf("timezone: stored views were dated in %s, not %s; pass --timezone %[1]s, "+
				"or --accept-timezone-change to cut new days in %[2]s and leave past days as they are", stored, wanted)
		}
	}
	return s.DB.Write.Site.UpdateOneID(1).SetTimezone(wanted).Exec(ctx)
}

// Discovery returns the site's discovery. A command, which runs none of its jobs, gives no views.
func (s *Site) Discovery(ctx context.Context, lobby *discovery.Lobby, views *view.Service) (*discovery.Service, error) {
	return discovery.New(ctx, discovery.Config{
		DB: s.DB, Posts: s.Posts, Views: views, Lobby: lobby, Scope: s.Scope, Listed: s.Settings.ListedPaths, Unlisted: s.Settings.UnlistedPaths,
		Zone: s.Counter.Zone(), Clock: s.Clock, Log: s.Log, Metrics: s.Metrics, Unpaced: s.User == TestServer,
	})
}
