// Package telemetry exports traces and keeps the log from flooding.
//
// Invariants:
//   - While tracing is off, nothing is wrapped and nothing runs.
//   - Spans of requests hold no client address, user agent, query text, variable
//     or Redis argument.
package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// Tracing adds spans to the parts that it is given. The zero value is off, and leaves them as they are.
type Tracing struct {
	provider trace.TracerProvider
	tracer   trace.Tracer
}

// Setup reads the standard OTEL_ variables. Tracing is on if they give an OTLP endpoint
// or choose the otlp exporter; spans then go out over HTTP, and failures to log.
func Setup(ctx context.Context, version string, log *slog.Logger) (*Tracing, error) {
	on, err := wanted()
	if err != nil {
		return nil, err
	}
	if !on {
		return &Tracing{}, nil
	}
	service, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "viewrank"), attribute.String("service.version", version)),
		resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, fmt.Errorf("start the OTLP exporter: %w", err)
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("tracing failed", "error", err) }))
	return New(sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))), nil
}

// New returns the Tracing that gives its spans to provider. It is off for nil.
func New(provider trace.TracerProvider) *Tracing {
	if provider == nil {
		return &Tracing{}
	}
	return &Tracing{provider: provider, tracer: provider.Tracer("github.com/viewrank/viewrank")}
}

// Provider returns where spans go, or nil.
func (t *Tracing) Provider() trace.TracerProvider { return t.provider }

func wanted() (bool, error) {
	exporter := os.Getenv("OTEL_TRACES_EXPORTER")
	switch {
	case strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true"), exporter == "none", exporter == "" && otlpSetting("ENDPOINT") == "":
		return false, nil
	case exporter != "" && exporter != "otlp":
		return false, fmt.Errorf("OTEL_TRACES_EXPORTER is %q: use otlp or none", exporter)
	}
	if protocol := otlpSetting("PROTOCOL"); protocol != "" && protocol != "http/protobuf" {
		return false, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q: use http/protobuf", protocol)
	}
	return true, nil
}

func otlpSetting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

// Enabled reports whether spans are exported.
func (t *Tracing) Enabled() bool { return t.provider != nil }

// Job makes each run of a background job a trace.
func (t *Tracing) Job(name string, run func(context.Context) error) func(context.Context) error {
	if !t.Enabled() {
		return run
	}
	return func(ctx context.Context) error {
		ctx, span := t.tracer.Start(ctx, "job "+name)
		defer span.End()
		err := run(ctx)
		if err != nil {
			span.SetStatus(codes.Error, err.Error())
		}
		return err
	}
}

// Shutdown exports the spans that are still waiting.
func (t *Tracing) Shutdown(ctx context.Context) error {
	if exporting, ok := t.provider.(*sdktrace.TracerProvider); ok {
		return exporting.Shutdown(ctx)
	}
	return nil
}
