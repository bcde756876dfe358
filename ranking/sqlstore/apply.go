package sqlstore

import (
	"context"
	"fmt"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/viewwriter"
	"github.com/viewrank/viewrank/internal/database"
	"github.com/viewrank/viewrank/ranking"
)

// applyTimeout is how long views wait for a busy database before they are queued.
const applyTimeout = 2 * time.Second

// Apply implements ranking.Sink. Duplicates are recognised within this process.
func (s *Store) Apply(ctx context.Context, call *ranking.Call) (ranking.Receipt, error) {
	s.visits.Lock()
	defer s.visits.Unlock()
	ctx, cancel := context.WithTimeout(ctx, applyTimeout)
	defer cancel()

	var receipt ranking.Receipt
	committing := false
	err := s.change(ctx, 1, func(tx *ent.Client) (err error) {
		receipt, err = s.apply(ctx, tx, call)
		committing = err == nil
		return err
	})
	switch {
	case err == nil:
		s.visits.remember(call.Views, receipt.Counted)
	case !committing:
		err = fmt.Errorf("%w: %w", ranking.ErrNotApplied, err)
	}
	return receipt, err
}

func (s *Store) apply(ctx context.Context, tx *ent.Client, call *ranking.Call) (ranking.Receipt, error) {
	var catalog, seq int64
	var verdicts []byte
	err := database.Each(ctx, tx, fmt.Sprintf("SELECT c.version, COALESCE(w.seq, 0), w.verdicts FROM post_catalog c "+
		"LEFT JOIN view_writers w ON w.id = %d", call.Writer), func() {}, &catalog, &seq, &verdicts)
	if err != nil {
		return ranking.Receipt{}, err
	}
	repeat := call.Seq == seq
	switch {
	case call.Seq < seq:
		return ranking.Receipt{}, ranking.ErrOutOfTurn
	case !repeat && !call.Resent && catalog > call.Catalog:
		return ranking.Receipt{}, &ranking.StaleError{Version: catalog}
	case !repeat:
		if verdicts, err = s.judge(ctx, tx, call); err != nil {
			return ranking.Receipt{}, err
		}
	}

	receipt := ranking.Receipt{Counted: make([]bool, len(call.Views)), Totals: make(map[int64]int64, len(call.Views))}
	amounts := make([]ranking.Amount, len(call.Views))
	for i, view := range call.Views {
		receipt.Counted[i] = verdicts[i] == '1'
		amounts[i] = ranking.Amount{Post: view.Post, Day: call.Day}
		if receipt.Counted[i] && !repeat {
			amounts[i].Views = 1
		}
	}
	counts, err := s.add(ctx, tx, amounts, time.UnixMilli(call.Views[len(call.Views)-1].At))
	for post, c := range counts {
		receipt.Totals[post] = c.views
	}
	return receipt, err
}

// judge decides which views count, and stores the verdicts as the writer's latest.
func (s *Store) judge(ctx context.Context, tx *ent.Client, call *ranking.Call) ([]byte, error) {
	verdicts := make([]byte, len(call.Views))
	for i, counted := range s.visits.judge(call.Views) {
		if verdicts[i] = '0'; counted {
			verdicts[i] = '1'
		}
	}
	return verdicts, tx.ViewWriter.Create().SetID(call.Writer).SetSeq(call.Seq).SetVerdicts(verdicts).
		OnConflictColumns(viewwriter.FieldID).UpdateNewValues().Exec(ctx)
}
