package ranking

import (
	"context"
	"math"
	"time"

	"github.com/jonboulle/clockwork"
)

// Store keeps the views, and is safe for concurrent use. A method that waits returns when its context ends.
//
// These eight methods are all that it must have.
// [Historian], [Trender], [Corrector], [Importer], [Auditor], [Sweeper], [Folder] and [Ledger] each add one feature.
type Store interface {
	Sink
	Boards
	// Top returns up to limit entries that have views, in [Order] and with drafts included.
	Top(ctx context.Context, selection Selection, limit int) ([]Entry, error)
	// Add stores views that were counted elsewhere, with no check for duplicates. For trending they
	// were read at the given time, or at the end of their day if that is earlier.
	Add(ctx context.Context, amounts []Amount, at time.Time) error
	// Remove drops all views of deleted posts. It is safe to repeat.
	Remove(ctx context.Context, posts []int64) error
	// Announce raises the store's copy of the [Catalog]'s version, and never lowers it.
	// That copy starts at 0, and is how other servers learn of an edit.
	Announce(ctx context.Context, version int64) error
}

// StoreConfig is what a Store or a Buffer is told of its site.
type StoreConfig struct {
	Zone         *time.Location // in which days are cut
	DedupeWindow time.Duration  // a visit counts once in this time; 0 counts every view
	HalfLife     time.Duration  // of a view's weight in trending
	Catalog      Catalog        // tells which posts a Filter keeps
	Clock        clockwork.Clock
}

// Sink counts views.
type Sink interface {
	// Apply counts each view whose visit was not counted within the duplicate window before it.
	// A writer's latest call may be sent again: that changes nothing and returns the first verdicts.
	// An earlier one gets [ErrOutOfTurn].
	//
	// Unless the error is a [StaleError] or wraps [ErrNotApplied], the call may have been applied.
	Apply(ctx context.Context, call *Call) (Receipt, error)
}

// View is one reading of a post.
type View struct {
	Post  int64  `json:"post"`
	Visit uint64 `json:"visit"` // a keyed hash of the post and its reader
	At    int64  `json:"at"`    // Unix milliseconds
}

// Call is one or more views of one day, applied together or not at all. Its JSON form is stored.
type Call struct {
	Writer int64 `json:"writer"` // names the sender, which has one call under way at a time
	Seq    int64 `json:"seq"`    // rises with each call of the writer, from 1
	// A Buffer refuses the call unless it is in this epoch and has sealed this batch. A Store ignores both.
	Epoch int64 `json:"epoch"`
	Batch int64 `json:"batch"`
	// Catalog is the version at which the posts were seen to be published. A Sink that knows of a later
	// one refuses a new call with a StaleError, unless it is Resent.
	Catalog int64  `json:"catalog"`
	Resent  bool   `json:"resent"` // an earlier attempt went unanswered
	Day     Day    `json:"day"`
	Views   []View `json:"views"`
}

// AnyCatalog is the catalog version of a view that needs no further check.
const AnyCatalog = math.MaxInt32 << 21

// Receipt is the answer to a Call. Its receiver may change it.
type Receipt struct {
	Counted []bool          // per view; false is a duplicate
	Totals  map[int64]int64 // the count of each of the call's posts, after it
	Site    int64           // the sum of all posts' counts, after it
}

// Amount is a post's views on one day.
type Amount struct {
	Post  int64
	Day   Day
	Views int64
}

// Boards reads calendar and all-time boards as they are, drafts and deleted posts included.
// Each answer holds every call that Apply has answered.
type Boards interface {
	// Scores returns the posts' views on a board. With no posts it still returns the catalog's version and the site's total.
	Scores(ctx context.Context, board Board, posts []int64) (Scores, error)
	// Range returns up to limit entries that have views, after the first offset.
	Range(ctx context.Context, board Board, offset, limit int) (Page, error)
	// Places returns one entry per post, in the order asked.
	Places(ctx context.Context, board Board, posts []int64) ([]Entry, error)
}

// Entry is a post's place on a board. Most views come first, then the higher id.
type Entry struct {
	Post  int64
	Views int64
	Rank  int // from 1; 0 where the post has no views there
}

// Scores is the views of some posts on one board. On the all-time board they are the posts' counts.
type Scores struct {
	Views   []int64 // in the order of the posts
	Catalog int64   // the catalog's version, read no earlier than the request for them
	Site    int64   // the sum of all posts' counts, which must not take longer with more posts. A Page may lack it.
}

// Page is a part of a board.
type Page struct {
	Entries []Entry
	// Counts is the entries' all-time views. Range may leave it empty, which costs the Service a call to Scores.
	Counts Scores
}

// Selection is a board that may have to be summed: any days, and any of the posts.
type Selection struct {
	Span   Span // AllTime's span includes undated views
	Filter Filter
}
