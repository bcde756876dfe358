package ranking

import (
	"errors"
	"fmt"
)

// Errors that a Store or a Buffer returns.
var (
	// ErrNotApplied wraps a failure after which the call is certainly not applied.
	ErrNotApplied = errors.New("not applied")
	// ErrOutOfTurn refuses a call, a batch or a snapshot that does not follow from what its receiver holds.
	ErrOutOfTurn = errors.New("out of turn")
	// ErrClosed is a Buffer's refusal of work that does not match its state: it
	// is empty, damaged, rolled back, still loading, or in another epoch.
	ErrClosed = fmt.Errorf("%w: the buffer is being rebuilt", ErrNotApplied)
	// ErrGone refuses a correction of a post that has just been deleted or merged.
	ErrGone = errors.New("the post is gone")
	// ErrOtherSite means that the Buffer belongs to a site with another Store.
	ErrOtherSite = errors.New("the buffer belongs to a site with another database")
)

// Errors with which a Service refuses views.
var (
	ErrStopped   = errors.New("the server is stopping")
	ErrQueueFull = errors.New("views cannot be stored right now, and the queue is full")
)

// ErrNotFlushed refuses a correction, which must take in the views that the Buffer holds.
var ErrNotFlushed = errors.New("the buffered views cannot be stored right now, so nothing was changed")

// StaleError refuses views that were checked against an older catalog than Version.
type StaleError struct{ Version int64 }

func (e *StaleError) Error() string { return fmt.Sprintf("the catalog is at version %d", e.Version) }

// UnsupportedError refuses a feature whose interface the Store lacks.
type UnsupportedError struct{ Feature, Interface string }

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("%s needs a store that implements %s, and this site's does not", e.Feature, e.Interface)
}
