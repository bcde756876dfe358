package database

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync/atomic"
	"time"

	"github.com/viewrank/viewrank/ent"
)

const (
	probeEvery = time.Second
	// probeSize is more than the transaction of a view needs.
	probeSize = 256 << 10
)

// WriteFault returns why SQLite cannot write, or nil. It never waits. A fault begins with
// a write that fails, and ends within two seconds of the disk taking writes again.
func (db *DB) WriteFault() error {
	if db.disk == nil {
		return nil
	}
	if fault := db.disk.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}

// disk remembers that SQLite's disk is full or read-only.
type disk struct {
	probePath string
	fault     atomic.Pointer[error]
	closed    <-chan struct{}
	close     func()
}

func newDisk(path string, writer *ent.Client) *disk {
	life, end := context.WithCancel(context.Background())
	d := &disk{probePath: path + ".probe", closed: life.Done(), close: end}
	// The hook sees the changes that are made outside Update.
	writer.Use(func(next ent.Mutator) ent.Mutator {
		return ent.MutateFunc(func(ctx context.Context, m ent.Mutation) (ent.Value, error) {
			value, err := next.Mutate(ctx, m)
			d.note(err)
			return value, err
		})
	})
	return d
}

func (d *disk) note(err error) {
	if Unwritable(err) && d.fault.Swap(new(err)) == nil {
		go d.awaitRepair()
	}
}

// awaitRepair probes once writes have stopped failing, since a server that is not ready may be sent none.
func (d *disk) awaitRepair() {
	for {
		last := d.fault.Load()
		select {
		case <-d.closed:
			return
		case <-time.After(probeEvery):
		}
		if d.fault.Load() == last && d.probe() == nil && d.fault.CompareAndSwap(last, nil) {
			return
		}
	}
}

// probe writes a file of its own: a small change to the database may still fit in its log.
func (d *disk) probe() error {
	data := make([]byte, probeSize)
	_, _ = rand.Read(data) // never fails; zeros might take no room
	return errors.Join(os.WriteFile(d.probePath, data, 0o600), os.Remove(d.probePath))
}
