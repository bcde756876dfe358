package post

import (
	"slices"
	"time"

	"github.com/viewrank/viewrank/ent"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/internal/problem"
)

// Status says who may see a post. Redis holds its number, so add new ones last.
type Status uint8

// The statuses.
const (
	Draft Status = iota
	Published
	Scheduled // a draft until its PublishedAt
	Unlisted  // counted, but on no board and in no public list
)

var storedStatuses = []entpost.Status{
	Draft: entpost.StatusDRAFT, Published: entpost.StatusPUBLISHED, Scheduled: entpost.StatusSCHEDULED, Unlisted: entpost.StatusUNLISTED,
}

// StatusNamed returns the status that SQL and the API call name. Any other name is a draft.
func StatusNamed(name string) Status {
	return Status(max(0, slices.Index(storedStatuses, entpost.Status(name)))) //nolint:gosec // There are only a few.
}

func (s Status) String() string { return string(s.stored()) }

func (s Status) private() bool { return s == Draft || s == Scheduled }

func (s Status) stored() entpost.Status { return storedStatuses[s] }

// setStatus gives row the status and the publishedAt that the input leaves it with.
func setStatus(row *ent.Post, in *Input, now time.Time) error {
	was, at := StatusNamed(string(row.Status)), in.PublishedAt.or(row.PublishedAt)
	status, toCome := *in.Status.or(&was), at != nil && at.After(now)
	if status == Scheduled && in.Status.Given && in.PublishedAt.Value == nil && !toCome {
		return problem.Invalid("publishedAt", "is required with the status SCHEDULED")
	}
	switch {
	case status == Draft, status == Unlisted:
	case status == Published && (in.WasPublic || was == Published && sameTime(at, row.PublishedAt)):
		// What readers can see is hidden only by an edit that asks for it.
	case toCome:
		status = Scheduled
	default:
		if status = Published; at == nil && was != Published {
			at = &now
		}
	}
	row.Status, row.PublishedAt = status.stored(), at
	return nil
}
