package demo

import (
	"context"
	"fmt"

	"github.com/viewrank/viewrank/internal/sale"
)

const (
	seats      = 100
	seatsTaken = 37
)

// OpenSale gives the first sample a sale that is partly sold, unless the store has had one. Call Seed first.
func (s *Site) OpenSale(ctx context.Context, sales *sale.Service) error {
	had, err := s.DB.Read.Sale.Query().Exist(ctx)
	if err != nil || had || len(s.audiences) == 0 {
		return err
	}
	opened, err := sales.Create(ctx, sale.Input{Title: "Free seats at the readers' workshop", Stock: seats, PostID: &s.audiences[0].post})
	for i := 1; i <= seatsTaken && err == nil; i++ {
		_, _, err = sales.Claim(ctx, opened.ID, fmt.Sprint("sample-reader-", i))
	}
	return err
}
