package ranking

import (
	"context"
	"errors"
)

// writers is a Service's recorders. The first takes all views until it has a whole call of
// them in hand. With a Buffer there is a second, which keeps it busy between the first's calls.
type writers []*recorder

// pick returns the recorder for new views. While any holds views that is the first, so one queue bounds them.
func (w writers) pick() *recorder {
	first, last := w[0], w[len(w)-1]
	if waiting := first.waiting.Load(); waiting >= callSize && last.waiting.Load() < waiting && w.held() == 0 {
		return last
	}
	return first
}

func (w writers) held() (views int64) {
	for _, r := range w {
		views += r.held.Load()
	}
	return views
}

func (w writers) drain(ctx context.Context) (err error) {
	for _, r := range w {
		err = errors.Join(err, r.drain(ctx))
	}
	return err
}
