package rankingtest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ranking"
)

func dropsDuplicates(t *testing.T, open opener) {
	site, server := open(Options{Posts: 1, Window: 30 * time.Minute})
	reader, other := ranking.Visit{Post: 1, Hash: 1 << 63}, ranking.Visit{Post: 1, Hash: 2}
	site.Clock.Advance(29 * time.Minute)
	assert.Equal(t, []ranking.Outcome{counted(1), duplicate(1), counted(2)}, server.Visit(reader, reader, other))
	site.Clock.Advance(30*time.Minute - time.Millisecond)
	server.FlushAndAudit()
	assert.Equal(t, []ranking.Outcome{duplicate(2)}, server.Visit(reader))
	site.Clock.Advance(time.Millisecond)
	assert.Equal(t, []ranking.Outcome{counted(3), duplicate(3)}, server.Visit(reader, reader), "a duplicate does not lengthen the window")

	// One call may span slots, and visits may share all that a store files them by.
	at, near := site.Clock.Now().Add(time.Hour).UnixMilli(), uint64(1<<62)
	call := &ranking.Call{Writer: 1, Seq: 1, Epoch: epochOf(t, site), Day: server.Today()}
	for _, minutes := range []int64{0, 29} {
		for _, visit := range []uint64{reader.Hash, near, near} {
			call.Views = append(call.Views, ranking.View{Post: 1, Visit: visit, At: at + minutes*60_000})
		}
	}
	receipt, err := sinkOf(site).Apply(t.Context(), call)
	require.NoError(t, err)
	assert.Equal(t, []bool{true, true, false, false, false, false}, receipt.Counted)

	_, server = open(Options{Posts: 1})
	assert.Equal(t, []ranking.Outcome{counted(1), counted(2)}, server.Visit(reader, reader), "with no window")
}

func keepsAnyWindow(t *testing.T, open opener) {
	for _, window := range []time.Duration{time.Second, 1 << 24 * time.Millisecond, 24 * time.Hour, 365 * 24 * time.Hour} {
		site, server := open(Options{Posts: 1, Window: window})
		reader := ranking.Visit{Post: 1, Hash: 7}
		// The visit comes late in its slot, where its time takes the most digits.
		site.Clock.Advance(2*window - time.Duration(site.Clock.Now().UnixMilli()%window.Milliseconds()+5)*time.Millisecond)
		assert.Equal(t, []ranking.Outcome{counted(1)}, server.Visit(reader), window)
		site.Clock.Advance(window / 4)
		assert.Equal(t, []ranking.Outcome{duplicate(1)}, server.Visit(reader), window)
		site.Clock.Advance(window - window/4 - time.Millisecond)
		assert.Equal(t, []ranking.Outcome{duplicate(1)}, server.Visit(reader), window)
		site.Clock.Advance(time.Millisecond)
		assert.Equal(t, []ranking.Outcome{counted(2)}, server.Visit(reader), window)
	}
}

func tellsVisitsApart(t *testing.T, open opener) {
	_, server := open(Options{Posts: 1, Window: 30 * time.Minute})
	// Each has one bit, so many are another moved by whole bytes.
	var visits []ranking.Visit
	for bit := range 64 {
		visits = append(visits, ranking.Visit{Post: 1, Hash: 1 << bit})
	}
	visits = append(visits, ranking.Visit{Post: 1})
	for _, want := range []ranking.Verdict{ranking.Counted, ranking.Duplicate} {
		for _, visit := range visits {
			require.Equal(t, want, server.Visit(visit)[0].Verdict, "visit %x", visit.Hash)
		}
	}
}
