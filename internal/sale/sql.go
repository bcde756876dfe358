package sale

import (
	"context"
	"time"

	"github.com/viewrank/viewrank/ent"
	entsale "github.com/viewrank/viewrank/ent/sale"
	"github.com/viewrank/viewrank/ent/saleorder"
	"github.com/viewrank/viewrank/internal/storage/database"
)

// attempts is how often a call is sent to a store whose replies get lost.
const attempts = 3

// orderBook is the sales and orders in SQL.
type orderBook struct{ db *database.DB }

func saleOf(row *ent.Sale) *Sale {
	return &Sale{row.ID, row.Title, row.PostID, row.Stock, row.StartsAt, row.EndsAt, row.Closed}
}

func remainingOf(row *ent.Sale) int { return max(row.Stock-row.Sold, 0) }

func orderOf(row *ent.SaleOrder) *Order {
	return &Order{Subject: row.Subject, ClaimedAt: row.ClaimedAt, Confirmed: true, ticket: row.Ticket, place: row.Place}
}

func (b orderBook) sale(ctx context.Context, id int64) (*ent.Sale, error) {
	row, err := b.db.Read.Sale.Get(ctx, id)
	if ent.IsNotFound(err) {
		return nil, notFound(id)
	}
	return row, err
}

// lock reads a sale, and keeps other writers from it until the transaction ends.
func (b orderBook) lock(ctx context.Context, tx *ent.Client, id int64) (*ent.Sale, error) {
	query := tx.Sale.Query().Where(entsale.ID(id))
	query.Modify(b.db.ForUpdate)
	row, err := query.Only(ctx)
	if ent.IsNotFound(err) {
		return nil, notFound(id)
	}
	return row, err
}

// unsettled returns, oldest first, the sales that have not ended or have only just.
func (b orderBook) unsettled(ctx context.Context) ([]*ent.Sale, error) {
	return b.db.Read.Sale.Query().Where(entsale.Settled(false)).Order(entsale.ByID()).All(ctx)
}

// orders returns a sale's first orders behind a place.
func (b orderBook) orders(ctx context.Context, id int64, after, limit int) ([]*Order, error) {
	rows, err := b.db.Read.SaleOrder.Query().
		Where(saleorder.SaleID(id), saleorder.PlaceGT(after)).Order(saleorder.ByPlace()).Limit(limit).All(ctx)
	orders := make([]*Order, len(rows))
	for i, row := range rows {
		orders[i] = orderOf(row)
	}
	return orders, err
}

// ordersBySubject returns the orders that the readers of requests have in a sale.
func ordersBySubject(ctx context.Context, client *ent.Client, id int64, requests []Order) (map[string]*Order, error) {
	orders := make(map[string]*Order, len(requests))
	var subjects []string
	for _, r := range requests {
		if r.Subject != "" {
			subjects = append(subjects, r.Subject)
		}
	}
	if len(subjects) == 0 {
		return orders, nil
	}
	rows, err := client.SaleOrder.Query().Where(saleorder.SaleID(id), saleorder.SubjectIn(subjects...)).All(ctx)
	for _, row := range rows {
		orders[row.Subject] = orderOf(row)
	}
	return orders, err
}

// look reads a sale and its readers' orders, and locks nothing. The orders are read last,
// so that the reader who took the last item is never told that it is sold out.
func (b orderBook) look(ctx context.Context, id int64, requests []Order) (state, error) {
	row, err := b.sale(ctx, id)
	if err != nil {
		return state{}, err
	}
	orders, err := ordersBySubject(ctx, b.db.Read, id, requests)
	held := make([]*Order, len(requests))
	for i, r := range requests {
		held[i] = orders[r.Subject]
	}
	return state{saleOf(row), remainingOf(row), held}, err
}

// placement is the outcome of a transaction, which took a sale from one number of orders to another.
type placement struct {
	state
	from, to int
}

// place makes an order of each claim that may have one.
func (b orderBook) place(ctx context.Context, id int64, claims []Order) (p placement, err error) {
	for range attempts {
		err = b.db.Update(ctx, func(tx *ent.Client) (err error) {
			p, err = b.placeIn(ctx, tx, id, claims)
			return err
		})
		if !database.Unreachable(err) {
			break
		}
	}
	return p, err
}

func (b orderBook) placeIn(ctx context.Context, tx *ent.Client, id int64, claims []Order) (placement, error) {
	row, err := b.lock(ctx, tx, id)
	if err != nil {
		return placement{}, err
	}
	orders, err := ordersBySubject(ctx, tx, id, claims)
	if err != nil {
		return placement{}, err
	}
	sale, from, held := saleOf(row), row.Sold, make([]*Order, len(claims))
	var inserts []*ent.SaleOrderCreate
	for i, c := range claims {
		// What was reserved in time is honoured after the end too.
		if orders[c.Subject] == nil && row.Sold < row.Stock && sale.startedBy(c.ClaimedAt) && !sale.endedBy(c.ClaimedAt) {
			row.Sold++
			c.Confirmed, c.place = true, row.Sold
			orders[c.Subject] = &c
			inserts = append(inserts, tx.SaleOrder.Create().
				SetSaleID(id).SetPlace(c.place).SetSubject(c.Subject).SetTicket(c.ticket).SetClaimedAt(c.ClaimedAt))
		}
		held[i] = orders[c.Subject]
	}
	if len(inserts) > 0 {
		if err = tx.SaleOrder.CreateBulk(inserts...).Exec(ctx); err == nil {
			err = tx.Sale.Update().Where(entsale.ID(id)).SetSold(row.Sold).Exec(ctx)
		}
	}
	return placement{state{sale, remainingOf(row), held}, from, row.Sold}, err
}

// end closes a sale, unless it is over already.
func (b orderBook) end(ctx context.Context, id int64, now time.Time) error {
	return b.db.Update(ctx, func(tx *ent.Client) error {
		row, err := b.lock(ctx, tx, id)
		if err != nil || saleOf(row).over(now) {
			return err
		}
		return tx.Sale.Update().Where(entsale.ID(id)).SetEndsAt(now).SetClosed(true).Exec(ctx)
	})
}
