package main

import (
	"context"
	"fmt"
	"runtime"

	"github.com/prometheus/procfs"
)

// describeMachine names the hardware and versions that the figures depend on.
func (b *bench) describeMachine(ctx context.Context) (string, error) {
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return "", err
	}
	cpus, err := fs.CPUInfo()
	if err != nil {
		return "", err
	}
	var mysql string
	if err := b.mysql.Root().QueryRowContext(ctx, "SELECT VERSION()").Scan(&mysql); err != nil {
		return "", err
	}
	info := b.redis.Client().InfoMap(ctx, "server")
	return fmt.Sprintf("%d cores (%s, %s) shared by the load, the servers, MySQL %s and Redis %s; %s",
		runtime.NumCPU(), runtime.GOARCH, cpus[0].ModelName, mysql, info.Item("Server", "redis_version"), runtime.Version()), info.Err()
}
