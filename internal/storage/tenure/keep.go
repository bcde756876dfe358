package tenure

import (
	"context"
	_ "embed"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/internal/storage/redisconn"
)

const (
	// beatTimeout leaves time for another beat within the silence.
	beatTimeout   = time.Second
	lookupTimeout = 5 * time.Second
)

var (
	//go:embed beat.lua
	beatLua    string
	beatScript = redis.NewScript(beatLua)
)

// keep beats until this process loses its place, or ctx ends. Newcomers are
// answered on the side, so that a database that hangs delays no beat.
func (h *Hold) keep(ctx context.Context) {
	asking := make(chan []string, 1)
	defer close(asking)
	h.running.Go(func() {
		for tokens := range asking {
			h.judge(ctx, tokens)
		}
	})
	for h.pause(ctx, beatEvery) && h.now.Load().err == nil {
		if tokens, _ := h.beat(redisconn.WithTimeout(ctx, beatTimeout)); len(tokens) > 0 {
			select {
			case asking <- tokens:
			default:
			}
		}
	}
}

// judge gives its verdict on newcomers. After any failure they are still there at the next beat.
func (h *Hold) judge(ctx context.Context, tokens []string) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	var verdicts []any
	for _, token := range tokens {
		found, err := h.proven(ctx, token)
		if err != nil {
			return
		}
		verdicts = append(verdicts, token, found)
	}
	_, _ = h.beat(redisconn.WithTimeout(ctx, beatTimeout), verdicts...)
}

// beat confirms that this process holds Redis, and returns the proofs that wait for a verdict.
func (h *Hold) beat(ctx context.Context, verdicts ...any) ([]string, error) {
	s, sent := h.now.Load(), h.config.Clock.Now()
	if s.err != nil {
		return nil, s.err
	}
	args := append([]any{s.token, s.term, sent.Sub(s.beatAt) < reclaimWithin}, verdicts...)
	tokens, err := beatScript.Run(ctx, h.config.Redis, []string{h.config.Key}, args...).StringSlice()
	switch {
	case errors.Is(err, redis.Nil):
		h.now.CompareAndSwap(s, &standing{err: ErrUndecided, token: s.token})
		return nil, ErrUndecided
	case err == nil:
		h.now.CompareAndSwap(s, &standing{token: s.token, term: s.term, beatAt: sent})
	}
	return tokens, err
}
