package ranking

import "context"

// Buffer takes views in place of a Store that is a [Ledger], and holds the current boards. It may lose
// its contents at any time, as long as its State then says so. It answers ErrClosed for a board that it does not hold whole.
type Buffer interface {
	Sink
	Boards
	Batches
	Epochs
	Loader
	// Announce is as for a [Store].
	Announce(ctx context.Context, version int64) error
}

// Batches is the Buffer's side of flushing.
type Batches interface {
	// Seal sets the buffered views aside as the next batch, and returns it. While an earlier
	// batch is not released it returns that one instead, and nil if nothing is buffered.
	Seal(ctx context.Context, epoch int64) (*Batch, error)
	// Release drops the sealed batch, if it is still the one with this mark.
	Release(ctx context.Context, mark Mark) error
}

// State is what a Buffer holds.
type State struct {
	Mark          // the last batch sealed; a zero epoch means an empty Buffer
	Sealed  bool  // that batch is not yet released
	Damaged bool  // buffered views have vanished
	Fresh   bool  // no load has begun in this epoch
	Base    int64 // the Store's epoch when this one began
	Catalog int64

	Whole   bool  // every board of the day asked about is complete
	Version int64 // the Store's version when the boards were loaded; -1 during a load

	Backlog int // pairs of post and day that wait for a flush
}

// Epochs lets a Buffer start over.
type Epochs interface {
	State(ctx context.Context, today Day) (State, error)
	// Reset empties the Buffer and starts a new epoch on base, unless the Buffer
	// has left the epoch from.
	Reset(ctx context.Context, today Day, from, base int64) error
}

// Load is one pass over all posts that sets their scores on the boards of Today.
type Load struct {
	Token   string // a later load takes over from an earlier one
	Epoch   int64
	Version int64
	Today   Day
}

// Loader fills a Buffer's boards in place, while views go on arriving.
type Loader interface {
	BeginLoad(ctx context.Context, load Load) error
	// LoadRows sets each score, and the site's total, to the snapshot's plus the buffered views that
	// the snapshot lacks. It returns ErrOutOfTurn if a newer batch is already released or a snapshot
	// of a later version is in, and ErrClosed if the load cannot go on.
	LoadRows(ctx context.Context, load Load, snapshot *Snapshot) error
	// Amend is LoadRows outside any load, for a few posts in any order.
	Amend(ctx context.Context, snapshot *Snapshot) error
	// FinishLoad completes the boards, if all rows up to the post last are in.
	// With ahead, the Store holds later days, and tomorrow needs a load of its own.
	FinishLoad(ctx context.Context, load Load, last int64, ahead bool) error
	// Compare returns the scores that LoadRows would change, and changes nothing.
	Compare(ctx context.Context, snapshot *Snapshot) ([]Difference, error)
}

// Locker saves servers from doing the same work at once.
type Locker interface {
	// Try runs fn unless another holder has the lock.
	Try(ctx context.Context, name string, fn func(context.Context) error) (ran bool, err error)
}
