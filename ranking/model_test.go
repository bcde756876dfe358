package ranking_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/rankingtest"
)

var seeds = flag.Int("seeds", 24, "the number of random histories in TestRandomHistories")

const (
	modelViews = 50
	modelMoves = 700
	// imported is what an import adds to a count, so that count%imported is the post's own view.
	imported = 100
)

// TestRandomHistories runs three real services one store call at a time, in a
// seeded random order, with no locks and no duplicate window to hide a fault.
// Each view is of a post of its own, so that a loss cannot mask a double. A second post for each is there to merge it into.
func TestRandomHistories(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := &model{
				world:  newWorld(t, rankingtest.Options{Posts: 2 * modelViews, Start: time.Date(2026, time.December, 31, 23, 0, 0, 0, time.UTC)}),
				random: rand.New(rand.NewPCG(seed, 0)),
				losses: seed%3 != 0,
				paused: make(chan struct{}),
			}
			defer func() {
				if t.Failed() {
					t.Log(strings.Join(m.trace, "\n"))
				}
			}()
			m.run()
		})
	}
}

// fate is what the model knows of one view.
type fate struct {
	owner   *actor
	day     ranking.Day
	reached bool // a call with it has been delivered to Redis
	counted bool
	queued  bool
	refused bool
	excused bool  // a promise allows it to be lost
	doubtIn int64 // the epoch of an attempt that went unanswered

	merging, merged bool     // its post's merge has begun, and has been answered since the view was counted
	imported        [2]int64 // on the first day and the second
}

// actor is a server. Each lane runs one task at a time, as its jobs and locks have it.
type actor struct {
	*server
	admin *server // merges and corrects; a task of it that is paused must not hold the keeper's mutex
	lanes [4]*task
	dead  bool
}

func (a *actor) idle() bool {
	return !slices.ContainsFunc(a.lanes[:], func(t *task) bool { return t != nil && !t.done })
}

const (
	writing = iota
	keeping
	reading
	changing
)

// task is a goroutine that runs only while the model waits for it.
type task struct {
	then    func() // runs on the model's goroutine once the task is done
	next    step
	resume  chan error
	done    bool
	faulted bool
}

type taskKey struct{}

type model struct {
	*world
	random *rand.Rand
	losses bool // whether Redis may lose data
	paused chan struct{}
	trace  []string

	actors    []*actor
	views     [modelViews]fate
	sent      int
	late      []step
	rollBacks []func()
	unnoticed bool // Redis has lost data, and no reset has followed
	upsets    int  // losses and evictions so far
}

func (m *model) run() {
	for range 3 {
		m.actors = append(m.actors, m.newActor())
	}
	for range modelMoves {
		m.move()
	}
	for _, a := range m.actors {
		for _, t := range a.lanes {
			for t != nil && !t.done {
				m.advance(t, m.deliver)
			}
		}
	}
	for _, st := range m.late {
		_ = m.deliver(st)
	}
	for _, a := range m.actors {
		a.link = m.healthy
		if !a.dead {
			a.FlushAndAudit()
		}
	}
	last := m.serveThrough(m.healthy)
	for i, view := range m.views {
		if view.merging { // as the job that purges does
			require.NoError(m.t, last.Merge(m.t.Context(), int64(i+1), twin(i)))
		}
	}
	last.FlushAndAudit()
	stored, total := m.stored(), int64(0)
	for i, view := range m.views {
		want := view.counted || view.queued && (view.doubtIn == 0 || view.doubtIn == m.epoch())
		m.checkCount(i, stored[i], want && !view.excused)
		require.Equal(m.t, view.imported[0]+view.imported[1], stored[i]/imported)
		require.Equal(m.t, []int64{stored[i]}, last.Count(m.holder(i)))
		total += stored[i]
	}
	require.Equal(m.t, total, last.Total())
}

func (m *model) checkCount(view int, count int64, must bool) {
	count %= imported
	require.LessOrEqual(m.t, count, int64(1), "view %d is doubled", view+1)
	require.False(m.t, count == 0 && must, "view %d is missing: %+v", view+1, m.views[view])
	require.False(m.t, count == 1 && (m.views[view].refused || view >= m.sent), "view %d was never taken", view+1)
}

func (m *model) newActor() *actor {
	a := &actor{server: m.serveThrough(m.healthy), admin: m.serveThrough(m.healthy)}
	a.link = func(ctx context.Context, st step) error {
		t := ctx.Value(taskKey{}).(*task)
		t.next = st
		m.paused <- struct{}{}
		return <-t.resume
	}
	a.admin.link = a.link
	return a
}

func (m *model) note(format string, args ...any) {
	m.trace = append(m.trace, fmt.Sprintf(format, args...))
}

func (m *model) move() {
	i := m.random.IntN(len(m.actors))
	a, lane := m.actors[i], []int{writing, writing, keeping, keeping, keeping, keeping, reading, changing, changing, changing}[m.random.IntN(10)]
	switch dice := m.random.IntN(1000); {
	case dice < 6:
		m.note("%d crashes", i)
		m.crash(a)
		m.actors[i] = m.newActor()
	case a.dead && a.idle():
		m.actors[i] = m.newActor()
	case dice < 14:
		m.stop(a)
	case dice < 50:
		m.disturb()
	case dice < 70 && len(m.late) > 0:
		at := m.random.IntN(len(m.late))
		m.note("late %s: %v", m.late[at].name, m.deliver(m.late[at]))
		m.late = slices.Delete(m.late, at, at+1)
	case a.lanes[lane] != nil && !a.lanes[lane].done:
		m.advance(a.lanes[lane], func(st step) error {
			err := m.link(a.lanes[lane], st)
			m.note("%d %s: %v", i, st.name, err)
			return err
		})
	case !a.dead:
		m.begin(a, lane)
	}
}

// link delivers a step, or loses or delays it.
func (m *model) link(t *task, st step) error {
	dice := m.random.IntN(100)
	if st.call != nil && st.call.Resent {
		dice /= 4 // or else the next attempt would nearly always settle it
	}
	if dice >= 16 {
		return m.deliver(st)
	}
	t.faulted = true
	switch dice % 4 {
	case 0:
		return errRefused
	case 1:
		m.late = append(m.late, st)
	case 2:
		_ = m.deliver(st)
	}
	if st.call != nil {
		for _, view := range st.call.Views {
			m.views[view.Post-1].doubtIn = st.call.Epoch
		}
	}
	return errLost
}

func (m *model) healthy(_ context.Context, st step) error { return m.deliver(st) }

// deliver runs a step. A reset that follows a loss is the moment at which the loss is noticed.
func (m *model) deliver(st step) error {
	before := m.redis.HGet(m.key("meta"), "epoch")
	err := m.runStep(st)
	if st.call != nil && err == nil {
		for _, view := range st.call.Views {
			m.views[view.Post-1].reached = true
		}
	}
	if m.unnoticed && m.redis.HGet(m.key("meta"), "epoch") != before {
		m.excuseUnflushed()
		m.unnoticed = false
	}
	return err
}

// excuseUnflushed excuses what Redis may have held. A view that is only queued is not in Redis.
func (m *model) excuseUnflushed() {
	for i, count := range m.stored() {
		if view := &m.views[i]; count%imported == 0 && view.reached {
			view.excused = true
		}
	}
}

func (m *model) disturb() {
	switch dice := m.random.IntN(10); {
	case dice < 2:
		m.Clock.Advance(20 * time.Minute)
	case dice < 4:
		view := m.random.IntN(modelViews)
		m.note("import into %d", view+1)
		m.views[view].imported[m.actors[0].Today()%2]++
		m.Add(ranking.Amount{Post: int64(view + 1), Day: m.actors[0].Today(), Views: imported})
	case dice < 5:
		board := ranking.BoardsOf(m.actors[0].Today())[m.random.IntN(5)]
		m.note("evict %s", board)
		m.redis.Del(m.key("board:" + board.String()))
		m.upsets++
	case !m.losses:
	case dice < 8:
		m.rollBacks = append(m.rollBacks, m.snapshot())
	default:
		losses := append([]func(){
			m.redis.FlushAll, func() { m.redis.Del(m.key([]string{"meta", "inbox", "open", "sealed"}[m.random.IntN(4)])) },
		}, m.rollBacks...)
		loss := m.random.IntN(len(losses))
		m.note("loss %d", loss)
		losses[loss]()
		m.excuseUnflushed()
		m.unnoticed = true
		m.upsets++
	}
}

func (m *model) begin(a *actor, lane int) {
	switch dice := m.random.IntN(3); {
	case lane == reading:
		m.read(a)
	case lane == changing:
		m.change(a)
	case lane == keeping && dice == 0:
		m.start(a, lane, func(ctx context.Context) { _ = a.Reload(ctx) })
	case lane == keeping:
		m.start(a, lane, func(ctx context.Context) { _ = a.Tick(ctx) })
	case dice == 0 || m.sent == modelViews:
		m.start(a, lane, func(ctx context.Context) { _ = a.Drain(ctx) })
	default:
		view := &m.views[m.sent]
		m.sent++
		view.owner, view.day = a, a.Today()
		m.start(a, lane, func(ctx context.Context) {
			post := int64(m.sent)
			outcomes, err := a.Record(ctx, ranking.AnyCatalog, []ranking.Visit{{Post: post}})
			if view.refused = err != nil; err == nil && !a.dead {
				view.counted, view.queued = outcomes[0].Verdict == ranking.Counted, outcomes[0].Verdict == ranking.Queued
			}
			m.note("view %d: %+v %v", post, outcomes, err)
		})
	}
}

// read checks promises 2 and 3, unless Redis was unreachable or lost meanwhile.
func (m *model) read(a *actor) {
	before, upsets, period := m.views, m.upsets, ranking.Period(m.random.IntN(5))
	today := a.Today()
	state, err := m.Buffer.State(m.t.Context(), today)
	require.NoError(m.t, err)
	sound := !m.unnoticed && (state.Whole || state.Backlog == 0)
	counts, site := make([]int64, 2*modelViews), int64(0)
	t := m.start(a, reading, func(ctx context.Context) {
		if period == ranking.AllTime {
			var scores ranking.Scores
			scores, err = a.Counts(ctx, rankingtest.IDs(2*modelViews))
			counts, site = scores.Views, scores.Site
			return
		}
		var page ranking.Page
		page, err = a.Top(ctx, a.Ask(period, today, ranking.Filter{}), 0, 2*modelViews)
		for _, entry := range page.Entries {
			counts[entry.Post-1] = entry.Views
		}
	})
	t.then = func() {
		require.NoError(m.t, err)
		var least, most int64
		for i, view := range m.views {
			onBoard := ranking.BoardOf(period, before[i].day) == ranking.BoardOf(period, today)
			must := onBoard && before[i].counted && !view.excused && sound && !t.faulted && m.upsets == upsets
			m.checkCount(i, counts[m.holder(i)-1], must && (!view.merging || before[i].merged))
			if must {
				least++
			}
			if view.reached || view.queued {
				most++
			}
		}
		if period == ranking.AllTime {
			require.GreaterOrEqual(m.t, site%imported, least, "the site's total dips")
			require.LessOrEqual(m.t, site%imported, most, "the site's total overshoots")
		}
	}
}

// stop stops a server gracefully, once it is idle.
func (m *model) stop(a *actor) {
	if !a.idle() {
		return
	}
	m.note("stop")
	a.dead = true
	m.start(a, writing, func(ctx context.Context) { _ = a.Stop(ctx) })
}

// crash fails every further step of a server, and forgets its queue.
func (m *model) crash(a *actor) {
	a.dead = true
	for _, t := range a.lanes {
		for t != nil && !t.done {
			t.faulted = true
			m.advance(t, func(step) error { return errLost })
		}
	}
	for i := range m.views {
		if view := &m.views[i]; view.owner == a && !view.counted {
			view.excused = true
		}
	}
}

func (m *model) start(a *actor, lane int, work func(context.Context)) *task {
	t := &task{resume: make(chan error)}
	a.lanes[lane] = t
	go func() {
		work(context.WithValue(m.t.Context(), taskKey{}, t))
		t.done = true
		m.paused <- struct{}{}
	}()
	<-m.paused
	return t
}

// advance lets a task take the step that it waits at, and run to its next.
func (m *model) advance(t *task, link func(step) error) {
	t.resume <- link(t.next)
	if <-m.paused; t.done && t.then != nil {
		t.then()
	}
}
