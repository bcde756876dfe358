//go:build e2e

package clients

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/e2e/site"
)

// restarter returns a URL that restarts the server. It stays away until a client has tried to connect and failed.
func restarter(t *testing.T, server *site.Server) string {
	t.Helper()
	control := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		ctx := r.Context()
		assert.NoError(t, server.Stop(ctx))
		port, err := new(net.ListenConfig).Listen(ctx, "tcp", server.Addr())
		if !assert.NoError(t, err) {
			return
		}
		defer context.AfterFunc(ctx, func() { _ = port.Close() })()
		if attempt, err := port.Accept(); assert.NoError(t, err, "the client did not try again") {
			_, _ = port.Close(), attempt.Close()
			assert.NoError(t, server.Start(ctx))
		}
	}))
	t.Cleanup(control.Close)
	return control.URL
}
