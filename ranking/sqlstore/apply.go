package sqlstore

import (
	"context"
	"fmt"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// The stored verdicts.
const (
	counted   = '1'
	duplicate = '0'
)

// applyTimeout is how long views wait for a busy database before they are queued.
const applyTimeout = 2 * time.Second

// Apply implements ranking.Sink. It knows the visits that this Store and earlier ones counted, not those of a concurrent one.
func (s *Store) Apply(ctx context.Context, call *ranking.Call) (ranking.Receipt, error) {
	s.calls.Add(1)
	s.visits.Lock()
	defer s.visits.Unlock()
	if err := s.visits.recall(ctx, s.read, call.Views[0].At); err != nil {
		return ranking.Receipt{}, fmt.Errorf("%w: %w", ranking.ErrNotApplied, err)
	}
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

func (s *Store) apply(ctx context.Context, tx *ent.Client, call *ranking.Call) (receipt ranking.Receipt, err error) {
	var (
		catalog, seq int64
		verdicts     []byte
	)
	err = database.Each(ctx, tx, fmt.Sprintf("SELECT c.version, COALESCE(w.seq, 0), w.verdicts "+
		"FROM post_catalog c LEFT JOIN view_writers w ON w.id = %d", call.Writer), func() {}, &catalog, &seq, &verdicts)
	switch {
	case err != nil, call.Seq == seq:
	case call.Seq < seq:
		err = ranking.ErrOutOfTurn
	case !call.Resent && catalog > call.Catalog:
		err = &ranking.StaleError{Version: catalog}
	case call.Resent && seq == 0:
		verdicts, err = s.countUnlessForgotten(ctx, tx, call)
	default:
		verdicts, err = s.count(ctx, tx, call)
	}
	if err != nil {
		return receipt, err
	}

	posts := make([]int64, len(call.Views))
	for i, view := range call.Views {
		posts[i] = view.Post
	}
	totals, err := scores(ctx, tx, ranking.Totals(), posts)
	receipt = ranking.Receipt{Counted: make([]bool, len(posts)), Totals: make(map[int64]int64, len(posts)), Site: totals.Site}
	for i, post := range posts {
		receipt.Counted[i], receipt.Totals[post] = verdicts[i] == counted, totals.Views[i]
	}
	return receipt, err
}

// count stores the views that are no duplicates, and the verdicts as the writer's latest.
func (s *Store) count(ctx context.Context, tx *ent.Client, call *ranking.Call) ([]byte, error) {
	var amounts []ranking.Amount
	counts, verdicts := s.visits.judge(call.Views), make([]byte, len(call.Views))
	for i := range verdicts {
		if verdicts[i] = duplicate; counts[i] {
			verdicts[i] = counted
			amounts = append(amounts, ranking.Amount{Post: call.Views[i].Post, Day: call.Day, Views: 1})
		}
	}
	if err := s.visits.store(ctx, tx, call.Views, counts); err != nil {
		return nil, err
	}
	if err := s.storeWriter(ctx, tx, call.Writer, call.Seq, verdicts); err != nil {
		return nil, err
	}
	return verdicts, s.addPending(ctx, tx, amounts, time.UnixMilli(call.Views[len(call.Views)-1].At))
}
