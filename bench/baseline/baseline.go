// Package baseline is the textbook view counter that viewrank is measured against.
//
// A view is a SELECT, then a pipelined INCR and two ZINCRBYs. A read is a
// SELECT and a GET. A board is a ZREVRANGE and one batched SELECT, after a
// ZUNIONSTORE of twelve months for the year. The flush is GETDEL, then UPDATE.
// The site's totals are an INCR and a HyperLogLog, which only a whole page pays for.
// A claim is one MySQL transaction, in which only those who see stock take a lock.
//
// Within that design it is meant to be quick: queries are cached, connections
// pooled, statements cost one round trip and nothing is fetched per row. It
// has no duplicate check, crawler filter or rate limit.
package baseline

//go:generate go tool gqlgen generate

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"

	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/go-sql-driver/mysql"
	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/viewrank/viewrank/bench/baseline/generated"
)

// poolSize gives each of the benchmark's connections one of its own.
const poolSize = 64

// Service is the baseline on one MySQL database and one Redis.
type Service struct {
	db    *sql.DB
	redis *redis.Client
	clock clockwork.Clock
}

// Open takes the MySQL driver's DSN and a redis:// URL.
func Open(dsn, redisURL string, clock clockwork.Clock) (*Service, error) {
	config, err := mysql.ParseDSN(dsn)
	if err != nil {
		return nil, fmt.Errorf("read the MySQL DSN: %w", err)
	}
	config.ParseTime, config.InterpolateParams = true, true
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	options, err := redis.ParseURL(redisURL)
	if err != nil {
		return nil, fmt.Errorf("read the Redis URL: %w", err)
	}
	// Year boards queue in Redis for many seconds, and a retry would only add to them.
	options.PoolSize, options.ReadTimeout, options.WriteTimeout = poolSize, -1, -1

	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(poolSize)
	db.SetMaxIdleConns(poolSize)
	return &Service{db: db, redis: redis.NewClient(options), clock: clock}, nil
}

// Handler serves GraphQL over GET and POST. jwtSecret verifies readers' tokens.
func (s *Service) Handler(jwtSecret string) http.Handler {
	server := handler.New(generated.NewExecutableSchema(generated.Config{Resolvers: resolver{s, []byte(jwtSecret)}}))
	server.AddTransport(transport.POST{})
	server.AddTransport(transport.GET{})
	server.SetQueryCache(lru.New[*ast.QueryDocument](1000))
	return server
}

// Close closes both pools.
func (s *Service) Close() error { return errors.Join(s.db.Close(), s.redis.Close()) }
