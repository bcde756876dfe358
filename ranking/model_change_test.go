package ranking_test

import (
	"context"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/storetest"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/rankingtest"
)

// twin is the post that a view's post may be merged into.
func twin(view int) int64 { return int64(modelViews + view + 1) }

// holder is the post that shows a view.
func (m *model) holder(view int) int64 {
	if m.views[view].merging {
		return twin(view)
	}
	return int64(view + 1)
}

// stored returns what SQL holds of each view's two posts together.
func (m *model) stored() []int64 {
	counts := m.Stored(rankingtest.IDs(2 * modelViews)...)
	for i := range modelViews {
		counts[i] += counts[modelViews+i]
	}
	return counts[:modelViews]
}

// change merges or corrects the post of one of the latest views, which is likely still on its way.
func (m *model) change(a *actor) {
	if m.sent == 0 {
		return
	}
	i := max(0, m.sent-1-m.random.IntN(4))
	view, upsets := &m.views[i], m.upsets
	counted := view.counted
	sure := func() bool { return counted && !view.excused && m.upsets == upsets && !m.unnoticed }
	var err error
	if view.merging || m.random.IntN(2) == 0 {
		m.note("merge %d", i+1)
		view.merging = true
		require.NoError(m.t, storetest.EditMerge(m.t.Context(), m.DB, int64(i+1), twin(i)))
		m.start(a, changing, func(ctx context.Context) { err = a.admin.Merge(ctx, int64(i+1), twin(i)) }).then = func() {
			view.merged = view.merged || err == nil && sure()
		}
		return
	}
	amount := ranking.Amount{Post: int64(i + 1), Day: view.day, Views: imported * m.random.Int64N(3)}
	m.note("correct %+v", amount)
	wasSure := sure()
	t := m.start(a, changing, func(ctx context.Context) { err = a.admin.Correct(ctx, amount) })
	t.then = func() {
		if err != nil || !wasSure || t.faulted || m.upsets != upsets || view.merging {
			return
		}
		if shown, err := m.Buffer.Scores(m.t.Context(), ranking.Totals(), []int64{amount.Post}); err == nil {
			require.Zero(m.t, shown.Views[0]%imported, "view %d outlasts the correction of its day", i+1)
		}
	}
}

// runStep runs a step, and notes what a correction replaces at the moment when it is stored.
func (m *model) runStep(st step) error {
	if st.correction == nil {
		return st.run()
	}
	i := int(st.correction.Post - 1)
	replaced := m.stored()[i]%imported == 1
	err := st.run()
	if view := &m.views[i]; err == nil {
		view.imported[st.correction.Day%2] = st.correction.Views / imported
		view.excused = view.excused || replaced
	}
	return err
}
