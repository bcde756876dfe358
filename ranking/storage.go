package ranking

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"
)

// Store is the truth: everything in a Buffer can be rebuilt from it.
type Store interface {
	Sink
	Boards
	Ledger
	Parking
	Archive
	Remover
}

// Buffer takes views in place of the Store, and holds the current boards.
type Buffer interface {
	Sink
	Boards
	Batches
	Epochs
	Loader
	// Announce tells every reader that the catalog has reached version.
	Announce(ctx context.Context, version int64) error
	// Remove takes deleted posts off the boards that hold today.
	Remove(ctx context.Context, today Day, posts []int64) error
}

// Errors of a Sink or of Boards.
var (
	// ErrNotApplied wraps a failure after which the call is certainly not applied.
	ErrNotApplied = errors.New("not applied")
	// ErrClosed is a Buffer's refusal of work that does not match its state: it
	// is empty, damaged, rolled back, still loading, or in another epoch.
	ErrClosed = fmt.Errorf("%w: the buffer is being rebuilt", ErrNotApplied)
)

// StaleError refuses views that were checked against an older catalog than Version.
type StaleError struct{ Version int64 }

func (e *StaleError) Error() string { return fmt.Sprintf("the catalog is at version %d", e.Version) }

// AnyCatalog is the catalog version of a view that needs no further check.
const AnyCatalog = math.MaxInt32 << 21

// View is one reading of a post.
type View struct {
	Post  int64  `json:"post"`
	Visit uint64 `json:"visit"` // a keyed hash of the post and its reader
	At    int64  `json:"at"`    // Unix milliseconds
}

// Call is views of one day, applied together or not at all. Its JSON form is stored.
type Call struct {
	Writer  int64  `json:"writer"`
	Seq     int64  `json:"seq"`     // rises with each call of the writer
	Epoch   int64  `json:"epoch"`   // a Buffer in another epoch refuses the call
	Batch   int64  `json:"batch"`   // so does one that has not sealed this batch
	Catalog int64  `json:"catalog"` // a later catalog refuses it with a StaleError
	Resent  bool   `json:"resent"`  // an earlier attempt went unanswered; Catalog is then not checked
	Day     Day    `json:"day"`
	Views   []View `json:"views"`
}

// Receipt is the answer to a Call.
type Receipt struct {
	Counted []bool          // per view; false is a duplicate
	Totals  map[int64]int64 // per post, after the call
}

// Sink counts views.
type Sink interface {
	// Apply counts each view whose visit was not counted within the duplicate
	// window before it. A writer's latest call may be sent again: that changes
	// nothing and returns the first verdicts. Unless the error is a StaleError or
	// wraps ErrNotApplied, the call may have been applied.
	Apply(ctx context.Context, call *Call) (Receipt, error)
}

// Entry is a post's place on a board. Most views come first, then the higher id.
type Entry struct {
	Post  int64
	Views int64
	Rank  int // from 1; 0 where the post has no views there
}

// Scores is the views of some posts on one board.
type Scores struct {
	Views   []int64 // in the order asked
	Catalog int64   // the catalog's version, read no earlier than the request for them
}

// Window is a part of a board.
type Window struct {
	Entries []Entry
	// Totals holds the posts' counts where they could be read in the same step, and
	// is otherwise nil. Catalog is then the catalog's version.
	Totals  map[int64]int64
	Catalog int64
}

// Boards reads stored boards as they are, drafts and deleted posts included. A
// Buffer returns ErrClosed for a board that it does not hold whole.
type Boards interface {
	Scores(ctx context.Context, board Board, posts []int64) (Scores, error)
	// Range returns up to limit entries that have views, after the first offset.
	Range(ctx context.Context, board Board, offset, limit int) (Window, error)
	// Places returns one entry per post, in the order asked.
	Places(ctx context.Context, board Board, posts []int64) ([]Entry, error)
}

// Amount is a post's views on one day.
type Amount struct {
	Post  int64
	Day   Day
	Views int64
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
	Catalog int64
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

// ErrOutOfTurn refuses a batch or a snapshot that does not follow from what its receiver holds.
var ErrOutOfTurn = errors.New("out of turn")

// Ledger is the Store's side of flushing and loading.
type Ledger interface {
	Position(ctx context.Context) (Position, error)
	// Commit stores the next batch of the Store's epoch, less any posts that no
	// longer exist. It does nothing for the batch it stored last, and returns
	// ErrOutOfTurn for any other.
	Commit(ctx context.Context, batch *Batch) error
	// Fold does the work that Apply and Commit have put off. It changes no answer, and makes reads quicker.
	Fold(ctx context.Context) error
	// Adopt moves the Store to a new epoch, if it is still in the epoch from.
	Adopt(ctx context.Context, from, to int64) error
	// Snapshot reads up to limit posts with ids above after, in id order.
	Snapshot(ctx context.Context, today Day, after int64, limit int) (*Snapshot, error)
	// LatestDay returns the last day that has views, or 0.
	LatestDay(ctx context.Context) (Day, error)
	// RaiseVersion makes every Buffer load its boards again.
	RaiseVersion(ctx context.Context) error
	// Audit compares each stored board with the per-day rows that it sums.
	Audit(ctx context.Context) ([]Difference, error)
}

// Difference is a score that is not what the stored views make it.
type Difference struct {
	Post      int64 // 0 for the whole site
	Board     Board
	Buffered  bool // the wrong score is in the Buffer, not the Store
	Got, Want int64
}

// Parking keeps the unanswered calls of servers that have stopped.
type Parking interface {
	// Park is safe to repeat.
	Park(ctx context.Context, call *Call) error
	Parked(ctx context.Context) ([]*Call, error)
	Unpark(ctx context.Context, call *Call) error
}

// Selection is a board that may have to be summed: any days, and any one tag.
type Selection struct {
	Span Span  // AllTime's span includes undated views
	Tag  int64 // 0 for every post
}

// Trend is a post's decaying score.
type Trend struct {
	Post  int64
	Score float64
}

// Archive answers what only the Store can.
type Archive interface {
	// Top returns up to limit entries that have views, drafts included.
	Top(ctx context.Context, selection Selection, limit int) ([]Entry, error)
	// Trending returns the published posts with the highest scores at now.
	Trending(ctx context.Context, now time.Time, tag int64, limit int) ([]Trend, error)
	// History returns, for each post, one number per day of the span.
	History(ctx context.Context, posts []int64, span Span) ([][]int64, error)
	SiteHistory(ctx context.Context, span Span) ([]int64, error)
}

// Remover drops all that the Store holds of deleted posts' views.
type Remover interface {
	Remove(ctx context.Context, posts []int64) error
}

// Batches is the Buffer's side of flushing.
type Batches interface {
	// Seal returns the sealed batch, making one of the open views if there is
	// none. It returns nil if nothing is buffered.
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

// ErrOtherSite means that the Buffer belongs to a site with another Store.
var ErrOtherSite = errors.New("the buffer belongs to a site with another database")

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
	// LoadRows sets each score to the snapshot's plus the buffered views that
	// the snapshot lacks. It returns ErrOutOfTurn if a batch newer than the
	// snapshot is already released, and ErrClosed if the load cannot go on.
	LoadRows(ctx context.Context, load Load, snapshot *Snapshot) error
	// FinishLoad completes the boards, if all rows up to the post last are in.
	// With ahead, the Store holds later days, and tomorrow needs a load of its own.
	FinishLoad(ctx context.Context, load Load, last int64, ahead bool) error
	// Compare returns the scores that LoadRows would change, and changes nothing.
	Compare(ctx context.Context, snapshot *Snapshot) ([]Difference, error)
}

// Catalog knows which posts are public.
type Catalog interface {
	Published(post int64) bool
	// Hidden returns the drafts and the posts deleted lately. The slice is shared.
	Hidden() []int64
	// Reconcile makes each of the posts either published or hidden.
	Reconcile(ctx context.Context, posts []int64) error
	// Listing changes when the posts under any tag may have changed.
	Listing() int64
}

// Locker saves servers from doing the same work at once.
type Locker interface {
	// Try runs fn unless another holder has the lock.
	Try(ctx context.Context, name string, fn func(context.Context) error) (ran bool, err error)
}
