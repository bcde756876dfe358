package ranking

import (
	"context"
	"time"
)

// Ledger is a Store that a [Buffer] can stand in front of. It records which batch it stored last,
// in the same transaction as the batch, so that a flush may be repeated at any step.
type Ledger interface {
	// Position returns what the Store holds.
	Position(ctx context.Context) (Position, error)
	// Commit stores the next batch of the Store's epoch. It does nothing for the batch it stored last, and
	// returns ErrOutOfTurn for any other. Views of a deleted or merged post are dropped or passed on, and raise the version.
	Commit(ctx context.Context, batch *Batch) error
	// Adopt moves the Store to batch 0 of a new epoch, if it is still in the epoch from.
	Adopt(ctx context.Context, from, to int64) error
	// Snapshot reads up to limit posts with ids above after, in id order. limit may be 0.
	Snapshot(ctx context.Context, today Day, after int64, limit int) (*Snapshot, error)
	// LatestDay returns the last day that has views, or 0.
	LatestDay(ctx context.Context) (Day, error)
	// RaiseVersion makes every Buffer load its boards again.
	RaiseVersion(ctx context.Context) error

	// Park keeps the call that a stopping server sent to the Buffer and got no answer to, so
	// that another server can send it again. It is safe to repeat.
	Park(ctx context.Context, call *Call) error
	// Parked returns the calls that are kept.
	Parked(ctx context.Context) ([]*Call, error)
	// Unpark drops one.
	Unpark(ctx context.Context, call *Call) error
}

// Mark names a batch. Numbers count from 1 in each epoch, and the random token
// tells apart two batches that got the same number through a rollback.
type Mark struct {
	Epoch int64
	Batch int64
	Token string
}

// Batch is the views that a Buffer has sealed for the Store.
type Batch struct {
	Mark
	At      time.Time // of its latest view
	Amounts []Amount
}

// Position says what the Store holds.
type Position struct {
	Mark          // the last batch stored
	Version int64 // rises when counts change by any way but a batch
	Total   int64 // the sum of all posts' counts
	Catalog int64 // the highest version that was announced
}

// Snapshot is the stored scores of a run of posts on the boards of one day.
type Snapshot struct {
	Position
	Today Day
	After int64 // the run holds the posts above this id
	Rows  []SnapshotRow
}

// SnapshotRow is one post of a Snapshot.
type SnapshotRow struct {
	Post  int64
	Views [Calendar + 1]int64 // by period
}
