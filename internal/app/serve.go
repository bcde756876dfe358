package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/viewrank/viewrank/internal/tenure"
	"github.com/viewrank/viewrank/scheduler"
)

// Together these fit in the 30 s that Kubernetes allows a pod to stop.
const (
	requestGrace = 5 * time.Second
	flushGrace   = 20 * time.Second
)

// Serve answers requests and runs the jobs until ctx ends, or Redis turns out to be another
// database's. It then stops in the order that loses nothing: requests, jobs, the queue, and a last flush.
func (a *App) Serve(ctx context.Context) error {
	watching, err := a.binlogJobs(ctx)
	if err != nil {
		return err
	}
	failed := make(chan error, 2)
	if a.Settings.MetricsListen != "" {
		private, _, err := a.listen(ctx, a.Settings.MetricsListen, a.MetricsHandler(), failed)
		if err != nil {
			return fmt.Errorf("metrics-listen: %w", err)
		}
		defer func() { _ = private.Close() }()
	}
	public, address, err := a.listen(ctx, a.Settings.Listen, a.Handler, failed)
	if err != nil {
		return fmt.Errorf("listen: %w", err)
	}
	a.greet(address)

	afterwards := context.WithoutCancel(ctx)
	jobsCtx, stopJobs := context.WithCancel(afterwards)
	var jobs sync.WaitGroup
	jobs.Go(func() { scheduler.New(a.Clock, a.Log, append(a.jobs(), watching...)...).Run(jobsCtx) })

	select {
	case <-ctx.Done():
	case err = <-failed:
	case <-a.hold.Refused():
		err = tenure.ErrCopy
	}
	a.Log.Info("stopping")
	a.end()
	requestsCtx, cancelRequests := context.WithTimeout(afterwards, requestGrace)
	defer cancelRequests()
	if public.Shutdown(requestsCtx) != nil {
		_ = public.Close()
	}
	a.api.Wait(requestsCtx)
	stopJobs()
	jobs.Wait()
	flushCtx, cancelFlush := context.WithTimeout(afterwards, flushGrace)
	defer cancelFlush()
	return errors.Join(err, a.Counter.Stop(flushCtx))
}

func (a *App) listen(ctx context.Context, address string, handler http.Handler, failed chan<- error) (*http.Server, net.Addr, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, nil, err
	}
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(a.Log.Handler(), slog.LevelWarn),
	}
	go func() { failed <- server.Serve(listener) }()
	return server, listener.Addr(), nil
}

func (a *App) greet(address net.Addr) {
	url := "http://" + address.String()
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		url = fmt.Sprintf("http://localhost:%d", tcp.Port)
	}
	a.Log.Info("serving", "dashboard", url+"/", "playground", url+"/playground", "api", url+"/graphql",
		"database", a.DB.Dialect, "redis", a.Redis != nil)
	if a.tokenPath != "" {
		a.Log.Info("edits need the admin token, sent as Authorization: Bearer", "file", a.tokenPath)
	}
}
