package sale

import (
	"context"
	"errors"
	"slices"

	"github.com/viewrank/viewrank/internal/problem"
)

// loadSize is the most orders that one call copies to Redis.
const loadSize = 1000

var (
	errSettled = errors.New("the sale is over, and only SQL holds it")
	errLoading = problem.New(problem.Unavailable, "the sale is being loaded into Redis; try again")
)

// sync makes a sale's mirror agree with SQL. What it has loaded stays if ctx ends first.
func (s *Service) sync(ctx context.Context, id int64) error {
	for {
		if done, err := s.syncPart(ctx, id); done || err != nil {
			return err
		}
	}
}

func (s *Service) syncPart(ctx context.Context, id int64) (done bool, err error) {
	// Redis is read first. So if it knows more than SQL, SQL has been restored.
	seen, err := s.mirror.claim(ctx, id, nil)
	if err != nil {
		return false, err
	}
	mirrored := seen.sale != nil
	row, err := s.orderBook.sale(ctx, id)
	switch {
	case err != nil:
		return false, err
	case row.Settled && !mirrored:
		return false, errSettled
	case mirrored && (seen.sold > row.Sold || seen.sale.Closed && !row.Closed):
		s.log.WarnContext(ctx, "Redis knows more of a sale than SQL does; loading it again", "sale", id)
		return false, s.mirror.drop(ctx, id)
	}
	n := news{sale: saleOf(row), sold: row.Sold, from: seen.sold, to: min(row.Sold, seen.sold+loadSize)}
	if n.to > 0 {
		// The mirror's last order is sent too, to verify that both have the same history.
		if n.orders, err = s.orderBook.orders(ctx, id, n.from-1, n.to-n.from+1); err != nil {
			return false, err
		}
		n.orders = slices.DeleteFunc(n.orders, func(o *Order) bool { return o.place > n.to })
	}
	applied, err := s.mirror.apply(ctx, n)
	return applied && n.to == n.sold, err
}

// askRedis answers a batch of claims and looks, after loading the sale if Redis lacks it.
func (s *Service) askRedis(ctx context.Context, id int64, requests []Order) (state, error) {
	for range attempts {
		seen, err := s.mirror.claim(ctx, id, requests)
		if err != nil || seen.ready {
			return seen.state, err
		}
		if err := s.sync(ctx, id); ctx.Err() != nil {
			break
		} else if err != nil {
			return state{}, err
		}
	}
	return state{}, errLoading
}

// tellRedis tells Redis what SQL made of reservations.
func (s *Service) tellRedis(ctx context.Context, reservations []Order, p placement) error {
	n := news{sale: p.sale, sold: p.to, from: p.from, to: p.to}
	listed := make(map[*Order]bool, len(p.held))
	for i, order := range p.held {
		if order == nil {
			order = &reservations[i]
		}
		if !listed[order] {
			listed[order], n.orders = true, append(n.orders, order)
		}
	}
	if applied, err := s.mirror.apply(ctx, n); applied || err != nil {
		return err
	}
	return s.sync(ctx, p.sale.ID)
}
