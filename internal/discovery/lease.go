package discovery

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	entdiscovery "github.com/viewrank/viewrank/ent/discovery"
	"github.com/viewrank/viewrank/internal/storage/database"
)

// The holder beats every beatEvery, and stops fetching leaseLife after its last beat. Another takes over
// after takeOver without one, which also outlasts the holder's last request. No two clocks are compared.
const beatEvery, leaseLife, takeOver = 3 * time.Second, 8 * time.Second, 20 * time.Second

// lease makes one server the one that fetches.
type lease struct {
	db    *database.DB
	clock clockwork.Clock
	self  int64

	renewed atomic.Pointer[time.Time] // nil unless it was the holder at its last look

	seenBeat int64
	seenAt   time.Time
}

func (l *lease) held() bool {
	at := l.renewed.Load()
	return at != nil && l.clock.Since(*at) < leaseLife
}

// renew reports whether this server has just become the holder.
func (l *lease) renew(ctx context.Context) (taken bool, err error) {
	now, last := l.clock.Now(), l.renewed.Load()
	if last != nil && now.Sub(*last) < beatEvery {
		return false, nil
	}
	row, err := l.db.Read.Discovery.Get(ctx, 1)
	if err != nil {
		return false, err
	}
	if row.Beat != l.seenBeat || l.seenAt.IsZero() {
		l.seenBeat, l.seenAt = row.Beat, now
	}
	if row.Holder != 0 && row.Holder != l.self && now.Sub(l.seenAt) < takeOver {
		l.renewed.Store(nil)
		return false, nil
	}
	won, err := l.db.Write.Discovery.Update().Where(entdiscovery.Beat(row.Beat)).SetHolder(l.self).AddBeat(1).Save(ctx)
	if won == 0 {
		return false, err
	}
	l.renewed.Store(&now)
	return row.Holder != l.self, nil
}

func (l *lease) release(ctx context.Context) error {
	l.renewed.Store(nil)
	return l.db.Write.Discovery.Update().Where(entdiscovery.Holder(l.self)).SetHolder(0).Exec(ctx)
}
