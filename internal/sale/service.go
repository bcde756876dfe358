package sale

import (
	"context"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/batch"
	"github.com/viewrank/viewrank/internal/database"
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
	ledger  ledger
	mirror  *mirror // nil on SQL alone
	clock   clockwork.Clock
	log     *slog.Logger
	backlog *backlog
	metrics metrics

	redisLanes, lookLanes, orderLanes *lanes
	lists                             *batch.Group[struct{}, []*ent.Sale]
}

// NewService returns a Service. It does nothing in the background.
func NewService(config Config) *Service {
	s := &Service{ledger: ledger{config.DB}, clock: config.Clock, log: config.Log, backlog: &backlog{entries: map[int64]int{}}}
	s.metrics = newMetrics(config.Metrics, s.backlog)
	if config.Redis != nil {
		s.mirror = newMirror(config.Redis, config.Prefix, s.backlog)
	}
	s.redisLanes = newLanes(loadPatience, s.askRedis)
	s.lookLanes = newLanes(sqlPatience, s.ledger.look)
	s.orderLanes = newLanes(sqlPatience, s.store)
	s.lists = batch.New(0, func(ctx context.Context, _ []struct{}) ([]*ent.Sale, error) {
		ctx, cancel := context.WithTimeout(ctx, sqlPatience)
		defer cancel()
		return s.ledger.unsettled(ctx)
	})
	return s
}
