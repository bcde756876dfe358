package gateway

import (
	"context"
	"math"
	"sync"

	"github.com/99designs/gqlgen/graphql"

	"github.com/viewrank/viewrank/internal/batch"
)

// sharing runs identical requests one at a time. Those that arrive during an
// execution all get the answer of the next.
type sharing struct {
	execute func(context.Context, *graphql.OperationContext) *reply

	mu     sync.Mutex
	active map[string]*queue
}

type queue struct {
	*batch.Group[*graphql.OperationContext, *reply]
	key     string
	members int
}

// do must be given a context that cannot be cancelled.
func (s *sharing) do(ctx context.Context, raw []byte, op *graphql.OperationContext) *reply {
	q := s.join(raw)
	defer s.leave(q)
	answer, _, err := q.Do(ctx, op)
	if err != nil {
		panic(err) // the shared execution panicked, and net/http has logged why
	}
	return answer
}

func (s *sharing) join(raw []byte) *queue {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.active[string(raw)]
	if q == nil {
		if s.active == nil {
			s.active = map[string]*queue{}
		}
		q = &queue{Group: batch.New(math.MaxInt, s.executeFirst), key: string(raw)}
		s.active[q.key] = q
	}
	q.members++
	return q
}

func (s *sharing) leave(q *queue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if q.members--; q.members == 0 {
		delete(s.active, q.key)
	}
}

func (s *sharing) executeFirst(ctx context.Context, ops []*graphql.OperationContext) (*reply, error) {
	return s.execute(ctx, ops[0]), nil
}
