package baseline

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/go-sql-driver/mysql"
	"github.com/golang-jwt/jwt/v5"

	"github.com/viewrank/viewrank/bench/baseline/generated"
)

const duplicateKey = 1062

func (r resolver) Claim(ctx context.Context, saleID int) (*generated.ClaimResult, error) {
	var reader jwt.RegisteredClaims
	token := strings.TrimPrefix(graphql.GetOperationContext(ctx).Headers.Get("Authorization"), "Bearer ")
	_, err := jwt.ParseWithClaims(token, &reader, func(*jwt.Token) (any, error) { return r.jwtSecret, nil },
		jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired())
	if err != nil {
		return nil, err
	}
	tx, err := r.db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }()
	status, err := r.sell(ctx, tx, saleID, reader.Subject)
	if err == nil && status == generated.ClaimStatusClaimed {
		err = tx.Commit()
	}
	return &generated.ClaimResult{Status: status}, err
}

func (r resolver) sell(ctx context.Context, tx *sql.Tx, sale int, subject string) (generated.ClaimStatus, error) {
	var inStock, ordered bool
	err := tx.QueryRowContext(ctx, "SELECT sold < stock, EXISTS (SELECT 1 FROM orders WHERE sale_id = ? AND subject = ?) FROM sales WHERE id = ?",
		sale, subject, sale).Scan(&inStock, &ordered)
	if err != nil || ordered {
		return generated.ClaimStatusAlreadyClaimed, err
	}
	if !inStock {
		return generated.ClaimStatusSoldOut, nil
	}
	result, err := tx.ExecContext(ctx, "UPDATE sales SET sold = sold + 1 WHERE id = ? AND sold < stock", sale)
	if err != nil {
		return "", err
	}
	if taken, err := result.RowsAffected(); err != nil || taken == 0 {
		return generated.ClaimStatusSoldOut, err
	}
	_, err = tx.ExecContext(ctx, "INSERT INTO orders VALUES (?, ?, ?)", sale, subject, r.clock.Now())
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok && refusal.Number == duplicateKey {
		return generated.ClaimStatusAlreadyClaimed, nil
	}
	return generated.ClaimStatusClaimed, err
}

// CreateSale returns the id of a new sale.
func (s *Service) CreateSale(ctx context.Context, stock int) (int64, error) {
	result, err := s.db.ExecContext(ctx, "INSERT INTO sales (stock, sold) VALUES (?, 0)", stock)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// StoredOrders counts the orders of all sales.
func (s *Service) StoredOrders(ctx context.Context) (orders int, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT COUNT(*) FROM orders").Scan(&orders)
	return orders, err
}
