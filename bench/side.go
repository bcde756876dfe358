package main

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/procfs"

	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/testserver"
)

// side is a server under load.
type side struct {
	name, addr              string
	process                 *testserver.Process
	pprofAddr               string
	adminToken, serverToken string
	crowd                   crowd
	ids                     []int64 // of each post
	stored                  func(context.Context) (views int64, err error)
	db                      *database.DB
	shop                    shop

	owed     atomic.Int64 // views that were seeded or acknowledged
	visitors atomic.Int64
	seeds    atomic.Uint64
	wrong    mistakes
}

// settle waits until SQL holds exactly the views and orders owed, so that no flush runs
// into the other side's window.
func (s *side) settle(ctx context.Context, patience time.Duration) error {
	return retry(ctx, patience, func() error {
		stored, err := s.stored(ctx)
		if owed := s.owed.Load(); err == nil && stored != owed {
			return fmt.Errorf("%s holds %d views in SQL, but should hold %d", s.name, stored, owed)
		}
		return cmp.Or(err, s.shop.check(ctx))
	})
}

// resident is a process's memory, in bytes.
type resident struct {
	now, peak uint64
	program   uint64 // the part of now that is the program's file
}

func (s *side) memory() (resident, error) {
	process, err := procfs.NewProc(s.process.PID())
	if err != nil {
		return resident{}, err
	}
	status, err := process.NewStatus()
	return resident{status.VmRSS, status.VmHWM, status.RssFile}, err
}

// mistakes counts wrong answers and keeps the first.
type mistakes struct {
	mu    sync.Mutex
	count int
	first string
}

func (m *mistakes) note(status int, body []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.count++; m.count == 1 {
		m.first = fmt.Sprintf("%d %.300q", status, body)
	}
}

// take describes those noted since the last call, or returns nil.
func (m *mistakes) take() (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.count > 0 {
		err = fmt.Errorf("%d wrong answers, the first %s", m.count, m.first)
	}
	m.count = 0
	return err
}

// retry returns check's last error if it has not passed within patience.
func retry(ctx context.Context, patience time.Duration, check func() error) error {
	for deadline := time.Now().Add(patience); ; {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(500 * time.Millisecond):
		}
	}
}
