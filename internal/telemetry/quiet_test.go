package telemetry_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/telemetry"
)

type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func TestQuietHandler(t *testing.T) {
	t.Parallel()
	logged, clock := make(lines, 100), clockwork.NewFakeClock()
	log := slog.New(telemetry.QuietHandler(slog.NewTextHandler(logged, nil), clock))
	for i := range 20 {
		log.With("attempt", i).WithGroup("sql").Error("SQL is down")
		log.Info("not limited")
	}
	log.Error("something else")
	require.Len(t, logged, 5+20+1)
	for len(logged) > 0 {
		<-logged
	}

	clock.Advance(time.Minute)
	require.Contains(t, <-logged, `level=ERROR msg="dropped repeats of a message" message="SQL is down" dropped=15`)
	log.Error("SQL is down")
	require.Len(t, logged, 1)
}
