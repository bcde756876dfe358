package sale

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/viewrank/viewrank/ent/saleorder"
	"github.com/viewrank/viewrank/internal/paging"
)

const (
	// recheckWithin is how long a read waits to learn whether SQL has a reserved order.
	recheckWithin = 500 * time.Millisecond
	// parallelReads is how many sales of one list are asked of Redis at once.
	parallelReads = 8
)

// Get returns a sale as a reader sees it. The subject is empty for anyone else.
func (s *Service) Get(ctx context.Context, id int64, subject string) (Standing, error) {
	look := Order{Subject: subject}
	if s.mirror == nil {
		return s.lookCalls.do(ctx, id, look)
	}
	standing, err := s.redisCalls.do(ctx, id, look)
	if errors.Is(err, errRedis) || errors.Is(err, errLoading) || errors.Is(err, errSettled) {
		return s.lookCalls.do(ctx, id, look)
	}
	// Redis may have missed the commit that this reader was told of.
	if order := standing.MyOrder; order != nil && !order.Confirmed {
		if stored, err := s.lookCalls.doWithin(ctx, recheckWithin, id, look); err == nil && stored.MyOrder != nil {
			standing.MyOrder = stored.MyOrder
		}
	}
	return standing, err
}

// Current returns the sales that have not ended, oldest first.
func (s *Service) Current(ctx context.Context, subject string) ([]Standing, error) {
	return s.current(ctx, subject, func(*Sale) bool { return true })
}

// OfPosts returns the part of Current that belongs to each post.
func (s *Service) OfPosts(ctx context.Context, posts []int64, subject string) ([][]Standing, error) {
	sales, err := s.current(ctx, subject, func(sale *Sale) bool { return sale.PostID != nil && slices.Contains(posts, *sale.PostID) })
	if err != nil {
		return nil, err
	}
	lists := make([][]Standing, len(posts))
	for i, post := range posts {
		for _, sale := range sales {
			if *sale.PostID == post {
				lists[i] = append(lists[i], sale)
			}
		}
	}
	return lists, nil
}

func (s *Service) current(ctx context.Context, subject string, wanted func(*Sale) bool) ([]Standing, error) {
	rows, _, err := s.lists.Do(ctx)
	if err != nil {
		return nil, err
	}
	now := s.clock.Now()
	var sales []Standing
	for _, row := range rows {
		if sale := saleOf(row); !sale.over(now) && wanted(sale) {
			sales = append(sales, Standing{Sale: sale, Remaining: remainingOf(row)})
		}
	}
	if s.mirror == nil {
		return sales, s.addStoredOrders(ctx, sales, subject)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i := range sales {
		group.Go(func() error {
			live, err := s.Get(ctx, sales[i].ID, subject)
			sales[i].Remaining, sales[i].MyOrder = live.Remaining, live.MyOrder
			return err
		})
	}
	return sales, group.Wait()
}

func (s *Service) addStoredOrders(ctx context.Context, sales []Standing, subject string) error {
	if subject == "" || len(sales) == 0 {
		return nil
	}
	ids := make([]int64, len(sales))
	for i, sale := range sales {
		ids[i] = sale.ID
	}
	rows, err := s.orderBook.db.Read.SaleOrder.Query().Where(saleorder.SaleIDIn(ids...), saleorder.Subject(subject)).All(ctx)
	for _, row := range rows {
		sales[slices.Index(ids, row.SaleID)].MyOrder = orderOf(row)
	}
	return err
}

// Page is a part of a sale's confirmed orders.
type Page struct {
	Orders []*Order
	More   bool
	Total  int
}

// Orders returns up to first orders after the cursor, in the order in which they were confirmed.
func (s *Service) Orders(ctx context.Context, id int64, first int, after *string) (Page, error) {
	if err := paging.CheckSize("first", first); err != nil {
		return Page{}, err
	}
	var start int64
	if after != nil {
		if err := paging.ReadCursor(*after, &start); err != nil {
			return Page{}, err
		}
	}
	orders, err := s.orderBook.orders(ctx, id, int(start), first+1)
	if err != nil {
		return Page{}, err
	}
	row, err := s.orderBook.sale(ctx, id)
	if err != nil {
		return Page{}, err
	}
	return Page{orders[:min(first, len(orders))], len(orders) > first, row.Sold}, nil
}
