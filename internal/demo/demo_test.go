package demo_test

import (
	"bytes"
	"context"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/demo"
	"github.com/viewrank/viewrank/internal/site"
	"github.com/viewrank/viewrank/internal/telemetry"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/server"
	"github.com/viewrank/viewrank/server/config"
	"github.com/viewrank/viewrank/viewranktest"
)

type overview struct {
	Posts struct {
		TotalCount int
	}
	First struct {
		Comments struct{ TotalCount int }
	}
	Today, Trending []struct{ Rank int }
	Days            []struct {
		Date  string
		Views int64
	}
	Site struct {
		Days []struct{ Views, Readers, Duplicates, Bots, Capped, Ignored, Unknown int64 }
	}
	Home struct {
		Status    string
		ViewCount int64
	}
}

func look(s *viewranktest.Server) (o overview) {
	s.Visitor("a").Must(`query($from: Date!, $to: Date!) {
		posts { totalCount }
		first: post(externalId: "demo-1") { comments { totalCount } }
		today: rankings(period: DAY) { rank }
		trending { rank }
		days: siteHistory(from: $from, to: $to) { date views }
		site { days(from: $from, to: $to) { views readers duplicates bots capped ignored unknown } }
		home: post(slug: "/") { status viewCount }
	}`, viewranktest.Vars{"from": s.Now().AddDate(0, 0, -364).Format(time.DateOnly), "to": s.Now().Format(time.DateOnly)}, &o)
	return o
}

func TestAYearIsThereAtOnceEvenAtMidnight(t *testing.T) {
	t.Parallel()
	shanghai := time.FixedZone("", 8*3600)
	o := look(viewranktest.New(t, viewranktest.SQLAlone(), viewranktest.Flags("--demo", "--timezone=Asia/Shanghai"),
		viewranktest.At(time.Date(2027, time.March, 1, 0, 0, 0, 0, shanghai))))

	assert.Equal(t, 36, o.Posts.TotalCount)
	assert.Equal(t, 2, o.First.Comments.TotalCount)
	assert.Len(t, o.Today, 10)
	assert.Len(t, o.Trending, 10)
	byWeekday := map[time.Weekday]int64{}
	for _, day := range o.Days {
		require.Positive(t, day.Views, day.Date)
		date, err := time.Parse(time.DateOnly, day.Date)
		require.NoError(t, err)
		byWeekday[date.Weekday()] += day.Views
	}
	assert.Greater(t, byWeekday[time.Tuesday], byWeekday[time.Saturday]*5/4)

	assert.Equal(t, "UNLISTED", o.Home.Status)
	assert.Positive(t, o.Home.ViewCount)
	for _, day := range o.Site.Days[:364] {
		require.Positive(t, min(day.Readers, day.Duplicates, day.Bots, day.Capped, day.Ignored, day.Unknown), day)
		require.Less(t, day.Readers, day.Views)
	}
	assert.Positive(t, o.Site.Days[364].Readers)
}

func TestALaterStartAddsOnlyWhatWasMissed(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.SQLAlone(), viewranktest.Flags("--demo"))
	before := look(s)
	assert.Equal(t, before, look(s.Peer(t)))

	const away = 10
	s.Advance(away * 24 * time.Hour)
	later := s.Peer(t)
	after := look(later)
	assert.Equal(t, before.Posts, after.Posts)
	assert.Equal(t, before.First, after.First)
	assert.Greater(t, after.Site.Days[363].Readers, int64(5000))
	assert.Equal(t, before.Days[away:364], after.Days[:364-away])
	for _, day := range after.Days[364-away:] {
		assert.Greater(t, day.Views, int64(10_000), day.Date)
	}

	later.Admin().Must(`mutation { deletePost(id: 2) }`, nil, nil)
	assert.Equal(t, 35, look(s.Peer(t)).Posts.TotalCount)
}

func TestCommandsSeeTheDemoAndNeverTheUsersStores(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	settings, err := config.Parse([]string{"--demo", "--data-dir=" + dir, "--database-url=mysql://u:secret@127.0.0.1:1/d", "--redis-url=redis://127.0.0.1:1"})
	require.NoError(t, err)
	var log bytes.Buffer
	stores, err := site.Open(t.Context(),
		site.Config{Settings: settings, Clock: clockwork.NewFakeClock(), Log: slog.New(slog.NewTextHandler(&log, nil)), Tracing: &telemetry.Tracing{}})
	require.NoError(t, err)
	defer stores.Close()

	assert.NotZero(t, stores.Posts.Catalog().BySlug("sqlite-is-probably-enough").ID)
	differences, err := stores.Counter.Audit(t.Context())
	require.NoError(t, err)
	assert.Empty(t, differences)
	assert.Contains(t, log.String(), "database-url and redis-url are ignored")
	assert.NotContains(t, log.String(), "secret")
	made, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(dir, "demo")}, made)
}

func TestViewsTrickleInWhileItServes(t *testing.T) {
	t.Parallel()
	settings, err := config.Parse([]string{"--demo", "--data-dir=" + t.TempDir(), "--listen=127.0.0.1:0"})
	require.NoError(t, err)
	clock := clockwork.NewFakeClockAt(time.Date(2027, time.January, 15, 12, 0, 0, 0, time.UTC))
	s, err := server.New(t.Context(), server.Config{Settings: settings, Clock: clock, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer s.Close()
	today := func() int64 {
		day := ranking.DayOf(clock.Now())
		views, err := s.Store().(ranking.Historian).SiteHistory(t.Context(), ranking.Span{From: day, To: day})
		if !assert.NoError(t, err) {
			return 0
		}
		return views[0]
	}
	seeded := today()

	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- s.ListenAndServe(ctx) }()
	assert.Eventually(t, func() bool {
		clock.Advance(demo.TrickleEvery)
		return today() >= seeded+5
	}, 30*time.Second, 10*time.Millisecond)
	stop()
	require.NoError(t, <-stopped)
}

func TestOneSaleIsPartlySoldAndTakesClaims(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.SQLAlone(), viewranktest.Flags("--demo"))
	assert.JSONEq(t, `{"claim": {"status": "CLAIMED"}}`, s.Reader("a", "").Must(`mutation { claim(saleId: 1) { status } }`, nil, nil))
	assert.JSONEq(t, `{"sales": [{"stock": 100, "remaining": 62, "post": {"externalId": "demo-1"}}]}`,
		s.Peer(t).Admin().Must(`{ sales { stock remaining post { externalId } } }`, nil, nil))
}
