package ranking_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/ranking"
)

func TestCoverHoldsEachDayOnce(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		from := ranking.FirstDay + ranking.Day(random.Int32N(30_000))
		span := ranking.Span{From: from, To: from + ranking.Day(random.Int32N(1<<random.IntN(12)))}
		boards, next := span.Cover(), span.From
		for _, board := range boards {
			require.Equal(t, next, board.Span().From, "%+v", span)
			next = board.Span().To + 1
		}
		require.Equal(t, span.To+1, next, "%+v", span)
		require.LessOrEqual(t, len(boards), span.Days()/365+2*(11+4+12))
	}
}

func TestParseDayRefusesWhatCannotBeStored(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", "2027-02-29", "2027-1-2", "02.01.2027", "2027-01-02T00:00:00Z", "1970-12-31", "3000-01-01"} {
		_, err := ranking.ParseDay(text)
		assert.ErrorContains(t, err, "from 1971-01-01 to 2999-12-31", text)
	}
}

func FuzzParseDay(f *testing.F) {
	f.Add("2028-02-29")
	f.Fuzz(func(t *testing.T, text string) {
		if day, err := ranking.ParseDay(text); err == nil {
			require.Equal(t, text, day.String())
		}
	})
}
