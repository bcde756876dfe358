package tenure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// LockFolder claims a SQLite folder for a server, until the result is closed or the process
// dies. Servers with Redis share it. It waits a moment for a server that is stopping.
func LockFolder(ctx context.Context, dir string, withRedis bool) (io.Closer, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "server.lock"))
	try := lock.TryLockContext
	if withRedis {
		try = lock.TryRLockContext
	}
	ctx, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	switch _, err := try(ctx, askEvery); {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("another server is running on %s; stop it, choose another folder, or give both the same redis-url", dir)
	case err != nil:
		return nil, err
	}
	return lock, nil
}
