package redisconn

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"
)

const (
	failuresToOpen = 5
	probeAfter     = 500 * time.Millisecond
)

var (
	errAway = &unsentError{errors.New("redis is unreachable: the circuit breaker is open")}
	// errNoEvidence tells the breaker that a call says nothing about Redis's health.
	errNoEvidence = errors.New("no evidence")
)

// unsentError marks a failure that came before the command was written.
type unsentError struct{ cause error }

func (e *unsentError) Error() string { return e.cause.Error() }
func (e *unsentError) Unwrap() error { return e.cause }

// Unsent reports that a command failed before it reached any server that could run it:
// its Permit or the breaker refused it, or the dial failed or found another topology.
// False means that it may have run.
// A pipeline may span cluster nodes, so ask this of each of its commands' errors.
func Unsent(err error) bool {
	_, ok := errors.AsType[*unsentError](err)
	return ok || wrongTopology(err)
}

// Misconfigured reports a failure that waiting will not cure: Redis refused the
// credentials, its certificate is not trusted, or the URL names another topology.
func Misconfigured(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || wrongTopology(err) || redis.IsAuthError(err) || redis.IsPermissionError(err)
}

// breakerHook puts one node behind a deadline and a circuit breaker.
type breakerHook struct {
	node      *redis.Client
	timeout   time.Duration
	log       *slog.Logger
	onFailure func()
	breaker   *gobreaker.TwoStepCircuitBreaker[struct{}]
	away      atomic.Bool
	last      error // the latest outcome; used only in the breaker's callbacks, under its lock
}

func addBreaker(node *redis.Client, timeout time.Duration, log *slog.Logger, onFailure func()) {
	g := &breakerHook{node: node, timeout: timeout, log: log, onFailure: onFailure}
	g.breaker = gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:    probeAfter,
		IsExcluded: func(err error) bool { return errors.Is(err, errNoEvidence) },
		IsSuccessful: func(err error) bool {
			g.last = err
			return err == nil
		},
		ReadyToTrip: func(counts gobreaker.Counts) bool {
			return isTimeout(g.last) || counts.ConsecutiveFailures >= failuresToOpen
		},
		OnStateChange: g.stateChanged,
	})
	node.AddHook(g)
}

func (g *breakerHook) stateChanged(_ string, from, to gobreaker.State) {
	g.away.Store(to != gobreaker.StateClosed)
	if from == gobreaker.StateClosed {
		g.log.Warn("Redis is unreachable", "error", g.last)
	} else if to == gobreaker.StateClosed {
		g.log.Info("Redis is back")
	}
}

func (g *breakerHook) DialHook(next redis.DialHook) redis.DialHook {
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := next(ctx, network, addr)
		if err != nil {
			return nil, &unsentError{err}
		}
		return conn, nil
	}
}

func (g *breakerHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		return g.run(ctx, func(ctx context.Context) error { return next(ctx, cmd) })
	}
}

func (g *breakerHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		err := g.run(ctx, func(ctx context.Context) error { return next(ctx, cmds) })
		if errors.Is(err, errAway) {
			for _, cmd := range cmds {
				cmd.SetErr(err)
			}
		}
		return err
	}
}

func (g *breakerHook) run(ctx context.Context, send func(context.Context) error) error {
	c, started := callOf(ctx)
	if c.admitted {
		return send(ctx)
	}
	if !started {
		var cancel context.CancelFunc
		ctx, c, cancel = startCall(ctx, g.timeout)
		defer cancel()
	}
	if g.away.Load() && !g.probe(ctx, c) {
		return errAway
	}
	return g.admit(ctx, c, send)
}

// probe asks with a PING whether the node is back. The caller's own command would
// not do: it may block for long, and its outcome would be unknown if it failed.
func (g *breakerHook) probe(ctx context.Context, c call) bool {
	_ = g.admit(ctx, c, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, g.timeout)
		defer cancel()
		return g.node.Ping(ctx).Err()
	})
	return !g.away.Load()
}

func (g *breakerHook) admit(ctx context.Context, c call, send func(context.Context) error) error {
	done, err := g.breaker.Allow()
	if err != nil {
		return errAway
	}
	c.admitted = true
	err = send(c.into(ctx))
	switch {
	case err == nil || isReply(err):
		done(nil)
	case errors.Is(err, context.Canceled), errors.Is(err, redis.ErrClosed):
		done(errNoEvidence)
	case isTimeout(err) && !c.strict && !g.away.Load():
		done(errNoEvidence)
	default:
		done(err)
		g.onFailure()
	}
	return err
}

// isReply reports that Redis itself answered with err. A sentinel's refusal arrives as a failed dial.
func isReply(err error) bool {
	_, ok := errors.AsType[redis.Error](err)
	return ok && !Unsent(err)
}

func isTimeout(err error) bool {
	netErr, ok := errors.AsType[net.Error](err)
	return ok && netErr.Timeout()
}
