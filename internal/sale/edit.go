package sale

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/problem"
)

// MaxStock is the most items in one sale. Redis holds a field for each that is sold.
const MaxStock = 1_000_000

// Input describes a new sale.
type Input struct {
	Title            string
	Stock            int
	PostID           *int64
	StartsAt, EndsAt *time.Time
}

func (in *Input) normalize(now time.Time) (err error) {
	in.Title = strings.TrimSpace(in.Title)
	if err := post.CheckLine("title", in.Title); err != nil {
		return err
	}
	if in.Stock < 1 || in.Stock > MaxStock {
		return problem.Invalid("stock", "must be 1 to %d, not %d", MaxStock, in.Stock)
	}
	if in.StartsAt, err = storable("startsAt", in.StartsAt); err != nil {
		return err
	}
	if in.EndsAt, err = storable("endsAt", in.EndsAt); err != nil || in.EndsAt == nil {
		return err
	}
	if in.StartsAt != nil && !in.EndsAt.After(*in.StartsAt) {
		return problem.Invalid("endsAt", "must be after startsAt")
	}
	if !in.EndsAt.After(now) {
		return problem.Invalid("endsAt", "must be in the future")
	}
	return nil
}

func storable(field string, t *time.Time) (*time.Time, error) {
	if t == nil {
		return nil, nil
	}
	if year := t.UTC().Year(); year < 1970 || year > 9999 {
		return nil, problem.Invalid(field, "must be in the years 1970 to 9999")
	}
	return new(storedTime(*t)), nil
}

// Create makes a sale and loads its stock into Redis.
func (s *Service) Create(ctx context.Context, in Input) (Standing, error) {
	if err := in.normalize(s.clock.Now()); err != nil {
		return Standing{}, err
	}
	row, err := s.orderBook.db.Write.Sale.Create().SetTitle(in.Title).SetStock(in.Stock).
		SetNillablePostID(in.PostID).SetNillableStartsAt(in.StartsAt).SetNillableEndsAt(in.EndsAt).Save(ctx)
	if ent.IsConstraintError(err) && in.PostID != nil {
		return Standing{}, post.NotFound(*in.PostID)
	}
	if err != nil {
		return Standing{}, err
	}
	if s.mirror != nil {
		// After a restore of SQL, Redis may hold another sale under this id.
		if err = s.mirror.drop(ctx, row.ID); err == nil {
			err = s.sync(ctx, row.ID)
		}
		s.warnUntold(ctx, row.ID, err)
	}
	return Standing{Sale: saleOf(row), Remaining: row.Stock}, nil
}

// Close ends a sale now, unless it has ended. Items that are reserved are still sold.
func (s *Service) Close(ctx context.Context, id int64) (Standing, error) {
	if err := s.orderBook.end(ctx, id, storedTime(s.clock.Now())); err != nil {
		return Standing{}, err
	}
	if s.mirror != nil {
		// A client that hangs up must not leave the sale open in Redis.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sqlPatience)
		defer cancel()
		s.warnUntold(ctx, id, s.sync(ctx, id))
	}
	return s.Get(ctx, id, "")
}

func (s *Service) warnUntold(ctx context.Context, id int64, err error) {
	if err != nil && !errors.Is(err, errSettled) {
		s.log.WarnContext(ctx, "a sale was saved, but Redis will learn of it later", "sale", id, "error", err)
	}
}
