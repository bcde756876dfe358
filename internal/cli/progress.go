package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/mattn/go-isatty"
)

// progress keeps one line of a terminal up to date, once work has gone on for a moment.
type progress struct {
	terminal io.Writer // nil if there is none
	clock    clockwork.Clock
	shownAt  time.Time
	step     string
	width    int
}

func (in *invocation) newProgress() *progress {
	p := &progress{clock: in.Clock, shownAt: in.Clock.Now()}
	if file, ok := in.stderr.(*os.File); ok && isatty.IsTerminal(file.Fd()) {
		p.terminal = file
	}
	return p
}

func (p *progress) show(step, reached string) {
	nextStep := p.width > 0 && step != p.step
	if p.terminal == nil || !nextStep && p.clock.Since(p.shownAt) < 250*time.Millisecond {
		return
	}
	line := step + ": " + reached
	_, _ = fmt.Fprintf(p.terminal, "\r%-*s", p.width, line)
	p.shownAt, p.step, p.width = p.clock.Now(), step, len(line)
}

func (p *progress) clear() {
	if p.width > 0 {
		_, _ = fmt.Fprintf(p.terminal, "\r%*s\r", p.width, "")
	}
}
