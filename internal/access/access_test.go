package access_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/internal/access/clientip"
	"github.com/viewrank/viewrank/internal/access/ratelimit"
	"github.com/viewrank/viewrank/server/config"
)

func TestALimitedProxyIsNamedInTheLog(t *testing.T) {
	t.Parallel()
	var logged strings.Builder
	clock, log := clockwork.NewFakeClock(), slog.New(slog.NewTextHandler(&logged, nil))
	tokens, err := auth.New(t.Context(), auth.Config{AdminToken: "the-admins-own-token"}, clock, log)
	require.NoError(t, err)
	proxies, err := clientip.Parse([]string{"private"})
	require.NoError(t, err)
	gate := &access.Gate{
		Auth: tokens, Proxies: proxies, Log: log,
		Limiter: ratelimit.New(ratelimit.Config{Limit: config.RateLimit{Count: 1, Window: time.Hour}, Clock: clock}),
	}
	twice := func(peer, forwarded string) {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		if request.RemoteAddr = peer + ":1234"; forwarded != "" {
			request.Header.Set("X-Forwarded-For", forwarded)
		}
		client, err := gate.Identify(request)
		require.NoError(t, err)
		require.NoError(t, gate.Charge(t.Context(), client, 1, nil))
		require.Empty(t, logged.String())
		require.Error(t, gate.Charge(t.Context(), client, 1, nil))
	}
	twice("203.0.113.1", "")
	twice("10.0.0.1", "203.0.113.2")
	twice("198.51.100.7", "203.0.113.3")
	assert.Regexp(t, `probably a proxy.*trusted-proxies.*address=198.51.100.7`, logged.String())
	assert.NotContains(t, logged.String(), "203.0.113")
}
