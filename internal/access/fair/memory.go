package fair

import (
	"context"
	"io"

	"github.com/viewrank/viewrank/internal/problem"
)

const (
	// budget is the bytes of all large requests and answers in flight. An address may take half of what
	// the others leave, which is enough for the largest answer on a quiet server.
	budget = 64 << 20
	// FreeBytes is what a tab holds without drawing on the budget, so a small answer is never refused.
	FreeBytes = 64 << 10
)

var errNoMemory = problem.New(problem.Unavailable, "too many large requests and answers are on their way; ask for less, or try again")

// Hold counts more bytes as the work's own until its Tab is closed, unless the budget lacks them.
func Hold(ctx context.Context, bytes int) error {
	t := From(ctx)
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.refuse(t.resize(t.held + bytes))
}

// Keep replaces all that the tab holds with a finished answer, unless the budget lacks room for it.
func (t *Tab) Keep(bytes int) error {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.refuse(t.resize(bytes))
}

// resize needs t.mu.
func (t *Tab) resize(held int) error {
	if more := max(held, FreeBytes) - max(t.held, FreeBytes); more != 0 {
		if t.drawing == nil {
			t.drawing, _ = t.arbiter.use(t.address)
		}
		if !t.arbiter.draw(t.drawing, more, t.trusted) {
			return errNoMemory
		}
	}
	if t.held, t.peak = held, max(t.peak, held); held <= FreeBytes && t.drawing != nil {
		t.arbiter.done(t.drawing)
		t.drawing = nil
	}
	return nil
}

func (a *Arbiter) draw(acc *account, more int, trusted bool) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if others := a.bytes - acc.bytes; more > 0 && !trusted && acc.bytes+more > (budget-others)/2 {
		return false
	}
	acc.bytes += more
	a.bytes += more
	return true
}

// Holding returns a reader that holds all that is read from it.
func Holding(ctx context.Context, r io.Reader) io.Reader { return holding{ctx, r} }

type holding struct {
	ctx context.Context //nolint:containedctx // Read takes none.
	r   io.Reader
}

func (h holding) Read(p []byte) (int, error) {
	n, err := h.r.Read(p)
	if refused := Hold(h.ctx, n); refused != nil {
		return n, refused
	}
	return n, err
}
