package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// profile saves a CPU profile from a window of its own, as profiling slows the server, and then a heap profile.
func (b *bench) profile(ctx context.Context, ours *side, s scenario) error {
	if _, err := ours.load(ctx, s.workload, b.connections, b.warmUp); err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() error {
		_, err := ours.load(ctx, s.workload, b.connections, b.window)
		return err
	})
	group.Go(func() error {
		url := fmt.Sprintf("http://%s/debug/pprof/profile?seconds=%.0f", ours.pprofAddr, math.Ceil(b.window.Seconds()))
		return download(ctx, url, filepath.Join(b.profiles, s.name+".pprof"))
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if err := download(ctx, "http://"+ours.pprofAddr+"/debug/pprof/heap", filepath.Join(b.profiles, s.name+".heap")); err != nil {
		return err
	}
	return ours.settle(ctx, b.patience())
}

func download(ctx context.Context, url, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", url, response.Status)
	}
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
