package telemetry_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/testserver"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/viewrank/viewrank/internal/telemetry"
)

// setUp calls Setup with no OTEL_ variables but the given NAME=value pairs.
func setUp(t *testing.T, pairs ...string) (*telemetry.Tracing, error) {
	t.Helper()
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	return telemetry.Setup(t.Context(), "1.2.3", slog.New(slog.DiscardHandler))
}

// newCollector returns the variable that points at an OTLP collector, and the bodies that it receives.
func newCollector(t *testing.T) (string, <-chan []byte) {
	t.Helper()
	bodies := make(chan []byte, 10)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		assert.Equal(t, "/v1/traces", r.URL.Path)
		bodies <- body
	}))
	t.Cleanup(server.Close)
	return "OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL, bodies
}

func TestTracingIsOffUnlessAskedFor(t *testing.T) {
	endpoint, _ := newCollector(t)
	for _, pairs := range [][]string{
		{"OTEL_SERVICE_NAME=views"},
		{endpoint, "OTEL_SDK_DISABLED=true"},
		{endpoint, "OTEL_TRACES_EXPORTER=none"},
	} {
		tracing, err := setUp(t, pairs...)
		require.NoError(t, err)
		require.False(t, tracing.Enabled(), pairs)
		mux := http.NewServeMux()
		require.Same(t, mux, tracing.Middleware(mux))
		require.NoError(t, tracing.Shutdown(t.Context()))
	}
}

func TestUnsupportedSettingsAreNamed(t *testing.T) {
	endpoint, _ := newCollector(t)
	_, err := setUp(t, "OTEL_TRACES_EXPORTER=zipkin")
	require.ErrorContains(t, err, "OTEL_TRACES_EXPORTER")
	_, err = setUp(t, endpoint, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc")
	require.ErrorContains(t, err, "OTEL_EXPORTER_OTLP_PROTOCOL")
}

func TestSpansReachTheCollectorWithoutTheReadersData(t *testing.T) {
	const traceID = "0af7651916cd43dd8448eb211c80319c"
	endpoint, bodies := newCollector(t)
	tracing, err := setUp(t, endpoint, "OTEL_SERVICE_NAME=views")
	require.NoError(t, err)

	client := redis.NewClient(&redis.Options{Addr: miniredis.RunT(t).Addr()})
	defer client.Close()
	tracing.TraceRedis(client)
	require.NoError(t, client.Ping(t.Context()).Err())
	server := testserver.New()
	server.AddTransport(transport.GET{})
	tracing.TraceGraphQL(server)
	server.AroundResponses(func(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
		client.Get(ctx, "private")
		client.Do(ctx, "nosuch", "private")
		return next(ctx)
	})

	query := url.Values{"query": {"query Top { private: name }"}, "variables": {`{"v":"private"}`}}
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/graphql%ff?"+query.Encode(), nil)
	request.Header.Set("User-Agent", "private")
	request.Header.Set("Traceparent", "00-"+traceID+"-b7ad6b7169203331-01")
	tracing.Middleware(server).ServeHTTP(httptest.NewRecorder(), request)
	require.Error(t, tracing.Job("flush", func(context.Context) error { return errors.New("SQL is down") })(t.Context()))
	require.NoError(t, tracing.Shutdown(t.Context()))

	require.Len(t, bodies, 1)
	body := <-bodies
	require.NotContains(t, string(body), "private")
	require.NotContains(t, string(body), "192.0.2.1")
	var export collectorpb.ExportTraceServiceRequest
	require.NoError(t, proto.Unmarshal(body, &export))
	require.Contains(t, export.GetResourceSpans()[0].GetResource().String(), `"views"`)

	spans := export.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans()
	require.Equal(t, []string{
		"query Top > GET: ",
		"query Top > NOSUCH: ERR",
		"GET > query Top: ",
		" > GET: ",
		" > job flush: SQL is down",
	}, outline(spans))
	require.Equal(t, traceID, fmt.Sprintf("%x", spans[0].GetTraceId()))
}

// outline describes each span as "parent > name: error".
func outline(spans []*tracepb.Span) (lines []string) {
	names := map[string]string{}
	for _, span := range spans {
		names[string(span.GetSpanId())] = span.GetName()
	}
	for _, span := range spans {
		lines = append(lines, names[string(span.GetParentSpanId())]+" > "+span.GetName()+": "+span.GetStatus().GetMessage())
	}
	return lines
}
