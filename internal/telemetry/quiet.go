package telemetry

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
)

const (
	quietWindow = time.Minute
	quietBurst  = 5
)

// QuietHandler lets the same warning or error through five times a minute, and at
// the minute's end says how many more it dropped. Records are the same if their
// level and message are, whatever their attributes.
func QuietHandler(next slog.Handler, clock clockwork.Clock) slog.Handler {
	if _, quiet := next.(quietHandler); quiet {
		return next
	}
	return quietHandler{next, &repeats{report: next, clock: clock, seen: map[logKind]int{}}}
}

type quietHandler struct {
	slog.Handler
	repeats *repeats
}

func (h quietHandler) Handle(ctx context.Context, record slog.Record) error {
	if record.Level >= slog.LevelWarn && h.repeats.count(logKind{record.Level, record.Message}) > quietBurst {
		return nil
	}
	return h.Handler.Handle(ctx, record)
}

func (h quietHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return quietHandler{h.Handler.WithAttrs(attrs), h.repeats}
}

func (h quietHandler) WithGroup(name string) slog.Handler {
	return quietHandler{h.Handler.WithGroup(name), h.repeats}
}

type logKind struct {
	level   slog.Level
	message string
}

// repeats counts each kind of record for a window from its first, and then forgets it.
type repeats struct {
	report slog.Handler
	clock  clockwork.Clock
	mu     sync.Mutex
	seen   map[logKind]int
}

func (r *repeats) count(kind logKind) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.seen[kind]++; r.seen[kind] == 1 {
		r.clock.AfterFunc(quietWindow, func() { r.endWindow(kind) })
	}
	return r.seen[kind]
}

func (r *repeats) endWindow(kind logKind) {
	r.mu.Lock()
	dropped := r.seen[kind] - quietBurst
	delete(r.seen, kind)
	r.mu.Unlock()
	if dropped > 0 {
		slog.New(r.report).Log(context.Background(), kind.level, "dropped repeats of a message", "message", kind.message, "dropped", dropped)
	}
}
