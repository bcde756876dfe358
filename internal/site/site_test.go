package site_test

import (
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

func TestChangingTheTimezoneMustBeAccepted(t *testing.T) {
	t.Parallel()
	stores := viewranktest.Flags("--data-dir="+t.TempDir(), "--redis-url=redis://"+miniredis.RunT(t).Addr()+"?timeout=1m")
	evening := viewranktest.At(time.Date(2025, time.November, 15, 17, 0, 0, 0, time.UTC))
	viewranktest.New(t, stores, evening, viewranktest.Flags("--timezone=Europe/Paris")).Close()
	utc := viewranktest.New(t, stores, evening) // with no views yet, the zone may change
	id := utc.CreatePost("a")
	utc.Visitor("a").RecordView(id) // stays in Redis
	utc.Close()

	_, err := viewranktest.Start(stores, evening, viewranktest.Flags("--timezone=Asia/Shanghai"))
	require.ErrorContains(t, err, "--accept-timezone-change")

	shanghai := viewranktest.New(t, stores, evening, viewranktest.Flags("--timezone=Asia/Shanghai", "--accept-timezone-change"))
	shanghai.Visitor("b").RecordView(id)
	shanghai.Flush()
	assert.JSONEq(t, `{"site": {"timezone": "Asia/Shanghai", "today": "2025-11-16"}, "siteHistory": [{"views": 1}, {"views": 1}]}`,
		shanghai.Admin().Must(`{ site { timezone today } siteHistory(from: "2025-11-15", to: "2025-11-16") { views } }`, nil, nil))
	viewranktest.New(t, stores, evening, viewranktest.Flags("--timezone=Asia/Shanghai"))
}

func TestASecondSiteOnTheSamePrefixIsRefused(t *testing.T) {
	t.Parallel()
	first := viewranktest.New(t)
	first.Visitor("a").RecordView(first.CreatePost("a"))
	// The cache shares a post in the background, and lets go of its lock last.
	require.Eventually(t, func() bool { return !strings.Contains(first.Redis.Dump(), ":lock:") }, time.Minute, time.Millisecond)
	before, shared := first.Redis.Dump(), viewranktest.Flags("--redis-url=redis://"+first.Redis.Addr()+"?timeout=1m")

	_, err := viewranktest.Start(shared)
	require.ErrorContains(t, err, "redis-prefix")
	assert.Equal(t, before, first.Redis.Dump())

	second := viewranktest.New(t, shared, viewranktest.Flags("--redis-prefix=second"))
	assert.EqualValues(t, 1, second.Visitor("a").RecordView(second.CreatePost("b")).ViewCount)
}
