package cli_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/cli"
	"github.com/viewrank/viewrank/server"
	"github.com/viewrank/viewrank/server/config"
)

func openServer(t *testing.T, flags ...string) *server.Server {
	t.Helper()
	settings, err := config.Parse(flags)
	require.NoError(t, err)
	s, err := server.New(t.Context(), server.Config{Settings: settings, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	return s
}

func TestASecondServerOnOneFolderIsRefused(t *testing.T) {
	t.Parallel()
	const alone = "--redis-url="
	redis := func() string { return "--redis-url=redis://" + miniredis.RunT(t).Addr() + "?timeout=1m" }
	for name, shapes := range map[string][2]string{"both alone": {alone, alone}, "first alone": {alone, redis()}, "second alone": {redis(), alone}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := "--data-dir=" + t.TempDir()
			first := openServer(t, dir, shapes[0])

			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			defer cancel()
			var output strings.Builder
			assert.Equal(t, 1, cli.Run(ctx, "", []string{dir, shapes[1], "--listen=127.0.0.1:0"}, &output, &output))
			assert.Contains(t, output.String(), "data-dir: another server is running")

			code, text := run(t, "check", dir, shapes[0])
			assert.Zero(t, code, text)
			require.NoError(t, first.Close())
			require.NoError(t, openServer(t, dir, shapes[0]).Close())
		})
	}
}
