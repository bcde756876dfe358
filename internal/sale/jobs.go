package sale

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/viewrank/viewrank/ent"
	entsale "github.com/viewrank/viewrank/ent/sale"
)

// settleAfter is how long past its end a sale is still checked, for servers whose clocks are behind.
const settleAfter = time.Minute

// Consume stores the reservations that wait in the streams. It calls no store
// unless this server has seen some, so it can run often.
func (s *Service) Consume(ctx context.Context) (first error) {
	for _, id := range s.backlog.sales() {
		first = cmp.Or(first, inSale(id, s.consume(ctx, id)))
	}
	return first
}

func (s *Service) consume(ctx context.Context, id int64) error {
	// A server that is cut off from SQL must leave the entries to those that are not.
	pingCtx, cancel := context.WithTimeout(ctx, confirmWithin)
	defer cancel()
	if err := s.orderBook.db.Ping(pingCtx); err != nil {
		return err
	}
	for {
		reservations, discarded, err := s.mirror.take(ctx, id)
		if discarded > 0 {
			s.discard(ctx, id, discarded, "its entry in the stream stands for no reservation")
		}
		if err == nil && len(reservations) > 0 {
			_, err = s.orderCalls.doWithin(ctx, sqlPatience, id, reservations...)
		}
		if err != nil || len(reservations)+discarded < batchSize {
			return err
		}
	}
}

// Check compares each running sale with SQL, repairs Redis, and stores what dead servers
// have left. It lets go of sales that are over. With none running, it costs one query.
func (s *Service) Check(ctx context.Context) error {
	rows, _, first := s.lists.Do(ctx)
	for _, row := range rows {
		first = cmp.Or(first, inSale(row.ID, s.check(ctx, row)))
	}
	return first
}

func (s *Service) check(ctx context.Context, row *ent.Sale) error {
	over := saleOf(row).endedBy(s.clock.Now().Add(-settleAfter))
	if s.mirror != nil {
		if err := s.sync(ctx, row.ID); errors.Is(err, errSettled) {
			return nil // by another server, just now
		} else if err != nil {
			return err
		}
		if s.backlog.has(row.ID) {
			return s.consume(ctx, row.ID)
		}
	}
	if !over {
		return nil
	}
	return s.orderBook.db.Write.Sale.Update().Where(entsale.ID(row.ID)).SetSettled(true).Exec(ctx)
}

func inSale(id int64, err error) error {
	if err != nil {
		return fmt.Errorf("sale %d: %w", id, err)
	}
	return nil
}
