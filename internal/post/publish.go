package post

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/viewrank/viewrank/ent"
	entpost "github.com/viewrank/viewrank/ent/post"
)

// never is when the next post is due if none is scheduled.
const never = math.MaxInt64

const (
	// publishWait is how long after an attempt's start requests wait for it. It
	// is real time, so that a clock which stands still hangs nobody.
	publishWait    = 500 * time.Millisecond
	publishTimeout = 10 * time.Second
	publishRetry   = time.Second
)

// publisher holds the one attempt to publish that a server's requests share.
type publisher struct {
	mu      sync.Mutex
	waiting <-chan struct{}    // closed when the latest attempt ends, or has taken publishWait
	cancel  context.CancelFunc // of the attempt that is running, if any
	retryAt time.Time
	running sync.WaitGroup
}

// PublishDue publishes the scheduled posts whose time has come. If SQL is down or
// slow it returns without them, since the rest of a request may need no SQL.
func (s *Service) PublishDue(ctx context.Context) {
	// The first attempt may have begun before the post was due.
	for tries := 0; tries < 2 && s.catalog.hasDue(); tries++ {
		select {
		case <-s.attempt(ctx):
		case <-ctx.Done():
		}
	}
}

// attempt starts to publish unless that is under way or has just failed, and returns what to wait for.
func (s *Service) attempt(ctx context.Context) <-chan struct{} {
	p, clock := &s.publisher, s.catalog.clock
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cancel != nil || clock.Now().Before(p.retryAt) {
		return p.waiting
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), publishTimeout)
	waiting, release := context.WithTimeout(ctx, publishWait)
	p.waiting, p.cancel = waiting.Done(), cancel
	p.running.Go(func() {
		defer cancel()
		defer release()
		err := s.Sync(ctx)
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.cancel = nil; err != nil {
			p.retryAt = clock.Now().Add(publishRetry)
			s.log.Warn("a scheduled post stays hidden until SQL answers", "error", err)
		}
	})
	return p.waiting
}

func (p *publisher) close() {
	p.mu.Lock()
	if p.cancel != nil {
		p.cancel()
	}
	p.mu.Unlock()
	p.running.Wait()
}

// Sync applies the other servers' edits, and publishes what is due. Run it every flush interval.
func (s *Service) Sync(ctx context.Context) error {
	if err := s.catalog.Sync(ctx); err != nil || !s.catalog.hasDue() {
		return err
	}
	return s.edit(ctx, func(r *revision) error {
		// The times are compared here, as hasDue does: SQLite would compare their text.
		rows, err := r.tx.Post.Query().Where(scheduled).Select(entpost.FieldPublishedAt).All(ctx)
		if err != nil {
			return err
		}
		var due []int64
		for _, row := range rows {
			if !row.PublishedAt.After(r.now) {
				due = append(due, row.ID)
			}
		}
		return r.restate(ctx, due, Published, scheduled)
	})
}

var scheduled = entpost.And(entpost.StatusEQ(entpost.StatusSCHEDULED), entpost.PublishedAtNotNil())

// readDue returns the earliest instant at which a post is due, in Unix microseconds.
func readDue(ctx context.Context, tx *ent.Client) (int64, error) {
	first, err := tx.Post.Query().Where(scheduled).Order(entpost.ByPublishedAt()).Select(entpost.FieldPublishedAt).First(ctx)
	if err != nil {
		return never, ent.MaskNotFound(err)
	}
	return first.PublishedAt.UnixMicro(), nil
}
