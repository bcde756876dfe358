package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// ListenAndServe serves on the addresses in the settings until ctx ends, or Redis turns
// out to be another database's. It then closes the Server, as it does if it cannot listen.
func (s *Server) ListenAndServe(ctx context.Context) (err error) {
	defer func() { err = errors.Join(err, s.Close()) }()
	failed := make(chan error, 2)
	if address := s.site.Settings.MetricsListen; address != "" {
		private, _, err := s.listen(ctx, address, s.MetricsHandler(), failed)
		if err != nil {
			return fmt.Errorf("metrics-listen: %w", err)
		}
		defer func() {
			_ = s.Close() // first, so that the last flush can be watched; its error is kept
			_ = private.Close()
		}()
	}
	public, address, err := s.listen(ctx, s.site.Settings.Listen, s, failed)
	if err != nil {
		return fmt.Errorf("listen: %w", err)
	}
	s.greet(address)

	select {
	case <-ctx.Done():
	case <-s.life.Done():
	case <-s.site.Hold.Refused():
	case err = <-failed:
	}
	s.site.Log.Info("stopping")
	grace, cancel := context.WithDeadline(context.WithoutCancel(ctx), s.endLife())
	defer cancel()
	if public.Shutdown(grace) != nil {
		_ = public.Close()
	}
	return err
}

func (s *Server) listen(ctx context.Context, address string, handler http.Handler, failed chan<- error) (*http.Server, net.Addr, error) {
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
		ErrorLog:          slog.NewLogLogger(s.site.Log.Handler(), slog.LevelWarn),
	}
	go func() { failed <- server.Serve(listener) }()
	return server, listener.Addr(), nil
}

func (s *Server) greet(address net.Addr) {
	url := "http://" + address.String()
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		url = fmt.Sprintf("http://localhost:%d", tcp.Port)
	}
	s.site.Log.Info("serving", "dashboard", url+"/", "playground", url+"/playground", "api", url+"/graphql",
		"database", s.site.DB.Dialect, "redis", s.site.Redis != nil)
	if s.tokenPath != "" {
		s.site.Log.Info("edits need the admin token, sent as Authorization: Bearer", "file", s.tokenPath)
	}
}
