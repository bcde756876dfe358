package sale

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/problem"
)

// confirmWithin is how long a winner waits for SQL before being told Pending.
const confirmWithin = 2 * time.Second

// Claim tries to get the reader an item. After an error the reader may still
// get one; claiming again is safe, and tells.
func (s *Service) Claim(ctx context.Context, id int64, subject string) (Status, Standing, error) {
	ticket := 1 + rand.Int64N(math.MaxInt64) //nolint:gosec // No secret: it never leaves the stores.
	claim := Order{Subject: subject, ClaimedAt: storedTime(s.clock.Now()), ticket: ticket}
	standing, err := s.reserve(ctx, id, claim)
	if err == nil && standing.MyOrder != nil && !standing.MyOrder.Confirmed {
		standing, err = s.confirm(ctx, standing)
	}
	if err != nil {
		return "", Standing{}, err
	}
	var status Status
	switch order := standing.MyOrder; {
	case order == nil:
		if status = standing.refusal(claim.ClaimedAt); status == "" {
			return "", Standing{}, fmt.Errorf("SQL refused an order of sale %d, which is open", id)
		}
	case !order.Confirmed:
		status = Pending
	case order.ticket == ticket:
		status = Claimed
	default:
		status = AlreadyClaimed
	}
	s.metrics.claims.WithLabelValues(string(status)).Inc()
	return status, standing, nil
}

// reserve turns losers away without locking anything in SQL. A claim that it
// lets through comes back as an order that is not confirmed.
func (s *Service) reserve(ctx context.Context, id int64, claim Order) (Standing, error) {
	if s.mirror != nil {
		if standing, err := s.redisCalls.do(ctx, id, claim); !errors.Is(err, errSettled) {
			return standing, err
		}
	}
	standing, err := s.lookCalls.do(ctx, id, claim)
	if err == nil && standing.MyOrder == nil && standing.refusal(claim.ClaimedAt) == "" {
		standing.MyOrder = &claim
	}
	return standing, err
}

// confirm has SQL decide on a reservation, which may be that of the reader's earlier claim.
func (s *Service) confirm(ctx context.Context, reserved Standing) (Standing, error) {
	if s.mirror == nil {
		return s.orderCalls.do(ctx, reserved.ID, *reserved.MyOrder)
	}
	decided, err := s.orderCalls.doWithin(ctx, confirmWithin, reserved.ID, *reserved.MyOrder)
	switch {
	case problem.CodeOf(err) == problem.NotFound:
		return Standing{}, err
	case err != nil:
		return reserved, nil //nolint:nilerr // It stays in the stream, and Consume reports why.
	case decided.MyOrder != nil:
		decided.Remaining = min(decided.Remaining, reserved.Remaining) // SQL knows of no other reservations
	}
	return decided, nil
}

// store puts a batch of claims to SQL, and tells Redis the outcome.
func (s *Service) store(ctx context.Context, id int64, claims []Order) (state, error) {
	p, err := s.orderBook.place(ctx, id, claims)
	if ent.IsConstraintError(err) {
		if len(claims) > 1 {
			return s.storeEach(ctx, id, claims)
		}
		// The database's own text may quote the subject.
		s.discard(ctx, id, 1, "its order breaks a constraint of the database")
		p, err = s.orderBook.place(ctx, id, nil)
		p.held = []*Order{nil}
	}
	if s.mirror == nil {
		return p.state, err
	}
	// If Redis misses this, the entries stay in the stream and come by again.
	if err == nil {
		_ = s.tellRedis(ctx, claims, p)
	} else if problem.CodeOf(err) == problem.NotFound {
		_ = s.mirror.drop(ctx, id)
	}
	return p.state, err
}

// storeEach keeps an order that can never be stored from holding up the others.
func (s *Service) storeEach(ctx context.Context, id int64, claims []Order) (all state, err error) {
	for i := range claims {
		one, err := s.store(ctx, id, claims[i:i+1])
		if err != nil {
			return state{}, err
		}
		all = state{one.sale, one.remaining, append(all.held, one.held[0])}
	}
	return all, nil
}

func (s *Service) discard(ctx context.Context, id int64, claims int, cause string) {
	s.metrics.discarded.Add(float64(claims))
	s.log.ErrorContext(ctx, "discarded claims that can never be stored", "sale", id, "claims", claims, "cause", cause)
}
