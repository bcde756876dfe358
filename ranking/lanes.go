package ranking

import (
	"context"
	"errors"
)

// lanes is a Service's recorders, each a writer of its own. The first takes all views until
// it has a whole call of them in hand. A second then keeps a Buffer busy between the first's calls.
type lanes []*recorder

// pick returns the recorder for new views. While any holds views that is the first, so one queue bounds them.
func (l lanes) pick() *recorder {
	first, last := l[0], l[len(l)-1]
	if waiting := first.waiting.Load(); waiting >= callSize && last.waiting.Load() < waiting && l.held() == 0 {
		return last
	}
	return first
}

func (l lanes) held() (views int64) {
	for _, r := range l {
		views += r.held.Load()
	}
	return views
}

func (l lanes) drain(ctx context.Context) (err error) {
	for _, r := range l {
		err = errors.Join(err, r.drain(ctx))
	}
	return err
}
