package sqlstore

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/viewrank/viewrank/ent/parkedcall"
	"github.com/viewrank/viewrank/ranking"
)

// Park implements ranking.Ledger.
func (s *Store) Park(ctx context.Context, call *ranking.Call) error {
	payload, err := json.Marshal(call)
	if err != nil {
		return err
	}
	return s.write.ParkedCall.Create().SetID(call.Writer).SetPayload(string(payload)).
		OnConflictColumns(parkedcall.FieldID).Ignore().Exec(ctx)
}

// Parked implements ranking.Ledger.
func (s *Store) Parked(ctx context.Context) ([]*ranking.Call, error) {
	rows, err := s.read.ParkedCall.Query().All(ctx)
	if err != nil {
		return nil, err
	}
	calls := make([]*ranking.Call, len(rows))
	for i, row := range rows {
		if err := json.Unmarshal([]byte(row.Payload), &calls[i]); err != nil {
			return nil, fmt.Errorf("parked call %d: %w", row.ID, err)
		}
	}
	return calls, nil
}

// Unpark implements ranking.Ledger.
func (s *Store) Unpark(ctx context.Context, call *ranking.Call) error {
	_, err := s.write.ParkedCall.Delete().Where(parkedcall.ID(call.Writer)).Exec(ctx)
	return err
}
