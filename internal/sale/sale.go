// Package sale runs flash sales: limited stock, one item per reader, first come first served.
//
// One script checks the window, the stock and the reader, and reserves an item, so losers
// cost SQL nothing. The same server stores all its waiting reservations in one transaction, and
// a second script confirms or frees them. Each server compares Redis with SQL once per flush
// interval, kept within 1 to 10 s. A sale's two keys expire about 16 minutes after its end, but
// never while a reservation waits. Without Redis, a shared read that locks nothing turns losers away.
//
// Invariants:
//
//   - SQL has the last word. Orders are made under the lock of the sale's row, numbered
//     from 1 to at most its stock, and never changed. A claim is [Claimed] only after that commit.
//   - Redis only turns the crowd away. It mirrors a sale's first n orders, with no gap, and
//     holds a reservation for each claim that it let through. So loading is the same step as
//     confirming, and repeating it, racing it or feeding it an old read does no harm.
//   - A mirror that has lost a key or contradicts SQL is dropped and loaded again.
//   - Every claim has a random ticket, which its reservation and its order carry. So any call
//     to either store may be sent again, and one claim per order is told [Claimed].
//   - Every reservation has an entry in a stream, until SQL has accepted or refused it. The
//     server that made it stores it at once; a consumer group stores what is left.
//   - No server remembers a sale between requests, so none can be out of date.
package sale

import (
	"time"

	"github.com/viewrank/viewrank/internal/paging"
	"github.com/viewrank/viewrank/internal/problem"
)

// Sale is the terms of a sale. Values are shared: do not change them.
type Sale struct {
	ID       int64
	Title    string
	PostID   *int64
	Stock    int
	StartsAt *time.Time
	EndsAt   *time.Time
	// Closed says that the admin has ended it, which holds even on a server whose clock is behind.
	Closed bool
}

// endedBy reports whether the sale's end is not after t.
func (s *Sale) endedBy(t time.Time) bool { return s.EndsAt != nil && !t.Before(*s.EndsAt) }

func (s *Sale) startedBy(t time.Time) bool { return s.StartsAt == nil || !t.Before(*s.StartsAt) }

func (s *Sale) over(now time.Time) bool { return s.Closed || s.endedBy(now) }

// Order is a reader's item. Until SQL has it, it is only a claim or a reservation.
type Order struct {
	Subject   string
	ClaimedAt time.Time
	Confirmed bool

	ticket int64 // 0 in a request that only looks
	place  int   // among the sale's orders, from 1; known only in what SQL returns
}

// Cursor returns the value of "after" that continues the list behind this order.
func (o *Order) Cursor() string { return paging.Cursor(int64(o.place)) }

// Standing is a sale as one caller sees it.
type Standing struct {
	*Sale
	Remaining int
	MyOrder   *Order
}

// Status is the answer to a claim.
type Status string

// The answers to a claim.
const (
	Claimed        Status = "CLAIMED"
	Pending        Status = "PENDING"
	AlreadyClaimed Status = "ALREADY_CLAIMED"
	SoldOut        Status = "SOLD_OUT"
	NotStarted     Status = "NOT_STARTED"
	Ended          Status = "ENDED"
)

// refusal says why a reader without an order can have no item now, or returns "".
func (s Standing) refusal(now time.Time) Status {
	switch {
	case s.over(now):
		return Ended
	case !s.startedBy(now):
		return NotStarted
	case s.Remaining == 0:
		return SoldOut
	}
	return ""
}

// state is a store's answer to a batch of requests about one sale.
type state struct {
	sale      *Sale
	remaining int
	held      []*Order // by the reader of each request, or nil
}

func notFound(id int64) error { return problem.New(problem.NotFound, "there is no sale %d", id) }

// storedTime is t as both stores give it back.
func storedTime(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }
