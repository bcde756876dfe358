package sale

import (
	"context"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/scheduler/batch"
)

const (
	// sqlPatience bounds one shared call to SQL.
	sqlPatience = 10 * time.Second
	// loadPatience is how long a request helps to load a sale that Redis has lost.
	loadPatience = 2 * time.Second
)

// Config is what a Service needs.
type Config struct {
	DB      *database.DB
	Redis   redis.UniversalClient // nil on SQL alone
	Prefix  string                // starts every Redis key
	Clock   clockwork.Clock
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Service makes, reads and sells sales. Run Consume and Check as jobs.
type Service struct {
	orderBook orderBook
	mirror    *mirror // nil on SQL alone
	clock     clockwork.Clock
	log       *slog.Logger
	backlog   *backlog
	metrics   metrics

	redisCalls, lookCalls, orderCalls *batcher
	lists                             *batch.Group[struct{}, []*ent.Sale]
}

// NewService returns a Service. It does nothing in the background.
func NewService(config Config) *Service {
	s := &Service{orderBook: orderBook{config.DB}, clock: config.Clock, log: config.Log, backlog: &backlog{entries: map[int64]int{}}}
	s.metrics = newMetrics(config.Metrics, s.backlog)
	if config.Redis != nil {
		s.mirror = newMirror(config.Redis, config.Prefix, s.backlog)
	}
	s.redisCalls = newBatcher(loadPatience, s.askRedis)
	s.lookCalls = newBatcher(sqlPatience, s.orderBook.look)
	s.orderCalls = newBatcher(sqlPatience, s.store)
	s.lists = batch.New(0, func(ctx context.Context, _ []struct{}) ([]*ent.Sale, error) {
		ctx, cancel := context.WithTimeout(ctx, sqlPatience)
		defer cancel()
		return s.orderBook.unsettled(ctx)
	})
	return s
}
